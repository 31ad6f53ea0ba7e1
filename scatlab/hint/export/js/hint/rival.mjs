// The inputs from which the network reads one opponent's hand: the knocker's, or else the only opponent's.

import { EVERY_SUIT, inSuit, rankOf, suitOf, totalOf, valueOf } from "./cards.mjs";
import { LAYOUT } from "./model.mjs";
import { bestSuit } from "./notes.mjs";

const { ONE, ACE, LOWEST_VALUE, RECENT_DRAWS } = LAYOUT;
const { floor, max, min } = Math;
const isAce = (card) => valueOf(card) === ACE;
/** The cards that share their rank with another. */
const matching = (cards) => cards.filter((card) => cards.some((other) => other !== card && rankOf(other) === rankOf(card)));

/** `collected` is the suit that the rival is known to hold, or null. */
function describeDraw(description, draws, age, collected) {
  const { action, top, thrown } = draws[age];
  const earlier = draws.slice(age + 1, RECENT_DRAWS + 1);
  description.add({ [action === "take" ? "rival_took" : "rival_passed"]: ONE }, age, valueOf(top) - LOWEST_VALUE);
  description.add({ rival_threw: ONE }, age, valueOf(thrown) - LOWEST_VALUE);
  const signs = {
    rival_threw_top_suit: ONE * (suitOf(thrown) === suitOf(top)),
    rival_threw_suit_again: ONE * (earlier.length > 0 && suitOf(thrown) === suitOf(earlier[0].thrown)),
    rival_threw_own_suit: ONE * (suitOf(thrown) === collected),
    rival_threw_pickup: ONE * earlier.some((draw) => draw.action === "take" && draw.top === thrown),
  };
  description.add(signs, age);
}

function describeTurns(description, rival) {
  const { known, lives, seat } = description.position;
  const notes = description.notes[rival];
  const suit = bestSuit(known[rival]);
  const total = totalOf(inSuit(known[rival], suit));
  for (let age = 0; age < min(notes.draws.length, RECENT_DRAWS); age++) {
    describeDraw(description, notes.draws, age, total ? suit : null);
  }
  const shuns = EVERY_SUIT.map((each) => notes.shuns(each)).sort((first, second) => first - second);
  shuns.forEach((value, index) => description.add({ rival_shuns: 2 * value }, index));
  if (total) {
    const left = inSuit(description.unseen, suit);
    description.add({ rival_known_is: ONE }, total - LOWEST_VALUE);
    description.add({ rival_suit_left: totalOf(left) >> 2, rival_ace_left: ONE * left.some(isAce) });
  }
  description.add({ both_lives_are: ONE }, min(lives[seat], 3) - 1, min(lives[rival], 3) - 1);
}

/** By suit, a rough chance that the next player collects it, out of 2 * ONE. */
function wantedSuits(description, next) {
  const { threw, passed } = description.notes[next];
  const weights = EVERY_SUIT.map((suit) => {
    const byCardsLeft = 8 + totalOf(inSuit(description.unseen, suit));
    const byPasses = 14 - max(passed[suit], LOWEST_VALUE);
    const byThrows = threw[suit] ? 16 - threw[suit] : 36;
    const byPickups = 2 + totalOf(inSuit(description.position.known[next], suit));
    return byCardsLeft * byPasses * byThrows * byPickups;
  });
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => floor((2 * ONE * weight) / total));
}

function describeHeadsUp(description, outlooks, next, wanted) {
  const { known, seat } = description.position;
  const own = description.notes[seat];
  const lastDraw = description.notes[next].draws[0];
  const ownKnown = totalOf(inSuit(known[seat], bestSuit(known[seat])));
  if (ownKnown) description.add({ own_known_is: ONE }, ownKnown - LOWEST_VALUE);
  description.add({
    own_takes: (ONE / 2) * min(own.takes, 4),
    own_idle: 4 * min(own.idle, 8),
    own_last_thrown: own.draws.length ? 2 * valueOf(own.draws[0].thrown) : 0,
    own_high_thrown: 2 * max(0, ...own.thrownValues),
    own_high_passed: 2 * max(...own.passed),
    own_known: ownKnown,
    own_known_pair: ONE * (matching(known[seat]).length > 0),
    next_known_pair: ONE * (matching(known[next]).length > 0),
  });
  outlooks.forEach((outlook, index) => {
    const { card, kept, suit } = outlook;
    const suited = inSuit(known[next], suitOf(card));
    const matched = matching(kept);
    const thirds = matched.length === 2 ? description.unseen.filter((each) => rankOf(each) === rankOf(matched[0])) : [];
    const details = {
      thrown_ace: ONE * isAce(card),
      thrown_suit_left: totalOf(inSuit(description.unseen, suitOf(card))) >> 2,
      follows_last_throw: ONE * (lastDraw !== undefined && suitOf(lastDraw.thrown) === suitOf(card)),
      feeds_31: ONE * (suited.length > 0 && totalOf(suited) >= 10 * suited.length && valueOf(card) >= 10),
      keeps_ace: ONE * inSuit(kept, suit).some(isAce),
      next_wants_kept: wanted[suit],
      own_shuns_kept: 2 * own.shuns(suit),
      reaches_18: description.reaching(outlook, 18) >> 10,
      reaches_23: description.reaching(outlook, 23) >> 10,
      keeps_trips: ONE * (matched.length === 3),
      trips_left: (ONE / 2) * thirds.length,
      kept_ace_left: ONE * inSuit(description.unseen, suit).some(isAce),
      kept_follows_last_throw: ONE * (lastDraw !== undefined && suitOf(lastDraw.thrown) === suit),
      thrown_ace_left: ONE * inSuit(description.unseen, suitOf(card)).some(isAce),
      thrown_was_shown: ONE * known[seat].includes(card),
      own_collects_thrown: totalOf(inSuit(known[seat], suitOf(card))),
      own_shuns_thrown: 2 * own.shuns(suitOf(card)),
    };
    description.add(details, index);
  });
}

/** `outlooks` are those of the four throws. */
export function describeRival(description, outlooks) {
  const { knocker } = description.position;
  const next = description.opponents[0];
  describeTurns(description, knocker ?? next);
  if (next === knocker) return;
  const wanted = wantedSuits(description, next);
  outlooks.forEach(({ card }, index) => description.add({ next_wants: wanted[suitOf(card)] }, index));
  if (knocker === null) describeHeadsUp(description, outlooks, next, wanted);
}
