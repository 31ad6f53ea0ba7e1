// The list of saved games in the lobby.

import { button, byId, el, fill } from "./dom.js";
import { livesText, nameTag } from "./people.js";

const FINISHED_SHOWN = 5;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function row({ id, name, players, number, lives, result, played_at: playedAt }, remove) {
  const discard = button("Delete", () => {
    // A game in progress takes a second tap.
    if (result || discard.classList.contains("danger")) return remove(id);
    discard.classList.add("danger");
    discard.textContent = "Really delete?";
  });
  const standing = result ?? `Hand ${number}, ${livesText(lives)}`;
  return el(
    "li",
    {},
    el(
      "span",
      { class: "about" },
      el("b", {}, standing),
      el("small", {}, nameTag(name), ` · ${players} players · ${when.format(playedAt * 1000)}`),
    ),
    el("a", { class: result ? "button" : "button primary", href: `#game=${id}` }, result ? "Open" : "Resume"),
    discard,
  );
}

export function drawSavedGames({ games, problems }, remove) {
  const listed = [
    ...games.filter((game) => !game.result),
    ...games.filter((game) => game.result).slice(0, FINISHED_SHOWN),
  ];
  fill(
    byId("saved-games"),
    listed.map((game) => row(game, remove)),
    problems.map((problem) => el("li", { class: "error" }, problem)),
  );
  byId("saved").hidden = !listed.length && !problems.length;
}
