// Fills in the How to play page: the example hands, the house rules, and the tips of the server's model.

import * as api from "./api.js";
import { cardRow, fullCard, loadArt, rich } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { rangeInWords } from "./fields.js";

const listItem = (text) => el("li", {}, rich(text));

function choicesInWords(rule) {
  const standard = `Standard: ${rule.default_label}.`;
  if (rule.kind === "number") return `${standard} It can be ${rangeInWords(rule)}.`;
  if (rule.kind === "switch") return standard;
  const others = rule.choice_labels.filter((label) => label !== rule.default_label);
  return `${standard} Or: ${others.join(". Or: ")}.`;
}

function ruleEntry(rule) {
  return [el("dt", {}, rule.label), el("dd", {}, `${rule.meaning}. `, el("small", {}, choicesInWords(rule)))];
}

/** The address names the game that the player came from, if they came from one. */
async function showRulesOfGame() {
  const id = /^#game=(\w+)$/.exec(location.hash)?.[1];
  if (!id) return;
  const { state } = await api.game(id);
  fill(byId("own-rules").querySelector("ul"), state.house_rules.map(listItem));
  byId("own-rules").hidden = !state.house_rules.length;
}

byId("back").hash = location.hash;
await loadArt();
for (const example of document.querySelectorAll("[data-cards]")) {
  example.prepend(cardRow(example.dataset.cards.split(" "), { draw: fullCard }));
}
const options = await api.options();
fill(byId("tips"), options.tips.map(listItem));
fill(byId("house-rules"), options.rules.map(ruleEntry));
await showRulesOfGame();
