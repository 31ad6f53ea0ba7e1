// Chooses the move to advise from a model's values, and the one or two sentences that say why.
// It gives the same advice as scatlab's hint/advice/reasons.py, which explains the rules.

import { cardName, inSuit, rankOf, scoreWith, suitOf, valueOf } from "./cards.mjs";
import { REASONS } from "./model.mjs";

const { GOOD_HAND, LEAST_LEAD, GOOD_SCORE, GREAT_SCORE, ALIKE_CARDS, CLEAR_RISK } = REASONS;

/** A move as an answer writes it. */
export const moveName = ({ action, thrown }) => (action === "throw" ? `throw ${cardName(thrown)}` : action);

/** A chance as an answer writes it. */
export const tenThousandths = (chance) => Math.floor(Math.min(Math.max(chance, 0), 1) * 10_000 + 0.5);

/** An estimate is never said to be 0% or 100%. */
const percent = (chance) => Math.min(Math.max(Math.floor((tenThousandths(chance) + 50) / 100), 1), 99);

const ofRank = (cards, card) => cards.filter((other) => rankOf(other) === rankOf(card));
const highest = (cards) => (cards.length ? Math.max(...cards) : null);
const say = (sentence, facts = {}) => ({ sentences: [sentence], ...facts });

/** A cause, and then the move. Without a cause there is nothing to say. */
const then = (cause, move) => cause && { ...cause, ...move, sentences: [...cause.sentences, ...move.sentences] };

function risksOf(knock, other) {
  if (knock.losesLife == null || other.losesLife == null) return null;
  return { knock_risk: percent(knock.losesLife), risk: percent(other.losesLife) };
}

/** The facts that every answer has. */
function basicFacts(position, move) {
  const card = move.action === "throw" ? move.thrown : position.fourth;
  return { move: moveName(move), score: position.score, card: cardName(card) };
}

/** The outs of one hand: the cards that could be drawn from the stock and would lift it. */
class Outs {
  constructor(hand, stock, trips) {
    this.scores = stock.map((card) => scoreWith(hand, card, trips));
    this.toTrips = trips === "none" ? 0 : stock.filter((card) => ofRank(hand, card).length > 1).length;
  }

  over(score) {
    return this.scores.filter((each) => each > score).length;
  }

  reaching(target) {
    return this.scores.filter((each) => each >= target).length;
  }
}

/** A method that returns facts gives null if the position does not bear its sentence out. */
export class Explainer {
  constructor(position, moves) {
    this.position = position;
    this.rules = position.rules;
    this.moves = moves;
    this.score = position.score;
    // The fourth card is the one drawn, or else the top discard. To throw it is to keep the hand as it is.
    this.fourth = position.fourth;
    // What a player expects: the throw that leaves the highest score, and between equals the lowest card.
    const throws = moves.map((move) => move.thrown).filter((card) => card !== null);
    [this.expected] = throws.sort((a, b) => this.after(b) - this.after(a) || a - b);
    this.stock = position.possibleStock();
    this.next = position.seatAfter(position.seat);
    const turnsLeft = this.rules.turn_limit - position.turns.length;
    this.nextMoves = this.next !== position.knocker && (position.knocker !== null || turnsLeft > 1);
    this.movesAgain = position.knocker === null && turnsLeft > position.players;
  }

  // What can be seen and counted.

  after(thrown) {
    return this.position.scoreAfter(thrown);
  }

  leftBy(move) {
    return move.thrown === null ? this.score : this.after(move.thrown);
  }

  outs(thrown) {
    return new Outs(this.position.kept(thrown), this.stock, this.rules.trips);
  }

  /** The highest card that the next player took and still holds, of those that go with this one. */
  wantedFor(card) {
    const held = this.nextMoves ? this.position.known[this.next] : [];
    const sameRank = ofRank(held, card);
    if (this.rules.trips !== "none" && sameRank.length === 2) return highest(sameRank);
    return highest(inSuit(held, suitOf(card)));
  }

