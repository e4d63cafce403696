import { type Finding, type FindingKind, isOpen } from "../model/finding.js";
import { glob, type IdTest } from "../model/glob.js";
import { PathPattern } from "../model/path-pattern.js";
import type { KnownEntry } from "../model/report.js";
import type { KnownPath } from "./compare-view.js";

export interface KnownDivergence {
  entry: KnownEntry;
  /** Its `file:line`. */
  source: string;
  covers: IdTest;
}

export function knownDivergence(entry: KnownEntry, source: string): KnownDivergence {
  return { entry, source, covers: glob(entry.scenario) };
}

export function knownPaths(entries: readonly KnownEntry[]): KnownPath[] {
  return entries.flatMap((entry) => (entry.path === undefined ? [] : { entry, pattern: new PathPattern(entry.path) }));
}

/** An op that is not ported yet shows as a protocol fault. */
const RATCHETABLE: FindingKind[] = ["view", "outcome", "expect", "reload", "protocol"];

/** The findings that a `from` entry at their first label would excuse: never a crash or a timeout, nor what follows one. */
export function ratchetable(findings: readonly Finding[], engine: string): Finding[] {
  const open = findings.filter((finding) => isOpen(finding) && finding.engine === engine);
  if (!open[0] || !RATCHETABLE.includes(open[0].kind)) return [];
  return open.filter(({ kind }) => RATCHETABLE.includes(kind));
}

/** The findings, in the order they were played, with those marked that `kind` and `from` entries excuse; and those entries. */
export function excuse(
  given: readonly Finding[],
  entries: readonly KnownEntry[],
): { findings: Finding[]; excusing: KnownEntry[] } {
  let findings = [...given];
  const excusedBy = (entry: KnownEntry): Finding[] => {
    if (entry.from === undefined) return findings.filter((f) => f.kind === entry.kind && f.engine === entry.engine);
    const rest = ratchetable(findings, entry.engine);
    return rest[0]?.label === entry.from ? rest : [];
  };
  const kindsFirst = entries.toSorted((a, b) => Number(a.from !== undefined) - Number(b.from !== undefined));
  const excusing = kindsFirst.filter((entry) => {
    const excused = new Set(excusedBy(entry));
    findings = findings.map((finding) =>
      excused.has(finding) ? { ...finding, known: true, why: entry.why, rank: undefined } : finding,
    );
    return excused.size > 0;
  });
  return { findings, excusing };
}
