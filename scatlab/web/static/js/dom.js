// Building elements. Children are nodes or plain text and never markup, so a name cannot become code.

export const byId = (id) => document.getElementById(id);

const isPresent = (value) => value !== false && value !== null && value !== undefined;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children. It skips false and null, so that a child can be conditional. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** An attribute whose value is a function is a listener for the event of that name. */
export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const button = (label, click, kind = "") =>
  el("button", { type: "button", class: `button ${kind}`, click }, label);

/** Text for a screen reader alone. */
export const unseen = (text) => el("span", { class: "unseen" }, text);

export const plural = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

const ORDINAL_ENDINGS = { 1: "st", 2: "nd", 3: "rd" };

/** For a place at the table, so for 1 to 9. */
export const ordinal = (place) => `${place}${ORDINAL_ENDINGS[place] ?? "th"}`;