  // Why to throw one card and keep the other.

  /** The other card is higher, or goes with a card that is kept. */
  drawsBetter(thrown, other) {
    const rest = this.position.kept(thrown).filter((card) => card !== other);
    const isSuited = suitOf(other) !== suitOf(thrown) && inSuit(rest, suitOf(other)).length > 0;
    const isPaired = this.rules.trips !== "none" && rankOf(other) !== rankOf(thrown) && ofRank(rest, other).length > 0;
    if (!(this.movesAgain && (isSuited || isPaired || valueOf(other) > valueOf(thrown)))) return null;
    const ours = this.outs(thrown);
    if (this.rules.thirty_one !== "lowest" && ours.reaching(31) > this.outs(other).reaching(31)) return say("for_31");
    return say(isPaired && ours.toTrips ? "for_trips" : "builds", { other: cardName(other) });
  }

  looksOdd(thrown) {
    const alike = suitOf(thrown) === suitOf(this.expected) ? 0 : ALIKE_CARDS;
    return this.after(thrown) < this.after(this.expected) || valueOf(thrown) > valueOf(this.expected) + alike;
  }

  whyThrow(thrown) {
    const other = this.expected;
    const isHigher = valueOf(other) > valueOf(thrown);
    const taken = this.wantedFor(other);
    if (taken !== null && (isHigher || this.wantedFor(thrown) === null)) {
      return say("starves", { other: cardName(other), taken: cardName(taken) });
    }
    const builds = this.drawsBetter(thrown, other);
    if (builds || !this.nextMoves) return builds;
    if (isHigher) return say("holds_back", { other: cardName(other) });
    // The model reads from the next player's moves which suit is the safer to hand on.
    const costsLittle = this.after(thrown) === this.after(other) || this.after(other) < GOOD_HAND;
    const isSafer = costsLittle && suitOf(thrown) !== suitOf(other) && this.wantedFor(thrown) === null;
    return isSafer ? say("safer_suit", { other: cardName(other) }) : null;
  }

  // Why to pass up a discard that gains points, or a draw, or a knock.

  takeFeeds() {
    return this.nextMoves ? say("take_feeds", { other: cardName(this.expected) }) : null;
  }

  playsFor31() {
    return this.rules.thirty_one !== "lowest" && this.outs(this.fourth).reaching(31) ? say("for_31") : null;
  }

  whyNotTake() {
    const byTake = this.after(this.expected);
    const better = this.outs(this.fourth).over(byTake);
    if (4 * better <= this.stock.length) {
      const for31 = this.playsFor31();
      if (for31) return for31;
      if (this.wantedFor(this.expected) !== null) return this.takeFeeds();
    }
    return better ? say("for_more", { other_score: byTake }) : this.takeFeeds();
  }

  whyNotDraw(after) {
    if (this.rules.throw_back === "none") return say("draw_breaks");
    return this.nextMoves && after === this.score && after >= GOOD_SCORE ? say("draw_feeds") : null;
  }

  /** Waiting must cost the player fewer lives, or else cost the others more. The risks tell which. */
  whyNotKnock(draw) {
    const { lives, seat, players } = this.position;
    const knock = this.moves.find((move) => move.action === "knock");
    if (!knock || this.score < GOOD_SCORE) return null;
    const risks = risksOf(knock, draw);
    const extraRisk = risks ? risks.knock_risk - risks.risk : 0;
    const for31 = extraRisk < CLEAR_RISK && players > 2 && this.playsFor31();
    if (for31) return for31;
    if (extraRisk > 0) return say("wait_risky", risks);
    const cost = Math.min(this.rules.knock_penalty, lives[seat]);
    let costsMore = this.score < GREAT_SCORE;
    if (risks) costsMore = risks.knock_risk >= CLEAR_RISK && cost * risks.knock_risk > risks.risk;
    if (cost > 1 && costsMore) return say("wait_penalty", { penalty: cost });
    const penalty = Math.min(this.rules.knock_penalty, Math.max(...lives.filter((_, other) => other !== seat)));
    return this.movesAgain && penalty > 1 ? say("wait_to_trap", { penalty }) : null;
  }

