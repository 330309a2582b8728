// This module decides what is shown: the first page, which asks for a name, or a table.
/** @import { Answers } from "./entry.js" */
/** @import { Room } from "./room.js" */
/** @import { Entry, Failure, Greeting, View, Words } from "./types.js" */
import { make } from "./dom.js";
import { askName, showCover } from "./entry.js";
import { currentEntry, firstGreeting, greet, saveSettings } from "./greeting.js";
import { Link, post } from "./link.js";
import { reloadOnce } from "./reload.js";

const RETRY_MS = 1000;

/** @type {Words} */
let words;
/** @type {Room | null} */
let room = null;
/** @type {typeof import("./room.js")} */
let roomModule;
// The first page does not wait for the table's files. They load while the name is typed.
const roomLoading = Promise.all([import("./room.js"), ...["room", "table"].map(loadStyleSheet)])
  .then(([loaded]) => loaded)
  .catch(() => null);

const link = new Link({ currentEntry, onNewSocket, onUpdate, onConnection, onEnded, onTaken });

/** @param {string} name */
function loadStyleSheet(name) {
  const sheet = make("link");
  sheet.rel = "stylesheet";
  sheet.href = new URL(`${name}.css`, import.meta.url).href;
  document.head.append(sheet);
  return new Promise((resolve, reject) => {
    sheet.onload = resolve;
    sheet.onerror = reject;
  });
}

/** @param {Words} newWords */
function useWords(newWords) {
  words = newWords;
  document.documentElement.lang = words.language;
}

function onNewSocket() {
  room?.taps.beginNewSocket();
}

/** @param {Partial<View>} parts */
function onUpdate(parts) {
  if (parts.words) useWords(parts.words);
  if (parts.settings) saveSettings(parts.settings);
  if (room) {
    room.update(parts);
  } else if (parts.words) {
    // A socket's first message that has any parts has them all.
    room = new roomModule.Room(/** @type {View} */ (parts), link);
  }
}

/** @param {boolean} online */
function onConnection(online) {
  if (room) room.setConnection({ isOffline: !online });
  else if (!online) showCover(words, make("p", "", words.offline));
}

function closeRoom() {
  room?.close();
  room = null;
}

/** @param {Failure} failure */
async function onEnded(failure) {
  closeRoom();
  await post("forget", currentEntry());
  await start(greet(), { failure });
}

function onTaken() {
  closeRoom();
  const notice = make("p", "", words.taken);
  notice.setAttribute("role", "alert");
  const playHere = make("button", "primary", words.here);
  playHere.onclick = () => link.reconnect();
  showCover(words, notice, playHere);
}

/**
 * Wait for the gateway's greeting. Then go back to the table, or show the first page.
 * @param {Promise<Greeting | null>} answer
 * @param {object} [options]
 * @param {Failure} [options.failure] It ended the last visit.
 * @param {string} [options.typedName] The first page held it before a change of language.
 */
async function start(answer, { failure, typedName } = {}) {
  const greeting = await answer;
  if (!greeting) {
    setTimeout(() => start(greet(), { failure, typedName }), RETRY_MS);
    return;
  }
  useWords(greeting.words);
  if (greeting.returning && !failure && typedName === undefined) {
    failure = await waitForRoomModule();
    if (!failure) {
      await link.reconnect();
      return;
    }
  }
  const { table, watch } = currentEntry();
  const name = typedName ?? greeting.name;
  askName({ words, name, table, watch, failure, enter, changeLanguage });
}

/**
 * Wait until a table can be drawn. Return why it cannot, or undefined if it can.
 * Call this once the gateway has answered, since a file that has failed to load needs a reload.
 * @returns {Promise<Failure | undefined>}
 */
async function waitForRoomModule() {
  const loaded = await roomLoading;
  if (loaded) {
    roomModule = loaded;
    return undefined;
  }
  await reloadOnce("incomplete");
  return ownFailure(words.incomplete);
}

/**
 * @param {string} text
 * @returns {Failure}
 */
function ownFailure(text) {
  return { text, retry: true, askPassword: false, askTable: false, askAbandon: false };
}

/**
 * @param {string} language
 * @param {string} typedName
 */
function changeLanguage(language, typedName) {
  saveSettings({ language });
  void start(greet(), { typedName });
}

/**
 * Ask the gateway to let the visitor in. Return why it did not, or null if it did.
 * @param {Answers} answers
 * @returns {Promise<Failure | null>}
 */
async function enter({ name, password, table, action, abandon }) {
  /** @type {Entry} */
  const entry = { ...currentEntry(), name, solo: false, action, abandon };
  if (password) entry.password = password;
  if (table) entry.table = table;
  const outcome = await post("enter", entry);
  if (!outcome) return ownFailure(words.unreachable);
  const failure = outcome.failure ?? (await waitForRoomModule());
  if (!failure) link.open();
  return failure ?? null;
}

// The style sheet makes the same test for the browsers that cannot even read this module.
if (window.HTMLDialogElement) void start(firstGreeting);
else document.documentElement.classList.add("too-old");
