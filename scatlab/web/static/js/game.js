// One game as this tab sees it: sends the player's moves, has the answers acted out, and keeps up with other tabs.

import { clearAdvice, showAdvice } from "./advice.js";
import * as api from "./api.js";
import { drawControls, drawTable, handButton } from "./board.js";
import { cardName, cardSymbol } from "./cards.js";
import { byId, el } from "./dom.js";
import { announce, banner, prompt, refusal } from "./messages.js";
import { shake } from "./motion.js";
import { playSteps, reveal } from "./playback.js";
import { openShowdown, openWinner } from "./results.js";
import { openReview } from "./review.js";
import { closeSheet, sheetIsOpen } from "./sheet.js";

function invitation({ choices, table }) {
  const wordings = {
    stock: "draw",
    take: `take the ${cardSymbol(table.pile.at(-1))}`,
    knock: "knock",
    pat: "stand pat",
  };
  const open = Object.keys(wordings).filter((move) => choices[move]?.why_not === null);
  const list = new Intl.ListFormat("en", { type: "disjunction" }).format(open.map((move) => wordings[move]));
  return `Your ${table.knocker === null ? "" : "last "}turn: ${list}.`;
}

export class Game {
  #busy = false;
  #closed = false;
  #skipWanted = false;
  #picked = null;
  #channel;
  #fail;

  /** `again(setup)` starts another game. `fail(error)` deals with whatever is not about a move. */
  constructor(id, state, options, { again, fail }) {
    Object.assign(this, { id, state, options, again });
    this.#fail = fail;
    const title = (key) => options.opponents.find((offer) => offer.key === key)?.title ?? key;
    this.titles = ["", ...state.setup.opponents.map(title)];
    this.#channel = new BroadcastChannel(`game ${id}`);
    this.#channel.onmessage = () => this.catchUp();
  }

  close() {
    this.#closed = true;
    this.#channel.close();
    closeSheet();
    clearAdvice();
  }

  /** Shows the game, after acting out its first `steps` if it is new. */
  open(steps) {
    return steps ? this.#exclusively(() => this.#actOut({ steps, state: this.state })) : this.#jumpTo(this.state);
  }

