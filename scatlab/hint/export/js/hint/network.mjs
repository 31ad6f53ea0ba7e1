// The network's forward pass, bit for bit as in scatlab, and which of its outputs are legal moves.

import { EVERY_SUIT, inSuit, rankOf, scoreWith, suitOf, valueOf } from "./cards.mjs";
import { chanceAndStake } from "./equity.mjs";
import { describe } from "./features.mjs";
import { LAYOUT, MODEL, PARTS } from "./model.mjs";
import { valueLastTurn } from "./older.mjs";
import { valueByOutcomes } from "./outcomes.mjs";
import { Explainer } from "./reasons.mjs";

const { FIXED_ONE, KEEP, DRAW_STOCK, KNOCK_NOW, MADE_HAND, MOST_POINTS_GIVEN_UP, LEVEL, HAND_ON_ERROR } = LAYOUT;
const { DRAW_FIRST, GOOD_HAND, SURE_LEAD } = LAYOUT;
const { fround } = Math;
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** Whole numbers as a source map writes them: five bits a letter from the lowest, of which the first is the sign. */
function unpack(text) {
  const numbers = [];
  let [number, scale] = [0, 1];
  for (const letter of text) {
    const digit = DIGITS.indexOf(letter);
    number += (digit % 32) * scale;
    scale *= 32;
    if (digit >= 32) continue;
    numbers.push(number % 2 ? (1 - number) / 2 : number / 2);
    [number, scale] = [0, 1];
  }
  return numbers;
}

/** The first layer is whole numbers. The rest are multiples of a `unit`, or without one the bits of their floats. */
function decodeLayer({ weights, bias, unit }, layer) {
  const decode = (numbers) => {
    if (layer === 0) return Int16Array.from(numbers);
    if (unit) return Float32Array.from(numbers, (number) => number * unit);
    return new Float32Array(Uint32Array.from(numbers).buffer);
  };
  return { weights: decode(unpack(weights)), bias: decode(unpack(bias)) };
}

// The network has a part for each kind of position, or else only the general one.
const LAYERS = Object.fromEntries(Object.entries(PARTS).map(([part, layers]) => [part, layers.map(decodeLayer)]));
const SPECIALISED = "last_turn" in LAYERS;

/** In 16-bit integers: a product wraps round, and each addition saturates. */
function firstLayer(inputs, { weights, bias }) {
  const sums = bias.slice();
  const width = bias.length;
  for (let row = 0; row < inputs.length; row++) {
    const input = inputs[row];
    if (input === 0) continue;
    for (let unit = 0, at = row * width; unit < width; unit++, at++) {
      const sum = sums[unit] + (((input * weights[at]) << 16) >> 16);
      sums[unit] = sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum;
    }
  }
  return new Float32Array(sums).map((sum) => sum / FIXED_ONE);
}

/** Rectifies its inputs by skipping those that are not positive. */
function laterLayer(inputs, { weights, bias }) {
  const sums = bias.slice();
  const width = bias.length;
  for (let row = 0; row < inputs.length; row++) {
    const input = inputs[row];
    if (input <= 0) continue;
    for (let unit = 0, at = row * width; unit < width; unit++, at++) sums[unit] += fround(input * weights[at]);
  }
  return sums;
}

/** Whether the other card is no higher, and goes with nothing that the next player is known to hold. */
function isNoWorseToHandOn(position, other, card) {
  const next = position.seatAfter(position.seat);
  const goesWith = (held) => suitOf(held) === suitOf(other) || rankOf(held) === rankOf(other);
  return next === position.knocker || (valueOf(other) <= valueOf(card) && !position.known[next].some(goesWith));
}

/** Against throwing the other card. After a knock, points are given up only to keep a card from the next player. */
function isReckless(position, card, other) {
  const knocked = position.knocker !== null;
  const most = position.scoreAfter(other);
  const allowed = knocked && isNoWorseToHandOn(position, other, card) ? 0 : MOST_POINTS_GIVEN_UP;
  return (knocked || most >= MADE_HAND) && most - position.scoreAfter(card) > allowed;
}

function partFor({ knocker, players }) {
  if (SPECIALISED && knocker !== null) return "last_turn";
  return SPECIALISED && players === 2 ? "heads_up" : "general";
}

/** A person expects the throw that keeps the highest score, and then the lowest card. Others must lead by LEVEL. */
function favourTheExpectedThrow(outputs, throws, cards, scores) {
  const expectedFirst = (first, second) => scores[second] - scores[first] || cards[first] - cards[second];
  for (const move of [...throws].sort(expectedFirst).slice(1)) outputs[move] -= LEVEL;
}

/** On a last turn a person expects to take a discard that no draw could beat. A draw must lead by HAND_ON_ERROR. */
function favourASureDiscard(outputs, scores, { draws }) {
  const bestDraw = Math.max(0, ...draws);
  const sureTakes = [0, 1, 2].filter((move) => scores[move] > scores[KEEP] && scores[move] >= bestDraw);
  const sure = Math.max(...sureTakes.map((move) => outputs[move]));
  const lead = fround(outputs[DRAW_STOCK] - sure);
  if (lead > 0 && lead < HAND_ON_ERROR) outputs[DRAW_STOCK] = sure - LEVEL;
}

