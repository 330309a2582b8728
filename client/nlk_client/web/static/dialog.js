// The one dialog, filled with the gateway's blocks.
/** @import { Block, Form, Tap, View } from "./types.js" */
import { button, byId, fill, make, qrCode } from "./dom.js";

let openName = "";

/**
 * @param {View} view
 * @param {(tap: Tap) => boolean} send
 */
export function drawDialog({ dialog, words }, send) {
  const element = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const same = element.open && dialog?.name === openName;
  openName = dialog?.name ?? "";
  if (!dialog) return element.close();
  byId("dialog-title").textContent = dialog.title;
  const typed = same && element.querySelector("form");
  const blocks = dialog.blocks.map((block) =>
    block.form ? typed || drawForm(block.form, words.maxName, send) : drawBlock(block),
  );
  fill(byId("blocks"), ...blocks);
  if (!element.open) element.showModal();
  if (!same) byId("blocks").scrollTop = 0;
}

/** @param {Block} block */
function drawBlock({ heading, text, note, problem, rows, buttons, invitation }) {
  const words = text && make("p", "", text, note && make("small", "", note));
  const alert = problem && Object.assign(make("p", "problem", problem), { role: "alert" });
  return make(
    "div",
    text && buttons ? "block entry" : "block",
    heading && make("h3", "", heading),
    words,
    alert,
    rows && drawTable(rows),
    buttons && make("div", "choices", ...buttons.map(button)),
    invitation && qrCode(invitation),
  );
}

/** @param {string[][]} rows */
function drawTable(rows) {
  const drawn = rows.map((row, n) =>
    make("tr", "", ...row.map((cell) => make(n ? "td" : "th", "", cell))),
  );
  return make("table", "", ...drawn);
}

/**
 * @param {Form} spec
 * @param {number} maxLength
 * @param {(tap: Tap) => boolean} send
 */
function drawForm({ fields, button: submit, nameLabel }, maxLength, send) {
  const name = Object.assign(make("input"), { maxLength, required: true });
  const selects = fields.map((field) => {
    const options = field.options.map(([value, label]) => new Option(label, value));
    return Object.assign(make("select", "", ...options), { name: field.name, value: field.value });
  });
  const form = make(
    "form",
    "fields",
    nameLabel && make("label", "", nameLabel, name),
    ...fields.map((field, n) => make("label", "", field.title, selects[n])),
    make("button", submit.kind, submit.label),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(selects.map((select) => [select.name, select.value]));
    send({ action: submit.action, name: name.value, values });
  };
  return form;
}
