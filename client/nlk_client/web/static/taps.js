// What the page shows between a tap and the gateway's answer to it.
//
// Each tap has a number, and each view says which tap was the last that the gateway served. Until
// a tap has been served, its button is marked, or the dialog that it opens is shown from a preview.
// After that, only the view counts. So the page never decides anything, and never has to undo.
/** @import { Dialog, Tap, View } from "./types.js" */

export class Taps {
  /** @param {(tap: Tap) => boolean} transmit It returns whether the tap could be sent. */
  constructor(transmit) {
    this.transmit = transmit;
    this.lastNumber = 0;
    /** @type {View["previews"]} */
    this.previews = {};
    /** @type {Map<number, HTMLElement>} The keys are the numbers of taps that await an answer. */
    this.marked = new Map();
    /** @type {{number: number, action: string, dialog: Dialog | null} | null} */
    this.expected = null;
  }

  /**
   * Send a tap, and return whether it could be sent.
   * @param {Tap} tap
   * @param {HTMLElement} [control] It was tapped.
   */
  send(tap, control) {
    const { action } = tap;
    const number = ++this.lastNumber;
    const sent = this.transmit({ ...tap, number });
    if (action === "close_dialog" || action in this.previews) {
      this.expected = { number, action, dialog: this.previews[action] ?? null };
    } else if (sent && control) {
      this.marked.set(number, control);
      this.drawMarks();
    }
    return sent;
  }

  /** @param {Partial<View>} parts They have just come from the gateway. */
  follow({ previews, lastTap }) {
    Object.assign(this.previews, previews);
    if (lastTap === undefined) return;
    if (this.expected && this.expected.number <= lastTap) this.expected = null;
    this.unmarkUpTo(lastTap);
  }

  /** Taps may have been lost with the old socket. Only opening or closing is safe to repeat. */
  continueOnNewSocket() {
    this.unmarkUpTo(this.lastNumber);
    if (this.expected) this.send({ action: this.expected.action });
  }

  /**
   * Return the dialog that is to be shown now, or null.
   * @param {View} view
   */
  dialogToShow(view) {
    return this.expected ? this.expected.dialog : view.dialog;
  }

  isMoveUnanswered() {
    return [...this.marked.values()].some((control) => control.dataset.move);
  }

  /** Call this after any drawing too, since `patch` takes the marks away. */
  drawMarks() {
    for (const control of this.marked.values()) control.classList.add("tapped");
  }

  /** @param {number} lastNumber */
  unmarkUpTo(lastNumber) {
    for (const [number, control] of this.marked) {
      if (number > lastNumber) continue;
      control.classList.remove("tapped");
      this.marked.delete(number);
    }
  }
}
