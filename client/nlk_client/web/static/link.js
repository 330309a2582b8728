// The connection to the gateway, which comes back by itself.
/** @import { Failure, Tap, View } from "./types.js" */

const SILENCE_MS = 4000; // the gateway sends something every second
const ANSWER_EVERY_MS = 4000;
const REQUEST_MS = 12_000;
const LONGEST_RETRY_MS = 2000;

/**
 * @typedef {object} Listener
 * @property {() => object} entry what to tell the gateway on coming back
 * @property {(parts: Partial<View>) => void} update
 * @property {(online: boolean) => void} online
 * @property {(failure: Failure) => void} ended
 * @property {() => void} taken another tab has taken over
 */

/**
 * @param {string} path
 * @param {object} entry
 * @returns {Promise<any>} null if the gateway does not answer
 */
export async function post(path, entry) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), REQUEST_MS);
  try {
    const body = JSON.stringify(entry);
    const response = await fetch(path, { method: "POST", body, signal: abort.signal });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

export class Link {
  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
    /** @type {WebSocket | null} */
    this.socket = null;
    this.wanted = false;
    this.attempt = this.failures = this.timer = this.sentAt = 0;
    // A socket that has slept may look open and be dead, so it is not trusted.
    const wake = () => this.wanted && !document.hidden && this.reconnect();
    document.addEventListener("visibilitychange", wake);
    addEventListener("online", wake);
    addEventListener("pageshow", (event) => event.persisted && wake());
  }

  async reconnect() {
    this.drop();
    this.wanted = true;
    const attempt = this.attempt;
    const answer = await post("enter", this.listener.entry());
    if (attempt !== this.attempt) return;
    if (!answer || answer.failure?.retry) this.retry();
    else if (answer.failure) this.end(answer.failure);
    else this.open();
  }

  /** After the gateway has let us in. */
  open() {
    this.drop();
    this.wanted = true;
    const address = new URL("ws", location.href).href.replace(/^http/, "ws");
    this.socket = Object.assign(new WebSocket(address), {
      onmessage: (/** @type {MessageEvent} */ { data }) => this.received(JSON.parse(data)),
      onclose: () => this.retry(),
    });
    this.retryIn(2 * SILENCE_MS);
  }

  /** @param {Tap} tap */
  send(tap) {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify(tap));
    this.sentAt = performance.now();
    return true;
  }

  /** @param {Partial<View> & {taken?: true, ending?: Failure}} message */
  received(message) {
    if (message.taken) {
      this.stop();
      this.listener.taken();
    } else if (message.ending) {
      if (message.ending.retry) this.retry();
      else this.end(message.ending);
    } else {
      this.failures = 0;
      this.retryIn(SILENCE_MS);
      // In answer, not on a timer: a hidden tab's timers are slowed down.
      if (performance.now() - this.sentAt > ANSWER_EVERY_MS) this.send({ action: "alive" });
      this.listener.update(message);
      this.listener.online(true);
    }
  }

  retry() {
    this.drop();
    this.listener.online(false);
    const wait = Math.min(100 * 2 ** this.failures++, LONGEST_RETRY_MS) * (0.5 + Math.random() / 2);
    this.timer = setTimeout(() => this.reconnect(), wait);
  }

  /** @param {number} milliseconds */
  retryIn(milliseconds) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry(), milliseconds);
  }

  /** @param {Failure} failure */
  end(failure) {
    this.stop();
    this.listener.ended(failure);
  }

  stop() {
    this.drop();
    this.wanted = false;
  }

  drop() {
    this.attempt++;
    clearTimeout(this.timer);
    if (this.socket) Object.assign(this.socket, { onmessage: null, onclose: null }).close();
    this.socket = null;
  }
}
