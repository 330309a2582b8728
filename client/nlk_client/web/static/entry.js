// The first page, which asks for a name.
/** @import { Failure, Settings, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, fill, make } from "./dom.js";

/**
 * @typedef {{name: string, password?: string, table?: string, lessons: boolean}} Answers
 * @typedef {object} Question
 * @property {Words} words
 * @property {string} name
 * @property {string | null} table that the link names
 * @property {boolean} watch
 * @property {Settings} settings
 * @property {Failure} [failure] that led back here
 * @property {(answers: Answers) => Promise<Failure | undefined>} enter
 * @property {(language: string, name: string) => void} translate
 */

/**
 * @param {Words} words
 * @param {(Node | string | null | false)[]} children
 */
export function showCover(words, ...children) {
  const fan = make("div", "fan", ...["7C", "JD", "QS", "KH", "AS"].map((c) => cardFace(c, words)));
  fan.ariaHidden = "true";
  fill(byId("page"), make("main", "cover", fan, make("h1", "", "NLK"), ...children));
  document.title = "NLK";
}

/**
 * @param {string} label
 * @param {Record<string, string | number | boolean>} properties
 */
function field(label, properties) {
  const input = Object.assign(make("input"), { type: "text", required: true, ...properties });
  return { input, row: make("label", "", label, input) };
}

/** @param {Question} question */
export function askName({ words, name: known, table: linked, watch, settings, ...question }) {
  const maxLength = words.maxName;
  const name = field(words.name, { name: "name", value: known, maxLength, enterKeyHint: "go" });
  const password = field(words.password, { name: "password", type: "password", maxLength: 512 });
  const table = field(words.table, { name: "table", maxLength, required: false });
  const lessons = Object.assign(make("input"), { type: "checkbox", checked: !!settings.lessons });
  const problem = Object.assign(make("p", "problem"), { role: "alert" });
  const submit = make("button", "primary", watch ? words.watch : words.join);
  const newcomer = !watch && make("label", "check", lessons, words.newcomer);
  const form = make("form", "fields", name.row, problem, submit, newcomer);

  /** @param {Failure} [failure] */
  function tell(failure) {
    problem.textContent = failure?.text ?? "";
    const asked = failure?.askPassword ? password : failure?.askTable ? table : name;
    if (!asked.row.isConnected) problem.before(asked.row);
    asked.input.focus();
    if (asked === password) password.input.select();
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    const failure = await question.enter({
      name: name.input.value,
      password: password.input.value || undefined,
      table: table.input.value.trim() || undefined,
      lessons: lessons.checked,
    });
    submit.disabled = !failure;
    if (failure) tell(failure);
  };
  const others = Object.entries(words.languages).filter(([code]) => code !== words.language);
  const languages = others.map(([code, label]) =>
    Object.assign(make("button", "quiet", label), {
      lang: code,
      onclick: () => question.translate(code, name.input.value),
    }),
  );
  const where = linked && make("p", "", `${words.table}: `, make("b", "", linked));
  showCover(words, make("p", "", words.about), where, form, make("div", "choices", ...languages));
  tell(question.failure);
}
