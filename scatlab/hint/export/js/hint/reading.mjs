// A position from its JSON form.

import { parseCard, parseCards } from "./cards.mjs";
import { HOUSE_RULES } from "./model.mjs";
import { DRAWS, MAX_SEATS } from "./public.mjs";
import { Position } from "./position.mjs";
import { at, choice, fields, onOrOff, refuse, shown, whole, word } from "./values.mjs";

const REQUIRED = ["dealer", "lives", "upcard", "turns", "seat", "hand"];
const OPTIONAL = ["rules", "note", "seed", "game", "number", "agents", "drawn"];

function readChoice(value, { key, choices }) {
  const texts = choices.map(String);
  const text = word(value).replace(/^(\d+)\.0$/, "$1"); // a program may write the choice 30 as 30.0
  const chosen = texts.includes(text) ? text : choice(value, `${key} value`, texts);
  return choices[texts.indexOf(chosen)];
}

/** Reads a house rule by its declaration. */
function readRule(name, value) {
  const rule = HOUSE_RULES[name];
  if (value === undefined) return rule.default;
  if (rule.kind === "switch") return onOrOff(value, name);
  if (rule.kind === "whole") return whole(value, name, rule.low, rule.high);
  return readChoice(value, rule);
}

function readRules(data) {
  const names = Object.keys(HOUSE_RULES);
  const given = fields(data ?? {}, "set of house rules", [], names);
  return Object.fromEntries(names.map((name) => [name, readRule(name, given[name])]));
}

/** Counts the bus as a life. */
function readLives(written, rules) {
  if (word(written) === "bus") {
    if (!rules.bus) refuse("a seat is on the bus, but the house rule bus is off");
    return 1;
  }
  const lives = whole(written, "lives", 0, HOUSE_RULES.lives.high);
  if (lives > rules.lives) refuse(`a seat has ${lives} lives, but the house rule lives is ${rules.lives}`);
  return lives > 0 && rules.bus ? lives + 1 : lives;
}

function readList(found, name, read) {
  if (!Array.isArray(found[name])) refuse(`'${name}' must be a list, not ${shown(found[name])}`);
  return Array.from(found[name], read);
}

const readSeat = (value, name) => whole(value, name, 0, MAX_SEATS - 1);
const cardOrNull = (text) => (text == null ? null : parseCard(text));

function readTurn(data) {
  const found = fields(data, "turn", ["seat", "action"], ["card", "throw"]);
  const action = choice(found.action, "action", [...DRAWS, "knock", "pat"]);
  if (!DRAWS.includes(action) && (found.card ?? found.throw) != null) refuse(`a ${action} has no card or throw`);
  return { seat: readSeat(found.seat, "seat"), action, card: cardOrNull(found.card), thrown: cardOrNull(found.throw) };
}

function readDraw(data) {
  const { action, card } = fields(data, "draw", ["action", "card"]);
  return { action: choice(action, "draw", DRAWS), card: parseCard(card) };
}

export function readPosition(data) {
  const found = fields(data, "position", REQUIRED, OPTIONAL);
  const rules = readRules(found.rules);
  return new Position({
    rules,
    lives: readList(found, "lives", (written) => readLives(written, rules)),
    turns: readList(found, "turns", (turn, index) => at(`turn ${index + 1}`, () => readTurn(turn))),
    dealer: readSeat(found.dealer, "dealer"),
    upcard: parseCard(found.upcard),
    drawn: found.drawn == null ? null : readDraw(found.drawn),
    seat: readSeat(found.seat, "seat"),
    hand: parseCards(found.hand),
  });
}
