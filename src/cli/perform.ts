import { constants } from "node:os";
import { isOpen } from "../model/finding.js";
import type { Observed } from "../model/options.js";
import type { Report } from "../model/report.js";
import { plainText } from "../report/plain-text.js";
import { portable } from "../report/portable.js";
import { rendererFor, writeOutput } from "../report/report-files.js";
import { Screen } from "./screen.js";

export const EXIT = { agreed: 0, findings: 1, couldNotRun: 2 } as const;

/** The reason that work is aborted with, on Ctrl-C and the like. */
export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: NodeJS.Signals) {
    super("Interrupted.");
    this.exitCode = 128 + constants.signals[signal];
  }
}

export type Surroundings = Required<Observed> & { signal: AbortSignal };

/** Gives work a screen and a signal. The first Ctrl-C lets it end its engines and keep its finds; a second does not wait. */
export async function onScreen(
  work: (surroundings: Surroundings, screen: Screen) => Promise<void>,
  { leavesCtrlC = false, json = false } = {},
): Promise<void> {
  const screen = new Screen(json);
  const stop = new AbortController();
  let firstAt = Number.POSITIVE_INFINITY;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      // It is then meant for a debugger, which shares the terminal.
      if (leavesCtrlC && signal === "SIGINT") return;
      // npm passes a Ctrl-C on, so one press can arrive twice.
      if (performance.now() - firstAt > 500) process.exit(new Interrupted(signal).exitCode);
      firstAt = performance.now();
      stop.abort(new Interrupted(signal));
    });
  }
  try {
    await work({ signal: stop.signal, onProgress: screen.onProgress }, screen);
  } catch (error) {
    throw stop.signal.reason ?? error;
  } finally {
    screen.print([]);
    screen.flush();
  }
}

/** The flags that say how a report is told. */
interface Telling {
  report?: string[];
  suite?: string;
  json?: boolean;
}

type Check = (surroundings: Surroundings & { drift: boolean }) => Promise<Report>;

/** Characters that could act on a terminal are written as escapes, which JSON reads back as they were. */
export const printJson = (value: object): void => console.log(plainText(JSON.stringify(value)));

function exitCodeOf(report: Report, { signal }: Surroundings): number {
  if (report.refused !== undefined) return EXIT.couldNotRun;
  // A campaign that is interrupted keeps its finds, and exits by them.
  const interrupted = report.findings.some(isOpen) ? undefined : (signal.reason as Interrupted | undefined);
  return interrupted?.exitCode ?? (report.ok ? EXIT.agreed : EXIT.findings);
}

/** Runs a check, prints its report and writes the `--report` files. */
export async function checkAndTell(
  { report: reportFiles = [], suite, json }: Telling,
  check: Check,
  surroundings: Surroundings,
  screen: Screen,
): Promise<Report> {
  const report = await check({
    ...surroundings,
    drift: reportFiles.some((path) => /\.(json|html)$/i.test(path)),
  });
  if (!json) screen.print(screen.text.report(report));
  const saved = reportFiles.length > 0 ? portable(report, suite) : report;
  for (const path of reportFiles) await writeOutput("--report", path, rendererFor(path)(saved));
  if (json) printJson((await import("../report/brief.js")).briefOf(report, exitCodeOf(report, surroundings)));
  return report;
}

/** The same, once, and with the exit code set. */
export function perform(telling: Telling, check: Check): Promise<void> {
  return onScreen(async (surroundings, screen) => {
    process.exitCode = exitCodeOf(await checkAndTell(telling, check, surroundings, screen), surroundings);
  }, telling);
}
