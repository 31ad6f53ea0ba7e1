// The part of the form that chooses the number of players and each opponent.

import { byId, el, fill } from "./dom.js";
import { segments } from "./fields.js";
import { avatar } from "./people.js";

const DEFAULT_PLAYERS = 4;

function opponentSelect(offers, attributes, chosen) {
  const option = ({ key, title, meaning }) =>
    el("option", { value: key, title: meaning, selected: key === chosen }, title);
  const group = (label) => el("optgroup", { label }, offers.filter((offer) => offer.group === label).map(option));
  const labels = new Set(offers.map((offer) => offer.group));
  return el("select", attributes, [...labels].map(group));
}

export class OpponentFields {
  #options;
  #players;
  #seats; // every opponent chosen so far, also those of seats that the table has no room for just now
  #meaning = el("small", { class: "meaning", "aria-live": "polite" });

  /** `kept` is what `toKeep` gave at the last visit, if there was one. */
  constructor(options, kept) {
    const isOffered = (key) => options.opponents.some((offer) => offer.key === key);
    this.#options = options;
    this.#seats = (kept.opponents ?? []).map((key) => (isOffered(key) ? key : options.default_opponent));
    this.#players = kept.players ?? (kept.opponents ? kept.opponents.length + 1 : DEFAULT_PLAYERS);
    this.#drawCounts();
    this.#drawSeats();
  }

  get chosen() {
    return this.#seats.slice(0, this.#players - 1);
  }

  get toKeep() {
    return { players: this.#players, opponents: this.#seats };
  }

  /** An opponent who has the player's name goes by another, here as at the table. */
  showNames() {
    const own = byId("name").value.normalize("NFKC").trim().toLowerCase();
    const { opponent_names: names, spare_names: spares } = this.#options;
    byId("opponent-fields")
      .querySelectorAll(".opponent-name")
      .forEach((tag, place) => {
        tag.textContent = names[place].toLowerCase() === own ? spares[place] : names[place];
      });
  }

  #drawCounts() {
    const [fewest, most] = this.#options.players;
    const counts = Array.from({ length: most - fewest + 1 }, (_, place) => fewest + place);
    const choose = (players) => {
      this.#players = players;
      this.#drawSeats();
    };
    fill(byId("players"), segments("players", counts, this.#players, choose));
  }

  #explain(key) {
    const offer = this.#options.opponents.find((offer) => offer.key === key);
    this.#meaning.textContent = `${offer.title}: ${offer.meaning}`;
  }

  #seatRow(key, place) {
    const change = ({ target }) => {
      this.#seats[place] = target.value;
      this.#explain(target.value);
      if (byId("all-opponents")) byId("all-opponents").value = "";
    };
    const select = opponentSelect(this.#options.opponents, { name: "opponent", change }, key);
    return el("label", { class: "opponent" }, avatar(place + 1), el("span", { class: "opponent-name" }), select);
  }

  #setAllRow() {
    const change = ({ target }) => {
      this.#seats.fill(target.value);
      this.#explain(target.value);
      for (const select of document.getElementsByName("opponent")) select.value = target.value;
    };
    const select = opponentSelect(this.#options.opponents, { id: "all-opponents", change }, null);
    select.prepend(el("option", { value: "", disabled: true, selected: true }, "Choose…"));
    return el("label", { class: "opponent all" }, el("span", {}, "Set all to"), select);
  }

  #drawSeats() {
    // A seat that was never shown before starts like its neighbour.
    while (this.#seats.length < this.#players - 1) {
      this.#seats.push(this.#seats.at(-1) ?? this.#options.default_opponent);
    }
    const rows = this.chosen.map((key, place) => this.#seatRow(key, place));
    fill(byId("opponent-fields"), rows, this.#players > 2 && this.#setAllRow(), this.#meaning);
    this.showNames();
    this.#explain(this.#seats[0]);
  }
}
