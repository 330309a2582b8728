// The seats, and what lies between them.
/** @import { Bout, GameSeat, Interval, LobbySeat, Talon, View, Words } from "./types.js" */
import { cardBack, cardFace } from "./cards.js";
import { byId, decorative, icon, keyed, labelAsImage, make, moveButton, patch, qrCode } from "./dom.js";
import { drawPodium } from "./scores.js";
import { playerName, sentence } from "./sentences.js";

/** A card that is narrower than this many pixels shows its plain face. */
export const SMALL_CARD = 76;

// A table of each size has this many seats on the left, and as many on the right.
// The player's own is at the bottom, and the rest are at the top.
/** @type {Record<number, number>} */
const ON_A_SIDE_IF_TALL = { 4: 1, 5: 1, 6: 2, 7: 2, 8: 3, 9: 3 };
/** @type {Record<number, number>} */
const ON_A_SIDE_IF_WIDE = { 4: 1, 5: 1, 6: 1, 7: 2, 8: 2, 9: 2 };

const CARD_HEIGHT = 1.4; // These three lengths are in card widths.
const PAIR_WIDTH = 1.4;
const PAIR_HEIGHT = 2;
const SEAT_TEXT = 3.5; // These three are in sizes of the felt's text.
const NAMES = 5;
const NARROWEST_WIDE_FELT = 28;
const MOST_BACKS = 3;
const DEEP_PILE = 3; // From this many cards on, a pile is drawn with a thickness.

/** Return the width of a card on the felt, in pixels. */
export function feltCardWidth() {
  return parseFloat(byId("felt").style.getPropertyValue("--card"));
}

/** @param {View} view */
export function drawSeats({ seats, words }) {
  const onASide = layOutFelt(seats.length);
  const [own, ...others] = seats.map((seat) => drawSeat(seat, words));
  patch(byId("bottom"), own);
  patch(byId("left"), ...others.slice(0, onASide).reverse());
  patch(byId("top"), ...others.slice(onASide, -onASide));
  patch(byId("right"), ...others.slice(-onASide));
}

/**
 * Choose the felt's shape and the size of its cards. Return how many seats go on each side.
 * @param {number} seatCount
 */
function layOutFelt(seatCount) {
  const felt = byId("felt");
  const { clientWidth: width, clientHeight: height } = felt;
  const text = parseFloat(getComputedStyle(felt).fontSize);
  // A large text can make the felt low even on an upright phone, which has no width to spare.
  const wide = width > 1.45 * height && width > NARROWEST_WIDE_FELT * text;
  const onASide = wide ? ON_A_SIDE_IF_WIDE[seatCount] : ON_A_SIDE_IF_TALL[seatCount];
  // The felt is measured in card widths, after some of its height is set aside for names.
  const cardsAcross = wide ? 12 : 7.4;
  const cardsDown = 5.9;
  const cardWidth = Math.min(width / cardsAcross, (height - NAMES * text) / cardsDown);
  const sideHeight = onASide * (CARD_HEIGHT * cardWidth + SEAT_TEXT * text);
  felt.classList.toggle("wide", wide);
  felt.classList.toggle("small-cards", cardWidth < SMALL_CARD);
  felt.classList.toggle("crowded", !wide && height < sideHeight);
  felt.style.setProperty("--card", `${cardWidth}px`);
  return onASide;
}

/**
 * @param {LobbySeat | GameSeat} seat
 * @param {Words} words
 */
function drawSeat(seat, words) {
  const about = make("span", "about");
  if (seat.name) about.append(playerName(seat.name, "name"));
  about.append(make("span", "notes", seat.notes.join(" · ")));
  if (seat.status) about.append(make("span", "status", seat.status));

  let element;
  if (seat.type === "LobbySeat") {
    element = make("div", "seat", avatar(seat), about);
  } else {
    const cards = seat.cards?.length ? openHand(seat, words) : pile(seat, words);
    cards.dataset.place = seat.place;
    if (seat.move) element = moveButton(seat.move, "seat", cards, about);
    else element = make("div", "seat", cards, about);
    if (!seat.move && seat.top) element.dataset.why = seat.place;
    element.classList.toggle("waiting", seat.waiting);
  }
  if (seat.role) element.classList.add(seat.role);
  element.classList.toggle("own", seat.own);
  return keyed(seat.name, element);
}

/** @param {LobbySeat} seat */
function avatar({ name, bot }) {
  const [initial] = name;
  const element = make("span", "avatar", bot ? icon("bot") : initial);
  element.setAttribute("translate", "no");
  element.style.setProperty("--hue", `${hueOf(name)}`);
  return decorative(element);
}

/**
 * Return a hash of a name in degrees, so that a player has the same colour on every page.
 * @param {string} name
 */
function hueOf(name) {
  let hue = 0;
  for (const letter of name) hue = (hue * 31 + (letter.codePointAt(0) ?? 0)) % 360;
  return hue;
}

/**
 * @param {GameSeat} seat
 * @param {Words} words
 */
