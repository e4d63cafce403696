// Writes the suite: keeps the runs of a campaign that reach new code, and then the few short ones that keep all that was gained.
import { basename, extname } from "node:path";
import type { Attempt, Attempter } from "../fuzz/attempt.js";
import { dropRuns } from "../fuzz/drop-runs.js";
import { writeFind } from "../fuzz/find-files.js";
import { indexBy } from "../model/index-by.js";
import type { Written } from "../model/report.js";
import type { Command, Script } from "../model/scenario.js";
import { count, listSome } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { movesOf, planOf } from "../play/plan.js";
import { recordingOutcomes } from "../play/plan-edits.js";
import type { Session } from "../play/session.js";
import type { Site } from "../source/instrument.js";
import { whyUnwritable } from "../suite/scenario-text.js";
import { gather } from "../trace/no-evidence.js";
import type { ReachMeter } from "../trace/reach.js";
import { type Candidate, CatcherSearch } from "./catchers.js";

const MAX_SCENARIOS = 30;
/** For each scenario's shrinking; and of the other runs, how many are kept to be tried on mutants. */
const [MAX_REPLAYS, MAX_SPARES] = [120, 200];
/** Of the time that is left after drawing. */
const SHRINKING = 0.25;

interface Run {
  script: Script;
  reached: Set<number>;
}

export class Grower {
  readonly #session: Session;
  readonly #meter: ReachMeter;
  readonly #engine: LiveEngine;
  readonly #ofSuite = new Set<number>();
  readonly #all = new Set<number>();
  readonly #kept: Run[] = [];
  readonly #spares: Run[] = [];

  constructor(session: Session, meter: ReachMeter, engine: LiveEngine) {
    this.#session = session;
    this.#meter = meter;
    this.#engine = engine;
  }

  get compared(): ReadonlySet<number | string> {
    return this.#meter.compared;
  }

  #reach(script: Script): Promise<Set<number>> {
    return this.#meter.of(() => recordingOutcomes(planOf(script)));
  }

  async learnSuite(): Promise<void> {
    for (const scenario of this.#session.suite.scenarios)
      for (const feature of await this.#reach(scenario))
        for (const known of [this.#ofSuite, this.#all]) known.add(feature);
  }

  /** Says whether a run reaches anything new. */
  async consider({ script, divergence, sharedError }: Attempt): Promise<boolean> {
    if (divergence || sharedError) return false;
    const [run, before] = [{ script, reached: await this.#reach(script) }, this.#all.size];
    for (const feature of run.reached) this.#all.add(feature);
    if (this.#all.size > before) this.#kept.push(run);
    else if (this.#spares.push(run) > MAX_SPARES) this.#spares.sort((a, b) => b.reached.size - a.reached.size).pop();
    return this.#all.size > before;
  }

  /** The run that adds most, again and again. Each comes with what it adds. */
  #cover(): { run: Run; adds: number[] }[] {
    const [covered, chosen] = [new Set(this.#ofSuite), [] as { run: Run; adds: number[] }[]];
    while (chosen.length < MAX_SCENARIOS) {
      const gains = [...this.#kept, ...this.#spares].map((run) => ({
        run,
        adds: [...run.reached].filter((one) => !covered.has(one)),
      }));
      const [best] = gains.sort(
        (a, b) => b.adds.length - a.adds.length || movesOf(a.run.script) - movesOf(b.run.script),
      );
      if (!best?.adds.length) break;
      chosen.push(best);
      for (const feature of best.adds) covered.add(feature);
    }
    return chosen;
  }

  async #shortened(
    given: Script,
    needs: readonly number[],
    deadline: number,
  ): Promise<{ script: Script; replays: number }> {
    let [script, replays] = [given, 0];
    const offer = async (commands: Command[]): Promise<boolean> => {
      if (replays >= MAX_REPLAYS || performance.now() > deadline) return false;
      replays++;
      const reached = await this.#reach({ ...script, commands });
      const keeps = needs.every((feature) => reached.has(feature));
      if (keeps) script = { ...script, commands };
      return keeps;
    };
    await dropRuns({ items: () => script.commands, offer });
    return { script, replays };
  }

  /** The functions that some features lie in, that with most of them first. */
  #functionsOf(features: readonly number[]): string[] {
    const sites = features.map((feature) => this.#meter.sites[feature >> 1] as Site);
    const names = sites.map(({ function: name, path }) => name ?? basename(path, extname(path)));
    const share = (name: string): number => names.filter((one) => one === name).length;
    return [...new Set(names)].sort((a, b) => share(b) - share(a));
  }

  /** The runs, those that reach most first. */
  get #candidates(): Candidate[] {
    const byLine = indexBy(this.#meter.sites, ({ path, line }) => [`${line} ${path}`]);
    return [...this.#kept, ...this.#spares]
      .sort((a, b) => b.reached.size - a.reached.size)
      .map(({ script, reached }) => ({
        script,
        reaches: ({ path, line }) =>
          byLine.get(`${line} ${path}`)?.some(({ id }) => reached.has(2 * id) || reached.has(2 * id + 1)) ?? true,
      }));
  }

  /** Writes the new scenarios. */
  async write(
    attempter: Attempter,
    folder: string,
    deadline: number,
    out = this.#session.suite.folder.shown("scenarios/grown"),
  ): Promise<{ written: Written[]; warnings: string[] }> {
    const [{ suite }, shrunkBy] = [this.#session, (1 - SHRINKING) * performance.now() + SHRINKING * deadline];
    const [written, scripts] = [[] as Written[], [] as Script[]];
    const add = async (given: Script, names: string[], does: string, from: number, replays: number): Promise<void> => {
      // Played again, so that it has the refusals that are its own.
      const { script, divergence } = await attempter.attempt(given);
      if (divergence || whyUnwritable(script, suite.schema)) return;
      const { shown } = writeFind(
        suite.folder,
        out,
        names[0] ?? "start",
        `Grown by harness fuzz --grow. It ${does} ${listSome(names, 6)}.`,
        script,
      );
      written.push({ file: shown, commands: script.commands.length, from, replays, minimal: true });
      scripts.push(script);
    };
    for (const { run, adds } of this.#cover()) {
      const { script, replays } = await this.#shortened(run.script, adds, shrunkBy);
      await add(
        script,
        this.#functionsOf(adds),
        `reaches ${count(adds.length, "new place")}, in`,
        run.script.commands.length,
        replays,
      );
    }
    const search = new CatcherSearch(this.#session, this.#engine);
    const { found = [], lack } = await gather(() => search.find([...scripts], this.#candidates, folder, deadline));
    for (const { script, catches } of found.slice(0, MAX_SCENARIOS - scripts.length))
      await add(
        script,
        [...new Set(catches)],
        `catches ${count(catches.length, "mutant")}, in`,
        script.commands.length,
        0,
      );
    return { written, warnings: lack === undefined ? [] : [`No scenario was grown for mutants: ${lack}`] };
  }
}
