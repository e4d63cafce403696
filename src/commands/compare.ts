import { realpathSync } from "node:fs";
import { basename, extname } from "node:path";
import { fromPointer } from "../json/pointer.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { excusedByRules } from "../judge/tally-rules.js";
import { compareLogs, type LogComparison } from "../logs/compare-logs.js";
import { LogFile } from "../logs/log-file.js";
import type { ReadingOptions } from "../logs/reading.js";
import { LOGS } from "../logs/row-rules.js";
import type { Report } from "../model/report.js";
import { partlyExcused, passes, sumOf, totalsOf } from "../model/tally.js";
import { commandLine } from "../play/command-line.js";
import type { Session, SessionOptions } from "../play/session.js";
import { withSession } from "./with-session.js";

export interface CompareLogsOptions extends SessionOptions, ReadingOptions {
  a: string;
  b: string;
}

/** The same comparison without the fields that look like noise, and for play logs the replay of each. */
function nextCommands(
  session: Session,
  options: CompareLogsOptions,
  { rows, isPlay, findings, logs }: LogComparison,
): string[] {
  const { a, b, tick, ignore = [], game } = options;
  const ofGame = game === undefined ? [] : ["--game", String(game)];
  const noisy = rows.fields
    .filter(({ noise }) => noise)
    .map(({ path }) => (fromPointer(path).length === 1 ? (fromPointer(path)[0] as string) : path));
  const flags = [
    ...(tick === undefined ? [] : ["--tick", tick]),
    ...[...ignore, ...noisy].flatMap((field) => ["--ignore", field]),
    ...ofGame,
  ];
  const quieter = noisy.length > 0 ? [commandLine(session, ["compare", a, b], [], flags)] : [];
  if (!isPlay || findings.length === 0) return quieter;
  const stems = [a, b].map((path) => basename(path, extname(path)).replace(/[^\w-]+/g, "-"));
  const ids = stems[0] === stems[1] ? ["desync/a", "desync/b"] : stems.map((stem) => `desync/${stem}`);
  const at =
    logs.firstDiffers === undefined || tick !== undefined
      ? []
      : [commandLine(session, ["show", ids[1] as string], [], ["--tick", String(logs.firstDiffers)])];
  return [
    ...quieter,
    ...[a, b].map((path, i) => commandLine(session, ["import", path], [], ["--id", ids[i] as string, ...ofGame])),
    ...at,
    commandLine(session, ["explain", ids[1] as string], [], ["--selftest"]),
  ];
}

/** Where two logs part. It needs no engine, and takes only the channel rules from a suite. */
export function compare(options: CompareLogsOptions): Promise<Report> {
  const { a, b } = options;
  return withSession(options, { lock: false }, async (session) => {
    const [{ signal }, { config }] = [session.playing, session.suite];
    const compared = await compareLogs(
      [await LogFile.open(a, signal), await LogFile.open(b, signal)],
      options,
      config.channels,
    );
    const { findings, warnings, tally, logs, rows, agreed, tolerated } = compared;
    const result = {
      id: LOGS,
      engine: b,
      status: passes(totalsOf(tally)) ? "pass" : "fail",
      checkpoints: rows.pairs,
      agreed,
      comparisons: rows.pairs,
      tolerated: tolerated || undefined,
    } as const;
    const next = nextCommands(session, options, compared);
    return adding(
      { ...draftReport(session, "compare", [b]), against: a, scenarios: [result], logs, rows: { ...rows, next } },
      {
        findings,
        warnings,
        tally: sumOf([
          tally,
          realpathSync(a) === realpathSync(b) &&
            partlyExcused(`anything but that it can be read: ${a} was held against itself`),
          ...excusedByRules(config),
        ]),
      },
    );
  });
}
