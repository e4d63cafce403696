import { excerpts } from "../compare/difference-list.js";
import { canonicalJson } from "../json/canonical-json.js";
import { isObject, type Json } from "../json/json.js";
import type { Beside, CallDifference, Inside, NoiseSource, Note, Suspect, ValueDifference } from "../model/evidence.js";
import { clip, count, listSome } from "../model/words.js";
import { fieldText, stepText } from "./finding-text.js";
import { patchLines } from "./mutant-text.js";
import { toldApart } from "./plain-text.js";

/** One kind of evidence from inside a step, in words: a first line, and more below it. */
export interface EvidenceText {
  name: string;
  text: string;
  lines: string[];
}

const [MAX_CALLS, VALUE_LENGTH] = [4, 100];
const LACKED_NAMES = {
  suspects: "suspect lines",
  value: "values",
  calls: "calls",
  note: "notes",
  hidden: "saves",
  fix: "patch",
};

function callText({ function: name, expected, actual, from }: CallDifference): string {
  const callers = from ? ` (from ${listSome(from, 3)})` : "";
  if (expected === 0 || actual === 0)
    return `only the ${expected === 0 ? "actual" : "expected"} side ran ${name}${callers}`;
  return `${name} ran ${count(actual, "time")}, and ${expected} on the expected side${callers}`;
}

function noteText(note: Note | undefined): string {
  if (!note) return "(no more notes)";
  return `${note.name} ${clip(canonicalJson(note.value), 80)}${note.at?.length ? `  at ${note.at.slice(0, 3).join(" < ")}` : ""}`;
}

const SOURCE_NAMES: Record<NoiseSource, string> = {
  clock: "the clock",
  random: "an unseeded generator",
  address: "an address",
  "hash-order": "the order of hashes",
  environment: "the environment",
  file: "a file",
  thread: "another thread",
};

function wholeText(value: Json | undefined): string {
  if (value === undefined) return "(none)";
  return isObject(value) && typeof value.$seen === "string" ? value.$seen : canonicalJson(value);
}

export const valueText = (value: Json | undefined): string => clip(wholeText(value), VALUE_LENGTH);

/** What each side had, cut and escaped so that the difference shows. */
function bothValues({ expected, actual }: Pick<Beside, "expected" | "actual">): Record<"expected" | "actual", string> {
  const shown = toldApart(...excerpts(wholeText(expected), wholeText(actual), VALUE_LENGTH));
  return { expected: shown[0], actual: shown[1] };
}

function valueTexts({ name, how, source, pinned, state, paired, ...sides }: ValueDifference): EvidenceText[] {
  const side = (which: "expected" | "actual"): string => {
    const stack = sides[`${which}At`].slice(0, 4).join(" < ");
    return [which.padEnd(8), how !== "way" && bothValues(sides)[which], stack && ` at ${stack}`]
      .filter(Boolean)
      .join(" ");
  };
  const headings = {
    way: "the two first go different ways here",
    caller: `${name} is the same, and is first asked for from different places`,
  };
  const among = paired === undefined ? "" : `, among the ${paired}% of sites that pair`;
  const text = (how ? headings[how] : `the first that differs is ${name}`) + among;
  const proof =
    pinned &&
    `. With ${pinned.length > 1 ? pinned.map((one) => SOURCE_NAMES[one]).join(" and ") : "it"} pinned, the plays agree up to here`;
  return [
    { name: "value", text, lines: [side("expected"), side("actual")] },
    ...(state ? [{ name: "state", text: state, lines: [] }] : []),
    ...(source ? [{ name: "source", text: `${SOURCE_NAMES[source] ?? source}${proof ?? ""}`, lines: [] }] : []),
  ];
}

/** The saves, the first value, the calls and the note. */
export function evidenceTexts({ hidden, value, calls = [], note, fix }: Inside): EvidenceText[] {
  const texts: EvidenceText[] = [];
  if (hidden) {
    const fields = hidden.differences.slice(0, 4).map((difference) => fieldText(difference, 60));
    const more = hidden.differences.length + (hidden.omitted ?? 0) - fields.length;
    texts.push({
      name: "hidden state",
      text: `the saves differ from ${stepText(hidden)} on, before any view does. All below is of that step.`,
      lines: [
        ...fields.map(({ path, expected, actual }) => `${path}: expected ${expected}, actual ${actual}`),
        ...(more > 0 ? [`and ${count(more, "other field")}`] : []),
      ],
    });
  }
  if (value) texts.push(...valueTexts(value));
  const [first, ...rest] = calls.slice(0, MAX_CALLS).map(callText);
  if (first)
    texts.push({
      name: "calls",
      text: first,
      lines: calls.length > MAX_CALLS ? [...rest, `and ${calls.length - MAX_CALLS} more`] : rest,
    });
  if (note)
    texts.push({
      name: "note",
      text: `the first that differs comes after ${note.index} that agree`,
      lines: [
        ...note.before.map((one) => `before   ${noteText(one)}`),
        `expected ${noteText(note.expected)}`,
        `actual   ${noteText(note.actual)}`,
      ],
    });
  if (typeof fix === "object")
    texts.push({ name: "fix", text: "with this edit, a copy of the engine agreed", lines: patchLines(fix) });
  return texts;
}

/** What `explain` had to do without. Kinds that lack the same thing share a line. */
export function lackedLines({ lacked = [], untraced }: Inside): string[] {
  const lines = [...new Set(lacked.map(({ why }) => why))].map((why) => {
    const names = lacked.filter((one) => one.why === why).map(({ evidence }) => LACKED_NAMES[evidence] ?? evidence);
    return `no ${names.join(", ")}: ${why}`;
  });
  return untraced ? [...lines, `not traced, as they would not build so: ${listSome(untraced)}`] : lines;
}

/** A suspect's counterpart: where it is, and what each side had there. */
export function besideText({ beside }: Suspect): string | undefined {
  if (!beside) return undefined;
  const { expected, actual } = bothValues(beside);
  const values = beside.name === undefined ? "" : `: ${beside.name} is ${expected} there, and ${actual} here`;
  return `${beside.isNear ? "near" : "beside"} ${suspectPlace(beside)}${values}`;
}

/** The lines around a suspect's counterpart, and those around itself. Each has its number, and `>` marks the two. */
export function besideColumns({ line, beside }: Suspect): [expected: string[], actual: string[]] {
  const column = (lines: [number, string][] = [], marked = 0): string[] =>
    lines.map(([number, text]) => `${number === marked ? ">" : " "}${String(number).padStart(4)} ${text}`);
  return [column(beside?.expectedLines, beside?.line), column(beside?.actualLines, line)];
}

export function suspectPlace({ file, line, function: name }: Pick<Suspect, "file" | "line" | "function">): string {
  return `${file}:${line}${name ? ` in ${name}` : ""}`;
}
