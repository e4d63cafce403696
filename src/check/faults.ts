// Groups findings into faults. Each failing scenario gets traits: the fields that first differ, the op, the reasons of
// refusals. Scenarios that share a trait, and whose causes do not contradict each other, are told as one fault.
// Where `explain` has traced a finding to its origin, that alone decides which others it goes with.
import { byPattern } from "../compare/fold-paths.js";
import { isObject, type Json } from "../json/json.js";
import { fromPointer } from "../json/pointer.js";
import { OUTCOMES } from "../model/channel-rules.js";
import type { FindingKind, SavedFinding } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import type { Fault } from "../model/report.js";

type Grouped = { findings: readonly SavedFinding[]; derived?: string[] };

/** The findings that one mistake gave in one scenario. */
interface Occurrence {
  /** Positions in the report's findings, the root's first. */
  indices: number[];
  /** The finding that showed first. */
  root: SavedFinding;
  /** What later occurrences can match. */
  traits: Set<string>;
  /** What this one looks for among earlier ones. An item that is missing here may be there with wrong fields, and the reverse. */
  sought: string[];
  /** How many fields differ at the root's step. */
  size: number;
}

/** Once a game has left its course, these follow of themselves. A crash or an error is a mistake of its own. */
const FOLLOW_ONE_ANOTHER: FindingKind[] = ["view", "outcome", "expect", "reload", "flaky"];

/** What goes wrong as a whole: a scenario, or one call of a library. */
export const caseOf = ({ scenario, isCall, command }: SavedFinding): string =>
  isCall ? `${scenario}, command ${command}` : scenario;

export function isSameStep(a: SavedFinding, b: SavedFinding): boolean {
  if (a.scenario !== b.scenario || a.engine !== b.engine) return false;
  return a.tick === undefined
    ? a.label === b.label && b.tick === undefined
    : a.tick === b.tick && a.command === b.command;
}

export function patternsOf({ patterns, differences = [] }: SavedFinding): string[] {
  return patterns?.map(({ path }) => path) ?? [...byPattern(differences, ({ path }) => fromPointer(path)).keys()];
}

/** Ids and amounts differ from scenario to scenario, where the mistake is the same. */
const withoutNumbers = (text: string): string => text.replace(/-?\d[\d.]*/g, "0");

const refusalTrait = (reason: Json | undefined): string[] => (reason ? [`refusal ${JSON.stringify(reason)}`] : []);

function traitsOf(finding: SavedFinding): string[] {
  const { kind, check, channel, message, op, differences = [], refusals, error = message } = finding;
  if (kind === "selftest") return [`selftest ${check}`];
  // All calls of a library differ in the same field.
  if (finding.isCall) return [`call ${op}`];
  if (kind === "survivor" || kind === "stale-known") return [`${kind} ${finding.source}`];
  const ofCommand = op === undefined || op === "tick" || kind !== "protocol" ? [] : [`op ${op}`];
  // The same error is the same mistake, whichever request met it.
  if (!FOLLOW_ONE_ANOTHER.includes(kind)) return [`${kind} ${withoutNumbers(error)}`, ...ofCommand];
  const step = finding.tick === undefined || op === "tick" ? [] : [`op ${op}`];
  if (refusals) {
    const reasons = [refusals.given, refusals.wanted].flatMap((reason) =>
      refusalTrait(reason && withoutNumbers(reason)),
    );
    return reasons.length > 0 ? reasons : step;
  }
  if (differences.length === 0) return [...step, `${kind} ${channel}`];
  if (channel === OUTCOMES)
    return [
      ...step,
      ...differences.flatMap(({ path, expected, actual }) =>
        path.endsWith("/reason") ? [expected, actual].flatMap(refusalTrait) : [],
      ),
      ...patternsOf(finding),
    ];
  const tags = differences.flatMap(({ expected, actual }) => {
    const item = expected ?? actual;
    return isObject(item) ? `item ${item.type ?? item.kind ?? Object.keys(item).sort()}` : [];
  });
  return [
    ...step,
    ...tags,
    ...patternsOf(finding).filter((pattern) => tags.length === 0 || pattern !== `/${channel}/*`),
  ];
}

type Thing = [state: "whole" | "part", pattern: string];

/** The things that only one engine has, and those that both have with other fields. One mistake can give either. */
function thingsOf({ kind, needs, isCall, channel, differences = [] }: SavedFinding): Thing[] {
  if (kind !== "view" || needs || isCall || channel === "events") return [];
  return [...byPattern(differences, ({ path }) => fromPointer(path))].flatMap(([pattern, [one]]): Thing[] => {
    const above = pattern.slice(0, pattern.lastIndexOf("/"));
    if (isObject(one?.expected) !== isObject(one?.actual)) return [["whole", pattern]];
    return above.lastIndexOf("/") > 0 ? [["part", above]] : [];
  });
}

/**
 * A shrunk scenario tells more than a path does, since all in it is needed. So finds are alike only at the same op, and
 * an outcome only where the same thing came of it.
 */
function traitsOfFind(finding: SavedFinding): string[] {
  const { kind, op, refusals } = finding;
  const traits = traitsOf(finding).filter((trait) => !trait.startsWith("op "));
  if (kind === "view") return traits.map((trait) => `${op} ${trait}`);
  if (kind !== "outcome" || !refusals) return traits;
  const [given, wanted] = [refusals.given, refusals.wanted].map((reason) => reason && withoutNumbers(reason));
  const bothRefuse = given !== null && wanted !== null;
  return bothRefuse ? [`${op} now ${given}`, `${op} once ${wanted}`] : [`${given}, not ${wanted}`];
}

