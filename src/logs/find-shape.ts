import { isObject, type Json, type JsonObject } from "../json/json.js";
import { valueAt } from "../json/pointer.js";
import { HarnessError } from "../model/harness-error.js";
import { findItemEnd, jsonFieldAt, parseLoosely } from "./json-line.js";
import { type Bytes, decoded, type LogFile, TOP, timesIn, trimmedEnd } from "./log-file.js";
import type { Shape } from "./shape.js";
import { alignedShape, type HeadLine, separatedShape } from "./table-shapes.js";
import { fieldsOfText, freeName, TEXT, textFieldAt } from "./text-fields.js";

const MAX_HEAD_LINES = 1000;
const MAX_TITLE = 5;

function headLines({ head, lineEnd }: LogFile): HeadLine[] {
  const lines: HeadLine[] = [];
  for (let [offset, line] = [0, 1]; offset < head.length && lines.length < MAX_HEAD_LINES; line++) {
    const found = head.indexOf(lineEnd, offset);
    const end = found < 0 ? head.length : found;
    const bytes = trimmedEnd(head.slice(offset, end));
    if (bytes.trim() !== "") lines.push({ bytes, offset, line, next: { offset: end + 1, line: line + 1 } });
    offset = end + 1;
  }
  return lines;
}

function jsonOf(bytes: Bytes): Json | undefined {
  try {
    return parseLoosely(decoded(bytes));
  } catch {
    return undefined;
  }
}

/** A record that is no JSON is compared as text. The views of a logged checkpoint are its fields. */
function fieldsOfJson(row: Bytes): JsonObject {
  const value = jsonOf(row);
  if (typeof value !== "object" || value === null) return { [TEXT]: decoded(row).trim() };
  const views = isObject(value) && value.method === "checkpoint" ? valueAt(value, ["result", "views"]) : undefined;
  return isObject(views) ? views : { ...(value as JsonObject) };
}

