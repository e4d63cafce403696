// Writes a suite with the engines `original` and `port`, and a scenario for each call.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {{ op: string, args: unknown[] }} Call */

/** @param {string} path From this folder. */
export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @param {string} path */
export const read = (path) => readFileSync(path, "utf8");

/** @param {string} path */
export const readJson = (path) => JSON.parse(read(path));

/** @param {string} path @param {string | object} content */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : `${JSON.stringify(content)}\n`);
}

/** Copies both kits, and the adapters that use them. @param {string} suite @param {string} adapters @param {string[]} names */
export function writeAdapters(suite, adapters, names) {
  for (const name of names) {
    write(join(suite, name), read(join(adapters, name)).replace('"engine-harness/kit"', '"./kit.mjs"'));
  }
  // `explain` knows a copied kit by its first line, which the build drops.
  const [heading] = read(here("../../adapters/kits/typescript/kit.ts")).split("\n");
  write(join(suite, "kit.mjs"), `${heading}\n${read(here("../../dist/kit.js"))}`);
  copyFileSync(here("../../adapters/kits/python/kit.py"), join(suite, "kit.py"));
}

/** @param {string} suite @param {string} id @param {Call[]} commands */
export function writeScenario(suite, id, commands) {
  write(join(suite, "scenarios", `${id}.json`), { start: { newGame: {} }, checkpointEvery: "command", commands });
}
