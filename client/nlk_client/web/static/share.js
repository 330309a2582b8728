// Passing on the link in the Invite dialog: by the phone's share sheet, or else by the clipboard.
/** @import { QrCode, Words } from "./types.js" */
import { byId, make, qrCode } from "./dom.js";

let outcome = ""; // The dialog says this about the latest attempt.

/**
 * @param {QrCode} code
 * @param {Words} words
 */
export function drawInvitation(code, words) {
  const label = "share" in navigator ? words.share : words.copy;
  const status = make("p", "shared", outcome);
  status.setAttribute("role", "status");
  return make("div", "sharing", make("button", "share primary", label), status, qrCode(code));
}

/** Call this when the dialog closes, so that it does not open again with an old outcome. */
export function forgetOutcome() {
  outcome = "";
}

/** @param {Words} words */
export async function shareLink(words) {
  const shown = byId("blocks").querySelector(".invitation b");
  if (!shown?.textContent) return;
  tell("");
  if ("share" in navigator && (await share(shown.textContent))) return;
  tell((await copy(shown)) ? words.copied : words.notCopied);
}

/**
 * Open the share sheet, and return whether that worked. Closing it again is the visitor's choice.
 * @param {string} url
 */
async function share(url) {
  try {
    await navigator.share({ url });
    return true;
  } catch (error) {
    return error instanceof DOMException && error.name === "AbortError";
  }
}

/**
 * Copy an element's text, and return whether that worked.
 * @param {Element} element
 */
async function copy(element) {
  // On plain HTTP there is no `navigator.clipboard`, and only this older way works.
  getSelection()?.selectAllChildren(element);
  if (document.execCommand("copy")) return true;
  try {
    await navigator.clipboard.writeText(element.textContent ?? "");
    return true;
  } catch {
    return false;
  }
}

/** @param {string} text */
function tell(text) {
  outcome = text;
  const status = byId("blocks").querySelector(".shared");
  if (status) status.textContent = text;
}
