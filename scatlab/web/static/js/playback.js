// Acts out the server's steps, one at a time: the deal, and what each seat took and threw.
// The player never waits for a card to land before their own move.

import { drawTable, handButton, handButtons, seatElement, topOf } from "./board.js";
import { byId } from "./dom.js";
import { announce, prompt } from "./messages.js";
import { fly, pause, placeOf, rap, turnOver } from "./motion.js";
import { PLAYER } from "./people.js";

const THINKING_MS = 260;
const opponentCards = (seat) => [...seatElement(seat).querySelectorAll(".card")];

/** Where a seat holds a card. A hidden card is shown as the first of an opponent's. */
function heldAt(seat, card) {
  if (seat === PLAYER) return handButton(card).firstChild;
  return opponentCards(seat).find((picture) => picture.dataset.card === card) ?? opponentCards(seat)[0];
}

async function deal({ table }, draw) {
  draw();
  const stock = placeOf(topOf("stock"));
  const hands = table.seats.map((_, seat) => (seat === PLAYER ? handButtons() : opponentCards(seat)));
  const order = [0, 1, 2].flatMap((round) => hands.map((cards) => cards[round])).filter(Boolean);
  const gap = 600 / order.length;
  await Promise.all([
    ...order.map((target, place) => fly(null, stock, target, place * gap)),
    fly(table.pile[0], stock, topOf("take"), 650),
  ]);
}

async function pickUp({ kind, seat, card }, draw) {
  const from = placeOf(topOf(kind));
  draw();
  const flight = fly(card, from, heldAt(seat, card));
  if (seat !== PLAYER) await Promise.all([flight, pause(kind === "take" ? 620 : 460)]);
}

async function discard({ seat, card, table }, draw) {
  const from = placeOf(heldAt(seat, card));
  draw();
  const flight = fly(card, from, topOf("take"));
  if (table.turn !== PLAYER) await Promise.all([flight, pause(340)]);
}

async function knock({ seat }, draw) {
  draw();
  await Promise.all([rap(seatElement(seat).firstChild), pause(1000)]);
}

async function pat(step, draw) {
  draw();
  await pause(600);
}

const ACTS = { deal, stock: pickUp, take: pickUp, throw: discard, knock, pat };

/**
 * `scene` is as for `drawTable`, less the table. Each step waits for `mayGoOn()`, and the rest are left out if that
 * gives false. `onDrawn(table)` is called whenever the table has been drawn.
 */
export async function playSteps(steps, scene, { mayGoOn, onDrawn }) {
  for (const step of steps) {
    const startsTurn = step.kind !== "throw" && step.kind !== "deal";
    if (startsTurn && step.seat !== PLAYER) await pause(THINKING_MS);
    if (!(await mayGoOn())) return;
    announce(step.kind === "deal" ? `Hand ${step.table.number}. ${step.text}` : step.text);
    prompt(step.text);
    await ACTS[step.kind](step, () => {
      drawTable({ ...scene, table: step.table });
      onDrawn(step.table);
    });
  }
}

/** Turns the opponents' cards over, once they are drawn face up, and gives the player a moment to look. */
export async function reveal() {
  const cards = byId("opponents").querySelectorAll(".card");
  cards.forEach((card, place) => turnOver(card, place * 25));
  await pause(1400);
}
