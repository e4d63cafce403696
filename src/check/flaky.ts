import { sameRow } from "../compare/compare-checkpoints.js";
import { NO_ALLOWANCES } from "../compare/compare-view.js";
import { AT_FIRST_FINDING, type Judgement, judge } from "../judge/judge.js";
import { type Finding, isOpen } from "../model/finding.js";
import type { Engine } from "../play/engine.js";
import { cutAlike, withHarmlessChanges } from "../play/harmless-changes.js";
import { movesOf } from "../play/plan.js";
import type { Play } from "../play/play-alone.js";
import { ROLES } from "../play/play-together.js";

/** A play may have been cut short by the other engine, so only what both plays reached is compared. */
export function playsDiffer(a: Play, b: Play): boolean {
  const conduct = ({ failures }: Play): string => failures.map(({ finding, at }) => `${finding} ${at.move}`).join();
  return a.rows.some((row, i) => b.rows[i] && !sameRow(row, b.rows[i])) || conduct(a) !== conduct(b);
}

export interface Flakiness {
  finding: Finding;
  /** Whether no replay will show its difference again, as where it passes in a fresh process. */
  passes: boolean;
}

/** Plays a failed comparison again in fresh processes, to find an engine that does not repeat itself. */
export async function findFlakiness({ comparison, plays }: Judgement): Promise<Flakiness | undefined> {
  const { scenario, engines } = comparison;
  const again = await judge({ ...comparison, engines: { ...engines, third: undefined } }, { fresh: true });
  const role = ROLES.find((one) => engines[one]?.pool && playsDiffer(plays[one], again.plays[one]));
  const passes = !again.findings.some(isOpen);
  if (!role && !passes) return undefined;
  const what = passes
    ? "this scenario passes in a fresh process"
    : "a fresh process plays this scenario differently again";
  const message = `${what}, so the engine is flaky or leaks state between games. Look for a clock, an unseeded random number, a hash map's order, or a global that newGame and load do not reset`;
  return {
    finding: { scenario: scenario.id, engine: engines[role ?? "actual"]?.name ?? "", kind: "flaky", message },
    passes,
  };
}

/** An engine may repeat itself only as long as its memory lies the same. Probes, among much else, then change its game. */
export async function findOrderByAddress({ comparison }: Judgement): Promise<Flakiness | undefined> {
  const { scenario, engines } = comparison;
  const moves = movesOf(scenario);
  for (const engine of [engines.actual, engines.expected].filter((one) => one?.pool) as Engine[]) {
    for (const variant of [1, 2, 3]) {
      const pair = { expected: cutAlike(engine, moves), actual: withHarmlessChanges(engine, moves, variant) };
      const { findings } = await judge({ scenario, engines: pair, allowances: NO_ALLOWANCES }, AT_FIRST_FINDING);
      if (findings[0]?.kind !== "view") continue;
      const message =
        "the engine is not repeatable: with another size of environment and a stirred heap, it plays differently. Look for an order by address or by hash, or for memory that is read before it is written";
      return { finding: { scenario: scenario.id, engine: engine.name, kind: "flaky", message }, passes: true };
    }
  }
  return undefined;
}
