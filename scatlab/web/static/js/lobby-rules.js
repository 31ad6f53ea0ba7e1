// The part of the form that sets the house rules. Every field is made from the server's declaration of its rule.

import { byId, el, fill } from "./dom.js";
import { labelledRow, rangeInWords, showFault, switchControl } from "./fields.js";

// These stand outside the folded part of the form.
const MAIN_RULES = ["bus"];
const isMain = (rule) => MAIN_RULES.includes(rule.key);

const controlOf = (rule) => byId("setup").elements[rule.key];
const valueOf = (rule) => (rule.kind === "switch" ? controlOf(rule).checked : controlOf(rule).value);
const valuesOf = (rules) => Object.fromEntries(rules.map((rule) => [rule.key, valueOf(rule)]));

function control(rule, value) {
  const name = rule.key;
  if (rule.kind === "switch") return switchControl({ name, checked: value === true });
  if (rule.kind === "number") {
    return el("input", { type: "number", name, min: rule.low, max: rule.high, required: true, value });
  }
  const option = (choice, place) =>
    el("option", { value: choice, selected: choice === `${value}` }, rule.choice_labels[place]);
  return el("select", { name }, rule.choices.map(option));
}

function row(rule, kept) {
  let field = control(rule, kept[rule.key] ?? rule.value);
  if (!field.validity.valid) field = control(rule, rule.value);
  const range = rule.kind === "number" ? ` (${rangeInWords(rule)})` : "";
  return labelledRow(rule.label, `${rule.meaning}${range}.`, field);
}

export class RuleFields {
  #rules;

  /** `kept` is what `toKeep` gave at the last visit. Every other rule starts as the Hint's model has it. */
  constructor(rules, kept) {
    this.#rules = rules;
    this.#draw(kept);
  }

  #draw(kept) {
    const rows = (rules) => rules.map((rule) => row(rule, kept));
    fill(byId("main-rules"), rows(this.#rules.filter(isMain)));
    fill(byId("rule-fields"), rows(this.#rules.filter((rule) => !isMain(rule))));
  }

  reset() {
    this.#draw({});
  }

  get chosen() {
    return valuesOf(this.#rules);
  }

  get #changed() {
    return this.#rules.filter((rule) => `${valueOf(rule)}` !== `${rule.value}`);
  }

  /** A value that is out of range is not worth keeping. */
  get toKeep() {
    return valuesOf(this.#changed.filter((rule) => controlOf(rule).validity.valid));
  }

  get foldedChanges() {
    return this.#changed.filter((rule) => !isMain(rule)).length;
  }

  showFaults() {
    for (const rule of this.#rules) {
      const field = controlOf(rule);
      showFault(field, field.validity.valid ? "" : `Enter a whole number ${rangeInWords(rule)}.`);
    }
  }
}
