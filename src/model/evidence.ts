// What a finding may carry beside its differences. All of it is saved in reports.

import type { Json } from "../json/json.js";
import type { Cause, Difference } from "./difference.js";
import type { Patch } from "./mutant.js";

/** A cause that explains only some of the fields. */
export interface Hint extends Cause {
  paths: string[];
}

/** Differences at like paths: `count` of the `of` fields that the pattern matches. */
export interface FoldedPath {
  path: string;
  count: number;
  of?: number;
}

/** A part of a map of rows. Each row is a text in which a cell takes `width` characters. */
export interface Grid {
  path: string;
  top: number;
  left: number;
  width: number;
  expected: string[];
  actual: string[];
  /** The rows and columns of the whole map. */
  size: [number, number];
}

/** What can make two plays of one source differ. */
export type NoiseSource = "clock" | "random" | "address" | "hash-order" | "environment" | "file" | "thread";

export interface Suspect {
  file: string;
  line: number;
  function?: string;
  text: string;
  why: string;
  /** The second engine's counterpart, where one is known. */
  beside?: Beside;
}

export type FirstPlace = Pick<Suspect, "file" | "line" | "function">;

export interface Beside {
  file: string;
  line: number;
  function?: string;
  /** Set where only a line close to the suspect has a partner, which this is. */
  isNear?: true;
  /** The lines around each of the two, with their numbers. */
  expectedLines?: [number, string][];
  actualLines?: [number, string][];
  /** What each side had there. A side that did not get there has no member. */
  name?: string;
  expected?: Json;
  actual?: Json;
}

/** The first value that differs. What JSON has no word for is `{"$seen": text}`. */
export interface ValueDifference {
  name: string;
  expected?: Json;
  actual?: Json;
  /** Each side's stack as `file:line`, innermost first. */
  expectedAt: string[];
  actualAt: string[];
  /** With `way`, the plays went on to other lines. With `caller`, the values agree and other places asked for them. */
  how?: "way" | "caller";
  /** Of two sources, the percentage of the port's sites that have a partner. Only those are compared. */
  paired?: number;
  source?: NoiseSource;
  /** With these pinned, the plays agreed. */
  pinned?: NoiseSource[];
  /** What was lost, changed or left behind. */
  state?: string;
}

export interface CallDifference {
  function: string;
  expected: number;
  actual: number;
  /** The callers that account for the difference, where that can be told. */
  from?: string[];
}

export interface Note {
  name: string;
  value: Json;
  at?: string[];
}

/** The first note that differs. A side whose notes have ended has no member. */
export interface NoteDifference {
  index: number;
  expected?: Note;
  actual?: Note;
  before: Note[];
}

/** The step at which the saves part, where that is before the views do. */
export interface HiddenDifference {
  command?: number;
  tick: number;
  op?: string;
  source?: string;
  differences: Difference[];
  omitted?: number;
}

/** One checkpoint of a drift. `differing` counts the fields of all channels. */
export interface DriftPoint {
  label: string;
  tick: number;
  expected?: Json;
  actual?: Json;
  differing: number;
}

/** A fault's root field over a scenario's checkpoints, of which there are `of`. */
export interface Drift {
  path: string;
  points: DriftPoint[];
  of: number;
}

/** What `explain` found inside a step. */
export interface Inside {
  suspects?: Suspect[];
  value?: ValueDifference;
  /** Where its values were seen to part. Findings are grouped into faults by it. */
  origin?: FirstPlace;
  /** An edit with which all agreed; or for a check of the self-test, advice. */
  fix?: Patch | string;
  /** The files that would not build traced. */
  untraced?: string[];
  calls?: CallDifference[];
  note?: NoteDifference;
  hidden?: HiddenDifference;
  /** Each kind of evidence that is missing, with why, and with what would add it. */
  lacked?: { evidence: "suspects" | "value" | "calls" | "note" | "hidden" | "fix"; why: string }[];
}
