// Cards on their way. The page already has each where it lands; a copy flies there.
/** @import { Travel, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, make } from "./dom.js";
import { SMALL_CARD, usualWidth } from "./felt.js";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {string} place
 * @param {string} card
 */
function find(place, card) {
  const area = document.querySelector(`[data-place="${place}"]`);
  const face = area?.querySelector(`[data-card="${card}"]`);
  const box = (face ?? area ?? byId("centre")).getBoundingClientRect();
  const width = face instanceof HTMLElement ? face.offsetWidth : usualWidth();
  const x = place === "discard" ? byId("felt").getBoundingClientRect().right : box.x + box.width / 2;
  const shown = area?.querySelector(".pile > [data-card]")?.cloneNode(true);
  return { face, shown, width, x, y: box.y + box.height / 2 };
}

/**
 * Call this before drawing the new view, and what it returns afterwards.
 * @param {Travel | null | undefined} travel
 * @param {Words} words
 */
export function prepareTravel(travel, words) {
  if (!travel || calm.matches || document.hidden) return () => {};
  const before = travel.cards.map(({ card, from, to }) => [find(from, card), find(to, card)]);
  return () =>
    travel.cards.forEach(({ card, to }, n) => {
      const [[start, covered], end] = [before[n], find(to, card)];
      const look = end.width < SMALL_CARD && to !== "hand" ? "small-cards" : "";
      const copy = make("span", `flying ${look}`, cardFace(card, words));
      copy.ariaHidden = "true";
      copy.style.setProperty("--card", `${end.width}px`);
      document.body.append(copy);
      /** @param {typeof start} spot */
      const at = ({ x, y, width }) =>
        `translate(${x}px, ${y}px) translate(-50%, -50%) scale(${width / end.width})`;
      const timing = { duration: travel.seconds * 1000, easing: "cubic-bezier(.3, 0, .2, 1)" };
      const flight = copy.animate(
        [
          { transform: at(start), opacity: 1 },
          { opacity: 1, offset: 0.85 },
          { transform: at(end), opacity: end.face ? 1 : 0 },
        ],
        timing,
      );
      // A stack shows its old top card until the new one lands.
      if (covered.shown) end.face?.before(covered.shown);
      end.face?.animate({ visibility: ["hidden", "hidden"] }, timing);
      flight.onfinish = () => {
        copy.remove();
        covered.shown?.parentNode?.removeChild(covered.shown);
      };
    });
}
