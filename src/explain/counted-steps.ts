import type { EnginePool } from "../engines/engine-pool.js";
import type { Scenario } from "../model/scenario.js";
import type { LiveEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";
import type { Stretch } from "../play/stretch.js";
import { sumOfCounts } from "../trace/counts/counts.js";
import { LineCounter } from "../trace/counts/line-counter.js";
import type { CodePlace } from "../trace/places.js";
import { Sources } from "../trace/sources.js";
import { countsOf, type FirstValues } from "./first-values.js";
import { Influences } from "./influences.js";
import type { Spectrum } from "./rank-lines.js";
import { type PlayedStep, StepCounter } from "./step-counter.js";

/** What an engine ran in some failing steps, and in steps that agreed. */
export interface Counted extends Pick<Spectrum, "agreeing" | "agreeingSteps" | "loop"> {
  steps: PlayedStep[];
  code: Influences;
}

/** Counts with each engine's `coverage` tool. */
export class Counting {
  readonly #session: Session;
  readonly #counters = new Map<EnginePool, Promise<StepCounter>>();

  constructor(session: Session) {
    this.#session = session;
  }

  #counterOf(engine: LiveEngine): Promise<StepCounter> {
    const counter =
      this.#counters.get(engine.pool) ??
      LineCounter.of(this.#session, engine).then((lines) => new StepCounter(engine, lines));
    this.#counters.set(engine.pool, counter);
    return counter;
  }

  /** `seen` is where the views show the first of them. With none, the engine need not repeat itself. */
  async steps(engine: LiveEngine, stretches: readonly Stretch[], seen: Stretch | undefined): Promise<PlayedStep[]> {
    const counter = await this.#counterOf(engine);
    if (seen) await counter.assertFaithful(seen);
    return inParallel(stretches, Math.ceil(this.#session.jobs([engine]) / 2), (stretch) => counter.step(stretch));
  }

  async all(
    engine: LiveEngine,
    stretches: readonly Stretch[],
    seen: Stretch | undefined,
    passing: readonly Scenario[],
  ): Promise<Counted> {
    const [steps, counter] = [await this.steps(engine, stretches, seen), await this.#counterOf(engine)];
    const [agreeing, loop] = await Promise.all([counter.agreeing(passing), counter.protocolLoop()]);
    return {
      steps,
      code: counter.codeOf(sumOfCounts(steps.map(({ counts }) => counts))),
      agreeing: sumOfCounts([agreeing.counts, ...steps.map(({ earlier }) => earlier)]),
      agreeingSteps: stretches.reduce((sum, { from }) => sum + from + 1, agreeing.steps),
      loop,
    };
  }
}

/** For an engine with no tool: the counts of the one step that was traced. `traced` are the places of its stack trace. */
export async function countedByTrace({ tables: [, table], step }: FirstValues, traced: CodePlace[]): Promise<Counted> {
  const [counts, agreeing, sources] = [
    countsOf(table, step.failing, table.starts.length),
    countsOf(table, 0, step.failing),
    new Sources(),
  ];
  await sources.load(counts.keys());
  const code = new Influences(sources.linesOf(counts));
  const earlier = countsOf(table, step.own, step.failing);
  const steps = [{ code, counts, earlier, isStart: step.own === step.failing, shown: [], traced }];
  return { steps, code, agreeing, agreeingSteps: step.failing, loop: new Map() };
}
