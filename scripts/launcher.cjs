// The start of dist/harness. Engines and compilers read the package's files, so it is unpacked into the user's cache, once.
const { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { homedir } = require("node:os");
const { dirname, join } = require("node:path");
const { getAsset } = require("node:sea");

const cache =
  process.env.HARNESS_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? process.env.LOCALAPPDATA ?? join(homedir(), ".cache"), "engine-harness");
const home = join(`${cache}-packages`, getAsset("digest", "utf8"), "engine-harness");

if (!existsSync(home)) {
  mkdirSync(dirname(home), { recursive: true });
  const partial = mkdtempSync(`${home}-`);
  const files = require("node:v8").deserialize(require("node:zlib").gunzipSync(getAsset("files")));
  for (const [name, bytes] of files) {
    mkdirSync(dirname(join(partial, name)), { recursive: true });
    writeFileSync(join(partial, name), bytes);
  }
  try {
    renameSync(partial, home);
  } catch (error) {
    // Another start may have come first.
    rmSync(partial, { recursive: true });
    if (!existsSync(home)) throw error;
  }
}

// The harness starts its own adapters with the program that it runs in.
const isAdapter = process.argv[2]?.startsWith(join(home, "dist"));
process.argv.splice(1, isAdapter ? 2 : 1, isAdapter ? String(process.argv[2]) : join(home, "dist/cli.js"));
createRequire(join(home, "package.json"))("./start.cjs");
