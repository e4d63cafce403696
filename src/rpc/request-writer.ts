import { AbstractMessageWriter, type Message, type MessageWriter } from "vscode-jsonrpc/node";
import { requestJson } from "../json/wide-integer.js";
import type { Transport } from "../transport/transport.js";

export type Framing = "both" | "lines" | "frames";

const WRITTEN = Promise.resolve();

function frame(json: string, framing: Framing): string {
  const body = framing === "frames" ? json : `${json}\n`;
  return framing === "lines" ? body : `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/** Joins the requests of one turn of the event loop into one write, and never waits for the engine to read. */
export class RequestWriter extends AbstractMessageWriter implements MessageWriter {
  /** Readable both ways until the engine's first reply shows how it reads. */
  framing: Framing = "both";
  readonly #transport: Transport;
  readonly #onRequest: (message: Message, json: string) => void;
  #unsent = "";

  constructor(transport: Transport, onRequest: (message: Message, json: string) => void) {
    super();
    this.#transport = transport;
    this.#onRequest = onRequest;
  }

  readonly #flush = (): void => {
    if (this.#unsent) this.#transport.write(this.#unsent);
    this.#unsent = "";
  };

  write(message: Message): Promise<void> {
    const json = requestJson(message);
    this.#onRequest(message, json);
    if (!this.#unsent) process.nextTick(this.#flush);
    this.#unsent += frame(json, this.framing);
    return WRITTEN;
  }

  end(): void {
    this.#flush();
    this.#transport.end();
  }
}
