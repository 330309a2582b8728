// All that is shown at a table. It has the parts of the view drawn as they change, and reports taps.
/** @import { Announcements, Callout, Dialog, NumberedLine, Tap, View } from "./types.js" */
/** @import { Link } from "./link.js" */
import { setQuery, setSheet } from "./address.js";
import { keepAwake, prepareSound, ring } from "./alerts.js";
import { hideSplash, showBubble, showRemarks, showSplash } from "./announcements.js";
import { Chat, withNewLines } from "./chat.js";
import { startClock } from "./clock.js";
import * as controls from "./controls.js";
import { drawDialog, tapForForm } from "./dialog.js";
import { byId, fill } from "./dom.js";
import { drawCentre, drawSeats } from "./felt.js";
import { TapGuard } from "./guard.js";
import { drawHand } from "./hand.js";
import { drawPanel } from "./panel.js";
import { drawAttackArrow, drawPointer } from "./pointers.js";
import { learnNames, sentence } from "./sentences.js";
import { shareLink } from "./share.js";
import { Taps } from "./taps.js";
import { prepareTravel } from "./travel.js";

// A player who has moved this recently is still looking, and needs no call for their next move.
const ATTENTION_MS = 1500;

export class Room {
  /**
   * @param {View} view
   * @param {Link} link
   */
  constructor(view, link) {
    const template = /** @type {HTMLTemplateElement} */ (byId("room"));
    fill(byId("page"), template.content.cloneNode(true));
    this.root = /** @type {HTMLElement} */ (byId("page").firstElementChild);
    this.view = view;
    /** @type {Dialog | null} */
    this.shownDialog = null;
    /** @type {NumberedLine[]} */
    this.logLines = [];
    this.offlineText = ""; // It is empty while the link is up.
    this.isSlow = false;
    this.feltSize = "";
    this.usesKeyboard = false;
    this.wasAskedToMove = controls.isAskedToMove(view);
    this.movedAt = -Infinity;
    this.guard = new TapGuard(this.root, () => this.focusSuggestion());
    this.chat = new Chat(view.chat, (text) => this.say(text));
    this.taps = new Taps({
      transmit: (tap) => link.send(tap),
      reconnect: () => link.wake(),
      onSlow: (isSlow) => this.setConnection({ isSlow }),
      onRefused: () => showRemarks([this.view.words.notSent]),
    });
    this.listen();
    // The last cards moved before this page was there to see it.
    this.update({ ...view, travel: null });
    this.resizes = new ResizeObserver(() => this.change(() => this.redrawIfResized()));
    this.resizes.observe(byId("felt"));
    if (this.chat.field.value) this.goOnTyping();
  }

  /** Stop all that would outlast the room's elements. */
  close() {
    this.resizes.disconnect();
    this.taps.stop();
    startClock(null);
    setSheet(null);
    keepAwake(false);
  }

  /** Let the typing go on of a line that was begun before a reload. */
  goOnTyping() {
    const isChatAlwaysShown = this.chat.field.offsetParent !== null;
    if (isChatAlwaysShown) this.chat.field.focus();
    else this.showChat(true);
  }

  listen() {
    this.root.onclick = (event) => this.onClick(event);
    this.root.onkeydown = (event) => {
      this.usesKeyboard = true;
      // An input method takes Escape for itself. Safari says so only by this key code.
      const isComposing = event.isComposing || event.keyCode === 229;
      if (event.key === "Escape" && !isComposing) this.showChat(false);
    };
    this.root.onpointerdown = () => {
      this.usesKeyboard = false;
    };
    byId("open-chat").onclick = () => this.showChat(true);
    byId("close-chat").onclick = () => this.showChat(false);

    const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
    byId("close-dialog").onclick = () => this.closeDialog();
    dialog.onclick = (event) => {
      const onBackdrop = event.target === dialog;
      if (onBackdrop) this.closeDialog();
    };
    // The browser itself closes a dialog at Escape.
    dialog.onclose = () => {
      if (this.shownDialog && !dialog.open) this.closeDialog();
    };
    dialog.onsubmit = (event) => {
      event.preventDefault();
      const { target, submitter } = event;
      if (submitter?.classList.contains("tapped")) return;
      if (target instanceof HTMLFormElement) this.send(tapForForm(target), submitter ?? undefined);
    };
  }

