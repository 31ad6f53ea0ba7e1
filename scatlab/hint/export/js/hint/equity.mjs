// The table of chances: who will win the game, from the lives between hands and the order of play.

import { MODEL } from "./model.mjs";

const { by_lives: BY_LIVES, by_own_lives: BY_OWN_LIVES, by_order: BY_ORDER } = MODEL.equity;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** The seats that are in, from the one after the dealer. */
const circle = ({ lives, dealer }) =>
  lives.map((_, step) => (dealer + 1 + step) % lives.length).filter((seat) => lives[seat] > 0);

/** The chance once the hand has cost the seat to move, one `other` seat, and each of the rest, so many lives. */
export function chanceIf(position, ownLoss, other, otherLoss, restLoss) {
  const own = position.seat;
  const left = (seat) => position.lives[seat] - (seat === own ? ownLoss : seat === other ? otherLoss : restLoss);
  if (left(own) <= 0) return 0;
  const seats = circle(position).filter((seat) => left(seat) > 0);
  const players = seats.length;
  // The first who is left deals the next hand, and so plays last.
  const strengths = seats.map(
    (seat, place) =>
      (seat === own ? BY_OWN_LIVES : BY_LIVES)[players][left(seat)] *
      BY_ORDER[players][(place + players - 1) % players],
  );
  return strengths[seats.indexOf(own)] / sum(strengths);
}

/** The chance by the lives alone, and the stake, which is what one life is worth to the seat to move. */
export function chanceAndStake({ lives, players, seat }) {
  const own = BY_OWN_LIVES[players][lives[seat]];
  const poorer = BY_OWN_LIVES[players][lives[seat] - 1];
  const total = sum(lives.map((count, other) => (other === seat ? own : BY_LIVES[players][count])));
  return [own / total, own / total - poorer / (total - own + poorer)];
}

/** The chance of winning the game after each outcome of the hand, in the order of the network's outputs. */
export function outcomePrices(position) {
  const { seat, rules } = position;
  const penalty = rules.knock_penalty;
  const next = position.seatAfter(seat);
  const knocker = position.knocker ?? next;
  const price = (...losses) => chanceIf(position, ...losses);
  const others = circle(position).filter((other) => ![seat, next, knocker].includes(other));
  const total = sum(others.map((other) => price(0, other, 1, 0)));
  const nextLoses = price(0, next, 1, 0);
  return [
    nextLoses,
    others.length ? total / others.length : price(0, null, 0, 0),
    price(0, knocker, penalty, 0),
    rules.thirty_one === "lowest"
      ? (nextLoses + total) / (1 + others.length)
      : price(0, position.knocker, rules.thirty_one === "knocker_pays" ? penalty : 1, 1),
    price(1, null, 0, 0),
    price(penalty, null, 0, 0),
    price(1, next, 0, 1),
    price(1, position.seatAfter(next), 0, 1),
  ];
}
