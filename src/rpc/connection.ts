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
import { type Ending, ProcessTree } from "../transport/process-tree.js";
import { checkReply } from "./check-reply.js";
import { EngineFault } from "./engine-fault.js";
import { endsInReply, readMessage } from "./read-message.js";
import { ReplyReader } from "./reply-reader.js";
import { RequestWriter } from "./request-writer.js";
import type { TraceLine } from "./trace.js";

const EXIT_GRACE_MS = 2000;
/** How often a silent engine is looked at. */
const WATCH_MS = 100;
/** A frame that already holds a whole message is not waited for longer than this. */
const WRONG_LENGTH_MS = 1500;
const SPOILT_REPLY = "printed text with no newline, which ran into the reply. Print to stderr";

/** JSON-RPC with one engine process. Every request settles: with its result, or with the fault that ended the process. */
export class Connection {
  readonly tree: ProcessTree;
  readonly writer: RequestWriter;
  readonly log = new LogTail();
  /** Set once the process is of no more use. */
  fault: EngineFault | undefined;
  /** Whether that fault came with no request waiting, so that no scenario has met it. */
  faultedIdle = false;
  ending: Ending | undefined;
  replies = 0;
  /** In bytes. */
  largestReply = 0;
  /** The first line of log that came on stdout. */
  strayLine: string | undefined;
  readonly #reader: ReplyReader;
  readonly #rpc: MessageConnection;
  readonly #timeout: number;
  readonly #watch: NodeJS.Timeout;
  /** The ids of the requests that are waiting, oldest first. */
  readonly #due: number[] = [];
  #clockStart = 0;
  /** The id of a reply that came at the end of a line of log. */
  #spoiltReply: number | undefined;
  #stdoutClosedAt = Number.POSITIVE_INFINITY;