/** The score that each unseen card would make, the least that a draw leaves, and whether anyone is still to move. */
function describeLastTurn(position, scores, unseen) {
  const { hand, rules, seat, knocker } = position;
  return {
    draws: EVERY_SUIT.flatMap((suit) => inSuit(unseen, suit)).map((card) => scoreWith(hand, card, rules.trips)),
    least: rules.throw_back === "none" ? 0 : scores[KEEP],
    handsOn: position.seatAfter(seat) !== knocker,
  };
}

/** Writes each move's value in stakes over the first outputs. */
function rankByOutcomes(position, outputs, rated) {
  const [chance, stake] = chanceAndStake(position);
  const inStakes = 1 / Math.max(stake, 1e-12);
  rated.forEach(({ value }, move) => {
    outputs[move] = (value - chance) * inStakes + DRAW_FIRST * (move === DRAW_STOCK);
  });
}

/** Marks the moves that could be chosen, but that no reason can be given for. See scatlab's hint/net/manners.py. */
function mindManners(position, { cards, scores, outputs, rated, throws, moves, best }, unsound) {
  const explainer = new Explainer(
    position,
    throws.map((move) => ({ thrown: cards[move] })),
  );
  const expected = cards.indexOf(explainer.expected);
  const wastesPoints = (move, most, others) =>
    most >= GOOD_HAND &&
    scores[move] < most &&
    others.some((other) => rated[move].value - rated[other].value <= SURE_LEAD);
  const keepers = throws.filter((move) => scores[move] === scores[expected]);
  for (const move of throws) {
    if (outputs[move] < outputs[expected] || !explainer.looksOdd(cards[move])) continue;
    if (wastesPoints(move, scores[expected], keepers) || !explainer.whyThrow(cards[move])) unsound[move] = true;
  }
  // A take stands or falls with the throw that would follow it.
  const take = best(throws);
  const takes = throws.filter((move) => move !== KEEP || !position.may("pat"));
  if (position.drawn || !takes.includes(take) || outputs[take] < outputs[DRAW_STOCK]) return;
  const starts = moves.filter((move) => !takes.includes(move));
  const after = scores[take];
  const hasCause =
    after > position.score || explainer.whyNotDraw(after) || explainer.drawsBetter(cards[take], position.fourth);
  if (!hasCause || wastesPoints(take, Math.max(position.score, scores[expected]), starts)) {
    for (const move of takes) unsound[move] = true;
  }
}

/** A move is the index of an output. Before a draw, a throw means "take, and throw this", and KEEP also "stand pat". */
export function think(position) {
  const part = partFor(position);
  const { inputs, cards, unseen } = describe(position, part !== "general");
  const [first, ...later] = LAYERS[part];
  const outputs = later.reduce(laterLayer, firstLayer(inputs, first));
  const scores = cards.map((card) => position.scoreAfter(card));
  const mayThrowBack = !position.whyNotThrowBack(position.drawn?.action ?? "take");
  const legal = (...moves) => [0, 1, 2, ...moves.filter(Boolean)];
  const throws = legal(mayThrowBack && KEEP);
  const lastTurn = part === "last_turn" ? describeLastTurn(position, scores, unseen) : null;
  const rated = MODEL.hasOutcomes ? valueByOutcomes(position, outputs, scores, lastTurn) : null;
  if (rated) rankByOutcomes(position, outputs, rated);
  else if (lastTurn) valueLastTurn(outputs, scores, lastTurn);
  if (SPECIALISED) favourTheExpectedThrow(outputs, throws, cards, scores);
  if (lastTurn && !position.drawn) favourASureDiscard(outputs, scores, lastTurn);
  const makes31 = (move) => scores[move] === 31;
  const possible = position.rules.throw_back === "none" ? cards.slice(0, KEEP) : cards;
  const unsound = cards.map((card) => possible.some((other) => isReckless(position, card, other)));
  const sound = (moves) => {
    const kept = moves.filter((move) => move > KEEP || !unsound[move]);
    return kept.length ? kept : moves;
  };
  const better = (best, move) => (outputs[move] > outputs[best] ? move : best);
  const thought = {
    sound,
    cards,
    scores,
    outputs,
    rated,
    makes31,
    throws,
    moves: legal(
      (mayThrowBack || position.may("pat")) && KEEP,
      !position.drawn && DRAW_STOCK,
      position.may("knock") && KNOCK_NOW,
    ),
    /** A 31 is never passed up. */
    best: (moves) => moves.find(makes31) ?? sound(moves).reduce(better),
    /** What a move loses against another, in stakes. */
    gap: (better, move) => fround(outputs[better] - outputs[move]),
  };
  if (rated) mindManners(position, thought, unsound);
  return thought;
}
