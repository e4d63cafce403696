import { blankChannels, blankProblem } from "../compare/blank.js";
import type { Finding } from "../model/finding.js";
import { glob } from "../model/glob.js";
import type { KnownUse, Remarks, Report, RuleState, ScenarioResult } from "../model/report.js";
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
    ? "If it is earlier, the port has slid back. If the port has come further, move the entry with --record-known"
    : "Remove it";
  const message = `this entry of known.json no longer matches: ${covers > 0 ? claim : "there is no such scenario"}. ${next}`;
  return { scenario, engine, kind: "stale-known", message, source };
}

function staleFindings({ known = [], suite, shard, scenarios }: Report): Finding[] {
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

const blankOf = ({ blank = {} }: Report): string[] => blankChannels(Object.entries(blank));

function enginesComparedOnNothing(report: Report): string[] {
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

/** The verdict that a report's facts give, whatever its `ok` says. */
export function isOk(report: Report): boolean {
  const { findings, scenarios, checks = [], refused, shard, suite } = report;
  return (
    [...findings, ...staleFindings(report)].every(({ known }) => known) &&
    [...scenarios, ...checks].every(({ status }) => status !== "fail") &&
    refused === undefined &&
    enginesComparedOnNothing(report).length === 0 &&
    (blankOf(report).length === 0 || shard !== undefined || suite.selection !== undefined)
  );
}

/** A difference that heals between two checkpoints passes. */
function unseenSteps({ command, scenarios }: Report): string[] {
  const steps = scenarios.flatMap((result) => (result.status === "fail" ? [] : (result.steps ?? [])));
  const [total = 0, compared = 0] = (["total", "compared"] as const).map((of) =>
    steps.reduce((sum, one) => sum + one[of], 0),
  );
  if ((command !== "run" && command !== "diff") || compared >= total) return [];
  return [
    `what heals between checkpoints: views were compared after ${compared} of ${count(total, "step")}. \`harness diff --every 1\` compares after each`,
  ];
}

/** The lines that follow from a report's facts. A merge draws them again from the whole. */
export function drawnLines(report: Report): Remarks {
  const { suite, shard, scenarios, unmatched = [], rules = [], campaign } = report;
  const played = new Set(scenarios.map(({ id }) => id)).size;
  const anyCompared = scenarios.some(({ comparisons }) => comparisons > 0);
  const notVerified = [
    ...enginesComparedOnNothing(report).map((engine) => `${engine}: it was compared on nothing, so it cannot pass`),
    ...(shard ? [] : blankOf(report)).map((channel) => `the channel "${channel}": ${blankProblem(channel)}`),
    ...unseenSteps(report),
    ...rules
      .filter(({ cited }) => cited === 0)
      .map(({ id, uncovered }) => `the rule ${id}: ${uncovered ?? "no scenario cites it"}`),
    ...Object.entries(campaign?.ops ?? {}).flatMap(([op, { accepted }]) =>
      accepted > 0 ? [] : `the op "${op}": it was never accepted`,
    ),
  ];
  if (shard) notVerified.push(`the other shards: this is shard ${shard.index} of ${shard.count}`);
  else if (suite.selection && played > 0 && played < suite.scenarios) {
    notVerified.push(`${count(suite.scenarios - played, "scenario")} outside ${listSome(suite.selection)}`);
  }
  return {
    warnings: anyCompared && !shard ? unmatched.map((rule) => `harness.json: ${rule} matched nothing.`) : [],
    notVerified,
  };
}

/** Draws what follows from a report's facts, and puts it in an order that does not depend on how the work was split. */
export function conclude(report: Report): Report {
  const { engines } = report;
  const byEngine = (a: { engine: string }, b: { engine: string }): number =>
    engines.indexOf(a.engine) - engines.indexOf(b.engine);
  const findings = [...report.findings, ...staleFindings(report)];
  const drawn = drawnLines(report);
  const lines = (kind: keyof typeof drawn): string[] => [...new Set([...report[kind], ...drawn[kind]])].sort(byText);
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
    ok: isOk(report),
    shard: report.shard && { ...report.shard, own: { warnings: report.warnings, notVerified: report.notVerified } },
    scenarios: report.scenarios.toSorted((a, b) => byText(a.id, b.id) || byEngine(a, b)),
    findings: findings.sort(
      (a, b) => byText(a.scenario, b.scenario) || (report.against === undefined ? byEngine(a, b) : 0),
    ),
    known: report.known?.length ? report.known : undefined,
    rules,
    unmatched: report.unmatched?.length ? report.unmatched : undefined,
    warnings: lines("warnings"),
    notVerified: lines("notVerified"),
  } as Report;
}
