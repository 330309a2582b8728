// Cards on their way from one place to another.
//
// The page always shows the newest view, so a card that has moved is already drawn where it lands.
// It is hidden there while a copy flies to it from where it was before the view was drawn.
/** @import { Flight, Travel, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, decorative, make } from "./dom.js";
import { SMALL_CARD, feltCardWidth } from "./felt.js";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Where a card is on the screen.
 * @typedef {object} Spot
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {HTMLElement | null} face It is null where the card does not lie face up.
 */

/**
 * Note where the cards are now, and return a function that starts their flights.
 * Call this before drawing the new view, and that function afterwards.
 * @param {Travel | null | undefined} travel
 * @param {Words} words
 */
export function prepareTravel(travel, words) {
  if (!travel || reducedMotion.matches || document.hidden) return () => {};
  const timing = { duration: travel.seconds * 1000, easing: "cubic-bezier(.3, 0, .2, 1)" };
  const departures = travel.flights.map((flight) => ({
    flight,
    start: locate(flight.card, flight.source),
    oldTop: copyTopCard(flight.target),
  }));
  return () => {
    for (const { flight, start, oldTop } of departures) {
      const end = locate(flight.card, flight.target);
      const copy = flyingCopy(flight, end, words);
      document.body.append(copy);
      // A stack shows its old top card until the new one lands.
      if (oldTop) end.face?.before(oldTop);
      end.face?.animate({ visibility: ["hidden", "hidden"] }, timing);
      copy.animate(keyframes(start, end), timing).onfinish = () => {
        copy.remove();
        oldTop?.remove();
      };
    }
  };
}

/**
 * @param {string} card
 * @param {string} place
 * @returns {Spot}
 */
function locate(card, place) {
  const area = document.querySelector(`[data-place="${place}"]`);
  /** @type {HTMLElement | null} */
  const face = area?.querySelector(`[data-card="${card}"]:not([data-temporary])`) ?? null;
  const box = (face ?? area ?? byId("centre")).getBoundingClientRect();
  let x = box.x + box.width / 2;
  // The discard is not shown, so its cards leave at the edge of the felt.
  if (place === "discard") x = byId("felt").getBoundingClientRect().right;
  return { x, y: box.y + box.height / 2, width: face?.offsetWidth ?? feltCardWidth(), face };
}

/**
 * Return a copy of the card that lies face up on a stack, or null if the place has none.
 * @param {string} place
 */
function copyTopCard(place) {
  const top = document.querySelector(
    `.pile[data-place="${place}"] > [data-card]:not([data-temporary])`,
  );
  if (!top) return null;
  const copy = /** @type {HTMLElement} */ (top.cloneNode(true));
  copy.toggleAttribute("data-temporary", true);
  return copy;
}

/**
 * @param {Flight} flight
 * @param {Spot} end
 * @param {Words} words
 */
function flyingCopy({ card, target }, end, words) {
  const copy = make("span", "flying", cardFace(card, words));
  copy.classList.toggle("small-cards", end.width < SMALL_CARD && target !== "hand");
  copy.style.setProperty("--card", `${end.width}px`);
  return decorative(copy);
}

/**
 * Return the steps of a flight. A card that does not land face up fades out as it arrives.
 * @param {Spot} start
 * @param {Spot} end
 */
function keyframes(start, end) {
  /** @param {Spot} spot */
  const transformAt = ({ x, y, width }) =>
    `translate(${x}px, ${y}px) translate(-50%, -50%) scale(${width / end.width})`;
  return [
    { transform: transformAt(start), opacity: 1 },
    { opacity: 1, offset: 0.85 },
    { transform: transformAt(end), opacity: end.face ? 1 : 0 },
  ];
}
