import { AbstractMessageReader, type DataCallback, type Disposable, type Message } from "vscode-jsonrpc/node";
import type { JsonObject } from "../json/json.js";
import { EngineFault } from "./engine-fault.js";
import type { Outline } from "./outline.js";
import { isWorthOutlining, outlineElsewhere } from "./outline-pool.js";
import { readMessage } from "./read-message.js";
import { Splitter } from "./splitter.js";

export interface ReaderEvents {
  /** Answers whether the message is the reply that is due. */
  message(message: JsonObject, bytes: Buffer, framed: boolean): boolean;
  log(bytes: Buffer): void;
  fault(fault: EngineFault): void;
}

/** The key, in a result, of the views that another thread has hashed. They stand in the result as null. */
export const UNREAD: unique symbol = Symbol("unread views");

export interface UnreadViews {
  digests: Map<string, string>;
  /** Parses all the views here after all. */
  read(): JsonObject;
}

/** The stock reader hangs on a stray line or a wrong length, and passes what would blur a digest. This one does neither. */
export class ReplyReader extends AbstractMessageReader {
  readonly splitter: Splitter;
  /** Set while output that has come waits for another thread. */
  backlog: Promise<void> | undefined;
  readonly #events: ReaderEvents;
  #deliver: DataCallback = () => {};
  /** Once more than digests are wanted of this engine, another thread would only do the work twice. */
  #valuesWanted = false;

  constructor(events: ReaderEvents) {
    super();
    this.#events = events;
    const read = (bytes: Buffer, framed: boolean): void => {
      const early = !this.#valuesWanted && isWorthOutlining(bytes) ? outlineElsewhere(bytes, framed) : undefined;
      this.#inTurn((outline) => this.#take(bytes, framed, outline), early);
    };
    this.splitter = new Splitter({
      line: (bytes) => read(bytes, false),
      body: (bytes) => read(bytes, true),
      tooLarge: (what) =>
        this.#inTurn(() =>
          events.fault(EngineFault.breaking("framing", `sent ${what}, past the limit of 256 MiB a message`)),
        ),
    });
  }

  #inTurn(act: (outline?: Outline) => void, early?: Promise<Outline | undefined>): void {
    if (!early && !this.backlog) {
      act();
      return;
    }
    const turn = Promise.all([early, this.backlog]).then(([outline]) => {
      if (this.backlog === turn) this.backlog = undefined;
      act(outline);
    });
    this.backlog = turn;
  }

  #take(bytes: Buffer, framed: boolean, outline: Outline | undefined): void {
    const message = outline?.message ?? readMessage(bytes, framed);
    if (outline) {
      const read = (): JsonObject => {
        this.#valuesWanted = true;
        return (readMessage(bytes, framed) as { result: { views: JsonObject } }).result.views;
      };
      Object.assign(outline.message.result as JsonObject, { [UNREAD]: { digests: outline.digests, read } });
    }
    if (message === undefined || message instanceof EngineFault) this.#events.log(bytes);
    if (message instanceof EngineFault) this.#events.fault(message);
    else if (message && this.#events.message(message, bytes, framed)) {
      // The client would take a reply that repeats the request's `method` for a request.
      const { id, result, error } = message;
      this.#deliver({ id, result, error } as unknown as Message);
    }
  }

  listen(callback: DataCallback): Disposable {
    this.#deliver = callback;
    return { dispose: () => {} };
  }
}
