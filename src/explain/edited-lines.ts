import { readFileSync } from "node:fs";
import { diffLines } from "diff";
import type { Site } from "../source/instrument.js";
import type { CodePlace } from "../trace/places.js";

const MAX_EDITS = 2000;

function editedIn(before: string, after: string): Set<number> {
  const [edited, texts] = [new Set<number>(), [before, after].map((path) => readFileSync(path, "utf8"))];
  const parts = diffLines(texts[0] ?? "", texts[1] ?? "", { ignoreWhitespace: true, maxEditLength: MAX_EDITS });
  let line = 1;
  for (const { added, removed, count } of parts ?? []) {
    for (let i = 0; added && i < count; i++) edited.add(line + i);
    if (!removed) line += count;
  }
  return edited;
}

/** For two copies of one source, whose sites are paired: whether a line of the second is not in the first. */
export function editedLines(same: ReadonlyMap<Site, Site>): (place: CodePlace) => boolean {
  const files = new Map(Array.from(same, ([ours, theirs]) => [ours.path, theirs.path]));
  files.delete("");
  const edited = new Map(Array.from(files, ([ours, theirs]) => [ours, editedIn(theirs, ours)]));
  return ({ path, line }) => edited.get(path)?.has(line) ?? false;
}
