import type { JsonObject } from "../json/json.js";
import { tickIn } from "./counter.js";
import { openAtEnd } from "./json-line.js";
import type { Bytes, LogFile, LogPlace, LogRecord } from "./log-file.js";
import { Lookahead } from "./lookahead.js";
import type { PlayClock, Played } from "./play-log.js";
import type { Shape } from "./shape.js";

/** How far ahead a row's partner is looked for, and how many rows are kept from before the current one. */
export const REACH = 2000;
const KEPT = 32;

export interface Row extends LogRecord {
  /** All below are filled in when the row is parsed, which most rows never are. */
  fields?: JsonObject;
  /** Its own, or that of the row above it. */
  tick?: number;
  hasOwnTick?: boolean;
  /** Of a play log: the commands since the last tick. */
  commands?: number;
}

export type ParsedRow = Row & { fields: JsonObject };

/** What a reading of rows has passed over. */
export interface PassedOver {
  otherLines: number;
  cutLine?: number;
}

export async function* rowsOfShape(
  log: LogFile,
  shape: Shape,
  from: LogPlace,
  passed: PassedOver,
): AsyncGenerator<Row[]> {
  for await (const records of log.records(from, shape.findEnd?.())) {
    const rows: Row[] = [];
    for (const record of records) {
      const bytes = shape.rowIn(record.bytes);
      if (shape.isTyped && bytes !== record.bytes) passed.otherLines++;
      if (bytes === undefined) continue;
      if (shape.isTyped && record.isUnended && openAtEnd(bytes.slice(bytes.search(/\{|^\s*\[(?!\w)/))) > 0)
        passed.cutLine = record.line;
      else rows.push(bytes === record.bytes ? record : { ...record, bytes });
    }
    yield rows;
  }
}

/** A play log's rows are its views, at the ticks that its steps add up to. */
export async function* rowsOfPlay(game: AsyncGenerator<Played[]>, clock: PlayClock): AsyncGenerator<Row[]> {
  for await (const batch of game) {
    const rows: Row[] = [];
    for (const { line, what } of batch) {
      clock.advance(what);
      if (what.kind === "views") rows.push({ bytes: what.bytes, line, tick: clock.tick, commands: clock.commands });
    }
    yield rows;
  }
}

export interface RowReading {
  fieldsOf(row: Row): JsonObject;
  /** The path of the counter, unless the rows come with their ticks or have none. */
  counter?: string[];
  /** For blocks under a heading: what a heading has in it, and the last one before the first row. */
  heading?: { marker: Bytes; before?: Row };
}

/** One log's rows, with some of those before and after the current one. */
export class RowCursor {
  readonly rows: Lookahead<Row>;
  /** How many rows it has moved past. */
  taken = 0;
  /** The last heading that it has moved past. */
  heading: Row | undefined;
  readonly #reading: RowReading;
  readonly #kept: Row[] = [];

  constructor(batches: AsyncGenerator<Row[]>, reading: RowReading) {
    this.rows = new Lookahead(batches, REACH);
    this.#reading = reading;
    this.heading = reading.heading?.before;
  }

  /** The rows before the current one, oldest first. */
  get before(): Row[] {
    const oldest = this.taken % KEPT;
    return [...this.#kept.slice(oldest), ...this.#kept.slice(0, oldest)];
  }

  take(): void {
    const row = this.rows.take() as Row;
    this.#kept[this.taken++ % KEPT] = row;
    const { heading } = this.#reading;
    if (heading && row.bytes.includes(heading.marker)) this.heading = row;
  }

  parse(row: Row): ParsedRow {
    if (row.fields) return row as ParsedRow;
    const { counter } = this.#reading;
    row.fields = this.#reading.fieldsOf(row);
    if (counter) row.tick = tickIn(row.fields, counter);
    row.hasOwnTick = row.tick !== undefined;
    return row as ParsedRow;
  }

  /** The tick of the last row that it has moved past. */
  get lastTick(): number | undefined {
    const last = this.#kept[(this.taken - 1) % KEPT];
    if (last?.tick !== undefined) return last.tick;
    const rows = this.#reading.counter ? [this.heading ?? [], this.before].flat() : [];
    return rows.findLast((row) => this.parse(row).tick !== undefined)?.tick;
  }

  /** A row that is in view, with its fields and its tick. Those between must have been asked for first. */
  at(ahead: number): ParsedRow | undefined {
    const row = this.rows.at(ahead);
    if (!row || row.fields) return row as ParsedRow | undefined;
    const parsed = this.parse(row);
    if (this.#reading.counter) parsed.tick ??= ahead > 0 ? this.rows.at(ahead - 1)?.tick : this.lastTick;
    return parsed;
  }
}
