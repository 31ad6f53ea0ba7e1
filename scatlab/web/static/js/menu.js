// The menu at the table: settings, the turns so far, the house rules, and ways out.

import { rich } from "./cards.js";
import { button, el } from "./dom.js";
import { labelledRow, segments, switchControl } from "./fields.js";
import { SPEEDS, speed } from "./motion.js";
import { preference, remember } from "./preferences.js";
import { closeSheet, openSheet } from "./sheet.js";

function houseRules({ options, state }) {
  const changed = options.rules.filter(({ key }) => key in state.setup.rules);
  const written = (value) => ({ true: "on", false: "off" })[value] ?? value;
  const lines = changed.map(({ key, label }) => `${label}: ${written(state.setup.rules[key])}`);
  return el("p", {}, lines.join(" · ") || "The standard rules.");
}

export function openMenu(game) {
  const { history, finished_hands: finished } = game.state;
  const shortcuts = switchControl({
    checked: preference("shortcuts") !== false,
    change: ({ target }) => remember("shortcuts", target.checked),
  });
  const speeds = segments("speed", Object.keys(SPEEDS), speed(), (value) => remember("speed", value));
  openSheet({
    kind: "menu",
    title: "Menu",
    body: [
      el("fieldset", {}, el("legend", {}, "Speed of play"), el("div", { class: "segments" }, speeds)),
      labelledRow("Keyboard shortcuts", "Single keys, as listed in How to play", shortcuts),
      el("h3", {}, "Rules of this game"),
      houseRules(game),
      el("h3", {}, "Turns of this hand"),
      history.length
        ? el(
            "ol",
            { class: "history" },
            history.map((line) => el("li", {}, rich(line))),
          )
        : el("p", {}, "None yet."),
    ],
    actions: [
      finished > 0 && [
        button("Review the game", () => game.review(null, () => openMenu(game))),
        button("Download", () => game.download()),
      ],
      el("a", { class: "button", href: "#new" }, "New game"),
      button("Play on", closeSheet, "primary"),
    ],
  });
}
