// Form controls that the lobby and the menu share.

import { el } from "./dom.js";

/** A row of radio buttons. */
export function segments(name, values, chosen, change) {
  return values.map((value) => {
    const radio = el("input", { type: "radio", name, value, checked: value === chosen, change: () => change(value) });
    return el("label", {}, radio, el("span", {}, `${value}`));
  });
}

/** A control beside its label, a line that explains it, and room to say what is wrong with its value. */
export function labelledRow(label, meaning, control) {
  const fault = el("small", { class: "error", role: "alert" });
  const words = el("span", {}, label, " ", el("small", {}, meaning), " ", fault);
  return el("label", { class: "rule" }, words, control);
}

/** Says at a control of a `labelledRow` what is wrong with it. An empty `fault` clears that. */
export function showFault(control, fault) {
  control.closest(".rule").querySelector(".error").textContent = fault;
  control.ariaInvalid = Boolean(fault);
}

export const switchControl = (attributes) => el("input", { type: "checkbox", role: "switch", ...attributes });

export const rangeInWords = ({ low, high }) => `from ${low.toLocaleString("en")} to ${high.toLocaleString("en")}`;
