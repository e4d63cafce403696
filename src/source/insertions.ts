import type { Wrapping } from "./language.js";

/** Added text. Of two at one place, that of the lower `depth` lies outside. */
export interface Insertion {
  start: number;
  end: number;
  wrapping: Wrapping;
  depth: number;
}

export function withInsertions(text: string, insertions: readonly Insertion[]): string {
  const outerFirst = insertions.toSorted((a, b) => a.start - b.start || b.end - a.end || a.depth - b.depth);
  const open: Insertion[] = [];
  let [result, done] = ["", 0];
  const add = (at: number, added: string): void => {
    // A keyword may stand right before a bracket or a quote, as in `return(a)`.
    const gap = /\w/.test(text[at - 1] ?? "") && /^[\w$]/.test(added) ? " " : "";
    result += text.slice(done, at) + gap + added;
    done = at;
  };
  const closeUpTo = (at: number): void => {
    for (let last = open.at(-1); last && last.end <= at; last = open.at(-1))
      add(last.end, open.pop()?.wrapping[1] ?? "");
  };
  for (const insertion of outerFirst) {
    closeUpTo(insertion.start);
    add(insertion.start, insertion.wrapping[0]);
    open.push(insertion);
  }
  closeUpTo(text.length);
  return result + text.slice(done);
}
