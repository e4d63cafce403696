import { isUtf8 } from "node:buffer";
import { createReadStream, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { getEncoding } from "encoding-sniffer/sniffer";
import { MAX_BYTES } from "../json/json.js";
import { HarnessError } from "../model/harness-error.js";
import { reasonOf } from "../suite/read-bytes.js";

const BLOCK = 1 << 20;
const GZIP = 0x1f8b;

/**
 * Text as a log has it, a character for each byte. It costs nothing to make, and two are equal only if their bytes are.
 * `decoded` makes it readable.
 */
export type Bytes = string;

/** A line that is not UTF-8 stays as it is, which reads as Latin-1 and keeps any two lines apart. */
export function decoded(bytes: Bytes): string {
  if (!/[\x80-\xff]/.test(bytes)) return bytes;
  const buffer = Buffer.from(bytes, "latin1");
  return isUtf8(buffer) ? buffer.toString() : bytes;
}

/** A place in a log: its offset in UTF-8, and its line, counted from 1. */
export interface LogPlace {
  offset: number;
  line: number;
}

export const TOP: LogPlace = { offset: 0, line: 1 };

/** A line, or the lines that make up one row of a table or one item of an array. */
export interface LogRecord {
  bytes: Bytes;
  line: number;
  /** Set where the file ends before the record's end is written. */
  isUnended?: true;
}

/** Gives the index of the character that ends the current record, or -1. It is called on each block in turn, and may keep state. */
export type FindEnd = (block: Bytes, from: number) => number;

export function timesIn(text: Bytes, part: string): number {
  let times = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) times++;
  return times;
}

/** A crash can leave zeros where the file had grown and its data had not come. */
export function trimmedEnd(bytes: Bytes): Bytes {
  let end = bytes.length;
  for (let code = bytes.charCodeAt(end - 1); code === 13 || code === 0 || code === 32; code = bytes.charCodeAt(end - 1))
    end--;
  return end === bytes.length ? bytes : bytes.slice(0, end);
}

/** The blocks of a plain file. Each is read while the one before is looked at, into one of a few buffers that take turns. */
async function* plainBlocks(path: string, from: number): AsyncGenerator<Buffer> {
  const file = await open(path);
  const buffers = Array.from({ length: 4 }, () => Buffer.allocUnsafeSlow(BLOCK));
  const read = (turn: number, position: number) =>
    file.read(buffers[turn % buffers.length] as Buffer, 0, BLOCK, position);
  let next = read(0, from);
  try {
    for (let turn = 1, position = from; ; turn++) {
      const { buffer, bytesRead } = await next;
      if (bytesRead === 0) return;
      position += bytesRead;
      next = read(turn, position);
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await Promise.allSettled([next]);
    await file.close();
  }
}

async function* skipping(blocks: AsyncIterable<Buffer>, bytes: number): AsyncGenerator<Buffer> {
  let left = bytes;
  for await (const block of blocks) {
    if (block.length > left) yield block.subarray(left);
    left = Math.max(0, left - block.length);
  }
}

async function* asUtf8(blocks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const block of blocks) yield Buffer.from(decoder.decode(block, { stream: true }));
}

/** A text file as a game or a shell writes it: gzipped or not, in UTF-8 or UTF-16. It is streamed, and may be read more than once. */
export class LogFile {
  readonly path: string;
  /** Its first megabyte or so. */
  head: Bytes = "";
  lineEnd = "\n";
  readonly #signal: AbortSignal | undefined;
  #isGzipped = false;
  #encoding = "UTF-8";
  #markLength = 0;

  private constructor(path: string, signal: AbortSignal | undefined) {
    this.path = path;
    this.#signal = signal;
  }

