import { caseOf, groupFaults, isSameStep, rootsOf } from "../check/faults.js";
import { type Finding, isOpen, type SavedFinding } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import type { Fault, Report, ScenarioResult } from "../model/report.js";
import { count, listSome } from "../model/words.js";
import { type FindingText, fieldText, findingText, type TextLimits } from "./finding-text.js";

type Told = Pick<Report, "findings" | "scenarios" | "faults" | "derived" | "explain">;

/** The findings of one scenario on one engine. */
export interface Group {
  scenario: string;
  engine: string;
  known: boolean;
  texts: FindingText[];
  rules: string[];
  next: string[];
}

/** A fault, told once: its best example, and where else it shows. */
export interface Story extends Group {
  fault?: Fault;
  /** The finding that each other scenario starts from. */
  others: Finding[];
}

/** `explain` looks inside this many faults. */
const EXPLAINED = 3;
/** Of an example's findings, this many are told. */
const MAX_TEXTS = 6;
const MAX_OTHERS = 5;

export const resultKey = (scenario: string, engine: string): string => JSON.stringify([scenario, engine]);

function groupOf(
  findings: readonly Finding[],
  results: Map<string, ScenarioResult>,
  limitsOf: (finding: Finding) => TextLimits,
): Group {
  const { scenario, engine } = findings[0] as Finding;
  const marks = results.get(resultKey(scenario, engine))?.channels ?? {};
  const seen = new Set<string>();
  // Each channel's later differences fold into a count on its first.
  const texts = findings.flatMap((finding) => {
    const { kind, channel = "", known } = finding;
    if (kind !== "view") return findingText(finding, limitsOf(finding));
    if (seen.has(`${known} ${channel}`)) return [];
    seen.add(`${known} ${channel}`);
    const listed = findings.filter(
      (other) => other.kind === kind && other.channel === channel && other.known === known,
    ).length;
    const marked = Object.hasOwn(marks, channel) ? (marks[channel] as string).split(known ? "k" : "x").length - 1 : 0;
    return findingText(finding, { ...limitsOf(finding), later: finding.isCall ? 0 : Math.max(listed, marked) - 1 });
  });
  const open = findings.filter(isOpen);
  const rules = [...new Set(findings.flatMap((finding) => finding.rules ?? []))];
  return {
    scenario,
    engine,
    known: open.length === 0,
    texts,
    rules,
    next: [...new Set(open.flatMap(({ repro }) => repro ?? []))],
  };
}

export function resultsByKey({ scenarios }: Pick<Report, "scenarios">): Map<string, ScenarioResult> {
  return new Map(scenarios.map((result) => [resultKey(result.id, result.engine), result]));
}

/** The findings by scenario and engine. */
export function groupsOf(report: Pick<Report, "findings" | "scenarios">, limits: TextLimits = {}): Group[] {
  const results = resultsByKey(report);
  const grouped = indexBy(report.findings, ({ scenario, engine }) => [resultKey(scenario, engine)]);
  return [...grouped.values()].map((findings) => groupOf(findings, results, () => limits));
}

/** The open findings, a story a fault. A shard, and a report from before faults were saved, are grouped here. */
export function storiesOf(report: Told, limits: TextLimits = {}): Story[] {
  const results = resultsByKey(report);
  return (report.faults ?? groupFaults(report)).flatMap((fault, index) => {
    const [root, ...others] = rootsOf(report.findings, fault);
    if (!root) return [];
    const all = fault.findings.flatMap((at) => report.findings[at] ?? []);
    // What differs at a later step may only follow from the root, so it gets less room.
    const limitsOf = (finding: Finding): TextLimits =>
      finding === root ? limits : { ...limits, maxFields: isSameStep(finding, root) ? 3 : 1 };
    const withoutEcho = (finding: Finding): Finding =>
      finding !== root && finding.kind === "view" && finding.cause?.id === root.cause?.id
        ? { ...finding, cause: null }
        : finding;
    const example = groupOf(
      all.filter((one) => caseOf(one) === caseOf(root) && one.engine === root.engine).map(withoutEcho),
      results,
      limitsOf,
    );
    const explain = index < EXPLAINED && root.kind !== "lock" ? report.explain?.[fault.engine] : undefined;
    const flaky = all.find(({ kind }) => kind === "flaky");
    const cures =
      root.kind === "lock"
        ? all.flatMap(({ repro }) => repro ?? [])
        : [explain ?? root.repro ?? [], (root.suspects ? undefined : flaky?.repro) ?? []].flat();
    // The inside of the step is told last, and what came of it later would push the root off the screen.
    const fits = (finding: SavedFinding, i: number): boolean =>
      i < MAX_TEXTS && (!root.suspects || isSameStep(finding, root));
    const texts = example.texts.filter(({ finding }, i) => fits(finding, i) || finding === flaky);
    if (flaky && flaky.scenario !== root.scenario) texts.push({ ...findingText(flaky), place: flaky.scenario });
    const untold = example.texts.length - texts.length;
    if (untold > 0)
      texts.at(-1)?.notes.push({ name: "more", text: `${count(untold, "later finding")}, which a JSON report lists` });
    return { ...example, texts, fault, others, next: [...new Set(cures)].slice(0, 5) };
  });
}

/** The known findings. Scenarios that are excused for the same reasons are told once. */
export function knownStoriesOf(report: Told, limits: TextLimits = {}): Story[] {
  const stories = new Map<string, Story>();
  for (const group of groupsOf({ ...report, findings: report.findings.filter(({ known }) => known) }, limits)) {
    const key = JSON.stringify([group.engine, [...new Set(group.texts.map(({ finding }) => finding.why))]]);
    if (!stories.get(key)?.others.push(group.texts[0]?.finding as Finding)) stories.set(key, { ...group, others: [] });
  }
  return [...stories.values()];
}

export function groupTitle({ scenario, engine, rules }: Group): string {
  return `${scenario}${engine && ` on ${engine}`}${rules.length > 0 ? ` (rules: ${listSome(rules, 20)})` : ""}`;
}

export const casesText = ({ others }: Story, amount: number, more = ""): string =>
  count(amount, `${more}${others[0]?.isCall ? "call" : "scenario"}`);

export function othersText(story: Story): string | undefined {
  const { others, known } = story;
  if (others.length === 0) return undefined;
  const untraced = others.filter(({ origin }) => origin === undefined).length;
  const likeness = untraced === 0 ? ", first wrong in the same function" : ", alike but not proved to share the cause";
  return `${casesText(story, others.length, "more ")}${known ? "" : likeness}: ${listSome(others.map(caseOf))}`;
}

/** The first field that differs in each of the first few other cases, since a likeness may hide another mistake. */
export function othersLines({ others, known }: Story): string[] {
  return (known ? [] : others.slice(0, MAX_OTHERS)).flatMap((other) => {
    const [difference] = other.differences ?? [];
    const field = difference && fieldText(difference, 40);
    return field ? `${caseOf(other)}: ${field.path}: expected ${field.expected}, actual ${field.actual}` : [];
  });
}
