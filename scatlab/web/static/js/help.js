// Fills in the How to play page: the example hands, the house rules, and the tips of the server's model.

import * as api from "./api.js";
import { cardRow, fullCard, loadArt, rich } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { rangeInWords } from "./fields.js";

const listItem = (text) => el("li", {}, rich(text));

function choicesInWords(rule) {
  if (rule.kind === "number") return `It can be ${rangeInWords(rule)}.`;
  if (rule.kind === "choice") return `The choices are: ${rule.choice_labels.join(" · ")}.`;
  return "";
}

function ruleRow(rule) {
  const meaning = el("td", {}, `${rule.meaning}. `, el("small", {}, choicesInWords(rule)));
  return el("tr", {}, el("th", { scope: "row" }, rule.label), meaning, el("td", {}, rule.default_label));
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
fill(byId("house-rules"), options.rules.map(ruleRow));
await showRulesOfGame();
