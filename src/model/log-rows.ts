// What `compare` tells of two logs, beside its findings. All of it is saved in reports.
import type { Difference } from "./difference.js";

/** What a field that differs may be, other than a part of the game. */
export type Noise = "clock" | "name" | "checksum";

/** A field's first difference. `lines` are those of the first log and of the second. */
export interface FirstDifference extends Difference {
  lines: [number, number];
  tick?: number;
  /** In how many pairs of rows it differs. */
  rows: number;
  noise?: Noise;
}

/** A line of a log, and which of the two has it. One that both have is numbered as in the second. */
export interface ShownLine {
  line: number;
  text: string;
  log?: "a" | "b";
}

/** Where two logs part. */
export interface Parting {
  lines: [number, number];
  /** The lines just before, and then the two that differ. */
  shown: ShownLine[];
  /** For a flag register or a mask: the bits, from 0, that only the first log or only the second has set. */
  bits?: { path: string; onlyExpected: number[]; onlyActual: number[] };
  /** Whether the field that differs first heals or grows, in words. */
  course?: string;
}

export interface LogRows {
  /** How the logs were read, in a line. */
  read: string;
  /** How many pairs of rows were compared. */
  pairs: number;
  parting?: Parting;
  /** Each field's first difference, in order. */
  fields: FirstDifference[];
  /** The commands to go on with. */
  next: string[];
}
