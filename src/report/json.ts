import { savedFinding } from "../model/finding.js";
import type { Report } from "../model/report.js";

/** What was not verified comes last, as in every report. */
export function renderJson({
  warnings,
  notVerified,
  format,
  ok,
  command,
  suite,
  shard,
  engines,
  against,
  scenarios,
  findings,
  ...rest
}: Report): string {
  // In a report of `update`, the name `changes` is taken.
  const members =
    command === "changes"
      ? { ...rest, changes: rest.summary?.fields, summary: { ...rest.summary, fields: undefined } }
      : rest;
  const extras = Object.fromEntries(Object.entries(members).sort(([a], [b]) => (a < b ? -1 : 1)));
  const ordered = {
    format,
    ok,
    command,
    suite,
    shard,
    engines,
    against,
    scenarios,
    findings: findings.map(savedFinding),
    ...extras,
    warnings,
    notVerified,
  };
  return `${JSON.stringify(ordered, null, 2)}\n`;
}
