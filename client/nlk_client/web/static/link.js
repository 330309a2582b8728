// The connection to the gateway, which comes back by itself.
//
// A phone's socket often dies without closing. The gateway sends something every two seconds, so
// the link treats a few seconds of silence as a lost connection. To come back, it posts to `enter`,
// where its cookie finds the visit again, and then opens a new socket.
/** @import { Ended, Entry, Failure, Greeting, Outcome, Taken, Tap, View } from "./types.js" */
import { VERSION, reloadOnce } from "./reload.js";

const VERSION_HEADER = "NLK-Page-Version";
// By this the gateway knows which of this page's taps it has served on earlier sockets.
const PAGE_ID = Math.random().toString(36).slice(2);
const SILENCE_MS = 5000;
const ANSWER_EVERY_MS = 4000;
const REQUEST_MS = 12_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;
const FORBIDDEN = 403;
// After this many sockets that never opened, though each entry was answered, something blocks them.
const SOCKETS_TO_TRY = 3;
// After this many failures in a row, the address itself may have gone.
const FAILURES_OF_AN_ADDRESS = 7;

/** The gateway gave this reason for refusing the latest post. It is empty if there was none. */
export let refusal = "";

/**
 * @typedef {object} Listener
 * @property {() => Entry} currentEntry It returns what to tell the gateway on coming back.
 * @property {() => void} onNewSocket
 * @property {(parts: Partial<View>) => void} onUpdate
 * @property {(trouble: Trouble | null) => void} onConnection
 * @property {(failure: Failure) => void} onEnded
 * @property {() => void} onTaken It is called when another tab has taken over.
 */

/** @typedef {"offline" | "longOffline" | "noSocket"} Trouble */
/** @typedef {{start: Greeting, enter: Outcome, forget: Outcome}} Answers */

/**
 * Post an entry, and return the gateway's answer, or null if there is none.
 * If the answer shows that the gateway has been upgraded, the page reloads instead.
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Entry} entry
 * @returns {Promise<Answers[Path] | null>}
 */
export async function post(path, entry) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), REQUEST_MS);
  try {
    const body = JSON.stringify({ ...entry, version: VERSION });
    const response = await fetch(path, { method: "POST", body, signal: abort.signal });
    // A proxy's own answer, such as an error while the gateway restarts, has no version.
    const served = response.headers.get(VERSION_HEADER);
    if (served && served !== VERSION) await reloadOnce("outdated");
    refusal = served && response.status === FORBIDDEN ? await response.text() : "";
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
    this.shouldBeOpen = false;
    this.attempt = 0; // It tells a late answer to an earlier attempt from the one that is awaited.
    this.failuresInARow = 0;
    this.unopenedSockets = 0;
    this.timer = 0;
    this.lastSentAt = 0;
    document.addEventListener("visibilitychange", () => this.wake());
    addEventListener("online", () => this.wake());
    addEventListener("pageshow", (event) => {
      if (event.persisted) this.wake();
    });
  }

  /** A socket that has slept may look open and be dead, so it is replaced. */
  wake() {
    if (this.shouldBeOpen && !document.hidden) void this.reconnect();
  }

  async reconnect() {
    this.disconnect();
    this.shouldBeOpen = true;
    const attempt = this.attempt;
    const noSocket = this.unopenedSockets >= SOCKETS_TO_TRY;
    const outcome = await post("enter", { ...this.listener.currentEntry(), noSocket });
    if (attempt !== this.attempt) return;
    if (!outcome || outcome.failure) this.unopenedSockets = 0;
    if (!outcome) this.retry();
    else if (outcome.failure) this.retryOrEnd(outcome.failure);
    else this.open();
  }

  /** Open the socket. The gateway must have let the visitor in. */
  open() {
    this.disconnect();
    this.shouldBeOpen = true;
    const address = new URL(`ws?page=${PAGE_ID}`, location.href).href.replace(/^http/, "ws");
    this.socket = new WebSocket(address);
    this.unopenedSockets++;
    this.socket.onopen = () => {
      this.unopenedSockets = 0;
      this.listener.onNewSocket();
    };
    this.socket.onmessage = (event) => this.receive(JSON.parse(event.data));
    this.socket.onclose = () => this.retry();
    this.retryIfSilentFor(2 * SILENCE_MS);
  }

  /**
   * Send a tap if the socket is open.
   * @param {Tap} tap
   */
  send(tap) {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    this.socket.send(JSON.stringify(tap));
    this.lastSentAt = performance.now();
  }

  /** @param {Partial<View> | Taken | Ended} message */
  receive(message) {
    if ("taken" in message) {
      this.stop();
      this.listener.onTaken();
    } else if ("ending" in message) {
      this.retryOrEnd(message.ending);
    } else {
      this.failuresInARow = 0;
      this.retryIfSilentFor(SILENCE_MS);
      // The heartbeat is an answer and has no timer, because a hidden tab's timers are slowed down.
      if (performance.now() - this.lastSentAt > ANSWER_EVERY_MS) this.send({ action: "alive" });
      this.listener.onUpdate(message);
      this.listener.onConnection(null);
    }
  }

  /** @param {Failure} failure */
  retryOrEnd(failure) {
    if (failure.retry) {
      this.retry();
    } else {
      this.stop();
      this.listener.onEnded(failure);
    }
  }

  retry() {
    this.disconnect();
    this.listener.onConnection(this.trouble());
    const longestWait = Math.min(FIRST_RETRY_MS * 2 ** this.failuresInARow, LONGEST_RETRY_MS);
    this.failuresInARow++;
    // The wait is random, so that the pages of a restarted gateway do not all come at once.
    const wait = longestWait * (0.5 + Math.random() / 2);
    this.timer = setTimeout(() => this.reconnect(), wait);
  }

  /** @returns {Trouble} */
  trouble() {
    if (this.unopenedSockets >= SOCKETS_TO_TRY) return "noSocket";
    return this.failuresInARow >= FAILURES_OF_AN_ADDRESS ? "longOffline" : "offline";
  }

  /** @param {number} milliseconds */
  retryIfSilentFor(milliseconds) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry(), milliseconds);
  }

  /** Disconnect, and do not come back. */
  stop() {
    this.disconnect();
    this.shouldBeOpen = false;
  }

  /** Give up the socket, the timer and any attempt that is under way. */
  disconnect() {
    this.attempt++;
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onmessage = null;
    this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }
}
