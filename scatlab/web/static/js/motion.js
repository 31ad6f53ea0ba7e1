// Every animation and pause, scaled by the speed setting. With reduced motion nothing moves, at any speed.

import { fullCard } from "./cards.js";
import { el } from "./dom.js";
import { preference } from "./preferences.js";

export const SPEEDS = { Slow: 1.8, Normal: 1, Fast: 0.45, Instant: 0 };
const FLIGHT_MS = 340;
const EASING = "cubic-bezier(.3, .6, .25, 1)";
const reduced = matchMedia("(prefers-reduced-motion: reduce)");

export function speed() {
  if (preference("speed") in SPEEDS) return preference("speed");
  return reduced.matches ? "Instant" : "Normal";
}

// A hidden tab's timers crawl, and nobody is watching.
const scaled = (ms) => (document.hidden ? 0 : ms * SPEEDS[speed()]);
const moving = () => !reduced.matches && scaled(1) > 0;

export async function pause(ms) {
  if (scaled(ms) > 0) await new Promise((resolve) => setTimeout(resolve, scaled(ms)));
}

async function animate(element, frames, ms, delay = 0) {
  if (!moving()) return;
  element.animate(frames, { duration: scaled(ms), delay: scaled(delay), easing: EASING, fill: "backwards" });
  await pause(ms + delay);
}

/** Where an element is, for an animation to start or end at. Finding out costs a layout, so only if things move. */
export const placeOf = (element) => (moving() ? element.getBoundingClientRect() : null);

/** A card flies from a place to `target`, which is already there and stays invisible until the card lands. */
export async function fly(card, from, target, delay = 0) {
  if (!moving() || !from) return;
  const to = placeOf(target);
  const width = Math.max(from.width, to.width);
  const at = (place) => ({
    translate: `${place.x + place.width / 2 - width / 2}px ${place.y + place.height / 2 - width * 0.7}px`,
    scale: place.width / width,
  });
  const ghost = el("div", { class: "ghost" }, fullCard(card));
  ghost.style.width = `${width}px`;
  document.body.append(ghost);
  animate(target, { opacity: [0, 0] }, FLIGHT_MS + delay);
  const flight = [
    { ...at(from), opacity: 0 },
    { opacity: 1, offset: 0.01 },
    { ...at(to), opacity: 1 },
  ];
  await animate(ghost, flight, FLIGHT_MS, delay);
  ghost.remove();
}

export function slide(element, from) {
  if (!moving() || !from) return;
  const shift = from.x - placeOf(element).x;
  if (shift) animate(element, { translate: [`${shift}px 0`, "0 0"] }, FLIGHT_MS);
}

export const turnOver = (card, delay) => animate(card, { scale: ["0 1", "1 1"] }, 260, delay);

export const rap = (element) => animate(element, { scale: [1, 1.14, 1, 1.14, 1] }, 600);

export const shake = (element) => animate(element, { translate: ["0", "-5px", "5px", "-3px", "0"] }, 300);

export function confetti(container) {
  if (!moving()) return;
  for (let piece = 0; piece < 48; piece++) {
    const scrap = el("i", { class: "confetti" });
    scrap.style.left = `${Math.random() * 100}%`;
    scrap.style.background = `hsl(${piece * 47} 85% 60%)`;
    container.append(scrap);
    const fall = {
      translate: ["0 0", `${Math.random() * 80 - 40}px 420px`],
      rotate: ["0deg", "720deg"],
      opacity: [1, 1, 0],
    };
    animate(scrap, fall, 2600, Math.random() * 900).then(() => scrap.remove());
  }
}
