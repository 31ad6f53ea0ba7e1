// Values the moves of a last turn from what the network says that each final score is worth, as scatlab does.

import { EVERY_SUIT, inSuit, scoreWith } from "./cards.mjs";
import { LAYOUT } from "./model.mjs";

const { KEEP, DRAW_STOCK, MOVES, FIRST_EXTRA, FIRST_STEP_SCORE, STEP_TO_TRIPS, STEP_TO_31 } = LAYOUT;
const { LEAST_STEP, DRAW_FIRST } = LAYOUT;
const { fround, max } = Math;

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
export function valueLastTurn(position, outputs, scores, unseen) {
  const { hand, rules, seat, knocker } = position;
  const worths = addUpSteps(outputs);
  if (position.seatAfter(seat) === knocker) outputs.fill(0, 0, MOVES);
  scores.forEach((score, move) => {
    outputs[move] += worths[2 * score];
  });
  const atLeast = rules.throw_back === "none" ? 0 : scores[KEEP];
  let total = 0;
  for (const card of EVERY_SUIT.flatMap((suit) => inSuit(unseen, suit))) {
    total += worths[2 * max(scoreWith(hand, card, rules.trips), atLeast)];
  }
  outputs[DRAW_STOCK] += fround(total / max(unseen.length, 1) + DRAW_FIRST);
}
