// Running the harness, and the parts of its report that are scored.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

export interface Suspect {
  /** Relative to the suite. */
  file: string;
  line: number;
}

export interface Finding {
  scenario: string;
  kind: string;
  command?: number;
  tick?: number;
  differences?: { path: string; expected?: unknown; actual?: unknown }[];
  cause?: { id: string } | null;
  suspects?: Suspect[];
}

export interface Report {
  findings: Finding[];
  faults?: { findings: number[] }[];
}

/** Judges the engine "port". An engine that does not start gives no report. */
export function judge(suite: string, command: string, ...flags: string[]): { report?: Report; output: string } {
  const words = [resolve("dist/cli.js"), command, "--engine", "port", "--report", "report.json", ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, words, {
    cwd: suite,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const path = join(suite, "report.json");
  const judged = (status === 0 || status === 1) && existsSync(path);
  return { report: judged ? JSON.parse(readFileSync(path, "utf8")) : undefined, output: stdout + stderr };
}
