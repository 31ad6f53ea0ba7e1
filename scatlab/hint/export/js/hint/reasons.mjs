// Says why the Hint's move is best. The network picks the move; this finds the facts of the position that favour it.

import { inSuit, rankOf, scoreWith, suitOf, symbol, valueOf } from "./cards.mjs";
import { PHRASES, REASONS } from "./model.mjs";

const { CLOSE, GOOD_SCORE, SAFE, TARGETS } = REASONS;
const JUST_UNDER_31 = 30.5;

const say = (phrase, facts) => PHRASES[phrase].replace(/\{(\w+)\}/g, (_, name) => facts[name]);
const ofRank = (cards, card) => cards.filter((other) => rankOf(other) === rankOf(card));

function inWords(chance) {
  if (chance >= 0.925) return say(chance >= 0.975 ? "nearly_always" : "in_twenty");
  return chance >= 0.15 ? say("in_ten", { times: Math.floor(10 * chance + 0.5) }) : say("seldom");
}

function moveInWords(position, { action, thrown }) {
  return say(`name_${action}`, { card: symbol(action === "throw" ? thrown : position.fourth) });
}

class Explainer {
  constructor(position, options, safety) {
    const { hand, score, fourth, knocker, rules } = position;
    Object.assign(this, { position, options, safety, hand, score, fourth });
    this.tripsCount = rules.trips !== "none";
    this.stock = position.possibleStock();
    this.lastTurn = knocker !== null;
    const following = position.seatAfter(position.seat);
    this.nextMoves = following !== knocker;
    this.nextHolds = this.nextMoves ? position.known[following] : [];
  }

  after(thrown) {
    return this.position.scoreAfter(thrown);
  }

  /** The first of these throws that leaves the highest score. */
  greediest(throws) {
    return throws.reduce((best, card) => (this.after(card) > this.after(best) ? card : best));
  }

  /** How many cards that may be in the stock would lift the hand over `points`. */
  countOver(hand, points) {
    return this.stock.filter((card) => scoreWith(hand, card, this.position.rules.trips) > points).length;
  }

  outs(count) {
    return say("outs", { count: count || "none", unseen: this.stock.length });
  }

  areFew(count) {
    return 4 * count <= this.stock.length;
  }

  /** The highest card that the next player took and still holds, of those that go with this one. */
  wantedFor(card) {
    const twins = ofRank(this.nextHolds, card);
    const matches = this.tripsCount && twins.length === 2 ? twins : inSuit(this.nextHolds, suitOf(card));
    return matches.length ? Math.max(...matches) : null;
  }

  /** The score that this throw's hand reaches more often than the other's, weighed by the points it would gain. */
  prospect(thrown, other) {
    const [ours, theirs, least] = [this.position.kept(thrown), this.position.kept(other), this.after(other)];
    let [lead, goal, outs] = [0, 0, 0];
    for (const target of TARGETS) {
      const points = target === 31 ? JUST_UNDER_31 : target - 1;
      if (points < least) continue;
      const count = this.countOver(ours, points);
      const weight = (count - this.countOver(theirs, points)) * (target - least);
      if (weight > lead) [lead, goal, outs] = [weight, target, count];
    }
    if (!outs) return null;
    const twins = this.stock.filter((card) => ofRank(ours, card).length > 1).length;
    const phrase = goal === 31 ? "nearer_31" : this.tripsCount && outs === twins ? "nearer_trips" : "nearer";
    return say(phrase, { outs: this.outs(outs), target: goal });
  }

  /** What speaks for a throw, against another that leaves as high a score. */
  edge(thrown, other) {
    const [taken, higher, card] = [this.wantedFor(other), valueOf(other) > valueOf(thrown), symbol(other)];
    if (taken !== null && (this.wantedFor(thrown) === null || higher)) {
      return say("starves", { card, taken: symbol(taken) });
    }
    if (this.lastTurn) return higher && this.nextMoves ? say("holds_back", { card }) : null;
    return this.prospect(thrown, other) ?? (higher ? say("higher_cards", { card }) : null);
  }

  but(thrown, other) {
    return say("but", { edge: this.edge(thrown, other) ?? say("rated") });
  }

  tripsNote(thrown) {
    return this.tripsCount && new Set(this.position.kept(thrown).map(rankOf)).size === 1 ? say("trips") : "";
  }

