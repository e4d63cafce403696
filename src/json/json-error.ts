import { type Path, toPointer } from "./pointer.js";

/** Text that is not JSON, or JSON that two different values could share. */
export class JsonError extends Error {
  override name = "JsonError";
  /** A JSON Pointer to the value at fault. */
  readonly path: string;
  /** Where the fault is, in UTF-16 code units of the text. */
  readonly offset: number;

  constructor(problem: string, remedy: string, path: Path, offset: number) {
    const shown = path.length > 16 ? `${toPointer(path.slice(0, 16))}/…` : toPointer(path);
    super(`${problem}${shown && ` at ${shown}`}: ${remedy}`);
    this.path = toPointer(path);
    this.offset = offset;
  }
}
