import { excerpts } from "../compare/difference-list.js";
import { canonicalJson } from "../json/canonical-json.js";
import { fromPointer } from "../json/pointer.js";
import type { Difference } from "../model/difference.js";
import type { Grid } from "../model/evidence.js";
import type { SavedFinding } from "../model/finding.js";
import { PathPattern } from "../model/path-pattern.js";
import { count, listSome } from "../model/words.js";
import { adviceFor } from "./cause-advice.js";
import { toldApart } from "./plain-text.js";

export interface FieldText {
  path: string;
  expected: string;
  actual: string;
  /** How many more are like it, where it stands for a pattern. */
  like?: string;
}

/** A finding in words, for any renderer to lay out. Nothing here is escaped. */
export interface FindingText {
  finding: SavedFinding & { log?: string };
  heading: string;
  /** `file:line`, and the step where it is known. */
  place?: string;
  fields: FieldText[];
  notes: { name: string; text: string }[];
}

export interface TextLimits {
  maxFields?: number;
  valueLength?: number;
}

/** Up to this many fields of one pattern are each shown. */
const UNFOLDED = 2;

export function fieldText({ path, expected, actual, clipped }: Difference, length: number): FieldText {
  const [a = "", b = ""] = [expected, actual].map((value) => {
    if (value === undefined) return "(absent)";
    return clipped ? String(value) : canonicalJson(value);
  });
  const shown = toldApart(...excerpts(a, b, length));
  return { path, expected: shown[0], actual: shown[1] };
}

/** The fields to show, each with the number of differences that it stands for. */
function foldedFields({ differences = [], patterns = [] }: SavedFinding, length: number): [FieldText, number][] {
  const folds = patterns
    .filter((one) => one.count > UNFOLDED)
    .map((one) => ({ ...one, pattern: new PathPattern(one.path) }));
  const told = new Set<object>();
  return differences.flatMap((difference): [FieldText, number][] => {
    const steps = fromPointer(difference.path);
    const fold = folds.find(({ pattern, path }) => fromPointer(path).length === steps.length && pattern.covers(steps));
    if (!fold) return [[fieldText(difference, length), 1]];
    if (told.has(fold)) return [];
    told.add(fold);
    return [
      [
        { ...fieldText(difference, length), like: `${fold.path}: ${fold.count} of ${fold.of ?? fold.count} differ` },
        fold.count,
      ],
    ];
  });
}

export function stepText({ command, tick, op }: Pick<SavedFinding, "command" | "tick" | "op">): string {
  if (command === undefined) return "the start";
  return `command ${command}, tick ${tick}${op === undefined || op === "tick" ? "" : ` (${op})`}`;
}

function placeText(finding: SavedFinding): string | undefined {
  const { kind, source, tick } = finding;
  if (tick === undefined || source === undefined) return source;
  return `${source}: ${kind === "view" || kind === "selftest" ? "first differs at " : ""}${stepText(finding)}`;
}

/** The entry of known.json that would excuse a finding, and as little else as it can. */
export function excusingEntry({
  engine,
  scenario,
  kind,
  check,
  known,
  differences = [],
  omitted,
  label,
  source,
}: SavedFinding): object | undefined {
  const [why, [first, second]] = ["…", differences];
  if (known || kind === "lock" || kind === "stale-known" || kind === "survivor" || (!source && !check))
    return undefined;
  if (check) return { engine, scenario: "*", kind, check, why };
  if (kind !== "view") return { engine, scenario, kind, why };
  if (!first || second || omitted) return { engine, scenario, from: label, why };
  const values = { expected: first.expected, actual: first.actual };
  return {
    engine,
    scenario,
    path: first.path,
    ...(!first.clipped && JSON.stringify(values).length < 80 && values),
    why,
  };
}

export function findingText(
  finding: FindingText["finding"],
  { maxFields = 20, valueLength = 300, later = 0 }: TextLimits & { later?: number } = {},
): FindingText {
  const {
    kind,
    channel,
    message,
    differences = [],
    omitted = 0,
    cause,
    hints = [],
    alone,
    caveats = [],
    why,
    check,
  } = finding;
  const fields = foldedFields(finding, valueLength).slice(0, maxFields);
  const more = fields.reduce((rest, [, amount]) => rest - amount, omitted + differences.length);
  const advised = cause ?? hints[0];
  const notes: [string, string | false | undefined | null][] = [
    ["more", more > 0 && `${count(more, `${fields.length > 0 ? "other " : ""}field`)} differ${more === 1 ? "s" : ""}`],
    ["sent", finding.sent],
    [
      "reload",
      finding.afterReload &&
        kind !== "selftest" &&
        "the step before was a reload, so look at what a save leaves out, or a load works out anew",
    ],
    ["likely cause", cause && `${cause.id}: ${cause.evidence}`],
    ...hints.map(({ id, evidence, paths }): [string, string] => [
      "hint",
      `${id}, for ${listSome(paths, 3)} alone: ${evidence}`,
    ]),
    ["look for", advised && adviceFor(advised.id)],
    ["third engine", alone === null ? "all three differ" : alone && `${alone} stands alone`],
    ...caveats.map((caveat): [string, string] => ["caveat", caveat]),
    ["downstream", later > 0 && `${channel} differs at ${count(later, "later checkpoint")}`],
    ["likely fix", typeof finding.fix === "string" && !finding.suspects && finding.fix],
    ["known", why],
  ];
  return {
    finding,
    heading: `${check ?? (kind === "view" ? (channel ?? kind) : kind)}: ${message}`,
    place: placeText(finding),
    fields: fields.map(([field]) => field),
    notes: notes.flatMap(([name, text]) => (text ? { name, text } : [])),
  };
}

/** Each row of a grid as its cells on both sides. */
export function gridCells({ expected, actual, width }: Grid): { expected: string; actual: string }[][] {
  const cells = (row = ""): string[] => row.match(new RegExp(`.{1,${width}}`, "gsu")) ?? [];
  return expected.map((row, y) => {
    const given = cells(actual[y]);
    return cells(row).map((cell, x) => ({ expected: cell, actual: given[x] ?? "" }));
  });
}

export function gridCaption({ path, top, left, width, expected, size: [rows, columns] }: Grid): string {
  const shown = [...(expected[0] ?? "")].length / width;
  const isWhole = expected.length === rows && shown === columns;
  return `${path}, ${rows} rows of ${columns}${isWhole ? "" : `: rows ${top} to ${top + expected.length - 1}, columns ${left} to ${left + shown - 1}`}`;
}

/** The two maps side by side, and a third with `^` where they differ. */
export function gridLines(grid: Grid): string[] {
  const rows = gridCells(grid).map((cells) => [
    cells.map(({ expected }) => expected).join(""),
    cells.map(({ actual }) => actual).join(""),
    cells.map(({ expected, actual }) => (expected === actual ? "·" : "^").padStart(grid.width)).join(""),
  ]);
  const width = Math.max(8, [...(grid.expected[0] ?? "")].length);
  return [
    gridCaption(grid),
    ...[["expected", "actual", "differs"], ...rows].map(
      (row) =>
        `  ${row
          .map((part) => part.padEnd(width))
          .join("  ")
          .trimEnd()}`,
    ),
  ];
}
