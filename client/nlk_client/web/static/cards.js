// Card faces and backs. A face is drawn in SVG, on a grid that is 100 wide and 140 high.
/** @import { Words } from "./types.js" */
import { keyed, labelAsImage, make, svg } from "./dom.js";

// Each rank has its pips at these heights, from 0 at the top to 1 at the bottom.
/** @type {Record<string, {sides: number[], middle: number[]}>} */
const PIPS = {
  2: { sides: [], middle: [0, 1] },
  3: { sides: [], middle: [0, 0.5, 1] },
  4: { sides: [0, 1], middle: [] },
  5: { sides: [0, 1], middle: [0.5] },
  6: { sides: [0, 0.5, 1], middle: [] },
  7: { sides: [0, 0.5, 1], middle: [0.25] },
  8: { sides: [0, 0.5, 1], middle: [0.25, 0.75] },
  9: { sides: [0, 1 / 3, 2 / 3, 1], middle: [0.5] },
  10: { sides: [0, 1 / 3, 2 / 3, 1], middle: [1 / 6, 5 / 6] },
};
const UPSIDE_DOWN = "rotate(180 50 70)";

/**
 * Draw a card with both a full face and a plain one for small sizes. The style sheet shows one.
 * @param {string} card For example, "10H".
 * @param {Words} words
 */
export function cardFace(card, words) {
  const rank = card.slice(0, -1);
  const suit = card.slice(-1);
  const rankLabel = words.ranks[rank] ?? rank;
  const full = svg(
    "g",
    { class: "full" },
    ...picture(rank, suit),
    svg("g", {}, ...corner(rankLabel, suit)),
    svg("g", { transform: UPSIDE_DOWN }, ...corner(rankLabel, suit)),
  );
  const plain = svg(
    "g",
    { class: "plain" },
    rankText(rankLabel, { x: 29, y: 46, width: 50 }),
    pip(suit, { x: 76, y: 28, size: 34 }),
    pip(suit, { x: 50, y: 96, size: 66 }),
  );
  const drawing = svg("svg", { viewBox: "0 0 100 140", "aria-hidden": "true" }, full, plain);
  const element = make("span", `card ${suit}`, drawing);
  element.dataset.card = card;
  element.setAttribute("translate", "no");
  labelAsImage(element, `${rankLabel}, ${words.suits[suit]}`);
  return keyed(card, element);
}

export function cardBack() {
  return make("span", "card back");
}

/**
 * @param {string} rankLabel
 * @param {string} suit
 */
function corner(rankLabel, suit) {
  return [rankText(rankLabel, { x: 15, y: 28, width: 25 }), pip(suit, { x: 15, y: 43, size: 20 })];
}

/**
 * Write a rank. One of several characters, such as 10, is squeezed into `width`.
 * @param {string} label
 * @param {{x: number, y: number, width: number}} box
 */
function rankText(label, { x, y, width }) {
  if (label.length === 1) return svg("text", { x, y }, label);
  return svg("text", { x, y, textLength: width, lengthAdjust: "spacingAndGlyphs" }, label);
}

/**
 * Draw what lies between the corners of a full face.
 * @param {string} rank
 * @param {string} suit
 */
function picture(rank, suit) {
  if (rank === "A") return [pip(suit, { x: 50, y: 70, size: 46 })];
  if (rank in PIPS) return pips(rank, suit);
  // The upper half of each court card is in index.html.
  const half = { href: `#${rank}`, stroke: "#3b2a20", "stroke-width": 0.5 };
  const frame = { x: 27.5, y: 13, width: 45, height: 114, rx: 3, class: "frame" };
  return [svg("rect", frame), svg("use", half), svg("use", { ...half, transform: UPSIDE_DOWN })];
}

/**
 * @param {string} rank
 * @param {string} suit
 */
function pips(rank, suit) {
  const { sides, middle } = PIPS[rank];
  const columns = [
    { x: 37, heights: sides },
    { x: 50, heights: middle },
    { x: 63, heights: sides },
  ];
  const drawn = [];
  for (const { x, heights } of columns) {
    for (const height of heights) {
      drawn.push(pip(suit, { x, y: 32 + height * 76, size: 17, upsideDown: height > 0.5 }));
    }
  }
  return drawn;
}

/**
 * Draw the sign of a suit, with its centre at `x` and `y`.
 * @param {string} suit
 * @param {{x: number, y: number, size: number, upsideDown?: boolean}} spot
 */
function pip(suit, { x, y, size, upsideDown = false }) {
  const box = { x: x - size / 2, y: y - size / 2, width: size, height: size };
  const element = svg("use", { href: `#${suit}`, class: "pip", ...box });
  if (upsideDown) element.setAttribute("transform", `rotate(180 ${x} ${y})`);
  return element;
}
