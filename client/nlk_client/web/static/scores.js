// Standings, and the podium of a match.
/** @import { Podium, Rows } from "./types.js" */
import { confetti } from "./announcements.js";
import { make } from "./dom.js";
import { playerName } from "./sentences.js";

const MEDALS = ["gold", "silver"];

/** @param {Rows} block Each of its rows begins with a player's name. */
export function drawRows({ headings, rows }) {
  const top = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
  const rest = rows.map(([name, ...cells]) =>
    make("tr", "", make("td", "", playerName(name)), ...cells.map((cell) => make("td", "", cell))),
  );
  return make("table", "", headings.length > 0 && top, ...rest);
}

/** @param {Podium} podium */
export function drawPodium({ steps }) {
  const drawn = steps.map(({ place, names, text }) => {
    const who = make("div", "who", ...names.map((name) => playerName(name)));
    return make("li", MEDALS[place - 1] ?? "bronze", who, make("div", "step", make("b", "", `${place}`), make("small", "", text)));
  });
  return make("div", "podium", confetti(), make("ol", "", ...drawn));
}
