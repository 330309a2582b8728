// All that is shown at a table. It draws the parts of the view that change, and reports taps.
/** @import { Callout, ChatLine, Line, Tap, View } from "./types.js" */
import { drawDialog } from "./dialog.js";
import { button, byId, fill, keyed, make, moveButton, patch } from "./dom.js";
import { drawCentre, drawSeats } from "./felt.js";
import { drawHand } from "./hand.js";
import { drawPanel } from "./panel.js";
import { prepareTravel } from "./travel.js";

const DOUBLE_TAP_MS = 300;
const BUBBLE_MS = 6000;
const VIBRATION_MS = 60;
const NEWS_LINES = 2;

export class Room {
  /**
   * @param {View} view
   * @param {(tap: Tap) => boolean} send It returns whether the tap could be sent.
   */
  constructor(view, send) {
    this.view = view;
    this.send = send;
    this.offlineText = "";
    this.feltSize = "";
    this.movesDisabled = false;
    this.usesKeyboard = false;
    this.wasAskedToMove = isAskedToMove(view);
    /** @type {Line[]} */
    this.logShown = [];
    this.firstLogNumber = 0;
    this.chatLinesShown = view.chat.count;
    this.chatLinesRead = view.chat.count;

    const template = /** @type {HTMLTemplateElement} */ (byId("room"));
    fill(byId("page"), template.content.cloneNode(true));
    this.root = /** @type {HTMLElement} */ (byId("page").firstElementChild);
    this.listen();
    // The last cards moved before this page was there to see it.
    this.update({ ...view, travel: null });
    const observer = new ResizeObserver(() => {
      if (this.root.isConnected) this.redrawIfResized();
    });
    observer.observe(byId("felt"));
  }

  listen() {
    this.root.onclick = (event) => this.onClick(event);
    this.root.onkeydown = (event) => {
      this.usesKeyboard = true;
      if (event.key === "Escape") this.showChat(false);
    };
    this.root.onpointerdown = () => {
      this.usesKeyboard = false;
    };

    const line = /** @type {HTMLInputElement} */ (byId("line"));
    byId("open-chat").onclick = () => this.showChat(true);
    byId("close-chat").onclick = () => this.showChat(false);
    byId("say").onsubmit = (event) => {
      event.preventDefault();
      const sent = this.send({ action: "say", name: line.value });
      if (sent) line.value = "";
    };

    const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
    byId("close-dialog").onclick = () => dialog.close();
    dialog.onclick = (event) => {
      const onBackdrop = event.target === dialog;
      if (onBackdrop) dialog.close();
    };
    dialog.onclose = () => {
      // Opening a dialog with no name tells the gateway that the visitor has closed this one.
      if (this.view.dialog && !dialog.open) this.send({ action: "open" });
    };
  }

  /** @param {MouseEvent} event */
  onClick({ target }) {
    if (!(target instanceof Element)) return;
    const control = target.closest("[data-move], [data-action]");
    if (!(control instanceof HTMLElement)) return;
    const { move, turn, action = "", name } = control.dataset;
    if (!move) {
      this.send({ action, name });
      return;
    }
    this.send({ action: "move", name: move, turn: Number(turn) });
    // The next decision may put another move under the finger, and a double tap would play it.
    this.disableMoves(true);
    setTimeout(() => this.disableMoves(false), DOUBLE_TAP_MS);
  }

  /** @param {boolean} disabled */
  disableMoves(disabled) {
    this.movesDisabled = disabled;
    this.prepareMoveButtons();
  }

  /** Enable or disable the moves, and put the suggested one under a keyboard player's Enter. */
  prepareMoveButtons() {
    for (const each of this.root.querySelectorAll("button")) {
      if (each.dataset.move) each.disabled = this.movesDisabled;
    }
    const focusInUse = document.activeElement?.closest("dialog, aside, header, [data-move]");
    const suggested = this.root.querySelector(".suggested");
    if (this.usesKeyboard && !focusInUse && suggested instanceof HTMLElement) suggested.focus();
  }

  /** @param {string} text It says that there is no connection, or is empty if there is one. */
  setOffline(text) {
    if (text === this.offlineText) return;
    this.offlineText = text;
    this.drawBanner();
  }

  /** @param {Partial<View>} parts */
  update(parts) {
    const view = Object.assign(this.view, parts);
    /**
     * Return whether any of these parts must be drawn. In a new language, they all must.
     * @param {(keyof View)[]} names
     */
    const changed = (...names) => "words" in parts || names.some((name) => name in parts);

    const startTravel = prepareTravel(parts.travel, view.words);
    if (changed("words")) this.drawWords();
    if (changed("bar")) this.drawBar();
    if (changed("banner")) this.drawBanner();
    if (changed("clock")) patch(byId("clock"), view.clock);
    if (changed("call")) this.drawCall();
    if (changed("buttons")) patch(byId("buttons"), ...view.buttons.map(button));
    if (changed("lesson")) drawCallout(byId("lesson"), view.lesson);
    if (changed("panel")) drawPanel(view);
    if (changed("log")) this.drawLog();
    if (changed("chat")) this.drawChat();
    if (changed("hand")) drawHand(view);
    if (changed("dialog")) drawDialog(view, this.send);
    // The felt comes last, since it has the room that the parts above have left.
    const redrawn = this.redrawIfResized();
    if (!redrawn) {
      if (changed("seats")) drawSeats(view);
      if (changed("centre", "invitation")) drawCentre(view);
    }
    if (changed("call", "hand", "seats")) this.prepareMoveButtons();
    startTravel();
  }

