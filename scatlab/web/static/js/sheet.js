// The one dialog that results, reviews and the menu are shown in.

import { byId, el, fill } from "./dom.js";

const sheet = byId("sheet");

export const sheetIsOpen = () => sheet.open;

export const closeSheet = () => sheet.close();

/** The focus goes to the primary action if there is one, and else to the title. */
export function openSheet({ kind, title, lead, above, body, actions }) {
  const heading = el("h2", { id: "sheet-title", tabindex: -1 }, title);
  sheet.className = kind;
  if (lead) sheet.setAttribute("aria-describedby", "sheet-lead");
  else sheet.removeAttribute("aria-describedby");
  fill(
    sheet,
    el(
      "div",
      { class: "sheet-head" },
      above,
      heading,
      lead && el("p", { id: "sheet-lead" }, lead),
      el("button", { type: "button", class: "close", "aria-label": "Close", click: closeSheet }, "×"),
    ),
    el("div", { class: "sheet-body", tabindex: 0, role: "group", "aria-label": "Details" }, body),
    el("div", { class: "sheet-actions" }, actions),
  );
  if (!sheet.open) sheet.showModal();
  (sheet.querySelector(".sheet-actions .primary") ?? heading).focus();
  return sheet;
}
