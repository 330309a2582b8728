// All that is shown at a table. It draws the parts of the view that change, and reports taps.
/** @import { Button, Callout, Dialog, NewLines, NumberedLine, Tap, View } from "./types.js" */
import { startClock } from "./clock.js";
import { drawDialog, tapForForm } from "./dialog.js";
import { button, byId, fill, keyed, make, moveButton, patch } from "./dom.js";
import { drawCentre, drawSeats } from "./felt.js";
import { drawHand } from "./hand.js";
import { drawPanel } from "./panel.js";
import { keepThroughReload } from "./reload.js";
import { Taps } from "./taps.js";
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
    this.taps = new Taps(send);
    /** @type {Dialog | null} */
    this.shownDialog = null;
    this.offlineText = "";
    this.feltSize = "";
    this.movesDisabled = false;
    this.usesKeyboard = false;
    this.wasAskedToMove = isAskedToMove(view);
    /** @type {NumberedLine[]} */
    this.logLines = [];
    /** @type {NumberedLine[]} */
    this.chatLines = [];
    // What was said before this page was there gets no bubble, and does not count as unread.
    this.lastChatShown = lastNumber(view.chat.lines);
    this.lastChatRead = this.lastChatShown;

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
    this.restoreChatLine();
  }

  /** Bring back a line that was being typed before a reload, and let the typing go on. */
  restoreChatLine() {
    const line = /** @type {HTMLInputElement} */ (byId("line"));
    keepThroughReload(line, "chat");
    if (!line.value) return;
    const isChatAlwaysShown = line.offsetParent !== null;
    if (isChatAlwaysShown) line.focus();
    else this.showChat(true);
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
      const sent = this.send({ action: "say", argument: line.value });
      if (!sent) return;
      line.value = "";
      line.dispatchEvent(new Event("input"));
    };

    const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
    const close = () => this.send({ action: "close_dialog" });
    byId("close-dialog").onclick = close;
    dialog.onclick = (event) => {
      const onBackdrop = event.target === dialog;
      if (onBackdrop) close();
    };
    // The browser itself closes a dialog at Escape.
    dialog.onclose = () => {
      if (this.shownDialog && !dialog.open) close();
    };
    dialog.onsubmit = (event) => {
      event.preventDefault();
      const { target, submitter } = event;
      if (target instanceof HTMLFormElement) this.send(tapForForm(target), submitter ?? undefined);
    };
  }

  /**
   * Send a tap and answer it at once. Return whether it could be sent.
   * @param {Tap} tap
   * @param {HTMLElement} [control] It was tapped.
   */
  send(tap, control) {
    const sent = this.taps.send(tap, control);
    this.redrawDialogIfChanged();
    return sent;
  }

  /** @param {MouseEvent} event */
  onClick({ target }) {
    if (!(target instanceof Element)) return;
    const control = target.closest("[data-move], [data-action], [data-callout-action]");
    if (!(control instanceof HTMLElement)) return;
    const { move, turn, calloutAction = "", action = calloutAction, argument } = control.dataset;
    if (!move) {
      this.send({ action, argument }, control);
      return;
    }
    // Only the first move of a turn counts, so a second must not look as if it did.
    if (this.taps.isMoveUnanswered()) return;
    this.send({ action: "move", argument: move, turn: Number(turn) }, control);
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
    this.taps.follow(parts);
    if (parts.log) this.logLines = withNewLines(this.logLines, parts.log);
    if (parts.chat) this.chatLines = withNewLines(this.chatLines, parts.chat);
    /**
     * Return whether any of these parts must be drawn. In a new language, they all must.
     * @param {(keyof View)[]} names
     */
    const changed = (...names) => "words" in parts || names.some((name) => name in parts);

    const startTravel = prepareTravel(parts.travel, view.words);
    if (changed("words")) this.drawWords();
    if (changed("bar")) this.drawBar();
    if (changed("banner")) this.drawBanner();
    if ("clock" in parts) startClock(view.clock);
    if (changed("call")) this.drawCall();
    if (changed("buttons")) patch(byId("buttons"), ...view.buttons.map(button));
    if (changed("lesson")) drawCallout(byId("lesson"), view.lesson);
    if (changed("panel")) drawPanel(view);
    if (changed("log")) this.drawLog();
    if (changed("chat")) this.drawChat();
    if (changed("hand")) drawHand(view);
    this.redrawDialogIfChanged();
    // The felt comes last, since it has the room that the parts above have left.
    const redrawn = this.redrawIfResized();
    if (!redrawn) {
      if (changed("seats")) drawSeats(view);
      if (changed("centre", "invitation")) drawCentre(view);
    }
    if (changed("call", "hand", "seats")) this.prepareMoveButtons();
    this.taps.drawMarks();
    startTravel();
  }

  redrawDialogIfChanged() {
    const dialog = this.taps.dialogToShow(this.view);
    if (dialog === this.shownDialog) return;
    this.shownDialog = dialog;
    this.drawBanner();
    drawDialog(dialog);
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
    this.taps.drawMarks();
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

  /** The dialog and the chat cover the table's banner, so each has its own while it is open. */
  drawBanner() {
    const offline = { text: this.offlineText, button: null, timer: "" };
    const banner = this.offlineText ? offline : this.view.banner;
    drawCallout(byId("banner"), banner);
    drawCallout(byId("dialog-banner"), this.shownDialog ? banner : null);
    drawCallout(byId("chat-banner"), this.isChatOpen() ? banner : null);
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

  /** A line is keyed by its number, so that a screen reader says each line once. */
  drawLog() {
    const drawLines = () =>
      this.logLines.map(({ number, tone, text }) => keyed(number, make("p", tone, text)));
    patch(byId("log"), ...drawLines());
    patch(byId("news"), ...drawLines().slice(-NEWS_LINES));
  }

  drawChat() {
    const lines = this.chatLines;
    const chat = byId("chat");
    patch(chat, ...lines.map((line) => keyed(line.number, chatLine(line))));
    chat.scrollTop = chat.scrollHeight;

    lines.filter((line) => line.number > this.lastChatShown).forEach(showBubble);
    this.lastChatShown = lastNumber(lines);

    // A new visit numbers its lines from the start.
    const numbersRestarted = this.lastChatShown < this.lastChatRead;
    if (this.isChatOpen() || numbersRestarted) this.lastChatRead = this.lastChatShown;
    const unread = lines.filter((line) => line.number > this.lastChatRead).length;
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
    this.drawBanner();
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
  if (!callout) {
    patch(area);
    return;
  }
  const words = make("p", "", callout.text);
  if (callout.timer) {
    const timer = make("span", "", callout.timer);
    timer.setAttribute("role", "timer");
    timer.setAttribute("aria-live", "off");
    words.append(" ", timer);
  }
  patch(area, words, callout.button ? calloutButton(callout.button) : null);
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

/**
 * Return a log's lines after an update.
 * @param {NumberedLine[]} shown
 * @param {NewLines} update
 */
function withNewLines(shown, { lines, replace, keep }) {
  return (replace ? lines : [...shown, ...lines]).slice(-keep);
}

/** @param {NumberedLine[]} lines */
function lastNumber(lines) {
  return lines.length > 0 ? lines[lines.length - 1].number : 0;
}

/** @param {NumberedLine} line */
function chatLine({ speaker, text }) {
  return make("p", "", make("bdi", "speaker", speaker), " ", make("bdi", "", text));
}

/** @param {NumberedLine} line */
function showBubble(line) {
  const bubble = chatLine(line);
  byId("bubbles").append(bubble);
  setTimeout(() => bubble.remove(), BUBBLE_MS);
}
