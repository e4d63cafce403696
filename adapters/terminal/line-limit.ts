import { ENTER, type Key } from "./keys.js";

/** The bytes that a terminal keeps of a line, beside its Enter, while it does the line editing. It drops the rest. */
const MAX_BYTES = process.platform === "linux" ? 4095 : 1023;
/** Enter and Ctrl-J, and Ctrl-C, Ctrl-D and Ctrl-U. */
const EMPTIES_LINE: Key[] = [ENTER, "\n", "\x03", "\x04", "\x15"];
const BACKSPACE: Key = "\x7f";

/** Follows the line that is being typed, which may take several turns. */
export class LineLimit {
  #sizes: number[] = [];

  /** Throws if the terminal would drop any of these keys. `editsLines` is slow, so it is asked only of a long line. */
  admit(keys: Key[], editsLines: () => boolean): void {
    let sizes = [...this.#sizes];
    let bytes = sizes.reduce((sum, size) => sum + size, 0);
    let most = 0;
    for (const key of keys) {
      if (EMPTIES_LINE.includes(key)) [sizes, bytes] = [[], 0];
      else if (key === BACKSPACE) bytes -= sizes.pop() ?? 0;
      else {
        sizes.push(Buffer.byteLength(key));
        bytes += Buffer.byteLength(key);
        most = Math.max(most, bytes);
      }
    }
    if (most <= MAX_BYTES) this.#sizes = sizes;
    else if (!editsLines()) this.#sizes = [];
    else {
      throw new Error(
        `This line has ${most} bytes, and the terminal would cut it to ${MAX_BYTES}. ` +
          "Shorten it: only a program that reads key by key, as readline and curses do, can take more.",
      );
    }
  }
}
