// npm run bench:logs [MEGABYTES]: the time and memory of `compare` and `import` on large logs, beside `cmp` and `diff`.
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MACHINE, usage } from "./measure.js";

const CLI = resolve("dist/cli.js");
const BYTES = Number(process.argv[2] ?? 1000) * 1e6;
/** A view of 20 KB every 60 steps, and an input that changes every 20. */
const GAME = `
import { createInterface } from "node:readline";
let steps = 0;
const units = Array.from({ length: 977 }, (_, at) => JSON.stringify(Array.from({ length: 400 }, (_, i) => ({ id: i, x: (at * i) % 977 / 8, y: i % 31, name: "unit-" + i }))));
export const view = (at, clock = 0) => '{"views":{"state":{"at":' + at + ',"time":' + clock + ',"units":' + units[at % 977] + "}}}";
if (process.argv[2] === "serve") createInterface({ input: process.stdin }).on("line", (line) => {
  if (!line.startsWith("{")) return;
  const { id, method, params } = JSON.parse(line);
  if (method === "tick") steps += params.times;
  const result = method === "initialize" ? '{"protocol":1,"name":"bench","version":"1","pipelining":true}' : method === "checkpoint" ? view(steps) : null;
  console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + result + "}");
});`;

const folder = mkdtempSync(join(tmpdir(), "harness-bench-"));
writeFileSync(join(folder, "game.mjs"), GAME);
writeFileSync(join(folder, "harness.json"), JSON.stringify({ engines: { game: "node game.mjs serve" } }));
const { view } = await import(join(folder, "game.mjs"));
const STEPS = [0, 1, 2]
  .map((pad) => `{"method":"tick","params":{"dt":1,"input":{"pad":${pad}}}}\n`.repeat(20))
  .join("");
const hex = Array.from({ length: 256 }, (_, byte) => byte.toString(16).toUpperCase().padStart(2, "0"));

/** @typedef {{ head: string, row: (i: number, time: number, x: number) => string, end?: string }} Shape */
/** @type {Record<string, Shape>} */
const SHAPES = {
  "a CPU trace": {
    head: "",
    row: (i, time, x) =>
      `C0${hex[i % 256]}  4C F5 C5  JMP $C5F5       A:${hex[x % 256]} X:${hex[i % 251]} Y:00 P:24 SP:FD CYC:${3 * i} time:${time}\n`,
  },
  CSV: {
    head: "frame,x,y,time,seed,location\n",
    row: (i, time, x) => `${i},${x},${i % 31}.25,${time},${i * 977},Wolf roams the hills\n`,
  },
  "aligned columns": {
    head: "Step   Temp   time   Energy\n",
    row: (i, time, x) => `${i}      ${x}.12345678     ${time}     -${i % 977}.87654321\n`,
  },
  blocks: {
    head: "",
    row: (i, time, x) =>
      `== frame ${i} ==\n[move] unit1 = p1;pos(${x},898,0),hp200\n[bank] gold=${i % 977} time=${time}\n`,
  },
  "JSON lines": {
    head: "",
    row: (i, time, x) =>
      `{"frame":${i},"x":${x},"pc":"C0${hex[i % 256]}","stack":[1,2,3],"time":${time},"op":"PUSH1"}\n`,
  },
  "a JSON array": {
    head: "[\n",
    row: (i, time, x) =>
      `${i ? "," : ""}\n  {"frame":${i},"x":${x},"pc":"C0${hex[i % 256]}","time":${time},"op":"PUSH1"}`,
    end: "\n]\n",
  },
  "a play log": {
    head: '{"method":"newGame","params":{"options":{}}}\n',
    row: (i, time, x) =>
      `${i ? STEPS : ""}{"method":"checkpoint","params":{},"result":${view(60 * i + (x === i % 199 ? 0 : 1), time)}}\n`,
  },
};

/**
 * Writes a log whose rows have this wall clock, and whose last row is wrong if it `parts`. Gives how many rows it has.
 * @param {string} name
 * @param {Shape} shape
 * @param {{ clock: number, parts: boolean, rows?: number }} options
 * @returns {number}
 */
function writeLog(name, { head, row, end = "" }, { clock, parts, rows }) {
  const file = openSync(join(folder, name), "w");
  let [written, text, i] = [0, head, 0];
  for (; rows === undefined ? written + text.length < BYTES : i < rows; i++) {
    text += row(i, clock && clock + (i % 1000), i % 199);
    if (text.length < 1e6) continue;
    written += writeSync(file, text);
    text = "";
  }
  writeSync(file, text + row(i, clock && clock + (i % 1000), (i % 199) + Number(parts)) + end);
  closeSync(file);
  return i;
}

/**
 * @param {() => unknown} work
 * @returns {number}
 */
function seconds(work) {
  const began = performance.now();
  work();
  return (performance.now() - began) / 1000;
}

/**
 * @param {string[]} words
 * @param {number} status
 * @returns {string}
 */
function harness(words, status) {
  let megabytes = 0;
  const took = seconds(
    () => ({ megabytes } = usage({ command: [process.execPath, CLI, ...words, "--suite", folder], status })),
  );
  return `${took.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
}

const [a, b] = [join(folder, "a"), join(folder, "b")];
console.log(
  `${MACHINE}; two logs of ${BYTES / 1e6} MB\n\n| shape | cmp | diff | compare | with an ignored column |\n|${" --- |".repeat(5)}`,
);
for (const [name, shape] of Object.entries(SHAPES)) {
  const isPlay = name === "a play log";
  const rows = writeLog("a", shape, { clock: isPlay ? 0 : 1000, parts: false });
  writeLog("b", shape, { clock: isPlay ? 0 : 1000, parts: true, rows });
  const [cmp, diff] = ["cmp", "diff"].map((tool) => `${seconds(() => spawnSync(tool, [a, b])).toFixed(2)} s`);
  const equal = harness(["compare", a, b], 1);
  writeLog("b", shape, { clock: 5000, parts: false, rows });
  console.log(`| ${[name, cmp, diff, equal, harness(["compare", a, b, "--ignore", "time"], 0)].join(" | ")} |`);
}
console.log(`\nimport of the play log: ${harness(["import", a, "--id", "played"], 0)}`);
rmSync(folder, { recursive: true });
