// Keeps a tap or a key from landing on a control that the player did not choose.
//
// After each move the focus rests on the group of piles, where Enter does nothing and Tab reaches the stock. The game
// moves it on only from there, so it never takes the focus away from where the player has put it.

import { byId } from "./dom.js";

const DOUBLE_PRESS_MS = 500;
const PRESSING_KEYS = ["Enter", " "];

export const restFocus = () => byId("piles").focus({ preventScroll: true });

export const focusIsResting = () => [byId("piles"), document.body].includes(document.activeElement);

export function offerFocus(control) {
  if (focusIsResting()) control.focus({ preventScroll: true });
}

/** A card takes both halves of a double tap: the first picks it, and the second throws it. */
const takesOneTap = (target) => target.closest("button, a") && !target.closest("#hand");

function dropSecondTap(event) {
  if (event.detail < 2 || !takesOneTap(event.target)) return;
  event.stopPropagation();
  event.preventDefault();
}

let lastPress = null;

function dropSecondPress(event) {
  const { key, target } = event;
  if (!PRESSING_KEYS.includes(key)) {
    lastPress = null;
    return;
  }
  // With no other key in between, a new target means that the page has moved the focus.
  const isSecond = lastPress && lastPress.target !== target && performance.now() - lastPress.time < DOUBLE_PRESS_MS;
  const isHeldDown = event.repeat && target.closest("button, a");
  if (isHeldDown || (isSecond && takesOneTap(target))) event.preventDefault();
  else lastPress = { target, time: performance.now() };
}

/** The second half of a double tap, or of Enter pressed twice, would land on whatever the first half brought up. */
export function dropDoubledInput() {
  document.addEventListener("click", dropSecondTap, { capture: true });
  document.addEventListener("keydown", dropSecondPress, { capture: true });
}
