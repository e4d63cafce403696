import { MAX_BYTES } from "../json/json.js";

const [NEWLINE, OPEN_BRACE, CLOSE_BRACE] = [10, 123, 125];

const MAX_HEADERS = 8;

export interface SplitterEvents {
  /** A line outside any frame, with its line ending. */
  line(bytes: Buffer): void;
  body(bytes: Buffer): void;
  tooLarge(what: string): void;
}

/** Cuts the wire into bare lines and LSP frames. Each byte is looked at once. */
export class Splitter {
  readonly #events: SplitterEvents;
  #parts: Buffer[] = [];
  #length = 0;
  /** The length that the open frame announced. */
  #announced: number | undefined;
  #inBody = false;
  /** Lines that are a frame's headers if Content-Length follows, and log if it does not. */
  #headers: Buffer[] = [];

  constructor(events: SplitterEvents) {
    this.#events = events;
  }

  /** What has come of a line or a frame that has not ended. */
  get unfinished(): { bytes: Buffer; announced?: number } {
    return { bytes: Buffer.concat(this.#parts), announced: this.#announced };
  }

  get midMessage(): boolean {
    return this.#announced !== undefined || this.#parts[0]?.[0] === OPEN_BRACE;
  }

  #take(last: Buffer): Buffer {
    if (this.#length === 0) return last;
    const whole = Buffer.concat([...this.#parts, last]);
    this.#parts = [];
    this.#length = 0;
    return whole;
  }

  releaseHeaders(): void {
    if (this.#headers.length > 0) for (const line of this.#headers.splice(0)) this.#events.line(line);
  }

  #onLine(line: Buffer): void {
    if (this.#announced !== undefined) {
      this.#inBody = line.length <= 2 && line.toString().trim() === "";
      // No header starts so: the line that looked like one was a log.
      if (line[0] !== OPEN_BRACE) return;
      this.#announced = undefined;
    }
    const header =
      line.at(-2) !== CLOSE_BRACE &&
      /content-length:[ \t]*(\d+)[ \t]*\r?\n$/i.exec(line.subarray(-80).toString("latin1"));
    if (!header) {
      const mayBeHeader =
        line[0] !== OPEN_BRACE && line.length < 200 && /^\w+(-\w+)+:.*\r\n$/.test(line.toString("latin1"));
      if (mayBeHeader && this.#headers.length < MAX_HEADERS) this.#headers.push(line);
      else {
        this.releaseHeaders();
        this.#events.line(line);
      }
      return;
    }
    this.#headers = [];
    if (line.length > header[0].length) this.#events.line(line.subarray(0, -header[0].length));
    this.#announced = Number(header[1]);
    if (this.#announced > MAX_BYTES) this.#events.tooLarge(`a Content-Length of ${header[1]}`);
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (;;) {
      const end = this.#inBody ? start + (this.#announced as number) - this.#length : chunk.indexOf(NEWLINE, start) + 1;
      if (this.#inBody ? end > chunk.length : end === 0) break;
      const piece = this.#take(chunk.subarray(start, end));
      start = end;
      if (this.#inBody) {
        [this.#inBody, this.#announced] = [false, undefined];
        this.#events.body(piece);
      } else if (piece.length > MAX_BYTES) this.#events.tooLarge("a line");
      else this.#onLine(piece);
    }
    if (start === chunk.length) return;
    this.#parts.push(chunk.subarray(start));
    this.#length += chunk.length - start;
    if (this.#length > MAX_BYTES) this.#events.tooLarge("a line");
  }
}
