import { diffArrays } from "diff";
import { isObject, type Json } from "../json/json.js";
import type { Views } from "../model/observation.js";
import { byText } from "../model/words.js";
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
