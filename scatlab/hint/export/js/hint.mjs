// The Hint for the card game 31, as exported by `scatlab hint export`. It answers as `scatlab hint --stream` does.

import { cardName } from "./hint/cards.mjs";
import { judge } from "./hint/judge.mjs";
import { levelMove } from "./hint/levels.mjs";
import { MODEL, PHRASES } from "./hint/model.mjs";
import { think } from "./hint/network.mjs";
import { readPosition } from "./hint/reading.mjs";
import { explain, explainNearMiss } from "./hint/reasons.mjs";
import { choice, fields } from "./hint/values.mjs";

export { HintError } from "./hint/values.mjs";

const LEVELS = [...Object.keys(MODEL.slacks), "best"];

const moveName = ({ action, thrown }) => (action === "throw" ? `throw ${cardName(thrown)}` : action);
const rounded = (value) => Math.floor(Math.min(Math.max(value, 0), 1) * 10_000 + 0.5) / 10_000;

function caveat({ rules, players }) {
  const others = Object.entries(rules)
    .filter(([name, value]) => name !== "bus" && value !== MODEL.rules[name])
    .map(([name, value]) => `${name}=${value}`);
  if (players > MODEL.mostPlayers) others.push(`${players} players`);
  return others.length ? { note: PHRASES.note.replace("{others}", others.join(", ")) } : {};
}

/** The best move with its reason, and every legal move with its chance of winning the game. See hint.d.mts. */
export function hint(data, settings) {
  const { level, random } = fields(settings ?? {}, "settings object", [], ["level", "random"]);
  const chosenLevel = choice(level ?? "best", "level", LEVELS);
  const position = readPosition(data);
  const thought = think(position);
  const { options, knockSafety } = judge(position, thought);
  const slack = MODEL.slacks[chosenLevel];
  const played = slack ? levelMove(position, thought, slack, random ?? Math.random) : options[0];
  const isBest = moveName(played) === moveName(options[0]);
  return {
    move: moveName(played),
    reason: isBest ? explain(position, options, knockSafety) : explainNearMiss(position, played, chosenLevel),
    options: options.map((option) => ({ move: moveName(option), value: rounded(option.value) })),
    ...caveat(position),
  };
}
