// What is shown for a few seconds: news, remarks, chat, reactions and the moments of a game.
/** @import { Splash, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, decorative, icon, make } from "./dom.js";
import { sentence } from "./sentences.js";

const SHORTEST_MS = 3500;
const MS_FOR_A_LETTER = 70;
const LONGEST_BUBBLE_MS = 9000;
const SPLASH_MS = 2500;
const REACTION_MS = 3000;
const CONFETTI_PIECES = 24;

/**
 * Show something over the latest moves, where it covers no card. Only the latest is in view.
 * @param {HTMLElement} bubble
 */
export function showBubble(bubble) {
  showFor(Math.min(timeToRead(bubble), LONGEST_BUBBLE_MS), byId("bubbles"), bubble);
}

/**
 * Show remarks above the player's cards, in place of any others. With none, this clears them.
 * @param {string[]} texts
 */
export function showRemarks(texts) {
  const area = byId("remarks");
  area.replaceChildren();
  const remarks = make("div", "", ...texts.map((text) => sentence("p", "", text)));
  if (texts.length > 0) showFor(timeToRead(remarks), area, remarks);
}

/**
 * @param {Splash} splash
 * @param {Words} words
 */
export function showSplash({ kind, title, text, card }, words) {
  const picture = card ? make("div", "trumps-named", cardFace(card, words), icon(card.slice(-1))) : null;
  const element = make(
    "div",
    `splash ${kind}`,
    kind === "safe" && confetti(),
    picture,
    sentence("strong", "", title),
    text && sentence("p", "", text),
  );
  hideSplash();
  showFor(SPLASH_MS, byId("splash"), element);
}

/** @param {Splash["kind"]} [kind] If it is given, another kind of splash stays. */
export function hideSplash(kind) {
  byId("splash").querySelector(kind ? `.splash.${kind}` : ".splash")?.remove();
}

/**
 * Show a reaction at the sender's seat, and return whether they have one.
 * @param {string} name
 * @param {string} reaction
 */
export function showReaction(name, reaction) {
  const felt = byId("felt");
  const seat = [...felt.querySelectorAll(".seat")].find((each) => each.getAttribute("data-key") === name);
  if (!seat) return false;
  const place = (seat.firstElementChild ?? seat).getBoundingClientRect();
  const origin = felt.getBoundingClientRect();
  const element = decorative(make("span", "reaction", reaction));
  element.style.left = `${place.x + place.width / 2 - origin.x}px`;
  element.style.top = `${place.y + place.height / 2 - origin.y}px`;
  showFor(REACTION_MS, felt, element);
  return true;
}

export function confetti() {
  const pieces = Array.from({ length: CONFETTI_PIECES }, (_, n) => {
    const piece = make("i");
    piece.style.setProperty("--n", `${n}`);
    // Multiplying by a prime scatters the pieces, and does so in the same way at each drawing.
    piece.style.setProperty("--across", `${(n * 37) % 100}%`);
    return piece;
  });
  return decorative(make("div", "confetti", ...pieces));
}

/** @param {HTMLElement} element */
function timeToRead(element) {
  return SHORTEST_MS + MS_FOR_A_LETTER * (element.textContent ?? "").length;
}

/**
 * @param {number} milliseconds
 * @param {HTMLElement} area
 * @param {HTMLElement} element
 */
function showFor(milliseconds, area, element) {
  area.append(element);
  setTimeout(() => element.remove(), milliseconds);
}
