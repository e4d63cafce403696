// What has moved between two locks.
import type { Difference } from "./difference.js";

/** One difference, with the old value as `expected`. */
export interface DifferenceAt extends Difference {
  label: string;
  /** For a command's outcome: what became of it, in words. */
  outcome?: string;
}

export interface FieldChange {
  /** With `*` for indices, and for keys that are data. */
  path: string;
  /** `unknown` is a channel that moved, and whose values are not stored. */
  kind: "changed" | "added" | "removed" | "unknown";
  scenarios: number;
  checkpoints: number;
  /** How many checkpoints of a scenario come before the first at which it moved. */
  after?: number;
  /** For the first scenarios: at how many checkpoints, and the first and the last difference. */
  where: { scenario: string; checkpoints: number; first: DifferenceAt; last: DifferenceAt }[];
  /** With `--only` or `--rename`: set where it is not allowed. */
  refused?: true;
}

export interface LockSummary {
  fields: FieldChange[];
  /** How many more patterns there are. */
  omitted?: number;
  /** How many checkpoints both locks have, and how many of them are identical. */
  checkpoints: number;
  identical: number;
  /** What only one of the locks has: a whole scenario, or some of its checkpoints. */
  unpaired: { scenario: string; change: "added" | "removed"; labels?: string[] }[];
  /** Each `--rename`, with how many values it has found. */
  renames?: { from: string; to: string; values: number }[];
}
