import type { Json } from "../json/json.js";

export type Status = "pass" | "fail" | "known" | "skip";

export type FindingKind =
  | "view"
  | "outcome"
  | "expect"
  | "reload"
  | "crash"
  | "timeout"
  | "protocol"
  | "flaky"
  | "lock"
  | "stale-known"
  | "selftest"
  | "survivor";

export type CauseId =
  | "float32"
  | "last-bits"
  | "rounding"
  | "wraparound"
  | "order"
  | "swapped"
  | "rng-draws"
  | "off-by-one-tick"
  | "null-vs-absent"
  | "key-name"
  | "type";

export interface Cause {
  id: CauseId;
  evidence: string;
}

/** One field that differs. A side that lacks the field has no member here. */
export interface Difference {
  path: string;
  expected?: Json;
  actual?: Json;
  /** The values were too long, and are excerpts of their text. */
  clipped?: true;
}

export interface Picture {
  mediaType: string;
  data: string;
}

/** The key of a finding's engine output. A symbol, so that the terminal can show it and no saved report holds it. */
export const ENGINE_LOG: unique symbol = Symbol("engine log");

export interface Finding {
  scenario: string;
  engine: string;
  kind: FindingKind;
  message: string;
  /** The checkpoint that differs; for other kinds, the next one that was due. */
  label?: string;
  channel?: string;
  rank?: "primary" | "downstream";
  /** The index of the command at fault. For a view, only once it is pinpointed. */
  command?: number;
  /** Single ticks run since the start. For a view, only once it is pinpointed. */
  tick?: number;
  /** `file:line` of the command. */
  source?: string;
  differences?: Difference[];
  /** How many more fields differ than `differences` lists. */
  omitted?: number;
  cause?: Cause | null;
  caveats?: string[];
  known?: true;
  /** Why it is known, from known.json. */
  why?: string;
  rules?: string[];
  /** With a third engine: the one that the other two disagree with, or null when all three differ. */
  alone?: string | null;
  pictures?: { expected?: Picture; actual?: Picture };
  /** The id of the self-test's check. */
  check?: string;
  /** What the self-test sent, and what it suggests. */
  sent?: string;
  fix?: string;
  repro?: string;
  [ENGINE_LOG]?: string;
}

/** One turn of a text channel, as each side wrote it. */
export interface Turn {
  label: string;
  channel: string;
  expected?: string;
  actual: string;
}

export interface ScenarioResult {
  id: string;
  engine: string;
  status: Status;
  /** How many checkpoints the scenario has, and on how many of them every compared channel agreed. */
  checkpoints: number;
  agreed: number;
  /** Views compared and assertions checked. */
  comparisons: number;
  /** The labels that were reached. Left out when all agreed. */
  labels?: string[];
  /** For each channel, a character a checkpoint: `=` agrees, `~` within tolerance, `k` known, `x` differs, `-` not compared. */
  channels?: Record<string, string>;
  /** Numbers that differed within a tolerance. */
  tolerated?: number;
  rules?: string[];
  transcript?: Turn[];
}

export interface KnownEntry {
  engine: string;
  scenario: string;
  why: string;
  path?: string;
  from?: string;
  kind?: FindingKind;
}

/** What a run learned of one entry of known.json. An entry is stale once all it covers was played, with no match. */
export interface KnownUse {
  entry: KnownEntry;
  source: string;
  covers: number;
  played: number;
  matched: boolean;
}

export interface RuleState {
  id: string;
  text: string;
  uncovered?: string;
  /** How many of the suite's scenarios cite it. */
  cited: number;
  engines: Record<string, Status | "uncovered" | "not-verified">;
}

export interface CheckResult {
  id: string;
  engine: string;
  status: "pass" | "fail" | "warn" | "not-checked";
  title: string;
  detail?: string;
}

/** What `update` did to one scenario's lock entry. */
export interface Change {
  scenario: string;
  change: "added" | "moved" | "rewritten" | "values" | "removed";
  /** The views that moved, with the old value as `expected`. */
  moved?: Finding[];
}

export interface Campaign {
  seed: number;
  runs: number;
  ops: Record<string, { accepted: number; refused: number }>;
}

/** A scenario that `fuzz` or `shrink` wrote. */
export interface Written {
  file: string;
  commands: number;
  from: number;
  replays: number;
  minimal: boolean;
}

export interface Shard {
  index: number;
  count: number;
}

export type CommandName = "run" | "diff" | "update" | "validate" | "selftest" | "fuzz" | "shrink" | "audit";

export interface Report {
  format: 1;
  ok: boolean;
  command: CommandName;
  /** `digest` covers what decides a verdict; `selection` is the filter that was typed. */
  suite: { digest: string; scenarios: number; selection?: string[] };
  /** `engines` holds the name and version that each gave. */
  shard?: Shard & { engines?: Record<string, string> };
  /** The engines that were judged, and the engine that they were compared with where it was not the lock. */
  engines: string[];
  against?: string;
  scenarios: ScenarioResult[];
  findings: Finding[];
  known?: KnownUse[];
  rules?: RuleState[];
  /** Channels and patterns of harness.json that matched nothing. */
  unmatched?: string[];
  /** For each channel that `presence` covers whole: the one digest that it always had, or null where it had several. */
  blank?: Record<string, string | null>;
  checks?: CheckResult[];
  changes?: Change[];
  /** Why `update` wrote nothing. */
  refused?: string;
  campaign?: Campaign;
  /** With `fuzz` and `shrink`: set where the engines had no view to compare. */
  viewsCompared?: 0;
  written?: Written[];
  audit?: { tried: number; total: number };
  warnings: string[];
  notVerified: string[];
}
