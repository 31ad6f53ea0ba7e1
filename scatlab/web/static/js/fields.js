// Form controls that the lobby and the menu share.

import { el } from "./dom.js";

/** A row of radio buttons. */
export function segments(name, values, chosen, change) {
  return values.map((value) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name, value, checked: value === chosen, change: () => change(value) }),
      el("span", {}, `${value}`),
    ),
  );
}

/** A control beside its label and a line that explains it. */
export const labelledRow = (label, meaning, control) =>
  el("label", { class: "rule" }, el("span", {}, label, " ", el("small", {}, meaning)), control);

export const switchControl = (attributes) => el("input", { type: "checkbox", role: "switch", ...attributes });
