// Reads numbers, switches, names and objects the way people write them.

export class HintError extends Error {
  name = "HintError";
}

/** Throws if there is a reason, and does nothing if it is null. */
export function refuse(reason) {
  if (reason) throw new HintError(reason);
}

/** Runs `work`, and prefixes the place to any bad input found in it. */
export function at(place, work) {
  try {
    return work();
  } catch (error) {
    throw error instanceof HintError ? new HintError(`${place}: ${error.message}`) : error;
  }
}

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** A user's value, short enough for a message. */
export function shown(value) {
  if (Array.isArray(value)) return "a list";
  if (isObject(value)) return "an object";
  const text = typeof value === "string" ? `'${value}'` : String(value);
  return text.length <= 60 ? text : `${text.slice(0, 57)}...`;
}

/** A plain value as lower-case text. Null is "none", and a list or an object matches nothing. */
export function word(value) {
  if (value === null) return "none";
  return typeof value === "object" ? "" : String(value).trim().toLowerCase();
}

export function whole(value, name, low, high) {
  const text = word(value).replaceAll("_", "");
  const number = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(text) ? Number(text) : NaN;
  if (Number.isInteger(number) && low <= number && number <= high) return number;
  throw new HintError(
    `${name} must be a whole number from ${low} to ${high.toLocaleString("en")}, not ${shown(value)}`,
  );
}

export function onOrOff(value, name) {
  if (["true", "yes", "on", "1"].includes(word(value))) return true;
  if (["false", "no", "off", "0"].includes(word(value))) return false;
  throw new HintError(`${name} must be true or false, not ${shown(value)}`);
}

export function choice(value, name, choices) {
  if (choices.includes(word(value))) return word(value);
  throw new HintError(`unknown ${name} ${shown(value)}. Choose from: ${choices.join(", ")}.`);
}

/** An object's fields by lower-case key. An unknown key is refused: it is most often a misspelt known one. */
export function fields(data, kind, required, optional = []) {
  if (!isObject(data)) refuse(`a ${kind} must be a JSON object, not ${shown(data)}`);
  const found = {};
  for (const [name, value] of Object.entries(data)) {
    const key = choice(name.replaceAll("-", "_"), `${kind} key`, [...required, ...optional]);
    if (key in found) refuse(`key '${key}' is given twice`);
    found[key] = value;
  }
  for (const name of required) {
    if (found[name] == null) refuse(`the ${kind} has no '${name}'`);
  }
  return found;
}
