// What the table says, to the eye and to a screen reader.

import { rich, spoken } from "./cards.js";
import { byId, el, fill } from "./dom.js";

const LINES_KEPT = 40;

export function announce(text) {
  const log = byId("announcer");
  log.append(el("p", {}, spoken(text)));
  if (log.children.length > LINES_KEPT) log.firstChild.remove();
}

export function prompt(text) {
  fill(byId("prompt"), rich(text));
  refusal("");
}

/** Why a move is not allowed. It stands in for the prompt until the next one. */
export const refusal = (text) => fill(byId("refusal"), text ? rich(text) : null);

/** Trouble that is not about a move. A dialog would cover the page's banner, so it has one of its own. */
export function banner(text) {
  byId("banner").textContent = text;
  byId("sheet-banner").textContent = text;
}

/** Clears the banner, unless other news has replaced this text. */
export function withdrawBanner(text) {
  if (byId("banner").textContent === text) banner("");
}
