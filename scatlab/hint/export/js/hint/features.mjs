// Turns a position into the network's inputs, which are bytes. They equal those of scatlab's hint/net/features/.

import { DECK, EVERY_SUIT, inSuit, rankOf, scoreWith, suitOf, totalOf, valueOf } from "./cards.mjs";
import { INPUTS, LAYOUT } from "./model.mjs";
import { Notes, bestSuit } from "./notes.mjs";
import { describeRival } from "./rival.mjs";

const { ONE, NEXT, BETWEEN, PREVIOUS, INPUT_COUNT, LOWEST_SCORE, LAST_ROUND, LAST_KNOCK_ROUND } = LAYOUT;
const HALF = ONE / 2;
const { floor, max, min } = Math;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

class Description {
  inputs = new Uint8Array(INPUT_COUNT);
  rivals = [0, 0, 0, 0]; // how many opponents collect each suit

  constructor(position) {
    this.position = position;
    this.notes = position.lives.map(() => new Notes());
    for (const turn of position.turns) {
      if (turn.thrown !== null) this.notes[turn.seat].noteDraw(turn);
    }
    const seen = new Set([...position.pile, ...position.known.flat(), ...position.hand, position.fourth]);
    this.unseen = DECK.filter((card) => !seen.has(card));
    this.share = floor(65536 / max(this.unseen.length, 1)); // a count times this is a fraction of 16 bits
    this.opponents = [];
    for (let seat = position.seatAfter(position.seat); seat !== position.seat; seat = position.seatAfter(seat)) {
      this.opponents.push(seat);
    }
  }

  /** Adds to the named inputs, at this index of each. */
  add(amounts, row = 0, column = 0) {
    for (const name in amounts) {
      const { offset, width } = INPUTS[name];
      this.inputs[offset + row * width + column] += amounts[name];
    }
  }

  /** Adds a seat to its side. Returns the most that it is known to hold in one suit. */
  opponent(seat, side) {
    const notes = this.notes[seat];
    const known = this.position.known[seat];
    const suit = bestSuit(known);
    const suited = inSuit(known, suit).length;
    const total = totalOf(inSuit(known, suit));
    const turns = notes.thrownValues.length;
    if (suited) {
      this.rivals[suit] += 1;
      this.add({ known_suited: ONE }, side, suited - 1);
      this.add({ known_total: total, known_high: 2 * max(0, total - 8 * suited) }, side);
      this.add({ known_unsuited: HALF * (known.length - suited), passed_own_suit: 2 * notes.passed[suit] }, side);
    }
    const behaviour = {
      takes: HALF * min(notes.takes, 4),
      just_took: ONE * (notes.takes > 0 && notes.idle === 0),
      idle: 4 * min(notes.idle, 8),
      turns_had: 4 * min(turns, 8),
      last_thrown: 2 * (notes.thrownValues[turns - 1] ?? 0),
      high_thrown: 2 * max(0, ...notes.thrownValues),
      mean_thrown: floor((2 * sum(notes.thrownValues)) / max(turns, 1)),
      swapped_out: 2 * notes.swappedOut,
      suits_shunned: HALF * EVERY_SUIT.filter((each) => notes.shuns(each) >= 7).length,
      high_passed: 2 * max(...notes.passed),
      upgraded: ONE * (notes.upgradedFrom > 0),
      upgraded_from: 2 * notes.upgradedFrom,
      switched: ONE * notes.switched,
    };
    this.add(behaviour, side);
    return total;
  }

  others() {
    const { players, knocker, lives, turns } = this.position;
    const knockerPlace = this.opponents.indexOf(knocker);
    const totals = this.opponents.map((seat, place) => {
      const side = place === 0 ? NEXT : place === players - 2 ? PREVIOUS : BETWEEN;
      const known = this.opponent(seat, side);
      this.add({ unknown_players: HALF * (known === 0) });
      this.add({ their_lives_are: ONE }, side, min(lives[seat], 4) - 1);
      this.add({ their_lives: 2 * max(0, lives[seat] - 4) }, side);
      this.add(
        { is_knocker: ONE * (seat === knocker), is_done: ONE * (knocker !== null && place >= knockerPlace) },
        side,
      );
      return known;
    });
    this.add({ least_known: min(...totals), most_known: max(...totals) });
    if (knocker !== null) {
      const knockRound = floor(turns.findIndex((turn) => turn.action === "knock") / players);
      this.add({ knocked: ONE, knocker_known: totals[knockerPlace], still_to_move: HALF * knockerPlace });
      this.add({ knock_round_is: ONE }, min(knockRound, LAST_KNOCK_ROUND));
    }
  }

