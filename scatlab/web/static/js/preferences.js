// What this browser remembers. The page works the same where storage is switched off.

const KEY = "scatlab-table-1";

/** `kind` is "localStorage" or "sessionStorage". Even naming one throws an error where it is switched off. */
function openStore(kind) {
  let kept = {};
  try {
    kept = { ...JSON.parse(window[kind].getItem(KEY)) };
  } catch {
    // Start from the defaults.
  }
  function set(name, value) {
    kept[name] = value;
    try {
      window[kind].setItem(KEY, JSON.stringify(kept));
    } catch {
      // The value lasts until the page is closed.
    }
  }
  return { get: (name) => kept[name], set };
}

const lasting = openStore("localStorage");
export const preference = lasting.get;
export const remember = lasting.set;

/** What is kept only until this tab is closed. */
export const draft = openStore("sessionStorage");
