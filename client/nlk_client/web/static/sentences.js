// The gateway's sentences, with their suit signs and players' names marked up.
//
// A phone may show a suit sign as an emoji, so each is drawn like those on the cards. A browser
// that translates the page must leave the names alone.
import { icon, make } from "./dom.js";

/** @type {Record<string, string>} */
const SUITS = { "♣": "C", "♦": "D", "♥": "H", "♠": "S" };
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** @type {Set<string>} */
const names = new Set();
const MOST_NAMES = 100;
let pattern = /([♣♦♥♠])/u;

/** @param {string[]} seen These are names of players who are here. */
export function learnNames(seen) {
  const unknown = seen.filter((name) => name && !names.has(name));
  if (unknown.length === 0) return;
  if (names.size > MOST_NAMES) names.clear();
  for (const name of seen) if (name) names.add(name);
  const longestFirst = [...names].sort((one, other) => other.length - one.length);
  const escaped = longestFirst.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  pattern = new RegExp(`(${escaped.join("|")}|[♣♦♥♠])`, "u");
}

/**
 * Return an element that holds a sentence.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {string} text
 */
export function sentence(tag, className, text) {
  // The pattern's matches are at the odd places.
  const parts = text.split(pattern);
  const nodes = parts.map((part, n) => {
    if (n % 2 === 0) return part;
    if (!names.has(part)) return suitSign(part);
    const neighbours = parts[n - 1].slice(-1) + parts[n + 1].slice(0, 1);
    return WORD_CHARACTER.test(neighbours) ? part : playerName(part);
  });
  return make(tag, className, ...nodes);
}

/**
 * @param {string} name
 * @param {string} [className]
 */
export function playerName(name, className = "") {
  const element = make("bdi", className, name);
  element.setAttribute("translate", "no");
  return element;
}

/** @param {string} sign */
function suitSign(sign) {
  const suit = SUITS[sign];
  return make("span", `suit ${suit}`, icon(suit), make("span", "unseen", sign));
}
