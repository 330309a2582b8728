// Reloading the page after an upgrade of the gateway, and keeping what was typed meanwhile.
//
// The cookie leads a reloaded page back to its seat. A tab reloads only once for each version that
// it finds itself to have, so a proxy that keeps serving the old page cannot make it loop.
//
// This module imports nothing, and index.html runs it by itself, so it works when others do not.

/** The page's version names the folder that its files come from. */
export const VERSION = new URL(import.meta.url).pathname.split("/").slice(-2)[0];

/**
 * Reload the page and never return, unless this tab has done so for that reason before.
 * @param {"outdated" | "incomplete"} reason
 */
export async function reloadOnce(reason) {
  const key = `nlk reloaded ${VERSION} ${reason}`;
  // A tab that cannot note a reload could not tell a second one from the first.
  if (recall(key) || !note(key, "yes")) return;
  location.reload();
  await new Promise(() => {});
}

/**
 * Have a field keep its text through a reload. After setting its value, dispatch an `input` event.
 * @param {HTMLInputElement} field
 * @param {string} name
 */
export function keepThroughReload(field, name) {
  const key = `nlk typed ${name}`;
  field.value = recall(key) || field.value;
  field.addEventListener("input", () => note(key, field.value));
}

/** @param {string} key */
function recall(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/**
 * Store a text for as long as the tab lasts, and return whether the browser allowed that.
 * @param {string} key
 * @param {string} text
 */
function note(key, text) {
  try {
    sessionStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

// If the browser has kept only some files of an old version, they may not fit today's others.
// Then main.js fails before it can ask the gateway, and before the document counts as loaded.
const onError = () => void reloadOnce("incomplete");
addEventListener("error", onError, { capture: true });
addEventListener("DOMContentLoaded", () => removeEventListener("error", onError, { capture: true }));
