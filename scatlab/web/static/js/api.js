// Requests to the table's server. One that gets no answer is sent again, which is safe for all of them: a move quotes
// the game's counter, and a new game brings its own id.

const NOTICE_AFTER_MS = 2500;
const FIRST_TIMEOUT_MS = 6000;
const RECONNECT_EVERY_MS = 1000;

/** The server said no. A stale request's refusal carries the game's present `state`. */
export class Refused extends Error {
  constructor(status, { error, state }, wasRepeated) {
    super(error);
    this.status = status;
    this.state = state;
    this.wasRepeated = wasRepeated;
  }
}

/** The connection failed, so a move may or may not have been made. */
export class Unreachable extends Error {}

const overdue = new Set();
let reportDelay = () => {};

/** `listener(true)` is called when an answer is overdue, and `listener(false)` when none is any more. */
export function onDelay(listener) {
  reportDelay = listener;
}

/** Gives the response and its text, or null if they do not come in time. */
async function attempt(path, settings, timeout) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), timeout);
  try {
    const response = await fetch(`api/${path}`, { ...settings, signal: controller.signal });
    return { response, text: await response.text() };
  } catch {
    if (controller.signal.aborted) return null;
    throw new Unreachable();
  } finally {
    clearTimeout(timer);
  }
}

async function untilAnswered(path, settings) {
  const notice = setTimeout(() => {
    overdue.add(notice);
    reportDelay(true);
  }, NOTICE_AFTER_MS);
  try {
    // Each attempt waits twice as long as the last, so that slow work is not cut short for ever.
    for (let repeats = 0; ; repeats++) {
      const answer = await attempt(path, settings, FIRST_TIMEOUT_MS * 2 ** repeats);
      if (answer) return { ...answer, wasRepeated: repeats > 0 };
    }
  } finally {
    clearTimeout(notice);
    if (overdue.delete(notice) && overdue.size === 0) reportDelay(false);
  }
}

async function request(path, method = "GET", body = undefined) {
  const settings = { method };
  if (body) {
    settings.headers = { "Content-Type": "application/json" };
    settings.body = JSON.stringify(body);
  }
  const { response, text, wasRepeated } = await untilAnswered(path, settings);
  if (response.ok) return text;
  const isExplained = response.headers.get("Content-Type") === "application/json";
  const refusal = isExplained ? JSON.parse(text) : { error: "The server failed. Its terminal says why." };
  throw new Refused(response.status, refusal, wasRepeated);
}

const json = async (...parts) => JSON.parse(await request(...parts));

function newGameId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

const forHand = (hand) => (hand ? `?hand=${hand}` : "");

export const options = () => json("options");
export const games = () => json("games");
export const start = (setup) => json(`games?game_id=${newGameId()}`, "POST", setup);
export const game = (id) => json(`games/${id}`);
export const remove = (id) => json(`games/${id}`, "DELETE");
export const move = (id, counter, move) => json(`games/${id}/moves`, "POST", { counter, move });
export const hint = (id, counter) => json(`games/${id}/hint?counter=${counter}`);
export const review = (id, hand) => json(`games/${id}/review${forHand(hand)}`);
export const luck = (id, hand) => json(`games/${id}/luck${forHand(hand)}`);
export const records = (id) => request(`games/${id}/records`);

export async function untilReachable() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_EVERY_MS));
    try {
      return await options();
    } catch {
      // The server is still away.
    }
  }
}
