import { blankChannels, blankProblem } from "../compare/blank.js";
import { type Finding, isOpen } from "../model/finding.js";
import { glob } from "../model/glob.js";
import type { Draft, Facts, KnownUse, Report, RuleState, ScenarioResult } from "../model/report.js";
import {
  differing,
  partlyExcused,
  passes,
  sumOf,
  type Tally,
  type TallyPart,
  totalsOf,
  unchecked,
  unclaimed,
} from "../model/tally.js";
import { byText, count, listSome } from "../model/words.js";

function staleFinding({ entry, source, covers }: KnownUse, results: readonly ScenarioResult[]): Finding {
  const { engine, scenario, path, from, kind } = entry;
  const isCovered = glob(scenario);
  const passes = results.every(
    (result) => result.engine !== engine || !isCovered(result.id) || result.status === "pass",
  );
  const mayMove = from !== undefined && !passes;
  const claim =
    path !== undefined
      ? `nothing differs at ${path}`
      : mayMove
        ? `the first difference is not at ${from}`
        : kind === undefined
          ? "nothing differs any more"
          : `there is no ${kind} finding`;
  const next = mayMove
    ? "If it is earlier, the engine has slid back. If it has come further, move the entry with --record-known"
    : "Remove it";
  const message = `this entry of known.json no longer matches: ${covers > 0 ? claim : "there is no such scenario"}. ${next}`;
  return { scenario, engine, kind: "stale-known", message, source };
}

function staleFindings({ known = [], suite, shard, scenarios }: Facts): Finding[] {
  const sawWholeSuite = !suite.selection && (shard?.index ?? 1) === 1;
  return known
    .filter(({ matched, played, covers }) => !matched && played === covers && (covers > 0 || sawWholeSuite))
    .map((use) => staleFinding(use, scenarios));
}

function ruleState(rule: RuleState, citing: readonly ScenarioResult[]): RuleState["engines"][string] {
  const has = (status: string): boolean => citing.some((result) => result.status === status);
  if (rule.cited === 0) return "uncovered";
  if (has("fail")) return "fail";
  if (citing.length < rule.cited) return "not-verified";
  return has("skip") ? "skip" : has("known") ? "known" : "pass";
}

const blankOf = ({ blank = {} }: Facts): string[] => blankChannels(Object.entries(blank));

function enginesComparedOnNothing(report: Facts): string[] {
  const { command, engines, scenarios, shard, viewsCompared } = report;
  if (command !== "run" && command !== "diff") return viewsCompared === 0 ? engines : [];
  const blank = shard ? [] : blankOf(report);
  return engines.filter((engine) => {
    const results = scenarios.filter((result) => result.engine === engine);
    const played = results.filter(({ channels }) => channels !== undefined);
    // Whether the scenarios that a shard skips leave nothing is for the merge to say.
    if (shard && played.length === 0) return false;
    // A refusal that was checked does not stand in for checkpoints that were not.
    const withCheckpoints = played.filter(({ checkpoints }) => checkpoints > 0);
    const comparesNoView = ({ status, channels = {} }: ScenarioResult): boolean =>
      (status === "pass" || status === "skip") && Object.keys(channels).every((channel) => blank.includes(channel));
    return (
      results.every(({ comparisons }) => comparisons === 0) ||
      (withCheckpoints.length > 0 && withCheckpoints.every(comparesNoView))
    );
  });
}

/** A difference that heals between two checkpoints passes. */
function unseenSteps({ command, scenarios }: Facts): string[] {
  const steps = scenarios.flatMap((result) => (result.status === "fail" ? [] : (result.steps ?? [])));
  const [total = 0, compared = 0] = (["total", "compared"] as const).map((of) =>
    steps.reduce((sum, one) => sum + one[of], 0),
  );
  if ((command !== "run" && command !== "diff") || compared >= total) return [];
  return [
    `what heals between checkpoints: views were compared after ${compared} of ${count(total, "step")}. \`harness diff --every 1\` compares after each`,
  ];
}

