// All that is shown at a table: it draws the parts of the view that change, and reports taps.
/** @import { Tap, View } from "./types.js" */
import { drawDialog } from "./dialog.js";
import { button, byId, fill, make, moveButton } from "./dom.js";
import { drawCentre, drawSeats } from "./felt.js";
import { drawHand } from "./hand.js";
import { drawPanel } from "./panel.js";
import { prepareTravel } from "./travel.js";

const DOUBLE_TAP_MS = 300;
const BUBBLE_MS = 6000;

/** @param {[string, string]} line */
function chatLine([name, text]) {
  return make("p", "", make("bdi", "speaker", name), " ", make("bdi", "", text));
}

export class Room {
  /**
   * @param {View} view
   * @param {(tap: Tap) => boolean} send tells whether it went
   */
  constructor(view, send) {
    this.view = view;
    this.send = send;
    this.offline = "";
    this.size = "";
    this.guarded = false;
    this.usesKeys = false;
    this.linesRead = this.linesShown = view.chat.count;
    const template = /** @type {HTMLTemplateElement} */ (byId("room"));
    fill(byId("page"), template.content.cloneNode(true));
    this.root = /** @type {HTMLElement} */ (byId("page").firstElementChild);
    this.listen();
    this.update({ ...view, travel: null });
    new ResizeObserver(() => this.root.isConnected && this.fit()).observe(byId("felt"));
  }

  listen() {
    const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
    const line = /** @type {HTMLInputElement} */ (byId("line"));
    this.root.onclick = (event) => this.clicked(event);
    this.root.onkeydown = (event) => {
      this.usesKeys = true;
      if (event.key === "Escape") this.showChat(false);
    };
    this.root.onpointerdown = () => void (this.usesKeys = false);
    byId("open-chat").onclick = () => this.showChat(true);
    byId("close-chat").onclick = () => this.showChat(false);
    byId("close-dialog").onclick = () => dialog.close();
    dialog.onclick = (event) => void (event.target === dialog && dialog.close());
    dialog.onclose = () => void (this.view.dialog && !dialog.open && this.send({ action: "open" }));
    byId("say").onsubmit = (event) => {
      event.preventDefault();
      if (this.send({ action: "say", name: line.value })) line.value = "";
    };
  }

  /** @param {MouseEvent} event */
  clicked({ target }) {
    const element = target instanceof Element && target.closest("[data-move], [data-action]");
    if (!(element instanceof HTMLElement)) return;
    const { move, turn, action = "", name } = element.dataset;
    if (!move) return void this.send({ action, name });
    this.send({ action: "move", name: move, turn: Number(turn) });
    // The next decision may put another move under the finger.
    this.guard(true);
    setTimeout(() => this.guard(false), DOUBLE_TAP_MS);
  }

  /** @param {boolean} guarded */
  guard(guarded) {
    this.guarded = guarded;
    for (const each of this.root.querySelectorAll("button")) {
      if (each.dataset.move) each.disabled = guarded;
    }
    const busy = document.activeElement?.closest("dialog, aside, header, [data-move]");
    const suggested = this.root.querySelector(".suggested");
    if (this.usesKeys && !busy && suggested instanceof HTMLElement) suggested.focus();
  }

  /** @param {string} text why there is no connection, or nothing if there is one */
  setOffline(text) {
    this.offline = text;
    this.drawBanner();
  }

