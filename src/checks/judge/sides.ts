import type { EnginePool } from "../../engines/engine-pool.js";
import type { Observation, PinnedCheckpoint, Row } from "../../model/observation.js";
import type { Plan } from "../../model/step.js";
import type { PlanEdit } from "../../play/plan-edits.js";
import { type Manner, play } from "../../play/player.js";
import type { Viewing } from "../../play/viewer.js";
import { ValuesReader } from "../../suite/values-reader.js";

export type Seen = Observation | PinnedCheckpoint;

/** One party to a comparison: a live engine, or rows that were pinned. */
export interface Side {
  name: string;
  /** Only a live engine has one. */
  pool?: EnginePool;
  observe(plan: Plan, fresh?: boolean): AsyncGenerator<Seen>;
}

export function liveSide(pool: EnginePool, viewing: Viewing, manner: Manner = {}): Side {
  return {
    name: pool.spec.name,
    pool,
    observe: (plan, fresh) => play(pool, plan, viewing, fresh ? { ...manner, fresh } : manner),
  };
}

/** `valuePaths` are where the rows' values may be stored. */
export function pinnedSide(rows: readonly Row[], valuePaths: string[]): Side {
  return {
    name: "the lock",
    async *observe() {
      const values = new ValuesReader(valuePaths);
      try {
        for (const [index, row] of rows.entries()) {
          yield { kind: "pinned", label: row.label, digests: row.digests, load: () => values.views(index, row) };
        }
      } finally {
        await values.close();
      }
    },
  };
}

/** The same side, playing its own version of every plan. */
export function edited(side: Side, edit: PlanEdit): Side {
  return { ...side, observe: (plan, fresh) => side.observe(edit(plan), fresh) };
}

/** The same side, with a listener. What the listener returns is observed too. */
export function tapped(side: Side, listen: (seen: Seen) => Promise<Seen[] | undefined> | Seen[] | undefined): Side {
  return {
    ...side,
    async *observe(plan, fresh) {
      for await (const seen of side.observe(plan, fresh)) {
        yield* (await listen(seen)) ?? [];
        yield seen;
      }
    },
  };
}
