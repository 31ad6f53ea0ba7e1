// Finds the facts of a position that speak for the Hint's move, and chooses the sentences that state them.
// It gives the same facts as scatlab's hint/advice/reasons.py.

import { EVERY_SUIT, cardName, inSuit, rankOf, scoreWith, suitOf, totalOf, valueOf } from "./cards.mjs";
import { REASONS } from "./model.mjs";

const { CLOSE, GOOD_CARD, GOOD_SCORE, SAFE } = REASONS;

/** A move as an answer writes it. */
export const moveName = ({ action, thrown }) => (action === "throw" ? `throw ${cardName(thrown)}` : action);

const ofRank = (cards, card) => cards.filter((other) => rankOf(other) === rankOf(card));
const highest = (cards) => (cards.length ? Math.max(...cards) : null);

/** The safety of a knock, and how it is put in words. */
function oddsOf(safety) {
  const percent = Math.floor(100 * safety + 0.5);
  const facts = { knock_safety: percent / 100 };
  if (percent >= 98) return { ...facts, odds: "nearly_always" };
  if (percent >= 93) return { ...facts, odds: "in_twenty" };
  if (percent >= 15) return { ...facts, odds: "in_ten", times: Math.floor((percent + 5) / 10) };
  return { ...facts, odds: "seldom" };
}

function mainSuit(hand) {
  const totals = EVERY_SUIT.map((suit) => totalOf(inSuit(hand, suit)));
  return totals.indexOf(Math.max(...totals));
}

