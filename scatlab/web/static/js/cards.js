// Drawing cards and naming them. A card is its two-letter code, or null when it is face down.

import { classes, el, svg, unseen } from "./dom.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const SUIT_BY_SYMBOL = Object.fromEntries(Object.entries(SUITS).map(([suit, [symbol]]) => [symbol, suit]));
const RANK_NAMES = { A: "ace", K: "king", Q: "queen", J: "jack", T: "10" };
const CARD_IN_TEXT = /((?:10|[2-9JQKA])[♣♦♥♠])/;

// Where the pips of each rank go on a card of 100 by 140.
const pairs = (...rows) =>
  rows.flatMap((y) => [
    [35, y],
    [65, y],
  ]);
const centred = (...rows) => rows.map((y) => [50, y]);
const PIPS = {
  2: centred(32, 108),
  3: centred(32, 70, 108),
  4: pairs(32, 108),
  5: [...pairs(32, 108), ...centred(70)],
  6: pairs(32, 70, 108),
  7: [...pairs(32, 70, 108), ...centred(51)],
  8: [...pairs(32, 70, 108), ...centred(51, 89)],
  9: [...pairs(29, 56, 84, 111), ...centred(70)],
  T: [...pairs(29, 56, 84, 111), ...centred(42.5, 97.5)],
};

/** Adds the drawings that cards and icons refer to. */
export async function loadArt() {
  for (const file of ["art.svg", "faces.svg"]) {
    const text = await (await fetch(file)).text();
    document.body.append(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
  }
}

const rankText = (rank) => (rank === "T" ? "10" : rank);
const colour = (suit) => (suit === "H" || suit === "D" ? "red" : "black");
const pip = (suit, x, y, size, upsideDown = false) =>
  svg("use", { href: `#suit-${suit}`, transform: `translate(${x} ${y}) scale(${upsideDown ? -size : size})` });
const bothWaysUp = (draw) => [svg("g", {}, draw()), svg("g", { transform: "rotate(180 50 70)" }, draw())];

/** The rank as it stands in a corner. */
function index(rank, x, y, size, widthOfTen) {
  const squeeze = rank === "T" ? { textLength: widthOfTen, lengthAdjust: "spacingAndGlyphs" } : {};
  return svg("text", { x, y, "font-size": size, ...squeeze }, rankText(rank));
}

function centre(rank, suit) {
  if (rank === "A") return [svg("circle", { class: "ring", cx: 50, cy: 70, r: 31 }), pip(suit, 50, 70, 2.1)];
  if (rank in PIPS) {
    const size = PIPS[rank].length > 8 ? 0.86 : 0.98;
    return PIPS[rank].map(([x, y]) => pip(suit, x, y, size, y > 70));
  }
  return [
    svg("rect", { class: "frame", x: 23, y: 13, width: 54, height: 114, rx: 3 }),
    bothWaysUp(() => [svg("use", { class: "court", href: `#court-${rank}` }), pip(suit, 30.5, 22, 0.5)]),
  ];
}

/** `face(rank, suit)` draws a card that is face up. */
function cardPicture(card, kind, face) {
  const attributes = { viewBox: "0 0 100 140", "aria-hidden": "true", "data-card": card };
  const picture = card ? face(...card) : svg("use", { href: "#card-back" });
  return svg("svg", { class: classes("card", kind, card && colour(card[1])), ...attributes }, picture);
}

export const fullCard = (card) =>
  cardPicture(card, "full", (rank, suit) => [
    centre(rank, suit),
    bothWaysUp(() => [index(rank, 12.5, 23, 22, 19), pip(suit, 12.5, 34, 0.66)]),
  ]);

/** Only a rank and a suit, large enough to read on a small card. */
export const smallCard = (card) =>
  cardPicture(card, "small", (rank, suit) => [index(rank, 50, 59, 64, 72), pip(suit, 50, 102, 2.6)]);

export const icon = (name, kind = "") =>
  svg(
    "svg",
    { class: `icon ${kind}`, viewBox: "-11 -11 22 22", "aria-hidden": "true" },
    svg("use", { href: `#${name}` }),
  );

export const cardName = ([rank, suit]) => `${RANK_NAMES[rank] ?? rank} of ${SUITS[suit][1]}`;

export const cardSymbol = ([rank, suit]) => rankText(rank) + SUITS[suit][0];

/** A row of cards that a screen reader reads as one picture. Cards left out of `counting` are dimmed. */
export function cardRow(cards, { draw = smallCard, counting = cards } = {}) {
  const pictures = cards.map((card) => el("span", { class: counting.includes(card) ? null : "idle" }, draw(card)));
  return el("span", { class: "card-row", role: "img", "aria-label": cards.map(cardName).join(", ") }, pictures);
}

const fromSymbol = (symbol) => symbol.slice(0, -1).replace("10", "T") + SUIT_BY_SYMBOL[symbol.at(-1)];
// Splitting on a captured pattern puts each card at an odd place.
const withCards = (text, convert) =>
  text.split(CARD_IN_TEXT).map((part, place) => (place % 2 ? convert(fromSymbol(part)) : part));

/** A sentence with "9♠" spelt out. */
export const spoken = (text) => withCards(text, cardName).join("");

/** A sentence with each card in it coloured for the eye and spelt out for the ear. */
export const rich = (text) =>
  withCards(text, (card) =>
    el(
      "span",
      { class: `card-word ${colour(card[1])}` },
      el("span", { "aria-hidden": "true" }, rankText(card[0]), icon(`suit-${card[1]}`)),
      unseen(cardName(card)),
    ),
  );
