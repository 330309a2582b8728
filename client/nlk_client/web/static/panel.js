// A page of a review: the chance of losing through the game, and the words.
/** @import { View } from "./types.js" */
import { byId, fill, make, svg } from "./dom.js";

const [WIDTH, HEIGHT, MARK] = [340, 56, 8];

/** @param {View} view */
export function drawPanel({ panel }) {
  if (!panel) return fill(byId("panel"));
  const { values, marks, current, title, lines } = panel;
  const x = (/** @type {number} */ n) => MARK + (n * (WIDTH - 2 * MARK)) / (values.length - 1);
  const y = (/** @type {number} */ n) => MARK + (1 - values[n]) * (HEIGHT - MARK);
  const points = values.map((_, n) => `${x(n)},${y(n)}`).join(" ");
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT + 1}`, role: "img", "aria-label": title },
    svg("rect", { x: MARK, y: MARK, width: WIDTH - 2 * MARK, height: HEIGHT - MARK }),
    svg("polygon", { points: `${x(0)},${HEIGHT} ${points} ${x(values.length - 1)},${HEIGHT}` }),
    svg("text", { x: MARK + 4, y: MARK + 12 }, `${title} (0–100%)`),
    ...marks.map((n, number) =>
      svg(
        "g",
        { class: n === current ? "current" : "" },
        svg("circle", { cx: x(n), cy: y(n), r: MARK }),
        svg("text", { x: x(n), y: y(n) + 4 }, `${number + 1}`),
      ),
    ),
  );
  fill(byId("panel"), chart, make("div", "", ...lines.map((line) => make("p", "", line))));
}
