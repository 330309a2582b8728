// A page of a review: a chart of the chance of losing through the game, and the words below it.
/** @import { ReviewPanel, View } from "./types.js" */
import { byId, make, patch, svg } from "./dom.js";
import { sentence } from "./sentences.js";

const WIDTH = 340;
const HEIGHT = 56;
const MARK_RADIUS = 8;
const SCALE_WIDTH = 30;
// The margins leave room for a mark at the edge of the chart.
const PLOT = {
  x: MARK_RADIUS,
  y: MARK_RADIUS,
  width: WIDTH - 2 * MARK_RADIUS - SCALE_WIDTH,
  height: HEIGHT - MARK_RADIUS,
};

/** @param {View} view */
export function drawPanel({ panel }) {
  if (!panel) {
    patch(byId("panel"));
    return;
  }
  const paragraphs = panel.lines.map((line) => sentence("p", "", line));
  const words = make("div", "", ...paragraphs);
  words.tabIndex = 0; // A keyboard must be able to scroll a long text.
  const pictures = panel.values.length > 0 ? [chart(panel)] : [];
  patch(byId("panel"), ...pictures, words);
}

/** @param {ReviewPanel} panel */
function chart({ title, values, marks, current }) {
  const points = values.map((chance, index) => ({
    x: PLOT.x + (index * PLOT.width) / (values.length - 1),
    y: PLOT.y + (1 - chance) * PLOT.height,
  }));
  const outline = [{ x: PLOT.x, y: HEIGHT }, ...points, { x: PLOT.x + PLOT.width, y: HEIGHT }];
  return svg(
    "svg",
    {
      class: current === null ? "" : "at-mistake",
      viewBox: `0 0 ${WIDTH} ${HEIGHT + 1}`,
      role: "img",
      "aria-label": title,
    },
    svg("rect", PLOT),
    svg("polygon", { points: outline.map(({ x, y }) => `${x},${y}`).join(" ") }),
    svg("text", { x: PLOT.x + 4, y: PLOT.y + 12 }, title),
    svg("text", { class: "scale", x: WIDTH, y: PLOT.y + 8 }, "100%"),
    svg("text", { class: "scale", x: WIDTH, y: HEIGHT }, "0%"),
    ...marks.map((index, n) => mark(points[index], n + 1, index === current)),
  );
}

/**
 * @param {{x: number, y: number}} point
 * @param {number} number
 * @param {boolean} isCurrent
 */
function mark({ x, y }, number, isCurrent) {
  return svg(
    "g",
    { class: isCurrent ? "current" : "" },
    svg("circle", { cx: x, cy: y, r: MARK_RADIUS }),
    svg("text", { x, y: y + 4 }, `${number}`),
  );
}
