import { fromPointer } from "../json/pointer.js";

/** A JSON Pointer in which `*` is one step and `**` any number. It covers what lies below what it matches. */
export class PathPattern {
  readonly text: string;
  /** What a message calls it. */
  readonly name: string;
  readonly #steps: string[];
  /** The cursor before any step is taken. A cursor lists how far into the pattern a path may have come. */
  readonly start: number[];

  constructor(text: string, name = text) {
    this.name = name;
    this.text = text;
    this.#steps = fromPointer(text);
    this.start = this.#skipGlobstars([0]);
  }

  #skipGlobstars(cursor: number[]): number[] {
    const reached = new Set(cursor);
    for (const index of reached) if (this.#steps[index] === "**") reached.add(index + 1);
    return [...reached];
  }

  /** The cursor one step further down; empty when nothing below can match. */
  advance(cursor: number[], step: string): number[] {
    const next: number[] = [];
    for (const index of cursor) {
      const wanted = this.#steps[index];
      if (wanted === "**") next.push(index);
      else if (wanted === "*" || wanted === step) next.push(index + 1);
    }
    return next.length > 0 ? this.#skipGlobstars(next) : next;
  }

  matched(cursor: number[]): boolean {
    return cursor.includes(this.#steps.length);
  }

  /** Whether it matches a whole view, or every member of one. */
  get coversAll(): boolean {
    return /^(\/\*\*)*(\/\*)?(\/\*\*)*$/.test(this.text);
  }

  /** Whether it could match the value at `path`, or something below that. */
  reaches(path: readonly string[]): boolean {
    return this.covers(path) || path.reduce((cursor, step) => this.advance(cursor, step), this.start).length > 0;
  }

  covers(path: readonly string[]): boolean {
    let cursor = this.start;
    for (const step of path) {
      if (this.matched(cursor)) return true;
      cursor = this.advance(cursor, step);
    }
    return this.matched(cursor);
  }
}
