// The Hint for the card game 31, as exported by `scatlab hint export`. It answers as `scatlab hint --stream` does.

import { judge } from "./hint/judge.mjs";
import { levelMove } from "./hint/levels.mjs";
import { MODEL, PHRASES } from "./hint/model.mjs";
import { think } from "./hint/network.mjs";
import { checkPhrases, wordNote, wordReason } from "./hint/phrases.mjs";
import { readPosition } from "./hint/reading.mjs";
import { advise, moveName, nearMissFacts, tenThousandths } from "./hint/reasons.mjs";
import { choice, fields } from "./hint/values.mjs";

export { HintError } from "./hint/values.mjs";

/** The same as phrases.en.json, for a page that cannot fetch that file. */
export const englishPhrases = Object.freeze(PHRASES);

const LEVELS = [...Object.keys(MODEL.slacks), "best"];

const written = (chance) => (chance == null ? null : tenThousandths(chance) / 10_000);
const writtenOption = (move) => ({
  move: moveName(move),
  value: written(move.value),
  loses_life: written(move.losesLife),
});

/** Says so if the model was not calibrated for this table. Every model is calibrated for the bus. */
function noteFor({ rules, players }, phrases) {
  const others = Object.entries(rules).filter(([key, value]) => key !== "bus" && value !== MODEL.rules[key]);
  return wordNote(others, players > MODEL.mostPlayers ? players : null, phrases);
}

function readSettings(settings) {
  const { level, random, phrases } = fields(settings ?? {}, "settings object", [], ["level", "random", "phrases"]);
  return {
    level: choice(level ?? "best", "level", LEVELS),
    random: random ?? Math.random,
    phrases: phrases == null ? PHRASES : checkPhrases(phrases),
  };
}

/** The best move with its reason, and every legal move with its chance of winning the game. See hint.d.mts. */
export function hint(data, settings) {
  const { level, random, phrases } = readSettings(settings);
  const position = readPosition(data);
  const thought = think(position);
  const { options, facts: advice } = advise(position, judge(position, thought));
  const slacks = MODEL.slacks[level];
  const played = slacks?.[0] ? levelMove(position, thought, slacks, random) : options[0];
  const isBest = moveName(played) === moveName(options[0]);
  const facts = isBest ? advice : nearMissFacts(position, played, level);
  const answer = { move: facts.move, reason: wordReason(facts, phrases), options: options.map(writtenOption), facts };
  const note = noteFor(position, phrases);
  return note ? { ...answer, note } : answer;
}
