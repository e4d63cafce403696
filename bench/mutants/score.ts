import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { falseCauses } from "./false-causes.js";
import { enclosing, holds, outline } from "./outline.js";
import type { Planted } from "./plant.js";
import type { Report, Suspect } from "./report.js";

/** A rank counts from 1, and is Infinity for a miss. */
export interface Score {
  /** Of the faulty function, among the distinct functions of the suspects. */
  functionRank: number;
  /** Of the faulty line, among the suspects. */
  lineRank: number;
  faults: number;
  falseCauses: string[];
}

/** By the source and not by the report's names, which could merge two functions into one. */
function functionOf(suite: string, { file, line }: Suspect): string {
  const path = resolve(suite, file);
  const ranges = existsSync(path) ? outline(path, readFileSync(path, "utf8")) : [];
  const { first, last } = enclosing(ranges, line);
  return `${path}:${first}-${last}`;
}

export function score(report: Report, planted: Planted): Score {
  const { suite, mutant, range } = planted;
  const suspects = report.findings[report.faults?.[0]?.findings[0] ?? -1]?.suspects ?? [];
  const inFile = ({ file }: Suspect): boolean => resolve(suite, file) === resolve(suite, mutant.file);
  const inFunction = suspects.findIndex((suspect) => inFile(suspect) && holds(range, suspect.line));
  const onLine = suspects.findIndex((suspect) => inFile(suspect) && suspect.line === planted.line);
  const ahead = new Set(suspects.slice(0, Math.max(inFunction, 0)).map((suspect) => functionOf(suite, suspect)));
  return {
    functionRank: inFunction < 0 ? Infinity : ahead.size + 1,
    lineRank: onLine < 0 ? Infinity : onLine + 1,
    faults: report.faults?.length ?? 0,
    falseCauses: falseCauses(report, planted),
  };
}
