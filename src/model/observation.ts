import type { Json } from "../json/json.js";
import type { Difference } from "./difference.js";
import type { Note } from "./evidence.js";
import type { FailureKind, Picture, Refusals } from "./finding.js";
import type { Place, Step } from "./step.js";

export type Views = Map<string, Json>;
export type Digests = Map<string, string>;

export type WireRule = "framing" | "flush" | "echo-id" | "result-shape" | "exact-json" | "stream-drain";

export type Outcome = ({ ok: true } | { ok: false; reason: string }) & { value?: Json };

/** One row of a lock. */
export interface Row {
  label: string;
  digests: Digests;
}

export interface Values {
  /** The views as they are hashed, after the channels' rules. */
  views: Views;
  raw: Views;
  /** The canonical JSON of each view, where the checkpoint is being pinned. */
  texts?: Map<string, string>;
}

export interface Checkpoint extends Row {
  kind: "checkpoint";
  at: Place;
  /** A probe is compared like a checkpoint, but it is in no lock and it leaves the streams as they were. */
  probe: boolean;
  /** The length of the reply. */
  bytes: number;
  /** The digest of the reply's bytes, where those alone decide this row and it is being pinned. */
  replyDigest?: string;
  /** May have to parse the reply, which comparing digests never does. */
  values(): Values;
  /** The channels whose view is a string. */
  textChannels: string[];
  caveats: string[];
}

/** Something that is wrong whatever the engine is compared with. */
export interface Failure {
  kind: "failure";
  at: Place;
  finding: FailureKind;
  message: string;
  /** Whether the scenario stopped here. */
  fatal: boolean;
  channel?: string;
  differences?: Difference[];
  omitted?: number;
  log?: string;
  refusals?: Refusals;
  error?: string;
  /** The step that failed. A failed handshake has none. */
  step?: Step;
  /** Whether the fault is a JSON-RPC error, and whether that error declines the method. */
  answered?: boolean;
  declined?: boolean;
  /** The requirement of spec.md that a fault breaks, where it is plain which. */
  breaks?: WireRule;
}

/** Refusals are always observed; acceptances only where the plan asserts nothing. */
export interface ObservedOutcome {
  kind: "outcome";
  at: Place;
  request: string;
  outcome: Outcome;
}

export type Observation =
  | Checkpoint
  | ObservedOutcome
  | Failure
  | { kind: "expect"; at: Place; path: string; checked: boolean }
  | { kind: "reloaded"; at: Place }
  | { kind: "save"; at: Place; data: string }
  | { kind: "notes"; at: Place; notes: Note[]; dropped?: number }
  | { kind: "screenshot"; at: Place; label: string; picture: Picture };

/** A lock's row, standing where a live engine's checkpoint would. */
export interface PinnedCheckpoint extends Row {
  kind: "pinned";
  /** The stored values that hash to this row. */
  load(): Promise<Views>;
}
