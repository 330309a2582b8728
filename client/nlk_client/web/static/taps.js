// A tap on its way to the gateway, and what the page shows until the answer.
//
// Each tap has a number, and each view says which tap was the last that the gateway served. Until
// a tap has been served, its button is marked, or the dialog that it opens is shown from a preview.
// After that, only the view counts. So the page never decides anything, and never has to undo.
//
// A socket can be lost with taps in it. The first view on the next one says which were served. The
// others are sent again if they are still recent, and otherwise the visitor is told.
/** @import { Dialog, Tap, View } from "./types.js" */

const SLOW_MS = 1500;
const STALLED_MS = 5000;
const STALE_MS = 12_000;

/**
 * @typedef {object} Listener
 * @property {(tap: Tap) => void} transmit It may lose the tap.
 * @property {() => void} reconnect
 * @property {(isSlow: boolean) => void} onSlow
 * @property {() => void} onRefused A tap will never be served.
 */

/** @typedef {{tap: Tap & {number: number}, control?: HTMLElement, madeAt: number}} Unanswered */

export class Taps {
  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
    this.lastNumber = 0;
    /** @type {View["previews"]} */
    this.previews = {};
    /** @type {Unanswered[]} */
    this.unanswered = [];
    this.awaitsFirstView = false;
    /** @type {number[]} */
    this.timers = [];
  }

  /**
   * @param {Tap} tap
   * @param {HTMLElement} [control] It was tapped.
   */
  send(tap, control) {
    const numbered = { ...tap, number: ++this.lastNumber };
    const marked = this.opensOrCloses(tap) ? undefined : control;
    this.unanswered.push({ tap: numbered, control: marked, madeAt: performance.now() });
    if (!this.awaitsFirstView) this.listener.transmit(numbered);
    if (this.unanswered.length === 1) this.restartTimers();
    this.drawMarks();
  }

  /** The taps must keep their order, so new ones wait until the old ones have been sent again. */
  beginNewSocket() {
    this.awaitsFirstView = true;
  }

  /** @param {Partial<View>} parts They have just come from the gateway. */
  follow({ previews, lastTap }) {
    Object.assign(this.previews, previews);
    if (lastTap === undefined) return;
    this.forget(({ tap }) => tap.number <= lastTap);
    if (this.awaitsFirstView) {
      this.awaitsFirstView = false;
      if (this.forget((each) => this.isStale(each))) this.listener.onRefused();
      for (const { tap } of this.unanswered) this.listener.transmit(tap);
    }
    this.restartTimers();
  }

  /**
   * Return the dialog that is to be shown now, or null.
   * @param {View} view
   * @returns {Dialog | null}
   */
  dialogToShow(view) {
    const latest = this.unanswered.filter(({ tap }) => this.opensOrCloses(tap)).pop();
    return latest ? (this.previews[latest.tap.action] ?? null) : view.dialog;
  }

  isMoveUnanswered() {
    return this.unanswered.some(({ tap }) => tap.action === "move");
  }

  /** Call this after any drawing too, since `patch` takes the marks away. */
  drawMarks() {
    for (const { control } of this.unanswered) control?.classList.add("tapped");
  }

  stop() {
    this.timers.forEach(clearTimeout);
  }

  /** @param {Tap} tap */
  opensOrCloses({ action }) {
    return action === "close_dialog" || action in this.previews;
  }

  /**
   * Return whether the visitor may no longer want a tap to act. Chat is still worth saying.
   * @param {Unanswered} unanswered
   */
  isStale({ tap, madeAt }) {
    if (tap.action === "say" || this.opensOrCloses(tap)) return false;
    return performance.now() - madeAt > STALE_MS;
  }

  /**
   * Stop waiting for the taps that match, and return whether there were any.
   * @param {(unanswered: Unanswered) => boolean} matches
   */
  forget(matches) {
    const forgotten = this.unanswered.filter(matches);
    for (const { control } of forgotten) control?.classList.remove("tapped");
    this.unanswered = this.unanswered.filter((each) => !forgotten.includes(each));
    return forgotten.length > 0;
  }

  restartTimers() {
    this.stop();
    this.listener.onSlow(false);
    if (this.unanswered.length === 0) return;
    this.timers = [
      setTimeout(() => this.listener.onSlow(true), SLOW_MS),
      // Views may still arrive on a socket that takes nothing the other way.
      setTimeout(() => this.listener.reconnect(), STALLED_MS),
    ];
  }
}