export const JSON_LINES: Shape = {
  name: "JSON lines",
  layout: "JSON",
  start: TOP,
  titleLines: 0,
  isTyped: true,
  boundary: "\n",
  rowIn: (record) => record,
  fieldsOf: fieldsOfJson,
  fieldAt(row, offset) {
    const span = jsonFieldAt(row, offset);
    const isView = span?.path.startsWith("/result/views/") && /^\{\s*"method":\s*"checkpoint"/.test(row);
    return span && isView ? { ...span, path: span.path.slice("/result/views".length) } : span;
  },
};

function arrayShape({ head }: LogFile, [first, second]: readonly HeadLine[]): Shape | undefined {
  const opening = /^\s*\[(?=\s*[[{])/.exec(head)?.[0];
  const areLines = second && jsonOf(first?.bytes ?? "") !== undefined;
  const end = opening && !areLines ? findItemEnd()(head, opening.length) : -1;
  if (!opening || areLines || (end >= 0 && jsonOf(head.slice(opening.length, end)) === undefined)) return undefined;
  const boundary = /\n[ \t]*[[{]/.exec(head)?.[0];
  const [findEnd, ends] = [findItemEnd(), [opening.length - 1]];
  while ((ends.at(-1) as number) >= 0) ends.push(findEnd(head, (ends.at(-1) as number) + 1));
  // Items can be told by their indent only if nothing inside them has the same.
  const isTelling = boundary && Math.abs(timesIn(head, boundary) - (ends.length - 2)) <= 1;
  return {
    ...JSON_LINES,
    name: "one JSON array",
    layout: "JSON array",
    start: { offset: opening.length, line: 1 + timesIn(opening, "\n") },
    findEnd: findItemEnd,
    boundary: isTelling ? boundary : undefined,
  };
}

/** Where most records have text before them, such as a level and a time, that text is part of the row. */
function prefixedJsonShape(log: LogFile): Shape {
  const startOf = (row: Bytes): number => row.search(/\{\s*"/);
  return {
    ...JSON_LINES,
    name: "JSON lines, each after some text",
    layout: "JSON after text",
    boundary: log.lineEnd,
    rowIn: (record) => (startOf(record) < 0 ? undefined : record),
    fieldsOf(row) {
      const fields = fieldsOfJson(row.slice(startOf(row)));
      const taken = new Map(Object.keys(fields).map((name) => [name, 1]));
      const before = Object.entries(fieldsOfText(decoded(row.slice(0, startOf(row)))));
      return { ...Object.fromEntries(before.map(([name, value]) => [freeName(name, taken), value])), ...fields };
    },
    fieldAt(row, offset) {
      const start = startOf(row);
      const span =
        offset < start ? textFieldAt(row.slice(0, start), offset) : jsonFieldAt(row.slice(start), offset - start);
      if (span && offset < start) return row.includes(`"${span.path.slice(1)}"`, start) ? undefined : span;
      return span && { ...span, end: start + span.end };
    },
  };
}

/** `marker` is a key that the rows have, by which one is told from other output that happens to quote some JSON. */
function jsonLinesShape(log: LogFile, lines: readonly HeadLine[], marker: string | undefined): Shape | undefined {
  const opening = (bytes: Bytes): number => (/^\s*\[/.test(bytes) && jsonOf(bytes) ? 0 : bytes.search(/\{\s*"/));
  const found = lines.flatMap(({ bytes }) => (opening(bytes) < 0 ? [] : bytes.slice(opening(bytes))));
  const values = found.slice(0, 20).map(jsonOf);
  const isMarked = marker !== undefined && found.some((bytes) => bytes.includes(`"${marker}"`));
  const isOneLongLine = lines.length === 1 && found[0]?.length === lines[0]?.bytes.length;
  if (!isMarked && !isOneLongLine && (found.length * 2 < lines.length || !values.some(Boolean))) return undefined;
  const [key = ""] = isMarked ? [marker] : Object.keys(values.findLast(isObject) ?? {});
  const hasArrays = values.some(Array.isArray);
  const prefixed = lines.filter(({ bytes }) => opening(bytes) > 0 && bytes.slice(0, opening(bytes)).trim() !== "");
  if (prefixed.length * 2 > found.length) return prefixedJsonShape(log);
  return {
    ...JSON_LINES,
    boundary: log.lineEnd,
    rowIn(record) {
      if (record.charCodeAt(0) === 123 || (hasArrays ? /^\s*(\{|\[\s*[-\d"[{])/ : /^\s*\{/).test(record)) return record;
      const start = record.search(/\{\s*"/);
      return start >= 0 && record.includes(`"${key}"`, start) ? record.slice(start) : undefined;
    },
  };
}

const NUMBERS = /^\s*([-+]?\.?\d[\d.]*(e[-+]?\d+)?(\s+|$)){3,}$/i;

/** The headers of tables of numbers that stand amid other text, by their number of columns. */
function headersIn(lines: readonly HeadLine[]): Map<number, string[]> {
  const headers = new Map<number, string[]>();
  const cells = lines.map(({ bytes }) => decoded(bytes).trim().split(/\s+/));
  for (const [i, names] of cells.entries()) {
    const isRow = (at: number): boolean => cells[at]?.length === names.length && isNumbers(lines[at]?.bytes ?? "");
    const areNames = new Set(names).size === names.length && names.every((name) => /^[A-Za-z]/.test(name));
    if (areNames && isRow(i + 1) && isRow(i + 2) && !headers.has(names.length)) headers.set(names.length, names);
  }
  return headers;
}

const isNumbers = (row: Bytes): boolean => row.length < 2000 && NUMBERS.test(row);

function textShape(log: LogFile, lines: readonly HeadLine[], named: readonly number[]): Shape {
  const hasFields = named.filter((amount) => amount > 0).length > 0.9 * (lines.length - 1);
  const firstNamed = named.findIndex((amount) => amount > 0);
  const isAlike = new Set(named.slice(firstNamed)).size <= 2;
  const titleLines = hasFields && isAlike && firstNamed > 0 && firstNamed <= MAX_TITLE ? firstNamed : 0;
  const headers = headersIn(lines);
  const isOfTable = (row: Bytes): boolean => headers.size > 0 && isNumbers(row);
  return {
    name: hasFields ? "lines of named fields" : "lines of text",
    layout: "text",
    start: lines[titleLines - 1]?.next ?? TOP,
    titleLines,
    isTyped: false,
    boundary: log.lineEnd,
    rowIn: (record) => record,
    fieldsOf(row) {
      const cells = isOfTable(row) ? row.trim().split(/\s+/) : [];
      const names = headers.get(cells.length);
      return names
        ? Object.fromEntries(names.map((name, i) => [name, cells[i] as string]))
        : fieldsOfText(decoded(row));
    },
    fieldAt: (row, offset) => (isOfTable(row) ? undefined : textFieldAt(row, offset)),
  };
}

/** How a log is laid out. `tickName` is what the user has called its counter. */
export function findShape(log: LogFile, tickName?: string): Shape {
  const lines = headLines(log);
  if (lines.length === 0) throw new HarnessError(`${log.path} is empty, so there is nothing to compare.`);
  const json = arrayShape(log, lines) ?? jsonLinesShape(log, lines, tickName);
  if (json) return json;
  // Pairs are often separated by commas, and would then pass for a table.
  const arePairs =
    lines.filter(({ bytes }) => /(^|[\s,;|[])[A-Za-z_]\w* ?[:=] ?[^\s/\\]/.test(bytes)).length * 2 > lines.length;
  const table = separatedShape(log, lines);
  if (table && (!arePairs || (table.name.includes("under a header") && !/[:=]/.test(table.layout)))) return table;
  const named = lines.map(({ bytes }) => Object.keys(fieldsOfText(bytes)).filter((name) => name !== TEXT).length);
  return (arePairs ? undefined : alignedShape(log, lines)) ?? textShape(log, lines, named);
}
