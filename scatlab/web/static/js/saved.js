// The list of saved games in the lobby.

import { button, byId, el, fill, ordinal, plural } from "./dom.js";
import { livesText, nameTag, opponentTitle } from "./people.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Such as "2 × Easy, Tips". */
function opponentsInWords(keys, options) {
  const counted = [...new Set(keys)].map((key) => {
    const count = keys.filter((other) => other === key).length;
    const title = opponentTitle(key, options);
    return count > 1 ? `${count} × ${title}` : title;
  });
  return counted.join(", ");
}

function standing({ result, place, players, number, hands_played: played, lives }) {
  if (!result) return `Hand ${number}, ${livesText(lives)}`;
  if (place === 1) return `You won in ${plural(number, "hand")}`;
  return `You came ${ordinal(place)} of ${players}, out in hand ${played}`;
}

/** A row's buttons. Delete asks first, with Keep in its place and under the focus, so a second press deletes nothing. */
function actions(link, remove) {
  const holder = el("span", { class: "actions" });
  const ask = button("Delete", () => {
    fill(holder, button("Really delete?", remove, "danger"), keep);
    keep.focus();
  });
  const keep = button("Keep", () => {
    fill(holder, link, ask);
    ask.focus();
  });
  return fill(holder, link, ask);
}

/** It takes the focus when the row above it is deleted. */
const row = (id, ...parts) => el("li", { "data-id": id, tabindex: -1 }, parts);

function gameRow(game, options, remove) {
  const about = el(
    "span",
    { class: "about" },
    el("b", {}, standing(game)),
    el("small", {}, nameTag(game.name), ` against ${opponentsInWords(game.opponents, options)}`),
    el("small", {}, game.house_rules.join(" · ") || "Standard rules"),
    el("small", {}, when.format(game.played_at * 1000)),
  );
  const href = `#game=${game.id}`;
  const link = game.result
    ? el("a", { class: "button", href }, "Open")
    : el("a", { class: "button primary", href }, "Resume");
  const buttons = actions(link, () => remove(game.id));
  return row(game.id, about, buttons);
}

function unreadableRow({ id, problem }, remove) {
  const about = el("span", { class: "about" }, el("b", {}, "Cannot be opened"), el("small", {}, problem));
  const buttons = actions(null, () => remove(id));
  return row(id, about, buttons);
}

/** Unfinished games come first. `remove(id)` deletes a game. */
export function drawSavedGames({ games, unreadable }, options, remove) {
  const unfinished = games.filter((game) => !game.result);
  const finished = games.filter((game) => game.result);
  fill(
    byId("saved-games"),
    [...unfinished, ...finished].map((game) => gameRow(game, options, remove)),
    unreadable.map((file) => unreadableRow(file, remove)),
  );
  byId("saved").hidden = !games.length && !unreadable.length;
}
