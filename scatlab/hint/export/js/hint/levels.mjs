// An opponent that errs as a person might, by near misses. It plays as scatlab's agent `hint:level=…` does.

import { suitOf, valueOf } from "./cards.mjs";
import { LAYOUT } from "./model.mjs";
import { refuse } from "./values.mjs";

const { KEEP, DRAW_STOCK, KNOCK_NOW, MOST_SLACKS, MOST_POINTS_MISSED, LEAST_KNOCK, LEAST_MISTAKEN_KNOCK } = LAYOUT;
const ACE = 11;

/**
 * The legal throws, less those that nobody would prefer to the best: an ace, or one that breaks up a hand.
 * A person may back the wrong suit, but does not keep the lower of two cards of one suit.
 */
function sensibleThrows({ throws, cards, scores, best: bestOf }, isOlder) {
  const best = bestOf(throws);
  return throws.filter((move) => {
    const missed = scores[best] - scores[move];
    const keepsLower = !isOlder && missed > 0 && suitOf(cards[move]) === suitOf(cards[best]);
    return move === best || (valueOf(cards[move]) !== ACE && missed <= MOST_POINTS_MISSED && !keepsLower);
  });
}

/** The legal starts of a turn. Taking counts once, by its best throw, and by mistake only if it gains points. */
function sensibleDraws(position, { moves: legal, throws, scores, best }, isOlder) {
  const leastKnock = best(legal) === KNOCK_NOW ? LEAST_KNOCK : LEAST_MISTAKEN_KNOCK;
  const moves = legal.filter((move) => move !== KNOCK_NOW || isOlder || position.score >= leastKnock);
  const take = best(throws);
  const takes = take === best(moves) || scores[take] > scores[KEEP];
  return moves.filter((move) => move > KEEP || (move === KEEP && position.may("pat")) || (move === take && takes));
}

/** A move that costs `slack` stakes is chosen 1/e times as often as the best. */
function choose(thought, offered, slack, random) {
  const best = thought.best(offered);
  const moves = thought.sound(offered);
  if (thought.makes31(best)) return best;
  const costs = moves.map((move) => thought.gap(best, move) / slack);
  const odds = costs.map((cost) => (cost <= MOST_SLACKS ? Math.exp(-cost) : 0));
  let roll = odds.reduce((total, each) => total + each) * random();
  return moves.find((_, index) => (roll -= odds[index]) < 0) ?? best;
}

/** The move, as {action, thrown}. A level without a slack for two players is from an older model. */
export function levelMove(position, thought, [slack, headsUpSlack], random) {
  if (typeof random !== "function") refuse("random must be a function, like Math.random");
  const isOlder = !headsUpSlack;
  const moves = position.drawn ? sensibleThrows(thought, isOlder) : sensibleDraws(position, thought, isOlder);
  const move = choose(thought, moves, isOlder || position.players > 2 ? slack : headsUpSlack, random);
  if (position.drawn) return { action: "throw", thrown: thought.cards[move] };
  if (move === KEEP && position.may("pat")) return { action: "pat" };
  return { action: { [DRAW_STOCK]: "stock", [KNOCK_NOW]: "knock" }[move] ?? "take" };
}
