// Requests to the table's server.

const RETRY_MS = 1000;

/** The server said no. A stale request's refusal carries the game's present `state`. */
export class Refused extends Error {
  constructor(status, { error, state }) {
    super(error);
    Object.assign(this, { status, state });
  }
}

/** The server did not answer, so a move may or may not have been made. */
export class Unreachable extends Error {}

async function request(path, method = "GET", body = undefined) {
  const content = body ? { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) } : {};
  let response, text;
  try {
    response = await fetch(`api/${path}`, { method, ...content });
    text = await response.text();
  } catch {
    throw new Unreachable();
  }
  if (response.ok) return text;
  const explained = response.headers.get("Content-Type") === "application/json";
  throw new Refused(
    response.status,
    explained ? JSON.parse(text) : { error: "The server failed. Its terminal says why." },
  );
}

const json = async (...parts) => JSON.parse(await request(...parts));

export const options = () => json("options");
export const games = () => json("games");
export const start = (setup) => json("games", "POST", setup);
export const game = (id) => json(`games/${id}`);
export const remove = (id) => json(`games/${id}`, "DELETE");
export const move = (id, counter, move) => json(`games/${id}/moves`, "POST", { counter, move });
export const hint = (id, counter) => json(`games/${id}/hint?counter=${counter}`);
export const review = (id, hand) => json(`games/${id}/review${hand ? `?hand=${hand}` : ""}`);
export const records = (id) => request(`games/${id}/records`);

export async function untilReachable() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    try {
      return await options();
    } catch {
      // Still away.
    }
  }
}
