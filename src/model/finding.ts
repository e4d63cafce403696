import type { Json } from "../json/json.js";
import type { Cause, Difference, UnconfirmedCause } from "./difference.js";
import type { Drift, FoldedPath, Grid, Hint, Inside } from "./evidence.js";
import type { Place } from "./step.js";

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

export interface Refusals {
  given: string | null;
  wanted: string | null;
}

export interface Picture {
  mediaType: string;
  data: string;
}

/** A finding as a JSON report has it, and as the package exports it. */
export interface SavedFinding extends Inside {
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
  /** The op of that command. */
  op?: string;
  /** Set where the step just before was a `reload`. */
  afterReload?: true;
  /** `file:line` of the command. */
  source?: string;
  differences?: Difference[];
  /** How many more fields differ than `differences` lists. */
  omitted?: number;
  /** The differences by pattern, where several are alike. */
  patterns?: FoldedPath[];
  grid?: Grid;
  drift?: Drift;
  cause?: Cause | null;
  hints?: Hint[];
  /** Only in a shard: a cause that one pair of numbers fits, and that another scenario must bear out. */
  unconfirmed?: UnconfirmedCause;
  /** Only in a shard, for the merge to group by: the reasons of the refusals that were given and wanted. Null is none. */
  refusals?: Refusals;
  /** Only in a shard: what the engine did in a crash or an error, whichever request met it. */
  error?: string;
  caveats?: string[];
  known?: true;
  /** Why it is known, from known.json. */
  why?: string;
  rules?: string[];
  /** With a third engine: the one that the other two disagree with, or null when all three differ. */
  alone?: string | null;
  /** `tooLarge` says that an engine gave one that is not kept. */
  pictures?: { expected?: Picture; actual?: Picture; tooLarge?: true };
  /** Of a find of `fuzz` or `shrink`: the ops of its shrunk scenario, all of which it needs. */
  needs?: string[];
  /** The id of the self-test's check. */
  check?: string;
  /** What the self-test sent, or the call of a library. */
  sent?: string;
  /** Set for a call of a library, which does not follow from the calls before it. */
  isCall?: true;
  repro?: string;
}

/** A difference as it is found: whole values, and a path below the channel. */
export interface FieldDifference {
  path: string[];
  expected: Json | undefined;
  actual: Json | undefined;
}

export interface ViewPair {
  expected: Json | undefined;
  actual: Json | undefined;
}

/** The whole of a channel's first difference in a scenario, which is what causes are read from. */
export interface Mismatch extends ViewPair {
  differences: readonly FieldDifference[];
  /** What differs in the other channels at the same step, where the step is known. */
  elsewhere?: readonly FieldDifference[];
  /** Both views one step earlier, where the step is known. */
  before?: ViewPair;
  /** Both views two steps earlier, where those two steps are ticks. */
  earlier?: ViewPair;
  /** Both views after each of the next two steps, as far as this step and those are ticks. */
  following?: readonly ViewPair[];
}

/** What later stages need of a finding, and no saved report holds. */
interface Unsaved {
  /** Where in the play it showed. */
  at?: Place;
  /** The move of the last look before `at` at which nothing was wrong. */
  after?: number;
  /** The end of the engine's output. */
  log?: string;
  /** Of a channel's first difference, until its cause has been looked for. `bytes` is the length of the reply. */
  mismatch?: Mismatch & { bytes: number };
}

/** One case of a union over `All`. It has the members `Needed`, may have those of `Optional`, and has no others. */
export type Case<All, Needed extends keyof All, Optional extends keyof All> = Required<Pick<All, Needed>> &
  Pick<All, Optional> & { [Other in Exclude<keyof All, Needed | Optional>]?: undefined };

type Members = SavedFinding & Unsaved;
type Always = "scenario" | "engine" | "kind" | "message";
type Anywhere = "needs" | "source" | "rules" | "repro" | "known" | "why";
type AtStep = "command" | "tick" | "op" | "afterReload" | "at" | "after";
type InPlay = Anywhere | AtStep | keyof Inside | "label" | "channel" | "differences" | "omitted" | "alone" | "log";
type OfCauses = "cause" | "hints" | "unconfirmed" | "mismatch";
type OfViews = OfCauses | "rank" | "caveats" | "pictures" | "patterns" | "grid" | "drift" | "sent" | "isCall";
type FindingCase<Kind extends FindingKind, Needed extends keyof Members, Optional extends keyof Members> = {
  kind: Kind;
} & Case<Members, Always | Needed, Optional>;

export type FailureKind = "outcome" | "expect" | "reload" | "crash" | "timeout" | "protocol";

export type ViewFinding = FindingCase<"view", never, InPlay | OfViews>;
export type FailureFinding = FindingCase<FailureKind, never, InPlay | "refusals" | "error">;
export type SelftestFinding = FindingCase<"selftest", "check" | "fix", InPlay | OfViews | "refusals" | "error">;

export type Finding =
  | ViewFinding
  | FailureFinding
  | SelftestFinding
  | FindingCase<"flaky", never, InPlay | OfViews>
  | FindingCase<"lock" | "stale-known", never, Anywhere>
  | FindingCase<"survivor", "command", Anywhere>;

/** The `scenario` of a finding that belongs to none. */
export const WHOLE_SUITE = "*";

export function isOpen({ known }: Finding): boolean {
  return !known;
}

export function savedFinding({
  at: _at,
  after: _after,
  log: _log,
  mismatch: _mismatch,
  ...saved
}: Finding): SavedFinding {
  return saved;
}
