// The page's address, and the browser's Back button.
//
// While a sheet is open, the tab's history has one more entry, so Back closes the sheet and does
// not leave the site. Both entries have the address that the gateway last gave.

/** @type {string | null} */
let query = null;
/** @type {(() => void) | null} It closes the open sheet. */
let closeSheet = null;
let isGoingBack = false;
// The page has had these fragments. Any other is a new link, which somebody has opened in this tab.
const ownFragments = new Set([location.hash]);

/** @param {string} newQuery A reload with it leads to the same place. */
export function setQuery(newQuery) {
  query = newQuery;
  updateHistory();
}

/** @param {(() => void) | null} close It closes the sheet that is open, or is null if none is. */
export function setSheet(close) {
  closeSheet = close;
  updateHistory();
}

function updateHistory() {
  if (isGoingBack) return;
  if (query !== null && query !== location.search + location.hash) {
    history.replaceState(history.state, "", location.pathname + query);
    ownFragments.add(location.hash);
  }
  const hasEntry = history.state === "sheet";
  if (closeSheet && !hasEntry) {
    history.pushState("sheet", "");
  } else if (!closeSheet && hasEntry) {
    isGoingBack = true;
    history.back();
  }
}

addEventListener("popstate", () => {
  // A browser loads nothing for a link that differs only in its fragment.
  if (!ownFragments.has(location.hash)) {
    location.reload();
    return;
  }
  const byVisitor = !isGoingBack;
  isGoingBack = false;
  if (byVisitor && history.state !== "sheet") closeSheet?.();
  updateHistory();
});