  /** @param {MouseEvent} event */
  onClick({ target }) {
    if (this.view.settings.bell) prepareSound();
    if (!(target instanceof Element)) return;
    if (target.closest(".share")) {
      void shareLink(this.view.words);
      return;
    }
    const control = target.closest("[data-move], [data-action], [data-callout-action], [data-why]");
    if (!(control instanceof HTMLElement) || control.classList.contains("tapped")) return;
    const { move, turn, why, calloutAction = "", action = calloutAction, argument } = control.dataset;
    if (move) {
      // Only the first move of a turn counts, so a second must not look as if it did.
      if (this.taps.isMoveUnanswered()) return;
      this.movedAt = performance.now();
      showRemarks([]);
      this.send({ action: "move", argument: move, turn: Number(turn) }, control);
    } else if (why) {
      // The second half of a double tap on a move lands on what has taken the move's place.
      if (performance.now() - this.movedAt > ATTENTION_MS / 2) {
        this.send({ action: "why_not", argument: why });
      }
    } else {
      showRemarks([]);
      this.send({ action, argument }, control);
      // A browser shares or copies only during a tap. The dialog's preview has the link by now.
      if (action === "invite") void shareLink(this.view.words);
    }
  }

  /**
   * Send a tap, and answer it at once.
   * @param {Tap} tap
   * @param {HTMLElement} [control] It was tapped.
   */
  send(tap, control) {
    this.taps.send(tap, control);
    this.change(() => this.redrawDialogIfChanged());
  }

  closeDialog() {
    this.send({ action: "close_dialog" });
  }

  /** @param {boolean} open */
  showChat(open) {
    if (open === this.chat.isOpen) return;
    this.change(() => {
      this.chat.isOpen = open;
      this.root.classList.toggle("chatting", open);
      this.chat.draw();
      this.drawBanner();
      byId(open ? "line" : "open-chat").focus();
    });
  }

  /** @param {{offlineText?: string, isSlow?: boolean}} state */
  setConnection({ offlineText = this.offlineText, isSlow = this.isSlow }) {
    if (offlineText === this.offlineText && isSlow === this.isSlow) return;
    this.offlineText = offlineText;
    this.isSlow = isSlow;
    this.change(() => {
      this.drawBanner();
      this.redrawIfResized();
    });
  }

  /** @param {Partial<View>} parts */
  update(parts) {
    const isHeartbeat = Object.keys(parts).length === 0;
    if (isHeartbeat) return;
    this.taps.follow(parts);
    const view = Object.assign(this.view, parts);
    if (parts.query !== undefined) setQuery(view.query);
    if (parts.seats) learnNames(view.seats.map((seat) => seat.name));
    if (parts.log) this.logLines = withNewLines(this.logLines, parts.log);
    const startTravel = prepareTravel(parts.travel, view.words);
    this.change(() => this.draw(parts));
    startTravel();
    if (parts.chat) this.chat.add(parts.chat);
    if (parts.mode) hideSplash();
    if (parts.announcements) this.announce(parts.announcements);
    // Nothing may cover a card that has to be beaten.
    if (view.centre.type === "Bout" && view.centre.cards.length > 0) hideSplash("trumps");
    this.alert();
  }

  /**
   * Make a change to the page. All changes go through here, so that the guard sees them.
   * @param {() => void} draw
   */
  change(draw) {
    this.guard.watch(() => {
      draw();
      this.taps.drawMarks();
    });
    drawPointer(this.view);
    this.focusSuggestion();
    if (this.shownDialog) setSheet(() => this.closeDialog());
    else setSheet(this.chat.isOpen ? () => this.showChat(false) : null);
  }

