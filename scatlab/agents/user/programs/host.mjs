// Runs a user's function for the lab: `node host.mjs FILE`. Each line that comes in gets one line of JSON back.
// An object, {name, options, aliases, rules}, says whom to ask from now on.
// An array, [chance, position], asks for a move.

import { writeSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";

const STANDARD_OUTPUT = 1;
const TWO_TO_THE_32 = 2 ** 32;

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
      if (Array.isArray(question)) {
        const [chance, position] = question;
        position.rules = { ...chosen.rules };
        random = seededRandom(chance);
        let answer = chosen.decide(position, Object.defineProperties({ ...chosen.options, random }, chosen.unlisted));
        if (answer instanceof Promise) answer = await answer;
        reply = JSON.stringify({ move: answer?.move ?? answer ?? null });
      } else {
        reply = JSON.stringify(choose(question));
      }
    } catch (error) {
      reply = JSON.stringify({ error: describe(error) });
    }
    writeSync(STANDARD_OUTPUT, `${reply}\n`);
  }
}
process.exit();
