import type { Json } from "../json/json.js";
import type { Case, Finding, FindingKind, SavedFinding } from "./finding.js";
import type { LockSummary } from "./lock-summary.js";
import type { LogRows } from "./log-rows.js";
import type { Mutant } from "./mutant.js";
import type { Tally, Totals } from "./tally.js";

export type Status = "pass" | "fail" | "known" | "skip";

/** One turn of a text channel, as each side wrote it. */
export interface Turn {
  label: string;
  channel: string;
  /** The commands since the checkpoint before. */
  typed?: string;
  /** Set where the two differ by the channel's rules. */
  differs?: true;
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
  /** How many steps the scenario has, and after how many of them the views were compared. */
  steps?: { total: number; compared: number };
  /** Why it was skipped. */
  skipped?: string;
  /** The labels that were reached. Left out when all agreed. */
  labels?: string[];
  /** For each channel, a character a checkpoint: `=` agrees, `~` within tolerance, `k` known, `x` differs, `-` not compared. */
  channels?: Record<string, string>;
  /** Numbers that differed within a tolerance. */
  tolerated?: number;
  rules?: string[];
  transcript?: Turn[];
  /** With a checkpoint after each call of a library: for each function, its calls and how many of them agreed. */
  functions?: Record<string, [agreed: number, calls: number]>;
}

/** Findings that look like one mistake. */
export interface Fault {
  engine: string;
  /** The pattern of its root field, where it has one. */
  path?: string;
  /** Indices into the report's findings, the one to start from first. */
  findings: number[];
}

/** What no scenario runs of one source file. Each of `lines` is a first and a last line. */
export interface UnrunCode {
  file: string;
  functions: { name: string; line: number }[];
  lines: [number, number][];
}

export interface KnownEntry {
  engine: string;
  scenario: string;
  why: string;
  path?: string;
  from?: string;
  kind?: FindingKind;
  /** With the kind `selftest`. */
  check?: string;
  /** With a path: the only values that are excused. */
  expected?: Json;
  actual?: Json;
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
  status: "pass" | "fail" | "known" | "warn" | "not-checked";
  title: string;
  detail?: string;
}

/** What `update` did to one scenario's lock entry. */
export interface Change {
  scenario: string;
  change: "added" | "moved" | "rewritten" | "values" | "removed";
  /** The views that moved, with the old value as `expected`. */
  moved?: SavedFinding[];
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

export type CommandName =
  | "run"
  | "diff"
  | "update"
  | "validate"
  | "selftest"
  | "fuzz"
  | "shrink"
  | "audit"
  | "changes"
  | "bisect"
  | "import"
  | "compare";

/** A report as its JSON file has it, and as the package exports it. */
export interface SavedReport {
  format: 1;
  ok: boolean;
  command: CommandName;
  /** `digest` covers what decides a verdict; `selection` is the filter that was typed. */
  suite: { digest: string; scenarios: number; selection?: string[] };
  shard?: Shard & {
    /** The name and version that each engine gave. */
    engines?: Record<string, string>;
    /** What the plays gave, without all that a merge draws again from the whole. */
    own?: Remarks & { tally?: Tally };
  };
  /** The engines that were judged, and the engine that they were compared with where it was not the lock. */
  engines: string[];
  against?: string;
  scenarios: ScenarioResult[];
  findings: SavedFinding[];
  /** Left out of a shard, and where nothing is open. */
  faults?: Fault[];
  /** The channels that harness.json calls derived. */
  derived?: string[];
  /** For each engine, the command that looks inside its faults. */
  explain?: Record<string, string>;
  /** Set by `explain`, whose `command` is the one that it played as. */
  explained?: true;
  known?: KnownUse[];
  rules?: RuleState[];
  /** Channels and patterns of harness.json that matched nothing. */
  unmatched?: string[];
  /** For each channel that `presence` covers whole: the one digest that it always had, or null where it had several. */
  blank?: Record<string, string | null>;
  checks?: CheckResult[];
  changes?: Change[];
  /** Of `update` and `changes`. In the JSON of `changes`, its `fields` stand as `changes`. */
  summary?: LockSummary;
  /** `range` is the commits that may be the first, where those that were `skipped` leave more than one. */
  bisect?: {
    firstBad?: string;
    firstGood?: string;
    wasMended?: true;
    subject?: string;
    range?: string[];
    skipped: string[];
  };
  imported?: { files: string[]; commands: number; ticks: number };
  /** Of `compare`: whether two play logs had the same inputs, and the ticks between which the logs part. */
  logs?: { inputs?: { same: boolean; text: string }; lastAgreed?: number; firstDiffers?: number };
  rows?: LogRows;
  /** Why `update` wrote nothing. */
  refused?: string;
  campaign?: Campaign;
  /** With `fuzz` and `shrink`: set where the engines had no view to compare. */
  viewsCompared?: 0;
  written?: Written[];
  /** The scenarios of `fuzz --grow`. */
  grown?: Written[];
  mutants?: Mutant[];
  audit?: { tried: number; total: number };
  lines?: { run: number; total: number; unrun: UnrunCode[]; since?: string };
  /** What became of all that the command was asked to check. */
  tally?: Totals;
  warnings: string[];
  notVerified: string[];
}

export interface Remarks {
  warnings: string[];
  notVerified: string[];
}

type Members = Omit<SavedReport, "findings" | keyof Conclusion> & { findings: Finding[] };
type Always = "format" | "command" | "suite" | "engines" | "scenarios" | "findings" | "warnings";
type ReportCase<Command extends CommandName, Optional extends keyof Members> = { command: Command } & Case<
  Members,
  Always,
  Optional | "blank" | "shard" | "faults" | "derived"
>;

/** What each command finds out. */
export type Facts =
  | ReportCase<"run" | "diff", "against" | "known" | "rules" | "unmatched" | "explain" | "explained">
  | ReportCase<"update", "changes" | "summary" | "refused" | "unmatched">
  | ReportCase<"changes", "summary" | "against">
  | ReportCase<"bisect", "bisect">
  | ReportCase<"import", "imported" | "against" | "changes" | "summary" | "refused" | "unmatched" | "viewsCompared">
  | ReportCase<"compare", "logs" | "rows" | "against" | "viewsCompared">
  | ReportCase<"validate", never>
  | ReportCase<"selftest", "checks" | "explained">
  | ReportCase<"fuzz" | "shrink", "against" | "campaign" | "written" | "grown" | "viewsCompared">
  | ReportCase<"audit", "audit" | "lines" | "mutants">;

/** What a command hands in. It has no verdict, since only `conclude` gives one. */
export type Draft = Facts & { tally: Tally };
export type DraftOf<Command extends CommandName> = Draft & { command: Command };

type Conclusion = Pick<SavedReport, "ok" | "tally" | "notVerified">;
export type Report = Facts & Conclusion;
