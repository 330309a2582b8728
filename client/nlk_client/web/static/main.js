// Which page is shown: the first one, or a table.
/** @import { Failure, Settings, View, Words } from "./types.js" */
import { make } from "./dom.js";
import { askName, showCover } from "./entry.js";
import { Link, post } from "./link.js";
import { Room } from "./room.js";

const RETRY_MS = 1000;

/** @type {Words} */
let words;
/** @type {Room | null} */
let room = null;
let settings = loadSettings();

const link = new Link({ entry, update, online, ended, taken });

/** @returns {Settings} */
function loadSettings() {
  try {
    return { ...JSON.parse(localStorage.getItem("nlk") ?? "{}") };
  } catch {
    return {};
  }
}

/** @param {Settings} chosen */
function saveSettings(chosen) {
  settings = { ...settings, ...chosen };
  try {
    localStorage.setItem("nlk", JSON.stringify(settings));
  } catch {
    // A browser that stores nothing only forgets them.
  }
}

function entry() {
  const query = new URLSearchParams(location.search);
  const table = query.get("table")?.slice(0, 256) ?? null;
  return { table, watch: query.has("watch"), languages: navigator.languages.slice(0, 20), settings };
}

/** @param {Words} given */
function speak(given) {
  words = given;
  document.documentElement.lang = words.language;
}

/** @param {Partial<View>} parts the whole view, in a socket's first message that has any */
function update(parts) {
  if (parts.words) speak(parts.words);
  if (parts.settings) saveSettings(parts.settings);
  if (parts.query !== undefined) history.replaceState(null, "", location.pathname + parts.query);
  if (room) room.update(parts);
  else if (parts.words) room = new Room(/** @type {View} */ (parts), (tap) => link.send(tap));
}

/** @param {boolean} connected */
function online(connected) {
  const text = connected ? "" : words.offline;
  if (room && room.offline !== text) room.setOffline(text);
  if (!room && text) showCover(words, make("p", "", text));
}

/** @param {Failure} failure */
async function ended(failure) {
  room = null;
  await post("forget", entry());
  await start(failure);
}

function taken() {
  room = null;
  const back = Object.assign(make("button", "primary", words.here), {
    onclick: () => link.reconnect(),
  });
  showCover(words, Object.assign(make("p", "", words.taken), { role: "alert" }), back);
}

/**
 * @param {Failure} [failure]
 * @param {string} [typed] the name so far
 */
async function start(failure, typed) {
  const answer = await post("start", entry());
  if (!answer) return void setTimeout(() => start(failure, typed), RETRY_MS);
  speak(answer.words);
  if (answer.returning && !failure && typed === undefined) return link.reconnect();
  askName({
    ...entry(),
    words,
    failure,
    name: typed ?? answer.name,
    translate(language, name) {
      saveSettings({ language });
      void start(undefined, name);
    },
    async enter({ lessons, table, ...who }) {
      saveSettings({ lessons });
      const entered = await post("enter", { ...entry(), ...who, ...(table && { table }) });
      if (!entered) return { text: words.unreachable, retry: true };
      if (!entered.failure) link.open();
      return entered.failure;
    },
  });
}

void start();
