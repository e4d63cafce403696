// Mutants a minute: `audit --mutants` beside a loop that edits, builds and calls `run`, and beside Stryker.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MACHINE } from "./measure.js";

/** @typedef {import("../src/model/mutant.js").Mutant} Mutant */

const CLI = resolve("dist/cli.js");
const LOOP_SECONDS = 20;
const BUNDLE = [resolve("node_modules/.bin/esbuild"), "adapters/tower/typescript/main.ts", "--bundle", "--sourcemap"];
const TS_BUILD = [...BUNDLE, "--platform=node", "--format=esm", "--outfile=dist/tower.js", "--log-level=error"];
const PARTS = ["schema.json", "rules.json", "scenarios", "expected", "fixtures", "adapters/kits", "adapters/tower"];

/** A copy of the bundled suite, in which the TypeScript tower has a build. */
function towerSuite() {
  const folder = mkdtempSync(join(tmpdir(), "harness-bench-"));
  for (const part of PARTS) cpSync(part, join(folder, part), { recursive: true });
  const config = JSON.parse(readFileSync("harness.json", "utf8"));
  config.engines.ts = { build: TS_BUILD, command: config.engines.ts };
  writeFileSync(join(folder, "harness.json"), JSON.stringify({ ...config, reference: undefined }));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}

/** @param {string} cwd @param {string[]} words @returns {number} Minutes. */
function harness(cwd, ...words) {
  const began = performance.now();
  spawnSync(process.execPath, [CLI, ...words], { cwd, stdio: "ignore" });
  return (performance.now() - began) / 60_000;
}

/** The loop takes every seventh mutant, until its time is up. @param {string} folder @param {string} engine @param {Mutant[]} mutants */
function loopRate(folder, engine, mutants) {
  let [done, minutes] = [0, 0];
  for (; minutes < LOOP_SECONDS / 60; done++) {
    const { file, line, column, from, to } = /** @type {Mutant} */ (mutants[(done * 7) % mutants.length]);
    const sound = readFileSync(join(folder, file), "utf8");
    const edit = (/** @type {string} */ text, /** @type {number} */ row) =>
      row === line - 1 ? text.slice(0, column - 1) + to + text.slice(column - 1 + from.length) : text;
    writeFileSync(join(folder, file), sound.split("\n").map(edit).join("\n"));
    minutes += harness(folder, "run", "--engine", engine, "--timeout", "5");
    writeFileSync(join(folder, file), sound);
  }
  return done / minutes;
}

/** Stryker's command runner builds once, and calls `run --bail` for each of its own mutants of one file. @param {string} folder */
function strykerRate(folder) {
  execFileSync("npm", ["install", "--silent", "@stryker-mutator/core@8.7.1"], { cwd: folder });
  const config = {
    mutate: ["adapters/tower/typescript/lifts.ts"],
    buildCommand: TS_BUILD.join(" "),
    commandRunner: { command: `node "${CLI}" run --engine "node dist/tower.js" --bail --jobs 1` },
    reporters: ["json"],
    concurrency: 2,
  };
  writeFileSync(join(folder, "stryker.conf.json"), JSON.stringify(config));
  const began = performance.now();
  execFileSync("npx", ["stryker", "run"], { cwd: folder, stdio: "ignore" });
  const { files } = JSON.parse(readFileSync(join(folder, "reports/mutation/mutation.json"), "utf8"));
  return (Object.values(files).flatMap(({ mutants }) => mutants).length * 60_000) / (performance.now() - began);
}

console.log(MACHINE);
const wanted = process.argv.slice(2);
for (const engine of wanted.length > 0 ? wanted : ["ts", "python", "rust", "stryker"]) {
  const folder = towerSuite();
  if (engine === "stryker") console.log(`Stryker: ${strykerRate(folder).toFixed(0)} a minute`);
  else {
    harness(folder, "run", "--engine", engine);
    const minutes = harness(folder, "audit", "--mutants", "--engine", engine, "--time", "45", "--report", "r.json");
    /** @type {Mutant[]} */
    const mutants = JSON.parse(readFileSync(join(folder, "r.json"), "utf8")).mutants;
    const [ours, loop] = [mutants.length / minutes, loopRate(folder, engine, mutants)];
    console.log(
      `${engine}: ${ours.toFixed(0)} a minute, of ${mutants.length}; the loop ${loop.toFixed(0)}; ${(ours / loop).toFixed(1)}x`,
    );
  }
  rmSync(folder, { recursive: true });
}
