import { sameRow } from "../compare/compare-checkpoints.js";
import { type Judgement, judge } from "../judge/judge.js";
import { type Finding, isOpen } from "../model/finding.js";
import type { Play } from "../play/play-alone.js";
import { ROLES } from "../play/play-together.js";

/** A play may have been cut short by the other engine, so only what both plays reached is compared. */
function diverges(a: Play, b: Play): boolean {
  const conduct = ({ failures }: Play): string => failures.map(({ finding, at }) => `${finding} ${at.move}`).join();
  return a.rows.some((row, i) => b.rows[i] && !sameRow(row, b.rows[i])) || conduct(a) !== conduct(b);
}

export interface Flakiness {
  finding: Finding;
  /** Whether the scenario passes in a fresh process, so that no replay will show its difference. */
  passes: boolean;
}

/** Plays a failed comparison again in fresh processes, to find an engine that does not repeat itself. */
export async function findFlakiness({ comparison, plays }: Judgement): Promise<Flakiness | undefined> {
  const { scenario, engines } = comparison;
  const again = await judge({ ...comparison, engines: { ...engines, third: undefined } }, { fresh: true });
  const role = ROLES.find((one) => engines[one]?.pool && diverges(plays[one], again.plays[one]));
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