/** The part of the tally that follows from a report's facts. A merge draws it again from the whole. */
function drawnTally(report: Facts): Tally {
  const { suite, shard, scenarios, rules = [], campaign } = report;
  const played = new Set(scenarios.map(({ id }) => id)).size;
  const unselected = !shard && suite.selection && played > 0 ? suite.scenarios - played : 0;
  const blank = (channel: string): TallyPart => {
    const line = `the channel "${channel}": ${blankProblem(channel)}`;
    // A scenario that the filter leaves out may be the one in which the view is null.
    return suite.selection ? partlyExcused(line) : unchecked(1, line);
  };
  return sumOf([
    ...enginesComparedOnNothing(report).map((engine) =>
      unchecked(1, `${engine}: it was compared on nothing, so it cannot pass`),
    ),
    ...(shard ? [] : blankOf(report)).map(blank),
    ...unseenSteps(report).map(unclaimed),
    ...rules.map(
      ({ id, cited, uncovered }) => cited === 0 && unclaimed(`the rule ${id}: ${uncovered ?? "no scenario cites it"}`),
    ),
    ...Object.entries(campaign?.ops ?? {}).map(
      ([op, { accepted }]) => accepted === 0 && unclaimed(`the op "${op}": it was never accepted`),
    ),
    shard && partlyExcused(`the other shards: this is shard ${shard.index} of ${shard.count}`),
    unselected > 0 && partlyExcused(`${count(unselected, "scenario")} outside ${listSome(suite.selection ?? [])}`),
  ]);
}

function drawnWarnings({ shard, scenarios, unmatched = [] }: Facts): string[] {
  const anyCompared = scenarios.some(({ comparisons }) => comparisons > 0);
  return anyCompared && !shard ? unmatched.map((rule) => `harness.json: ${rule} matched nothing.`) : [];
}

const linesOf = ({ gaps }: Tally): string[] => gaps.flatMap(({ line }) => line ?? []);

/** The lines that `conclude` adds to those of the plays. */
export const drawnLines = (report: Facts): string[] => [...drawnWarnings(report), ...linesOf(drawnTally(report))];

/** A draft's whole tally. A finding fails it even where it is about no one thing that was counted, as a crash on exit is. */
function wholeTally(draft: Draft, findings: readonly Finding[]): Tally {
  const { tally, scenarios, checks = [], refused, shard } = draft;
  const failures = Math.max(
    findings.filter(isOpen).length,
    [...scenarios, ...checks].filter(({ status }) => status === "fail").length,
    Number(refused !== undefined),
  );
  const drawn = drawnTally(draft);
  const isEmpty = tally.agreed + tally.differs + tally.gaps.length + failures + totalsOf(drawn).unchecked === 0;
  return sumOf([
    tally,
    drawn,
    tally.differs === 0 && differing(failures),
    isEmpty && !shard && unchecked(1, "anything: the command had nothing to check"),
  ]);
}

/**
 * Gives a draft its verdict and its "Not verified", both from its tally. It also puts all in an order that does not
 * depend on how the work was split.
 */
export function conclude(report: Draft): Report {
  const { engines } = report;
  const byEngine = (a: { engine: string }, b: { engine: string }): number =>
    engines.indexOf(a.engine) - engines.indexOf(b.engine);
  const findings = [...report.findings, ...staleFindings(report)];
  const tally = wholeTally(report, findings);
  const totals = totalsOf(tally);
  const sorted = (lines: readonly string[]): string[] => [...new Set(lines)].sort(byText);
  const own = { warnings: report.warnings, notVerified: linesOf(report.tally), tally: report.tally };
  const rules = report.rules?.map((rule) => {
    const citing = report.scenarios.filter((result) => result.rules?.includes(rule.id));
    return {
      ...rule,
      engines: Object.fromEntries(
        engines.map((name) => [
          name,
          ruleState(
            rule,
            citing.filter(({ engine }) => engine === name),
          ),
        ]),
      ),
    };
  });
  return {
    ...report,
    ok: passes(totals),
    tally: totals,
    shard: report.shard && { ...report.shard, own },
    scenarios: report.scenarios.toSorted((a, b) => byText(a.id, b.id) || byEngine(a, b)),
    findings: findings.sort(
      (a, b) => byText(a.scenario, b.scenario) || (report.against === undefined ? byEngine(a, b) : 0),
    ),
    known: report.known?.length ? report.known : undefined,
    rules,
    unmatched: report.unmatched?.length ? report.unmatched : undefined,
    warnings: sorted([...report.warnings, ...drawnWarnings(report)]),
    notVerified: sorted(linesOf(tally)),
  } as Report;
}
