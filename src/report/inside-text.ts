import { canonicalJson } from "../json/canonical-json.js";
import type { CallDifference, Inside, Note, Suspect } from "../model/evidence.js";
import { clip, count, listSome } from "../model/words.js";
import { fieldText, stepText } from "./finding-text.js";

/** One kind of evidence from inside a step, in words: a first line, and more below it. */
export interface EvidenceText {
  name: string;
  text: string;
  lines: string[];
}

const MAX_CALLS = 4;
const LACKED_NAMES = { suspects: "suspect lines", calls: "calls", note: "notes", hidden: "saves" };

function callText({ function: name, expected, actual, from }: CallDifference): string {
  const callers = from ? ` (from ${listSome(from, 3)})` : "";
  if (expected === 0 || actual === 0) return `only the ${expected === 0 ? "port" : "reference"} ran ${name}${callers}`;
  return `${name} ran ${count(actual, "time")}, and ${expected} in the reference${callers}`;
}

function noteText(note: Note | undefined): string {
  if (!note) return "(no more notes)";
  return `${note.name} ${clip(canonicalJson(note.value), 80)}${note.at?.length ? `  at ${note.at.slice(0, 3).join(" < ")}` : ""}`;
}

/** The saves, the calls and the note. */
export function evidenceTexts({ hidden, calls = [], note }: Inside): EvidenceText[] {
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
  return texts;
}

/** What `explain` had to do without. Kinds that lack the same thing share a line. */
export function lackedLines({ lacked = [] }: Inside): string[] {
  return [...new Set(lacked.map(({ why }) => why))].map((why) => {
    const names = lacked.filter((one) => one.why === why).map(({ evidence }) => LACKED_NAMES[evidence] ?? evidence);
    return `no ${names.join(", ")}: ${why}`;
  });
}

export function suspectPlace({ file, line, function: name }: Suspect): string {
  return `${file}:${line}${name ? ` in ${name}` : ""}`;
}
