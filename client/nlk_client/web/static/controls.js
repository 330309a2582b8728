// What lies around the felt: the bar, the banners, the latest news and the call to move.
/** @import { Button, Callout, NumberedLine, View } from "./types.js" */
import { button, byId, capitalised, keyed, make, moveButton, patch, qrCode } from "./dom.js";
import { drawRows } from "./scores.js";
import { sentence } from "./sentences.js";

const NEWS_LINES = 2;

/** @param {View} view */
export function drawWords({ words }) {
  const labels = {
    "open-menu": words.menu,
    "open-chat": words.chat,
    "close-chat": words.close,
    "close-dialog": words.close,
    line: words.say,
    hand: words.hand,
    chat: words.chat,
    reactions: words.reactions,
  };
  for (const [id, label] of Object.entries(labels)) byId(id).setAttribute("aria-label", label);
  const line = /** @type {HTMLInputElement} */ (byId("line"));
  line.placeholder = words.say;
  line.maxLength = words.maxChat;
  byId("moves-title").textContent = words.moves;
  byId("chat-title").textContent = words.chat;
  byId("send").textContent = words.send;
}

/** @param {View} view */
export function drawBar({ bar }) {
  const titles = make("div", "", sentence("h1", "", bar.title), sentence("p", "", bar.notes.join(" · ")));
  patch(byId("bar"), titles, bar.button && button(bar.button));
  byId("bar").style.setProperty("--progress", `${100 * (bar.progress ?? 0)}%`);
}

/** @param {View} view */
export function drawCall(view) {
  const { kind = "", text = "", buttons = [], moves = [], forcedAfter = null } = view.call ?? {};
  const asked = isAskedToMove(view);
  const area = byId("call");
  area.dataset.kind = kind;
  // The same words are written again for a new decision, so that a screen reader says them.
  byId("task").replaceChildren(...sentence("p", "", text).childNodes);
  byId("task").setAttribute("aria-live", asked || view.mode === "learn" ? "assertive" : "off");
  const moveButtons = moves.map((offer) => moveButton(offer, "", capitalised(offer.label)));
  patch(byId("answers"), ...buttons.map(button), ...moveButtons);
  // A new element starts its animation afresh.
  byId("forced").replaceChildren(forcedAfter ? shrinkingBar(forcedAfter) : "");
  document.title = asked ? `▶ ${text}` : "NLK";
  if (asked) area.scrollIntoView({ block: "nearest" });
}

/** @param {number} seconds */
function shrinkingBar(seconds) {
  const bar = make("i");
  bar.style.animationDuration = `${seconds}s`;
  return bar;
}

/** @param {View} view */
export function isAskedToMove({ call }) {
  return call !== null && call.kind !== "wait";
}

/** @param {View} view */
export function drawButtons({ note, buttons }) {
  patch(byId("buttons"), note && sentence("p", "note", note), ...buttons.map(button));
}

/** @param {View} view */
export function drawReactions({ reactions }) {
  const buttons = reactions.map((each) => button({ label: each, action: "react", argument: each, key: "", kind: "" }));
  patch(byId("reactions"), ...buttons);
}

/**
 * Draw the log, and its latest lines once more for a phone: in a game the moves, and else the news.
 * A line is keyed by its number, so that a screen reader says each line once.
 * @param {View} view
 * @param {NumberedLine[]} lines
 */
export function drawLog({ call }, lines) {
  /** @param {NumberedLine} line */
  const draw = ({ number, tone, text }) => keyed(number, sentence("p", tone, text));
  patch(byId("log"), ...lines.map(draw));
  const latest = lines.filter(({ tone }) => tone === (call ? "plain" : "talk"));
  patch(byId("news"), ...latest.slice(-NEWS_LINES).map(draw));
}

/**
 * Draw the side of a television: the score, and the way to join.
 * @param {View} view
 */
export function drawForWatchers({ score, invitation, words }) {
  const standings = score && make("div", "", make("h2", "", words.score), drawRows(score));
  patch(byId("for-watchers"), standings, invitation && qrCode(invitation));
}

/**
 * @param {HTMLElement} area
 * @param {Callout | null} callout
 */
export function drawCallout(area, callout) {
  area.dataset.kind = callout?.kind ?? "";
  if (!callout) {
    patch(area);
    return;
  }
  const words = sentence("p", "", callout.text);
  if (callout.timer) {
    const timer = make("span", "timer", callout.timer);
    timer.setAttribute("role", "timer");
    timer.setAttribute("aria-live", "off");
    words.append(" ", timer);
  }
  const buttons = [callout.otherButton, callout.button].map((spec) => spec && calloutButton(spec));
  patch(area, words, ...buttons);
}

/**
 * A banner may repeat a button of the table, but scripts are promised that only one element has
 * `data-action="ready"`. So a callout's button names its action in another attribute.
 * @param {Button} spec
 */
function calloutButton(spec) {
  const element = button(spec);
  delete element.dataset.action;
  element.dataset.calloutAction = spec.action;
  return element;
}
