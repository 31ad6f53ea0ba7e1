// The one dialog that results, reviews and the menu are shown in.

import { byId, el, fill } from "./dom.js";

const sheet = byId("sheet");
const sheetBanner = byId("sheet-banner");

export const sheetIsOpen = () => sheet.open;

export const closeSheet = () => sheet.close();

export async function untilSheetCloses() {
  while (sheet.open) {
    await new Promise((resolve) => sheet.addEventListener("close", resolve, { once: true }));
  }
}

/** The focus goes to the primary action, or with `focusPrimary` false to the title, where Enter does nothing. */
export function openSheet({ kind, title, lead, above, body, actions, focusPrimary = true }) {
  const heading = el("h2", { id: "sheet-title", tabindex: -1 }, title);
  const close = el("button", { type: "button", class: "close", "aria-label": "Close", click: closeSheet }, "×");
  sheet.className = kind;
  if (lead) sheet.setAttribute("aria-describedby", "sheet-lead");
  else sheet.removeAttribute("aria-describedby");
  fill(
    sheet,
    el("div", { class: "sheet-head" }, above, heading, lead && el("p", { id: "sheet-lead" }, lead), close),
    el("div", { class: "sheet-body", tabindex: 0, role: "group", "aria-label": "Details" }, body),
    el("div", { class: "sheet-actions" }, sheetBanner, actions),
  );
  if (!sheet.open) sheet.showModal();
  const focused = focusPrimary ? sheet.querySelector(".sheet-actions .primary") : heading;
  focused.focus();
  return sheet;
}
