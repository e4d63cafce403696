import { diffArrays } from "diff";
import { isObject, type Json } from "../json/json.js";
import type { Views } from "../model/observation.js";
import { byText, clip } from "../model/words.js";
import { plainLine } from "./plain-text.js";

const MAX_EDITS = 2000;

function linesOfViews(views: Views): string[] {
  const sorted = (_: string, value: Json): Json =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => byText(a, b))) : value;
  return JSON.stringify(Object.fromEntries(views), sorted, 2).split("\n").map(plainLine);
}

/** Two engines' views in two columns, with `|` between lines that differ, and `<` or `>` where only one has a line. */
export function sideBySide([leftName, leftViews]: [string, Views], [rightName, rightViews]: [string, Views]): string[] {
  const [left, right] = [linesOfViews(leftViews), linesOfViews(rightViews)];
  const width = Math.min(
    60,
    [leftName, ...left].reduce((most, { length }) => Math.max(most, length), 0),
  );
  const row = (a: string | undefined, b: string | undefined): string =>
    `${(a ?? "").padEnd(width)} ${a === b ? " " : a === undefined ? ">" : b === undefined ? "<" : "|"} ${b ?? ""}`.trimEnd();
  const rows = [`${plainLine(leftName).padEnd(width)}   ${plainLine(rightName)}`];
  const pair = (a: readonly string[], b: readonly string[]): void => {
    for (let i = 0; i < Math.max(a.length, b.length); i++) rows.push(row(a[i], b[i]));
  };
  const edits = diffArrays(left, right, { maxEditLength: MAX_EDITS });
  if (!edits) pair(left, right);
  for (const [i, { value, added, removed }] of (edits ?? []).entries()) {
    if (removed) pair(value, edits?.[i + 1]?.added ? (edits[i + 1]?.value ?? []) : []);
    else if (!added) pair(value, value);
    else if (!edits?.[i - 1]?.removed) pair([], value);
  }
  return rows;
}

/** Each engine's calls in a column of its own, call beside call. */
export function callsSideBySide(sides: readonly { engine: string; calls: string[][] }[]): string[] {
  const [left, right] = sides.map(({ engine, calls }) => [[engine], ...calls].map((lines) => lines.map(plainLine)));
  if (!left || !right) return left?.slice(1).flat() ?? [];
  const width = Math.min(70, Math.max(...left.flat().map(({ length }) => length)));
  return Array.from({ length: Math.max(left.length, right.length) }, (_, call) => {
    const [a = [], b = []] = [left[call], right[call]];
    return Array.from({ length: Math.max(a.length, b.length) }, (_one, i) =>
      `${clip(a[i] ?? "", width).padEnd(width + 1)} │ ${b[i] ?? ""}`.trimEnd(),
    );
  }).flat();
}