  throwing(thrown) {
    const other = this.greediest(this.options.slice(1).map((option) => option.thrown));
    const [card, score, after, most] = [symbol(thrown), this.score, this.after(thrown), this.after(other)];
    if (after < most) return say("throw_less", { card, after, most, why: this.but(thrown, other) });
    let edge = after === most ? this.edge(thrown, other) : null;
    if (!edge && after === most && after === score && thrown !== this.fourth) {
      edge = say("rated_over", { card: symbol(other) });
    }
    const why = edge ? say("and", { edge }) : "";
    if (after > score) return say("throw_gain", { card, score, after, why: this.tripsNote(thrown) + why });
    const phrase = after < score ? "throw_forced" : thrown === this.fourth ? "throw_back" : "throw_level";
    return say(phrase, { card, score, after, why });
  }

  taking(thrown) {
    const [score, after] = [this.score, this.after(thrown)];
    const phrase = after > score ? "take_gain" : after === score ? "take_level" : "take_loss";
    const why = after > score ? this.tripsNote(thrown) : this.but(thrown, this.fourth);
    return say(phrase, { card: symbol(this.fourth), throw: symbol(thrown), score, after, why });
  }

  /** The highest score that the top discard gives, and the lowest throw that gives it. */
  bestTake() {
    const thrown = this.greediest([...this.hand].sort((first, second) => first - second));
    return [this.after(thrown), thrown];
  }

  drawing() {
    const [card, score, [after, thrown]] = [symbol(this.fourth), this.score, this.bestTake()];
    const count = this.countOver(this.hand, Math.max(after, score));
    const [outs, taken] = [this.outs(count), this.wantedFor(thrown)];
    if (after <= score) return say(count ? "stock" : "stock_stuck", { card, score, outs });
    let why = say(this.lastTurn ? "rated_draw" : "take_shows");
    if (count) why = say(this.areFew(count) && !this.lastTurn ? "beats_open_take" : "beats_take", { outs });
    else if (taken !== null) why = say("take_feeds", { card: symbol(thrown), taken: symbol(taken) });
    return say("stock_over_take", { card, score, after, why });
  }

  knocking() {
    const [score, [after], count] = [this.score, this.bestTake(), this.countOver(this.hand, this.score)];
    let why = "";
    if (after > score) why = say("over_take", { card: symbol(this.fourth), after });
    else if (this.safety < SAFE && this.areFew(count)) {
      why = say("hard_to_improve", { outs: (count ? "only " : "") + this.outs(count) });
    }
    const phrase = this.position.round < 2 && score < 27 ? "knock_early" : "knock";
    return say(phrase, { score, odds: inWords(this.safety), why });
  }

  standing() {
    const why = this.position.rules.throw_back === "none" ? say("draw_breaks") : "";
    return say("pat", { score: this.score, outs: this.outs(this.countOver(this.hand, this.score)), why });
  }

  /** Empty if nobody would wonder. */
  notKnocking() {
    if (this.lastTurn) return say("last_turn");
    const [score, [best, runnerUp], { lives, seat, rules }] = [this.score, this.options, this.position];
    const gains = best.thrown !== null && this.after(best.thrown) > score;
    if (gains || (score < GOOD_SCORE && runnerUp.action !== "knock")) return "";
    if (!this.position.may("knock")) return say("no_knock_yet");
    const odds = inWords(this.safety);
    if (this.safety < SAFE) {
      const fatal = lives[seat] <= rules.knock_penalty ? say("out_if_lowest") : "";
      return say("wait_risky", { score, odds, why: lives[seat] === 1 ? say("last_life") : fatal });
    }
    const count = this.countOver(this.hand, JUST_UNDER_31);
    const penalty = rules.knock_penalty;
    const traps = score >= GOOD_SCORE && penalty > 1 && lives.some((left, other) => other !== seat && left >= penalty);
    const phrase = count ? "wait_for_31" : traps ? "wait_to_trap" : "wait";
    return say(phrase, { score, odds, outs: this.outs(count), lives: penalty });
  }

  closeCall() {
    const [best, runnerUp] = this.options;
    if (best.value - runnerUp.value > CLOSE * best.value) return "";
    return say("close", { move: moveInWords(this.position, runnerUp) });
  }

  sentences() {
    const { action, thrown } = this.options[0];
    if (thrown !== null && this.after(thrown) === 31) {
      return [say(`${action}_31`, { card: symbol(action === "throw" ? thrown : this.fourth) })];
    }
    if (action === "throw") return [this.throwing(thrown), this.closeCall()];
    if (action === "knock") return [this.knocking(), this.closeCall()];
    if (action === "pat") return [this.standing(), this.closeCall()];
    return [action === "stock" ? this.drawing() : this.taking(thrown), this.notKnocking(), this.closeCall()];
  }
}

/** The reason for the first of `options`, which are every legal move, best first. */
export function explain(position, options, knockSafety) {
  return new Explainer(position, options, knockSafety).sentences().filter(Boolean).join(" ");
}

export function explainNearMiss(position, played, level) {
  return say("near_miss", { level, move: moveInWords(position, played) });
}
