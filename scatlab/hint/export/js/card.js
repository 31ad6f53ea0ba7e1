// A strategy card for the card game 31, from `scatlab hint export`. It plays as the agent `card` does.
//
//   const { move, reason } = scatlab.card({ hand: ["KS", "9S", "4H"], top: "8S", lives: [1, 3, 2], turn: 2 });
//
// To port it, you need only CARD and the part called "The strategy".
(() => {
"use strict";

const CARD = EXPORTED;

// How often an easier level has a lapse, with 2, 3, 4 or more players in.
const LAPSES = EXPORTED;

const PHRASES = EXPORTED;

// Each house rule has its limits, or else its choices with the default first.
const RULES = EXPORTED;

// ---- The strategy ----
// A card is { name, rank, suit, value }. A state is what `readState` returns.

const total = (cards) => cards.reduce((sum, card) => sum + card.value, 0);
const inSuitOf = (card, cards) => cards.filter((other) => other.suit === card.suit);
const ranksIn = (cards) => new Set(cards.map((card) => card.rank)).size;

function score(cards, { rules }) {
  if (rules.trips !== "none" && ranksIn(cards) === 1) return rules.trips;
  return Math.max(...cards.map((card) => total(inSuitOf(card, cards))));
}

/** The score, plus something for what the hand may become. After a knock only the score counts. */
function count(cards, state) {
  const points = score(cards, state);
  if (state.knocked || points >= 30) return points;
  const forOtherSuits = Math.round(2 * CARD.loose * (total(cards) - points)) / 2;
  const forPair = state.rules.trips !== "none" && ranksIn(cards) === 2 ? CARD.pair : 0;
  return Math.min(points + forOtherSuits + forPair, 29.5);
}

/** What it costs to throw a card of a suit that the next player collects. */
function danger(card, state) {
  const held = inSuitOf(card, state.nextTook);
  if (!held.length || state.nextKnocked) return 0;
  const replaced = held.length === 3 ? Math.min(...held.map((each) => each.value)) : 0;
  return Math.floor(2 * CARD.caution * Math.max(card.value - replaced, 0)) / 2;
}

/** What each throw leaves. Before a draw, the fourth card is the top discard. */
function throwsOf(state, mayThrowFourth) {
  const four = [...state.hand, state.fourth];
  return (mayThrowFourth ? four : state.hand).map((card) => {
    const kept = four.filter((other) => other !== card);
    const option = { card, kept, score: score(kept, state), count: count(kept, state) };
    return { ...option, worth: option.score === 31 ? 31 : option.count - danger(card, state) };
  });
}

/** The throw with the highest `key`. Between equals it is the lowest rank, and then clubs, diamonds, hearts. */
function best(throws, key) {
  return [...throws].sort((a, b) => b[key] - a[key] || a.card.rank - b.card.rank || a.card.suit - b.card.suit)[0];
}

/** The least score to knock with, and the rule that decides. */
function knockTarget(state, points, bestSwap) {
  const { hand, players } = state;
  const hasAceAndTen = hand.some((ace) => ace.value === 11 && inSuitOf(ace, hand).some((ten) => ten.value === 10));
  if (bestSwap === 31 || (hasAceAndTen && players >= CARD.chase_from)) return { needed: 31, rule: "wait_for_31" };
  const entry = (list, index) => list[Math.min(index, list.length - 1)];
  const byTable = Math.min(entry(CARD.first_turn, players - 2) + entry([0, ...CARD.later_turns], state.turn - 1), 30);
  const forMixedSuits = inSuitOf(hand[0], hand).length < 3 ? CARD.mixed_suits : 0;
  const forGoodTop = bestSwap > points ? CARD.good_top : 0;
  const forWantedTop = inSuitOf(state.fourth, state.nextTook).length ? CARD.wanted_top : 0;
  const usual = byTable + forMixedSuits + forGoodTop + forWantedTop;
  const needed = Math.min(Math.max(usual - (state.lastLife ? CARD.last_life : 0), 0), 30);
  if (points >= needed) return { needed, rule: points < Math.min(usual, 30) ? "knock_last_life" : "knock" };
  return { needed, rule: forWantedTop && points >= needed - forWantedTop ? "wait_wanted" : "wait" };
}

/** Each decision is a move, the names of the rules that made it, and the facts that those rules mention. */
function chooseThrow(state) {
  const { throw_back } = state.rules;
  const throws = throwsOf(state, throw_back === "any" || (throw_back === "stock" && !state.took));
  const chosen = best(throws, "worth");
  const byCount = best(throws, "count");
  let rule = "throw";
  if (chosen.score === 31) rule = "throw_31";
  else if (chosen.card !== byCount.card) rule = "throw_guard";
  else if (chosen.score < best(throws, "score").score) rule = "throw_count";
  return { move: `throw ${chosen.card.name}`, rules: [rule], card: chosen.card, other: byCount.card, after: chosen.score };
}

function chooseStart(state) {
  const { hand, rules } = state;
  const points = score(hand, state);
  const swaps = throwsOf(state, false);
  const bestSwap = best(swaps, "score").score;
  const { needed, rule } = knockTarget(state, points, bestSwap);
  const mayKnock = !state.knocked && points >= rules.min_knock && (rules.first_round_knock || state.turn > 1);
  const facts = { card: state.fourth, score: points, needed, mayKnock };
  if (mayKnock && points >= needed) return { move: "knock", rules: [rule], ...facts };

  const isEnough = (gain) => gain > 0 && (gain >= CARD.min_gain || bestSwap >= CARD.reach);
  const now = count(hand, state);
  if (isEnough(best(swaps, "worth").worth - now)) {
    const { card, after } = chooseThrow({ ...state, took: true });
    const gain = after === 31 ? "take_31" : after > points ? "take" : "take_count";
    return { move: "take", rules: [gain], ...facts, throw: card, after };
  }
  if (state.knocked && rules.pat && rules.throw_back === "none") return { move: "pat", rules: ["pat"], ...facts };
  let why = bestSwap > points ? "stock_small" : "stock";
  if (isEnough(best(swaps, "count").count - now)) why = "stock_guard";
  // Nobody wonders why a poor hand does not knock.
  return { move: "stock", rules: mayKnock && points >= 21 ? [why, rule] : [why], ...facts };
}

/** In a lapse it knocks too soon if it has 19 or more, and otherwise misses its knock or the top discard. */
function decide(state, level, random) {
  if (state.drawn) return chooseThrow(state);
  const decision = chooseStart(state);
  const { move, after, score, mayKnock } = decision;
  if (level === "best" || after === 31 || random() >= LAPSES[level][Math.min(state.players - 2, 3)]) return decision;
  if (move !== "knock" && mayKnock && score >= 19) return { move: "knock", rules: ["hasty"] };
  return move === "stock" ? decision : { move: "stock", rules: ["lapse"] };
}

// ---- Reading the state ----

const RANKS = "23456789TJQKA";
const SUITS = "CDHS";
const SYMBOLS = "\u2663\u2666\u2665\u2660";
const KEYS = ["hand", "top", "drawn", "players", "turn", "place", "lives", "knocked", "next_took", "rules"];

// hint.js defines the same error, and a page may load both scripts.
const scatlab = (globalThis.scatlab ??= {});
scatlab.HintError ??= class HintError extends Error {
  name = "HintError";
};

function refuse(key, problem) {
  throw new scatlab.HintError(`${key}: ${problem}`);
}

const shown = (value) => JSON.stringify(value)?.slice(0, 60);
const word = (value) => (typeof value === "object" && value ? "" : String(value ?? "none").trim().toLowerCase());
const listOf = (value) => (typeof value === "string" ? (value.match(/[^\s,]+/g) ?? []) : [value ?? []].flat());

function checkObject(object, name, keys) {
  if (typeof object !== "object" || !object || Array.isArray(object)) refuse(name, "must be an object");
  const unknown = keys && Object.keys(object).find((key) => !keys.includes(key));
  if (unknown) refuse(name, `unknown key ${shown(unknown)}. Choose from: ${keys.join(", ")}`);
}

function whole(value, key, low, high) {
  const number = /^\d+$/.test(word(value)) ? Number(value) : NaN;
  if (number >= low && number <= high) return number;
  refuse(key, `must be a whole number from ${low} to ${high}, not ${shown(value)}`);
}

function oneOf(value, key, choices) {
  const found = choices.find((choice) => word(choice) === word(value));
  return found ?? refuse(key, `must be one of ${choices.join(", ")}, not ${shown(value)}`);
}

function readCard(text, key) {
  const [, face, letter] = word(text).toUpperCase().replace("10", "T").match(/^(.)(.)\uFE0F?$/) ?? [];
  const rank = RANKS.indexOf(face);
  const suit = (SUITS + SYMBOLS).indexOf(letter) % 4;
  if (rank < 0 || suit < 0) refuse(key, `${shown(text)} is not a card. Write the rank and then the suit, like "AS"`);
  return { name: face + SUITS[suit], rank, suit, value: face === "A" ? 11 : Math.min(rank + 2, 10) };
}

function readRules(given) {
  checkObject(given, "rules", Object.keys(RULES));
  const rules = {};
  for (const [key, rule] of Object.entries(RULES)) {
    const value = given[key] === undefined ? (rule.usual ?? rule[0]) : given[key];
    rules[key] = rule.high ? whole(value, `rules.${key}`, rule.low, rule.high) : oneOf(value, `rules.${key}`, rule);
  }
  return rules;
}

function readCards(given, rules) {
  const hand = listOf(given.hand).map((card) => readCard(card, "hand"));
  const nextTook = listOf(given.next_took).map((card) => readCard(card, "next_took"));
  const [top, drawn] = ["top", "drawn"].map((key) => (given[key] == null ? null : readCard(given[key], key)));
  if (hand.length !== 3) refuse("hand", `must be 3 cards, without the one drawn, not ${hand.length}`);
  if (nextTook.length > 3) refuse("next_took", `must be at most the 3 cards still held, not ${nextTook.length}`);
  if (!top && !drawn) refuse("top", "give the top discard, or give the card that you drew as drawn");
  const took = top?.name === drawn?.name;
  const seen = {};
  for (const [key, cards] of Object.entries({ hand, top: [top], drawn: took ? [] : [drawn], next_took: nextTook })) {
    for (const { name } of cards.filter(Boolean)) {
      if (seen[name]) refuse(key, `${name} is already in ${seen[name]}`);
      seen[name] = key;
    }
    if (cards.length === 3 && score(cards, { rules }) === 31) refuse(key, "these cards make 31, so the hand is over");
  }
  return { hand, nextTook, drawn, took, fourth: drawn ?? top };
}

/** Without a turn, it is the first that leaves time for the knock and for the next player's takes. */
function readTurn(given, players, knocked, takes) {
  const place = whole(given.place ?? players, "place", 1, players);
  const earliest = Math.max(takes + (knocked === players - 1) + (place < players), knocked < place ? 1 : 2);
  const turn = whole(given.turn ?? earliest, "turn", 1, 1000);
  if (turn < earliest) refuse("turn", `${turn} is too early for place, knocked and next_took to be true`);
  return turn;
}

function readState(given) {
  checkObject(given, "state", KEYS);
  const rules = readRules(given.rules ?? {});
  const cards = readCards(given, rules);
  const lives = listOf(given.lives).map((each) =>
    rules.bus && word(each) === "bus" ? 1 : whole(each, "lives", 1, rules.lives) + (rules.bus ? 1 : 0),
  );
  if (lives.length > 9) refuse("lives", `must list at most 9 players, not ${lives.length}`);
  const players = whole(given.players ?? (lives.length > 1 ? lives.length : 4), "players", 2, 9);
  if (lives.length > players) refuse("lives", `lists ${lives.length} players, but players is ${players}`);
  const knocked = whole(given.knocked === true ? 1 : given.knocked || 0, "knocked", 0, players - 1);
  const lastLife = lives.length ? lives[0] === 1 : rules.lives === 1 && !rules.bus;
  const turn = readTurn(given, players, knocked, cards.nextTook.length);
  return { ...cards, rules, players, turn, lastLife, knocked, nextKnocked: knocked === players - 1 };
}

// ---- Wording the reason ----

const PLACEHOLDER = /\{(\w+)\}/g;

/** A translation must have each of PHRASES, with the same placeholders. */
function checkPhrases(phrases) {
  checkObject(phrases, "phrases");
  const placeholders = (text) => [...new Set(text.match(/\{\w+\}|[{}]/g))].sort().join();
  for (const [name, english] of Object.entries(PHRASES)) {
    if (typeof phrases[name] !== "string") refuse("phrases", `'${name}' is missing. In English it is: ${english}`);
    if (placeholders(phrases[name]) !== placeholders(english)) {
      refuse("phrases", `'${name}' must have the placeholders of the English: ${english}`);
    }
  }
}

function wordReason(decision, phrases) {
  const fill = (text, facts) => text.replace(PLACEHOLDER, (_, name) => inWords(facts[name]));
  function inWords(fact) {
    if (!fact.name) return fact % 1 ? fill(phrases.half_point, { whole: Math.floor(fact) }) : fact;
    return (phrases[`rank_${fact.name[0]}`] ?? fact.value) + SYMBOLS[fact.suit];
  }
  const [first, second] = decision.rules.map((rule) => fill(phrases[`card_${rule}`], decision));
  return second ? fill(phrases.two_sentences, { first, second }) : first;
}

scatlab.englishPhrases ??= Object.freeze(PHRASES);

scatlab.card = (state, settings) => {
  checkObject(settings ?? {}, "settings", ["level", "random", "phrases"]);
  const level = oneOf(settings?.level ?? "best", "level", [...Object.keys(LAPSES), "best"]);
  const random = settings?.random ?? Math.random;
  const phrases = settings?.phrases ?? PHRASES;
  if (typeof random !== "function") refuse("random", "must be a function, like Math.random");
  if (phrases !== PHRASES) checkPhrases(phrases);
  const decision = decide(readState(state), level, random);
  return { move: decision.move, reason: wordReason(decision, phrases) };
};
})();