  // The moves.

  throwing(thrown) {
    const after = this.after(thrown);
    const most = this.after(this.expected);
    const facts = { throw: cardName(thrown), after };
    if (after === 31) return say("throw_31", facts);
    if (after < most) return then(this.whyThrow(thrown), say("so_throw", { ...facts, other_score: most }));
    const plain = say(after > this.score ? "throw_gain" : "throw_spare", facts);
    return this.looksOdd(thrown) ? then(this.whyThrow(thrown), plain) : plain;
  }

  taking(thrown) {
    const after = this.after(thrown);
    const facts = { throw: cardName(thrown), after };
    if (after === 31) return say("take_31", facts);
    let cause = null;
    if (this.looksOdd(thrown)) {
      cause = this.whyThrow(thrown);
      if (!cause) return null;
    }
    if (after <= this.score) cause = this.drawsBetter(thrown, this.fourth) ?? this.whyNotDraw(after);
    else if (!cause) return say("take_gain", facts);
    return then(cause, say("so_take", facts));
  }

  drawing(draw) {
    if (this.after(this.expected) > this.score) return then(this.whyNotTake(), say("so_stock"));
    return then(this.whyNotKnock(draw), say("so_stock")) ?? say("stock");
  }

  standing() {
    if (this.after(this.expected) > this.score) return then(this.takeFeeds(), say("pat"));
    return then(this.whyNotDraw(this.score), say("pat")) ?? say("pat");
  }

  knocking(knock) {
    const runnerUp = this.moves.find((move) => move !== knock);
    const risks = risksOf(knock, runnerUp);
    return risks && risks.knock_risk < risks.risk ? say("knock", risks) : say("knock_now");
  }

  /** Whether it passes up a 31, or gives up points of a made hand for next to nothing. */
  wastesPoints(move) {
    const most = Math.max(this.after(this.expected), this.position.drawn ? 0 : this.score);
    if (most === 31) return this.leftBy(move) < 31;
    if (move.thrown === null || most < GOOD_HAND || this.leftBy(move) === most) return false;
    const keeps = this.moves.find((other) => other.thrown === null || this.leftBy(other) === most);
    return tenThousandths(move.value) - tenThousandths(keeps.value) <= LEAST_LEAD;
  }

  /** Null for a move that is not to be advised. */
  explain(move) {
    if (this.wastesPoints(move)) return null;
    if (move.thrown !== null) return this.position.drawn ? this.throwing(move.thrown) : this.taking(move.thrown);
    if (move.action === "knock") return this.knocking(move);
    return move.action === "pat" ? this.standing() : this.drawing(move);
  }
}

/**
 * `moves` are all the legal ones, best first, with a take for each throw that could follow it.
 * A move that is passed over is given the value of the advised one, since the Hint does not count on its extra gain.
 */
export function advise(position, moves) {
  const explainer = new Explainer(position, moves);
  // Only the model's own choice may look odd.
  const isCandidate = (move) => move === moves[0] || move.thrown === null || !explainer.looksOdd(move.thrown);
  const advised = moves.find((move) => isCandidate(move) && explainer.explain(move));
  const options = new Map([[moveName(advised), advised]]);
  for (const move of moves) {
    if (!options.has(moveName(move))) {
      options.set(moveName(move), { ...move, value: Math.min(move.value, advised.value) });
    }
  }
  return { options: [...options.values()], facts: { ...basicFacts(position, advised), ...explainer.explain(advised) } };
}

/** The facts of a move that a level played in place of the advised one. */
export function nearMissFacts(position, played, level) {
  return { ...basicFacts(position, played), sentences: ["near_miss"], level };
}
