// Turns taps and keys into calls on the game.

import { handButtons } from "./board.js";
import { byId } from "./dom.js";
import { openMenu } from "./menu.js";
import { preference } from "./preferences.js";
import { sheetIsOpen } from "./sheet.js";

function shortcut(key) {
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (control) => control.getAttribute("aria-keyshortcuts") === key.toUpperCase(),
  );
  return control ?? handButtons()[Number(key) - 1];
}

function moveAlong(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const row = [...(event.target.closest("#hand, .piles, .controls")?.querySelectorAll("button:not([hidden])") ?? [])];
  if (step && row.length) row.at((row.indexOf(event.target) + step) % row.length).focus();
}

/** `current()` gives the game on show, if there is one. */
export function connectControls(current) {
  // The second half of a double tap would land on whatever the first half brought up. Only a card takes both.
  const dropSecondTap = (event) => {
    if (event.detail < 2 || event.target.closest("#hand") || !event.target.closest("button, a")) return;
    event.stopPropagation();
    event.preventDefault();
  };
  document.addEventListener("click", dropSecondTap, { capture: true });

  for (const control of document.querySelectorAll("[data-move]")) {
    control.onclick = () => current().send(control.dataset.move, control);
  }
  byId("hand").onclick = ({ target }) => {
    const card = target.closest("button")?.dataset.card;
    if (card) current().tapCard(card);
  };
  byId("discard").onclick = () => current().discard();
  byId("hint").onclick = () => current().hint();
  byId("skip").onclick = () => current().skip();
  byId("result").onclick = () => current().showResult();
  byId("menu").onclick = () => openMenu(current());

  document.addEventListener("keydown", (event) => {
    // A key held down would play on by itself, since the focus follows the game.
    if (event.repeat && event.key === "Enter") return event.preventDefault();
    if (!current() || sheetIsOpen() || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    moveAlong(event);
    const control = preference("shortcuts") !== false && shortcut(event.key);
    if (!control || control.hidden) return;
    control.focus();
    control.click();
  });
  document.addEventListener("visibilitychange", () => document.hidden || current()?.catchUp());
}