/** Two faults that show in a tick are one where the commands that one needs are among those of the other. */
function needAlike({ needs: a, op }: SavedFinding, { needs: b }: SavedFinding): boolean {
  return !a || !b || op !== "tick" || a.every((one) => b.includes(one)) || b.every((one) => a.includes(one));
}

function occurrenceOf({ findings, derived = [] }: Grouped, played: number[]): Occurrence {
  const at = (index: number): SavedFinding => findings[index] as SavedFinding;
  // Findings come in the order of play, but pinpointing may have moved some to an earlier step.
  const isBefore = (a: SavedFinding, b: SavedFinding): boolean =>
    a.tick !== undefined && b.tick !== undefined && ((a.command ?? -1) - (b.command ?? -1) || a.tick - b.tick) < 0;
  const isDerived = ({ channel = "" }: SavedFinding): boolean => derived.includes(channel);
  const earliest = played.map(at).reduce((first, one) => (isBefore(one, first) ? one : first));
  const lateness = (one: SavedFinding): number =>
    isSameStep(one, earliest)
      ? Number(one.kind !== "outcome") + Number(one.channel === "events") + 2 * Number(isDerived(one))
      : 5 + Number(isDerived(one)) + 2 * Number(one.rank === "downstream");
  const indices = played.toSorted((a, b) => lateness(at(a)) - lateness(at(b)));
  const first = indices.map(at).filter((one) => isSameStep(one, earliest));
  const telling = first.some((one) => !isDerived(one)) ? first.filter((one) => !isDerived(one)) : first;
  const size = first.reduce((sum, { differences = [], omitted = 0 }) => sum + differences.length + omitted, 0);
  const traits = telling.flatMap((one) => (one.needs ? traitsOfFind(one) : traitsOf(one)));
  const things = telling.flatMap(thingsOf);
  // One mistake may first show on several lines of its function, but unlike findings are one only on the very same line.
  const origins = first.flatMap(({ origin: at }) =>
    at ? [`${at.file}:${at.line}`, ...traits.map((trait) => `${at.file} ${at.function} ${trait}`)] : [],
  );
  const alike = [...traits, ...things.map(([state, at]) => `${state === "whole" ? "part" : "whole"} ${at}`)];
  return {
    indices,
    root: first[0] as SavedFinding,
    traits: new Set([...origins, ...traits, ...things.map((thing) => thing.join(" "))]),
    sought: origins.length > 0 ? origins : [...new Set(alike)],
    size,
  };
}

/** The best example is traced, pinpointed, early and small. */
function byMerit(a: Occurrence, b: Occurrence): number {
  const keys = ({ root: { tick, command = -1, origin, kind }, size }: Occurrence): number[] => [
    Number(origin === undefined) + Number(kind === "stale-known"),
    tick === undefined ? Number.MAX_SAFE_INTEGER : tick + command,
    size,
  ];
  const [first, second] = [keys(a), keys(b)];
  return first.map((key, i) => key - (second[i] as number)).find((gap) => gap !== 0) ?? 0;
}

/** The open findings, grouped by the mistake that they seem to share. The fault that most scenarios show comes first. */
export function groupFaults(report: Grouped): Fault[] {
  const plays = indexBy(report.findings.keys(), (index) => {
    const finding = report.findings[index] as SavedFinding;
    const { engine, kind, known } = finding;
    return known ? [] : [JSON.stringify([caseOf(finding), engine, FOLLOW_ONE_ANOTHER.includes(kind) || index])];
  });
  const groups: Occurrence[][] = [];
  const byTrait = new Map<string, Occurrence[][]>();
  for (const one of [...plays.values()].map((played) => occurrenceOf(report, played)).sort(byMerit)) {
    const { engine, cause, kind, origin } = one.root;
    const keyOf = (trait: string): string => JSON.stringify([kind === "lock" || engine, trait]);
    const fits = ([lead = one]: Occurrence[]): boolean =>
      origin !== undefined ||
      ((!cause || (lead.root.cause ?? cause).id === cause.id) && needAlike(lead.root, one.root));
    const group = one.sought.flatMap((trait) => byTrait.get(keyOf(trait)) ?? []).find(fits) ?? [];
    if (group.push(one) === 1) groups.push(group);
    for (const key of [...one.traits].map(keyOf))
      if (!byTrait.get(key)?.includes(group)) byTrait.set(key, [...(byTrait.get(key) ?? []), group]);
  }
  return groups
    .sort((a, b) => b.length - a.length)
    .map((group) => {
      const { root } = group[0] as Occurrence;
      return { engine: root.engine, path: patternsOf(root)[0], findings: group.flatMap(({ indices }) => indices) };
    });
}

/** The finding that each of a fault's cases starts from, the best example first. */
export function rootsOf<F extends SavedFinding>(findings: readonly F[], fault: Fault): F[] {
  const roots = new Map<string, F>();
  for (const finding of fault.findings.flatMap((index) => findings[index] ?? []))
    if (!roots.has(caseOf(finding))) roots.set(caseOf(finding), finding);
  return [...roots.values()];
}
