import { equalJson } from "../json/json.js";
import { valueAt } from "../json/pointer.js";
import type { Checkpoint, Failure } from "../model/observation.js";
import { outcomeText } from "../play/outcomes.js";
import type { ComparedEngines, SideBySide, UpToNext } from "../play/play-together.js";

/** The engine whose answer differs from the other two, null when all differ, and nothing without a third answer. */
function whoIsAlone<T>(
  engines: ComparedEngines,
  answers: [T, T, T] | undefined,
  same: (a: T, b: T) => boolean,
): string | null | undefined {
  if (!answers) return undefined;
  const [expected, actual, third] = answers;
  if (same(expected, actual)) return same(actual, third) ? undefined : engines.third?.name;
  if (same(third, expected)) return engines.actual.name;
  return same(third, actual) ? engines.expected?.name : null;
}

function answers<T>(together: SideBySide, read: (shown: UpToNext) => T): [T, T, T] | undefined {
  return together.expected && together.third && [read(together.expected), read(together.actual), read(together.third)];
}

/** Votes on one field of a view. The third engine abstains where it has ended, or does not take part in the channel. */
export function voteOnField(
  engines: ComparedEngines,
  together: SideBySide,
  channel: string,
  path: readonly string[],
): string | null | undefined {
  if (together.third?.next?.kind !== "checkpoint" || !together.third.next.digests.has(channel)) return undefined;
  const fields = answers(together, ({ next }) => valueAt((next as Checkpoint).values().views.get(channel), path));
  return whoIsAlone(engines, fields, equalJson);
}

/** Votes on how the engines fared since the last checkpoint: their failures and their outcome. */
export function voteOnConduct(engines: ComparedEngines, together: SideBySide): string | null | undefined {
  if (!together.third?.next && together.third?.before.length === 0) return undefined;
  const conduct = answers(together, ({ before, next }) => {
    const failures = before.filter((seen): seen is Failure => seen.kind === "failure");
    const outcome = next?.kind === "outcome" ? outcomeText(next.outcome) : "";
    return failures.map(({ finding, at }) => `${finding} ${at.command}`).join() + outcome;
  });
  return whoIsAlone(engines, conduct, Object.is);
}