  /** @param {Partial<View>} parts */
  draw(parts) {
    const view = this.view;
    /**
     * Return whether any of these parts must be drawn. In a new language, they all must.
     * @param {(keyof View)[]} names
     */
    const changed = (...names) => "words" in parts || names.some((name) => name in parts);
    document.documentElement.dataset.mode = view.mode;
    if (changed("words")) controls.drawWords(view);
    if (changed("bar")) controls.drawBar(view);
    if (changed("banner")) this.drawBanner();
    if ("clock" in parts) startClock(view.clock);
    if (changed("call")) controls.drawCall(view);
    if (changed("note", "buttons")) controls.drawButtons(view);
    if (changed("reactions")) controls.drawReactions(view);
    if (changed("lesson")) controls.drawCallout(byId("lesson"), view.lesson);
    if (changed("panel")) drawPanel(view);
    if (changed("log", "call")) controls.drawLog(view, this.logLines);
    if (changed("score", "invitation")) controls.drawForWatchers(view);
    if (changed("hand")) drawHand(view);
    this.redrawDialogIfChanged();
    // The felt comes last, since it has the room that the parts above have left.
    if (this.redrawIfResized()) return;
    if (changed("seats")) drawSeats(view);
    if (changed("centre", "invitation")) drawCentre(view);
    if (changed("seats")) drawAttackArrow();
  }

  redrawDialogIfChanged() {
    const dialog = this.taps.dialogToShow(this.view);
    if (dialog === this.shownDialog) return;
    this.shownDialog = dialog;
    this.drawBanner();
    drawDialog(dialog, this.view.words);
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
    drawAttackArrow();
    return true;
  }

  /** The dialog and the chat cover the table's banner, so each has its own while it is open. */
  drawBanner() {
    /** @type {Callout | null} */
    let banner = this.view.banner;
    // A gateway stops with its host, and then its last words say more than ours.
    if ((this.offlineText || this.isSlow) && banner?.kind !== "stopped") {
      const text = this.offlineText || this.view.words.offline;
      banner = { kind: "offline", text, button: null, timer: "", otherButton: null };
    }
    controls.drawCallout(byId("banner"), banner);
    controls.drawCallout(byId("dialog-banner"), this.shownDialog ? banner : null);
    controls.drawCallout(byId("chat-banner"), this.chat.isOpen ? banner : null);
  }

  /** @param {Announcements} announcements */
  announce({ news, remarks, splash }) {
    const { call, lesson, mode, note, words } = this.view;
    // Between games the news stays in view below the table, and a learner has enough to read.
    const unseen = news.filter((text) => text !== lesson?.text && text !== note);
    if (call && mode !== "learn" && unseen.length > 0) {
      showBubble(sentence("p", "news", unseen.join(" ")));
    }
    // The banner tells of a lost connection for as long as it lasts.
    if (remarks.length > 0 && !this.isCutOffFromHost()) showRemarks(remarks);
    if (splash) showSplash(splash, words);
  }

  isCutOffFromHost() {
    const kind = this.view.banner?.kind;
    return kind === "offline" || kind === "stopped";
  }

  /**
   * Send a line of chat, unless the host would not get it. Return whether it was sent.
   * @param {string} text
   */
  say(text) {
    if (this.isCutOffFromHost()) return false;
    this.send({ action: "say", argument: text });
    return true;
  }

  alert() {
    const { call, mode, settings } = this.view;
    const asked = controls.isAskedToMove(this.view);
    const isLooking = mode !== "play" || performance.now() - this.movedAt < ATTENTION_MS;
    if (asked && !this.wasAskedToMove && settings.bell && !isLooking) ring();
    this.wasAskedToMove = asked;
    keepAwake(call !== null || mode === "watch");
  }

  /** Put the suggested move under a keyboard player's Enter. */
  focusSuggestion() {
    const focusInUse = document.activeElement?.closest("dialog, aside, header, [data-move]");
    const suggested = this.root.querySelector(".suggested, #answers .primary");
    if (this.usesKeyboard && !focusInUse && suggested instanceof HTMLElement) suggested.focus();
  }
}