  /** @param {Partial<View>} parts */
  update(parts) {
    const wasCalled = this.view.call?.kind !== "wait" && Boolean(this.view.call);
    const view = Object.assign(this.view, parts);
    /** @param {(keyof View)[]} names */
    const changed = (...names) => ["words", ...names].some((name) => name in parts);
    const travel = prepareTravel(parts.travel, view.words);
    if (changed()) this.drawWords();
    if (changed("bar")) {
      fill(byId("bar"), make("h1", "", view.bar.title), make("p", "", view.bar.notes.join(" · ")));
    }
    if (changed("banner")) this.drawBanner();
    if (changed("clock")) byId("clock").textContent = view.clock;
    if (changed("call")) this.drawCall(wasCalled);
    if (changed("buttons")) fill(byId("buttons"), ...view.buttons.map(button));
    if (changed("lesson")) {
      const { lesson } = view;
      fill(byId("lesson"), ...(lesson ? [make("p", "", lesson.text), button(lesson.button)] : []));
    }
    if (changed("panel")) drawPanel(view);
    if (changed("log")) this.drawLog();
    if (changed("chat")) this.drawChat();
    if (changed("hand")) drawHand(view);
    if (changed("dialog")) drawDialog(view, this.send);
    if (!this.fit()) {
      if (changed("seats")) drawSeats(view);
      if (changed("centre", "invitation")) drawCentre(view);
    }
    if (changed("call", "hand", "seats")) this.guard(this.guarded);
    travel();
  }

  /** Draw anew if the felt has changed its size. Tells whether it had. */
  fit() {
    const felt = byId("felt");
    const size = `${felt.clientWidth} ${felt.clientHeight}`;
    if (size === this.size) return false;
    this.size = size;
    drawHand(this.view);
    drawSeats(this.view);
    drawCentre(this.view);
    this.guard(this.guarded);
    return true;
  }

  drawWords() {
    const { words } = this.view;
    const { menu, chat, close, say, hand } = words;
    const names = { "open-menu": menu, "open-chat": chat, "close-chat": close, "close-dialog": close };
    for (const [id, name] of Object.entries({ ...names, line: say, hand })) {
      byId(id).setAttribute("aria-label", name);
    }
    Object.assign(byId("line"), { placeholder: say, maxLength: words.maxChat });
    byId("moves-title").textContent = words.moves;
    byId("chat-title").textContent = chat;
    byId("send").textContent = words.send;
  }

  drawBanner() {
    const banner = this.offline ? { text: this.offline, button: null } : this.view.banner;
    fill(byId("banner"), banner && make("p", "", banner.text), banner?.button && button(banner.button));
  }

  /** @param {boolean} wasCalled */
  drawCall(wasCalled) {
    const { call } = this.view;
    const called = call !== null && call.kind !== "wait";
    this.root.dataset.call = call?.kind ?? "";
    byId("task").textContent = call?.text ?? "";
    byId("task").setAttribute("aria-live", called ? "assertive" : "off");
    const moves = call?.moves.map((move) => moveButton(move, "", move.label)) ?? [];
    fill(byId("answers"), ...(call?.buttons.map(button) ?? []), ...moves);
    document.title = called ? `▶ ${call.text}` : "NLK";
    if (called && !wasCalled && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(60);
  }

  /** Only new lines are added, so that a screen reader tells each once. */
  drawLog() {
    const [log, lines] = [byId("log"), this.view.log];
    const stays = () => [...log.children].every((p, n) => p.textContent === lines[n]?.text);
    while (!stays()) log.firstChild?.remove();
    log.append(...lines.slice(log.children.length).map(({ tone, text }) => make("p", tone, text)));
    fill(byId("news"), ...lines.slice(-2).map(({ tone, text }) => make("p", tone, text)));
  }

  drawChat() {
    const { lines, count } = this.view.chat;
    fill(byId("chat"), ...lines.map(chatLine));
    byId("chat").scrollTop = byId("chat").scrollHeight;
    for (const line of count > this.linesShown ? lines.slice(this.linesShown - count) : []) {
      const bubble = byId("bubbles").appendChild(chatLine(line));
      setTimeout(() => bubble.remove(), BUBBLE_MS);
    }
    this.linesShown = count;
    if (this.root.classList.contains("chatting") || count < this.linesRead) this.linesRead = count;
    const unread = count - this.linesRead;
    Object.assign(byId("unread"), { hidden: !unread, textContent: `${unread}` });
  }

  /** @param {boolean} shown */
  showChat(shown) {
    if (shown === this.root.classList.contains("chatting")) return;
    this.root.classList.toggle("chatting", shown);
    this.drawChat();
    byId(shown ? "line" : "open-chat").focus();
  }
}
