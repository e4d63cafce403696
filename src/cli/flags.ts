import type { Options as Flag } from "yargs";
import { HarnessError } from "../model/harness-error.js";
import type { Shard } from "../model/report.js";
import { rendererFor } from "../report/report-files.js";

/** A flag that is given twice keeps its last value, so that `npm start -- --jobs 1` can override a script. */
const last = <T>(value: T | T[]): T => (Array.isArray(value) ? (value.at(-1) as T) : value);

export function textFlag(describe: string) {
  return { type: "string", requiresArg: true, describe, coerce: last<string> } as const satisfies Flag;
}

export function listFlag(describe: string) {
  return {
    type: "string",
    requiresArg: true,
    describe,
    coerce: (value: string | string[]): string[] => [value].flat(),
  } as const satisfies Flag;
}

export function numberFlag(name: string, describe: string, { whole = true, least = 1 } = {}) {
  const coerce = (typed: string | string[]): number => {
    const value = last(typed).trim() === "" ? Number.NaN : Number(last(typed));
    if (whole ? Number.isSafeInteger(value) && value >= least : value > 0 && Number.isFinite(value)) return value;
    throw new HarnessError(
      `--${name} takes ${whole ? `a whole number from ${least} up` : "seconds above 0"}, not "${last(typed)}".`,
    );
  };
  return { type: "string", requiresArg: true, describe, coerce } as const satisfies Flag;
}

/** The names of the flags that take no value. */
export const SWITCHES = new Set<string>();

export function switchFlag(name: string, describe: string) {
  SWITCHES.add(name);
  return { type: "boolean", describe } as const satisfies Flag;
}

function parseShard(typed: string | string[]): Shard {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(last(typed)) ?? [];
  return { index: Number(index), count: Number(count) };
}

/** A wrong name is refused before the run, not after it. */
function reportFiles(typed: string | string[]): string[] {
  const paths = [typed].flat();
  paths.forEach(rendererFor);
  return paths;
}

export const suite = textFlag("The suite's folder (default: this one, else ./conformance)");
export const report = {
  ...listFlag("Write a report: .json, .md, .xml (JUnit) or .html; repeatable"),
  coerce: reportFiles,
};
export const rule = listFlag("Only scenarios that cite this rule; repeatable");
export const shard = { ...textFlag("Play one part of the work, as i/n"), coerce: parseShard };
export const screenshots = textFlag("Write the engine's screenshot of each checkpoint to this folder");
export const scenarios = {
  type: "string",
  array: true,
  default: [] as string[],
  defaultDescription: "all",
  describe: "Ids or globs",
} as const;
export const every = numberFlag("every", "Also compare after every Nth step");
export const maxTests = numberFlag("max-tests", "The most replays that shrinking one find may take (default: 4000)", {
  least: 0,
});
export const out = textFlag("Where to write scenarios (default: scenarios/corpus in the suite)");

export const gate = {
  only: listFlag("Allow changes only below this pattern, as /state/coins; repeatable"),
  rename: listFlag("OLD=NEW: that a field was renamed, and kept its values; repeatable"),
};
export const game = numberFlag("game", "Which game to take, of a play log that has several");
export const keepVersion = switchFlag("keep-version", 'Move pinned rows although "version" is not raised');
export const step = {
  tick: numberFlag("tick", "The step that is this tick of the scenario", { least: 0 }),
  command: numberFlag("command", "The step that is this command of the scenario, counted from 0", { least: 0 }),
};

export const playing = {
  suite,
  engine: listFlag("A name from harness.json, a path or a command line"),
  with: listFlag("For NAME@REV and bisect: take this file or folder from the work tree; repeatable"),
  jobs: numberFlag("jobs", "Scenarios at once (default: the cores)"),
  timeout: numberFlag("timeout", "Seconds to wait for each reply (default: 30)", { whole: false }),
  trace: textFlag("Write everything sent and received to this file"),
};

export const comparing = {
  ...playing,
  rule,
  shard,
  report,
  bail: switchFlag("bail", "Stop after the first scenario that fails"),
  "no-skips": switchFlag("no-skips", "Fail a scenario that the engine lacks a feature for"),
  "record-known": switchFlag("record-known", 'Write a "from" entry to known.json for each scenario that differs'),
} as const;
