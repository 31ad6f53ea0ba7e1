// Turns taps and keys into calls on the game.

import { handButtons } from "./board.js";
import { byId } from "./dom.js";
import { openMenu } from "./menu.js";
import { preference } from "./preferences.js";
import { openShowdown, openWinner } from "./results.js";
import { sheetIsOpen } from "./sheet.js";

const ARROW_STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/** The control that a key stands for. The keys 1 to 4 are the player's cards. */
function controlFor(key) {
  const controls = [...document.querySelectorAll("[aria-keyshortcuts]")];
  const named = controls.find((control) => control.getAttribute("aria-keyshortcuts") === key.toUpperCase());
  return named ?? handButtons()[Number(key) - 1];
}

/** An arrow key moves along the piles, the cards or the buttons, and round from one end to the other. */
function moveAlongRow({ key, target }) {
  const row = target.closest("#hand, #piles, .controls");
  if (!row || !(key in ARROW_STEPS)) return;
  const buttons = [...row.querySelectorAll("button:not([hidden])")];
  let place = buttons.indexOf(target) + ARROW_STEPS[key];
  if (target === row) place = key === "ArrowRight" ? 0 : -1;
  buttons.at(place % buttons.length)?.focus();
}

/** `current()` gives the game on show, if there is one. */
export function connectControls(current) {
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
  byId("result").onclick = () => openShowdown(current());
  byId("standings").onclick = () => openWinner(current());
  byId("menu").onclick = () => openMenu(current());

  document.addEventListener("keydown", (event) => {
    const isPlainKey = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
    if (!isPlainKey || !current() || sheetIsOpen()) return;
    moveAlongRow(event);
    if (preference("shortcuts") === false) return;
    const control = controlFor(event.key);
    if (!control || control.hidden) return;
    if (control.dataset.card) control.focus();
    control.click();
  });
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) current()?.catchUp();
  });
}
