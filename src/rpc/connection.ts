import { setTimeout as sleep } from "node:timers/promises";
import {
  createMessageConnection,
  ErrorCodes,
  type MessageConnection,
  type RequestMessage,
  ResponseError,
} from "vscode-jsonrpc/node";
import type { Json, JsonObject } from "../json/json.js";
import type { EngineSpec } from "../model/engine-spec.js";
import { clip } from "../model/words.js";
import { LogTail } from "../transport/log-tail.js";
import type { Ending } from "../transport/process-tree.js";
import type { OpenTransport, Transport } from "../transport/transport.js";
import { checkReply } from "./check-reply.js";
import { EngineFault } from "./engine-fault.js";
import { ResultFinder } from "./find-result.js";
import { endsInReply, readMessage } from "./read-message.js";
import { ReplyReader } from "./reply-reader.js";
import { RequestWriter } from "./request-writer.js";
import { faultOfSilence, SPOILT_REPLY, WATCH_MS } from "./silence.js";
import { Splitter } from "./splitter.js";
import type { TraceLine } from "./trace.js";

const EXIT_GRACE_MS = 2000;
/** An engine that closes the wire is usually on its way out, and how it ends says more. */
const CLOSED_WIRE_MS = 1000;

/** A result that has not been parsed. What is wrong with it shows when it is. */
export class UnparsedResult {
  constructor(
    readonly bytes: Buffer,
    /** That of the whole reply. */
    readonly length: number,
    readonly parse: () => Json | EngineFault,
  ) {}
}

/** JSON-RPC with one engine process. Every request settles: with its result, or with the fault that ended the process. */
export class Connection {
  readonly transport: Transport;
  readonly log: LogTail;
  /** Set once the process is of no more use. */
  fault: EngineFault | undefined;
  /** Whether that fault came with no request waiting, so that no scenario has met it. */
  faultedIdle = false;
  ending: Ending | undefined;
  /** In bytes. */
  largestReply = 0;
  /** The first line of log that came on the wire. */
  strayLine: string | undefined;
  readonly #reader = new ReplyReader();
  readonly #results = new ResultFinder();
  readonly #writer: RequestWriter;
  readonly #splitter: Splitter;
  readonly #rpc: MessageConnection;
  readonly #trace: TraceLine | undefined;
  readonly #timeout: number;
  readonly #watch: NodeJS.Timeout;
  /** The requests that are waiting, oldest first. */
  readonly #due: RequestMessage[] = [];
  #replies = 0;
  #clockStart = 0;
  /** The id of a reply that came at the end of a line of log. */
  #spoiltReply: number | undefined;
  #closed: { what: string; at: number } | undefined;

