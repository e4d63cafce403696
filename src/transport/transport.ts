import type { EngineSpec } from "../model/engine-spec.js";
import type { Ending } from "./process-tree.js";

/** Bytes to and from one engine. */
export interface Transport {
  /** The engine's process id, where the harness knows it. */
  readonly pid?: number;
  /** Never waits for the engine to read. */
  write(data: string | Buffer): void;
  /** Closes the engine's input, which asks it to exit. */
  end(): void;
  /** Ends the engine with all that it started. */
  kill(): Promise<void>;
  /** Settles once the engine has ended and all its output has been passed on. */
  readonly ended: Promise<Ending>;
  /** Why nothing can have reached the engine yet, if that is so. */
  unreachable(): string | undefined;
}

export interface TransportListener {
  wire(chunk: Buffer): void;
  log(chunk: Buffer): void;
  /** No more will come on the wire. `what` is the wire's name, such as "its stdout". */
  closed(what: string): void;
}

export type OpenTransport = (spec: EngineSpec, listener: TransportListener) => Transport;
