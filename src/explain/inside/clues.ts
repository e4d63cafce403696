import { basename } from "node:path";
import { foldPaths } from "../../compare/fold-paths.js";
import type { Json } from "../../json/json.js";
import { fromPointer } from "../../json/pointer.js";
import type { CallDifference } from "../../model/evidence.js";
import type { Difference } from "../../model/finding.js";
import { clip } from "../../model/words.js";
import { type Influences, linesBelow } from "../source/influences.js";
import { factsOf } from "../source/line-facts.js";
import { plainName, type SourceLine } from "../source/source-file.js";

/** Something that went wrong in a step, and the lines that would show it first. */
export interface Clue {
  weight: number;
  starts: { line: SourceLine; weight: number; why: string }[];
}

/** What is known to have gone wrong in one step. */
export interface Symptoms {
  /** Those of all channels, with the channel as the first step of each path. */
  differences: Difference[];
  /** The names of the fields in the views. */
  shown: string[];
  message?: string;
  op?: string;
  log?: string;
  calls?: CallDifference[];
  /** The places of the first note that differs. */
  noted?: { path: string; line: number }[];
}

const MAX_FIELDS = 8;

function stringsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The last name in a path, and the one before it. */
function namesIn(path: string): string[] {
  const [folded = []] = foldPaths([fromPointer(path)]);
  return folded.filter((step) => step !== "*").reverse();
}

export function differingNames({ differences }: Symptoms): string[] {
  return [...new Set(differences.flatMap(({ path }) => namesIn(path)))];
}

function fieldClue(name: string, differences: Difference[], code: Influences): Clue {
  const above = namesIn(differences[0]?.path ?? "")[1] ?? "";
  const owner = plainName(above).replace(/e?s$/, "");
  const starts = code.settersOf(plainName(name)).map((line) => {
    const { names, members } = factsOf(line);
    const namesOwner = [...names, ...members].some((word) => owner.length > 2 && word.includes(owner));
    return { line, weight: namesOwner ? 1 : 0.85, why: `sets ${name}` };
  });
  const texts = new Set(
    differences.flatMap(({ expected, actual }) => [expected, actual].flatMap(stringsIn)).slice(0, 40),
  );
  for (const line of code.lines) {
    const { names, members, calls } = factsOf(line);
    const text = [...texts].find(
      (one) => one.length > 2 && (line.literals.includes(one) || (/[A-Z]/.test(one) && names.has(plainName(one)))),
    );
    if (text !== undefined) starts.push({ line, weight: 1, why: `writes ${JSON.stringify(clip(text, 30))}` });
    else if (members.has(plainName(name)) || calls.has(plainName(name)))
      starts.push({ line, weight: 0.3, why: `uses ${name}` });
  }
  for (const header of code.functionsNamed(plainName(name)))
    for (const line of linesBelow(header)) starts.push({ line, weight: 0.85, why: `works out ${name}` });
  return { weight: 1, starts };
}

function refusalClue({ message = "", op = "" }: Symptoms, code: Influences): Clue {
  const reasons = Array.from(message.matchAll(/refused with "(.*?)"/g), ([, reason]) => reason as string);
  const starts = code.lines.flatMap((line) => {
    const reason = reasons.find((one) =>
      line.literals.some((text) => text === one || (text.length > 8 && one.includes(text))),
    );
    if (reason !== undefined) return { line, weight: 1, why: `refuses with ${JSON.stringify(clip(reason, 30))}` };
    const isOfOp = plainName(line.header?.defines ?? "") === plainName(op) && factsOf(line).isCondition;
    return isOfOp ? { line, weight: 0.6, why: `decides on ${op}` } : [];
  });
  return { weight: 1, starts };
}

function stackClue(log: string, code: Influences): Clue {
  const places = new Set(
    Array.from(log.matchAll(/([\w.-]+\.\w+)(?::|", line |:line )(\d+)/g), ([, file, line]) => `${file}:${line}`),
  );
  const lines = code.lines.filter(({ file, number }) => places.has(`${basename(file.path)}:${number}`));
  return { weight: 2, starts: lines.map((line) => ({ line, weight: 1, why: "is in the engine's stack trace" })) };
}

/** A function whose callers ran as often as they should was called wrongly by one of them. */
function callClue(calls: readonly CallDifference[], code: Influences): Clue {
  const differing = new Set(calls.map((call) => plainName(call.function)));
  const starts = calls.flatMap(({ function: name, from }) =>
    code.callersOf(plainName(name)).flatMap((line) => {
      const caller = line.header?.defines ?? "";
      if (differing.has(plainName(caller))) return [];
      return {
        line,
        weight: !from || from.includes(caller) ? 1 : 0.4,
        why: `calls ${name}, which ran another number of times`,
      };
    }),
  );
  return { weight: 1, starts };
}

export function cluesOf(symptoms: Symptoms, code: Influences): Clue[] {
  const { differences, message, log, calls = [], noted = [] } = symptoms;
  const byName = new Map<string, Difference[]>();
  for (const difference of differences) {
    const [name = ""] = namesIn(difference.path);
    if (!byName.get(name)?.push(difference)) byName.set(name, [difference]);
  }
  const fields = [...byName].slice(0, MAX_FIELDS).map(([name, alike]) => fieldClue(name, alike, code));
  const notes = code.lines.filter(({ file, number }) =>
    noted.some(({ path, line }) => path === file.path && line === number),
  );
  return [
    ...fields.map((clue) => ({ ...clue, weight: 1 / fields.length })),
    ...(message === undefined ? [] : [refusalClue(symptoms, code)]),
    ...(log ? [stackClue(log, code)] : []),
    callClue(calls, code),
    { weight: 0.5, starts: notes.map((line) => ({ line, weight: 1, why: "takes the first note that differs" })) },
  ].filter(({ starts }) => starts.length > 0);
}
