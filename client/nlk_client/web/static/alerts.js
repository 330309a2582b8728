// Calling a player who is not looking, and keeping the screen on for one who is.

const VIBRATION_MS = [80, 60, 80];
const NOTES_HERTZ = [660, 880];
const NOTE_SECONDS = 0.14;
const LOUDNESS = 0.25;

/** @type {AudioContext | null} */
let audio = null;
/** @type {Promise<WakeLockSentinel | null> | null} */
let wakeLock = null;
let shouldStayAwake = false;

/** A browser lets a page make sound only if it has prepared for that during a tap. */
export function prepareSound() {
  if (!window.AudioContext) return;
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}

export function ring() {
  // A browser refuses to vibrate for a page that has not been touched yet.
  if (navigator.userActivation?.hasBeenActive ?? true) navigator.vibrate?.(VIBRATION_MS);
  if (audio?.state !== "running") return;
  for (const [n, hertz] of NOTES_HERTZ.entries()) {
    const start = audio.currentTime + n * NOTE_SECONDS;
    const end = start + 2 * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { frequency: hertz });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(LOUDNESS, start);
    volume.gain.exponentialRampToValueAtTime(0.001, end);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(end);
  }
}

/**
 * Keep the screen on, or let it sleep again. Browsers allow that only on HTTPS and on localhost.
 * @param {boolean} awake
 */
export function keepAwake(awake) {
  if (awake === shouldStayAwake) return;
  shouldStayAwake = awake;
  renewWakeLock();
}

function renewWakeLock() {
  void wakeLock?.then((lock) => lock?.release());
  wakeLock = null;
  if (shouldStayAwake && !document.hidden && navigator.wakeLock) {
    wakeLock = navigator.wakeLock.request("screen").catch(() => null);
  }
}

// A page loses its lock whenever it is hidden.
document.addEventListener("visibilitychange", renewWakeLock);
