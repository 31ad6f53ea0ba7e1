/** Rank and then suit, such as "AS", "TD" or "4H". Input may also be "10d" or "A♠". */
export type Card = string;

export type Action = "stock" | "take" | "knock" | "pat";
export type Move = Action | `throw ${Card}`;
export type Level = "easy" | "medium" | "hard" | "best";

/** House rules. Give only those that differ from the default. */
export interface Rules {
  // The export lists the house rules here.
}

export interface Turn {
  seat: number;
  action: Action;
  /** The card drawn. A card from the stock may be given only for the asker's own turns. */
  card?: Card | null;
  throw?: Card | null;
}

/** What the seat to move can see. Seats count from 0. */
export interface Position {
  rules?: Rules | null;
  dealer: number;
  /** By seat, before the hand; 0 for a seat that is out. */
  lives: readonly (number | "bus")[];
  /** The card turned up after the deal. */
  upcard: Card;
  /** Every finished turn of this hand, in order. */
  turns: readonly Turn[];
  seat: number;
  /** The three cards held, without one just drawn. */
  hand: readonly Card[] | string;
  /** After a draw; the answer is then a throw. */
  drawn?: { action: "stock" | "take"; card: Card } | null;
}

export interface Option {
  move: Move;
  /** The estimated chance of winning the game after this move, from 0 to 1. */
  value: number;
  /** The chance of losing at least one life in this hand after this move. Null if the model is too old to say. */
  loses_life: number | null;
}

/** Every word of the reasons and notes, by name, as in phrases.en.json. */
export type Phrases = Readonly<Record<string, string>>;

/** What a reason was made from. Each placeholder of its sentences is a key here. */
export interface Facts {
  /** The names of the phrases that are the reason's sentences, in order. */
  sentences: string[];
  move: Move;
  /** The score of the three cards held. */
  score: number;
  /** Before a draw, the top discard; after one, the card to throw. */
  card: Card;
  [name: string]: string | number | string[];
}

export interface Answer {
  move: Move;
  reason: string;
  facts: Facts;
  /** Every legal move, best first. Below the level "best", `move` need not be the first. */
  options: Option[];
  /** Present if the model was not calibrated for this table. */
  note?: string;
}

export interface Settings {
  /** Plays an opponent, who sometimes settles for a weaker move. The default is "best". */
  level?: Level;
  /** Gives numbers from 0 up to 1, for games that can be played again. The default is Math.random. */
  random?: () => number;
  /** A whole translation of phrases.en.json. The default is English. */
  phrases?: Phrases;
}

export const englishPhrases: Phrases;

/** A position that is malformed or impossible, or a bad setting or phrase. The message names the cause. */
export class HintError extends Error {}

/** @throws {HintError} */
export function hint(position: Position, settings?: Settings): Answer;
