// Making elements, and bringing those on the page up to date.
//
// The drawing code never looks at what is shown. It makes fresh elements for a part of the view and
// hands them to `patch`, which changes the page only where it differs from them. So an element that
// an update does not concern stays, with its focus, its animations and a finger that is on it.
//
// Every text goes in as a text node, never as markup.
/** @import { Button, MoveOffer, QrCode } from "./types.js" */

/**
 * A child that is null, undefined, false or an empty string is left out.
 * @typedef {Node | string | null | undefined | false} Child
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...toNodes(children));
  return element;
}

/** @param {Child[]} children */
function toNodes(children) {
  const nodes = [];
  for (const child of children) {
    if (!child) continue;
    nodes.push(typeof child === "string" ? document.createTextNode(child) : child);
  }
  return nodes;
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

/** @param {string} id The id of a symbol in index.html. */
export function icon(id) {
  return svg("svg", { "aria-hidden": "true" }, svg("use", { href: `#${id}` }));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Have a screen reader treat an element as one picture with this label.
 * @param {HTMLElement} element
 * @param {string} label
 */
export function labelAsImage(element, label) {
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", label);
}

/**
 * Hide an element from screen readers, and return it.
 * @template {Element} Decoration
 * @param {Decoration} element
 */
export function decorative(element) {
  element.setAttribute("aria-hidden", "true");
  return element;
}

/**
 * A style sheet could do this with `::first-letter`, but a forced dark theme hides that letter.
 * @param {string} label
 */
export function capitalised(label) {
  return label.charAt(0).toUpperCase() + label.slice(1);
}

/** @param {Button} spec */
export function button({ label, action, argument, kind }) {
  if (kind === "state") return make("p", kind, label);
  const element = make("button", kind, capitalised(label));
  element.dataset.action = action;
  element.dataset.argument = argument;
  if (kind === "chosen") element.setAttribute("aria-current", "true");
  return keyed(`${action} ${argument}`, element);
}

/**
 * @param {MoveOffer} offer
 * @param {string} className
 * @param {Child[]} children
 */
export function moveButton({ move, turn, label, suggested }, className, ...children) {
  const element = make("button", className, ...children);
  element.classList.toggle("suggested", suggested);
  element.dataset.move = move;
  element.dataset.turn = `${turn}`;
  element.setAttribute("aria-label", label);
  return keyed(move, element);
}

/** @param {QrCode} code */
export function qrCode({ address, image, text }) {
  // A dialog's preview has no image yet, and keeps its place free.
  const picture = image ? Object.assign(make("img"), { src: image, alt: text }) : make("span");
  const caption = make("figcaption", "", text, make("b", "", address));
  return make("figure", "invitation", picture, caption);
}

/**
 * Replace all the children of `parent`. Use it for elements that have event handlers of their own.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  keepingFocus(parent, () => parent.replaceChildren(...toNodes(children)));
}

/**
 * Give an element the key by which `patch` tells it from its siblings, and return the element.
 * @template {HTMLElement} Keyed
 * @param {string | number} key
 * @param {Keyed} element
 */
export function keyed(key, element) {
  element.dataset.key = `${key}`;
  return element;
}

/**
 * Make the children of `parent` look like `children`, and keep the elements that are there already.
 *
 * At every depth, a fresh element is matched with the shown one that has its key. Those with no key
 * are matched by their tag, in order. Attributes and text are copied over, but event handlers are
 * not. An element that has the attribute `data-temporary` is left where it is.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
  keepingFocus(parent, () => patchChildren(parent, toNodes(children)));
}

/**
 * @param {Element} parent
 * @param {Node[]} freshNodes
 */
function patchChildren(parent, freshNodes) {
  const unmatched = patchableChildren(parent);
  const wanted = freshNodes.map((fresh) => {
    const index = unmatched.findIndex((shown) => keyOf(shown) === keyOf(fresh));
    if (index < 0) return fresh;
    const [shown] = unmatched.splice(index, 1);
    return patchNode(shown, fresh);
  });
  for (const node of unmatched) node.remove();

  // A node that is moved loses the focus, so those that are in their place are not touched.
  let unplaced = patchableChildren(parent);
  for (const node of wanted) {
    if (node !== unplaced[0]) parent.insertBefore(node, unplaced[0] ?? null);
    unplaced = unplaced.filter((other) => other !== node);
  }
}

/** @param {Element} parent */
function patchableChildren(parent) {
  return [...parent.childNodes].filter(
    (node) => !(node instanceof Element && node.hasAttribute("data-temporary")),
  );
}

/** @param {Node} node */
function keyOf(node) {
  const key = node instanceof Element ? node.getAttribute("data-key") : null;
  return key === null ? `tag ${node.nodeName}` : `key ${key}`;
}

/**
 * Return the node to show: `shown`, made to look like `fresh`, unless their tags differ.
 * @param {ChildNode} shown
 * @param {Node} fresh
 */
function patchNode(shown, fresh) {
  if (shown.isEqualNode(fresh)) return shown;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return shown;
  }
  const freshChildren = [...fresh.childNodes];
  if (shown.tagName === fresh.tagName) {
    copyAttributes(fresh, shown);
    patchChildren(shown, freshChildren);
    return shown;
  }
  // A card or a seat has become a button, or the reverse. What is inside it can still be kept.
  fresh.replaceChildren(...shown.childNodes);
  shown.remove();
  patchChildren(fresh, freshChildren);
  return fresh;
}

/**
 * @param {Element} source
 * @param {Element} target
 */
function copyAttributes(source, target) {
  for (const name of target.getAttributeNames()) {
    if (!source.hasAttribute(name)) target.removeAttribute(name);
  }
  for (const { name, value } of source.attributes) {
    if (target.getAttribute(name) === value) continue;
    // The page's security policy forbids setting a style as an attribute.
    if (name === "style" && target instanceof HTMLElement) target.style.cssText = value;
    else target.setAttribute(name, value);
  }
}

/**
 * Call `change`. If that takes the focus from a button inside `parent`, give the focus to the
 * button that has the same key, or else to the first one.
 * @param {HTMLElement} parent
 * @param {() => void} change
 */
function keepingFocus(parent, change) {
  const focused = document.activeElement;
  const wasOnButton = focused?.matches("button[data-key]") && parent.contains(focused);
  change();
  if (!focused || !wasOnButton || document.activeElement === focused) return;
  const buttons = [...parent.querySelectorAll("button")];
  const successor = buttons.find((each) => keyOf(each) === keyOf(focused)) ?? buttons[0];
  successor?.focus({ preventScroll: true });
}
