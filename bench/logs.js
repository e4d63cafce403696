// npm run bench:logs: the time and memory of `import` and `compare`, on play logs of 100 MB and 1 GB.
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MACHINE, usage } from "./measure.js";

const CLI = resolve("dist/cli.js");
/** A view of 20 KB every 60 steps, and an input that changes every 20. */
const GAME = `
import { createInterface } from "node:readline";
let steps = 0;
export const view = (at) => ({ views: { state: { at, units: Array.from({ length: 400 }, (_, i) => ({ id: i, x: (at * i) % 977 / 8, y: i % 31, name: "unit-" + i })) } } });
if (process.argv[2] === "serve") createInterface({ input: process.stdin }).on("line", (line) => {
  if (!line.startsWith("{")) return;
  const { id, method, params } = JSON.parse(line);
  if (method === "tick") steps += params.times;
  const result = method === "initialize" ? { protocol: 1, name: "bench", version: "1", pipelining: true } : method === "checkpoint" ? view(steps) : null;
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

const folder = mkdtempSync(join(tmpdir(), "harness-bench-"));
writeFileSync(join(folder, "game.mjs"), GAME);
writeFileSync(join(folder, "harness.json"), JSON.stringify({ engines: { game: "node game.mjs serve" } }));
const { view } = await import(join(folder, "game.mjs"));

/**
 * @param {string} path
 * @param {number} bytes
 * @returns {void}
 */
function writeLog(path, bytes) {
  const file = openSync(path, "w");
  let written = writeSync(file, '{"method":"newGame","params":{"options":{}}}\n');
  for (let step = 0; written < bytes; step += 60) {
    const ticks = [0, 1, 2].map((pad) => `{"method":"tick","params":{"dt":1,"input":{"pad":${pad}}}}\n`.repeat(20));
    written += writeSync(
      file,
      `${JSON.stringify({ method: "checkpoint", params: {}, result: view(step) })}\n${ticks.join("")}`,
    );
  }
  closeSync(file);
}

console.log(`${MACHINE}\n\n| command | log | seconds | the harness's CPU seconds | peak MB |\n|${" --- |".repeat(5)}`);
for (const megabytes of [100, 1000]) {
  const log = join(folder, "play.jsonl");
  writeLog(log, megabytes * 1e6);
  for (const words of [
    ["import", log, "--id", "played"],
    ["compare", log, log],
  ]) {
    const began = performance.now();
    const used = usage({ command: [process.execPath, CLI, ...words, "--suite", folder] });
    const cells = [
      words[0],
      `${megabytes} MB`,
      ...[performance.now() - began, used.ownMs].map((ms) => (ms / 1000).toFixed(1)),
      used.megabytes.toFixed(0),
    ];
    console.log(`| ${cells.join(" | ")} |`);
    rmSync(join(folder, "scenarios"), { recursive: true, force: true });
  }
}
rmSync(folder, { recursive: true });
