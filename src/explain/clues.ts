// Where to start looking in the code. Each thing that went wrong in a step is a clue, and each clue names the lines
// nearest to it: those that set a differing field, give a refusal's reason, or stand in a stack trace.
import { foldPaths } from "../compare/fold-paths.js";
import { fromPointer } from "../json/pointer.js";
import type { Difference } from "../model/difference.js";
import type { Refusals } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import { clip } from "../model/words.js";
import { plainName } from "../source/outline.js";
import type { SourceLine } from "../source/source-file.js";
import type { CodePlace } from "../trace/places.js";
import type { Influences } from "./influences.js";

/** Something that went wrong in a step, and the lines that would show it first. */
export interface Clue {
  weight: number;
  /** What is left of a start's weight for the lines that have a say in it, where not all. */
  carries?: number;
  starts: { line: SourceLine; weight: number; why: string }[];
}

/** What is known to have gone wrong in one step. */
export interface Symptoms {
  /** Those of all channels, with the channel as the first step of each path. */
  differences: Difference[];
  /** The names of the fields in the views. */
  shown: string[];
  refusals?: Refusals;
  op?: string;
  /** The places in the engine's stack trace. */
  traced?: CodePlace[];
  /** The places of the first note that differs. */
  noted?: CodePlace[];
}

const MAX_FIELDS = 8;
/** How much each kind of clue counts, where all the differing fields together count 1. */
const CLUES = { traced: 3, note: 0.5 };
/** How near a line is that sets what holds a differing field, where one that sets the field itself is 1. */
const OWNER = 0.6;
/** What is left of a frame's nearness for the next frame out, and for the lines that have a say in it. */
const FRAMES = { outer: 0.9, carries: 0.75 };

/** The last name in a path, and the one before it. */
function namesIn(path: string): string[] {
  const [folded = []] = foldPaths([fromPointer(path)]);
  return folded.filter((step) => step !== "*").reverse();
}

/** The plain names on the paths of the fields that differ. */
export function fieldsOf({ differences = [] }: { differences?: Difference[] }): Set<string> {
  return new Set(differences.flatMap(({ path }) => namesIn(path)).map(plainName));
}

function fieldClue(name: string, differences: Difference[], code: Influences): Clue {
  const above = namesIn(differences[0]?.path ?? "")[1] ?? "";
  const owner = plainName(above).replace(/e?s$/, "");
  const starts = [
    ...code.settersOf(plainName(name)).map((line) => ({ line, weight: 1, why: `sets ${name}` })),
    ...code.callersOf(owner).map((line) => ({ line, weight: 1, why: `makes a ${owner}` })),
    ...code.settersOf(plainName(above)).map((line) => ({ line, weight: OWNER, why: `sets ${above}` })),
  ];
  return { weight: 1, starts };
}

function refusalClue({ refusals, op = "" }: Symptoms, code: Influences): Clue {
  const reasons = [refusals?.given, refusals?.wanted].flatMap((reason) => reason || []);
  const starts = code.lines.flatMap((line) => {
    const reason = reasons.find((one) =>
      line.strings.some((text) => text === one || (text.length > 8 && one.includes(text))),
    );
    if (reason !== undefined) return { line, weight: 1, why: `refuses with ${JSON.stringify(clip(reason, 30))}` };
    const isOfOp = plainName(line.header?.defines ?? "") === plainName(op) && line.does.has("condition");
    return isOfOp ? { line, weight: 0.6, why: `decides on ${op}` } : [];
  });
  return { weight: 1, starts };
}

export function linesAt(places: readonly CodePlace[], code: Influences): SourceLine[] {
  return places.flatMap((place) => code.lineAt(place) ?? []);
}

export function cluesOf(symptoms: Symptoms, code: Influences): Clue[] {
  const { differences, refusals, traced = [], noted = [] } = symptoms;
  const frames = traced
    .flatMap((place) => linesAt([place], code))
    .map((line, depth) => ({ line, weight: FRAMES.outer ** depth, why: "is in the engine's stack trace" }));
  const byName = indexBy(differences, ({ path }) => [namesIn(path)[0] ?? ""]);
  const fields = [...byName].slice(0, MAX_FIELDS).map(([name, alike]) => fieldClue(name, alike, code));
  const notes = linesAt(noted, code);
  return [
    ...fields.map((clue) => ({ ...clue, weight: 1 / fields.length })),
    ...(refusals === undefined ? [] : [refusalClue(symptoms, code)]),
    { weight: CLUES.traced, carries: FRAMES.carries, starts: frames },
    {
      weight: CLUES.note,
      starts: notes.map((line) => ({ line, weight: 1, why: "takes the first note that differs" })),
    },
  ].filter(({ starts }) => starts.length > 0);
}
