// The short object of `--json`, for scripts and coding agents. protocol/brief.schema.json describes it.
import { isSameStep } from "../check/faults.js";
import { canonicalJson } from "../json/canonical-json.js";
import type { Json } from "../json/json.js";
import type { Difference } from "../model/difference.js";
import type { Finding } from "../model/finding.js";
import type { Report } from "../model/report.js";
import { clip, count } from "../model/words.js";
import { excusingEntry } from "./finding-text.js";
import { lackedLines } from "./inside-text.js";
import { type Story, storiesOf } from "./stories.js";
import { summaryLines, unrunLines } from "./summary.js";

const [MAX_FAULTS, MAX_FIELDS, MAX_SUSPECTS, MAX_LINES, MAX_LENGTH] = [3, 6, 3, 8, 200];

function short(value: Json | undefined): Json | undefined {
  const text = value === undefined ? "" : canonicalJson(value);
  return text.length > MAX_LENGTH ? { $clipped: clip(text, MAX_LENGTH) } : value;
}

const shortDifference = ({ path, expected, actual }: Difference): object => ({
  path: clip(path, MAX_LENGTH),
  expected: short(expected),
  actual: short(actual),
});

function briefFault({ texts, others, next }: Story, leftOut: string[]): object {
  const root = texts[0]?.finding as Finding;
  const { scenario, engine, kind, check, message, source, label, tick, command, op, cause, value, fix, hidden, log } =
    root;
  const together = texts.map(({ finding }) => finding).filter((one) => isSameStep(one, root));
  const differences = together.flatMap((one) => one.differences ?? []);
  const more = together.reduce((sum, { omitted = 0 }) => sum + omitted, differences.length - MAX_FIELDS);
  if (more > 0) leftOut.push(`${count(more, "more field")} that differ in ${scenario}`);
  const lacked = lackedLines(root);
  return {
    ...{ scenario, engine, kind, check, message: clip(message, 2 * MAX_LENGTH), source, label, tick, command, op },
    sent: root.sent,
    scenarios: others.length + 1,
    differences: differences.slice(0, MAX_FIELDS).map(shortDifference),
    cause: cause ?? undefined,
    hidden: hidden && {
      tick: hidden.tick,
      command: hidden.command,
      differences: hidden.differences.slice(0, MAX_FIELDS).map(shortDifference),
    },
    value,
    suspects: root.suspects?.slice(0, MAX_SUSPECTS).map(({ beside, ...suspect }) => ({
      ...suspect,
      beside: beside && {
        ...beside,
        actualLines: undefined,
        expectedLines: beside.expectedLines?.filter(([line]) => Math.abs(line - beside.line) < 2),
      },
    })),
    fix,
    log: (log ?? together.find((one) => one.log)?.log)
      ?.split("\n")
      .slice(-MAX_LINES)
      .map((line) => clip(line, MAX_LENGTH)),
    lacked: lacked.length > 0 ? lacked : undefined,
    excusedBy: excusingEntry(root),
    next,
  };
}

export function briefOf(report: Report, exit: number): object {
  const [stories, leftOut] = [storiesOf(report), [] as string[]];
  const first = <T>(items: readonly T[], noun: string, most = MAX_LINES): T[] => {
    if (items.length > most) leftOut.push(count(items.length - most, `more ${noun}`));
    return items.slice(0, most);
  };
  const lines = (all: readonly string[], noun: string): string[] =>
    first(all, noun).map((line) => clip(line, 2 * MAX_LENGTH));
  const faults = first(stories, "fault", MAX_FAULTS);
  const brief = {
    ...{ ok: report.ok, exit, command: report.explained ? "explain" : report.command, tally: report.tally },
    summary: lines(summaryLines(report), "summary line"),
    faults: faults.map((story) => briefFault(story, leftOut)),
    moved:
      report.summary &&
      first(report.summary.fields, "moved field").map(({ path, kind, scenarios, where }) => ({
        path,
        kind,
        scenarios,
        first: `${where[0]?.scenario} at ${where[0]?.first.label}`,
      })),
    fields: report.rows && first(report.rows.fields, "field").map((field) => ({ ...field, ...shortDifference(field) })),
    mutants:
      report.mutants &&
      first(
        report.mutants.filter(({ status }) => status === "survived" || status === "not-run"),
        "mutant",
      ),
    unrun: report.lines && lines(unrunLines(report), "file"),
    warnings: lines(report.warnings, "warning"),
    notVerified: lines(report.notVerified, "unverified thing"),
    next: first([...new Set([...faults.flatMap(({ next }) => next), ...(report.rows?.next ?? [])])], "command"),
  };
  return {
    ...brief,
    leftOut: leftOut.length > 0 ? { what: leftOut, how: "Add --report FILE.json for the whole report." } : undefined,
  };
}
