import * as diffing from "./commands/diff.js";
import * as running from "./commands/run.js";
import type { CompareOptions } from "./model/options.js";
import type { Report, SavedReport } from "./model/report.js";
import { renderJson } from "./report/json.js";
import { portable } from "./report/portable.js";

export type { Cause, Difference } from "./model/difference.js";
export type { SavedFinding as Finding } from "./model/finding.js";
export { HarnessError } from "./model/harness-error.js";
export type { CompareOptions as RunOptions } from "./model/options.js";
export type { SavedReport as Report, ScenarioResult } from "./model/report.js";

/** Callers get exactly what `--report x.json` holds. */
const asSaved = (report: Report, { suite }: CompareOptions): SavedReport =>
  JSON.parse(renderJson(portable(report, suite)));

/** Replays scenarios against the lock. Findings are in the report; a `HarnessError` means that it could not run. */
export async function run(options: CompareOptions = {}): Promise<SavedReport> {
  return asSaved(await running.run({ ...options, drift: true }), options);
}

/** Plays scenarios on the two engines of `engine`, of which the first is the expectation. */
export async function diff(options: CompareOptions): Promise<SavedReport> {
  return asSaved(await diffing.diff({ ...options, drift: true }), options);
}
