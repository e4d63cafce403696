import Papa from "papaparse";
import type { JsonObject } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import { count } from "../model/words.js";
import { type Bytes, decoded, type FindEnd, type LogFile, type LogPlace, timesIn } from "./log-file.js";
import type { Shape } from "./shape.js";
import { freeName, TEXT } from "./text-fields.js";

/** One of a log's first lines, with the place where it starts and the place where the next does. */
export interface HeadLine extends LogPlace {
  bytes: Bytes;
  next: LogPlace;
}

const SEPARATORS = new Map([
  ["\t", "TSV"],
  [";", "CSV with semicolons"],
  [",", "CSV"],
  ["|", "a table with bars"],
]);
/** More lines than this above a header are no title, and are compared as text. */
const MAX_TITLE = 5;
const MAX_PREAMBLE = 500;

const isValue = (cell: string): boolean => /^[-+.]?\d|^[-+]?(nan|inf)$/i.test(cell);
const isHeader = (cells: readonly string[]): boolean => cells.some(Boolean) && !cells.some(isValue);

/** The index of the first line of a table: from there on, most lines have `width` cells. */
function tableStart(widths: readonly number[], width: number): number {
  const fitting = widths.filter((one) => one === width).length;
  const first = widths.findIndex((one, i) => one === width && (widths[i + 1] ?? width) === width);
  return width > 1 && first >= 0 && first <= MAX_PREAMBLE && fitting >= 0.6 * (widths.length - first) ? first : -1;
}

function mostCommon(values: readonly number[]): number {
  const times = new Map<number, number>();
  for (const value of values) times.set(value, (times.get(value) ?? 0) + 1);
  return [...times].sort(([a, often], [b, other]) => other - often || b - a)[0]?.[0] ?? 0;
}

interface Cutter {
  name: string;
  cellsOf(text: string): string[];
  /** The column that lies at an offset and where its cell ends, where that is plain to see. */
  cellAt(row: Bytes, offset: number, width: number): [column: number, end: number] | undefined;
}

