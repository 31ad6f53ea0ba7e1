// The form for a new game, built from the server's options.

import { fullCard } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { labelledRow, segments, switchControl } from "./fields.js";
import { avatar } from "./people.js";
import { preference, remember } from "./preferences.js";

const DEFAULT_PLAYERS = 4;
const MAIN_RULES = ["bus"];
const form = byId("setup");
const opponentSelects = () => [...form.querySelectorAll("select[name=opponent]")];

function opponentSelect(offers, attributes, chosen, first = null) {
  const option = ({ key, title, meaning }) =>
    el("option", { value: key, title: meaning, selected: key === chosen }, title);
  const groups = [...new Set(offers.map((offer) => offer.group))].map((label) =>
    el("optgroup", { label }, offers.filter((offer) => offer.group === label).map(option)),
  );
  return el("select", attributes, first, groups);
}

function drawOpponents(options, players, chosen) {
  const offers = options.opponents;
  const meaning = el("small", { class: "meaning", "aria-live": "polite" });
  const explain = ({ value }) => {
    const offer = offers.find(({ key }) => key === value);
    meaning.textContent = `${offer.title}: ${offer.meaning}`;
  };
  const setAll = ({ target }) => {
    explain(target);
    for (const select of opponentSelects()) select.value = target.value;
  };
  const mixed = el("option", { value: "", disabled: true, selected: true }, "Choose…");
  const everyone = opponentSelect(offers, { change: setAll }, null, mixed);
  const setOne = ({ target }) => {
    explain(target);
    everyone.value = "";
  };
  const rows = options.opponent_names.slice(0, players - 1).map((name, place) => {
    const wanted = chosen[place] ?? chosen.at(-1);
    const key = offers.some((offer) => offer.key === wanted) ? wanted : options.default_opponent;
    const select = opponentSelect(offers, { name: "opponent", change: setOne }, key);
    return el("label", { class: "opponent" }, avatar(place + 1), el("span", {}, name), select);
  });
  fill(
    byId("opponent-fields"),
    rows,
    players > 2 && el("label", { class: "opponent all" }, el("span", {}, "Set all to"), everyone),
    meaning,
  );
  explain(opponentSelects()[0]);
}

function ruleControl({ key: name, kind, low, high, choices }, value) {
  if (kind === "switch") return switchControl({ name, checked: value === true });
  if (kind === "number") return el("input", { type: "number", name, min: low, max: high, value });
  return el(
    "select",
    { name },
    choices.map((choice) => el("option", { selected: choice === `${value}` }, choice)),
  );
}

function ruleValue({ key }) {
  const control = form.elements[key];
  return control.type === "checkbox" ? control.checked : control.value;
}

const ruleValues = (rules) => Object.fromEntries(rules.map((rule) => [rule.key, ruleValue(rule)]));

/** The rules that differ from the model's, which the form starts with. */
const changedRules = ({ rules }) => ruleValues(rules.filter((rule) => `${ruleValue(rule)}` !== `${rule.value}`));

function countChanges(options) {
  const count = Object.keys(changedRules(options)).filter((key) => !MAIN_RULES.includes(key)).length;
  byId("rules-changed").textContent = count ? `(${count} changed)` : "";
}

function drawRules(options, chosen) {
  const row = (rule) =>
    labelledRow(
      rule.label,
      rule.meaning.replace(`${rule.label}: `, ""),
      ruleControl(rule, chosen[rule.key] ?? rule.value),
    );
  fill(byId("main-rules"), options.rules.filter(({ key }) => MAIN_RULES.includes(key)).map(row));
  fill(byId("rule-fields"), options.rules.filter(({ key }) => !MAIN_RULES.includes(key)).map(row));
  countChanges(options);
}

/** `deal(setup)` starts the game, and gives the server's objection if there is one. */
export function drawLobby(options, deal) {
  const last = { name: "", opponents: Array(DEFAULT_PLAYERS - 1).fill(null), rules: {}, ...preference("setup") };
  const chosen = () => opponentSelects().map((select) => select.value);
  const current = () => ({ name: byId("name").value, opponents: chosen(), rules: changedRules(options) });
  const [fewest, most] = options.players;
  const counts = Array.from({ length: most - fewest + 1 }, (_, place) => fewest + place);

  fill(byId("fan"), ["AS", "KS", "QS"].map(fullCard));
  byId("model").textContent = options.model ? `The Hint plays by the model ${options.model}.` : "";
  Object.assign(byId("name"), { value: last.name, maxLength: options.max_name });
  byId("seed").value = byId("setup-error").textContent = "";
  fill(
    byId("players"),
    segments("players", counts, last.opponents.length + 1, (players) => drawOpponents(options, players, chosen())),
  );
  drawOpponents(options, last.opponents.length + 1, last.opponents);
  drawRules(options, last.rules);

  form.onchange = () => {
    countChanges(options);
    remember("setup", current());
  };
  byId("reset-rules").onclick = () => {
    drawRules(options, {});
    form.onchange();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    byId("setup-error").textContent = "";
    const setup = { ...current(), rules: ruleValues(options.rules), seed: byId("seed").value };
    byId("setup-error").textContent = (await deal(setup)) ?? "";
    // A running game's seed is kept nowhere in the browser.
    if (!byId("setup-error").textContent) byId("seed").value = "";
  };
}
