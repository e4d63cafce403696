import { ENGINE_LOG } from "../../model/report.js";
import { planOf } from "../../play/plan.js";
import { takeWhile } from "../../play/plan-edits.js";
import { play } from "../../play/player.js";
import type { Viewing } from "../../play/viewer.js";
import type { Scorecard } from "./scorecard.js";

/** Requests that were sent ahead of an error often fail too, and their output buries its own. So it is played alone. */
export async function takeLogsOfFirstErrors({ match, trails, findings }: Scorecard, viewing: Viewing): Promise<void> {
  for (const role of ["expected", "actual"] as const) {
    const [pool, error] = [match.parties[role]?.pool, trails[role].failures.find(({ answered }) => answered)];
    if (!pool?.info?.pipelining || !error?.log) continue;
    const plan = takeWhile(planOf(match.scenario), ({ at }) => at.move <= error.at.move);
    const finding = findings.find(({ engine, message }) => engine === pool.spec.name && message === error.message);
    for await (const seen of play(pool, plan, viewing, { fresh: true, oneAtATime: true })) {
      if (finding && seen.kind === "failure" && seen.message === error.message) finding[ENGINE_LOG] = seen.log;
    }
  }
}