/** The facts that every answer has. */
function basicFacts(position, option) {
  const card = option.action === "throw" ? option.thrown : position.fourth;
  return { sentences: [], move: moveName(option), score: position.score, card: cardName(card) };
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

/** Each method that returns true or false adds a sentence if it has something to say, and tells whether it did. */
class Explainer {
  constructor(position, options, safety) {
    this.position = position;
    this.rules = position.rules;
    this.options = options;
    this.safety = safety;
    this.score = position.score;
    // The fourth card is the one drawn, or else the top discard. To throw it is to keep the hand as it is.
    this.fourth = position.fourth;
    this.stock = position.possibleStock();
    this.unseen = this.stock.length;
    this.next = position.seatAfter(position.seat);
    const turnsLeft = this.rules.turn_limit - position.turns.length;
    this.nextMoves = this.next !== position.knocker && (position.knocker !== null || turnsLeft > 1);
    this.movesAgain = position.knocker === null && turnsLeft > position.players;
    this.facts = basicFacts(position, options[0]);
  }

  say(sentence, facts = {}) {
    this.facts.sentences.push(sentence);
    Object.assign(this.facts, facts);
    return true;
  }

  // What can be seen and counted.

  after(thrown) {
    return this.position.scoreAfter(thrown);
  }

  outs(thrown) {
    return new Outs(this.position.kept(thrown), this.stock, this.rules.trips);
  }

  areFew(count) {
    return 4 * count <= this.unseen;
  }

  /** The throw that leaves the highest score; between equals, the lowest card. */
  greediest(throws) {
    const lowestFirst = [...throws].sort((first, second) => first - second);
    return lowestFirst.reduce((best, card) => (this.after(card) > this.after(best) ? card : best));
  }

  /** Who would pay for a 31. */
  prize() {
    const { thirty_one: payer, knock_penalty: penalty } = this.rules;
    if (payer === "lowest") return { prize: "lowest" };
    if (payer === "knocker_pays" && this.position.knocker !== null && penalty > 1) {
      return { prize: "knocker_pays", penalty };
    }
    return { prize: "others" };
  }

  chanceOf31(outs) {
    return { outs_31: outs.reaching(31), unseen: this.unseen, ...this.prize() };
  }

  /** The highest card that the next player took and still holds, of those that go with this one. */
  wantedFor(card) {
    const held = this.nextMoves ? this.position.known[this.next] : [];
    const sameRank = ofRank(held, card);
    if (this.rules.trips !== "none" && sameRank.length === 2) return highest(sameRank);
    return highest(inSuit(held, suitOf(card)));
  }

  /** The highest card of a suit that the next player threw or left on the pile, since last taking one of it. */
  refusedIn(suit) {
    let refused = [];
    for (const { seat, action, top, thrown } of this.position.turns) {
      if (seat !== this.next || thrown === null) continue;
      if (action === "stock") refused.push(top);
      else if (suitOf(top) === suit) refused = [];
      refused.push(thrown);
    }
    return highest(inSuit(refused, suit));
  }

  // What speaks for a throw, against another that leaves at least as high a score.

  starves(thrown, other) {
    const taken = this.wantedFor(other);
    if (taken === null || (this.wantedFor(thrown) !== null && valueOf(other) <= valueOf(thrown))) return false;
    return this.say("starves", { other: cardName(other), taken: cardName(taken) });
  }

  /** Names 31 if this hand reaches it more often. Otherwise names the score at which its lead is worth most. */
  drawsBetter(thrown, other) {
    if (!this.movesAgain) return false;
    const ours = this.outs(thrown);
    const theirs = this.outs(other);
    const least = Math.floor(this.after(other));
    if (ours.reaching(31) > theirs.reaching(31) && least < 31) return this.say("for_31", this.chanceOf31(ours));
    let target = 0;
    let bestLead = 0;
    for (let each = 30; each > least; each--) {
      const lead = (ours.reaching(each) - theirs.reaching(each)) * (each - least);
      if (lead > bestLead) {
        target = each;
        bestLead = lead;
      }
    }
    if (!target) return false;
    const counts = { target_outs: ours.reaching(target), unseen: this.unseen };
    if (counts.target_outs === ours.toTrips) return this.say("for_trips", counts);
    return this.say("for_target", { ...counts, target, other_outs: theirs.reaching(target) });
  }

  keepsPair(thrown, other) {
    const isPaired = this.position.kept(thrown).filter((card) => rankOf(card) === rankOf(other)).length === 2;
    return isPaired && this.drawsBetter(thrown, other);
  }

  keepsHigher(thrown, other) {
    const facts = { other: cardName(other) };
    if (this.movesAgain && valueOf(other) > valueOf(thrown)) return this.say("builds", facts);
    if (this.nextMoves && valueOf(other) > valueOf(thrown)) return this.say("holds_back", facts);
    const winsTies = rankOf(other) > rankOf(thrown) && this.after(thrown) === this.after(other);
    return this.rules.tie_break === "high_card" && winsTies && this.say("wins_ties", facts);
  }

  isUnwanted(thrown, other) {
    if (!this.nextMoves || this.wantedFor(thrown) !== null) return false;
    const refused = this.refusedIn(suitOf(thrown));
    const refusedOther = this.refusedIn(suitOf(other));
    if (refused === null || valueOf(refused) < Math.min(valueOf(thrown), GOOD_CARD)) return false;
    if (refusedOther !== null && valueOf(refusedOther) >= valueOf(refused)) return false;
    return this.say("unwanted", { refused: cardName(refused) });
  }

  leavesContestedSuit(thrown, other) {
    const suit = mainSuit(this.position.kept(other));
    if (!this.movesAgain || suitOf(thrown) !== suit || mainSuit(this.position.kept(thrown)) === suit) return false;
    const rivals = this.position.known.filter((_, seat) => seat !== this.position.seat);
    const taken = highest(inSuit(rivals.flat(), suit));
    return taken !== null && this.say("contested", { taken: cardName(taken) });
  }

  /** What the throw tells the others. That matters only while they may still choose when to knock. */
  misleads(thrown) {
    if (!this.movesAgain) return false;
    const { known, seat, drawn } = this.position;
    if (known[seat].includes(thrown)) return this.say("hides_card");
    const shown = drawn?.action === "stock" ? known[seat] : [...known[seat], this.fourth];
    const sameSuit = inSuit(this.position.kept(thrown), suitOf(thrown));
    if (sameSuit.some((card) => shown.includes(card))) return this.say("looks_strong");
    return sameSuit.length > 0 && this.say("hides_suit");
  }

  /** For two throws that leave the same score. The simplest fact comes first. */
  breaksTie(thrown, other) {
    return (
      this.starves(thrown, other) ||
      this.keepsPair(thrown, other) ||
      this.keepsHigher(thrown, other) ||
      this.drawsBetter(thrown, other) ||
      this.isUnwanted(thrown, other)
    );
  }

  /** For a throw that leaves less than the other. The weightiest fact comes first. */
  isWorthPoints(thrown, other) {
    return (
      this.starves(thrown, other) ||
      this.drawsBetter(thrown, other) ||
      this.keepsHigher(thrown, other) ||
      this.isUnwanted(thrown, other) ||
      this.leavesContestedSuit(thrown, other) ||
      this.misleads(thrown)
    );
  }

  /** For a take that gains no points, against the hand as it is. */
  isWorthTaking(thrown) {
    return (
      this.drawsBetter(thrown, this.fourth) ||
      this.keepsHigher(thrown, this.fourth) ||
      this.leavesContestedSuit(thrown, this.fourth) ||
      this.feints(thrown) ||
      (this.after(thrown) < this.score && this.misleads(thrown))
    );
  }

  feints(thrown) {
    const isStray = suitOf(this.fourth) !== mainSuit(this.position.kept(thrown)) && this.after(thrown) < 30;
    return this.movesAgain && isStray && this.say("feints");
  }

  // What speaks against a take that gains points, or against a draw.

  takeFeeds(thrown) {
    const taken = this.wantedFor(thrown);
    return taken !== null && this.say("take_feeds", { other: cardName(thrown), taken: cardName(taken) });
  }

  takeGivesAway(thrown) {
    if (this.movesAgain) return this.say("take_shows");
    return this.nextMoves && this.say("take_hands_on", { other: cardName(thrown) });
  }

  hardToImprove() {
    const count = this.outs(this.fourth).over(this.score);
    if (!count) return this.say("no_outs");
    return this.areFew(count) && this.say("few_outs", { outs: count, unseen: this.unseen });
  }

  againstDrawing() {
    if (this.rules.throw_back === "none") this.say("draw_breaks");
    else if (!this.hardToImprove() && this.nextMoves) this.say("no_new_card");
  }

  // The moves.

  gainSentence(action, thrown) {
    const isTrips = this.rules.trips !== "none" && new Set(this.position.kept(thrown).map(rankOf)).size === 1;
    return isTrips ? `${action}_trips` : `${action}_gain`;
  }

  throwing(thrown) {
    const after = this.after(thrown);
    const other = this.greediest(this.options.slice(1).map((option) => option.thrown));
    Object.assign(this.facts, { throw: cardName(thrown), after });
    if (after < this.after(other)) {
      this.say("throw_less", { other: cardName(other), other_score: this.after(other) });
      this.isWorthPoints(thrown, other);
      return;
    }
    if (after > this.score) this.say(this.gainSentence("throw", thrown));
    else if (after < this.score) this.say("throw_forced");
    else this.say(thrown === this.fourth ? "throw_back" : "throw_level");
    if (after === this.after(other)) this.breaksTie(thrown, other);
  }

  taking(thrown) {
    const after = this.after(thrown);
    Object.assign(this.facts, { throw: cardName(thrown), after });
    if (thrown === this.fourth) this.say("take_back");
    else if (after > this.score) this.say(this.gainSentence("take", thrown));
    else this.say(after === this.score ? "take_level" : "take_loss");
    const other = this.greediest(this.position.hand);
    if (this.after(other) > Math.max(after, this.score)) {
      this.say("passes_throw", { other: cardName(other), other_score: this.after(other) });
      this.isWorthPoints(thrown, other);
    } else if (thrown === this.fourth || (after <= this.score && !this.isWorthTaking(thrown))) {
      this.againstDrawing();
    }
  }

  drawing() {
    const thrown = this.greediest(this.position.hand);
    const byTake = this.after(thrown);
    const outs = this.outs(this.fourth);
    if (byTake <= this.score) {
      const count = outs.over(this.score);
      this.say(count ? "stock" : "stock_stuck", { outs: count, unseen: this.unseen });
      return;
    }
    this.say("stock_over_take", { other_score: byTake });
    const better = outs.over(byTake);
    if (outs.reaching(31) && byTake < 31 && this.areFew(better)) this.say("for_31", this.chanceOf31(outs));
    else if (better) this.say("for_more", { better_outs: better, unseen: this.unseen });
    if (this.takeFeeds(thrown)) return;
    if (!better || (this.movesAgain && this.areFew(better))) this.takeGivesAway(thrown);
  }

  knocking() {
    const isEarly = this.position.round < 2 && this.score < 27;
    this.say(isEarly ? "knock_early" : "knock", oddsOf(this.safety));
    const byTake = this.after(this.greediest(this.position.hand));
    if (byTake > this.score) {
      this.say(this.movesAgain && byTake < 31 ? "no_time" : "passes_take", { other_score: byTake });
    } else if (this.safety < SAFE) {
      this.hardToImprove();
    }
    if (this.rules.first_knock === "shows" && !this.position.turns.length) this.say("shows_at_once");
  }

  standing() {
    this.say("pat");
    const thrown = this.greediest(this.position.hand);
    if (this.after(thrown) <= this.score) {
      this.againstDrawing();
      return;
    }
    this.say("passes_take", { other_score: this.after(thrown) });
    if (!this.takeFeeds(thrown)) this.takeGivesAway(thrown);
  }

  /** Says nothing if nobody would wonder. */
  notKnocking() {
    const [best, runnerUp] = this.options;
    const thrown = best.thrown ?? this.fourth;
    if (this.position.knocker !== null) this.say("last_turn");
    else if (this.after(thrown) > this.score || (this.score < GOOD_SCORE && runnerUp.action !== "knock")) return;
    else if (!this.position.may("knock")) this.say("no_knock_yet");
    else if (this.safety < SAFE && !(runnerUp.action === "knock" && this.isClose())) this.tooRisky();
    else if (!this.facts.sentences.includes("for_31")) this.worthWaiting(thrown, best.action === "stock");
  }

  tooRisky() {
    const lives = this.position.lives[this.position.seat];
    if (lives === 1) this.say("wait_last_life", oddsOf(this.safety));
    else if (lives <= this.rules.knock_penalty) this.say("wait_or_out", oddsOf(this.safety));
    else this.say("wait_risky", oddsOf(this.safety));
  }

  worthWaiting(thrown, draws) {
    const outs = this.outs(thrown);
    const penalty = this.rules.knock_penalty;
    const rivalsLives = this.position.lives.filter((_, seat) => seat !== this.position.seat);
    const canTrap = this.movesAgain && penalty > 1 && Math.max(...rivalsLives) >= penalty;
    const odds = oddsOf(this.safety);
    if (outs.reaching(31) && (draws || this.movesAgain)) this.say("wait_for_31", { ...this.chanceOf31(outs), ...odds });
    else if (canTrap && this.score >= GOOD_SCORE) this.say("wait_to_trap", { penalty, ...odds });
    else if (draws && outs.over(this.score)) this.say("wait_for_more", odds);
  }

  isClose() {
    const [best, runnerUp] = this.options;
    return best.value - runnerUp.value <= CLOSE * best.value;
  }

  closeCall() {
    if (this.isClose()) this.say("close_call", { runner_up: moveName(this.options[1]) });
  }

  explain() {
    const { action, thrown } = this.options[0];
    if (thrown !== null && this.after(thrown) === 31) {
      this.say(`${action}_31`, { throw: cardName(thrown), after: 31, ...this.prize() });
      return this.facts;
    }
    if (action === "knock") {
      this.knocking();
    } else if (action === "pat") {
      this.standing();
    } else if (action === "stock") {
      this.drawing();
      this.notKnocking();
    } else if (action === "take") {
      this.taking(thrown);
      this.notKnocking();
    } else {
      this.throwing(thrown);
    }
    this.closeCall();
    return this.facts;
  }
}

/** The facts behind the first of `options`, which are every legal move, best first. */
export function findFacts(position, options, knockSafety) {
  return new Explainer(position, options, knockSafety).explain();
}

/** The facts of a move that a level played in place of the best. */
export function nearMissFacts(position, played, level) {
  return { ...basicFacts(position, played), sentences: ["near_miss"], level };
}
