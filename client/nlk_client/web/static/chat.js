// The chat: its lines, its field, and the sheet that holds them on a phone.
/** @import { NewLines, NumberedLine } from "./types.js" */
import { showBubble, showReaction } from "./announcements.js";
import { byId, keyed, make, patch } from "./dom.js";
import { keepThroughReload } from "./reload.js";
import { playerName } from "./sentences.js";

export class Chat {
  /**
   * @param {NewLines} saidBefore It gets no bubbles, and does not count as unread.
   * @param {(text: string) => boolean} say It returns false if the line cannot be sent now.
   */
  constructor(saidBefore, say) {
    /** @type {NumberedLine[]} */
    this.lines = [];
    this.lastShown = lastNumber(saidBefore.lines);
    this.lastRead = this.lastShown;
    this.isOpen = false;
    this.field = /** @type {HTMLInputElement} */ (byId("line"));
    keepThroughReload(this.field, "chat");
    byId("say").onsubmit = (event) => {
      event.preventDefault();
      if (!this.field.value.trim() || !say(this.field.value)) return;
      this.field.value = "";
      this.field.dispatchEvent(new Event("input"));
    };
  }

  /** @param {NewLines} update */
  add(update) {
    this.lines = withNewLines(this.lines, update);
    for (const line of this.lines.filter(({ number }) => number > this.lastShown)) {
      const isAtSeat = line.reaction && showReaction(line.speaker ?? "", line.text);
      if (!isAtSeat) showBubble(chatLine(line));
    }
    this.lastShown = lastNumber(this.lines);
    this.draw();
  }

  draw() {
    const area = byId("chat");
    patch(area, ...this.lines.map((line) => keyed(line.number, chatLine(line))));
    area.scrollTop = area.scrollHeight;
    // A new visit numbers its lines from the start.
    const numbersRestarted = this.lastShown < this.lastRead;
    if (this.isOpen || numbersRestarted) this.lastRead = this.lastShown;
    const unread = this.lines.filter((line) => line.number > this.lastRead && !line.reaction).length;
    byId("unread").hidden = unread === 0;
    byId("unread").textContent = `${unread}`;
  }
}

/**
 * Return a log's lines after an update.
 * @param {NumberedLine[]} shown
 * @param {NewLines} update
 */
export function withNewLines(shown, { lines, replace, keep }) {
  return (replace ? lines : [...shown, ...lines]).slice(-keep);
}

/** @param {NumberedLine[]} lines */
function lastNumber(lines) {
  return lines.length > 0 ? lines[lines.length - 1].number : 0;
}

/** @param {NumberedLine} line */
function chatLine({ speaker = "", text }) {
  return make("p", "", playerName(speaker, "speaker"), " ", make("bdi", "", text));
}
