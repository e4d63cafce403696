import type { EngineInfo, EngineSpec } from "../model/engine-spec.js";
import { EngineClient } from "../rpc/engine-client.js";
import type { EngineFault } from "../rpc/engine-fault.js";
import type { Trace } from "../rpc/trace.js";
import { buildEngine } from "./build-engine.js";

export interface Wish {
  /** A process that has played nothing. */
  fresh?: boolean;
  /** A process with this in its environment too, which is not used again. */
  env?: Record<string, string>;
}

export interface FailedHandshake {
  fault: EngineFault;
  log: string;
}

/** The processes of one engine. They are started when needed, reused while healthy, and never more than its `jobs`. */
export class EnginePool {
  readonly spec: EngineSpec;
  readonly signal: AbortSignal;
  /** What the engine said of itself, once a process has answered. */
  info: EngineInfo | undefined;
  answered = false;
  /** The first line of log that one of its processes printed to stdout. */
  strayLine: string | undefined;
  /** What its processes did wrong after their last reply, by message, each with its log. */
  readonly lateFaults = new Map<string, FailedHandshake>();
  readonly #trace: Trace | undefined;
  readonly #all = new Set<EngineClient>();
  readonly #idle: EngineClient[] = [];
  readonly #waiting: (() => void)[] = [];
  #free: number;
  #built: Promise<void> | undefined;
  /** An engine that has never got through its handshake is not tried again for every scenario. */
  #hopeless: FailedHandshake | undefined;
  #cannotStart: unknown;

  constructor(spec: EngineSpec, signal: AbortSignal, trace?: Trace) {
    this.spec = spec;
    this.signal = signal;
    this.#trace = trace;
    this.#free = spec.jobs ?? Number.POSITIVE_INFINITY;
  }

  build(): Promise<void> {
    this.#built ??= buildEngine(this.spec, this.signal);
    return this.#built;
  }

  async #retire(client: EngineClient): Promise<void> {
    await client.connection.close();
    const { fault, faultedIdle, ending, log } = client.connection;
    const leftWell = fault?.kind === "crash" && ending?.clean;
    if (fault && faultedIdle && !leftWell) this.lateFaults.set(fault.message, { fault, log: log.text });
    this.#all.delete(client);
  }

  async #start(env?: Record<string, string>): Promise<EngineClient | FailedHandshake> {
    await this.build();
    this.signal.throwIfAborted();
    if (this.#cannotStart) throw this.#cannotStart;
    if (this.#hopeless && !this.answered) return this.#hopeless;
    // What harness.json sets was set on purpose, and stays.
    const spec = env ? { ...this.spec, env: { ...env, ...this.spec.env } } : this.spec;
    const client = new EngineClient(spec, this.#trace?.process(spec.name));
    this.#all.add(client);
    const fault = await client.initialize().catch((error: unknown) => {
      // A process that dies where others have lived is a crash, not an engine that cannot be started.
      if (this.answered && client.connection.fault) return client.connection.fault;
      this.#cannotStart = error;
      throw error;
    });
    if (!fault) {
      [this.answered, this.info] = [true, client.info];
      return client;
    }
    this.#hopeless = { fault, log: await client.connection.lastWords() };
    this.#all.delete(client);
    return this.#hopeless;
  }

  #freeSlot(): void {
    const next = this.#waiting.shift();
    if (next) next();
    else this.#free++;
  }

  /** A process for one caller's use, until `release`. */
  async lease({ fresh, env }: Wish = {}): Promise<EngineClient | FailedHandshake> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let leased: EngineClient | FailedHandshake | undefined;
    try {
      const idle = this.#idle.pop();
      if (idle && !idle.connection.fault && !(fresh && idle.used) && !env) leased = idle;
      else if (idle) await this.#retire(idle);
      leased ??= await this.#start(env);
      this.signal.throwIfAborted();
      return leased;
    } finally {
      if (!(leased instanceof EngineClient)) this.#freeSlot();
    }
  }

  async release(client: EngineClient): Promise<void> {
    this.strayLine ??= client.connection.strayLine;
    if (client.connection.fault || client.spec !== this.spec) await this.#retire(client);
    else this.#idle.push(client);
    this.#freeSlot();
  }

  /** What the engine says of itself, starting it if that has not been asked yet. */
  async describe(): Promise<EngineInfo | undefined> {
    const client = this.answered ? undefined : await this.lease();
    if (client instanceof EngineClient) await this.release(client);
    return this.info;
  }

  /** Ends every process. The pool can be used again. */
  async close(): Promise<void> {
    this.#idle.length = 0;
    await Promise.all([...this.#all].map((client) => this.#retire(client)));
  }

  async kill(): Promise<void> {
    await Promise.all([...this.#all].map((client) => client.connection.kill()));
  }
}
