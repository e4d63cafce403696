import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { PassThrough, type Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createBrotliCompress } from "node:zlib";
import { byText } from "../model/words.js";

/** Successive views are nearly alike, so one stream with a wide window shrinks them far more than a stream each. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 4, [constants.BROTLI_PARAM_LGWIN]: 24 } };
const BATCH_LENGTH = 1 << 18;

/** Streams one scenario's values to a file. */
export class ValuesWriter {
  readonly #asText: boolean;
  readonly #stream: Transform;
  readonly #done: Promise<void>;
  #batch: string;
  #rows = 0;

  constructor(path: string, format: "compressed" | "text") {
    this.#asText = format === "text";
    this.#batch = this.#asText ? "[" : "";
    this.#stream = this.#asText ? new PassThrough() : createBrotliCompress(BROTLI);
    this.#done = pipeline(this.#stream, createWriteStream(path));
    // A failure is thrown by the next add() or by close().
    this.#done.catch(() => {});
  }

  async add(label: string, texts: ReadonlyMap<string, string>): Promise<void> {
    const views = [...texts].sort(([a], [b]) => byText(a, b)).map(([channel, text]) => `"${channel}":${text}`);
    const line = `{"label":${JSON.stringify(label)},"views":{${views.join(",")}}}`;
    if (this.#asText) {
      this.#batch += `${this.#rows++ > 0 ? "," : ""}\n${JSON.stringify(JSON.parse(line), null, 2)}`.replaceAll(
        "\n",
        "\n  ",
      );
    } else this.#batch += `${line}\n`;
    if (this.#batch.length < BATCH_LENGTH) return;
    const hasRoom = this.#stream.write(this.#batch);
    this.#batch = "";
    if (this.#stream.destroyed) await this.#done;
    else if (!hasRoom) await once(this.#stream, "drain");
  }

  close(): Promise<void> {
    this.#stream.end(this.#asText ? `${this.#batch}\n]\n` : this.#batch);
    return this.#done;
  }
}
