import { patternsOf } from "../check/faults.js";
import { WHOLE_SUITE } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import type { Change, Report, ScenarioResult, Status } from "../model/report.js";
import { count, listSome } from "../model/words.js";
import { logLines } from "./log-text.js";
import { mutantsLine } from "./mutant-text.js";

const STATUS_WORDS: [Status, string][] = [
  ["pass", "passed"],
  ["fail", "failed"],
  ["known", "known"],
  ["skip", "skipped"],
];

export const CHANGE_WORDS: Record<Change["change"], string> = {
  added: "added",
  moved: "moved",
  rewritten: "repinned with no view moved",
  values: "had its stored values renewed",
  removed: "removed",
};

function tally<T>(items: readonly T[], words: [string, string][], of: (item: T) => string): string {
  const counts = words.map(([key, word]) => [items.filter((item) => of(item) === key).length, word] as const);
  return counts.flatMap(([amount, word]) => (amount > 0 ? `${amount} ${word}` : [])).join(", ");
}

function engineLine({ scenarios, findings, against }: Report, engine: string): string {
  const results = scenarios.filter((result) => result.engine === engine);
  const sum = (of: (result: ScenarioResult) => number): number =>
    results.reduce((total, result) => total + of(result), 0);
  const [checkpoints, tolerated] = [sum((result) => result.checkpoints), sum((result) => result.tolerated ?? 0)];
  const failed = new Set(results.filter(({ status }) => status === "fail").map(({ id }) => id));
  const others = findings.filter((one) => one.engine === engine && !one.known && !failed.has(one.scenario)).length;
  const parts = [
    tally(results, STATUS_WORDS, ({ status }) => status) || "no scenario played",
    checkpoints > 0 &&
      `${sum(({ agreed }) => agreed)} of ${count(checkpoints, "checkpoint")} agree with ${against ?? "the lock"}`,
    tolerated > 0 && `${count(tolerated, "value")} within tolerance`,
    others > 0 && `but ${count(others, "finding")} on the lock or known.json`,
  ];
  return `${engine}: ${parts.filter(Boolean).join("; ")}`;
}

/** How much of each function of a library agrees, the worst first. */
function functionLines({ scenarios }: Report, engine: string): string[] {
  const all = scenarios.flatMap((result) => (result.engine === engine ? Object.entries(result.functions ?? {}) : []));
  const totals = Array.from(
    indexBy(all, ([op]) => [op]),
    ([op, own]) => {
      const [agreed = 0, calls = 0] = [0, 1].map((part) =>
        own.reduce((sum, [, counts]) => sum + (counts[part] ?? 0), 0),
      );
      return { op, agreed, calls };
    },
  ).sort((a, b) => a.agreed / a.calls - b.agreed / b.calls);
  const whole = totals.filter(({ agreed, calls }) => agreed === calls).map(({ op, calls }) => `${op} (${calls})`);
  return [
    ...totals
      .filter(({ agreed, calls }) => agreed < calls)
      .map(({ op, agreed, calls }) => `${op}: ${agreed} of ${count(calls, "call")} agree`),
    ...(whole.length > 0 ? [`All calls agree of ${listSome(whole, 20)}`] : []),
  ];
}

function updateLine({ ok, refused, changes = [], scenarios, engines }: Report): string {
  if (!ok)
    return refused === undefined
      ? "Nothing was written: every scenario must play cleanly first."
      : `The update is refused, and nothing was written: ${refused}`;
  const done = tally(changes, Object.entries(CHANGE_WORDS), ({ change }) => change) || "nothing changed";
  return `Pinned from ${engines[0]}, after two plays of ${count(scenarios.length, "scenario")}: ${done}.`;
}

function importLines(report: Report, { files, commands, ticks }: NonNullable<Report["imported"]>): string[] {
  const { engines, changes, refused } = report;
  const pinned =
    refused !== undefined
      ? `It is not pinned: ${refused}`
      : changes
        ? "It is pinned from the log's views."
        : "`harness update` pins it.";
  return [
    `Wrote ${files.join(" and ")}: ${count(commands, "command")}${ticks > 0 ? `, ${count(ticks, "tick")}` : ""}. ${pinned}`,
    ...engines.map((engine) => engineLine(report, engine)),
  ];
}

function bisectLine({ firstBad, firstGood, wasMended, subject, range }: NonNullable<Report["bisect"]>): string {
  const first = `The first commit that ${wasMended ? "passes" : "fails"} is`;
  if (firstBad ?? firstGood) return `${first} ${firstBad ?? firstGood}: ${subject}`;
  if (!range) return "The last commit passes, so there is none to find.";
  return `${first} one of ${listSome(range.map((commit) => commit.slice(0, 10)).reverse(), 20)}. All but the last cannot be built or started, or fail in another way first.`;
}

