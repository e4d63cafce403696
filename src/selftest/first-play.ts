// A game that reads what an earlier process wrote, such as a high score, plays alike from its second time on. So the very
// first play is kept, to be held against a later one.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { lawPlan } from "../check/laws/baseline.js";
import type { Trial } from "../check/laws/laws.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan } from "../model/step.js";
import { type LiveEngine, type Seen, withOptions } from "../play/engine.js";
import { takeWhile } from "../play/plan-edits.js";
import { playAlone } from "../play/play-alone.js";

const [MAX_STEPS, MAX_BYTES, MAX_FILES] = [200, 50_000_000, 5000];

export interface FirstPlay {
  scenario: Scenario;
  trial: Trial;
  /** The files in the engine's folder that have come since. */
  written(): string[];
}

function filesIn(folder: string): Set<string> {
  const [files, folders] = [new Set<string>(), [folder]];
  for (const one of folders)
    for (const entry of files.size < MAX_FILES && statSync(one, { throwIfNoEntry: false })
      ? readdirSync(one, { withFileTypes: true })
      : [])
      if (entry.isFile()) files.add(join(one, entry.name));
      else if (entry.isDirectory() && !/^(\..*|node_modules|target|__pycache__|expected)$/.test(entry.name))
        folders.push(join(one, entry.name));
  return files;
}

export async function playFirst(given: LiveEngine, scenario: Scenario, folder: string): Promise<FirstPlay> {
  const [engine, before, kept] = [withOptions(given, { fresh: true }), filesIn(folder), [] as Seen[]];
  let [steps, bytes] = [0, 0];
  const first = takeWhile(lawPlan(scenario), () => steps < MAX_STEPS && bytes < MAX_BYTES && ++steps > 0);
  await playAlone(engine, first, (seen) => {
    kept.push(seen);
    if (seen.kind === "checkpoint") bytes += seen.bytes;
  });
  const plan = (): Plan => {
    let left = steps;
    return takeWhile(lawPlan(scenario), () => left-- > 0);
  };
  async function* play(): AsyncGenerator<Seen> {
    yield* kept;
  }
  const how = "the scenario, to the first process of the self-test and to a later one";
  return {
    scenario,
    trial: { how, plan, expected: { name: engine.name, play }, actual: engine },
    written: () => (before.size < MAX_FILES ? [...filesIn(folder)].filter((path) => !before.has(path)) : []),
  };
}
