import { type MatchedPatterns, without } from "../compare/apply-rules.js";
import { compareLogs, LOGS, type SampledLog } from "../explain/compare-logs.js";
import type { JsonObject } from "../json/json.js";
import { compareInputs } from "../judge/compare-inputs.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { type Sample, samplesByPointer, samplesOfPlay } from "../judge/log-samples.js";
import { HarnessError } from "../model/harness-error.js";
import { PathPattern } from "../model/path-pattern.js";
import type { Report } from "../model/report.js";
import { clip } from "../model/words.js";
import type { SessionOptions } from "../play/session.js";
import { LogFile } from "../suite/log-file.js";
import { isRequest } from "../suite/play-log.js";
import { withSession } from "./with-session.js";

export interface CompareLogsOptions extends SessionOptions {
  a: string;
  b: string;
  /** Where in a line its tick is. Without it, both are play logs. */
  tick?: string;
  ignore?: string[];
  game?: number;
}

function assertPointer(flag: string, typed: string, example: string): void {
  if (!typed.startsWith("/") || new PathPattern(typed).coversAll)
    throw new HarnessError(
      `${flag} takes a JSON Pointer into a line, as in ${example}, and not "${clip(typed, 100)}".`,
    );
}

async function isPlayLog(path: string): Promise<boolean> {
  let looked = 0;
  for await (const { value } of new LogFile(path).lines()) {
    if (isRequest(value) && (value.method === "newGame" || value.method === "load")) return true;
    if (++looked > 1000) break;
  }
  return false;
}

async function* ignoring(
  samples: AsyncGenerator<Sample>,
  patterns: PathPattern[],
  matched: MatchedPatterns,
): AsyncGenerator<Sample> {
  for await (const sample of samples)
    yield { ...sample, views: without(sample.views, patterns, matched) as JsonObject };
}

/** Where two logs part. It needs no engine, and takes only the channel rules from a suite. */
export async function compare(options: CompareLogsOptions): Promise<Report> {
  const { a, b, tick, ignore = [], game } = options;
  if (tick !== undefined) assertPointer("--tick", tick, "/frame");
  for (const typed of ignore) assertPointer("--ignore", typed, "/time");
  const arePlayLogs = [await isPlayLog(a), await isPlayLog(b)];
  if (tick === undefined && arePlayLogs.includes(false))
    throw new HarnessError(
      `${arePlayLogs[0] ? b : a} is no play log, so say where a line has its tick, as in --tick /frame.`,
    );
  return withSession(options, { lock: false }, async (session) => {
    const inputs = arePlayLogs.includes(false)
      ? undefined
      : await compareInputs([new LogFile(a), new LogFile(b)], game);

    const [patterns, matched] = [ignore.map((typed) => new PathPattern(typed)), new Set<string>()];
    const sides = [a, b].map((path) => {
      const log = new LogFile(path);
      const samples = tick === undefined ? samplesOfPlay(log, game) : samplesByPointer(log, tick);
      return { log, samples: patterns.length > 0 ? ignoring(samples, patterns, matched) : samples };
    }) as [SampledLog, SampledLog];
    const { findings, compared, agreed, tolerated, notVerified, ...ticks } = await compareLogs(
      sides,
      session.viewing,
      tick === undefined,
      session.playing.signal,
    );
    const status = findings.length > 0 ? "fail" : compared > 0 ? "pass" : "skip";
    const result = {
      id: LOGS,
      engine: b,
      status,
      checkpoints: compared,
      agreed,
      comparisons: compared,
      tolerated: tolerated || undefined,
    } as const;
    const report: Report = {
      ...draftReport(session, "compare", [b]),
      against: a,
      scenarios: [result],
      viewsCompared: compared > 0 ? undefined : 0,
      logs: { inputs: inputs && { same: inputs.same, text: inputs.text }, ...ticks },
    };
    return adding(report, {
      findings,
      notVerified,
      warnings: [
        ...sides.flatMap(({ log }) => log.warnings),
        ...ignore.flatMap((typed) => (matched.has(typed) ? [] : `--ignore ${typed} matched nothing.`)),
      ],
    });
  });
}
