/** A one-line edit. Lines and columns count from 1. */
export interface Patch {
  file: string;
  line: number;
  column: number;
  from: string;
  to: string;
  /** The line before the edit. */
  text?: string;
  /** The lines next to it. */
  before?: string;
  after?: string;
}

export interface Mutant extends Patch {
  /** `not-run` is on a line that no scenario reaches. */
  status: "caught" | "survived" | "not-run" | "no-build";
  function?: string;
}

export const lineAfter = ({ text = "", column, from, to }: Patch): string =>
  text.slice(0, column - 1) + to + text.slice(column - 1 + from.length);
