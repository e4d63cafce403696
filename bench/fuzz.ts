// npm run bench:fuzz [-- words]: plants faults in a copy of the Python tower, and measures finding and shrinking them.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { Attempter } from "../src/fuzz/attempt.js";
import { Shrinker } from "../src/fuzz/shrinker.js";
import type { Command } from "../src/model/scenario.js";
import { Session } from "../src/play/session.js";
import { selectOne } from "../src/suite/select.js";
import { shrinkWithFastCheck } from "./fast-check-shrinker.js";
import { MACHINE, median } from "./measure.js";
import { plant } from "./plant.js";
import { FAULTS } from "./unscripted-faults.js";

const SEEDS = [1];
const LIMIT_SECONDS = 60;
const CLI = resolve("dist/cli.js");

interface Trial {
  seconds: number;
  from: number;
  commands: number;
  minimal: boolean;
  replays: number;
  theirs: { replays: number; commands: number };
  theirsDroppingOnly: { replays: number; commands: number };
}

/** Fuzzes until the first find, which is written unshrunk. Gives its id and the seconds since the process started. */
async function find(suite: string, seed: number): Promise<{ id: string; seconds: number } | undefined> {
  const flags = [
    "--engine",
    "ts",
    "--engine",
    "python",
    "--seed",
    `${seed}`,
    "--time",
    `${LIMIT_SECONDS}`,
    "--max-tests",
    "0",
  ];
  const began = performance.now();
  const child = spawn(process.execPath, [CLI, "fuzz", ...flags], { cwd: suite, stdio: ["ignore", "pipe", "inherit"] });
  let found: { id: string; seconds: number } | undefined;
  child.stdout.on("data", (output) => {
    const id = /^found .*scenarios\/(\S+)\.json/m.exec(String(output))?.[1];
    if (id === undefined || found) return;
    found = { id, seconds: (performance.now() - began) / 1000 };
    child.kill("SIGINT");
  });
  await once(child, "close");
  return found && found.seconds <= LIMIT_SECONDS ? found : undefined;
}

/** Both shrinkers get the same failing list, and the same test of a candidate. */
function shrinkBothWays(suite: string, id: string): Promise<Omit<Trial, "seconds">> {
  return Session.run({ suite, engine: ["ts", "python"] }, { lock: false }, async (session) => {
    const attempter = await Attempter.of(session);
    const found = await attempter.attempt(selectOne(session.suite, id));
    const failsFrom =
      (script: typeof found.script) =>
      async (commands: Command[]): Promise<boolean> =>
        (await attempter.attempt({ ...script, commands })).divergence?.kinds.has(
          found.divergence?.kinds.keys().next().value ?? "",
        ) ?? false;
    const shrinker = new Shrinker(
      found,
      (script) => attempter.attempt(script),
      session.suite.schema,
      () => true,
    );
    await shrinker.run();
    const { script } = shrinker.best;
    let minimal = true;
    for (const index of script.commands.keys())
      minimal &&= !(await failsFrom(script)(script.commands.toSpliced(index, 1)));
    const theirs = (withArguments: boolean): ReturnType<typeof shrinkWithFastCheck> =>
      shrinkWithFastCheck(
        found.script.commands,
        session.suite.schema?.document ?? {},
        withArguments,
        failsFrom(found.script),
      );
    const from = found.script.commands.length;
    return {
      from,
      commands: script.commands.length,
      minimal,
      replays: shrinker.replays,
      theirs: await theirs(true),
      theirsDroppingOnly: await theirs(false),
    };
  });
}

function summary(trials: Trial[], tried: number): string {
  const mid = (of: (trial: Trial) => number): string => `${Number(median(trials.map(of)).toFixed(1))}`;
  const slowest = Math.max(0, ...trials.map(({ seconds }) => seconds)).toFixed(1);
  const cells = [
    `${trials.length}/${tried}`,
    `${mid((t) => t.seconds)}, ${slowest}`,
    `${mid((t) => t.from)} to ${mid((t) => t.commands)}`,
  ];
  return [...cells, mid((t) => t.replays), mid((t) => t.theirs.replays), mid((t) => t.theirsDroppingOnly.replays)].join(
    " | ",
  );
}

const words = process.argv.slice(2);
const faults = FAULTS.filter(([name]) => words.length === 0 || words.some((word) => name.includes(word)));
const all: Trial[] = [];
console.log(
  `${MACHINE}\n\n| fault | found | seconds: median, most | commands | our replays | fast-check's | fast-check's, dropping only |\n|${" --- |".repeat(7)}`,
);
for (const [name, ...edit] of faults) {
  const suite = plant([edit]);
  const { status } = spawnSync(process.execPath, [CLI, "run", "--engine", "python"], { cwd: suite });
  if (status !== 0) throw new Error(`The bundled suite catches "${name}", so it is no test of the fuzzer.`);
  const trials: Trial[] = [];
  for (const seed of SEEDS) {
    const found = await find(suite, seed);
    if (found) trials.push({ seconds: found.seconds, ...(await shrinkBothWays(suite, found.id)) });
    rmSync(join(suite, "scenarios/corpus"), { recursive: true, force: true });
  }
  rmSync(suite, { recursive: true });
  all.push(...trials);
  console.log(`| ${name} | ${summary(trials, SEEDS.length)} |`);
}
const total = (of: (trial: Trial) => number | boolean): number =>
  all.reduce((sum, trial) => sum + Number(of(trial)), 0);
console.log(`| all | ${summary(all, faults.length * SEEDS.length)} |

1-minimal: ${total((t) => t.minimal)} of ${all.length}. No more replays than fast-check: ${total((t) => t.replays <= t.theirs.replays)} of ${all.length}.
Replays in all: ours ${total((t) => t.replays)}, fast-check's ${total((t) => t.theirs.replays)}, dropping only ${total((t) => t.theirsDroppingOnly.replays)}.
Commands left in all: ours ${total((t) => t.commands)}, fast-check's ${total((t) => t.theirs.commands)}, dropping only ${total((t) => t.theirsDroppingOnly.commands)}.`);
for (const trial of all.filter((t) => t.replays > t.theirs.replays))
  console.log(`More replays: ${JSON.stringify(trial)}`);
