// The network's forward pass, bit for bit as in scatlab, and which of its outputs are legal moves.

import { rankOf, scoreWith, suitOf, valueOf } from "./cards.mjs";
import { describe } from "./features.mjs";
import { valueLastTurn } from "./last-turn.mjs";
import { LAYOUT, PARTS } from "./model.mjs";

const { FIXED_ONE, KEEP, DRAW_STOCK, KNOCK_NOW, MADE_HAND, MOST_POINTS_GIVEN_UP, LEVEL, HAND_ON_ERROR } = LAYOUT;
const { fround } = Math;

/** Little-endian numbers in base 64. */
function decode(text, Type) {
  const bytes = new DataView(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  const size = Type.BYTES_PER_ELEMENT;
  const read = Type === Int16Array ? bytes.getInt16 : bytes.getFloat32;
  return new Type(bytes.byteLength / size).map((_, index) => read.call(bytes, size * index, true));
}

function decodeLayer({ weights, bias }, layer) {
  const Type = layer ? Float32Array : Int16Array;
  return { weights: decode(weights, Type), bias: decode(bias, Type) };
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
function favourASureDiscard({ hand, rules }, outputs, scores, unseen) {
  const bestDraw = Math.max(0, ...unseen.map((card) => scoreWith(hand, card, rules.trips)));
  const sureTakes = [0, 1, 2].filter((move) => scores[move] > scores[KEEP] && scores[move] >= bestDraw);
  const sure = Math.max(...sureTakes.map((move) => outputs[move]));
  const lead = fround(outputs[DRAW_STOCK] - sure);
  if (lead > 0 && lead < HAND_ON_ERROR) outputs[DRAW_STOCK] = sure - LEVEL;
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
  if (part === "last_turn") valueLastTurn(position, outputs, scores, unseen);
  if (SPECIALISED) favourTheExpectedThrow(outputs, throws, cards, scores);
  if (part === "last_turn" && !position.drawn) favourASureDiscard(position, outputs, scores, unseen);
  const makes31 = (move) => scores[move] === 31;
  const possible = position.rules.throw_back === "none" ? cards.slice(0, KEEP) : cards;
  const reckless = cards.map((card) => possible.some((other) => isReckless(position, card, other)));
  const sound = (moves) => {
    const kept = moves.filter((move) => move > KEEP || !reckless[move]);
    return kept.length ? kept : moves;
  };
  const better = (best, move) => (outputs[move] > outputs[best] ? move : best);
  return {
    sound,
    cards,
    scores,
    outputs,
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
}
