// Sees the files that a Node program really opens and imports, and reports them to the file that SCATLAB_FILE_LIST
// names. The lab has Node load this before the program's own code.

const fs = require("node:fs");
const Module = require("node:module");
const { resolve } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { isMainThread } = require("node:worker_threads");

const fileList = fs.openSync(process.env.SCATLAB_FILE_LIST, "a");
const reported = new Set();
const firstStamps = new Map();

function tell(letter, path) {
  const entry = `${letter}${path}\0`;
  if (!reported.has(entry)) fs.writeSync(fileList, entry);
  reported.add(entry);
}

function stampOf(path) {
  try {
    const { mtimeMs, size } = fs.statSync(path);
    return `${mtimeMs} ${size}`;
  } catch {
    return null; // the code that named such a file gets an error of its own
  }
}

// The letters are r for read, w for written, u for updated (either may happen), and e for read again after an edit.
function report(file, letter) {
  if (typeof file !== "string" && file?.protocol !== "file:") return;
  const path = typeof file === "string" ? resolve(file) : fileURLToPath(file);
  tell(letter, path);
  const stamp = letter === "r" && stampOf(path);
  if (!stamp) return;
  if (!firstStamps.has(path)) firstStamps.set(path, stamp);
  if (firstStamps.get(path) !== stamp) tell("e", path);
}

function letterFor(flags) {
  const { O_WRONLY, O_CREAT, O_RDWR } = fs.constants;
  if (typeof flags === "number") return flags & (O_WRONLY | O_CREAT) ? "w" : flags & O_RDWR ? "u" : "r";
  return /^[wa]/.test(flags) ? "w" : /^rs?\+/.test(flags) ? "u" : "r";
}

for (const functions of [fs, fs.promises]) {
  for (const [name, original] of Object.entries(functions)) {
    if (!/^(open|readFile|writeFile|appendFile)(Sync)?$/.test(name)) continue;
    functions[name] = function (file, ...rest) {
      report(file, name.startsWith("open") ? letterFor(rest[0]) : name.startsWith("read") ? "r" : "w");
      return original.call(this, file, ...rest);
    };
  }
}
Module.syncBuiltinESMExports();

function load(url, context, next) {
  report(new URL(url), "r");
  return next(url, context);
}

// Older versions of Node run such a hook on a thread of its own, which loads this file again.
exports.load = load;
if (Module.registerHooks) Module.registerHooks({ load });
else if (isMainThread) Module.register?.(pathToFileURL(__filename));
