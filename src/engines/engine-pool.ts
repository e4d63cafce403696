import type { EngineInfo, EngineSpec } from "../model/engine-spec.js";
import { EngineClient } from "../rpc/engine-client.js";
import type { EngineFault } from "../rpc/engine-fault.js";
import type { Trace } from "../rpc/trace.js";
import { openSocket } from "../transport/socket.js";
import { openStdio } from "../transport/stdio.js";
import type { OpenTransport } from "../transport/transport.js";
import { buildEngine } from "./build-engine.js";
import { isBuilt } from "./checkouts.js";

/** What a caller needs of a process, and the run that it is for. */
export interface ProcessOptions {
  signal: AbortSignal;
  trace?: Trace;
  /** A process that has played nothing. */
  fresh?: boolean;
  /** More for its environment. Such a process is not used again. */
  env?: Record<string, string>;
  /** In place of the engine's own transport. Such a process is not used again. */
  open?: OpenTransport;
}

export interface FaultWithLog {
  fault: EngineFault;
  log: string;
}

export function transportOf(spec: EngineSpec): OpenTransport {
  return spec.socket ? openSocket : openStdio;
}

/** The processes of one engine. They are started when needed, reused while healthy, and never more than its `jobs`. */
export class EnginePool {
  readonly spec: EngineSpec;
  /** What the engine said of itself, once a process has answered. */
  info: EngineInfo | undefined;
  answered = false;
  /** The first line of log that one of its processes printed to stdout. */
  strayLine: string | undefined;
  readonly #lateFaults = new Map<string, FaultWithLog>();
  readonly #all = new Set<EngineClient>();
  readonly #usedOnce = new WeakSet<EngineClient>();
  readonly #idle: EngineClient[] = [];
  readonly #waiting: (() => void)[] = [];
  #free: number;
  #built: Promise<void> | undefined;
  /** An engine that has never got through its handshake is not tried again for every scenario. */
  #hopeless: FaultWithLog | undefined;
  #cannotStart: unknown;

  constructor(spec: EngineSpec) {
    this.spec = spec;
    this.#free = spec.jobs ?? Number.POSITIVE_INFINITY;
  }

  get needsBuild(): boolean {
    const { build, revision } = this.spec;
    return build !== undefined && !this.#built && !(revision && isBuilt(revision));
  }

  build(signal: AbortSignal): Promise<void> {
    this.#built ??= buildEngine(this.spec, signal).catch((error: unknown) => {
      // A build that was stopped has not failed, and the next run tries it again.
      if (signal.aborted) this.#built = undefined;
      throw error;
    });
    return this.#built;
  }

  /** For an engine whose files have been removed. */
  forgetBuild(): void {
    this.#built = undefined;
  }

  async #retire(client: EngineClient): Promise<void> {
    await client.connection.close(this.spec.exitGraceMs);
    const { fault, faultedIdle, ending, log } = client.connection;
    const leftWell = fault?.kind === "crash" && ending?.clean;
    if (fault && faultedIdle && !leftWell) this.#lateFaults.set(fault.message, { fault, log: log.text });
    this.#all.delete(client);
  }

  /** What its processes have done wrong after their last reply, since this was last asked. */
  takeLateFaults(): FaultWithLog[] {
    const faults = [...this.#lateFaults.values()];
    this.#lateFaults.clear();
    return faults;
  }

  async #start({ signal, trace, env, open }: ProcessOptions): Promise<EngineClient | FaultWithLog> {
    await this.build(signal);
    signal.throwIfAborted();
    if (this.#cannotStart) throw this.#cannotStart;
    if (this.#hopeless && !this.answered) return this.#hopeless;
    // What harness.json sets was set on purpose, and stays.
    const spec = env ? { ...this.spec, env: { ...env, ...this.spec.env } } : this.spec;
    const client = new EngineClient(spec, open ?? transportOf(spec), trace?.process(spec.name));
    this.#all.add(client);
    if (env || open) this.#usedOnce.add(client);
    const fault = await client.initialize().catch((error: unknown) => {
      signal.throwIfAborted();
      // A process that dies where others have lived is a crash, not an engine that cannot be started.
      if (this.answered && client.connection.fault) return client.connection.fault;
      this.#cannotStart = error;
      throw error;
    });
    if (!fault) {
      [this.answered, this.info] = [true, client.info];
      return client;
    }
    const failed = { fault, log: await client.connection.lastWords() };
    this.#all.delete(client);
    signal.throwIfAborted();
    this.#hopeless = failed;
    return failed;
  }

  #freeSlot(): void {
    const next = this.#waiting.shift();
    if (next) next();
    else this.#free++;
  }

  /** A process for one caller's use, until `release`; or why its handshake failed. */
  async lease(options: ProcessOptions): Promise<EngineClient | FaultWithLog> {
    const { signal, fresh, env, open } = options;
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      signal.throwIfAborted();
      const idle = this.#idle.pop();
      if (idle && !idle.connection.fault && !(fresh && idle.used) && !env && !open) return idle;
      if (idle) await this.#retire(idle);
      const started = await this.#start(options);
      signal.throwIfAborted();
      if (!(started instanceof EngineClient)) this.#freeSlot();
      return started;
    } catch (error) {
      this.#freeSlot();
      throw error;
    }
  }

  async release(client: EngineClient): Promise<void> {
    this.strayLine ??= client.connection.strayLine;
    if (client.connection.fault || this.#usedOnce.has(client)) await this.#retire(client);
    else this.#idle.push(client);
    this.#freeSlot();
  }

  /** What the engine says of itself, starting it if that has not been asked yet. */
  async describe(options: ProcessOptions): Promise<EngineInfo | undefined> {
    const client = this.answered ? undefined : await this.lease(options);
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
