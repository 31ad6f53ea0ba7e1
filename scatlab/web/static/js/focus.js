// Keeps a tap or a key from landing on a control that the player did not choose.
//
// After each move the focus rests on the group of piles, where Enter does nothing and Tab reaches the stock. The game
// moves it on only from there, so it never takes the focus away from where the player has put it.

import { byId } from "./dom.js";

const DOUBLE_PRESS_MS = 500;
const SAME_SPOT_PX = 32;
const PRESSING_KEYS = ["Enter", " "];

export const restFocus = () => byId("piles").focus({ preventScroll: true });

export const focusIsResting = () => [byId("piles"), document.body].includes(document.activeElement);

export function offerFocus(control) {
  if (focusIsResting()) control.focus({ preventScroll: true });
}

let lastTap = null;

const isRecent = (input) => input !== null && performance.now() - input.time < DOUBLE_PRESS_MS;

// The clock decides, since a browser's own count of clicks has a shorter patience, and starts again on a new element.
function dropSecondTap(event) {
  const { clientX: x, clientY: y } = event;
  const control = event.target.closest("button, a");
  const isByKey = event.detail === 0;
  if (isByKey) return;
  const isSecond = isRecent(lastTap) && Math.hypot(x - lastTap.x, y - lastTap.y) < SAME_SPOT_PX;
  // A card takes both halves of a double tap: the first picks it, and the second throws it.
  const isSameCard = isSecond && control === lastTap.control && control?.closest("#hand");
  if (isSecond && control && !isSameCard) {
    event.stopPropagation();
    event.preventDefault();
  } else {
    lastTap = control && { control, x, y, time: performance.now() };
  }
}

let lastPress = null;

function dropSecondPress(event) {
  const { key, target } = event;
  lastTap = null;
  if (!PRESSING_KEYS.includes(key)) {
    lastPress = null;
    return;
  }
  // With no other key in between, a new target means that the page has moved the focus.
  const isSecond = isRecent(lastPress) && lastPress.target !== target;
  if ((event.repeat || isSecond) && target.closest("button, a")) event.preventDefault();
  else lastPress = { target, time: performance.now() };
}

/** The second half of a double tap, or of Enter pressed twice, would land on whatever the first half brought up. */
export function dropDoubledInput() {
  document.addEventListener("click", dropSecondTap, { capture: true });
  document.addEventListener("keydown", dropSecondPress, { capture: true });
}
