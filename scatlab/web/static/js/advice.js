// Shows the Hint's answer: the move, marked on the table, its reason, and on request every option's chance.

import { handButton } from "./board.js";
import { rich } from "./cards.js";
import { byId, el, fill, unseen } from "./dom.js";
import { announce } from "./messages.js";
import { preference, remember } from "./preferences.js";

// The server's own note names rules by their keys, as the command line does.
export const NOT_CALIBRATED = "The Hint was not trained for these rules or this many players, so it may be wrong.";

const percent = (chance) => `${(100 * chance).toFixed(1)}%`;

function option({ label, value }) {
  const bar = el("i");
  bar.style.width = percent(value);
  return el(
    "li",
    {},
    el("span", {}, rich(label)),
    " ",
    el("b", {}, percent(value)),
    unseen(" to win"),
    el("span", { class: "meter" }, bar),
  );
}

export function clearAdvice() {
  byId("advice").hidden = true;
  for (const marked of document.querySelectorAll(".hinted")) {
    marked.classList.remove("hinted");
    marked.removeAttribute("aria-describedby");
  }
}

/** Returns the pile, card or button that it marked. */
export function showAdvice({ move, reason, options, note }) {
  clearAdvice();
  const toggle = ({ target }) => remember("options", target.open);
  byId("advice").hidden = false;
  fill(
    byId("advice"),
    el("p", { id: "reason" }, rich(reason), note && el("span", { class: "note" }, ` ${NOT_CALIBRATED}`)),
    el(
      "details",
      { open: preference("options") === true, toggle },
      el("summary", {}, "Each option's chance of winning the game"),
      el("ol", {}, options.map(option)),
    ),
  );
  const marked = move.startsWith("throw ") ? handButton(move.slice(-2)) : byId(move);
  marked.classList.add("hinted");
  marked.setAttribute("aria-describedby", "reason");
  announce(`Hint: ${reason} ${note ? NOT_CALIBRATED : ""}`);
  return marked;
}
