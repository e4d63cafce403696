// Scores `explain --selftest` on planted faults. README.md beside this file gives its options.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { GAMES, type GameName } from "./games.js";
import { PLANTS, type Plant } from "./plants.js";
import { plantedSuite, soundSuite, type Truth, truthOf } from "./prepare.js";

interface Suspect {
  file: string;
  line: number;
  function?: string;
}

interface Finding {
  check?: string;
  suspects?: Suspect[];
  value?: { source?: string };
}

/** `status` is null if it was stopped. */
interface Run {
  status: number | null;
  seconds: number;
}

const MAX_SECONDS = 300;

const flag = { type: "boolean", default: false } as const;
const { values: options, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: {
    folder: { type: "string", default: join(tmpdir(), "harness-unsteady") },
    prepare: flag,
    selftest: flag,
    sound: flag,
    kept: flag,
  },
});
const folder = resolve(options.folder);
const harness = process.env.HARNESS ?? `"${process.execPath}" "${resolve("dist/cli.js")}"`;
const command = options.selftest ? "selftest" : "explain --selftest";
const outputs = join(folder, options.selftest ? "selftest" : "explain");

/** Runs the command in a suite, and keeps what it printed and reported. */
function play(name: string, suite: string): Run & { findings?: Finding[] } {
  const [report, timing] = [join(outputs, `${name}.json`), join(outputs, `${name}.run.json`)];
  if (!options.kept || !existsSync(timing)) {
    for (const path of [report, timing]) rmSync(path, { force: true });
    const start = performance.now();
    const line = `exec ${harness} ${command} --report "${report}" > "${join(outputs, `${name}.txt`)}" 2>&1`;
    const { status } = spawnSync(line, { cwd: suite, shell: true, stdio: "ignore", timeout: MAX_SECONDS * 1000 });
    writeFileSync(timing, JSON.stringify({ status, seconds: (performance.now() - start) / 1000 }));
  }
  const json = (path: string) => JSON.parse(readFileSync(path, "utf8"));
  return { ...json(timing), findings: existsSync(report) ? json(report).findings : undefined };
}

/** From 1, among distinct functions. A suspect is true by its function, however that is qualified, or by its line. */
function rankOf(suspects: Suspect[], truth: Truth[], suite: string): number | undefined {
  const isTrue = (suspect: Suspect) =>
    truth.some(
      ({ file, function: name, lines }) =>
        resolve(suite, suspect.file) === resolve(suite, file) &&
        (lines.includes(suspect.line) || suspect.function?.split(/[.:#\s]+/).at(-1) === name),
    );
  const functionOf = ({ file, line, function: name }: Suspect) => `${file} ${name ?? line}`;
  const found = suspects.find(isTrue);
  return found && [...new Set(suspects.map(functionOf))].indexOf(functionOf(found)) + 1;
}

function score(name: string, plant: Plant, suite: string) {
  if (plant.litter) rmSync(join(suite, plant.litter), { force: true });
  const { status, seconds, findings } = play(name, suite);
  const finding = findings?.find(({ suspects }) => suspects?.length) ?? findings?.[0];
  const [law, source] = [finding?.check, finding?.value?.source];
  const sources: string[] = plant.sources ?? [];
  const isCaught = status === 1 && finding !== undefined;
  return {
    verdict: isCaught ? "caught" : status === 0 ? "missed" : status === null ? "stopped" : `exit ${status}`,
    rank: rankOf(finding?.suspects ?? [], truthOf(suite, plant), suite),
    law: law === undefined ? "-" : plant.laws.includes(law) ? "right" : "FALSE",
    source: source ? (sources.includes(source) ? "right" : "FALSE") : sources.length > 0 ? "unnamed" : "-",
    seconds,
  };
}

const row = (...cells: unknown[]) =>
  console.log(
    cells
      .map((cell) => String(cell).padEnd(12))
      .join("")
      .trimEnd(),
  );

const named = PLANTS.map((plant) => {
  const number = PLANTS.filter(({ game }) => game === plant.game).indexOf(plant) + 1;
  const name = `${plant.game}-${number}`;
  return { name, plant, words: [name, plant.game, GAMES[plant.game].language.toLowerCase()] };
});
const unknown = wanted.filter((word) => !named.some(({ words }) => words.includes(word)));
if (unknown.length > 0) throw new Error(`No plant, game or language is called ${unknown.join(" or ")}.`);
const chosen = named.filter(({ words }) => wanted.length === 0 || wanted.some((word) => words.includes(word)));
mkdirSync(outputs, { recursive: true });

if (options.prepare) {
  for (const { name, plant } of chosen) {
    truthOf(plantedSuite(folder, name, plant), plant);
    console.log(`${name} is ready`);
  }
} else if (options.sound) {
  for (const game of new Set<GameName>(chosen.map(({ plant }) => plant.game))) {
    const { status, seconds } = play(game, soundSuite(folder, game));
    row(game, status === 0 ? "passes" : "FAILS", seconds.toFixed(1));
    if (status !== 0) process.exitCode = 1;
  }
} else {
  row("plant", "verdict", "rank", "law", "source", "seconds");
  const scores = chosen.map(({ name, plant }) => {
    const scored = score(name, plant, plantedSuite(folder, name, plant));
    row(name, scored.verdict, scored.rank ?? "-", scored.law, scored.source, scored.seconds.toFixed(1));
    return scored;
  });
  const count = (test: (scored: (typeof scores)[number]) => boolean) => scores.filter(test).length;
  const share = (part: number) => `${part} (${Math.round((100 * part) / scores.length)}%)`;
  const within = (places: number) => share(count(({ rank }) => rank !== undefined && rank <= places));
  const times = scores.map(({ seconds }) => seconds).sort((a, b) => a - b);
  const withSource = chosen.filter(({ plant }) => plant.sources).length;
  console.log(`
Of ${scores.length} plants, caught: ${share(count(({ verdict }) => verdict === "caught"))}
The true function first: ${within(1)}. Among three: ${within(3)}
False laws: ${count(({ law }) => law === "FALSE")}. False sources: ${count(({ source }) => source === "FALSE")}
Sources named: ${count(({ source }) => source === "right")} of ${withSource}
Seconds: ${times[times.length >> 1]?.toFixed(1)} at the median, ${times.at(-1)?.toFixed(1)} at most`);
}
console.log(`Suites and outputs are in ${folder}`);
