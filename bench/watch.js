// npm run bench:watch: the time from a save to the first verdict of `run --watch`, beside the engine's own start and play.
import { spawn, spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MACHINE, median, runJob } from "./measure.js";

const [CLI, ROUNDS] = [resolve("dist/cli.js"), 15];
const suite = mkdtempSync(join(tmpdir(), "harness-bench-"));
const [engine, requests] = [join(suite, "engine.py"), join(tmpdir(), `harness-bench-${process.pid}.jsonl`)];
runJob({ command: [process.execPath, CLI, "init", suite, "--lang", "python"] });
runJob({
  command: [process.execPath, CLI, "debug", "starter", "--suite", suite, "--tick", "50", "--requests", requests],
});
for (const words of ["init --quiet", "add --all"]) spawnSync("git", words.split(" "), { cwd: suite });

const watcher = spawn(process.execPath, [CLI, "run", "--watch"], { cwd: suite });
let printed = "";
watcher.stdout.on("data", (chunk) => {
  printed += chunk;
});

/**
 * @param {string} text
 * @returns {Promise<void>}
 */
async function untilPrinted(text) {
  while (!printed.includes(text)) await new Promise((resolve) => watcher.stdout.once("data", resolve));
}

/** @type {{ watched: number, alone: number }[]} */
const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
  await untilPrinted("Waiting for a change");
  const alone = runJob({ command: ["python3", engine], stdin: requests }).ms;
  printed = "";
  const began = performance.now();
  appendFileSync(engine, "\n");
  await untilPrinted("pass  starter");
  rounds.push({ watched: performance.now() - began, alone });
}
watcher.kill("SIGINT");
for (const path of [suite, requests]) rmSync(path, { recursive: true });
const [watched, alone] = [median(rounds.map((one) => one.watched)), median(rounds.map((one) => one.alone))];
console.log(
  `${MACHINE}\nFrom a save to the first verdict: ${watched.toFixed(0)} ms. The engine alone: ${alone.toFixed(0)} ms. Added: ${(watched - alone).toFixed(0)} ms.`,
);
