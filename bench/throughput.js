// npm run bench [-- words]: measures the workloads whose names hold one of the words, or all of them.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MACHINE, median, runJob, sideBySide, usage } from "./measure.js";

/** @typedef {import("./measure.js").Job} Job */
/** @typedef {{ folder: string, engine: string[] }} Suite */
/** @typedef {{ measured: string, met: boolean }} Result */

const ROUNDS = 5;
const HARNESS = [process.execPath, resolve("dist/cli.js")];
// The interpreter itself: a version manager's shim for it can take longer to start than the harness does.
const PYTHON = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
const IDLE_ENGINE = [PYTHON, resolve("bench/engine.py")];
const TOWER = [PYTHON, resolve("adapters/tower/python/main.py")];
const scratch = mkdtempSync(join(tmpdir(), "harness-bench-"));

/** @type {(times: number, checkpointEvery?: number) => object} */
const ticks = (times, checkpointEvery = 1) => ({ op: "tick", dt: 1, times, checkpointEvery });
/** @type {(ms: number) => string} */
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

/**
 * A pinned suite of equal scenarios. `size` is the bytes of the idle engine's view, and `after` its argument once pinned.
 * @param {object[]} commands
 * @returns {Suite}
 */
function suite(
  commands,
  { scenarios = 1, size = 0, engine = IDLE_ENGINE, text = false, config = {}, after = "" } = {},
) {
  const folder = mkdtempSync(join(scratch, "suite-"));
  const start = { newGame: engine === TOWER ? { seed: 1 } : { size, ...(text && { text }) } };
  mkdirSync(join(folder, "scenarios"));
  /** @type {(command: string[]) => void} */
  const configure = (command) =>
    writeFileSync(
      join(folder, "harness.json"),
      JSON.stringify({ engines: { engine: { command } }, values: "none", ...config }),
    );
  configure(engine);
  for (let i = 0; i < scenarios; i++)
    writeFileSync(join(folder, `scenarios/${i}.json`), JSON.stringify({ start, commands }));
  runJob({ command: [...HARNESS, "update", "--suite", folder] });
  const played = after ? [...engine, after] : engine;
  configure(played);
  return { folder, engine: played };
}

/** @type {(suite: Suite, jobs?: number) => Job} */
const ours = ({ folder }, jobs = 1) => ({ command: [...HARNESS, "run", "--suite", folder, "--jobs", String(jobs)] });

/**
 * The plain runner has no channel rules, so where `pinned` has some, it plays `same`: the same suite without them.
 * @type {(pinned: Suite, target: number, same?: Suite) => Result}
 */
function againstPlainRunner(pinned, target, same = pinned) {
  const plain = { command: [process.execPath, resolve("bench/plain-runner.js"), same.folder, ...same.engine] };
  const [us, them] = sideBySide(ours(pinned), plain, ROUNDS);
  return { measured: `${(them / us).toFixed(2)}x (${seconds(us)} against ${seconds(them)})`, met: them / us >= target };
}

/**
 * The floor is the engine alone, fed from a file the very requests that the harness sends.
 * @type {(pinned: Suite) => Result}
 */
function againstFloor(pinned) {
  const [trace, stdin] = [join(pinned.folder, "trace.txt"), join(pinned.folder, "requests.txt")];
  runJob({ command: [...ours(pinned).command, "--trace", trace] });
  writeFileSync(
    stdin,
    `${readFileSync(trace, "utf8")
      .match(/(?<=^\[\S+ #1\] > ).*/gm)
      ?.join("\n")}\n`,
  );

  const [us, floor] = sideBySide(ours(pinned), { command: pinned.engine, stdin }, ROUNDS);
  const used = Array.from({ length: 3 }, () => usage(ours(pinned)));
  const [own, engine] = [median(used.map(({ ownMs }) => ownMs)), median(used.map(({ childrenMs }) => childrenMs))];
  return {
    measured: `${(us / floor).toFixed(2)}x (${seconds(us)} against ${seconds(floor)}); CPU: the harness ${seconds(own)}, its engine ${seconds(engine)}`,
    met: us / floor <= 1.1 && floor >= 10_000,
  };
}

/** @type {(sized: (scale: number) => Suite) => Result} */
function scaling(sized) {
  const [whole, tenth] = sideBySide(ours(sized(10)), ours(sized(1)), ROUNDS);
  return {
    measured: `${(whole / tenth).toFixed(1)}x (${seconds(whole)} against ${seconds(tenth)})`,
    met: whole / tenth <= 12,
  };
}

