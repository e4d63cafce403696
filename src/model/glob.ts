import picomatch from "picomatch";
import { HarnessError } from "./harness-error.js";
import { clip } from "./words.js";

const MAX_LENGTH = 20_000;

export type IdTest = (id: string) => boolean;

/** Matches scenario ids: `*` stays within a folder and `**` crosses them. An id always matches itself. */
export function glob(pattern: string): IdTest {
  if (!/[*?[{]/.test(pattern)) return (id) => id === pattern;
  const tooLong = new HarnessError(
    `The glob "${clip(pattern, 40)}" is too long to match with. Use several shorter ones.`,
  );
  if (pattern.length > MAX_LENGTH) throw tooLong;
  const matches = picomatch(pattern, { dot: true, nonegate: true, noextglob: true, windows: false });
  return (id) => {
    try {
      return id === pattern || matches(id);
    } catch {
      // V8 compiles a regular expression when it is first used, and may then find it too large.
      throw tooLong;
    }
  };
}
