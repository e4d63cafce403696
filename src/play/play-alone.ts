import type { Failure, Row } from "../model/observation.js";
import type { Plan } from "../model/step.js";
import type { Engine, Seen } from "./engine.js";

/** For each kind of failure, a play keeps this many. */
const MAX_FAILURES = 200;

/** What one engine did, in little memory: enough to report its failures, and to tell whether a replay does the same. */
export interface Play {
  rows: Row[];
  /** `reached` is how many checkpoints came before each. */
  failures: (Failure & { reached: number })[];
  /** How many more failures there were. */
  unlisted: number;
  /** The commands of all of them. */
  failedCommands: Set<number>;
}

export const emptyPlay = (): Play => ({ rows: [], failures: [], unlisted: 0, failedCommands: new Set() });

/** Adds a failure to a play. Says whether it is kept, or only counted. */
export function addFailure(play: Play, failure: Failure): boolean {
  const isKept =
    failure.fatal || play.failures.filter(({ finding }) => finding === failure.finding).length < MAX_FAILURES;
  if (isKept) play.failures.push({ ...failure, reached: play.rows.length });
  else play.unlisted++;
  play.failedCommands.add(failure.at.command);
  return isKept;
}

/** Plays a plan on one engine, and compares it with nothing. */
export async function playAlone(engine: Engine, plan: Plan, listen?: (seen: Seen) => unknown): Promise<Play> {
  const played = emptyPlay();
  for await (const seen of engine.play(plan)) {
    await listen?.(seen);
    if (seen.kind === "failure") addFailure(played, seen);
    if (seen.kind === "checkpoint" && !seen.probe) played.rows.push({ label: seen.label, digests: seen.digests });
  }
  return played;
}
