// Runs a user's function for the lab: `node host.mjs FILE`. Each line that comes in gets one line of JSON back.
// An object, {name, options, aliases, rules}, says whom to ask from now on.
// An array, [chance, position], asks for a move.

import { writeSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";

const STANDARD_OUTPUT = 1;
const TWO_TO_THE_32 = 2 ** 32;
const CLOSELY_CHECKED = 20_000; // questions
const FIRST_GAP = 7;
const LATER_GAP = 101;
const KEEPS_STATE =
  "it gave two moves in one position, so it keeps state or has a generator of its own. It plays many games at once, " +
  "so that cannot work. Have it read the hand so far from `turns`, and take chance from Math.random()";

// The answers need standard output to themselves, so whatever the bot logs goes to standard error.
Object.defineProperty(process, "stdout", { value: process.stderr });

/** The first number is the decision's own, as a Python agent gets it. The rest follow from it, by the sfc32 method. */
function seededRandom(chance) {
  let first = Math.floor(chance / TWO_TO_THE_32);
  let second = chance >>> 0;
  let third = 0x9e3779b9;
  let count = 0;
  function step() {
    count += 1;
    const sum = (first + second + count) | 0;
    first = second ^ (second >>> 9);
    second = (third + (third << 3)) | 0;
    third = (((third << 21) | (third >>> 11)) + sum) | 0;
    return (sum >>> 0) / TWO_TO_THE_32;
  }
  return () => {
    if (count > 0) return step();
    while (count < 12) step();
    return chance / 2 ** 53;
  };
}

// A bot written for a real game calls Math.random, and a seed should fix its games too.
let random = seededRandom(0);
Math.random = () => random();

const exported = await import(pathToFileURL(process.argv[2]));
let chosen;

function choose({ name, options, aliases, rules }) {
  // A CommonJS file's exports arrive as the default export.
  const functions = Object.entries({ ...exported.default, ...exported }).filter(([, each]) => each instanceof Function);
  const decide = new Map(functions).get(name);
  if (!decide) {
    if (!functions.length) return { error: "its file exports no functions. It must be a module, such as hint.mjs" };
    const names = functions.map(([key]) => key).join(", ");
    return { error: `its file exports no function called ${name}. The functions that it exports: ${names}` };
  }
  // An alias can be read but is not listed, so a bot that refuses unknown options does not meet it.
  const unlisted = Object.fromEntries(Object.entries(aliases).map(([key, value]) => [key, { value, writable: true }]));
  chosen = { decide, options, unlisted, rules };
  return { move: null };
}

async function move([chance, position], bot) {
  position.rules = { ...bot.rules };
  random = seededRandom(chance);
  let answer = bot.decide(position, Object.defineProperties({ ...bot.options, random }, bot.unlisted));
  if (answer instanceof Promise) answer = await answer;
  return answer?.move ?? answer ?? null;
}

let asked = 0;
let earlier;

/** Games are interleaved, which would spoil a bot that keeps state. So some questions are put again, a little later. */
async function checkedMove(question, line) {
  const answer = await move(question, chosen);
  asked += 1;
  if (asked % (asked < CLOSELY_CHECKED ? FIRST_GAP : LATER_GAP) === 0) {
    const last = earlier;
    earlier = { line, bot: chosen, answer: JSON.stringify(answer) };
    if (last && JSON.stringify(await move(JSON.parse(last.line), last.bot)) !== last.answer) return { error: KEEPS_STATE };
  }
  return { move: answer };
}

/** What was thrown, with the first line of the bot's own files that its stack names. */
function describe(error) {
  const frames = String(error?.stack).matchAll(/^ +at (?:.*? \()?(?:async )?(.+):(\d+):\d+\)?$/gm);
  const frame = [...frames].find(([, file]) => !file.startsWith("node:") && file !== import.meta.url);
  if (!frame) return `it threw ${error}`;
  const [, file, line] = frame;
  return `it threw ${error.name} at ${file.startsWith("file:") ? fileURLToPath(file) : file}, line ${line}: ${error.message}`;
}

// Each answer is written at once, so that the lab knows which position a bot hangs or dies in.
let started = "";
for await (const text of process.stdin.setEncoding("utf8")) {
  const lines = (started + text).split("\n");
  started = lines.pop();
  for (const line of lines) {
    const question = JSON.parse(line);
    let reply;
    try {
      reply = JSON.stringify(Array.isArray(question) ? await checkedMove(question, line) : choose(question));
    } catch (error) {
      reply = JSON.stringify({ error: describe(error) });
    }
    writeSync(STANDARD_OUTPUT, `${reply}\n`);
  }
}
process.exit();
