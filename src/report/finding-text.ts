import { excerpts } from "../compare/difference-list.js";
import { canonicalJson } from "../json/canonical-json.js";
import type { Difference, Finding, SavedFinding } from "../model/finding.js";
import type { Report } from "../model/report.js";
import { count, listSome } from "../model/words.js";
import { adviceFor } from "./cause-advice.js";

/** A finding in words, for any renderer to lay out. Nothing here is escaped. */
export interface FindingText {
  finding: SavedFinding & { log?: string };
  heading: string;
  /** `file:line`, and the step where it is known. */
  place?: string;
  fields: { path: string; expected: string; actual: string }[];
  notes: { name: string; text: string }[];
}

/** The findings of one scenario on one engine. */
export interface Group {
  scenario: string;
  engine: string;
  known: boolean;
  texts: FindingText[];
  rules: string[];
  next: string[];
}

function fieldText({ path, expected, actual, clipped }: Difference, length: number): FindingText["fields"][number] {
  const [a = "", b = ""] = [expected, actual].map((value) => {
    if (value === undefined) return "(absent)";
    return clipped ? String(value) : canonicalJson(value);
  });
  const shown = excerpts(a, b, length);
  return { path, expected: shown[0], actual: shown[1] };
}

function placeText({ kind, source, command, tick }: SavedFinding): string | undefined {
  if (tick === undefined || source === undefined) return source;
  const step = command === undefined ? "the start" : `command ${command}, tick ${tick}`;
  return kind === "view" || kind === "selftest" ? `${source}: first differs at ${step}` : `${source}: ${step}`;
}

export function findingText(
  finding: FindingText["finding"],
  { maxFields = 20, valueLength = 300, later = 0 } = {},
): FindingText {
  const { kind, channel, message, differences = [], omitted = 0, cause, alone, caveats = [], why, check } = finding;
  const more = omitted + Math.max(0, differences.length - maxFields);
  const notes: [string, string | false | undefined | null][] = [
    ["more", more > 0 && `${count(more, "other field")} differ${more === 1 ? "s" : ""}`],
    ["sent", finding.sent],
    ["likely cause", cause && `${cause.id}: ${cause.evidence}`],
    ["look for", cause && adviceFor(cause.id)],
    ["third engine", alone === null ? "all three differ" : alone && `${alone} stands alone`],
    ...caveats.map((caveat): [string, string] => ["caveat", caveat]),
    ["downstream", later > 0 && `${channel} differs at ${count(later, "later checkpoint")}`],
    ["likely fix", finding.fix],
    ["known", why],
  ];
  return {
    finding,
    heading: `${check ?? (kind === "view" ? (channel ?? kind) : kind)}: ${message}`,
    place: placeText(finding),
    fields: differences.slice(0, maxFields).map((difference) => fieldText(difference, valueLength)),
    notes: notes.flatMap(([name, text]) => (text ? { name, text } : [])),
  };
}

/** Each channel's later differences fold into a count on its first. */
function folded(findings: readonly Finding[], marks: Record<string, string> = {}, limits: object): FindingText[] {
  const seen = new Set<string>();
  return findings.flatMap((finding) => {
    const { kind, channel = "", known } = finding;
    if (kind !== "view") return findingText(finding, limits);
    if (seen.has(`${known} ${channel}`)) return [];
    seen.add(`${known} ${channel}`);
    const listed = findings.filter(
      (other) => other.kind === kind && other.channel === channel && other.known === known,
    ).length;
    const marked = Object.hasOwn(marks, channel) ? (marks[channel] as string).split(known ? "k" : "x").length - 1 : 0;
    return findingText(finding, { ...limits, later: Math.max(listed, marked) - 1 });
  });
}

/** The earliest step first, since what differs later may only follow from it. */
function byStep({ finding: a }: FindingText, { finding: b }: FindingText): number {
  if (a.tick === undefined || b.tick === undefined) return Number(a.tick === undefined) - Number(b.tick === undefined);
  return (a.command ?? -1) - (b.command ?? -1) || a.tick - b.tick;
}

export const resultKey = (scenario: string, engine: string): string => JSON.stringify([scenario, engine]);

export function groupsOf(
  report: Pick<Report, "findings" | "scenarios">,
  limits: { maxFields?: number; valueLength?: number } = {},
): Group[] {
  const results = new Map(report.scenarios.map((result) => [resultKey(result.id, result.engine), result]));
  const grouped = new Map<string, Finding[]>();
  for (const finding of report.findings) {
    const key = resultKey(finding.scenario, finding.engine);
    grouped.set(key, grouped.get(key) ?? []);
    grouped.get(key)?.push(finding);
  }
  return [...grouped].map(([key, findings]) => {
    const { scenario, engine } = findings[0] as Finding;
    const open = findings.filter(({ known }) => !known);
    return {
      scenario,
      engine,
      known: open.length === 0,
      texts: folded(findings, results.get(key)?.channels, limits).sort(byStep),
      rules: [...new Set(findings.flatMap(({ rules }) => rules ?? []))],
      next: [...new Set(open.flatMap(({ repro }) => repro ?? []))],
    };
  });
}

/** Scenarios that want the same of the lock, as all do before the first update, are told of once. */
export function joinLockGroups(groups: readonly Group[]): Group[] {
  const alike = new Map<string | Group, Group[]>();
  for (const group of groups) {
    const isLock = group.texts.every(({ finding }) => finding.kind === "lock") && group.next.length > 0;
    const key = isLock ? JSON.stringify([group.texts.map(({ heading }) => heading), group.next]) : group;
    if (!alike.get(key)?.push(group)) alike.set(key, [group]);
  }
  return [...alike.values()].map((same) => {
    const first = same[0] as Group;
    if (same.length === 1) return first;
    const scenario = listSome([...new Set(same.map((group) => group.scenario))], 30);
    return {
      ...first,
      scenario,
      engine: "",
      rules: [],
      texts: first.texts.map((text) => ({ ...text, place: undefined })),
    };
  });
}

export function groupTitle({ scenario, engine, rules }: Group): string {
  return `${scenario}${engine && ` on ${engine}`}${rules.length > 0 ? ` (rules: ${listSome(rules, 20)})` : ""}`;
}
