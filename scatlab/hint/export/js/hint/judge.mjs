// Lists every legal move with its chance of winning the game, and its risk.

import { chanceAndStake } from "./equity.mjs";
import { LAYOUT } from "./model.mjs";
import { valueByOutlook } from "./older.mjs";

const { KEEP, DRAW_STOCK, KNOCK_NOW, MADE_HAND, MOST_POINTS_GIVEN_UP, POINT_COST } = LAYOUT;
const TIE_BREAK = 1e-9;

/** A move that a rule overrules is shown just below the one that it gives way to. */
function shownValues(position, thought) {
  const best = thought.best(thought.moves);
  const values = thought.rated?.map(({ value }) => value) ?? valueByOutlook(position, thought, best);
  const bestThrow = thought.best(thought.throws);
  const [, stake] = chanceAndStake(position);
  const most = Math.max(...thought.throws.map((move) => thought.scores[move]));
  for (const move of thought.rated ? thought.throws : []) {
    const givenUp = most - thought.scores[move];
    const leastCost = most >= MADE_HAND && givenUp > MOST_POINTS_GIVEN_UP ? stake * POINT_COST * givenUp : TIE_BREAK;
    if (move !== bestThrow) values[move] = Math.min(values[move], values[bestThrow] - leastCost);
  }
  return values.map((value, move) => (move === best ? value : Math.min(value, values[best]) - TIE_BREAK));
}

/** Every move as {value, action, thrown, losesLife}, best first. Values under 0 are kept, for their order. */
export function judge(position, thought) {
  const values = shownValues(position, thought);
  const option = (move, action, thrown = null) => {
    return { value: values[move], action, thrown, losesLife: thought.rated?.[move].risk ?? null };
  };
  const throws = [...position.hand, position.fourth]
    .map((card) => thought.cards.indexOf(card))
    .filter((move) => thought.throws.includes(move))
    .map((move) => option(move, position.drawn ? "throw" : "take", thought.cards[move]));
  const others = Object.entries({ stock: DRAW_STOCK, knock: KNOCK_NOW, pat: KEEP })
    .filter(([action]) => position.may(action))
    .map(([action, move]) => option(move, action));
  // A take is last, so that standing pat comes before a take that is only thrown back.
  return (position.drawn ? throws : [...others, ...throws]).sort((first, second) => second.value - first.value);
}
