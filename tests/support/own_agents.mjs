// `threshold` as a user would write it in JavaScript, from the position alone.

const RANKS = "23456789TJQKA";
const SUITS = "CDHS";

const order = (card) => RANKS.indexOf(card[0]) * 4 + SUITS.indexOf(card[1]);
const value = (card) => (card[0] === "A" ? 11 : Math.min(10, RANKS.indexOf(card[0]) + 2));

function score(cards, rules) {
  if (rules.trips !== "none" && cards.every((card) => card[0] === cards[0][0])) return rules.trips;
  const totals = { C: 0, D: 0, H: 0, S: 0 };
  for (const card of cards) totals[card[1]] += value(card);
  return Math.max(totals.C, totals.D, totals.H, totals.S);
}

export function threshold({ hand, drawn, turns, upcard, seat, rules }, { knock = 27 }) {
  const top = turns.findLast((turn) => turn.throw)?.throw ?? upcard;
  const cards = [...hand, drawn?.card ?? top];
  const kept = (thrown) => score(cards.filter((card) => card !== thrown), rules);
  if (drawn) {
    const mayThrowBack = rules.throw_back === "any" || rules.throw_back === drawn.action;
    const throws = mayThrowBack ? [...cards] : hand;
    return `throw ${throws.sort((a, b) => kept(b) - kept(a) || order(a) - order(b))[0]}`;
  }
  const now = score(hand, rules);
  const hasKnocker = turns.some((turn) => turn.action === "knock");
  const hasPlayed = turns.some((turn) => turn.seat === seat);
  if (!hasKnocker && (rules.first_round_knock || hasPlayed) && now >= Math.max(knock, rules.min_knock)) return "knock";
  if (hand.some((card) => kept(card) > now)) return { move: "take" };
  return hasKnocker && rules.pat && rules.throw_back === "none" ? "pat" : "stock";
}
