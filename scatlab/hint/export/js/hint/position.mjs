// A position: what one seat can see when it is to move. Building one checks that it could have happened.

import { DECK, cardName, score, symbol } from "./cards.mjs";
import { DRAWS, PublicHand } from "./public.mjs";
import { at, refuse } from "./values.mjs";

const named = (card) => `${symbol(card)} (${cardName(card)})`;

export class Position extends PublicHand {
  #holders = new Map(); // the cards whose holder the asker knows
  #inNewStock = new Set();
  #draws = this.lives.map(() => 0); // by seat, from the stock since it was last rebuilt

  constructor(given) {
    super(given);
    const { seat, hand, drawn, turns } = given;
    if (hand.length !== 3) refuse(`a hand holds 3 cards, not ${hand.length}`);
    if (!this.lives[seat]) refuse(`the seat to move must be one that is still in, not seat ${seat}`);
    this.hand = hand;
    this.drawn = drawn;
    this.score = score(hand, this.rules.trips);
    turns.forEach((turn, index) => at(`turn ${index + 1}`, () => this.#follow(turn, seat)));
    refuse(this.whyNotSeat(seat));
    this.#checkOwnCards();
  }

  /** The card drawn, or else the top discard. */
  get fourth() {
    return this.drawn?.card ?? this.top;
  }

  may(action) {
    return !this.drawn && !this.whyNotAction(action, this.score);
  }

  /** The hand that is left by throwing a held card for the fourth, or by throwing the fourth. */
  kept(thrown) {
    return this.hand.map((card) => (card === thrown ? this.fourth : card));
  }

  scoreAfter(thrown) {
    return score(this.kept(thrown), this.rules.trips);
  }

  /** The cards that may be in the stock, for all the asker knows. */
  possibleStock() {
    const seen = new Set([...this.pile, ...this.#holders.keys(), ...this.hand, this.fourth]);
    return (this.reshuffled.length ? [...this.#inNewStock] : DECK).filter((card) => !seen.has(card));
  }

  #held(seat) {
    return [...this.#holders.keys()].filter((card) => this.#holders.get(card) === seat);
  }

  /** Refuses a card that is in the discard pile, or held by a seat other than `seat`. */
  #checkUnseen(card, seat, claim) {
    if (this.pile.includes(card)) refuse(`${named(card)} cannot be ${claim}: it is in the discard pile`);
    const holder = this.#holders.get(card) ?? seat;
    if (holder !== seat) refuse(`${named(card)} cannot be ${claim}: seat ${holder} holds it`);
  }

  #checkStockCard(card) {
    this.#checkUnseen(card, -1, "drawn from the stock");
    if (this.reshuffled.length && !this.#inNewStock.has(card)) {
      refuse(`${named(card)} cannot be drawn: it is not in the rebuilt stock`);
    }
  }

  /** A card of the rebuilt stock can only turn up with a seat that has drawn from it. */
  #reveal(card, seat) {
    if (!this.#inNewStock.has(card)) return;
    this.#inNewStock.delete(card);
    this.#draws[seat] -= 1;
    if (this.#draws[seat] < 0) refuse(`seat ${seat} cannot hold ${named(card)}: it is in the rebuilt stock`);
  }

  #follow(turn, asker) {
    const { seat, action, card, thrown } = turn;
    refuse(this.whyNotSeat(seat));
    if (!DRAWS.includes(action)) {
      const held = this.#held(seat);
      refuse(this.whyNotAction(action, held.length === 3 ? score(held, this.rules.trips) : null));
      this.note(turn);
      return;
    }
    if (thrown === null) refuse("a draw needs a throw");
    if (action === "take") {
      refuse(this.whyNotTake(card));
    } else {
      this.#draws[seat] += 1;
      if (card !== null) {
        if (seat !== asker) refuse(`seat ${asker} cannot see the card that seat ${seat} drew from the stock`);
        this.#checkStockCard(card);
        this.#reveal(card, seat);
      }
    }
    this.#swap(seat, action, action === "take" ? this.top : card, thrown);
    const oldStock = this.reshuffled;
    this.note(turn);
    if (this.reshuffled !== oldStock) {
      this.#inNewStock = new Set(this.reshuffled);
      this.#draws.fill(0);
    }
  }

  #swap(seat, action, card, thrown) {
    if (thrown === card) {
      refuse(this.whyNotThrowBack(action));
      return;
    }
    this.#checkUnseen(thrown, seat, "thrown");
    this.#reveal(thrown, seat);
    if (this.#holders.has(thrown)) {
      this.#holders.delete(thrown);
    } else if (this.#held(seat).length === 3) {
      if (card !== null) refuse(`seat ${seat} cannot throw ${named(thrown)}: it holds three other cards`);
      refuse(this.whyNotThrowBack(action));
    }
    if (card !== null) {
      this.#holders.set(card, seat);
      const held = this.#held(seat);
      if (held.length === 3 && score(held, "none") === 31) refuse(`seat ${seat} holds 31, which ends the hand`);
    }
  }

  #checkOwnCards() {
    const { hand, seat, drawn } = this;
    for (const card of hand) {
      if (hand.indexOf(card) !== hand.lastIndexOf(card)) refuse(`${named(card)} is in the hand twice`);
      this.#checkUnseen(card, seat, "in the hand");
      this.#reveal(card, seat);
    }
    for (const card of this.#held(seat)) {
      if (!hand.includes(card)) refuse(`seat ${seat} drew ${named(card)} and kept it, but its hand lacks it`);
    }
    if (this.score === 31) refuse("the hand holds 31, which ends the hand: show it");
    if (!drawn) return;
    if (hand.includes(drawn.card)) {
      refuse(`${named(drawn.card)} cannot be both the card drawn and one of the three held`);
    }
    if (drawn.action === "take") refuse(this.whyNotTake(drawn.card));
    else this.#checkStockCard(drawn.card);
  }
}
