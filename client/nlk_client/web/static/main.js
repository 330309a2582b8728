// This module decides what is shown: the first page, which asks for a name, or a table.
/** @import { Answers } from "./entry.js" */
/** @import { Trouble } from "./link.js" */
/** @import { Room } from "./room.js" */
/** @import { Entry, Failure, Greeting, View, Words } from "./types.js" */
import { byId, fill, make } from "./dom.js";
import { askName, showCover } from "./entry.js";
import { currentEntry, firstGreeting, greet, saveSettings } from "./greeting.js";
import { Link, post, refusal } from "./link.js";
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

/** @param {Trouble | null} trouble */
function onConnection(trouble) {
  let text = trouble ? words.offline : "";
  if (trouble === "noSocket") text = words.noSocket;
  // Only a link with a key may lead through a tunnel, whose name does not last.
  else if (trouble === "longOffline" && location.hash) text += ` ${words.linkMayChange}`;
  if (room) room.setConnection({ offlineText: text });
  else if (text) showCover(words, make("p", "", text));
}

/** Say why the gateway has not greeted the page, which may have no words yet. */
function showNoGreeting() {
  const template = /** @type {HTMLTemplateElement} */ (byId("no-greeting"));
  const texts = refusal ? make("p", "", refusal) : template.content.cloneNode(true);
  const cover = make("main", "cover", make("h1", "", "NLK"), texts);
  cover.setAttribute("role", "alert");
  if (cover.textContent !== byId("page").textContent) fill(byId("page"), cover);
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
    if (words && !refusal) onConnection("longOffline");
    else showNoGreeting();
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
  const asks = { askPassword: false, askTable: false, askAbandon: false, askWho: false };
  return { text, retry: true, ...asks, number: 0 };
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
async function enter({ name, password, table, action, watch, abandon, claim, code }) {
  /** @type {Entry} */
  const entry = { ...currentEntry(), name, solo: false, action, watch, abandon, claim, code };
  if (password) entry.password = password;
  if (table) {
    // The typed table takes the place of the link's, and so of its key.
    entry.table = table;
    entry.private = false;
    entry.fragment = entry.fragment?.split(".")[0];
  }
  const outcome = await post("enter", entry);
  if (!outcome) return ownFailure(refusal || words.unreachable);
  const failure = outcome.failure ?? (await waitForRoomModule());
  if (!failure) link.open();
  return failure ?? null;
}

// The style sheet makes the same test for the browsers that cannot even read this module.
if (window.HTMLDialogElement) void start(firstGreeting);
else document.documentElement.classList.add("too-old");