function openHand({ cards, top }, words) {
  const element = make("span", "open-hand small-cards");
  for (const card of cards ?? []) {
    element.append(keyed(card, make("span", card === top ? "top" : "", cardFace(card, words))));
  }
  return element;
}

/**
 * Draw a stack with its top card face up, or the backs of a hand.
 * @param {GameSeat} seat
 * @param {Words} words
 */
function pile({ top, count, countText }, words) {
  const element = make("span", "pile");
  if (top) {
    element.classList.toggle("deep", count >= DEEP_PILE);
    element.append(cardFace(top, words));
  } else {
    element.classList.add("held");
    for (let n = 0; n < Math.min(count, MOST_BACKS); n++) element.append(cardBack());
  }
  if (count > 0) {
    const badge = countBadge(count);
    labelAsImage(badge, countText);
    element.append(badge);
  }
  return element;
}

/** @param {number} count */
function countBadge(count) {
  return keyed("count", make("span", "badge", `${count}`));
}

/** @param {View} view */
export function drawCentre({ centre, invitation, words }) {
  const area = byId("centre");
  switch (centre.type) {
    case "Talon":
      patch(area, talon(centre, words));
      break;
    case "Bout":
      patch(area, trumpMark(centre), bout(centre, words, area));
      break;
    case "Interval":
      patch(area, invitation ? qrCode(invitation) : null, summary(centre, words, area));
      break;
  }
}

/**
 * @param {Talon} centre
 * @param {Words} words
 */
function talon({ count, countText, drawn, move }, words) {
  const stock = make("span", "pile", count > 0 ? cardBack() : null, countBadge(count));
  stock.classList.toggle("deep", count >= DEEP_PILE);
  stock.dataset.place = "talon";
  labelAsImage(stock, countText);
  const drawnSpot = make("span", "pile", drawn ? cardFace(drawn, words) : null);
  drawnSpot.dataset.place = "drawn";
  const holder = move ? moveButton(move, "stock", stock) : make("span", "stock", stock);
  if (!move) holder.dataset.why = "talon";
  return make("div", "talon", keyed("stock", holder), drawnSpot);
}

/**
 * Return the sign of the trump suit that an empty table shows, or null if there are cards on it.
 * @param {Bout} centre
 */
function trumpMark({ cards, trump }) {
  return cards.length === 0 ? make("span", "trump-mark", icon(trump)) : null;
}

/**
 * Draw each attacking card under the one that beat it.
 * @param {Bout} centre
 * @param {Words} words
 * @param {HTMLElement} area
 */
function bout({ cards }, words, area) {
  const pairs = [];
  for (let n = 0; n < cards.length; n += 2) {
    const faces = cards.slice(n, n + 2).map((card) => cardFace(card, words));
    pairs.push(keyed(cards[n], make("span", "pair", ...faces)));
  }
  const cardWidth = boutCardWidth(pairs.length, area);
  const element = make("div", "bout", ...pairs);
  element.classList.toggle("small-cards", cardWidth < SMALL_CARD);
  element.style.setProperty("--card", `${cardWidth}px`);
  element.dataset.place = "bout";
  return element;
}

/**
 * Return the largest width of a card at which the pairs fit into the area, in up to three rows.
 * @param {number} pairCount
 * @param {HTMLElement} area
 */
function boutCardWidth(pairCount, area) {
  let best = 0;
  for (const rows of [1, 2, 3]) {
    const columns = Math.ceil(pairCount / rows);
    const byWidth = area.clientWidth / columns / PAIR_WIDTH;
    const byHeight = area.clientHeight / rows / PAIR_HEIGHT;
    best = Math.max(best, Math.min(byWidth, byHeight));
  }
  const largest = 1.35 * feltCardWidth();
  return Math.floor(Math.min(best, largest));
}

/**
 * @param {Interval} centre
 * @param {Words} words
 * @param {HTMLElement} area
 */
function summary({ lines, losersCards, podium }, words, area) {
  const [headline, ...rest] = lines.map((line) => sentence("p", line.tone, line.text));
  const cards = losersCards.length > 0 ? overlappingRows(losersCards, words, area) : null;
  return make("div", "summary", headline, podium && drawPodium(podium), cards, ...rest);
}

/**
 * Draw cards in rows that leave each one's rank and suit in view.
 * @param {string[]} cards
 * @param {Words} words
 * @param {HTMLElement} area
 */
function overlappingRows(cards, words, area) {
  const availableWidth = area.clientWidth * (area.closest(".wide") ? 0.5 : 0.95);
  // There are up to six times as many columns as rows.
  const rows = Math.ceil(Math.sqrt(cards.length / 6));
  const columns = Math.ceil(cards.length / rows);
  const columnWidth = 1.05; // The unit is the width of a card, as in table.css.
  const cardWidth = Math.min(feltCardWidth() * 0.7, availableWidth / columns / columnWidth);
  const faces = cards.map((card) => cardFace(card, words));
  const element = make("div", "left-with small-cards", ...faces);
  element.style.setProperty("--card", `${cardWidth}px`);
  element.style.setProperty("--columns", `${columns}`);
  return element;
}
