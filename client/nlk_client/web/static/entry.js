// The first page, which asks for a name.
/** @import { Child } from "./dom.js" */
/** @import { Failure, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, fill, make } from "./dom.js";
import { keepThroughReload } from "./reload.js";

const COVER_CARDS = ["7C", "JD", "QS", "KH", "AS"];
const LONGEST_PASSWORD = 512;

/**
 * What the visitor has filled in. A field that was not asked for is empty.
 * @typedef {{name: string, password: string, table: string, lessons: boolean}} Answers
 */

/**
 * @typedef {object} Question
 * @property {Words} words
 * @property {string} name The name field starts with it.
 * @property {string | null} table The link names it.
 * @property {boolean} watch
 * @property {boolean} lessons
 * @property {Failure} [failure] It has led back to this page.
 * @property {(answers: Answers) => Promise<Failure | null>} enter
 * @property {(language: string, typedName: string) => void} changeLanguage
 */

/**
 * Replace the whole page with the game's title, and `children` below it.
 * @param {Words} words
 * @param {Child[]} children
 */
export function showCover(words, ...children) {
  const fan = make("div", "fan", ...COVER_CARDS.map((card) => cardFace(card, words)));
  fan.ariaHidden = "true";
  fill(byId("page"), make("main", "cover", fan, make("h1", "", "NLK"), ...children));
  document.title = "NLK";
}

/** @param {Question} question */
export function askName(question) {
  const { words } = question;
  const maxLength = words.maxName;
  const name = field(words.name, {
    name: "name",
    value: question.name,
    maxLength,
    enterKeyHint: "go",
  });
  keepThroughReload(name.input, "name");
  // These two are shown only once a failure asks for them.
  const password = field(words.password, {
    name: "password",
    type: "password",
    maxLength: LONGEST_PASSWORD,
  });
  const table = field(words.table, { name: "table", maxLength, required: false });

  const lessons = make("input");
  lessons.type = "checkbox";
  lessons.checked = question.lessons;
  const problem = make("p", "problem");
  problem.setAttribute("role", "alert");
  const submit = make("button", "primary", question.watch ? words.watch : words.join);
  const form = make("form", "fields", name.row, problem, submit);
  if (!question.watch) form.append(make("label", "check", lessons, words.newcomer));

  /**
   * Show the failure, and put the cursor into the field that can mend it.
   * @param {Failure} failure
   */
  function showFailure(failure) {
    problem.textContent = failure.text;
    let asked = name;
    if (failure.askPassword) asked = password;
    else if (failure.askTable) asked = table;
    if (!asked.row.isConnected) problem.before(asked.row);
    asked.input.focus();
    if (asked === password) password.input.select();
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    const failure = await question.enter({
      name: name.input.value,
      password: password.input.value,
      table: table.input.value.trim(),
      lessons: lessons.checked,
    });
    if (failure) {
      submit.disabled = false;
      showFailure(failure);
    }
  };

  showCover(
    words,
    make("p", "", words.about),
    question.table ? make("p", "", `${words.table}: `, make("b", "", question.table)) : null,
    form,
    otherLanguages(words, (language) => question.changeLanguage(language, name.input.value)),
  );
  if (question.failure) showFailure(question.failure);
  else name.input.focus();
}

/**
 * @param {string} label
 * @param {Partial<HTMLInputElement>} properties
 */
function field(label, properties) {
  const input = make("input");
  Object.assign(input, { type: "text", required: true }, properties);
  return { input, row: make("label", "", label, input) };
}

/**
 * @param {Words} words
 * @param {(language: string) => void} choose
 */
function otherLanguages(words, choose) {
  const choices = make("div", "choices");
  for (const [language, label] of Object.entries(words.languages)) {
    if (language === words.language) continue;
    const choice = make("button", "quiet", label);
    choice.lang = language;
    choice.onclick = () => choose(language);
    choices.append(choice);
  }
  return choices;
}
