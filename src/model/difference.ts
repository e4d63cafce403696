import type { Json } from "../json/json.js";

export type CauseId =
  | "float32"
  | "last-bits"
  | "rounding"
  | "wraparound"
  | "signed-remainder"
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

export interface UnconfirmedCause extends Cause {
  /** What was lost in each pair of numbers. */
  residues: number[];
}

/** One field that differs. A side that lacks the field has no member here. */
export interface Difference {
  path: string;
  expected?: Json;
  actual?: Json;
  /** The values were too long, and are excerpts of their text. */
  clipped?: true;
}
