// Sees the files that a Node program really opens and imports, and reports them to the file that SCATLAB_FILE_LIST
// names. The lab has Node load this before the program's own code.

const fs = require("node:fs");
const Module = require("node:module");
const { resolve } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { isMainThread } = require("node:worker_threads");

const fileList = fs.openSync(process.env.SCATLAB_FILE_LIST, "a");
const reported = new Set();

function report(file, isWritten) {
  if (typeof file !== "string" && file?.protocol !== "file:") return;
  const entry = `${isWritten ? "w" : "r"}${typeof file === "string" ? resolve(file) : fileURLToPath(file)}\0`;
  if (!reported.has(entry)) fs.writeSync(fileList, entry);
  reported.add(entry);
}

function writes(flags) {
  return typeof flags === "number" ? Boolean(flags & (fs.constants.O_WRONLY | fs.constants.O_CREAT)) : /^[wa]/.test(flags);
}

for (const functions of [fs, fs.promises]) {
  for (const [name, original] of Object.entries(functions)) {
    if (!/^(open|readFile|writeFile|appendFile)(Sync)?$/.test(name)) continue;
    functions[name] = function (file, ...rest) {
      report(file, name.startsWith("open") ? writes(rest[0]) : !name.startsWith("read"));
      return original.call(this, file, ...rest);
    };
  }
}
Module.syncBuiltinESMExports();

function load(url, context, next) {
  report(new URL(url), false);
  return next(url, context);
}

// Older versions of Node run such a hook on a thread of its own, which loads this file again.
exports.load = load;
if (Module.registerHooks) Module.registerHooks({ load });
else if (isMainThread) Module.register?.(pathToFileURL(__filename));
