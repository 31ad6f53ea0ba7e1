// The review of the player's moves: what each mistake cost, and the better move.

import { NOT_CALIBRATED } from "./advice.js";
import { cardRow, rich } from "./cards.js";
import { button, el, plural } from "./dom.js";
import { openSheet } from "./sheet.js";

const ABOUT_COSTS =
  "The costliest moves come first. A cost of 2 means that the move lowered your chance of winning the game by two " +
  "points, say from 30% to 28%, judged only by what you could see.";

const labelled = (label, cards) => el("span", { class: "labelled" }, el("small", {}, label), cardRow(cards));

function entry({ hand, turn_of_hand: turn, cards, drawn, top, move, better, cost, grade, reason }) {
  return el(
    "li",
    { class: better ? "slip" : null },
    el(
      "p",
      { class: "verdict" },
      el("b", { class: "grade", "data-grade": grade }, grade),
      el("span", {}, ` Hand ${hand}, turn ${turn} `),
      better && el("b", { class: "cost" }, `Cost ${cost.toFixed(2)}`),
    ),
    el(
      "div",
      { class: "position" },
      labelled("You held", cards),
      drawn ? labelled("Drew", [drawn]) : labelled("On top", [top]),
    ),
    el(
      "dl",
      {},
      el("div", {}, el("dt", {}, "Your move"), el("dd", {}, rich(move))),
      better && el("div", { class: "better" }, el("dt", {}, "Better"), el("dd", {}, rich(better))),
    ),
    el("p", { class: "why" }, rich(reason)),
  );
}

function verdict(moves, slips) {
  if (!moves.length) return "You had no move to make.";
  if (moves.length === 1) return `Your one move ${slips.length ? "could have been better" : "was the best"}.`;
  if (slips.length) return `${slips.length} of your ${moves.length} moves could have been better.`;
  return `${moves.length === 2 ? "Both" : `All ${moves.length}`} of your moves were the best.`;
}

function gradedMoves(slips, best) {
  const list = (entries) => el("ol", { class: "graded" }, entries.map(entry));
  const summary = el("summary", {}, plural(best.length, "best move"));
  return [
    el("h3", {}, "Your moves"),
    slips.length > 0 && [el("p", { class: "aside" }, ABOUT_COSTS), list(slips)],
    best.length > 0 && el("details", { open: !slips.length }, summary, list(best)),
  ];
}

/** `hand` is null for every finished hand. `luck` is the section on luck and skill. */
export function openReview({ moves, note }, hand, { luck, back, download }) {
  const slips = moves.filter((move) => move.better);
  const best = moves.filter((move) => !move.better);
  const graded = moves.length > 0 && gradedMoves(slips, best);
  openSheet({
    kind: "review",
    title: hand ? `Review of hand ${hand}` : "Review of the game",
    lead: `${verdict(moves, slips)} ${note ? NOT_CALIBRATED : ""}`,
    // A whole game has so many moves that a chart below them would not be found.
    body: hand ? [graded, luck] : [luck, graded],
    actions: [button("Download", download), button("Back", back, "primary")],
  });
}
