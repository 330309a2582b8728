// The player's cards, fanned in as few rows as leave each one wide enough for a thumb.
/** @import { HeldCard, View, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, keyed, make, moveButton, patch } from "./dom.js";

const THUMB_PIXELS = 38;
const MARGIN_PIXELS = 24;
const FAN_DEGREES = 16;

/**
 * All its lengths are in pixels.
 * @typedef {object} Fan
 * @property {number} cardCount
 * @property {number} rows
 * @property {number} cardsInRow The last row may have fewer.
 * @property {number} width
 * @property {number} cardWidth
 * @property {number} columnStep
 * @property {number} rowStep
 * @property {number} lastRowHeight
 */

/** @param {View} view */
export function drawHand({ hand, words }) {
  const area = byId("hand");
  area.hidden = hand === null;
  if (hand === null) {
    patch(area);
    return;
  }
  const fan = planFan(hand.length, area.clientWidth);
  const headroom = fan.cardWidth * 0.3; // A card that can be played rises into it.
  area.style.setProperty("--card", `${fan.cardWidth}px`);
  area.style.height = `${headroom + (fan.rows - 1) * fan.rowStep + fan.lastRowHeight}px`;
  const elements = hand.map((held) => drawHeldCard(held, words));
  elements.forEach((element, index) => placeInFan(element, index, fan));
  area.classList.toggle("tall", fan.rows > 2);
  patch(area, ...elements);
}

/**
 * @param {number} cardCount
 * @param {number} areaWidth
 * @returns {Fan}
 */
function planFan(cardCount, areaWidth) {
  const width = areaWidth - MARGIN_PIXELS;
  const widthForScreen = Math.max(innerHeight / 9.5, 64);
  const fullCardWidth = Math.min(widthForScreen, width / 4, 140);
  const mostInRow = Math.floor((width - fullCardWidth) / THUMB_PIXELS) + 1;
  // Beside the felt, the hand has more height than below it.
  const besideFelt = areaWidth < innerWidth / 2;
  const mostRows = besideFelt ? 5 : 4;
  const rowsNeeded = cardCount === 0 ? 1 : Math.ceil(cardCount / mostInRow);
  const rows = Math.min(rowsNeeded, mostRows);
  const cardsInRow = Math.ceil(cardCount / rows);
  const cardWidth = rows > 2 ? Math.min(fullCardWidth, 58) : fullCardWidth;
  const stepThatFits = (width - cardWidth) / Math.max(1, cardsInRow - 1);
  return {
    cardCount,
    rows,
    cardsInRow,
    width,
    cardWidth,
    columnStep: Math.min(cardWidth * 0.8, stepThatFits),
    rowStep: Math.max(THUMB_PIXELS, cardWidth * 0.66),
    // With several rows, the bottom of the last one is cut off to save height.
    lastRowHeight: cardWidth * (rows > 1 ? 1.02 : 1.4),
  };
}

/**
 * @param {HTMLElement} element
 * @param {number} index
 * @param {Fan} fan
 */
function placeInFan({ style }, index, fan) {
  const row = Math.floor(index / fan.cardsInRow);
  const column = index % fan.cardsInRow;
  const cardsInThisRow = Math.min(fan.cardsInRow, fan.cardCount - row * fan.cardsInRow);
  const fromMiddle = (column - (cardsInThisRow - 1) / 2) * fan.columnStep;
  // The further a card is from the middle, the more it leans and the lower it lies.
  const lean = fromMiddle / fan.width;
  const curve = fan.rows > 1 ? 0.08 : 0.16;
  const drop = lean * lean * fan.width * curve;
  style.left = `calc(50% + ${fromMiddle - fan.cardWidth / 2}px)`;
  style.top = `${fan.cardWidth * 0.22 + row * fan.rowStep + drop}px`;
  style.setProperty("--lean", `${(lean * FAN_DEGREES) / Math.min(fan.rows, 2)}deg`);
  // The button is only the part of the card that shows, so that none covers another.
  style.width = `${column === cardsInThisRow - 1 ? fan.cardWidth : fan.columnStep}px`;
  style.height = `${row === fan.rows - 1 ? fan.lastRowHeight : fan.rowStep}px`;
}

/**
 * @param {HeldCard} held
 * @param {Words} words
 */
function drawHeldCard({ card, trump, unplayable, move }, words) {
  const face = cardFace(card, words);
  const element = move ? moveButton(move, "held-card", face) : make("span", "held-card", face);
  element.classList.toggle("trump", trump);
  element.classList.toggle("unplayable", unplayable);
  // A tap on it asks the gateway why it cannot be played.
  if (!move) element.dataset.why = card;
  return keyed(card, element);
}
