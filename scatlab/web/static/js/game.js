// One game as this tab sees it: sends the player's moves, has the answers acted out, and keeps up with other tabs.

import { clearAdvice, showAdvice } from "./advice.js";
import * as api from "./api.js";
import { drawControls, drawTable, handButton } from "./board.js";
import { cardSymbol } from "./cards.js";
import { byId, el } from "./dom.js";
import { focusIsResting, restFocus } from "./focus.js";
import { invite } from "./invitations.js";
import { luckSection } from "./luck.js";
import { announce, banner, prompt, refusal } from "./messages.js";
import { shake } from "./motion.js";
import { opponentTitle } from "./people.js";
import { playSteps, reveal } from "./playback.js";
import { openShowdown, openWinner } from "./results.js";
import { openReview } from "./review.js";
import { closeSheet, untilSheetCloses } from "./sheet.js";

const KEEP_DOWNLOAD_MS = 60_000;

function waitingFor({ outcome, showdown, table }) {
  if (outcome) return "nothing";
  if (showdown) return "next";
  return table.own.drawn ? "throw" : "draw";
}

export class Game {
  /** The turns of this hand that the player has been shown. While the others play, `state` is ahead of these. */
  shownTurns = [];

  #isBusy = false; // a move is on its way to the server, or the answer is being acted out
  #isOverdue = false;
  #isClosed = false;
  #wantsToSkip = false;
  #picked = null;
  #hintOnItsWay = null;
  #otherTabs;
  #fail;

  /** `again(setup)` starts another game. `fail(error)` deals with whatever is not about a move. */
  constructor(id, state, options, { again, fail }) {
    this.id = id;
    this.state = state;
    this.again = again;
    this.titles = ["", ...state.setup.opponents.map((key) => opponentTitle(key, options))];
    this.#fail = fail;
    this.#otherTabs = new BroadcastChannel(`game ${id}`);
    this.#otherTabs.onmessage = () => this.catchUp();
  }

  /** Shows the game, after acting out its first `steps` if it is new. */
  open(steps) {
    if (steps) this.#exclusively(() => this.#actOut({ steps, state: this.state }));
    else this.#jumpTo(this.state);
  }

  close() {
    this.#isClosed = true;
    this.#otherTabs.close();
    closeSheet();
    clearAdvice();
  }

  /** A review or a download would give away a hand whose end is still being acted out. */
  get canLookBack() {
    return !this.#isBusy && this.state.finished_hands > 0;
  }

  // Showing the game

  #drawControls() {
    byId("table").dataset.waitingFor = this.#isBusy ? "others" : waitingFor(this.state);
    drawControls(this.state, this.#isBusy ? null : this.state.choices, this.#picked);
  }

