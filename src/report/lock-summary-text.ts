import type { DifferenceAt, FieldChange, LockSummary } from "../model/lock-summary.js";
import { count, listSome } from "../model/words.js";
import { fieldText } from "./finding-text.js";

/** One pattern that has moved, in words: a heading, and a line for each of its first scenarios. */
export interface ChangeText {
  heading: string;
  refused: boolean;
  lines: string[];
}

const VALUE_LENGTH = 60;

function differenceText(difference: DifferenceAt, pattern: string, kind: FieldChange["kind"]): string {
  if (difference.outcome !== undefined) return `${difference.label} ${difference.outcome}`;
  const { expected, actual } = fieldText(difference, VALUE_LENGTH);
  const values = {
    changed: `was ${expected}, now ${actual}`,
    added: `now ${actual}`,
    removed: `was ${expected}`,
    unknown: "",
  }[kind];
  return [difference.label, difference.path !== pattern && difference.path, values].filter(Boolean).join(" ");
}

export function changeTexts({ fields }: LockSummary, mostScenarios: number): ChangeText[] {
  return fields.map(({ path, kind, scenarios, checkpoints, where, refused }) => {
    const lines = where.slice(0, mostScenarios).map(({ scenario, checkpoints: times, first, last }) => {
      const [from, to] = [first, last].map((difference) => differenceText(difference, path, kind));
      return times === 1 ? `${scenario}: at ${from}` : `${scenario}: ${times} times, from ${from}; last at ${to}`;
    });
    const what = kind === "unknown" ? "moved (its values are not stored)" : kind;
    return {
      heading: `${path} ${what} in ${count(scenarios, "scenario")}, at ${count(checkpoints, "checkpoint")}${refused ? ": not allowed" : ""}`,
      refused: refused === true,
      lines: scenarios > lines.length ? [...lines, `and ${count(scenarios - lines.length, "more scenario")}`] : lines,
    };
  });
}

/** What only one lock has, the renames, and that nothing else has moved. */
export function closingLines({
  fields,
  omitted,
  unpaired,
  renames = [],
  checkpoints,
  identical,
}: LockSummary): string[] {
  const whole = (change: string): string[] =>
    unpaired.filter((one) => one.change === change && !one.labels).map(({ scenario }) => scenario);
  const rest =
    fields.length > 0
      ? `All else is identical, and so are ${identical} of ${count(checkpoints, "checkpoint")} as a whole.`
      : `All ${count(checkpoints, "checkpoint")} that both locks have are ${renames.length > 0 ? "otherwise " : ""}identical.`;
  return [
    ...["added", "removed"].flatMap((change) =>
      whole(change).length > 0 ? `Scenarios ${change}: ${listSome(whole(change), 30)}.` : [],
    ),
    ...unpaired
      .slice(0, 30)
      .flatMap(({ scenario, change, labels }) =>
        labels ? `${scenario}: ${change === "added" ? "newly" : "no longer"} recorded: ${listSome(labels)}.` : [],
      ),
    ...renames.map(({ from, to, values }) => `${from} is renamed to ${to}, for ${count(values, "value")}.`),
    ...(omitted ? [`${count(omitted, "more pattern")} moved, which are not listed.`] : checkpoints > 0 ? [rest] : []),
  ];
}
