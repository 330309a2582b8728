// What the page tells the gateway about this visit, and the first greeting.
//
// index.html runs this module before main.js, so that the greeting is on its way while the modules
// that draw the first page are still loading. That saves a round trip.
/** @import { PageSettings } from "./types.js" */
import { post } from "./link.js";

const STORAGE_KEY = "nlk";
// These limits keep an entry below the size that the gateway accepts.
const LONGEST_TABLE_NAME = 256;
const LONGEST_FRAGMENT = 100;
const LONGEST_STEP = 4;
const MOST_LANGUAGES = 20;

let settings = loadSettings();

export const firstGreeting = greet();

export function greet() {
  return post("start", currentEntry());
}

/** @returns {PageSettings} */
function loadSettings() {
  try {
    return { ...JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}") };
  } catch {
    return {};
  }
}

/** @param {PageSettings} chosen */
export function saveSettings(chosen) {
  settings = { ...settings, ...chosen };
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(settings));
  } catch {
    // A browser that stores nothing only forgets them.
  }
}

/** Return what the page's address and the browser say about this visit. */
export function currentEntry() {
  const query = new URLSearchParams(location.search);
  return {
    table: (query.get("private") ?? query.get("table"))?.slice(0, LONGEST_TABLE_NAME) ?? null,
    private: query.has("private"),
    fragment: location.hash.slice(0, LONGEST_FRAGMENT),
    watch: query.has("watch"),
    solo: query.has("solo"),
    action: query.has("learn") ? /** @type {const} */ ("learn") : /** @type {const} */ (""),
    argument: query.get("learn")?.slice(0, LONGEST_STEP) ?? "",
    languages: navigator.languages.slice(0, MOST_LANGUAGES),
    settings,
  };
}