  constructor(spec: EngineSpec, open: OpenTransport, trace?: TraceLine) {
    this.log = new LogTail();
    this.#timeout = spec.timeout;
    this.#trace = trace;
    this.#splitter = new Splitter({
      line: (bytes) => this.#take(bytes, false),
      body: (bytes) => this.#take(bytes, true),
      tooLarge: (what) =>
        this.#fail(EngineFault.breaking("framing", `sent ${what}, past the limit of 256 MiB a message`)),
    });
    this.transport = open(spec, {
      wire: (chunk) => this.fault || this.#splitter.push(chunk),
      log: (chunk) => {
        this.log.add(chunk);
        trace?.("!", chunk.toString());
      },
      closed: (what) => {
        this.#closed = { what, at: performance.now() };
      },
    });
    this.#writer = new RequestWriter(this.transport, (request, json) => {
      if (this.#due.push(request as RequestMessage) === 1) this.#clockStart = performance.now();
      trace?.(">", json);
    });
    // With a limit on parallelism, vscode-jsonrpc hands replies over at once and not through its queue.
    this.#rpc = createMessageConnection(this.#reader, this.#writer, undefined, { maxParallelism: 1 });
    this.#rpc.listen();
    this.transport.ended.then((ending) => {
      this.ending = ending;
      this.#fail(new EngineFault("crash", `${ending.how}${this.midMessage ? " in the middle of a message" : ""}`));
    });
    // A timer can fire before waiting replies are read, when the harness has been busy. An immediate cannot.
    this.#watch = setInterval(() => setImmediate(() => this.#checkSilence()), WATCH_MS);
  }

  get midMessage(): boolean {
    return this.#splitter.midMessage;
  }

  get #dueId(): number | undefined {
    return this.#due[0]?.id as number | undefined;
  }

  get #wasSpoilt(): boolean {
    return this.#spoiltReply !== undefined && this.#spoiltReply === this.#dueId;
  }

  /** Takes a line, or a frame's body. */
  #take(bytes: Buffer, framed: boolean): void {
    // Replies that came in one chunk with a bad one would bury it in the log.
    if (this.fault) return;
    const id = this.#dueId;
    const result = this.#due[0]?.method === "checkpoint" && this.#results.find(bytes, id as number);
    if (result) {
      this.#trace?.("<", bytes.toString());
      this.#accept(bytes, framed, new UnparsedResult(result, bytes.length, () => this.#parseLate(bytes, framed, id)));
      return;
    }
    const message = readMessage(bytes, framed);
    if (message === undefined || message instanceof EngineFault) {
      this.#takeLog(bytes);
      if (message) this.#fail(message);
      return;
    }
    this.#trace?.("<", bytes.toString());
    const problem = checkReply(message, id);
    if (problem) this.#refuse(bytes, this.#wasSpoilt ? EngineFault.breaking("framing", SPOILT_REPLY) : problem);
    else this.#accept(bytes, framed, message.result, message.error);
  }

  #parseLate(bytes: Buffer, framed: boolean, id: number | undefined): Json | EngineFault {
    const message = readMessage(bytes, framed) ?? {};
    const problem = message instanceof EngineFault ? message : checkReply(message, id);
    if (!problem) return (message as JsonObject).result as Json;
    this.#refuse(bytes, problem);
    // The scenario that asked for the value meets this fault.
    this.faultedIdle = false;
    return problem;
  }

  #takeLog(bytes: Buffer): void {
    const line = this.strayLine ?? bytes.toString("utf8", 0, 200).trim();
    if (line) this.strayLine = line;
    if (bytes.length <= 2 && !bytes.toString().trim()) return;
    this.log.addLine(bytes);
    this.#trace?.("!", bytes.toString());
    if (endsInReply(bytes, this.#dueId)) this.#spoiltReply = this.#dueId;
  }

  #accept(bytes: Buffer, framed: boolean, result: unknown, error?: Json): void {
    if (this.#replies++ === 0) this.#writer.framing = framed ? "frames" : "lines";
    this.largestReply = Math.max(this.largestReply, bytes.length);
    this.#clockStart = performance.now();
    this.#reader.deliver(this.#due.shift()?.id as number, result, error);
  }

  #refuse(bytes: Buffer, fault: EngineFault): void {
    this.log.addLine(bytes);
    this.#fail(fault);
  }

  #fail(fault: EngineFault): void {
    if (this.fault) return;
    this.#splitter.releaseHeaders();
    this.fault = fault;
    this.faultedIdle = this.#due.length === 0;
    this.log.addLine(this.#splitter.unfinished.bytes);
    clearInterval(this.#watch);
    this.#rpc.dispose();
  }

  #checkSilence(): void {
    if (this.#due.length === 0) return;
    if (this.#closed && performance.now() - this.#closed.at > CLOSED_WIRE_MS)
      this.#fail(new EngineFault("crash", `closed ${this.#closed.what}`));
    const fault = faultOfSilence({
      ms: performance.now() - this.#clockStart,
      timeout: this.#timeout,
      replies: this.#replies,
      splitter: this.#splitter,
      wasSpoilt: this.#wasSpoilt,
      strayLine: this.strayLine,
      unreachable: this.transport.unreachable(),
    });
    if (fault) this.#fail(fault);
  }

  readonly #toFault = (error: ResponseError<unknown>): EngineFault => {
    // Disposing rejects what is waiting with this code; an engine's own error keeps its place before a later fault.
    if (this.fault && (!(error instanceof ResponseError) || error.code === ErrorCodes.PendingResponseRejected))
      return this.fault;
    return new EngineFault("protocol", `answered with error ${error.code}: ${clip(error.message.trimEnd(), 2000)}`, {
      code: error.code,
    });
  };

  /** Gives the result to `read`, which may return a fault of its own. The result of `checkpoint` may come unparsed. */
  request<T, Result = Json>(method: string, params: JsonObject, read: (result: Result) => T): Promise<T | EngineFault> {
    if (this.fault) return Promise.resolve(this.fault);
    return this.#rpc.sendRequest<Result>(method, params).then(read, this.#toFault);
  }

  /** Sends a request under an id that is not the next in line, and gives the fault if no sound reply comes to it. */
  async requestAs(request: RequestMessage): Promise<EngineFault | undefined> {
    this.#writer.write(request);
    while (this.#due.includes(request) && !this.fault) await sleep(2);
    return this.fault;
  }

  /** Closes the engine's input and waits for it to leave; then ends whatever is left. Says whether it left by itself. */
  async close(graceMs = EXIT_GRACE_MS): Promise<boolean> {
    if (!this.fault && this.#due.length === 0) {
      this.#writer.end();
      await Promise.race([this.transport.ended, sleep(graceMs, undefined, { ref: false })]);
    }
    const left = this.ending !== undefined;
    await this.kill();
    return left;
  }

  /** Ends the process and gives its log. Only once it has ended is all of its stderr sure to have been read. */
  async lastWords(): Promise<string> {
    await this.kill();
    return this.log.text;
  }

  kill(): Promise<void> {
    if (!this.fault) {
      this.#fail(new EngineFault("crash", "was stopped"));
      this.faultedIdle = false;
    }
    return this.transport.kill();
  }
}
