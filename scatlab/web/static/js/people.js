// How a seat's face and lives are shown, wherever it appears.

import { icon } from "./cards.js";
import { el, plural } from "./dom.js";

export const PLAYER = 0;
const MOST_HEARTS = 4;

export const avatar = (seat) => el("span", { class: "avatar", "aria-hidden": "true" }, icon(`face-${seat}`));

export const nameTag = (name) => el("bdi", { class: "name" }, name);

/** What kind of player an opponent is, such as "Easy". A saved game may have one that is no longer on offer. */
export const opponentTitle = (key, options) => options.opponents.find((offer) => offer.key === key)?.title ?? key;

/** `lives` is a number or "bus". */
export function livesText(lives) {
  if (lives === "bus") return "on the bus";
  return lives ? plural(lives, "life", "lives") : "out";
}

function livesPicture(lives, full) {
  if (lives === "bus") return el("span", { class: "tag bus" }, icon("icon-bus"), "Bus");
  if (!lives) return el("span", { class: "tag out" }, "Out");
  if (full > MOST_HEARTS) return [icon("suit-H", "heart"), `${lives}`];
  return Array.from({ length: full }, (_, place) => icon("suit-H", place < lives ? "heart" : "heart lost"));
}

/** `full` is the number of lives at the start. */
export const livesBadge = (lives, full) =>
  el("span", { class: "lives", role: "img", "aria-label": livesText(lives) }, livesPicture(lives, full));
