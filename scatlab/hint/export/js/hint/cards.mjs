// A card is the number rank * 4 + suit, from 0 for the two of clubs to 51 for the ace of spades.

import { HintError, refuse, shown } from "./values.mjs";

const RANKS = "23456789TJQKA";
const SUITS = "CDHS";
const SYMBOLS = "♣♦♥♠♧♢♡♤";
const VALUES = [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11];

export const DECK = Array.from({ length: 52 }, (_, card) => card);
export const EVERY_SUIT = [0, 1, 2, 3];

export const rankOf = (card) => card >> 2;
export const suitOf = (card) => card & 3;
export const valueOf = (card) => VALUES[rankOf(card)];
export const totalOf = (cards) => cards.reduce((total, card) => total + valueOf(card), 0);
export const inSuit = (cards, suit) => cards.filter((card) => suitOf(card) === suit);

export const cardName = (card) => RANKS[rankOf(card)] + SUITS[suitOf(card)];
export const symbol = (card) => RANKS[rankOf(card)].replace("T", "10") + SYMBOLS[suitOf(card)];

const BY_NAME = new Map(DECK.map((card) => [cardName(card), card]));

/** Reads `AS`, `10d`, `A♠` and the like. */
export function parseCard(text) {
  const name = (typeof text === "string" ? text : "")
    .replace(/[\ufe0e\ufe0f]/g, "")
    .replace(/[♣♦♥♠♧♢♡♤]/g, (suit) => SUITS[SYMBOLS.indexOf(suit) % 4])
    .trim()
    .toUpperCase()
    .replace("10", "T");
  if (BY_NAME.has(name)) return BY_NAME.get(name);
  throw new HintError(`${shown(text)} is not a card: write the rank and then the suit, like AS, 10d or 4♥`);
}

/** Reads a list of cards, or one text of cards split by spaces or commas. */
export function parseCards(cards) {
  const list = typeof cards === "string" ? (cards.match(/[^\s,]+/g) ?? []) : cards;
  if (!Array.isArray(list)) refuse(`${shown(cards)} is not a list of cards`);
  return Array.from(list, parseCard);
}

// An answer scores some 500 hands, so this makes no arrays and few calls.
// Two cards have the same rank if `a ^ b` is under 4, and the same suit if its two lowest bits are 0.
function scoreOf(a, b, c, trips) {
  if (trips !== "none" && (a ^ b) < 4 && (b ^ c) < 4) return trips;
  const second = VALUES[b >> 2];
  const third = VALUES[c >> 2];
  const inFirstSuit = VALUES[a >> 2] + ((a ^ b) & 3 ? 0 : second) + ((a ^ c) & 3 ? 0 : third);
  const inSecondSuit = second + ((b ^ c) & 3 ? 0 : third);
  return Math.max(inFirstSuit, inSecondSuit, third);
}

/** The best total in one suit, or `trips` for three of a kind unless that is "none". */
export const score = ([a, b, c], trips) => scoreOf(a, b, c, trips);

/** The highest score after swapping a card into the hand. */
export function scoreWith([a, b, c], card, trips) {
  return Math.max(scoreOf(a, b, card, trips), scoreOf(a, c, card, trips), scoreOf(b, c, card, trips));
}