  get #choices() {
    return this.#busy ? null : this.state.choices;
  }

  #drawControls() {
    const { showdown, outcome, table } = this.state;
    const resting = outcome ? "nothing" : showdown ? "next" : table.own.drawn ? "throw" : "draw";
    byId("table").dataset.waitingFor = this.#busy ? "others" : resting;
    drawControls(this.state, this.#choices, this.#picked);
  }

  #drawTable() {
    drawTable({ state: this.state, titles: this.titles, table: this.state.table, shown: this.state.showdown?.rows });
  }

  /** Tells the player what they are to do, and puts the focus where they will do it. */
  #invite() {
    const { showdown, outcome, table } = this.state;
    const focus = (control) => sheetIsOpen() || control.focus({ preventScroll: true });
    this.#drawControls();
    if (showdown) {
      prompt(showdown.summary);
      focus(byId(outcome ? "result" : "next"));
    } else if (table.own.drawn) {
      prompt("Pick a card to discard.");
      announce("Pick a card to discard.");
      focus(handButton(table.own.drawn));
    } else {
      prompt(invitation(this.state));
      announce(`You hold ${table.own.cards.map(cardName).join(", ")}: ${table.own.score}. ${invitation(this.state)}`);
      focus(byId("stock"));
    }
  }

  #jumpTo(state) {
    this.state = state;
    this.#picked = null;
    closeSheet();
    clearAdvice();
    this.#drawTable();
    this.#invite();
    if (state.showdown) this.showResult();
  }

  async #actOut({ steps, state }) {
    this.state = state;
    const stopped = () => this.#closed || this.#skipWanted;
    await playSteps(steps, { state, titles: this.titles }, { stopped, drawn: () => this.#drawControls() });
    if (stopped()) return;
    this.#drawTable();
    if (state.showdown && steps.length) {
      prompt(state.showdown.headline);
      await reveal();
    }
    if (stopped()) return;
    this.#busy = false;
    this.#invite();
    if (state.showdown) (steps.length ? openShowdown : openWinner)(this);
  }

  /** Runs one exchange with the server and what it sets off. Taps do nothing meanwhile. */
  async #exclusively(work) {
    this.#busy = true;
    this.#picked = null;
    byId("table").dataset.waitingFor = "others";
    closeSheet();
    clearAdvice();
    try {
      await work();
    } catch (error) {
      this.#busy = false;
      if (!this.#closed) this.#drawControls();
      this.#explain(error);
    }
    this.#busy = false;
    if (this.#skipWanted && !this.#closed) {
      this.#skipWanted = false;
      this.skip();
    }
  }

  #explain(error) {
    if (this.#closed) return;
    if (error.state) {
      this.#jumpTo(error.state);
      refusal("This game had moved on in another window. This is where it stands now.");
    } else if (error.status === 400) refusal(error.message);
    else this.#fail(error);
  }

  #refuse(reason, control) {
    refusal(reason);
    if (control) shake(control);
  }

  /** Why no move can be made now, if that is so. While the player's own move is on its way, there is nothing to say. */
  #whyNotNow() {
    if (this.#busy) return byId("opponents").querySelector(".moving") ? "It is not your turn yet." : "";
    return this.state.choices ? null : "This hand is over.";
  }

  #allows(move, control) {
    const reason = this.#whyNotNow() ?? this.state.choices[move]?.why_not ?? null;
    if (reason) this.#refuse(reason, control);
    return reason === null;
  }

  send(move, control) {
    if (move === "next" || move === "skip" ? this.#busy : !this.#allows(move, control)) return;
    this.#exclusively(async () => {
      const answer = await api.move(this.id, this.state.counter, move);
      if (this.#closed) return;
      banner("");
      this.#channel.postMessage("moved");
      await this.#actOut(answer);
    });
  }

  /** The first tap picks a card, and the second discards it. */
  tapCard(card) {
    if (card === this.#picked) return this.discard();
    if (!this.#allows(`throw ${card}`, handButton(card))) return;
    this.#picked = card;
    this.#drawControls();
    const text = `Tap the ${cardSymbol(card)} again, or Discard, to throw it.`;
    prompt(text);
    announce(`That leaves ${this.state.choices[`throw ${card}`].leaves}. ${text}`);
  }

  discard() {
    if (this.#picked) return this.send(`throw ${this.#picked}`);
    if (!this.#allows(null, byId("discard"))) return;
    const { drawn, cards } = this.state.table.own;
    this.#refuse(drawn ? "Pick a card first." : this.state.choices[`throw ${cards[0]}`].why_not, byId("discard"));
  }

  /** It cuts short a hand that is being acted out. */
  skip() {
    if (this.#busy) this.#skipWanted = true;
    else if (this.state.outcome) this.#jumpTo(this.state);
    else {
      prompt("Playing the rest of the game…");
      this.send("skip");
    }
  }

  showResult() {
    (this.state.outcome ? openWinner : openShowdown)(this);
  }

  /** Asks something that changes nothing, and drops the answer if the game has moved on meanwhile. */
  async #ask(question, use) {
    const { state } = this;
    const busy = this.#busy;
    const current = () => !this.#closed && this.state === state && (busy || !this.#busy);
    try {
      const answer = await question;
      if (current()) use(answer);
    } catch (error) {
      if (current()) this.#explain(error);
    }
  }

  hint() {
    if (!this.#allows(null, byId("hint"))) return;
    refusal("");
    this.#ask(api.hint(this.id, this.state.counter), (advice) => showAdvice(advice).focus());
  }

  review(hand, back) {
    this.#ask(api.review(this.id, hand), (review) =>
      openReview(review, hand, { back, download: () => this.download() }),
    );
  }

  download() {
    this.#ask(api.records(this.id), (text) => {
      const href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
      el("a", { href, download: `scatlab-game-${this.id.slice(0, 6)}.jsonl` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  }

  /** Takes up any moves made in another tab. */
  catchUp() {
    if (!this.#busy)
      this.#ask(api.game(this.id), ({ state }) => state.counter > this.state.counter && this.#jumpTo(state));
  }
}