  #drawTable() {
    const { state, titles } = this;
    this.shownTurns = state.history;
    drawTable({ state, titles, table: state.table, shown: state.showdown?.rows });
  }

  /** With `isUnasked`, another window made the moves, so the next Enter here was meant for something else. */
  #jumpTo(state, { isUnasked = false } = {}) {
    this.state = state;
    this.#picked = null;
    closeSheet();
    clearAdvice();
    restFocus();
    this.#drawTable();
    this.#drawControls();
    invite(state);
    if (state.outcome) openWinner(this);
    else if (state.showdown) openShowdown(this, { focusPrimary: !isUnasked });
  }

  /** Waits while the Menu is open, and then says whether there is still something to act out. */
  async #mayGoOn() {
    await untilSheetCloses();
    return !this.#isClosed && !this.#wantsToSkip;
  }

  async #actOut({ steps, state }) {
    this.state = state;
    const onDrawn = (table) => {
      this.shownTurns = state.history.slice(0, table.turns);
      this.#drawControls();
    };
    await playSteps(steps, { state, titles: this.titles }, { mayGoOn: () => this.#mayGoOn(), onDrawn });
    if (!(await this.#mayGoOn())) return;
    this.#drawTable();
    const wasSkipped = steps.length === 0;
    if (state.showdown && !wasSkipped) {
      prompt(state.showdown.headline);
      await reveal();
      if (!(await this.#mayGoOn())) return;
    }
    // A player who has tabbed to some control may be about to press Enter on it.
    const mayTakeFocus = focusIsResting();
    this.#isBusy = false;
    this.#drawControls();
    invite(state);
    if (wasSkipped) openWinner(this);
    else if (state.showdown) openShowdown(this, { focusPrimary: mayTakeFocus });
  }

  /** Stops inviting a move while the server is slow to answer the last one. */
  showDelay(isOverdue) {
    this.#isOverdue = isOverdue;
    if (!isOverdue || !this.#isBusy) return;
    this.#drawControls();
    prompt("Waiting for the server…");
  }

  // Making moves

  /** Runs one exchange with the server, and what it sets off. No other move can be made meanwhile. */
  async #exclusively(work) {
    this.#isBusy = true;
    this.#picked = null;
    byId("table").dataset.waitingFor = "others";
    closeSheet();
    clearAdvice();
    restFocus();
    try {
      await work();
    } catch (error) {
      this.#isBusy = false;
      if (this.#isClosed) return;
      this.#drawControls();
      invite(this.state);
      this.#explain(error);
    }
    this.#isBusy = false;
    if (this.#wantsToSkip && !this.#isClosed) {
      this.#wantsToSkip = false;
      this.skip();
    }
  }

  #explain(error) {
    if (error.state) {
      this.#jumpTo(error.state, { isUnasked: true });
      // A repeated move is stale because its first attempt got through after all.
      if (!error.wasRepeated) refusal("This game had moved on in another window. This is where it stands now.");
    } else if (error.status === 400) {
      refusal(error.message);
    } else {
      this.#fail(error);
    }
  }

  #refuse(reason, control) {
    refusal(reason);
    if (control) shake(control);
  }

  /** The reason against a move, or null. It is empty for the instant that the player's last move is on its way. */
  #whyNot(move) {
    if (!byId("hand").firstChild) return "You are out of this game.";
    if (this.#isBusy) {
      if (this.#isOverdue) return "The server has not answered your last move yet.";
      return byId("opponents").querySelector(".moving") ? "It is not your turn yet." : "";
    }
    if (!this.state.choices) return "This hand is over.";
    return this.state.choices[move]?.why_not ?? null;
  }

  /** If the move is not allowed, it says why. With null for a move, it asks only whether it is the player's turn. */
  #allows(move, control) {
    const reason = this.#whyNot(move);
    if (reason) this.#refuse(reason, control);
    return reason === null;
  }

  send(move, control) {
    const isBetweenHands = move === "next" || move === "skip";
    const isAllowed = isBetweenHands ? !this.#isBusy : this.#allows(move, control);
    if (!isAllowed) return;
    this.#exclusively(async () => {
      const answer = await api.move(this.id, this.state.counter, move);
      if (this.#isClosed) return;
      banner("");
      this.#otherTabs.postMessage("moved");
      await this.#actOut(answer);
    });
  }

  #pick(card) {
    this.#picked = card;
    this.#drawControls();
    const text = `Tap the ${cardSymbol(card)} again, or Discard, to throw it.`;
    prompt(text);
    announce(`That leaves ${this.state.choices[`throw ${card}`].leaves}. ${text}`);
  }

  /** The first tap picks a card, and the second discards it. */
  tapCard(card) {
    if (card === this.#picked) this.send(`throw ${card}`);
    else if (this.#allows(`throw ${card}`, handButton(card))) this.#pick(card);
  }

  async discard() {
    // Discard straight after Hint means the card that the Hint is about to pick.
    if (this.#hintOnItsWay && !(await this.#hintOnItsWay)) return;
    const control = byId("discard");
    if (!this.#allows(null, control)) return;
    const { drawn, cards } = this.state.table.own;
    if (this.#picked) this.send(`throw ${this.#picked}`);
    else if (drawn) this.#refuse("Pick a card first.", control);
    else this.#refuse(this.#whyNot(`throw ${cards[0]}`), control);
  }

  /** Skips to the end of the game, and cuts short a hand that is being acted out. */
  skip() {
    if (this.#isBusy) {
      this.#wantsToSkip = true;
    } else if (this.state.outcome) {
      this.#jumpTo(this.state);
    } else {
      prompt("Playing the rest of the game…");
      this.send("skip");
    }
  }

  // Asking without moving

  /** Uses the answer to a request, unless the game has moved on meanwhile. It returns whether it did. */
  async #ask(request, use) {
    const { state } = this;
    const isCurrent = () => !this.#isClosed && !this.#isBusy && this.state === state;
    try {
      const answer = await request;
      if (!isCurrent()) return false;
      use(answer);
      return true;
    } catch (error) {
      if (isCurrent()) this.#explain(error);
      return false;
    }
  }

  async hint() {
    if (this.#hintOnItsWay || !this.#allows(null, byId("hint"))) return;
    refusal("");
    const pickedBefore = this.#picked;
    const focusedBefore = document.activeElement;
    this.#hintOnItsWay = this.#ask(api.hint(this.id, this.state.counter), (advice) => {
      const marked = showAdvice(advice);
      // What the player did while waiting stands. And a second Enter on the Hint button must not make the move.
      if (marked.dataset.card && this.#picked === pickedBefore) this.#pick(marked.dataset.card);
      if (document.activeElement === focusedBefore && focusedBefore !== byId("hint")) marked.focus();
    });
    await this.#hintOnItsWay;
    this.#hintOnItsWay = null;
  }

  /** `hand` is null for the whole game. `back` reopens what the player came from. */
  review(hand, back) {
    const download = () => this.download();
    this.#ask(api.review(this.id, hand), (review) => {
      openReview(review, hand, { luck: luckSection(() => api.luck(this.id, hand)), back, download });
    });
  }

  download() {
    this.#ask(api.records(this.id), (text) => {
      const href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
      el("a", { href, download: `scatlab-game-${this.id.slice(0, 6)}.jsonl` }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
    });
  }

  /** Takes up any moves made in another tab. */
  catchUp() {
    if (this.#isBusy) return;
    this.#ask(api.game(this.id), ({ state }) => {
      if (state.counter > this.state.counter) this.#jumpTo(state, { isUnasked: true });
    });
  }
}
