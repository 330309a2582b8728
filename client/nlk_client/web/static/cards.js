// Card faces and backs.
/** @import { Words } from "./types.js" */
import { make, svg } from "./dom.js";

// The pips' rows by rank, from 0 at the top to 1: at both sides, and down the middle.
/** @type {Record<string, [number[], number[]]>} */
const PIPS = {
  2: [[], [0, 1]],
  3: [[], [0, 0.5, 1]],
  4: [[0, 1], []],
  5: [[0, 1], [0.5]],
  6: [[0, 0.5, 1], []],
  7: [[0, 0.5, 1], [0.25]],
  8: [[0, 0.5, 1], [0.25, 0.75]],
  9: [[0, 1 / 3, 2 / 3, 1], [0.5]],
  10: [[0, 1 / 3, 2 / 3, 1], [1 / 6, 5 / 6]],
};
const UPSIDE_DOWN = "rotate(180 50 70)";

/**
 * @param {string} suit
 * @param {number} x
 * @param {number} y
 * @param {number} size
 */
function pip(suit, x, y, size, turned = false) {
  const box = { x: x - size / 2, y: y - size / 2, width: size, height: size };
  return svg("use", { href: `#${suit}`, ...box, transform: `rotate(${turned ? 180 : 0} ${x} ${y})` });
}

/**
 * @param {string} rank
 * @param {string} suit
 */
function picture(rank, suit) {
  if (rank === "A") return [pip(suit, 50, 70, 46)];
  if (!(rank in PIPS)) {
    const half = { href: `#${rank}`, stroke: "#3b2a20", "stroke-width": 0.5 };
    const frame = { x: 27.5, y: 13, width: 45, height: 114, rx: 3, class: "frame" };
    return [svg("rect", frame), svg("use", half), svg("use", { ...half, transform: UPSIDE_DOWN })];
  }
  const [sides, middle] = PIPS[rank];
  const at = (/** @type {number} */ x, /** @type {number} */ row) =>
    pip(suit, x, 32 + row * 76, 17, row > 0.5);
  return [...sides.flatMap((row) => [at(37, row), at(63, row)]), ...middle.map((row) => at(50, row))];
}

/**
 * It has a full face and a plain one for small sizes, between which the style sheet chooses.
 * @param {string} card such as "10H"
 * @param {Words} words
 */
export function cardFace(card, words) {
  const [rank, suit] = [card.slice(0, -1), card.slice(-1)];
  const shown = words.ranks[rank] ?? rank;
  /** @param {number} width */
  const squeezed = (width) =>
    shown.length > 1 ? { textLength: width, lengthAdjust: "spacingAndGlyphs" } : undefined;
  const corner = (transform = "scale(1)") =>
    svg("g", { transform }, svg("text", { x: 15, y: 28, ...squeezed(25) }, shown), pip(suit, 15, 43, 20));
  const full = svg("g", { class: "full" }, ...picture(rank, suit), corner(), corner(UPSIDE_DOWN));
  const plain = svg(
    "g",
    { class: "plain" },
    svg("text", { x: 29, y: 46, ...squeezed(50) }, shown),
    pip(suit, 76, 28, 34),
    pip(suit, 50, 96, 66),
  );
  const drawing = svg("svg", { viewBox: "0 0 100 140", "aria-hidden": "true" }, full, plain);
  const element = make("span", `card ${suit}`, drawing);
  element.dataset.card = card;
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", `${shown}, ${words.suits[suit]}`);
  return element;
}

export function cardBack() {
  return make("span", "card back");
}