/** @type {[name: string, target: string, measure: () => Result][]} */
const WORKLOADS = [
  [
    "50,000 small commands",
    "3x the plain runner",
    () => againstPlainRunner(suite(Array.from({ length: 50_000 }, (_, n) => ({ op: "add", n }))), 3),
  ],
  [
    "20,000 small checkpoints, from the pinning engine",
    "5x the plain runner",
    () => againstPlainRunner(suite([ticks(19_998)], { size: 250 }), 5),
  ],
  [
    "20,000 small checkpoints, from another engine",
    "3x the plain runner",
    () => againstPlainRunner(suite([ticks(19_998)], { size: 250, after: "respaced" }), 3),
  ],
  [
    "30 checkpoints of 4 MB, from the pinning engine",
    "8x the plain runner",
    () => againstPlainRunner(suite([ticks(28)], { size: 4e6 }), 8),
  ],
  [
    "30 checkpoints of 4 MB, from the pinning engine, with an `ignore` rule",
    "8x the plain runner",
    () => {
      const config = { channels: { state: { ignore: ["/units/*/rent"] } } };
      return againstPlainRunner(suite([ticks(28)], { size: 4e6, config }), 8, suite([ticks(28)], { size: 4e6 }));
    },
  ],
  [
    "30 checkpoints of 4 MB, from another engine",
    "2.5x the plain runner, under 600 MB",
    () => {
      const pinned = suite([ticks(28)], { size: 4e6, after: "respaced" });
      const [{ measured, met }, { megabytes }] = [againstPlainRunner(pinned, 2.5), usage(ours(pinned))];
      return { measured: `${measured}, ${Math.round(megabytes)} MB`, met: met && megabytes < 600 };
    },
  ],
  [
    "a differing string of 50 MB",
    "under 600 MB",
    () => {
      const pinned = suite([ticks(1, 2)], {
        size: 50e6,
        text: true,
        config: { values: "compressed" },
        after: "differs",
      });
      const pair = [IDLE_ENGINE.join(" "), "engine"].flatMap((engine) => ["--engine", engine]);
      const jobs = [ours(pinned).command, [...HARNESS, "diff", "--suite", pinned.folder, ...pair]];
      const [run = 0, diff = 0] = jobs.map((command) => Math.round(usage({ command, status: 1 }).megabytes));
      return { measured: `${run} MB in \`run\`, ${diff} MB in \`diff\``, met: Math.max(run, diff) < 600 };
    },
  ],
  [
    "the Python tower, a checkpoint every 60 ticks",
    "within 1.1x of the floor",
    () => againstFloor(suite([ticks(15_000, 60)], { scenarios: 56, engine: TOWER })),
  ],

  [
    "one tiny scenario",
    "at most 250 ms over `node -e 0`",
    () => {
      const [us, node] = sideBySide(ours(suite([ticks(1)])), { command: [process.execPath, "-e", "0"] }, 15);
      return { measured: `${Math.round(us - node)} ms, the engine's start included`, met: us - node <= 250 };
    },
  ],
  ["10,000 scenarios", "at most 12x a tenth", () => scaling((scale) => suite([ticks(1)], { scenarios: 1000 * scale }))],
  [
    "one scenario of 200,000 checkpoints",
    "at most 12x a tenth",
    () => scaling((scale) => suite([ticks(20_000 * scale)])),
  ],
  [
    "10 views of 20 MB",
    "at most 12x a tenth",
    () => scaling((scale) => suite([ticks(8)], { size: 2e6 * scale, after: "respaced" })),
  ],
  [
    "`--jobs 2`, engine-bound",
    "1.7x `--jobs 1`",
    () => {
      const pinned = suite([ticks(30_000, 10_000)], { scenarios: 20, engine: TOWER });
      const [two, one] = sideBySide(ours(pinned, 2), ours(pinned), ROUNDS);
      return {
        measured: `${(one / two).toFixed(2)}x (${seconds(two)} against ${seconds(one)})`,
        met: one / two >= 1.7,
      };
    },
  ],
  [
    "memory for 600 checkpoints of 1 MB",
    "at most 1.5x that for 60",
    () => {
      const [many = 0, few = 0] = [598, 58].map(
        (times) => usage(ours(suite([ticks(times)], { size: 1e6, after: "respaced" }))).megabytes,
      );
      return { measured: `${Math.round(many)} MB against ${Math.round(few)} MB`, met: many <= 1.5 * few };
    },
  ],
];

const words = process.argv.slice(2);
console.log(`${MACHINE}\n\n| workload | target | measured | |\n| --- | --- | --- | --- |`);
try {
  for (const [name, target, measure] of WORKLOADS) {
    if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
    const { measured, met } = measure();
    console.log(`| ${name} | ${target} | ${measured} | ${met ? "met" : "**missed**"} |`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
