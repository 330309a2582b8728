// The first page, which asks for a name, and offers to join, to learn or to play against bots.
// If an account has that name, it goes on to the ways of showing that the account is the visitor's.
/** @import { Child } from "./dom.js" */
/** @import { Entry, Failure, Words } from "./types.js" */
import { cardFace } from "./cards.js";
import { byId, decorative, fill, make } from "./dom.js";
import { keepThroughReload } from "./reload.js";

const COVER_CARDS = ["7C", "JD", "QS", "KH", "AS"];
const LONGEST_PASSWORD = 512;
const LONGEST_CODE = 32;
const ASK_AGAIN_MS = 2000;

/**
 * What the visitor has filled in. A field that was not asked for is empty.
 * @typedef {object} Answers
 * @property {string | null} name With null, the visitor goes back to their game under its name.
 * @property {string} password
 * @property {string} table
 * @property {Entry["action"]} action It is empty for joining the table.
 * @property {boolean} watch
 * @property {boolean} abandon
 * @property {Entry["claim"]} claim
 * @property {string} code
 */

/**
 * @typedef {object} Question
 * @property {Words} words
 * @property {string} name The name field starts with it.
 * @property {string | null} table The link names it.
 * @property {boolean} watch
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
  fill(byId("page"), make("main", "cover", decorative(fan), make("h1", "", "NLK"), ...children));
  delete document.documentElement.dataset.mode;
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
  const code = field(words.code, {
    name: "code",
    maxLength: LONGEST_CODE,
    autocomplete: "one-time-code",
    autocapitalize: "characters",
    spellcheck: false,
  });
  let askAgain = 0; // This timer runs while the operator's answer is awaited.

  const problem = make("p", "problem");
  problem.setAttribute("role", "alert");
  const buttons = make("fieldset", "fields");
  const form = make("form", "fields", name.row, problem, buttons);
  form.noValidate = true; // The browser's own message would be in its language, and not the page's.
  form.onsubmit = (event) => event.preventDefault();

  /**
   * Return a button that sends the answers. Enter presses the first one.
   * @param {string} label
   * @param {string} className
   * @param {Partial<Answers>} choice
   */
  function way(label, className, choice) {
    return plainButton(label, className, () => void submit(choice));
  }

  function offerUsualWays() {
    stopWaiting();
    problem.textContent = "";
    code.row.remove();
    form.parentElement?.classList.remove("claiming");
    buttons.replaceChildren(way(question.watch ? words.watch : words.join, "primary", {}));
    if (question.watch) return;
    const learn = way(words.learn, "", { action: "learn" });
    const bots = way(words.playBots, "", { action: "play_bots" });
    buttons.append(make("p", "", words.learnNote), make("div", "choices", learn, bots));
    const television = plainButton(words.television, "quiet", () => {
      name.input.value = name.input.value.trim() || words.televisionName;
      void submit({ watch: true });
    });
    const returning = plainButton(words.playedBefore, "quiet", offerClaims);
    const myGames = way(words.myGames, "quiet", { action: "my_games" });
    buttons.append(make("div", "other-ways", myGames, returning, television));
  }

  /**
   * Offer the ways to an account.
   * @param {Partial<Answers>} [choice] The visitor has asked for this under a name that is held.
   */
  function offerClaims(choice) {
    stopWaiting();
    const { action = "", watch = question.watch } = choice ?? {};
    const useCode = plainButton(words.useCode, "", () => {
      if (code.input.value.trim()) void submit({ action, watch, code: code.input.value });
      else showProblem(words.codeMissing, code.input);
    });
    const ask = way(words.askOperator, "primary", { action, watch, claim: "ask" });
    const neither = choice
      ? way(words.somebodyElse, "quiet", { action, watch, claim: "new" })
      : plainButton(words.cancel, "quiet", offerUsualWays);
    code.input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      useCode.click();
    };
    buttons.replaceChildren(make("p", "", words.whoAreYou), ask, code.row, useCode, neither);
    form.parentElement?.classList.add("claiming");
    if (!name.input.value.trim()) name.input.focus();
  }

  /**
   * Show the request's number, and ask again until the operator has answered.
   * @param {Failure} failure
   * @param {Partial<Answers>} choice
   */
  function awaitOperator({ text, number }, choice) {
    if (buttons.querySelector(".number")?.textContent !== `${number}`) {
      problem.textContent = "";
      name.input.readOnly = true;
      const advice = make("p", "", text);
      advice.setAttribute("role", "alert");
      const cancel = plainButton(words.cancel, "quiet", offerUsualWays);
      buttons.replaceChildren(make("p", "number", `${number}`), advice, cancel);
    }
    const timer = setTimeout(async () => {
      const answer = await question.enter(answers(choice));
      if (!answer || askAgain !== timer) return;
      // A phone that comes back from another app may fail once.
      if (answer.retry) awaitOperator({ ...answer, text, number }, choice);
      else showFailure(answer, choice);
    }, ASK_AGAIN_MS);
    askAgain = timer;
  }

  function stopWaiting() {
    clearTimeout(askAgain);
    askAgain = 0;
    name.input.readOnly = false;
  }

  /**
   * @param {string} text
   * @param {HTMLInputElement} input It can mend the problem.
   */
  function showProblem(text, input) {
    problem.textContent = text;
    input.focus();
  }

  /**
   * @param {Partial<Answers>} choice
   * @returns {Answers}
   */
  function answers(choice) {
    return {
      name: name.input.value,
      password: password.input.value,
      table: table.input.value.trim(),
      action: "",
      watch: question.watch,
      abandon: false,
      claim: "",
      code: "",
      ...choice,
    };
  }

  /** @param {Partial<Answers>} choice */
  async function submit(choice) {
    if (!name.input.value.trim()) {
      showProblem(choice.action === "learn" ? words.learnersName : words.nameMissing, name.input);
      return;
    }
    buttons.disabled = true;
    const failure = await question.enter(answers(choice));
    if (!failure) return;
    buttons.disabled = false;
    showFailure(failure, choice);
  }

  /**
   * Show the failure, and put the cursor into the field that can mend it.
   * @param {Failure} failure
   * @param {Partial<Answers>} choice It has failed.
   */
  function showFailure(failure, choice) {
    if (failure.number) {
      awaitOperator(failure, choice);
      return;
    }
    if (askAgain || failure.askWho) offerClaims(choice);
    problem.textContent = failure.text;
    if (failure.askWho) {
      if (choice.code) code.input.focus();
      else name.input.blur(); // The keyboard would cover the choices.
      return;
    }
    if (failure.askAbandon) {
      buttons.replaceChildren(
        way(words.backToGame, "primary", { name: null }),
        way(words.abandon, "danger", { ...choice, abandon: true }),
      );
    } else if (choice.action && failure.askPassword) {
      // Enter in the password's field must not join the table instead.
      const labels = { learn: words.learn, play_bots: words.playBots, my_games: words.myGames };
      buttons.replaceChildren(way(labels[choice.action], "primary", choice));
    }
    let asked = name;
    if (failure.askPassword) asked = password;
    else if (failure.askTable) asked = table;
    if (!asked.row.isConnected) problem.before(asked.row);
    asked.input.focus();
    if (asked === password) password.input.select();
  }

  offerUsualWays();
  showCover(
    words,
    make("p", "", words.about),
    question.table ? make("p", "", `${words.table}: `, make("b", "", question.table)) : null,
    form,
    otherLanguages(words, (language) => question.changeLanguage(language, name.input.value)),
  );
  if (question.failure) showFailure(question.failure, {});
  else name.input.focus();
}

/**
 * @param {string} label
 * @param {string} className
 * @param {() => void} onTap
 */
function plainButton(label, className, onTap) {
  const element = make("button", className, label);
  element.onclick = () => onTap();
  return element;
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
