// The menu at the table: settings, the house rules, the turns so far, and ways out. The game waits while it is open.

import { rich } from "./cards.js";
import { button, el } from "./dom.js";
import { labelledRow, segments, switchControl } from "./fields.js";
import { SPEEDS, speed } from "./motion.js";
import { preference, remember } from "./preferences.js";
import { closeSheet, openSheet } from "./sheet.js";

function settings() {
  const speeds = segments("speed", Object.keys(SPEEDS), speed(), (value) => remember("speed", value));
  const shortcuts = switchControl({
    checked: preference("shortcuts") !== false,
    change: ({ target }) => remember("shortcuts", target.checked),
  });
  return [
    el("fieldset", {}, el("legend", {}, "Speed of play"), el("div", { class: "segments" }, speeds)),
    labelledRow("Keyboard shortcuts", "Play with single keys, which How to play lists.", shortcuts),
  ];
}

function list(tag, id, lines, ifEmpty) {
  if (!lines.length) return el("p", { id }, ifEmpty);
  const items = lines.map((line) => el("li", {}, rich(line)));
  return el(tag, { id }, items);
}

export function openMenu(game) {
  openSheet({
    kind: "menu",
    title: "Menu",
    body: [
      settings(),
      el("h3", {}, "House rules"),
      list("ul", "house-rules", game.state.house_rules, "This game has the standard rules."),
      el("h3", {}, "Turns of this hand"),
      list("ol", "history", game.shownTurns, "Nobody has finished a turn yet."),
    ],
    actions: [
      game.canLookBack && [
        button("Review the game", () => game.review(null, () => openMenu(game))),
        button("Download", () => game.download()),
      ],
      el("a", { class: "button", href: "#new" }, "New game"),
      button("Play on", closeSheet, "primary"),
    ],
  });
}
