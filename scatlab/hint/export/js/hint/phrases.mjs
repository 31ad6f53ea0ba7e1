// Checks a translation, and puts facts into words using nothing but its phrases.

import { parseCard, symbol } from "./cards.mjs";
import { PHRASES, WORDING } from "./model.mjs";
import { isObject, refuse, shown } from "./values.mjs";

const { RETIRED_PHRASE, OUTDATED } = WORDING;
const PLACEHOLDER = /\{[^{}]*\}/g;

function checkText(name, text) {
  if (typeof text !== "string") refuse(`phrase '${name}' must be text`);
  const needed = PHRASES[name].match(PLACEHOLDER) ?? [];
  const found = text.match(PLACEHOLDER) ?? [];
  const english = `In English it is: ${PHRASES[name]}`;
  for (const each of found) {
    if (!needed.includes(each)) refuse(`phrase '${name}' cannot use the placeholder ${each}. ${english}`);
  }
  for (const each of needed) {
    if (!found.includes(each)) refuse(`phrase '${name}' lacks the placeholder ${each}. ${english}`);
  }
  if (/[{}]/.test(text.replace(PLACEHOLDER, ""))) {
    refuse(`phrase '${name}' has a brace that is not part of a placeholder. ${english}`);
  }
}

/** A translation must be whole, or a player would meet its gaps one day in the middle of a game. */
export function checkPhrases(phrases) {
  if (!isObject(phrases)) refuse("phrases must be a JSON object like the one in phrases.en.json");
  if (RETIRED_PHRASE in phrases) refuse(OUTDATED);
  for (const name of Object.keys(phrases)) {
    if (!Object.hasOwn(PHRASES, name)) refuse(`unknown phrase ${shown(name)}`);
  }
  for (const [name, english] of Object.entries(PHRASES)) {
    if (name in phrases) checkText(name, phrases[name]);
    else if (!name.startsWith("card_")) refuse(`phrase '${name}' is missing. In English it is: ${english}`);
  }
  return phrases;
}

/** `wordsFor` gives the words of a placeholder from its name. */
function fill(phrase, wordsFor) {
  return phrase.replace(PLACEHOLDER, (placeholder) => wordsFor(placeholder.slice(1, -1)));
}

function joined(texts, pattern) {
  return texts.reduce((first, second) => fill(pattern, (name) => (name === "first" ? first : second)));
}

function cardInWords(name, phrases) {
  const written = symbol(parseCard(name));
  const rank = written.slice(0, -1);
  return (phrases[`rank_${rank}`] ?? rank) + written.slice(-1);
}

export function wordReason(facts, phrases) {
  function wordsFor(name) {
    const value = facts[name];
    if (name === "level") return phrases[`level_${value}`];
    if (name === "move") return fill(phrases[`move_${value.split(" ")[0]}`], wordsFor);
    if (typeof value === "string") return cardInWords(value, phrases);
    if (value % 1) return fill(phrases.half_point, () => Math.floor(value));
    return value;
  }
  const sentences = facts.sentences.map((name) => fill(phrases[name], wordsFor));
  return joined(sentences, phrases.two_sentences);
}

/** Says that the model was not calibrated for these [key, value] rules, nor for so many players if they are given. */
export function wordNote(rules, players, phrases) {
  const items = rules.map(([key, value]) =>
    fill(phrases[`rule_${key}`] ?? phrases[`rule_${key}_${value}`], () => value),
  );
  if (players) items.push(fill(phrases.note_players, () => players));
  if (!items.length) return null;
  return fill(phrases.note, () => joined(items, phrases.note_list));
}
