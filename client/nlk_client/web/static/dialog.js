// The one dialog. It draws whatever blocks the gateway sends, and has no content of its own.
/** @import { ChoiceField, Dialog, Example, Form, TextField, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { button, byId, icon, keyed, labelAsImage, make, patch } from "./dom.js";
import { drawPodium, drawRows } from "./scores.js";
import { sentence } from "./sentences.js";
import { drawInvitation, forgetOutcome } from "./share.js";

let openName = "";
let shownProblem = "";

/**
 * @param {Dialog | null} dialog
 * @param {Words} words
 */
export function drawDialog(dialog, words) {
  const element = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const isSame = element.open && dialog?.name === openName;
  openName = dialog?.name ?? "";
  if (!dialog) {
    element.close();
    forgetOutcome();
    return;
  }
  byId("dialog-title").textContent = dialog.title;
  // A form keeps what was entered for as long as its dialog stays open, and no longer.
  if (!isSame && element.querySelector("form")) patch(byId("blocks"));
  patch(byId("blocks"), ...dialog.blocks.map((block) => drawBlock(block, words)));
  if (!element.open) element.showModal();
  element.dataset.name = dialog.name;
  // A problem is the first block, and must be seen.
  const problem = element.querySelector(".problem")?.textContent ?? "";
  if (!isSame || (problem && problem !== shownProblem)) byId("blocks").scrollTop = 0;
  shownProblem = problem;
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

/**
 * @param {Dialog["blocks"][number]} block
 * @param {Words} words
 */
function drawBlock(block, words) {
  switch (block.type) {
    case "heading":
      return sentence("h3", "", block.text);
    case "paragraph":
      return sentence("p", "", block.text);
    case "problem": {
      const problem = make("p", "problem", block.text);
      problem.setAttribute("role", "alert");
      return problem;
    }
    case "lines":
      return make("pre", "", block.lines.join("\n"));
    case "examples":
      return make("div", "examples", ...block.examples.map((each) => drawExample(each, words)));
    case "podium":
      return drawPodium(block);
    case "rows":
      return drawRows(block);
    case "qrcode":
      return drawInvitation(block, words);
    case "item": {
      const about = sentence("p", "", block.text);
      if (block.note) about.append(sentence("small", "", block.note));
      const buttons = make("div", "choices", ...block.buttons.map(button));
      const key = `${block.text} ${block.buttons[0]?.argument}`; // Two games may have one text.
      return keyed(key, make("div", "item", about, buttons));
    }
    case "buttons":
      return make("div", "choices", ...block.buttons.map(button));
    case "form":
      return drawForm(block);
  }
}

/**
 * @param {Example} example
 * @param {Words} words
 */
function drawExample({ lying, played, caption, verdict, words: description }, words) {
  const cards = make("div", "cards small-cards", ...lying.map((card) => cardFace(card, words)));
  if (played) cards.append(make("span", "played", cardFace(played, words)));
  const sign = verdict && icon(verdict === "allowed" ? "tick" : "cross");
  const element = make("div", `example ${verdict}`, cards, make("small", "", sign, caption));
  labelAsImage(element, description);
  return element;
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
