import { equalJson, type Json } from "../json/json.js";
import { toPointer, valueAt } from "../json/pointer.js";
import type { Grid } from "../model/evidence.js";
import type { Mismatch } from "../model/finding.js";
import { byPattern } from "./fold-paths.js";

const [MAX_ROWS, MAX_CHARACTERS, MAX_CELL] = [16, 48, 4];

/** The cells of three or more rows of one length: texts with a character a cell, or lists of short values. */
function cellsOf(value: Json | undefined): string[][] | undefined {
  if (!Array.isArray(value) || value.length < 3) return undefined;
  const rows = value.map((row) => {
    if (typeof row === "string") return [...row];
    return Array.isArray(row) ? row.map((cell) => (typeof cell === "string" ? cell : JSON.stringify(cell))) : [];
  });
  const columns = rows[0]?.length ?? 0;
  const isMap = columns >= 3 && rows.every((row) => row.length === columns && row.every((c) => c.length <= MAX_CELL));
  return isMap ? rows : undefined;
}

function windowOf(path: string, expected: string[][], actual: string[][]): Grid {
  const row = expected.findIndex((cells, y) => !equalJson(cells, actual[y]));
  const column = expected[row]?.findIndex((cell, x) => cell !== actual[row]?.[x]) ?? 0;
  const widest = [...expected, ...actual].flat().reduce((most, cell) => Math.max(most, [...cell].length), 1);
  const width = widest > 1 ? widest + 1 : 1;
  const [rows, columns, shown] = [expected.length, expected[0]?.length ?? 0, Math.floor(MAX_CHARACTERS / width)];
  const top = Math.max(0, Math.min(row - 3, rows - MAX_ROWS));
  const left = Math.max(0, Math.min(column - (shown >> 1), columns - shown));
  const padded = (cell: string): string => " ".repeat(width - [...cell].length) + cell;
  const cut = (cells: string[][]): string[] =>
    cells.slice(top, top + MAX_ROWS).map((line) =>
      line
        .slice(left, left + shown)
        .map(padded)
        .join(""),
    );
  return { path, top, left, width, expected: cut(expected), actual: cut(actual), size: [rows, columns] };
}

/** The part around the first differing cell, where a channel's first differences lie in a map of rows. */
export function gridOf(channel: string, mismatch: Mismatch): Grid | undefined {
  const firsts = [...byPattern(mismatch.differences, ({ path }) => path).values()].slice(0, 8);
  for (const [{ path } = { path: [] }] of firsts) {
    for (const above of [path.slice(0, -1), path.slice(0, -2)]) {
      const [expected, actual] = [mismatch.expected, mismatch.actual].map((view) => cellsOf(valueAt(view, above)));
      const areAlike = expected?.length === actual?.length && expected?.[0]?.length === actual?.[0]?.length;
      if (expected && actual && areAlike && !equalJson(expected, actual))
        return windowOf(toPointer([channel, ...above]), expected, actual);
    }
  }
  return undefined;
}
