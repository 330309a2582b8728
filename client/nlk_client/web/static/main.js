// This module decides what is shown: the first page, which asks for a name, or a table.
/** @import { Answers } from "./entry.js" */
/** @import { Entry, Failure, PageSettings, View, Words } from "./types.js" */
import { make } from "./dom.js";
import { askName, showCover } from "./entry.js";
import { Link, post } from "./link.js";
import { Room } from "./room.js";

const RETRY_MS = 1000;
const STORAGE_KEY = "nlk";
// These limits keep an entry below the size that the gateway accepts.
const LONGEST_TABLE_NAME = 256;
const MOST_LANGUAGES = 20;

/** @type {Words} */
let words;
/** @type {Room | null} */
let room = null;
let settings = loadSettings();

const link = new Link({ currentEntry, onNewSocket, onUpdate, onConnection, onEnded, onTaken });

/** @returns {PageSettings} */
function loadSettings() {
  try {
    return { ...JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}") };
  } catch {
    return {};
  }
}

/** @param {PageSettings} chosen */
function saveSettings(chosen) {
  settings = { ...settings, ...chosen };
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(settings));
  } catch {
    // A browser that stores nothing only forgets them.
  }
}

/** Return what the page's address and the browser say about this visit. */
function currentEntry() {
  const query = new URLSearchParams(location.search);
  return {
    table: query.get("table")?.slice(0, LONGEST_TABLE_NAME) ?? null,
    watch: query.has("watch"),
    languages: navigator.languages.slice(0, MOST_LANGUAGES),
    settings,
  };
}

/** @param {Words} newWords */
function useWords(newWords) {
  words = newWords;
  document.documentElement.lang = words.language;
}

function onNewSocket() {
  room?.taps.continueOnNewSocket();
}

/** @param {Partial<View>} parts */
function onUpdate(parts) {
  if (parts.words) useWords(parts.words);
  if (parts.settings) saveSettings(parts.settings);
  if (parts.query !== undefined) history.replaceState(null, "", location.pathname + parts.query);
  if (room) {
    room.update(parts);
  } else if (parts.words) {
    // A socket's first message that has any parts has them all.
    room = new Room(/** @type {View} */ (parts), (tap) => link.send(tap));
  }
}

/** @param {boolean} online */
function onConnection(online) {
  if (room) room.setOffline(online ? "" : words.offline);
  else if (!online) showCover(words, make("p", "", words.offline));
}

/** @param {Failure} failure */
async function onEnded(failure) {
  room = null;
  await post("forget", currentEntry());
  await start({ failure });
}

function onTaken() {
  room = null;
  const notice = make("p", "", words.taken);
  notice.setAttribute("role", "alert");
  const playHere = make("button", "primary", words.here);
  playHere.onclick = () => link.reconnect();
  showCover(words, notice, playHere);
}

/**
 * Greet the gateway. Then go back to the table, or show the first page.
 * @param {object} [options]
 * @param {Failure} [options.failure] It ended the last visit.
 * @param {string} [options.typedName] The first page held it before a change of language.
 */
async function start({ failure, typedName } = {}) {
  const greeting = await post("start", currentEntry());
  if (!greeting) {
    setTimeout(() => start({ failure, typedName }), RETRY_MS);
    return;
  }
  useWords(greeting.words);
  if (greeting.returning && !failure && typedName === undefined) {
    await link.reconnect();
    return;
  }
  const { table, watch } = currentEntry();
  const name = typedName ?? greeting.name;
  const lessons = settings.lessons ?? false;
  askName({ words, name, table, watch, lessons, failure, enter, changeLanguage });
}

/**
 * @param {string} language
 * @param {string} typedName
 */
function changeLanguage(language, typedName) {
  saveSettings({ language });
  void start({ typedName });
}

/**
 * Ask the gateway to let the visitor in. Return why it did not, or null if it did.
 * @param {Answers} answers
 * @returns {Promise<Failure | null>}
 */
async function enter({ name, password, table, lessons }) {
  saveSettings({ lessons });
  /** @type {Entry} */
  const entry = { ...currentEntry(), name };
  if (password) entry.password = password;
  if (table) entry.table = table;
  const outcome = await post("enter", entry);
  if (!outcome)
    return { text: words.unreachable, retry: true, askPassword: false, askTable: false };
  if (!outcome.failure) link.open();
  return outcome.failure ?? null;
}

void start();
