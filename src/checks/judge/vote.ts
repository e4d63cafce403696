import { equalJson } from "../../json/json.js";
import { valueAt } from "../../json/pointer.js";
import type { Checkpoint, Failure } from "../../model/observation.js";
import { outcomeText } from "../../play/outcomes.js";
import type { Leg, Parties, Round } from "./lockstep.js";

/** The engine whose answer differs from the other two, null when all differ, and nothing without a third answer. */
function whoIsAlone<T>(
  parties: Parties,
  answers: [T, T, T] | undefined,
  same: (a: T, b: T) => boolean,
): string | null | undefined {
  if (!answers) return undefined;
  const [expected, actual, witness] = answers;
  if (same(expected, actual)) return same(actual, witness) ? undefined : parties.witness?.name;
  if (same(witness, expected)) return parties.actual.name;
  return same(witness, actual) ? parties.expected?.name : null;
}

function answers<T>(round: Round, read: (leg: Leg) => T): [T, T, T] | undefined {
  return round.expected && round.witness && [read(round.expected), read(round.actual), read(round.witness)];
}

/** Votes on one field of a view. The witness abstains where it has ended, or does not take part in the channel. */
export function voteOnField(
  parties: Parties,
  round: Round,
  channel: string,
  path: readonly string[],
): string | null | undefined {
  if (round.witness?.next?.kind !== "checkpoint" || !round.witness.next.digests.has(channel)) return undefined;
  const fields = answers(round, ({ next }) => valueAt((next as Checkpoint).views.get(channel), path));
  return whoIsAlone(parties, fields, equalJson);
}

/** Votes on how the sides fared since the last checkpoint: their failures and their outcome. */
export function voteOnConduct(parties: Parties, round: Round): string | null | undefined {
  if (!round.witness?.next && round.witness?.before.length === 0) return undefined;
  const conduct = answers(round, ({ before, next }) => {
    const failures = before.filter((seen): seen is Failure => seen.kind === "failure");
    const outcome = next?.kind === "outcome" ? outcomeText(next.outcome) : "";
    return failures.map(({ finding, at }) => `${finding} ${at.command}`).join() + outcome;
  });
  return whoIsAlone(parties, conduct, Object.is);
}
