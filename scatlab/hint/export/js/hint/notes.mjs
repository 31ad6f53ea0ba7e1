// What each seat was seen to do in this hand.

import { EVERY_SUIT, inSuit, suitOf, totalOf, valueOf } from "./cards.mjs";

const { max } = Math;

/** What a seat was seen to do. */
export class Notes {
  // By suit, since it last took a card of that suit: the highest value thrown, and left on the pile for the stock.
  threw = [0, 0, 0, 0];
  passed = [0, 0, 0, 0];
  thrownValues = [];
  draws = []; // its turns without a knock or a pat, the latest first
  takenSuit = null;
  takes = 0;
  idle = 0;
  swappedOut = 0;
  upgradedFrom = 0;
  switched = false;

  noteDraw(turn) {
    const { action, top, thrown } = turn;
    this.draws.unshift(turn);
    const suit = suitOf(top);
    const value = valueOf(thrown);
    if (action === "take") {
      this.threw[suit] = this.passed[suit] = this.idle = 0;
      this.takes += 1;
      this.swappedOut = value;
      this.switched = this.takenSuit !== null && this.takenSuit !== suit;
      if (this.switched) this.upgradedFrom = 0;
      this.takenSuit = suit;
    } else {
      this.passed[suit] = max(this.passed[suit], valueOf(top));
      this.idle += 1;
    }
    // Throwing a card of the suit last taken suggests three better ones.
    if (suitOf(thrown) === this.takenSuit) this.upgradedFrom = max(this.upgradedFrom, value);
    this.threw[suitOf(thrown)] = max(this.threw[suitOf(thrown)], value);
    this.thrownValues.push(value);
  }

  shuns(suit) {
    return max(this.threw[suit], this.passed[suit]);
  }
}

/** The suit in which these cards total most; between equals, the first of `suits`. */
export function bestSuit(cards, suits = EVERY_SUIT) {
  return suits.reduce((best, suit) => (totalOf(inSuit(cards, suit)) > totalOf(inSuit(cards, best)) ? suit : best));
}
