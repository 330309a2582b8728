// The time for a move. The page counts it down, so that the gateway need not send each second.
/** @import { Clock } from "./types.js" */
import { byId, patch } from "./dom.js";

let timer = 0;

/**
 * Show a clock that has just come from the gateway, in place of the last one.
 * @param {Clock | null} clock
 */
export function startClock(clock) {
  clearTimeout(timer);
  const area = byId("clock");
  if (!clock) {
    patch(area, "");
    return;
  }
  const endsAt = performance.now() + clock.milliseconds;
  const draw = () => {
    const left = Math.max(0, endsAt - performance.now());
    patch(area, clock.text.replace("{n}", `${Math.ceil(left / 1000)}`));
    if (clock.running && left > 0) timer = setTimeout(draw, left % 1000 || 1000);
  };
  draw();
}
