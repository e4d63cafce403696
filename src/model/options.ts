import type { Campaign, CheckResult, ScenarioResult, Shard } from "./report.js";

export type Progress =
  | { kind: "note"; text: string }
  | { kind: "step"; doing: string; done: number; total: number; alsoInPipe?: boolean }
  | { kind: "scenario"; result: ScenarioResult }
  | { kind: "check"; result: CheckResult }
  | { kind: "campaign"; campaign: Campaign; finds: number; seconds: number; last: boolean };

/** The members are the command line's flags. */
export interface Options {
  /** The suite's folder. The default is the current one, else ./conformance. */
  suite?: string;
  /** Names from harness.json, paths or command lines. */
  engine?: string | string[];
  /** Ids or globs. The default is every scenario. */
  scenarios?: string[];
  /** Only the scenarios that cite one of these rules. */
  rule?: string[];
  /** Scenarios at once. The default is the number of cores. */
  jobs?: number;
  /** Seconds a request. */
  timeout?: number;
  /** A file for everything that is sent and received. */
  trace?: string;
  /** For `NAME@REV` and `bisect`: files and folders to take from the work tree. */
  with?: string[];
  /** Ends the engines, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface CompareOptions extends Options {
  /** Stop after the first scenario that fails. */
  bail?: boolean;
  /** One part of the scenarios, counted from 1. */
  shard?: Shard;
  /** Fail a scenario that the engine lacks a feature for. */
  noSkips?: boolean;
  /** With two live engines, also compare after every Nth step. */
  every?: number;
}

/** What only the command line passes. */
export interface Observed {
  onProgress?: (progress: Progress) => void;
}
