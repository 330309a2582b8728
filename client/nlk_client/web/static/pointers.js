// What points at the table: the arrow of an attack, and the hand that shows where to tap.
/** @import { View } from "./types.js" */
import { byId } from "./dom.js";

const BEND = 0.25; // The arrow bends this far towards the middle of the felt.
const LONGEST_CUT = 0.75; // Between seats that touch, a part of the arrow must be left.

/** Draw an arrow from the attacker's seat to the defender's, or none if there is no attack. */
export function drawAttackArrow() {
  const felt = byId("felt");
  const [from, to] = [".attacks", ".defends"].map((role) => felt.querySelector(role));
  const arrow = byId("attack");
  if (!from || !to) {
    arrow.removeAttribute("d");
    return;
  }
  const middle = middleOf(byId("centre"));
  const control = between(between(middleOf(from), middleOf(to), 0.5), middle, BEND);
  const [start, end] = [from, to].map((seat) => edgeOf(seat, control));
  arrow.setAttribute("d", `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}`);
}

/**
 * Point at the move that a learner is to make, or that has no alternative.
 * @param {View} view
 */
export function drawPointer({ mode, call }) {
  const pointer = byId("pointer");
  const move = mode === "learn" || call?.forcedAfter ? document.querySelector(".suggested") : null;
  pointer.hidden = move === null;
  if (!move) return;
  const place = (move.querySelector(".pile") ?? move).getBoundingClientRect();
  const room = /** @type {HTMLElement} */ (pointer.offsetParent);
  pointer.style.left = `${place.x + place.width / 2 + room.scrollLeft}px`;
  pointer.style.top = `${place.y + place.height * 0.62 + room.scrollTop}px`;
}

/** @typedef {{x: number, y: number}} Point */

/**
 * Return the middle of an element, measured from the corner of the felt.
 * @param {Element} element
 */
function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const felt = byId("felt").getBoundingClientRect();
  return { x: x + width / 2 - felt.x, y: y + height / 2 - felt.y };
}

/**
 * Return where the line from the middle of a seat to a point leaves that seat.
 * @param {Element} seat
 * @param {Point} towards
 */
function edgeOf(seat, towards) {
  const { width, height } = seat.getBoundingClientRect();
  const middle = middleOf(seat);
  const across = width / 2 / Math.abs(towards.x - middle.x);
  const down = height / 2 / Math.abs(towards.y - middle.y);
  return between(middle, towards, Math.min(across, down, LONGEST_CUT));
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} share
 */
function between(from, to, share) {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}
