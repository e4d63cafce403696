import { AbstractMessageReader, type DataCallback, type Disposable, type Message } from "vscode-jsonrpc/node";
import type { Json } from "../json/json.js";

/**
 * Hands vscode-jsonrpc the replies that the connection has checked. Its stock reader hangs on a stray line or a wrong
 * length, and passes what would blur a digest.
 */
export class ReplyReader extends AbstractMessageReader {
  #callback: DataCallback = () => {};

  /** Only these members go on, since the client would take a reply that repeats its request's `method` for a request. */
  deliver(id: number, result: unknown, error?: Json): void {
    this.#callback({ id, result, error } as unknown as Message);
  }

  listen(callback: DataCallback): Disposable {
    this.#callback = callback;
    return { dispose: () => {} };
  }
}