  /** Draw the seats and the cards again if the felt has a new size, and return whether it has. */
  redrawIfResized() {
    const felt = byId("felt");
    const size = `${felt.clientWidth} ${felt.clientHeight}`;
    if (size === this.feltSize) return false;
    this.feltSize = size;
    drawHand(this.view);
    drawSeats(this.view);
    drawCentre(this.view);
    this.prepareMoveButtons();
    return true;
  }

  drawWords() {
    const { words } = this.view;
    const labels = {
      "open-menu": words.menu,
      "open-chat": words.chat,
      "close-chat": words.close,
      "close-dialog": words.close,
      line: words.say,
      hand: words.hand,
    };
    for (const [id, label] of Object.entries(labels)) byId(id).setAttribute("aria-label", label);
    const line = /** @type {HTMLInputElement} */ (byId("line"));
    line.placeholder = words.say;
    line.maxLength = words.maxChat;
    byId("moves-title").textContent = words.moves;
    byId("chat-title").textContent = words.chat;
    byId("send").textContent = words.send;
  }

  drawBar() {
    const { title, notes } = this.view.bar;
    patch(byId("bar"), make("h1", "", title), make("p", "", notes.join(" · ")));
  }

  drawBanner() {
    const banner = this.offlineText ? { text: this.offlineText, button: null } : this.view.banner;
    drawCallout(byId("banner"), banner);
  }

  drawCall() {
    const { kind = "", text = "", buttons = [], moves = [] } = this.view.call ?? {};
    const asked = isAskedToMove(this.view);
    this.root.dataset.call = kind;
    // The same words are written again for a new decision, so that a screen reader says them.
    byId("task").textContent = text;
    byId("task").setAttribute("aria-live", asked ? "assertive" : "off");
    const moveButtons = moves.map((offer) => moveButton(offer, "", offer.label));
    patch(byId("answers"), ...buttons.map(button), ...moveButtons);
    document.title = asked ? `▶ ${text}` : "NLK";
    // A browser refuses to vibrate for a page that has not been touched yet.
    if (asked && !this.wasAskedToMove && navigator.userActivation?.hasBeenActive) {
      navigator.vibrate?.(VIBRATION_MS);
    }
    this.wasAskedToMove = asked;
  }

  /** A line keeps its number as it moves up, so that a screen reader says each line once. */
  drawLog() {
    const lines = this.view.log;
    this.firstLogNumber += countDropped(this.logShown, lines);
    this.logShown = lines;
    const drawLines = () =>
      lines.map(({ tone, text }, n) => keyed(this.firstLogNumber + n, make("p", tone, text)));
    patch(byId("log"), ...drawLines());
    patch(byId("news"), ...drawLines().slice(-NEWS_LINES));
  }

  drawChat() {
    const { lines, count } = this.view.chat;
    const chat = byId("chat");
    const firstNumber = count - lines.length;
    patch(chat, ...lines.map((line, n) => keyed(firstNumber + n, chatLine(line))));
    chat.scrollTop = chat.scrollHeight;

    const newLines = count - this.chatLinesShown;
    if (newLines > 0) lines.slice(-newLines).forEach(showBubble);
    this.chatLinesShown = count;

    const countRestarted = count < this.chatLinesRead;
    if (this.isChatOpen() || countRestarted) this.chatLinesRead = count;
    const unread = count - this.chatLinesRead;
    byId("unread").hidden = unread === 0;
    byId("unread").textContent = `${unread}`;
  }

  isChatOpen() {
    return this.root.classList.contains("chatting");
  }

  /** @param {boolean} open */
  showChat(open) {
    if (open === this.isChatOpen()) return;
    this.root.classList.toggle("chatting", open);
    this.drawChat();
    byId(open ? "line" : "open-chat").focus();
  }
}

/** @param {View} view */
function isAskedToMove({ call }) {
  return call !== null && call.kind !== "wait";
}

/**
 * @param {HTMLElement} area
 * @param {Callout | null} callout
 */
function drawCallout(area, callout) {
  if (!callout) patch(area);
  else patch(area, make("p", "", callout.text), callout.button ? button(callout.button) : null);
}

/**
 * Return how many lines have left the top of the log.
 * @param {Line[]} before
 * @param {Line[]} after
 */
function countDropped(before, after) {
  let dropped = 0;
  while (!before.slice(dropped).every((line, n) => line.text === after[n]?.text)) dropped++;
  return dropped;
}

/** @param {ChatLine} line */
function chatLine({ name, text }) {
  return make("p", "", make("bdi", "speaker", name), " ", make("bdi", "", text));
}

/** @param {ChatLine} line */
function showBubble(line) {
  const bubble = chatLine(line);
  byId("bubbles").append(bubble);
  setTimeout(() => bubble.remove(), BUBBLE_MS);
}
