import type { Cause, CauseId } from "../model/difference.js";
import type { Finding } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import type { Fault, Report } from "../model/report.js";
import { areUnalike } from "./causes/rounding.js";
import { caseOf, groupFaults, isSameStep, patternsOf, rootsOf } from "./faults.js";

/** Two numbers fit these by chance now and then, and a true one shows in most scenarios of its fault. */
const HELD_TO_OTHERS: CauseId[] = ["rounding", "swapped", "signed-remainder"];

/** The findings that claim a cause, each with it where most of `among` scenarios bear it out, and otherwise with none. */
function heldTo(roots: readonly Finding[], id: CauseId, among = roots.length): [Finding, Cause | null][] {
  const claiming = roots.filter(({ cause, unconfirmed }) => (cause ?? unconfirmed)?.id === id);
  const isBorneOut =
    new Set(claiming.map(caseOf)).size * 2 > among &&
    (claiming.some(({ cause }) => cause) ||
      areUnalike(claiming.flatMap(({ unconfirmed }) => unconfirmed?.residues ?? [])));
  return claiming.map((root) => {
    const { evidence } = (root.cause ?? root.unconfirmed) as Cause;
    return [root, isBorneOut ? { id, evidence } : null];
  });
}

/** Each finding's cause, once it is held to those of the fault's other scenarios. */
function heldCauses(findings: readonly Finding[], fault: Fault): [Finding, Cause | null][] {
  const roots = new Map(rootsOf(findings, fault).map((root) => [caseOf(root), root]));
  // Every channel that differs in a scenario's first step has a cause of its own.
  const all = fault.findings
    .map((index) => findings[index] as Finding)
    .filter((one) => isSameStep(one, roots.get(caseOf(one)) as Finding));
  const alike = indexBy(all, (root) => [patternsOf(root).join()]);
  return [
    ...[...alike.values()].flatMap((same) => HELD_TO_OTHERS.flatMap((id) => heldTo(same, id))),
    // A wrong speed or distance also makes something come a tick late now and then, but not in most scenarios.
    ...heldTo(all, "off-by-one-tick", roots.size),
  ];
}

/** A concluded report with its faults. A shard has too little to tell them, and leaves that to the merge. */
export function withFaults(report: Report): Report {
  if (report.shard) return report;
  const faults = groupFaults(report);
  const causes = new Map(faults.flatMap((fault) => heldCauses(report.findings, fault)));
  const leads = new Set(faults.map(({ findings: [lead] }) => lead));
  const findings = report.findings.map((finding, index) =>
    finding.kind === "view"
      ? {
          ...finding,
          cause: causes.has(finding) ? causes.get(finding) : finding.cause,
          unconfirmed: undefined,
          drift: leads.has(index) ? finding.drift : undefined,
        }
      : { ...finding, refusals: undefined, error: undefined },
  );
  return { ...report, findings, faults: faults.length > 0 ? faults : undefined };
}
