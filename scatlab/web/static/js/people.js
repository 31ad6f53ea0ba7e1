// How a seat's face and lives are shown, wherever it appears.

import { icon } from "./cards.js";
import { el, plural } from "./dom.js";

export const PLAYER = 0;
const MOST_HEARTS = 4;

export const avatar = (seat) => el("span", { class: "avatar", "aria-hidden": "true" }, icon(`face-${seat}`));

export const nameTag = (name) => el("bdi", { class: "name" }, name);

/** `lives` is a number or "bus". */
export const livesText = (lives) => (lives === "bus" ? "on the bus" : lives ? plural(lives, "life", "lives") : "out");

export function livesBadge(lives, full) {
  let picture;
  if (lives === "bus") picture = el("span", { class: "tag bus" }, icon("icon-bus"), "Bus");
  else if (!lives) picture = el("span", { class: "tag out" }, "Out");
  else if (full > MOST_HEARTS) picture = [icon("suit-H", "heart"), `${lives}`];
  else picture = Array.from({ length: full }, (_, place) => icon("suit-H", place < lives ? "heart" : "heart lost"));
  return el("span", { class: "lives", role: "img", "aria-label": livesText(lives) }, picture);
}