/** The report's outcome, in a line or a line an engine. */
export function summaryLines(report: Report): string[] {
  const { command, engines, findings, suite, checks = [], campaign, written = [], audit } = report;
  const open = findings.filter(({ known }) => !known);
  const files = written.map(({ file, commands, from, replays, minimal }) => {
    const limit = minimal ? "" : "; it may not be minimal, as the shrinking was cut short";
    const root = open.find(({ source, needs }) => needs && source === file);
    const where =
      root?.tick === undefined ? "" : root.command === undefined ? " at the start" : ` at tick ${root.tick}`;
    const what = root
      ? ` ${root.check ?? patternsOf(root)[0] ?? `${root.kind} of ${root.op ?? "the start"}`}${where}${root.cause ? `: ${root.cause.id}` : ""}.`
      : "";
    return `Wrote ${file}: ${count(commands, "command")}, from ${from}, in ${count(replays, "replay")}${limit}.${what}`;
  });
  if (command === "update") return [updateLine(report)];
  if (report.logs) return logLines(report);
  if (report.imported) return importLines(report, report.imported);
  if (report.bisect) return [bisectLine(report.bisect)];
  if (command === "changes") {
    const moved = (report.summary?.fields.length ?? 0) + (report.summary?.omitted ?? 0);
    if (!report.ok && open.length === 0) return [`Since ${report.against}: what has moved cannot be told.`];
    return [
      `Since ${report.against}: ${count(moved, "field pattern")} moved${report.ok ? "" : ", and the change is not allowed"}.`,
    ];
  }
  if (command === "validate")
    return [`${count(suite.scenarios, "scenario")} valid; ${count(open.length, "lock finding")}.`];
  if (command === "shrink") return files.length > 0 ? files : ["Nothing was written."];
  if (campaign)
    return [
      ...files,
      ...(report.grown ?? []).map(({ file, commands }) => `Grew ${file}: ${count(commands, "command")}.`),
      ...(report.grown
        ? [
            report.grown.length > 0
              ? "`harness update` pins what was grown."
              : "Nothing was found that the suite lacks.",
          ]
        : []),
      `${count(campaign.runs, "run")} with --seed ${campaign.seed}: ${count(written.length + open.filter(({ scenario }) => scenario === WHOLE_SUITE).length || open.length, "find")}.`,
    ];
  if (report.mutants) return [mutantsLine(report.mutants)];
  if (report.lines)
    return [
      `The scenarios run ${report.lines.run} of ${count(report.lines.total, "line")} of ${engines[0]}${report.lines.since ? ` that changed since ${report.lines.since}` : ""}.`,
    ];
  if (audit)
    return [
      `${audit.tried} of ${count(audit.total, "command")} tried: ${count(open.filter(({ kind }) => kind === "survivor").length, "survivor")}.`,
    ];
  if (command !== "selftest")
    return engines.flatMap((engine) => [...functionLines(report, engine), engineLine(report, engine)]);
  const words: [string, string][] = [
    ["pass", "passed"],
    ["fail", "failed"],
    ["warn", "with a warning"],
    ["known", "known"],
    ["not-checked", "not checked"],
  ];
  return engines.map(
    (engine) =>
      `${engine}: ${tally(
        checks.filter((check) => check.engine === engine),
        words,
        ({ status }) => status,
      )}`,
  );
}

export function title({ command, ok, shard, explained }: Report): string {
  return `harness ${explained ? "explain" : command}${shard ? ` (shard ${shard.index}/${shard.count})` : ""}: ${ok ? "passed" : "failed"}`;
}

export function resultText({ checkpoints, agreed, comparisons, status }: ScenarioResult): string {
  if (checkpoints === 0) return count(comparisons, "assertion");
  if (status === "fail" && agreed === checkpoints)
    return `${count(checkpoints, "checkpoint")} agree, and something between them does not`;
  return status === "pass" ? count(checkpoints, "checkpoint") : `${agreed} of ${checkpoints} agree`;
}

/** What no scenario runs, a file a line. */
export function unrunLines({ lines }: Report): string[] {
  return (lines?.unrun ?? []).map(({ file, functions, lines: ranges }) => {
    const numbers = ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
    const uncalled =
      functions.length > 0
        ? `; never called: ${listSome(
            functions.map(({ name }) => name),
            20,
          )}`
        : "";
    return `${file}: ${listSome(numbers, 30)}${uncalled}`;
  });
}

export const nothingUnverified = ({ command }: Pick<Report, "command">): string =>
  command === "compare" ? "nothing in the two logs" : "nothing within the selected scenarios";