  constructor(spec: EngineSpec, trace?: TraceLine) {
    this.#timeout = spec.timeout;
    this.tree = new ProcessTree(spec.command, spec.cwd, spec.env);
    const { stdin, stdout, stderr } = this.tree.child;
    this.writer = new RequestWriter(stdin, (request, json) => {
      if (this.#due.push((request as RequestMessage).id as number) === 1) this.#clockStart = performance.now();
      trace?.(">", json);
    });
    this.#reader = new ReplyReader({
      message: (reply, bytes, framed) => {
        trace?.("<", bytes.toString());
        return this.#accept(reply, bytes, framed);
      },
      log: (bytes) => {
        if (this.fault) return;
        const line = this.strayLine ?? bytes.toString("utf8", 0, 200).trim();
        if (line) this.strayLine = line;
        if (bytes.length <= 2 && !bytes.toString().trim()) return;
        this.log.addLine(bytes);
        trace?.("!", bytes.toString());
        if (endsInReply(bytes, this.#due[0])) this.#spoiltReply = this.#due[0];
      },
      fault: (fault) => this.#fail(fault),
    });
    // With a limit on parallelism, vscode-jsonrpc hands replies over at once and not through its queue.
    this.#rpc = createMessageConnection(this.#reader, this.writer, undefined, { maxParallelism: 1 });
    this.#rpc.listen();
    stdout.on("data", (chunk: Buffer) => this.fault || this.#reader.splitter.push(chunk));
    stdout.on("end", () => {
      this.#stdoutClosedAt = performance.now();
    });
    stderr.on("data", (bytes: Buffer) => {
      this.log.add(bytes);
      trace?.("!", bytes.toString());
    });
    this.tree.ended.then((ending) => this.#onEnd(ending));
    // A timer can fire before waiting replies are read, when the harness has been busy. An immediate cannot.
    this.#watch = setInterval(() => setImmediate(() => this.#checkSilence()), WATCH_MS);
  }

  #accept(reply: JsonObject, bytes: Buffer, framed: boolean): boolean {
    // Replies that came in one chunk with a bad one would bury it in the log.
    if (this.fault) return false;
    const problem = checkReply(reply, this.#due[0]);
    if (problem) {
      this.log.addLine(bytes);
      this.#fail(this.#wasSpoilt ? EngineFault.breaking("framing", SPOILT_REPLY) : problem);
      return false;
    }
    if (this.replies++ === 0) this.writer.framing = framed ? "frames" : "lines";
    this.largestReply = Math.max(this.largestReply, bytes.length);
    this.#due.shift();
    this.#clockStart = performance.now();
    return true;
  }

  get #wasSpoilt(): boolean {
    return this.#spoiltReply !== undefined && this.#spoiltReply === this.#due[0];
  }

  #fail(fault: EngineFault): void {
    if (this.fault) return;
    this.fault = fault;
    this.faultedIdle = this.#due.length === 0;
    this.#reader.splitter.releaseHeaders();
    this.log.addLine(this.#reader.splitter.unfinished.bytes);
    clearInterval(this.#watch);
    this.#rpc.dispose();
  }

  get midMessage(): boolean {
    const { bytes, announced } = this.#reader.splitter.unfinished;
    return announced !== undefined || bytes.toString("latin1", 0, 1) === "{";
  }

  async #onEnd(ending: Ending): Promise<void> {
    this.ending = ending;
    if (this.#reader.backlog) await this.#reader.backlog;
    this.#fail(new EngineFault("crash", `${ending.how}${this.midMessage ? " in the middle of a message" : ""}`));
  }

  #checkSilence(): void {
    if (this.#due.length === 0 || this.#reader.backlog) return;
    const silence = performance.now() - this.#clockStart;
    if (performance.now() - this.#stdoutClosedAt > 1000) this.#fail(new EngineFault("crash", "closed its stdout"));
    const timedOut = silence > this.#timeout * 1000;
    if (!timedOut && (silence < WRONG_LENGTH_MS || silence % WRONG_LENGTH_MS > 2 * WATCH_MS)) return;
    const { bytes, announced } = this.#reader.splitter.unfinished;
    if (announced !== undefined && (readMessage(bytes, true) as JsonObject | undefined)?.id !== undefined) {
      const problem = `announced a Content-Length of ${announced}, but its message has ${bytes.length} bytes`;
      this.#fail(EngineFault.breaking("framing", problem));
    } else if (timedOut && this.#wasSpoilt) {
      const problem = `gave no reply within --timeout, as it ${SPOILT_REPLY}`;
      this.#fail(new EngineFault("timeout", problem, { breaks: "framing" }));
    } else if (timedOut && this.replies === 0 && this.strayLine === "{") {
      const problem =
        "gave no reply within --timeout, as it spread one over several lines. Write each reply as one line";
      this.#fail(new EngineFault("timeout", problem, { breaks: "framing" }));
    } else if (timedOut) {
      const hints = [
        announced !== undefined && `It has sent ${bytes.length} of the ${announced} bytes of its Content-Length.`,
        announced === undefined && this.midMessage && "It has begun a line, and no newline has ended it.",
        this.replies === 0 && "This was the first request: does it flush stdout after each reply?",
        "If it is only slow, raise --timeout",
      ];
      const breaks = this.midMessage ? "framing" : this.replies === 0 ? "flush" : undefined;
      this.#fail(
        new EngineFault("timeout", `gave no reply in ${this.#timeout} s. ${hints.filter(Boolean).join(" ")}`, {
          breaks,
        }),
      );
    }
  }

  readonly #toFault = (error: ResponseError<unknown>): EngineFault => {
    // Disposing rejects what is waiting with this code; an engine's own error keeps its place before a later fault.
    if (this.fault && (!(error instanceof ResponseError) || error.code === ErrorCodes.PendingResponseRejected))
      return this.fault;
    return new EngineFault("protocol", `answered with error ${error.code}: ${clip(error.message.trimEnd(), 2000)}`, {
      code: error.code,
    });
  };

  /** Gives the result to `read`, which may return a fault of its own. */
  request<T>(method: string, params: JsonObject, read: (result: Json) => T): Promise<T | EngineFault> {
    if (this.fault) return Promise.resolve(this.fault);
    return this.#rpc.sendRequest<Json>(method, params).then(read, this.#toFault);
  }

  /** Closes stdin and waits for the engine to leave; then ends whatever is left. Says whether it left by itself. */
  async close(): Promise<boolean> {
    const healthy = !this.fault && this.#due.length === 0;
    if (healthy) {
      this.writer.end();
      await Promise.race([this.tree.ended, sleep(EXIT_GRACE_MS, undefined, { ref: false })]);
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
    return this.tree.kill();
  }
}
