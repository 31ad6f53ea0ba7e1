// The showdown after a hand, and the winner's screen after the last.

import { cardRow, icon } from "./cards.js";
import { button, classes, el, ordinal, plural, unseen } from "./dom.js";
import { confetti } from "./motion.js";
import { PLAYER, avatar, livesBadge, nameTag } from "./people.js";
import { openSheet } from "./sheet.js";

const seatList = (rows) => el("ol", { class: "rows" }, rows);

function showdownRow(row, state) {
  return el(
    "li",
    { class: classes(row.lost && "loser", row.seat === PLAYER && "own-row") },
    avatar(row.seat),
    el("span", { class: "who" }, nameTag(state.names[row.seat]), " ", el("small", {}, row.remark)),
    cardRow(row.cards, row),
    el("b", { class: "points" }, unseen("scores "), `${row.score}`),
    el(
      "span",
      { class: "fate" },
      row.lost > 0 &&
        el("b", { role: "img", "aria-label": `loses ${plural(row.lost, "life", "lives")}` }, `−${row.lost}`),
      livesBadge(row.lives, state.full_lives),
    ),
  );
}

function onward(game) {
  const { outcome, out } = game.state;
  if (outcome) return button("Final standings", () => openWinner(game), "primary");
  if (!out) return button("Next hand", () => game.send("next"), "primary");
  return [
    button("Skip to the end", () => game.skip()),
    button("Watch the next hand", () => game.send("next"), "primary"),
  ];
}

export function openShowdown(game, { focusPrimary = true } = {}) {
  const { state } = game;
  const { showdown, table } = state;
  const review = () => game.review(table.number, () => openShowdown(game));
  openSheet({
    kind: classes("showdown", showdown.ending === "thirty_one" && "golden"),
    title: showdown.headline,
    lead: showdown.summary,
    body: seatList(showdown.rows.map((row) => showdownRow(row, state))),
    actions: [table.own && button("Review this hand", review), onward(game)],
    focusPrimary,
  });
}

function standing({ seat, place, hands }, { state, titles }) {
  return el(
    "li",
    { class: classes(seat === PLAYER && "own-row") },
    el("b", { class: "place" }, ordinal(place)),
    avatar(seat),
    el("span", { class: "who" }, nameTag(state.names[seat]), " ", el("small", {}, titles[seat])),
    el("small", {}, place === 1 ? "Last one in" : `Out in hand ${hands}`),
  );
}

export function openWinner(game) {
  const { outcome, setup, table } = game.state;
  const { place } = outcome.standings.find((row) => row.seat === PLAYER);
  const hands = plural(table.number, "hand");
  const sheet = openSheet({
    kind: "winner golden",
    above: el("div", { class: "champion" }, icon("icon-crown"), avatar(outcome.winner)),
    title: outcome.headline,
    lead: place === 1 ? `You won in ${hands}.` : `You came ${ordinal(place)} in a game of ${hands}.`,
    body: [
      seatList(outcome.standings.map((row) => standing(row, game))),
      el("p", { class: "seed" }, "Seed ", el("code", {}, setup.seed)),
    ],
    actions: [
      button("Last hand", () => openShowdown(game)),
      button("Review the game", () => game.review(null, () => openWinner(game))),
      button("Download", () => game.download()),
      button("Same cards again", () => game.again(setup)),
      el("a", { class: "button", href: "#new" }, "Change the table"),
      button("Play again", () => game.again({ ...setup, seed: null }), "primary"),
    ],
    // One Enter too many must not start another game before the standings have been seen.
    focusPrimary: false,
  });
  if (place === 1) confetti(sheet);
}
