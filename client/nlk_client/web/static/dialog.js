// The one dialog. It draws whatever blocks the gateway sends, and has no content of its own.
/** @import { ChoiceField, Dialog, Form, Rows, TextField } from "./types.js" */
import { button, byId, keyed, make, patch, qrCode } from "./dom.js";

let openName = "";

/** @param {Dialog | null} dialog */
export function drawDialog(dialog) {
  const element = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const isSame = element.open && dialog?.name === openName;
  openName = dialog?.name ?? "";
  if (!dialog) {
    element.close();
    return;
  }
  byId("dialog-title").textContent = dialog.title;
  // A form keeps what was entered for as long as its dialog stays open, and no longer.
  if (!isSame && element.querySelector("form")) patch(byId("blocks"));
  patch(byId("blocks"), ...dialog.blocks.map(drawBlock));
  if (!element.open) element.showModal();
  if (!isSame) byId("blocks").scrollTop = 0;
}

/**
 * Return the tap that sends a form's values.
 * @param {HTMLFormElement} form
 */
export function tapForForm(form) {
  /** @type {Record<string, string>} */
  const values = {};
  for (const [name, value] of new FormData(form)) values[name] = `${value}`;
  return { action: form.dataset.sends ?? "", values };
}

/** @param {Dialog["blocks"][number]} block */
function drawBlock(block) {
  switch (block.type) {
    case "heading":
      return make("h3", "", block.text);
    case "paragraph":
      return make("p", "", block.text);
    case "problem": {
      const problem = make("p", "problem", block.text);
      problem.setAttribute("role", "alert");
      return problem;
    }
    case "article":
      return make("div", "article", ...block.paragraphs.map((text) => make("p", "", text)));
    case "rows":
      return drawRows(block);
    case "qrcode":
      return qrCode(block);
    case "item": {
      const words = make("p", "", block.text, block.note && make("small", "", block.note));
      const buttons = make("div", "choices", ...block.buttons.map(button));
      return keyed(block.text, make("div", "item", words, buttons));
    }
    case "buttons":
      return make("div", "choices", ...block.buttons.map(button));
    case "form":
      return drawForm(block);
  }
}

/** @param {Rows} block */
function drawRows({ headings, rows }) {
  const top = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
  const rest = rows.map((row) => make("tr", "", ...row.map((cell) => make("td", "", cell))));
  return make("table", "", headings.length > 0 && top, ...rest);
}

/** @param {Form} block */
function drawForm({ fields, button: submit }) {
  const rows = fields.map((field) => make("label", "", field.title, drawField(field)));
  const form = make("form", "fields", ...rows, make("button", submit.kind, submit.label));
  form.dataset.sends = submit.action;
  return form;
}

/** @param {TextField | ChoiceField} field */
function drawField(field) {
  if (field.type === "textfield") {
    const input = make("input");
    input.name = field.name;
    input.maxLength = field.maxLength;
    input.required = true;
    return input;
  }
  const select = make("select");
  select.name = field.name;
  for (const { value, label } of field.options) {
    const isChosen = value === field.value;
    select.append(new Option(label, value, isChosen, isChosen));
  }
  return select;
}
