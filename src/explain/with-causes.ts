import { type Finding, isOpen } from "../model/finding.js";
import { findCause, mayBeKnockOn } from "./causes/find-cause.js";

/** The findings of one scenario, each channel's first difference with its likely cause. */
export function withCauses(findings: readonly Finding[]): Finding[] {
  const moveOf = ({ at }: Finding): number => at?.move ?? 0;
  const earliest = Math.min(...findings.filter((finding) => finding.mismatch && isOpen(finding)).map(moveOf));
  return findings.map((finding) => {
    if (finding.kind !== "view" || !finding.mismatch) return finding;
    const cause = findCause(finding.mismatch);
    // A channel that differs later than another may only be showing that one's effects, so its hint would mislead.
    const isEffect = cause && isOpen(finding) && moveOf(finding) > earliest && mayBeKnockOn(cause);
    return { ...finding, cause: isEffect ? null : cause };
  });
}