  table() {
    const { players, lives, seat, round, turns, dealer, stockSize, drawn, rules } = this.position;
    const fromStock = drawn?.action === "stock";
    this.add({ lives_are: ONE }, min(lives[seat], 4) - 1);
    this.add({ players_are: ONE }, players - 2);
    this.add({ round_is: ONE }, min(round, LAST_ROUND));
    this.add({
      lives: 2 * max(0, lives[seat] - 4),
      opponents: 4 * (players - 2),
      round: 3 * min(round, 16),
      moved_before: 4 * (turns.length % players),
      deals: ONE * (dealer === seat),
      stock_low: 2 * max(0, 10 - (stockSize - fromStock)),
      limit_near: 2 * max(0, 10 - max(0, rules.turn_limit - turns.length)),
      from_stock: ONE * fromStock,
      unseen_value: max(0, floor((16 * totalOf(this.unseen)) / max(this.unseen.length, 1)) - 96),
      unseen_aces: 4 * this.unseen.filter((card) => valueOf(card) === 11).length,
    });
  }

  /** What the next draw can do for the hand that is left by throwing this card. Scores here are in half points. */
  lookAhead(card) {
    const kept = this.position.kept(card);
    const points = 2 * this.position.scoreAfter(card);
    const improved = this.unseen
      .map((drawn) => 2 * scoreWith(kept, drawn, this.position.rules.trips))
      .filter((best) => best > points);
    const gain = sum(improved) - improved.length * points;
    const promise = gain + 2 * points * max(this.unseen.length, 1);
    return { card, kept, suit: bestSuit(kept, [3, 2, 1, 0]), points, improved, gain, promise };
  }

  /** The chance that the next draw raises the hand to this score, as a fraction of 16 bits. */
  reaching({ improved }, score) {
    return improved.filter((points) => points >= 2 * score).length * this.share;
  }

  odds(outlook, index) {
    const { improved, gain, suit } = outlook;
    const { share } = this;
    const reaching = (score) => this.reaching(outlook, score);
    const odds = {
      gain: min(255, (gain * share) >> 14),
      improves: (improved.length * share) >> 10,
      reaches_21: reaching(21) >> 10,
      reaches_25: reaching(25) >> 10,
      reaches_28: reaching(28) >> 9,
      reaches_31: reaching(31) >> 9,
      suit_left: (totalOf(inSuit(this.unseen, suit)) * share) >> 13,
    };
    this.add(odds, index);
  }

  kept(outlook, index) {
    const { kept, suit, points } = outlook;
    const { known, seat } = this.position;
    const suited = inSuit(kept, suit);
    const previous = this.opponents[this.opponents.length - 1];
    const shape = {
      score: max(0, points - 16),
      two_suited: ONE * (suited.length === 2),
      three_suited: ONE * (suited.length === 3),
      paired: ONE * (new Set(kept.map(rankOf)).size < 3),
      lowest_suited: 2 * min(...suited.map(valueOf)),
      best_unsuited: 2 * max(0, ...kept.filter((card) => suitOf(card) !== suit).map(valueOf)),
      shown: totalOf(suited.filter((card) => known[seat].includes(card))),
      rivals: HALF * this.rivals[suit],
      previous_collects: totalOf(inSuit(known[previous], suit)),
      previous_shuns: 2 * this.notes[previous].shuns(suit),
    };
    this.add(shape, index);
    this.add({ score_is: ONE }, index, max(points >> 1, LOWEST_SCORE) - LOWEST_SCORE);
    this.odds(outlook, index);
  }

  thrown({ card }, index) {
    const next = this.opponents[0];
    const suit = suitOf(card);
    const value = valueOf(card);
    if (next === this.position.knocker) return;
    const notes = this.notes[next];
    const known = this.position.known[next];
    const suited = inSuit(known, suit);
    if (suited.length) {
      this.add({ feeds_suited: 2 * value }, index, suited.length - 1);
      this.add({ feeds_total: totalOf(suited) + value }, index);
    }
    const feeding = {
      thrown_value: 2 * value,
      feeds_rank: HALF * known.filter((held) => rankOf(held) === rankOf(card)).length ** 2,
      next_shuns_others: sum(EVERY_SUIT.filter((other) => other !== suit).map((other) => notes.shuns(other))),
      next_threw: 2 * notes.threw[suit],
      next_passed: 2 * notes.passed[suit],
    };
    this.add(feeding, index);
  }
}

/** The inputs, and the card of each of the four throws: those held, the most promising first, and then the fourth. */
export function describe(position, readsRival) {
  const description = new Description(position);
  description.others();
  description.table();
  const held = position.hand.map((card) => description.lookAhead(card));
  held.sort((first, second) => second.promise - first.promise || first.card - second.card);
  const outlooks = [...held, description.lookAhead(position.fourth)];
  outlooks.forEach((outlook, index) => {
    description.kept(outlook, index);
    description.thrown(outlook, index);
  });
  if (readsRival) describeRival(description, outlooks);
  return { inputs: description.inputs, cards: outlooks.map(({ card }) => card), unseen: description.unseen };
}
