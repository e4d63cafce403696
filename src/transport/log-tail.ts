import { StringDecoder } from "node:string_decoder";
import { clip } from "../model/words.js";

/** Enough for a whole stack trace, most of which begin with the frame that matters. */
const MAX_LINES = 300;
/** How many characters are kept at each end of a long line. */
const END_LENGTH = 200;
/** More than those characters can take in UTF-8. */
const END_BYTES = 1024;

function shorten(line: string): string {
  return line.length > 2 * END_LENGTH ? `${clip(line, END_LENGTH)}${line.slice(-END_LENGTH)}` : line;
}

/** The last lines that a process has logged. Each is shortened as it comes, so a long one pushes no others out. */
export class LogTail {
  readonly #decoder = new StringDecoder();
  #lines: string[] = [];
  #unfinished = "";

  #keep(lines: string[]): void {
    this.#lines = [...this.#lines, ...lines.slice(-MAX_LINES).map(shorten)].slice(-MAX_LINES);
  }

  /** For the next chunk of a stream. */
  add(chunk: Buffer): void {
    const lines = (this.#unfinished + this.#decoder.write(chunk)).split(/\r?\n/);
    this.#unfinished = shorten(lines.pop() ?? "");
    this.#keep(lines);
  }

  /** For a piece of stdout, which other output must not run into. A frame of many lines counts as one. */
  addLine(bytes: Buffer): void {
    const ends =
      bytes.length > 2 * END_BYTES ? Buffer.concat([bytes.subarray(0, END_BYTES), bytes.subarray(-END_BYTES)]) : bytes;
    const line = ends.toString().trimEnd();
    if (line) this.#keep([line]);
  }

  get text(): string {
    return [...this.#lines, this.#unfinished].join("\n").trimEnd();
  }
}
