// A user's JavaScript agent, for the benchmark to seat. By the default rules it plays just as `threshold:knock=25` does.

const RANKS = "23456789TJQKA";
const SUITS = "CDHS";
const VALUES = [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11];

const number = (card) => RANKS.indexOf(card[0]) * 4 + SUITS.indexOf(card[1]);

function score(cards) {
  if (cards.every((card) => card >> 2 === cards[0] >> 2)) return 30;
  const totals = [0, 0, 0, 0];
  for (const card of cards) totals[card & 3] += VALUES[card >> 2];
  return Math.max(...totals);
}

export function threshold({ hand, drawn, turns, upcard }, { knock = 25 }) {
  const names = [...hand, drawn?.card ?? turns.findLast((turn) => turn.throw)?.throw ?? upcard];
  const cards = names.map(number);
  const kept = cards.map((thrown) => score(cards.filter((card) => card !== thrown)));
  if (!drawn) {
    if (kept[3] >= knock && turns.every((turn) => turn.action !== "knock")) return "knock";
    return Math.max(...kept) > kept[3] ? "take" : "stock";
  }
  const worths = cards.map((card, place) => 128 * kept[place] - card).slice(0, drawn.action === "stock" ? 4 : 3);
  return `throw ${names[worths.indexOf(Math.max(...worths))]}`;
}
