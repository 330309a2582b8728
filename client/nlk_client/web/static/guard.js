// Keeping a tap from acting on a control that it was not aimed at.
//
// A finger lands about a third of a second after its owner has decided where. By then the page may
// have put something else in that place. So a control rests for a moment whenever it appears, is
// uncovered, moves or changes its meaning, and again after each tap on it. A tap counts only if the
// finger came down after that rest. The second half of a double tap was aimed with the first, so it
// is judged by the time of the first. Every change of the page is made inside `watch`, which
// compares the controls before and after it, so no drawing code needs to think of this.
//
// A resting control looks the same, and is disabled. A script that waits until a button is enabled
// therefore never loses a click.

const REST_MS = 400;
// Two presses are a double tap if they are this close. It is less than a rest, so that whoever
// waits for a control after a tap is never refused.
const DOUBLE_TAP_MS = 0.75 * REST_MS;
const DOUBLE_TAP_PIXELS = 24;
const LONGEST_PRESS_MS = 10_000;

export class TapGuard {
  /**
   * @param {HTMLElement} root
   * @param {() => void} onRested It is called when controls have become usable.
   */
  constructor(root, onRested) {
    this.root = root;
    this.onRested = onRested;
    /** @type {Map<string, number>} Each control's rest ends at this time, by its meaning. */
    this.restEnds = new Map();
    this.lastPress = { time: -Infinity, x: 0, y: 0 };
    this.aimedAt = 0;
    this.timer = 0;
    root.addEventListener("pointerdown", (event) => this.notePress(event), { capture: true });
    root.addEventListener("click", (event) => this.check(event), { capture: true });
  }

  /**
   * Call `change`, and rest each control that it has brought to a new place.
   * @param {() => void} change
   */
  watch(change) {
    const before = this.placesOfControls();
    change();
    for (const [meaning, place] of this.placesOfControls()) {
      if (!isSamePlace(before.get(meaning), place)) this.rest(meaning);
    }
    this.disableResting();
  }

  /** @param {PointerEvent} event */
  notePress({ clientX: x, clientY: y }) {
    const time = performance.now();
    const last = this.lastPress;
    const isNear = Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PIXELS;
    const isSecondHalf = isNear && time - last.time < DOUBLE_TAP_MS;
    this.aimedAt = isSecondHalf ? last.time : time;
    this.lastPress = { time, x, y };
  }

  /** @param {MouseEvent} event */
  check(event) {
    const control = event.target instanceof Element ? controlAt(event.target) : null;
    if (!control) return;
    const meaning = meaningOf(control);
    // A click from a key or a script has no press before it.
    const aimedAt = event.detail > 0 ? this.aimedAt : performance.now();
    if (aimedAt < (this.restEnds.get(meaning) ?? 0)) {
      event.preventDefault();
      event.stopImmediatePropagation();
      return;
    }
    this.rest(meaning);
    // A button that is disabled during its own click would not submit its form.
    setTimeout(() => this.disableResting());
  }

  /** @param {string} meaning */
  rest(meaning) {
    this.restEnds.set(meaning, performance.now() + REST_MS);
  }

  /** Disable the resting buttons and enable the others, now and at the end of each rest. */
  disableResting() {
    const now = performance.now();
    for (const [meaning, end] of this.restEnds) {
      if (end < now - LONGEST_PRESS_MS) this.restEnds.delete(meaning);
    }
    for (const button of this.root.querySelectorAll("button")) {
      const rests = now < (this.restEnds.get(meaningOf(button)) ?? 0);
      if (rests) button.setAttribute("aria-disabled", "true");
      else button.removeAttribute("aria-disabled");
      // A disabled button would lose the focus.
      button.disabled = rests && button !== document.activeElement;
    }
    clearTimeout(this.timer);
    const coming = [...this.restEnds.values()].filter((end) => end > now);
    if (coming.length === 0) return;
    const endRest = () => {
      this.disableResting();
      this.onRested();
    };
    this.timer = setTimeout(endRest, Math.ceil(Math.min(...coming) - now));
  }

  /** Return where each control is that a finger could reach now, by its meaning. */
  placesOfControls() {
    /** @type {Map<string, DOMRect>} */
    const places = new Map();
    for (const control of this.root.querySelectorAll("button, dialog[open]")) {
      const place = control.getBoundingClientRect();
      const found = document.elementFromPoint(...middleOf(place));
      const isReachable = found !== null && control.contains(found);
      if (isReachable && controlAt(control)) places.set(meaningOf(control), place);
    }
    return places;
  }
}

/**
 * Return the control that a click on this element works, or null.
 * A dialog counts as one, since a click beside it closes it.
 * @param {Element} element
 */
function controlAt(element) {
  if (element.matches("dialog")) return element;
  const button = element.closest("button");
  // The chat's button is also pressed by Enter, which must work at once.
  return button?.id === "send" ? null : button;
}

/**
 * Return a text that differs whenever a tap on the control would do something else.
 * @param {Element} control
 */
function meaningOf(control) {
  if (control.id) return control.id;
  const { move, turn, action, calloutAction, argument } = /** @type {HTMLElement} */ (control).dataset;
  if (move) return `${move} ${turn}`;
  const area = control.closest("[id]")?.id;
  return JSON.stringify([area, action ?? calloutAction, argument, control.textContent]);
}

/**
 * @param {DOMRect} place
 * @returns {[number, number]}
 */
function middleOf({ x, y, width, height }) {
  return [x + width / 2, y + height / 2];
}

/**
 * @param {DOMRect | undefined} before
 * @param {DOMRect} after
 */
function isSamePlace(before, after) {
  if (!before) return false;
  const sideways = Math.max(Math.abs(after.left - before.left), Math.abs(after.right - before.right));
  const upOrDown = Math.max(Math.abs(after.top - before.top), Math.abs(after.bottom - before.bottom));
  return sideways < after.width / 4 && upOrDown < after.height / 4;
}
