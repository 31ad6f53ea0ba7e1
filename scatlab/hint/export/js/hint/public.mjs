// The part of a hand that everyone at the table can see, and the rules that need nothing more.

import { symbol } from "./cards.mjs";
import { refuse } from "./values.mjs";

export const DRAWS = ["stock", "take"];
export const MAX_SEATS = 9;

/** `lives` count the bus as a life. A `whyNot` method gives the reason that a move is illegal, or null. */
export class PublicHand {
  turns = [];
  reshuffled = []; // the cards of the latest rebuilt stock
  knocker = null;
  over = false;

  constructor({ rules, lives, dealer, upcard }) {
    if (lives.length < 2 || lives.length > MAX_SEATS) {
      refuse(`a table needs 2 to ${MAX_SEATS} players, not ${lives.length}`);
    }
    this.rules = rules;
    this.lives = lives;
    this.dealer = dealer;
    this.upcard = upcard;
    this.players = lives.filter(Boolean).length;
    if (this.players < 2) refuse("a hand needs at least two seats with lives left");
    if (!lives[dealer]) refuse(`the dealer must be a seat that is still in, not seat ${dealer}`);
    this.seat = this.seatAfter(dealer);
    this.pile = [upcard];
    this.known = lives.map(() => []); // what each seat took from the discards and still holds
    this.stockSize = 51 - 3 * this.players;
  }

  get top() {
    return this.pile[this.pile.length - 1];
  }

  /** How many turns the seat to move has had. */
  get round() {
    return Math.floor(this.turns.length / this.players);
  }

  seatAfter(seat) {
    const next = (seat + 1) % this.lives.length;
    return this.lives[next] ? next : this.seatAfter(next);
  }

  /** `score` is that of the seat to move, or null if it is not known. */
  whyNotAction(action, score) {
    const { first_round_knock, min_knock, pat } = this.rules;
    if (action === "knock") {
      if (this.knocker !== null) return "someone has already knocked, and there is only one knock a hand";
      if (!first_round_knock && this.round === 0) return "the house rules allow no knock on a player's first turn";
      if (score !== null && score < min_knock) {
        return `a knock needs a score of at least ${min_knock}, and this hand scores ${score}`;
      }
    }
    if (action === "pat") {
      if (!pat) return "standing pat needs the house rule pat";
      if (this.knocker === null) return "a player may stand pat only after a knock";
    }
    return null;
  }

  whyNotThrowBack(action) {
    if (this.rules.throw_back === "none") return "the house rules forbid throwing the card just drawn";
    if (this.rules.throw_back === "stock" && action === "take") {
      return "the card just taken from the discard pile cannot be thrown back";
    }
    return null;
  }

  whyNotTake(card) {
    return card === null || card === this.top ? null : `the top discard is ${symbol(this.top)}, not ${symbol(card)}`;
  }

  whyNotSeat(seat) {
    if (this.over) return "the hand is already over";
    return seat === this.seat ? null : `it is seat ${this.seat}'s turn, not seat ${seat}'s`;
  }

  /** Adds a turn that was found legal, and moves on. */
  note({ seat, action, thrown }) {
    this.turns.push({ seat, action, thrown, top: this.top });
    if (action === "stock") this.stockSize -= 1;
    if (action === "take") this.known[seat].push(this.pile.pop());
    if (action === "knock") this.knocker = seat;
    if (thrown !== null) this.pile.push(thrown);
    this.known[seat] = this.known[seat].filter((card) => card !== thrown);
    this.seat = this.seatAfter(seat);
    this.over =
      this.seat === this.knocker ||
      (action === "knock" && this.turns.length === 1 && this.rules.first_knock === "shows") ||
      (this.stockSize === 0 && this.rules.empty_stock === "showdown") ||
      (this.knocker === null && this.turns.length === this.rules.turn_limit);
    if (!this.over && this.stockSize === 0) {
      this.reshuffled = this.pile.splice(0, this.pile.length - 1);
      this.stockSize = this.reshuffled.length;
    }
  }
}
