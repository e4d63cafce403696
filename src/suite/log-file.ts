import { createReadStream, statSync } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { decodeUtf8 } from "../json/decode-utf8.js";
import { type Json, MAX_BYTES } from "../json/json.js";
import { parseJson } from "../json/parse-json.js";
import { HarnessError } from "../model/harness-error.js";
import { count } from "../model/words.js";
import { reasonOf } from "./read-bytes.js";

/** A whole string, or a token that games write and strict JSON cannot hold: a 64-bit checksum, NaN or an infinity. */
const LOOSE = /"(?:\\.|[^"\\])*"|-?(?:\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|NaN|Infinity)/g;

function parseLoosely(text: string): Json {
  const isLoose = (token: string): boolean =>
    /^-?(NaN|Infinity)$/.test(token) || (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)));
  try {
    return parseJson(text);
  } catch {
    return parseJson(text.replace(LOOSE, (token) => (isLoose(token) ? `"${token}"` : token)));
  }
}

export interface LogLine {
  /** Counted from 1. */
  number: number;
  value: Json;
}

/** A file of JSON lines as a game writes it, with other lines between. It is streamed, and may be read more than once. */
export class LogFile {
  readonly path: string;
  #otherLines = 0;
  #cutLine: number | undefined;

  constructor(path: string) {
    this.path = path;
  }

  /** An error that names a line. */
  problem(line: number, message: string): HarnessError {
    return new HarnessError(`${this.path}:${line}: ${message}`);
  }

  /** For a line of JSON that is of no use to the reader. */
  passOver(): void {
    this.#otherLines++;
  }

  /** What the last reading passed over. */
  get warnings(): string[] {
    return [
      ...(this.#otherLines > 0
        ? [`${this.path}: passed over ${count(this.#otherLines, "line")} of other output.`]
        : []),
      ...(this.#cutLine
        ? [`${this.path}:${this.#cutLine}: the last line is cut off, as by a crash, and was passed over.`]
        : []),
    ];
  }

  #bytes(): Readable {
    if (!statSync(this.path).isFile()) throw new Error("it is not a file");
    const file = createReadStream(this.path, { highWaterMark: 1 << 18 });
    // A crash cuts a compressed log short too.
    return /\.gz$/i.test(this.path)
      ? pipeline(file, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 1 << 18 }), () => {})
      : file;
  }

  /** A chunk's worth of lines at a time. The last of all may be empty, and has no line end. */
  async *#rawLines(): AsyncGenerator<Buffer[]> {
    let [open, length]: [Buffer[], number] = [[], 0];
    try {
      for await (const chunk of this.#bytes() as AsyncIterable<Buffer>) {
        const lines: Buffer[] = [];
        let start = 0;
        for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
          lines.push(
            open.length > 0 ? Buffer.concat([...open, chunk.subarray(start, end)]) : chunk.subarray(start, end),
          );
          [open, length, start] = [[], 0, end + 1];
        }
        open.push(chunk.subarray(start));
        length += chunk.length - start;
        if (length > MAX_BYTES) throw new Error("a line is longer than the limit of 256 MiB");
        yield lines;
      }
    } catch (error) {
      throw new HarnessError(`${this.path} cannot be read: ${reasonOf(error)}.`);
    }
    yield [Buffer.concat(open)];
  }

  /** The lines that are JSON. A broken one that begins as a record is an error, unless it is the last. */
  async *lines(): AsyncGenerator<LogLine> {
    let [number, found] = [0, 0];
    let broken: HarnessError | undefined;
    [this.#otherLines, this.#cutLine] = [0, undefined];
    for await (const lines of this.#rawLines()) {
      for (const bytes of lines) {
        number++;
        // A crash can leave zeros where the file had grown and its data had not come.
        const head = bytes.toString("utf8", 0, 200).replaceAll("\0", "").trim();
        if (head === "" && bytes.toString().replaceAll("\0", "").trim() === "") continue;
        let value: Json;
        try {
          value = parseLoosely(decodeUtf8(bytes));
        } catch (error) {
          const isRecord = /^(\{\s*("|$)|\[\s*[-\d.]+\s*(,|$))/.test(head) && bytes.indexOf(0) !== 1;
          if (isRecord && broken) throw broken;
          if (!isRecord) this.#otherLines++;
          else
            [this.#cutLine, broken] = [
              number,
              this.problem(
                number,
                `${(error as Error).message}. A record is missing here, so mend the line, or cut the log off before it.`,
              ),
            ];
          continue;
        }
        if (broken) throw broken;
        found++;
        yield { number, value };
      }
    }
    if (found === 0)
      throw new HarnessError(
        `${this.path} has no line of JSON. A log has a JSON value a line, in UTF-8, and its name ends in .gz if it is gzipped.`,
      );
  }
}
