import type { Fate, Kind } from "./values.js";

/** What a kit must make of its awkward engine, in the folder of its language. */
export interface Kit {
  language: string;
  installed: boolean;
  /** Whether a note's `at` is a stack, and not one place. */
  stacks: boolean;
  /** What its awkward engine's `fields` view must come to. The language's JSON library alone would lose part of it. */
  fields: unknown;
  /** What becomes of each kind of value in the table that all kits share. */
  values: Record<Kind, Fate>;
  /** Ops that put something with no faithful JSON form in the next checkpoint, and the error that this must give. */
  unwritable: Record<string, RegExp>;
  /** The program to run in place of the starter's own, where a kit has a row for each of several. */
  interpreter?: string;
  /** Words to put before its command, where the kit has only the socket. */
  relay?: string[];
  /** Words to put after its command, where a note has an `at` only with them. */
  placesFlags?: string[];
  /** Set where the language cannot unset a variable of its environment. */
  keepsVariables?: boolean;
  /** Set where a request's integer past 2^53 reaches the engine as something else. */
  wireIntegers?: "rounded" | "strings";
  /** Set where the type of arguments cannot hold NaN or an infinity, so that the engine gets a string. */
  quotesNonFinite?: true;
  /** Set where it cannot read stdin either. */
  noSurroundings?: true;
}
