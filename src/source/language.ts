import type { NoiseSource } from "../model/evidence.js";

/** All that the harness knows of a programming language. The queries are tree-sitter's. */
export interface Language {
  name: string;
  files: RegExp;
  /** The name of its file in dist/grammars/. */
  grammar: string;
  /**
   * What its lines do. The captures:
   *
   * - `@function`, with its name as `@defines`; `@block`, whose children are statements
   * - `@condition`, `@loop`, `@exit`, and `@yields` for what gives a function's or a block's value
   * - `@name`, `@member`, `@call` and `@string`; `@prose`, which is no code
   * - `@target` for what is assigned to, less its `@holder` and `@index`; `@local` where that makes a variable
   * - `@computes` for an operator or a number
   */
  outline: string;
  tracing?: Tracing;
  /** How one build can hold many mutants, of which `$HARNESS_MUTANT` chooses one. */
  choosing?: { between(id: number, changed: string): Wrapping; finish(text: string, path: string): string };
  /** What a port may have meant: for an operator, another way to work out `A` and `B`; and for a pattern, other text. */
  slips?: { operations: [operator: string, form: string][]; calls: [RegExp, string][] };
}

export type Wrapping = [before: string, after: string];

/** How to make a copy of a file record its values. */
export interface Tracing {
  /** Matches the command or the build of an engine in this language. */
  programs: RegExp;
  /**
   * Where the sites are. The captures:
   *
   * - `@frame`, a function's body, and each `@parameter`
   * - `@assigned`, with its target as `@into`, and as `@stored` a statement after which the target may be read again
   * - `@round`, a loop's body, or `@iterated`, what it runs over; each with its variable as `@into`
   * - `@test`, `@result`, and `@read` for a field that an expression uses
   * - `@calling`, which makes a call; `@pinnable`, which reads a clock; `@untraced`, in which there are no sites
   */
  sites: string;
  /** Matches what can be read again without running any code. */
  plain: RegExp;
  /** Around an expression: records it, and gives it on. Nothing, where the language cannot do that for this capture.
   * `detail` is the text of what is assigned, the declared type of a result, or the name of a clock. */
  wrap(id: number, capture: string, detail?: string): Wrapping | undefined;
  /** A statement that records a plain expression. */
  see(id: number, plain: string): string;
  /** A statement that tells which call comes next, where `wrap` has none for `@calling`. */
  at?(id: number): string;
  /** Around a function's statements. Without it, the runtime finds the calls and their parameters. */
  frame?(id: number): Wrapping;
  /** What a line reads that may differ from play to play. */
  noise: Partial<Record<NoiseSource, RegExp>>;
}

const CHANGING_VERBS =
  "push|append|add|insert|remove|pop|splice|shift|unshift|clear|extend|retain|sort|reverse|delete|erase|emplace|set|put|fill|swap|drain|take|update|discard";

/** Matches the names of methods that change a collection in place, as `push` and `Add` do. */
export const CHANGES = `"^(${CHANGING_VERBS}|${CHANGING_VERBS.replace(/\b\w/g, (first) => first.toUpperCase())})"`;

/** Matches the names of those that reorder it, which no argument tells of. */
export const REORDERS = '"^(sort|reverse|shuffle|retain|rotate|swap|dedup)"';

/** A slip for each way to take one of these for another. */
export function mixedUp(...words: string[]): [RegExp, string][] {
  return words.flatMap((from) =>
    words.filter((to) => to !== from).map((to): [RegExp, string] => [new RegExp(`\\b${from}\\b`), to]),
  );
}

/** Matches a string that is used as the name of a field. */
export const FIELD_NAME = '"^[A-Za-z_][A-Za-z_0-9]*$"';