  static async open(path: string, signal?: AbortSignal): Promise<LogFile> {
    const log = new LogFile(path, signal);
    const first = await log.#start(4);
    log.#isGzipped = first.length > 1 && first.readUInt16BE() === GZIP;
    const mark = log.#isGzipped ? await log.#start(4) : first;
    log.#encoding = getEncoding(mark.subarray(0, 3), { defaultEncoding: "UTF-8" });
    log.#markLength = mark.toString().startsWith("\ufeff") ? 3 : 0;
    log.head = (await log.#start(BLOCK)).toString("latin1");
    if (log.head.includes("\r") && !log.head.includes("\n")) log.lineEnd = "\r";
    const opening = trimmedEnd(log.head).slice(0, 8192);
    if (timesIn(opening, "\0") > opening.length / 1000)
      throw new HarnessError(
        `${path} is no text: it has zero bytes. If it is binary, dump it as text first, as with \`xxd\`. If it is UTF-16 with no byte order mark, save it as UTF-8. If it is an archive other than gzip, unpack it.`,
      );
    return log;
  }

  /** An error that names a line. */
  problem(line: number, message: string): HarnessError {
    return new HarnessError(`${this.path}:${line}: ${message}`);
  }

  async #start(bytes: number): Promise<Buffer> {
    let start = Buffer.alloc(0);
    for await (const block of this.blocks(0)) {
      start = Buffer.concat([start, block]);
      if (start.length >= bytes) break;
    }
    return start;
  }

  #blocks(from: number): AsyncIterable<Buffer> {
    if (!statSync(this.path).isFile()) throw new Error("it is not a file");
    const isUtf8File = this.#encoding === "UTF-8";
    if (!this.#isGzipped && isUtf8File) return plainBlocks(this.path, this.#markLength + from);
    const file = createReadStream(this.path, { highWaterMark: BLOCK });
    // A crash cuts a compressed log short too.
    const unzipping = { finishFlush: constants.Z_SYNC_FLUSH, chunkSize: BLOCK };
    const bytes = this.#isGzipped ? pipeline(file, createGunzip(unzipping), () => {}) : file;
    return skipping(isUtf8File ? bytes : asUtf8(bytes, this.#encoding), this.#markLength + from);
  }

  /** Its text in UTF-8, from an offset on. A block holds good until the next but one is asked for. */
  async *blocks(from: number): AsyncGenerator<Buffer> {
    try {
      for await (const block of this.#blocks(from)) {
        this.#signal?.throwIfAborted();
        yield block;
      }
    } catch (error) {
      this.#signal?.throwIfAborted();
      throw new HarnessError(`${this.path} cannot be read: ${reasonOf(error)}.`);
    }
  }

  /** Its records, a block's worth at a time, without blank ones. With no `findEnd` they are its lines. */
  async *records(from: LogPlace = TOP, findEnd?: FindEnd): AsyncGenerator<LogRecord[]> {
    const { lineEnd } = this;
    let [unended, line] = ["", from.line];
    const take = (records: LogRecord[], written: Bytes, endsLine: boolean): void => {
      const bytes = trimmedEnd(findEnd ? written.replace(/^[\r\n]+/, "") : written);
      const below = findEnd ? timesIn(written, lineEnd) : 0;
      if (bytes !== "" && (bytes.charCodeAt(0) > 32 || bytes.trim() !== ""))
        records.push({ bytes, line: findEnd ? line + below - timesIn(bytes, lineEnd) : line });
      line += below + Number(endsLine);
    };
    for await (const buffer of this.blocks(from.offset)) {
      const [block, records] = [buffer.toString("latin1"), [] as LogRecord[]];
      let start = 0;
      for (;;) {
        const end = findEnd ? findEnd(block, start) : block.indexOf(lineEnd, start);
        if (end < 0) break;
        take(records, start === 0 ? unended + block.slice(0, end) : block.slice(start, end), block[end] === lineEnd);
        start = end + 1;
      }
      unended = start === 0 ? unended + block : block.slice(start);
      if (unended.length > MAX_BYTES) throw this.problem(line, "this line is longer than the limit of 256 MiB.");
      if (records.length > 0) yield records;
    }
    const last: LogRecord[] = [];
    take(last, unended, false);
    if (last[0]) yield [{ ...last[0], isUnended: true }];
  }
}
