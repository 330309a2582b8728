// The player's cards, fanned in as few rows as leave each one wide enough for a thumb.
/** @import { Held, View, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, fill, make, moveButton } from "./dom.js";

const THUMB = 38;
const FAN_DEGREES = 16;

/** @param {View} view */
export function drawHand({ hand, words }) {
  const area = byId("hand");
  area.hidden = !hand;
  if (!hand) return fill(area);
  const room = area.clientWidth - 24;
  const full = Math.min(Math.max(innerHeight / 9.5, 64), room / 4, 140);
  const fitInRow = Math.floor((room - full) / THUMB) + 1;
  const mostRows = area.clientWidth < innerWidth / 2 ? 5 : 4; // beside the felt it has more height
  const rows = Math.min(Math.ceil(hand.length / fitInRow), mostRows) || 1;
  const width = rows > 2 ? Math.min(full, 58) : full;
  const inRow = Math.ceil(hand.length / rows);
  const step = Math.min(width * 0.8, (room - width) / Math.max(1, inRow - 1));
  const rowStep = Math.max(THUMB, width * 0.66);
  const lastRow = width * (rows > 1 ? 1.02 : 1.4);
  area.style.setProperty("--card", `${width}px`);
  area.style.height = `${width * 0.3 + (rows - 1) * rowStep + lastRow}px`;

  const elements = hand.map((held, n) => {
    const [row, column] = [Math.floor(n / inRow), n % inRow];
    const count = Math.min(inRow, hand.length - row * inRow);
    const offset = (column - (count - 1) / 2) * step;
    const lean = offset / room;
    const element = drawHeld(held, words);
    // The button is only the part of the card that shows, so that none covers another.
    Object.assign(element.style, {
      left: `calc(50% + ${offset - width / 2}px)`,
      top: `${width * 0.22 + row * rowStep + lean * lean * room * (rows > 1 ? 0.08 : 0.16)}px`,
      width: `${column === count - 1 ? width : step}px`,
      height: `${row === rows - 1 ? lastRow : rowStep}px`,
    });
    element.style.setProperty("--lean", `${(lean * FAN_DEGREES) / Math.min(rows, 2)}deg`);
    return element;
  });
  fill(area, ...elements);
}

/**
 * @param {Held} held
 * @param {Words} words
 */
function drawHeld({ card, trump, idle, move }, words) {
  const className = `held-card ${trump ? "trump" : ""} ${idle ? "idle" : ""}`;
  if (move) return moveButton(move, className, cardFace(card, words));
  const element = make("span", className, cardFace(card, words));
  if (idle) Object.assign(element.dataset, { action: "card", name: card }); // to be told why not
  return element;
}
