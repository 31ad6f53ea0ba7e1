// How the networks of model formats 1 and 2 value moves. They give no outcomes, but a value in stakes for each move.

import { chanceAndStake, chanceIf } from "./equity.mjs";
import { LAYOUT } from "./model.mjs";

const { KEEP, DRAW_STOCK, MOVES, FIRST_EXTRA, FIRST_STEP_SCORE, STEP_TO_TRIPS, STEP_TO_31 } = LAYOUT;
const { LEAST_STEP, DRAW_FIRST, OUTLOOK, POINT_COST } = LAYOUT;
const { fround, max, min } = Math;

/** What each score is worth, by half points. */
function addUpSteps(outputs) {
  const worths = new Float32Array(63);
  let worth = 0;
  for (let score = 0; score < FIRST_STEP_SCORE; score++) {
    worths[2 * score] = worth;
    worth += LEAST_STEP;
  }
  for (let output = FIRST_EXTRA; output < STEP_TO_31; output++) {
    const score = output === STEP_TO_TRIPS ? 30.5 : FIRST_STEP_SCORE + output - FIRST_EXTRA;
    worth = fround(worth + fround(LEAST_STEP + fround(outputs[output] * outputs[output])));
    worths[2 * score] = worth;
  }
  worths[2 * 31] = worth + outputs[STEP_TO_31];
  return worths;
}

/** Turns the outputs for the moves into their values. `scores` are those that the four throws leave. */
export function valueLastTurn(outputs, scores, { draws, least, handsOn }) {
  const worths = addUpSteps(outputs);
  if (!handsOn) outputs.fill(0, 0, MOVES);
  scores.forEach((score, move) => {
    outputs[move] += worths[2 * score];
  });
  const total = draws.reduce((sum, score) => sum + worths[2 * max(score, least)], 0);
  outputs[DRAW_STOCK] += fround(total / max(draws.length, 1) + DRAW_FIRST);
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

/** The chance of winning after each move. */
export function valueByOutlook(position, thought, best) {
  const [chance, stake] = chanceAndStake(position);
  const isCertain = thought.makes31(best) && costsTheOthersALife(position);
  const top = isCertain ? chanceIf(position, 0, null, 0, 1) : min(max(chance + stake * thought.outputs[OUTLOOK], 0), 1);
  return Array.from({ length: MOVES }, (_, move) => top - stake * costOf(thought, move, best));
}
