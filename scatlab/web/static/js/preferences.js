// What this browser remembers. The page works the same where storage is switched off.

const KEY = "scatlab-table-1";
let kept = {};
try {
  kept = { ...JSON.parse(localStorage.getItem(KEY)) };
} catch {
  // Start from the defaults.
}

export const preference = (name) => kept[name];

export function remember(name, value) {
  kept[name] = value;
  try {
    localStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    // It lasts until the page is closed.
  }
}
