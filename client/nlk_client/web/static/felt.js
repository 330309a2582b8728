// The seats, and what lies between them.
/** @import { Centre, Seat, View, Words } from "./types.js" */
import { cardBack, cardFace } from "./cards.js";
import { byId, fill, icon, make, moveButton, qrCode } from "./dom.js";

// By the number of seats, how many are on each side. The rest are at the top.
const ON_A_SIDE = { tall: [1, 1, 2, 2, 3, 3], wide: [1, 1, 1, 2, 2, 2] };
export const SMALL_CARD = 76;

/** Of a card on the felt. */
export function usualWidth() {
  return parseFloat(byId("felt").style.getPropertyValue("--card"));
}

/** @param {View} view */
export function drawSeats({ seats, words }) {
  const felt = byId("felt");
  const { clientWidth: width, clientHeight: height } = felt;
  const wide = width > 1.45 * height;
  const side = ON_A_SIDE[wide ? "wide" : "tall"][seats.length - 4];
  const card = Math.min((height - 80) / 5.9, width / (wide ? 12 : 7.4));
  felt.classList.toggle("wide", wide);
  felt.classList.toggle("small-cards", card < SMALL_CARD);
  felt.classList.toggle("crowded", !wide && height < side * (1.4 * card + 56));
  felt.style.setProperty("--card", `${card}px`);
  const [own, ...others] = seats.map((seat) => drawSeat(seat, words));
  fill(byId("bottom"), own);
  fill(byId("left"), ...others.slice(0, side).reverse());
  fill(byId("top"), ...others.slice(side, -side));
  fill(byId("right"), ...others.slice(-side));
}

/**
 * @param {Seat} seat
 * @param {Words} words
 */
function drawSeat(seat, words) {
  const className = `seat ${seat.role} ${seat.waiting ? "waiting" : ""} ${seat.own ? "own" : ""}`;
  const about = make(
    "span",
    "about",
    seat.name && make("bdi", "name", seat.name),
    make("span", "notes", seat.notes.join(" · ")),
    seat.status && make("span", "status", seat.status),
  );
  const held = seat.cards?.length ? openHand(seat, words) : pile(seat, words);
  const parts = [seat.place ? held : avatar(seat), about];
  return seat.move ? moveButton(seat.move, className, ...parts) : make("div", className, ...parts);
}

/**
 * @param {Seat} seat
 * @param {Words} words
 */
function openHand({ cards, top, place }, words) {
  const faces = (cards ?? []).map((card) =>
    make("span", card === top ? "top" : "", cardFace(card, words)),
  );
  const element = make("span", "open-hand small-cards", ...faces);
  element.dataset.place = place;
  return element;
}

/** @param {Seat} seat */
function avatar({ name, bot }) {
  const element = make("span", "avatar", bot ? icon("bot") : [...name][0]);
  element.ariaHidden = "true";
  const hue = [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  element.style.setProperty("--hue", `${hue}`);
  return element;
}

/**
 * @param {Seat} seat
 * @param {Words} words
 */
function pile({ top, count = 0, countText = "", place }, words) {
  const backs = Array.from({ length: top ? 0 : Math.min(count, 3) }, cardBack);
  const badge = make("span", "badge", `${count}`);
  badge.setAttribute("role", "img");
  badge.setAttribute("aria-label", countText);
  const depth = count > 2 ? "deep" : "";
  const cards = top ? [cardFace(top, words)] : backs;
  const element = make("span", `pile ${top ? depth : "held"}`, ...cards, count > 0 && badge);
  element.dataset.place = place;
  return element;
}

/** @param {View} view */
export function drawCentre({ centre, invitation, words }) {
  const area = byId("centre");
  if ("talon" in centre) fill(area, talon(centre, words));
  else if ("bout" in centre) fill(area, ...bout(centre, words, area));
  else {
    const [first, ...rest] = centre.lines.map((line) => make("p", line.tone, line.text));
    const summary = make("div", "summary", first, leftWith(centre.leftWith, words, area), ...rest);
    fill(area, invitation && qrCode(invitation), summary);
  }
}

/**
 * The loser's cards, in rows that leave each one's rank and suit in view.
 * @param {string[]} cards
 * @param {Words} words
 * @param {HTMLElement} area
 */
function leftWith(cards, words, area) {
  const room = area.clientWidth * (area.closest(".wide") ? 0.5 : 0.95);
  const rows = Math.ceil(Math.sqrt(cards.length / 6));
  const columns = Math.ceil(cards.length / rows);
  const element = make("div", "left-with small-cards", ...cards.map((card) => cardFace(card, words)));
  element.style.setProperty("--card", `${Math.min(usualWidth() * 0.7, room / columns / 1.05)}px`);
  element.style.setProperty("--columns", `${columns}`);
  return rows > 0 && element;
}

/**
 * @param {Extract<Centre, {talon: number}>} centre
 * @param {Words} words
 */
function talon({ talon: count, talonText, drawn }, words) {
  const badge = make("span", "badge", `${count}`);
  const stock = make("span", `pile ${count > 2 ? "deep" : ""}`, count > 0 && cardBack(), badge);
  stock.setAttribute("role", "img");
  stock.setAttribute("aria-label", talonText);
  const spot = make("span", "pile", drawn && cardFace(drawn, words));
  [stock.dataset.place, spot.dataset.place] = ["talon", "drawn"];
  return make("div", "talon", stock, spot);
}

/**
 * Each attacking card under the one that beat it, as large as all of them can be.
 * @param {Extract<Centre, {bout: string[]}>} centre
 * @param {Words} words
 * @param {HTMLElement} area
 */
function bout({ bout: cards, trump }, words, area) {
  const pairs = Array.from({ length: Math.ceil(cards.length / 2) }, (_, n) =>
    make("span", "pair", ...cards.slice(2 * n, 2 * n + 2).map((card) => cardFace(card, words))),
  );
  const fits = [1, 2, 3].map((rows) =>
    Math.min(area.clientWidth / Math.ceil(pairs.length / rows) / 1.4, area.clientHeight / rows / 2),
  );
  const size = Math.floor(Math.min(Math.max(...fits), 1.35 * usualWidth()));
  const element = make("div", `bout ${size < SMALL_CARD ? "small-cards" : ""}`, ...pairs);
  element.style.setProperty("--card", `${size}px`);
  element.dataset.place = "bout";
  return [!cards.length && make("span", "trump-mark", icon(trump)), element];
}
