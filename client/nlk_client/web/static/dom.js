// Making elements. Every text goes in as a text node, never as markup.
/** @import { Button, Invitation, Move } from "./types.js" */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className.trim()) element.className = className.trim();
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function icon(id) {
  return svg("svg", { "aria-hidden": "true" }, svg("use", { href: `#${id}` }));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Replace the children. A button that had the focus hands it to its successor.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const had = focused instanceof HTMLElement && parent.contains(focused) ? focused.dataset : null;
  parent.replaceChildren(...present(children));
  if (!had?.action && !had?.move) return;
  const buttons = [...parent.querySelectorAll("button")];
  const same = buttons.find(
    ({ dataset }) =>
      dataset.action === had.action && dataset.name === had.name && dataset.move === had.move,
  );
  (same ?? buttons[0])?.focus({ preventScroll: true });
}

/** @param {Button} spec */
export function button({ label, action, name, kind }) {
  if (!action) return make("p", kind, label);
  const element = make("button", kind, label);
  Object.assign(element.dataset, { action, name });
  if (kind === "chosen") element.ariaCurrent = "true";
  return element;
}

/**
 * @param {Move} move
 * @param {string} className
 * @param {Child[]} children
 */
export function moveButton({ move, turn, label, suggested }, className, ...children) {
  const element = make("button", `${className} ${suggested ? "suggested" : ""}`, ...children);
  Object.assign(element.dataset, { move, turn });
  element.setAttribute("aria-label", label);
  return element;
}

/** @param {Invitation} invitation */
export function qrCode({ address, image, text }) {
  const picture = Object.assign(make("img"), { src: image, alt: text });
  return make("figure", "invitation", picture, make("figcaption", "", text, make("b", "", address)));
}