function tableOf(
  log: LogFile,
  lines: readonly HeadLine[],
  { name, cellsOf, cellAt }: Cutter,
): (Shape & { hasHeader: boolean }) | undefined {
  const rows = lines.map(({ bytes }) => cellsOf(decoded(bytes).replace(/^\s*#\s*/, "")));
  const kept = [...rows.keys()].filter((i) => rows[i]?.some(Boolean));
  const widths = kept.map((i) => rows[i]?.length ?? 0);
  const width = mostCommon(widths);
  let first = tableStart(widths, width);
  if (first < 0) return undefined;
  // A spreadsheet pads a title with empty cells.
  const filled = (at: number): number => rows[kept[at] ?? -1]?.filter(Boolean).length ?? 0;
  while (first < MAX_TITLE && filled(first) === 1 && filled(first + 1) > 1) first++;
  const top = kept[first] as number;
  const hasHeader = isHeader(rows[top] ?? []) && kept.length > first + 1;
  const taken = new Map([[TEXT, Number(!rows[top]?.includes(TEXT))]]);
  const names = Array.from({ length: width }, (_, i) =>
    freeName((hasHeader && rows[top]?.[i]) || `column${i + 1}`, taken),
  );
  const paths = names.map((one) => toPointer([one]));
  const [hasTitle, header] = [hasHeader && first <= MAX_TITLE, lines[top] as HeadLine];
  return {
    name: `${name}, ${count(width, "column")}${hasHeader ? " under a header" : " with no header"}`,
    layout: JSON.stringify([name, names]),
    hasHeader,
    start: hasTitle ? header.next : { offset: 0, line: 1 },
    titleLines: hasTitle ? first : 0,
    isTyped: false,
    boundary: log.lineEnd,
    rowIn: (record) => (record.charCodeAt(0) > 47 || /[^\s,;|"]/.test(record) ? record : undefined),
    fieldsOf(row): JsonObject {
      const cells = row === header.bytes && hasHeader ? [] : cellsOf(decoded(row));
      // A last column of free text may have the separator in it, unquoted.
      const hasSurplus =
        cells.length > width && hasHeader && !name.startsWith("aligned") && !cells.slice(width - 1).every(isValue);
      if (hasSurplus)
        cells.splice(
          width - 1,
          cells.length,
          cells
            .slice(width - 1)
            .join(",")
            .replace(/,$/, ""),
        );
      if (cells.length !== width) return { [TEXT]: decoded(row).trim().replace(/\s+/g, " ") };
      return Object.fromEntries(cells.map((cell, i) => [names[i], cell]));
    },
    fieldAt(row, offset) {
      const cell = cellAt(row, offset, width);
      return cell && { path: paths[cell[0]] as string, end: cell[1] };
    },
  };
}

function separatedBy(separator: string, name: string): Cutter {
  const [code, hasDecimalComma] = [separator.charCodeAt(0), separator === ";"];
  return {
    name,
    cellsOf(text) {
      // A space after the separator would hide the quote that opens a cell.
      const tight = text.includes('"') ? text.replaceAll(`${separator} "`, `${separator}"`) : text;
      const { data, errors } = Papa.parse<string[]>(tight, { delimiter: separator, newline: "\n" });
      const cells = errors.length > 0 || data.length > 1 ? [text] : (data[0] ?? []);
      return cells.map((cell) => (hasDecimalComma ? cell.trim().replace(/^(-?\d+),(\d+)$/, "$1.$2") : cell.trim()));
    },
    cellAt(row, offset, width) {
      let [columns, column, end, isQuoted] = [1, 0, -1, false];
      for (let i = 0; i < row.length; i++) {
        const here = row.charCodeAt(i);
        // Only a parse tells what a quote in the middle of a cell means.
        if (here === 34 && !isQuoted && i > 0 && row[i - 1] !== separator && row[i - 1] !== '"') return undefined;
        if (here === 34 && isQuoted && i + 1 < row.length && row[i + 1] !== separator && row[i + 1] !== '"')
          return undefined;
        if (here === 34) isQuoted = !isQuoted;
        if (here !== code || isQuoted) continue;
        if (i < offset) column++;
        else if (end < 0) end = i;
        columns++;
      }
      return columns === width && !isQuoted ? [column, end < 0 ? row.length : end] : undefined;
    },
  };
}

/** Ends a row at the first line end that is outside quotes. */
function findRowEnd(lineEnd: string): FindEnd {
  let isQuoted = false;
  return (block, from) => {
    for (let i = from; i < block.length; i++) {
      if (block[i] === '"') isQuoted = !isQuoted;
      else if (block[i] === lineEnd && !isQuoted) return i;
    }
    return -1;
  };
}

/** The lines, with those joined that a quoted cell runs over. */
function joinedAtQuotes(lines: readonly HeadLine[]): HeadLine[] {
  const joined: HeadLine[] = [];
  let isOpen = false;
  for (const line of lines) {
    const last = isOpen ? joined.pop() : undefined;
    joined.push(last ? { ...last, bytes: `${last.bytes}\n${line.bytes}`, next: line.next } : line);
    if (timesIn(line.bytes, '"') % 2 === 1) isOpen = !isOpen;
  }
  return isOpen ? [...lines] : joined;
}

export function separatedShape(log: LogFile, lines: readonly HeadLine[]): Shape | undefined {
  const rows = joinedAtQuotes(lines);
  for (const [separator, name] of SEPARATORS) {
    const table = tableOf(log, rows, separatedBy(separator, name));
    // Prose has commas too, but seldom a header or a row of numbers.
    const isBare = (): boolean =>
      rows
        .at(-1)
        ?.bytes.split(separator)
        .every((cell) => !/\S\s+\S/.test(cell)) ?? false;
    const hasValues = rows.some(({ bytes }) =>
      bytes.split(separator).some((cell) => /^[\s"]*[-+.]?\d[\w.,:-]*[\s"]*$/.test(cell)),
    );
    if (!table || !(table.hasHeader ? hasValues || isBare() : isBare())) continue;
    return rows.length === lines.length
      ? table
      : { ...table, boundary: undefined, findEnd: () => findRowEnd(log.lineEnd) };
  }
  return undefined;
}

const spacedBy = (gap: RegExp, least: number): Cutter => ({
  name: "aligned columns",
  cellsOf: (text) => text.trim().split(gap),
  cellAt(row, offset, width) {
    let [columns, column, end, spaces] = [0, -1, -1, least];
    for (let i = 0; i < row.length; i++) {
      if (row.charCodeAt(i) <= 32) spaces++;
      else {
        if (spaces >= least) columns++;
        spaces = 0;
        // A number that is aligned to the right first differs in the spaces before it.
        if (column < 0 && (i >= offset || (i === offset - 1 && !(row.charCodeAt(offset) > 32)))) column = columns - 1;
        if (column === columns - 1) end = i + 1;
      }
    }
    return columns === width && column >= 0 ? [column, end] : undefined;
  },
});

export function alignedShape(log: LogFile, lines: readonly HeadLine[]): Shape | undefined {
  const cutters = [spacedBy(/\s+/, 1), spacedBy(/\s{2,}/, 2)];
  const tables = cutters.flatMap((cutter) => {
    const shares = lines
      .map(({ bytes }) => cutter.cellsOf(bytes))
      .map((cells) => cells.filter(isValue).length / cells.length);
    // A long preamble may outnumber the table's rows, so the table is looked for where the numbers begin.
    const firstRow = shares.findIndex((share, i) => share >= 0.5 && (shares[i + 1] ?? 1) >= 0.5);
    if (firstRow < 0 || firstRow > MAX_PREAMBLE) return [];
    const isRuled = /^[-=+\s]+$/.test(lines[firstRow - 1]?.bytes ?? "x");
    const top = Math.max(0, firstRow - 1 - Number(isRuled));
    const below = lines.slice(top).filter((_, i) => i === 0 || (shares[top + i] ?? 0) >= 0.5);
    const table = below.length * 4 > lines.length - top ? tableOf(log, below, cutter) : undefined;
    if (!table || !(table.hasHeader || shares.filter((share) => share === 1).length > 0.9 * lines.length)) return [];
    const isTitled = table.hasHeader && top <= MAX_TITLE;
    return {
      ...table,
      titleLines: isTitled ? top : 0,
      start: isTitled ? (lines[firstRow - 1] as HeadLine).next : { offset: 0, line: 1 },
    };
  });
  return tables.find(({ hasHeader }) => hasHeader) ?? tables[0];
}
