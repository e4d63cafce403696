import type { EnginePool } from "../engines/engine-pool.js";
import type { EngineInfo } from "../model/engine-spec.js";
import type { Observation, PinnedCheckpoint, Row } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan } from "../model/step.js";
import { listSome } from "../model/words.js";
import { ValuesReader } from "../suite/values-reader.js";
import type { PlanEdit } from "./plan-edits.js";
import { type PlayOptions, play } from "./player.js";

export type Seen = Observation | PinnedCheckpoint;

/** Whatever a plan can be played on: a live engine, or a lock that stands in for the engine it was pinned from. */
export interface Engine {
  name: string;
  /** Only a live engine has one. */
  pool?: EnginePool;
  play(plan: Plan, options?: Partial<PlayOptions>): AsyncGenerator<Seen>;
}

export interface LiveEngine extends Engine {
  pool: EnginePool;
  /** What it says of itself, starting it if that has not been asked yet. */
  describe(): Promise<EngineInfo | undefined>;
}

export function liveEngine(pool: EnginePool, base: PlayOptions): LiveEngine {
  return {
    name: pool.spec.name,
    pool,
    play: (plan, options) => play(pool, plan, { ...base, ...options }),
    describe: () => pool.describe(base),
  };
}

/** `paths` are where the rows' values may be stored. */
export function lockAsEngine(rows: readonly Row[], paths: string[]): Engine {
  return {
    name: "the lock",
    async *play() {
      const values = new ValuesReader(paths);
      try {
        for (const [index, row] of rows.entries()) yield values.checkpoint(index, row);
      } finally {
        await values.close();
      }
    },
  };
}

/** The same engine, with these options for every play. */
export function withOptions<E extends Engine>(engine: E, own: Partial<PlayOptions>): E {
  return { ...engine, play: (plan, options) => engine.play(plan, { ...own, ...options }) };
}

/** The same engine, playing its own version of every plan. */
export function edited<E extends Engine>(engine: E, edit: PlanEdit): E {
  return { ...engine, play: (plan, options) => engine.play(edit(plan), options) };
}

/** The same engine, with a listener. What the listener returns is observed too. */
export function tapped<E extends Engine>(
  engine: E,
  listen: (seen: Seen) => Promise<Seen[] | undefined> | Seen[] | undefined,
): E {
  return {
    ...engine,
    async *play(plan, options) {
      for await (const seen of engine.play(plan, options)) {
        yield* (await listen(seen)) ?? [];
        yield seen;
      }
    },
  };
}

/** What a scenario `requires` and one of the engines lacks, in words. An engine that lists no features has them all. */
export async function missingFeatures(
  scenario: Pick<Scenario, "requires">,
  engines: readonly (LiveEngine | undefined)[],
): Promise<string | undefined> {
  for (const engine of scenario.requires.length > 0 ? engines : []) {
    const features = (await engine?.describe())?.features;
    const missing = scenario.requires.filter((feature) => features && !features.includes(feature));
    if (missing.length > 0) return `it requires ${listSome(missing)}, which ${engine?.name} lacks`;
  }
  return undefined;
}
