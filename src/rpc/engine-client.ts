import type { Json, JsonObject } from "../json/json.js";
import { LazyView } from "../json/lazy-view.js";
import type { EngineInfo, EngineSpec } from "../model/engine-spec.js";
import type { Note } from "../model/evidence.js";
import type { Picture } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import { howToInstall } from "../model/hosts.js";
import type { Outcome } from "../model/observation.js";
import { violations } from "../model/schema-errors.js";
import * as validators from "../model/validators.js";
import { clip } from "../model/words.js";
import type { OpenTransport } from "../transport/transport.js";
import { Connection, UnparsedResult } from "./connection.js";
import { EngineFault } from "./engine-fault.js";
import type { TraceLine } from "./trace.js";

export type Reply<T> = Promise<T | EngineFault>;

export interface CheckpointResult {
  views: JsonObject;
  caveats?: string[];
}

/** The reply to `checkpoint`. Whether it is sound shows only when its value is asked for. */
export type LazyCheckpoint = LazyView<CheckpointResult | EngineFault>;

const ACCEPTED: Outcome = { ok: true };

function shaped<T>(validator: validators.Validator, shape: string): (result: Json) => T | EngineFault {
  return (result) => {
    if (validator(result)) return result as T;
    const problem = violations(validator.errors, "it")[0]?.message;
    return EngineFault.breaking(
      "result-shape",
      `sent the result ${clip(JSON.stringify(result), 100)}: ${problem} The result must be ${shape}`,
    );
  };
}

const readInfo = shaped<EngineInfo>(validators.initializeResult, '{"protocol": 1, "name": "…", "version": "…"}');
const readOutcome = shaped<Outcome | null>(validators.outcome, 'null, {"ok": true} or {"ok": false, "reason": "…"}');
const readViews = shaped<CheckpointResult>(
  validators.checkpointResult,
  '{"views": {"<channel>": …}}, with one view or more',
);
const readSave = shaped<{ data: string }>(validators.saveResult, '{"data": "<base64>"}');
const readPicture = shaped<Picture>(validators.screenshotResult, '{"mediaType": "…", "data": "<base64>"}');
const readNotes = shaped<{ notes: Note[]; dropped?: number }>(
  validators.notesResult,
  '{"notes": [{"name": "…", "value": …}]}',
);

function parseViews({ parse }: UnparsedResult): CheckpointResult | EngineFault {
  const result = parse();
  return result instanceof EngineFault ? result : readViews(result);
}

const toOutcome = (result: Json): Outcome | EngineFault => readOutcome(result) ?? ACCEPTED;

export class CannotStart extends HarnessError {
  /** More of what the engine or its build said than the message has. */
  output = "";
}

export function cannotStart(spec: EngineSpec, reason: string, log = ""): HarnessError {
  const output = log && `\nIts last output:\n${log.split("\n").slice(-40).join("\n").replace(/^/gm, "  | ")}`;
  const checkout = spec.revision
    ? `\nA revision has only what git tracks, so its "build" must make all else, or --with take it from the work tree.${spec.revision.isKept ? ` It is in ${spec.cwd}.` : ""}`
    : "";
  return Object.assign(new CannotStart(`The engine "${spec.name}" cannot be started: ${reason}${output}${checkout}`), {
    output: log,
  });
}

function spawnProblem(spec: EngineSpec, { code, message }: NodeJS.ErrnoException): string {
  const program = `"${spec.command[0]}"`;
  if (code === "ENOENT")
    return `${program} was not found.${howToInstall(spec.command[0]) || spec.notFoundHint || " Install or build it, or check its path."}`;
  if (code !== "EACCES") return `${message}.`;
  return `${program} is not executable. Make it so, or name its interpreter first, as in --engine "python3 engine.py".`;
}

/** The protocol's methods on one process, with each result checked against its schema. */
export class EngineClient {
  readonly spec: EngineSpec;
  readonly connection: Connection;
  /** Nothing, where the engine declines `initialize`. */
  info: EngineInfo | undefined;
  /** Whether it has been given a scenario. */
  used = false;
  /** Whether more than digests have been wanted of its views, so that another thread would only do the work twice. */
  valuesWanted = false;

  constructor(spec: EngineSpec, open: OpenTransport, trace?: TraceLine) {
    this.spec = spec;
    try {
      this.connection = new Connection(spec, open, trace);
    } catch (error) {
      throw cannotStart(spec, spawnProblem(spec, error as Error));
    }
  }

  /** The handshake. Throws where the program is not there, or ends before it says anything. */
  async initialize(): Promise<EngineFault | undefined> {
    const info = await this.connection.request("initialize", { protocol: 1 }, readInfo);
    if (!(info instanceof EngineFault)) this.info = info;
    if (!(info instanceof EngineFault) || info.declined) return undefined;
    const { ending, midMessage, log, transport } = this.connection;
    if (ending?.spawnError) throw cannotStart(this.spec, spawnProblem(this.spec, ending.spawnError));
    if (ending && info.kind === "crash" && !midMessage) {
      const rule = 'an engine must read requests until stdin closes, and skip lines that do not start with "{".';
      const hint = log.text && !ending.clean ? `Its output may say why. If not: ${rule}` : `Note that ${rule}`;
      // An adapter of ours knows the rule, and says itself what is wrong.
      const advice = this.spec.schemaCommand ? "" : ` ${hint}`;
      const unreachable = transport.unreachable();
      throw cannotStart(
        this.spec,
        `it ${ending.how} before its first reply.${unreachable ? ` ${unreachable}.` : advice}`,
        log.text,
      );
    }
    return info.code === undefined
      ? info
      : new EngineFault("protocol", `${info.message}. To decline a method, use the code -32601`, { code: info.code });
  }

  act(method: "newGame" | "load" | "command" | "tick", params: JsonObject): Reply<Outcome> {
    return this.connection.request(method, params, toOutcome);
  }

  /** `onArrival` is called as soon as the reply is there, which may be long before its turn comes. */
  checkpoint(onArrival?: (view: LazyCheckpoint) => void, isFinal = false): Reply<LazyCheckpoint> {
    const params: JsonObject = isFinal && this.spec.isToldOfFinal ? { final: true } : {};
    return this.connection.request("checkpoint", params, (result: Json | UnparsedResult) => {
      const view =
        result instanceof UnparsedResult
          ? new LazyView(result.bytes, result.length, () => parseViews(result))
          : new LazyView(undefined, this.connection.largestReply, () => readViews(result));
      onArrival?.(view);
      return view;
    });
  }

  save(): Reply<{ data: string }> {
    return this.connection.request("save", {}, readSave);
  }

  notes(on: boolean): Reply<{ notes: Note[]; dropped?: number } | null> {
    return this.connection.request("notes", { on }, (result) => (on ? null : readNotes(result)));
  }

  /** A method that no engine has, with values of many kinds and sizes for it to allocate and free. */
  noise(size: number): Reply<null> {
    const padding = Array.from({ length: size }, (_, i) => [i + 0.5, { text: "x".repeat((i * 37) % 200), i: i / 7 }]);
    return this.connection.request("noSuchMethod", { padding }, () => null);
  }

  screenshot(): Reply<Picture> {
    return this.connection.request("screenshot", {}, readPicture);
  }
}
