// Finds, among a campaign's runs, those that catch the mutants which a suite lets survive.
import { basename } from "node:path";
import { type Scenario, type Script, unfiled } from "../model/scenario.js";
import { type Engine, type LiveEngine, lockAsEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { planOf } from "../play/plan.js";
import { playAlone } from "../play/play-alone.js";
import type { Session } from "../play/session.js";
import type { PossibleMutant } from "./mutant-sites.js";
import { commandsToNotice } from "./noticing.js";
import { prepareMutants, shuffled } from "./try-mutants.js";

/** So many runs are tried on a mutant in each round. With no `--time` there is one round, of so many mutants. */
const [RUNS_A_ROUND, MAX_MUTANTS] = [8, 60];

export interface Candidate {
  script: Script;
  reaches(mutant: PossibleMutant): boolean;
}

export interface Catcher {
  script: Script;
  /** The function of each mutant. */
  catches: string[];
}

interface Tried extends Candidate {
  scenario: Scenario;
  catches: string[];
  /** How many of its commands its catches need. */
  needed: number;
}

export class CatcherSearch {
  readonly #session: Session;
  readonly #engine: LiveEngine;
  readonly #pins = new Map<Scenario, Promise<Engine>>();

  constructor(session: Session, engine: LiveEngine) {
    this.#session = session;
    this.#engine = engine;
  }

  /** The sound engine plays each scenario once, for all mutants. */
  async #notices(scenario: Scenario, mutated: LiveEngine): Promise<number | undefined> {
    // A tolerance needs values, and these pins are digests.
    if ([...this.#session.viewing.rules.values()].some(({ tolerance }) => tolerance.length > 0))
      return commandsToNotice(this.#session, scenario, mutated, this.#engine);
    const pinned =
      this.#pins.get(scenario) ?? playAlone(this.#engine, planOf(scenario)).then(({ rows }) => lockAsEngine(rows, []));
    this.#pins.set(scenario, pinned);
    return commandsToNotice(this.#session, scenario, mutated, await pinned);
  }

  /** Those that catch most come first. Each round tries other runs on the mutants that are left, until the time is up. */
  async find(
    chosen: readonly Script[],
    runs: readonly Candidate[],
    folder: string,
    deadline: number,
  ): Promise<Catcher[]> {
    const [session, engine] = [this.#session, this.#engine];
    const scenarios = [...session.suite.scenarios, ...chosen.map((script, i) => unfiled(`grown/${i}`, script))];
    const { runner, mutants } = await prepareMutants(session, engine, scenarios, folder, { expected: engine });
    const all = runs.map(
      (run, i): Tried => ({ ...run, scenario: unfiled(`grown/run-${i}`, run.script), catches: [], needed: 0 }),
    );
    const isTimed = Number.isFinite(deadline);
    const reached = shuffled(mutants.filter(({ reaching }) => reaching.length > 0));
    let left = (isTimed ? reached : reached.slice(0, MAX_MUTANTS)).map((mutant) => ({
      mutant,
      untried: new Set(all.filter((run) => run.reaches(mutant))),
      suite: mutant.reaching,
    }));
    const mostCatchesFirst = (a: Tried, b: Tried): number => b.catches.length - a.catches.length;
    const attempt = async ({ mutant, untried, suite }: (typeof left)[number]) => {
      if (performance.now() > deadline) return undefined;
      const next = [...untried].sort(mostCatchesFirst).slice(0, RUNS_A_ROUND);
      for (const run of next) untried.delete(run);
      return runner.play(mutant, async (mutated) => {
        for (const scenario of suite) if ((await this.#notices(scenario, mutated)) !== undefined) return undefined;
        for (const by of next) {
          const needed = await this.#notices(by.scenario, mutated);
          if (needed !== undefined) return { by, needed };
        }
        return "survives" as const;
      });
    };
    const jobs = session.jobs([engine]);
    do {
      const survivors: typeof left = [];
      // Catches are counted only between batches, so that `--jobs` changes no result.
      for (let done = 0; done < left.length && performance.now() < deadline; done += 16) {
        session.progress({ kind: "step", doing: "mutants", done, total: left.length, alsoInPipe: true });
        const batch = left.slice(done, done + 16);
        for (const [i, result] of (await inParallel(batch, jobs, attempt)).entries()) {
          const one = batch[i] as (typeof left)[number];
          if (result === "survives" && one.untried.size > 0) survivors.push({ ...one, suite: [] });
          if (typeof result !== "object") continue;
          result.by.catches.push(one.mutant.function ?? basename(one.mutant.path));
          result.by.needed = Math.max(result.by.needed, result.needed);
        }
      }
      left = survivors;
    } while (isTimed && left.length > 0);
    return all
      .filter(({ catches }) => catches.length > 0)
      .sort(mostCatchesFirst)
      .map(({ script, needed, catches }) => ({
        script: { ...script, commands: script.commands.slice(0, needed) },
        catches,
      }));
  }
}
