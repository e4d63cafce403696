import { foldedDifferences } from "../compare/fold-paths.js";
import { gridOf } from "../compare/grid.js";
import { type Finding, isOpen } from "../model/finding.js";
import { findCause, findHints } from "./causes/find-cause.js";
import { possibleRounding } from "./causes/rounding.js";

/** The findings of one scenario, each channel's first difference with its patterns and its likely cause. */
export function withCauses(findings: readonly Finding[]): Finding[] {
  const moveOf = ({ at }: Finding): number => at?.move ?? 0;
  const earliest = Math.min(...findings.filter((finding) => finding.mismatch && isOpen(finding)).map(moveOf));
  // An engine that does not repeat itself has its cause in that, whatever its numbers happen to fit.
  const isFlaky = findings.some(({ kind }) => kind === "flaky");
  return findings.map((finding) => {
    if (finding.kind !== "view" || !finding.mismatch) return finding;
    const { mismatch, channel = "" } = finding;
    // A channel that differs later than another may only be showing that one's effects, so most causes would mislead.
    const mayBeEffect = isFlaky || (isOpen(finding) && moveOf(finding) > earliest);
    const cause = findCause(mismatch, mayBeEffect);
    const hints = cause ? [] : findHints(channel, mismatch, mayBeEffect);
    return {
      ...finding,
      patterns: foldedDifferences(channel, mismatch),
      grid: gridOf(channel, mismatch),
      cause,
      hints: hints.length > 0 ? hints : undefined,
      unconfirmed: cause || mayBeEffect ? undefined : possibleRounding(mismatch),
    };
  });
}
