// Values every legal move by its chance of winning the game.

import { LAYOUT, MODEL } from "./model.mjs";

const { KEEP, DRAW_STOCK, KNOCK_NOW, OUTLOOK, POINT_COST } = LAYOUT;
const { by_lives: BY_LIVES, by_order: BY_ORDER } = MODEL.equity;
const TIE_BREAK = 1e-9;
const { max, min } = Math;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** The chance of the seat to move once every other seat has lost a life. */
function chanceAfter31({ lives, dealer, seat }) {
  const after = lives.map((count, other) => count - (other !== seat));
  const order = lives.map((_, step) => (dealer + 1 + step) % lives.length).filter((other) => after[other] > 0);
  const players = order.length;
  // The first seat met deals the next hand, and so plays last.
  const strengths = order.map(
    (other, met) => BY_LIVES[players][after[other]] * BY_ORDER[players][(met + players - 1) % players],
  );
  return strengths[order.indexOf(seat)] / sum(strengths);
}

/** The chance by the lives alone, and the stake, which is what one life is worth to the seat to move. */
function chanceAndStake({ lives, players, seat }) {
  const strengths = BY_LIVES[players];
  const total = sum(lives.map((count) => strengths[count]));
  const own = strengths[lives[seat]];
  const poorer = strengths[lives[seat] - 1];
  return [own / total, own / total - poorer / (total - own + poorer)];
}

/** Whether a 31 would now cost each of the others exactly one life. */
function costsTheOthersALife({ rules, knocker }) {
  return rules.thirty_one === "others" || (rules.thirty_one === "knocker_pays" && knocker === null);
}

/** In stakes. A reckless throw, or passing up a 31, costs at least POINT_COST for each point given up. */
function costOf(thought, move, best) {
  const { scores, moves, makes31 } = thought;
  if (makes31(move)) return 0;
  if (!makes31(best) && thought.sound(moves).includes(move)) return thought.gap(best, move);
  const givenUp = max(scores[min(best, KEEP)] - scores[min(move, KEEP)], 1);
  return max(thought.gap(best, move), POINT_COST * givenUp);
}

/** Every move as {value, action, thrown, losesLife}, best first. Values under 0 are kept, for their order. */
export function judge(position, thought) {
  const best = thought.best(thought.moves);
  const [chance, stake] = chanceAndStake(position);
  const isCertain = thought.makes31(best) && costsTheOthersALife(position);
  const top = isCertain ? chanceAfter31(position) : min(max(chance + stake * thought.outputs[OUTLOOK], 0), 1);
  const option = (move, action, thrown = null) => {
    const value = move === best ? top : top - stake * costOf(thought, move, best) - TIE_BREAK;
    return { value, action, thrown, losesLife: null };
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
