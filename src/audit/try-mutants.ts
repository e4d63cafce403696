import { readFileSync } from "node:fs";
import { withSourceRoot } from "../engines/source-root.js";
import { digestOfText } from "../json/node-digest.js";
import { HarnessError } from "../model/harness-error.js";
import type { Mutant } from "../model/mutant.js";
import type { Scenario } from "../model/scenario.js";
import { byText, clip } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";
import { shownPath } from "../trace/places.js";
import { MutantRunner } from "./mutant-runner.js";
import { type PossibleMutant, possibleMutants } from "./mutant-sites.js";
import { firstNoticing } from "./noticing.js";

/** A mutant has this many times as long for one request as the slowest scenario takes in all, and at least this many seconds. */
const [SLOWER, MIN_SECONDS] = [4, 2];

export interface MutantBench {
  runner: MutantRunner;
  mutants: PossibleMutant[];
  /** Why it is not known which lines run. */
  lack?: string;
  unreadable: string[];
  loaded: string[];
}

/** In this order, whatever the time allows is a fair sample. */
export function shuffled(mutants: readonly PossibleMutant[]): PossibleMutant[] {
  const keyed = mutants.map((mutant) => ({ mutant, key: digestOfText(`${mutant.start} ${mutant.from} ${mutant.to}`) }));
  return keyed.sort((a, b) => byText(a.key, b.key)).map(({ mutant }) => mutant);
}

/** Copies the engine, holds the sound copy to the scenarios, and finds its mutants. `expected` stands in for the lock. */
export async function prepareMutants(
  session: Session,
  engine: LiveEngine,
  scenarios: readonly Scenario[],
  folder: string,
  { keep = (all) => all, expected }: { keep?: (all: PossibleMutant[]) => PossibleMutant[]; expected?: LiveEngine },
): Promise<MutantBench> {
  const runner = new MutantRunner(session, await withSourceRoot(engine.pool.spec, session.playing.signal), folder);
  let slowest = 0;
  await runner.withTexts(new Map(), async (copy) => {
    for (const scenario of scenarios) {
      const began = performance.now();
      if (await firstNoticing(session, [scenario], copy, expected))
        throw new HarnessError(
          `${scenario.id} fails on ${engine.name} with no edit, so it would seem to catch every mutant. Make \`harness run\` pass first.`,
        );
      slowest = Math.max(slowest, performance.now() - began);
    }
  });
  runner.timeout = Math.min(runner.timeout, Math.max(MIN_SECONDS, (SLOWER * slowest) / 1000));
  const found = await runner.withCopy(({ copied }) => possibleMutants(session, engine, copied, scenarios));
  const mutants = keep(found.mutants);
  await runner.share(
    mutants.filter(({ reaching }) => reaching.length > 0),
    async (built) => !(await firstNoticing(session, scenarios, built, expected)),
  );
  return { ...found, mutants, runner };
}

/** Each mutant's status, as far as the deadline allows. A file that the engine does not run from the copy has none. */
export async function tryMutants(
  session: Session,
  engine: LiveEngine,
  { runner, mutants }: MutantBench,
  deadline: number,
): Promise<{ tried: Mutant[]; unreached: string[] }> {
  // The scenario that caught the last mutant of a function is the likeliest to catch its next.
  const catchers = new Map<string, Scenario>();
  const statusOf = async (mutant: PossibleMutant): Promise<Mutant["status"]> => {
    if (mutant.reaching.length === 0) return "not-run";
    const key = `${mutant.path} ${mutant.function}`;
    const likeliest = mutant.reaching.toSorted(
      (a, b) => Number(b === catchers.get(key)) - Number(a === catchers.get(key)),
    );
    const played = await runner.play(mutant, async (mutated) => ({
      by: await firstNoticing(session, likeliest, mutated),
    }));
    if (played?.by) catchers.set(key, played.by);
    return played === undefined ? "no-build" : played.by ? "caught" : "survived";
  };
  let done = 0;
  const isQuick = (mutant: PossibleMutant): number => Number(runner.isShared(mutant) || mutant.reaching.length === 0);
  const hasShared = mutants.some((mutant) => runner.isShared(mutant));
  const quickFirst = shuffled(mutants).sort((a, b) => (hasShared ? isQuick(b) - isQuick(a) : 0));
  const results = await inParallel(quickFirst, session.jobs([engine]), async (mutant) => {
    if (done > 0 && performance.now() > deadline) return [];
    session.progress({ kind: "step", doing: "mutants", done: done++, total: mutants.length, alsoInPipe: true });
    return [{ ...mutant, status: await statusOf(mutant) }];
  });
  const all = results.flat().sort((a, b) => byText(a.path, b.path) || a.start - b.start);
  const unreached: string[] = [];
  for (const path of new Set(all.filter(({ status }) => status === "survived").map((one) => one.path)))
    if (!all.some((one) => one.path === path && one.status === "caught") && !(await runner.reaches(path)))
      unreached.push(path);
  const texts = new Map(
    [...new Set(all.map(({ path }) => path))].map((path) => [path, readFileSync(path, "utf8").split(/\r?\n/)]),
  );
  const shown = (path: string): string => shownPath(session.suite, engine, path);
  const tried = all
    .filter(({ path }) => !unreached.includes(path))
    .map(({ path, line, column, from, to, status, function: inside }) => ({
      ...{ file: shown(path), line, column, from, to, status, function: inside },
      text:
        status === "survived" || status === "not-run"
          ? clip(texts.get(path)?.[line - 1] ?? "", column + 200)
          : undefined,
    }));
  return { tried, unreached: unreached.map(shown) };
}
