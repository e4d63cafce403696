import type { JsonObject } from "../json/json.js";
import type { FieldSpan } from "./json-line.js";
import type { Bytes, FindEnd, LogPlace } from "./log-file.js";

/** How a log is laid out, as its first lines show. */
export interface Shape {
  /** For people, as in "CSV with 7 columns". */
  name: string;
  /** Where two logs have the same, equal bytes are equal rows. */
  layout: string;
  /** Where its rows begin, and how many lines of title stand above them and their header. */
  start: LogPlace;
  titleLines: number;
  /** Whether its values are JSON, and not text that may spell a number. */
  isTyped: boolean;
  /** Only for records that are not lines. */
  findEnd?: () => FindEnd;
  /** What a record begins with, from the line end before it on. Without it, a record can be found only from the top. */
  boundary?: string;
  /** The row in a record. A line of other output has none. */
  rowIn(record: Bytes): Bytes | undefined;
  fieldsOf(row: Bytes): JsonObject;
  /** A quick look at one field. It may give nothing, and must otherwise agree with `fieldsOf`. */
  fieldAt(row: Bytes, offset: number): FieldSpan | undefined;
}
