import { withFaults } from "../check/with-faults.js";
import { addDigest, type Blank } from "../compare/blank.js";
import { conclude, drawnLines } from "../judge/conclude.js";
import { WHOLE_SUITE } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Campaign, Draft, KnownUse, Report } from "../model/report.js";
import { agreed, differing, sumOf, unchecked, unclaimed } from "../model/tally.js";
import { byText, listSome } from "../model/words.js";

export interface ReportFile {
  file: string;
  report: Report;
}

/** What the shards of one run have in common, each with how to say that it differs. */
const SHARED: [(report: Report) => unknown, string][] = [
  [({ suite }) => suite.digest, "is from another suite, or another revision of it, than"],
  [({ command }) => command, "is from another command than"],
  [({ suite }) => suite.selection, "selects other scenarios than"],
  [({ engines, against }) => [engines, against], "has other engines than"],
  [({ shard }) => shard?.count, "is from a split into another number of shards than"],
  [({ campaign }) => campaign?.seed, "has another --seed than"],
];

function assertOneWholeRun(saved: readonly ReportFile[], first: ReportFile): void {
  const seen = new Map<number, string>();
  const identities = new Map<string, { identity: string; file: string }>();
  for (const { file, report } of saved) {
    for (const [engine, identity] of Object.entries(report.shard?.engines ?? {})) {
      const earlier = identities.get(engine) ?? { identity, file };
      identities.set(engine, earlier);
      if (earlier.identity !== identity)
        throw new HarnessError(
          `In ${file} the engine "${engine}" is ${identity}, and in ${earlier.file} it is ${earlier.identity}. Merge only the shards of one run.`,
        );
    }
    const differing = SHARED.find(([of]) => JSON.stringify(of(report)) !== JSON.stringify(of(first.report)));
    if (differing) throw new HarnessError(`${file} ${differing[1]} ${first.file}. Merge only the shards of one run.`);
    const { index = 1, count = 1 } = report.shard ?? {};
    if (seen.has(index))
      throw new HarnessError(
        `${file} repeats shard ${index}/${count}, which ${seen.get(index)} holds. Give each shard once.`,
      );
    seen.set(index, file);
  }
  const count = first.report.shard?.count ?? 1;
  const missing: string[] = [];
  for (let index = 1; index <= count && missing.length < 100; index++)
    if (!seen.has(index)) missing.push(`${index}/${count}`);
  if (missing.length > 0)
    throw new HarnessError(`A shard is missing: ${listSome(missing)}. Give the report of every shard.`);
}

function mergedKnown(reports: readonly Report[]): KnownUse[] | undefined {
  return reports[0]?.known?.map((use, i) => ({
    ...use,
    played: reports.reduce((sum, { known }) => sum + (known?.[i]?.played ?? 0), 0),
    matched: reports.some(({ known }) => known?.[i]?.matched),
  }));
}

function mergedCampaign(campaigns: readonly Campaign[]): Campaign | undefined {
  const ops = new Map<string, Campaign["ops"][string]>();
  for (const [op, { accepted, refused }] of campaigns.flatMap((campaign) => Object.entries(campaign.ops))) {
    ops.set(op, { accepted: accepted + (ops.get(op)?.accepted ?? 0), refused: refused + (ops.get(op)?.refused ?? 0) });
  }
  const runs = campaigns.reduce((sum, campaign) => sum + campaign.runs, 0);
  return campaigns[0] && { seed: campaigns[0].seed, runs, ops: Object.fromEntries(ops) };
}

/** What a saved report's own plays gave. One that was saved with no tally has only its lines, and perhaps no `own`. */
function ownPart(report: Report): Pick<Draft, "warnings" | "tally"> {
  const { own } = report.shard ?? {};
  if (own?.tally) return { warnings: own.warnings, tally: own.tally };
  const drawn = own ? [] : drawnLines(report);
  const less = (lines: string[]): string[] => lines.filter((line) => !drawn.includes(line));
  const { warnings, notVerified } = own ?? report;
  return { warnings: less(warnings), tally: sumOf([agreed(1), ...less(notVerified).map(unclaimed)]) };
}

/** A whole report's verdict is worked out again, so that an edit of its `ok` passes nothing. */
function reconcluded(report: Report): Report {
  const { differs = 0, unchecked: left = 0 } = report.tally ?? {};
  const tally = sumOf([agreed(1), differing(differs), unchecked(left, "")]);
  return { ...report, ok: report.ok && conclude({ ...report, tally }).ok };
}

/** The report that one unsharded run would have given. A report that is whole already comes back as it is. */
export function merge(saved: readonly ReportFile[]): Report {
  const [first] = saved;
  if (!first) throw new HarnessError("Name one JSON report, or those of all the shards of a run.");
  assertOneWholeRun(saved, first);
  if (!first.report.shard) return reconcluded(first.report);
  const reports = saved.map(({ report }) => report).sort((a, b) => (a.shard?.index ?? 0) - (b.shard?.index ?? 0));
  const own = reports.map(ownPart);
  // Every shard tells of what is wrong with an engine as a whole.
  const findings = reports.flatMap((report) => report.findings).filter(({ kind }) => kind !== "stale-known");
  const written = reports.flatMap((report) => report.written ?? []);
  const explain = reports.flatMap((report) => Object.entries(report.explain ?? {}));
  const blank: Blank = new Map();
  for (const report of reports)
    for (const [channel, digest] of Object.entries(report.blank ?? {})) addDigest(blank, channel, digest);
  const whole = conclude({
    ...first.report,
    shard: undefined,
    scenarios: reports.flatMap((report) => report.scenarios),
    findings: [
      ...new Map(
        findings.map((finding, i) => [finding.scenario === WHOLE_SUITE ? JSON.stringify(finding) : i, finding]),
      ).values(),
    ],
    known: mergedKnown(reports),
    explain: explain.length > 0 ? Object.fromEntries(explain.sort(([a], [b]) => byText(a, b))) : undefined,
    blank: blank.size > 0 ? Object.fromEntries(blank) : undefined,
    viewsCompared: reports.some(({ viewsCompared }) => viewsCompared === 0) ? 0 : undefined,
    unmatched: first.report.unmatched?.filter((rule) => reports.every(({ unmatched }) => unmatched?.includes(rule))),
    campaign: mergedCampaign(reports.flatMap(({ campaign }) => campaign ?? [])),
    mutants:
      first.report.mutants &&
      reports
        .flatMap(({ mutants = [] }) => mutants)
        .sort((a, b) => byText(a.file, b.file) || a.line - b.line || a.column - b.column),
    written: first.report.written && written,
    warnings: own.flatMap(({ warnings }) => warnings),
    tally: sumOf(own.map(({ tally }) => tally)),
  } as Draft);
  // What the shards were saved without, their merge has not either.
  const counted = reports.every(({ shard }) => shard?.own?.tally) ? whole : { ...whole, tally: undefined };
  return reports.every(({ shard }) => shard?.own) ? withFaults(counted) : counted;
}
