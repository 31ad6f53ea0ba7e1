// From the network's odds for the outcomes of this hand to the risk and the value of each move, as in scatlab.

import { outcomePrices } from "./equity.mjs";
import { LAYOUT } from "./model.mjs";

const { KEEP, DRAW_STOCK, KNOCK_NOW, MOVES, OUTCOMES, SAFE_OUTCOMES, OWN_31, FIRST_OUTCOME } = LAYOUT;
const { SQUARINGS, LEAST_ROOT, MOST_ROOT, FIRST_EXTRA, FIRST_STEP_SCORE, STEP_TO_TRIPS, EVEN_SCORE } = LAYOUT;
const { max, min } = Math;

/** Close to Math.exp, but the same on every machine. */
function weightOf(output) {
  let root = min(max(1 + output / 2 ** SQUARINGS, LEAST_ROOT), MOST_ROOT);
  for (let times = 0; times < SQUARINGS; times++) root *= root;
  return root;
}

/** On a last turn, what each final score multiplies the odds of being safe by. They are listed by half points. */
function oddsByScore(outputs) {
  const odds = new Float64Array(63).fill(1);
  let product = 1;
  for (let output = FIRST_EXTRA; output <= STEP_TO_TRIPS; output++) {
    product *= 1 + outputs[output] * outputs[output];
    odds[2 * (output === STEP_TO_TRIPS ? 30.5 : FIRST_STEP_SCORE + output - FIRST_EXTRA)] = product;
  }
  return odds;
}

/** The chances that a draw on the last turn loses a life, and that it makes 31. */
function lastDraw({ draws, least }, odds, safe, unsafe) {
  const risk = (score) => unsafe / (unsafe + (safe / odds[2 * EVEN_SCORE]) * odds[2 * score]);
  const count = (test) => draws.filter(test).length;
  let risks = 0;
  for (let score = 30.5; score > least && score >= FIRST_STEP_SCORE; score -= 0.5) {
    risks += count((drawn) => drawn === score) * risk(score);
  }
  risks += count((score) => score <= least || score < FIRST_STEP_SCORE) * risk(least);
  const unseen = max(draws.length, 1);
  return [risks / unseen, count((score) => score === 31) / unseen];
}

/** The weight of these outcomes of a move, and their mean price. */
function sums(outputs, prices, move, start, stop) {
  let weight = 0;
  let priced = 0;
  for (let outcome = start; outcome < stop; outcome++) {
    const each = weightOf(outputs[FIRST_OUTCOME + OUTCOMES * move + outcome]);
    weight += each;
    priced += each * prices[outcome];
  }
  return [weight, priced / weight];
}

/** {value, risk} for each move. `scores` are those that the four throws leave, and `lastTurn` is null before a knock. */
export function valueByOutcomes(position, outputs, scores, lastTurn) {
  const prices = outcomePrices(position);
  const odds = lastTurn && oddsByScore(outputs);
  return Array.from({ length: MOVES }, (_, move) => {
    // The last player's moves share the weights of a knock, which is no longer a move.
    const weighedAs = lastTurn && !lastTurn.handsOn ? KNOCK_NOW : move;
    const [safe, ifSafe] = sums(outputs, prices, weighedAs, 0, SAFE_OUTCOMES);
    const [unsafe, ifUnsafe] = sums(outputs, prices, weighedAs, SAFE_OUTCOMES, OUTCOMES);
    const factor = lastTurn ? odds[2 * scores[min(move, KEEP)]] / odds[2 * EVEN_SCORE] : 1;
    let [risk, sure31] = [unsafe / (unsafe + safe * factor), 0];
    if (scores[move] === 31) [risk, sure31] = [0, 1];
    if (lastTurn && move === DRAW_STOCK) [risk, sure31] = lastDraw(lastTurn, odds, safe, unsafe);
    return { risk, value: (1 - risk - sure31) * ifSafe + risk * ifUnsafe + sure31 * prices[OWN_31] };
  });
}
