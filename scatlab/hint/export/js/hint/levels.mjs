// An opponent that errs as a person might, by near misses. It plays as scatlab's agent `hint:level=…` does.

import { valueOf } from "./cards.mjs";
import { LAYOUT } from "./model.mjs";
import { refuse } from "./values.mjs";

const { KEEP, DRAW_STOCK, KNOCK_NOW, MOST_SLACKS, MOST_POINTS_MISSED } = LAYOUT;
const ACE = 11;

/** The legal throws, less those that no person would make in place of the best: an ace, or one that breaks a hand. */
function sensibleThrows({ throws, cards, scores, best: bestOf }) {
  const best = bestOf(throws);
  const sensible = (move) => valueOf(cards[move]) !== ACE && scores[best] - scores[move] <= MOST_POINTS_MISSED;
  return throws.filter((move) => move === best || sensible(move));
}

/** The legal starts of a turn. Taking counts once, by its best throw, and by mistake only if it gains points. */
function sensibleDraws(position, { moves, throws, scores, best }) {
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

/** The move, as {action, thrown}. */
export function levelMove(position, thought, slack, random) {
  if (typeof random !== "function") refuse("random must be a function, like Math.random");
  const move = choose(
    thought,
    position.drawn ? sensibleThrows(thought) : sensibleDraws(position, thought),
    slack,
    random,
  );
  if (position.drawn) return { action: "throw", thrown: thought.cards[move] };
  if (move === KEEP && position.may("pat")) return { action: "pat" };
  return { action: { [DRAW_STOCK]: "stock", [KNOCK_NOW]: "knock" }[move] ?? "take" };
}
