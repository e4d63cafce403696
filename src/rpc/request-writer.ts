import type { Writable } from "node:stream";
import { AbstractMessageWriter, type Message, type MessageWriter } from "vscode-jsonrpc/node";

export type Framing = "both" | "lines" | "frames";

const WRITTEN = Promise.resolve();

export function frame(json: string, framing: Framing): string {
  const body = framing === "frames" ? json : `${json}\n`;
  return framing === "lines" ? body : `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/** Joins the requests of one turn of the event loop into one write, and never waits for the engine to read. */
export class RequestWriter extends AbstractMessageWriter implements MessageWriter {
  /** Readable both ways until the engine's first reply shows how it reads. */
  framing: Framing = "both";
  /** How bytes reach the engine. The self-test replaces it, to send a request in pieces. */
  send: (text: string) => void;
  readonly #stdin: Writable;
  readonly #onRequest: (message: Message, json: string) => void;
  #unsent = "";

  constructor(stdin: Writable, onRequest: (message: Message, json: string) => void) {
    super();
    this.#stdin = stdin;
    this.#onRequest = onRequest;
    this.send = (text) => stdin.write(text);
  }

  readonly #flush = (): void => {
    if (this.#unsent) this.send(this.#unsent);
    this.#unsent = "";
  };

  write(message: Message): Promise<void> {
    const json = JSON.stringify(message);
    this.#onRequest(message, json);
    if (!this.#unsent) process.nextTick(this.#flush);
    this.#unsent += frame(json, this.framing);
    return WRITTEN;
  }

  end(): void {
    this.#flush();
    this.#stdin.end();
  }
}
