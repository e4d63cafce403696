import type { SourceLine } from "./source-file.js";
import { termsOf } from "./terms.js";

export interface Entry {
  value: number;
  line: SourceLine;
}

/** A row for each line. */
export type Table = Entry[][];

/** The numbers of a line that only lists them, with or without names. */
function entriesOf(line: SourceLine): Entry[] {
  if (!/\d/.test(line.code)) return [];
  const terms = termsOf(line).filter(({ key, end }) => key !== "-" || !/\d/.test(line.code.charAt(end)));
  if (terms.some(({ kind }) => kind !== "number" && kind !== "name" && kind !== "text")) return [];
  return terms
    .filter(({ kind }) => kind === "number")
    .map(({ key, text, end }) => ({ value: Number(key) * (line.code[end - text.length - 1] === "-" ? -1 : 1), line }));
}

/** Each run of lines, at one depth, that only list numbers. */
export function tablesIn(lines: readonly SourceLine[]): Table[] {
  const tables: Table[] = [];
  let last: SourceLine | undefined;
  for (const line of lines) {
    const row = entriesOf(line);
    if (row.length > 0 && last?.file === line.file && last.parent === line.parent) tables.at(-1)?.push(row);
    else if (row.length > 0) tables.push([row]);
    last = row.length > 0 ? line : undefined;
  }
  return tables;
}
