import type { Json, JsonObject } from "../json/json.js";
import type { EngineInfo, EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import type { Outcome } from "../model/observation.js";
import type { Picture } from "../model/report.js";
import { violations } from "../model/schema-errors.js";
import * as validators from "../model/validators.js";
import { clip } from "../model/words.js";
import { Connection } from "./connection.js";
import { EngineFault } from "./engine-fault.js";
import type { UNREAD, UnreadViews } from "./reply-reader.js";
import type { TraceLine } from "./trace.js";

export type Reply<T> = Promise<T | EngineFault>;

export interface CheckpointResult {
  views: JsonObject;
  caveats?: string[];
  [UNREAD]?: UnreadViews;
}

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
const toOutcome = (result: Json): Outcome | EngineFault => readOutcome(result) ?? ACCEPTED;

export function cannotStart(spec: EngineSpec, reason: string, log = ""): HarnessError {
  const output = log && `\nIts last output:\n${log.replace(/^/gm, "  | ")}`;
  return new HarnessError(`The engine "${spec.name}" cannot be started: ${reason}${output}`);
}

function spawnProblem(spec: EngineSpec, { code, message }: NodeJS.ErrnoException): string {
  const program = `"${spec.command[0]}"`;
  if (code === "ENOENT")
    return `${program} was not found.${spec.notFoundHint || " Install or build it, or check its path."}`;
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

  constructor(spec: EngineSpec, trace?: TraceLine) {
    this.spec = spec;
    try {
      this.connection = new Connection(spec, trace);
    } catch (error) {
      throw cannotStart(spec, spawnProblem(spec, error as Error));
    }
  }

  /** The handshake. Throws where the program is not there, or ends before it says anything. */
  async initialize(): Promise<EngineFault | undefined> {
    const info = await this.connection.request("initialize", { protocol: 1 }, readInfo);
    if (!(info instanceof EngineFault)) this.info = info;
    if (!(info instanceof EngineFault) || info.declined) return undefined;
    const { ending, midMessage, log } = this.connection;
    if (ending?.spawnError) throw cannotStart(this.spec, spawnProblem(this.spec, ending.spawnError));
    if (ending && info.kind === "crash" && !midMessage) {
      const rule = 'an engine must read requests until stdin closes, and skip lines that do not start with "{".';
      const hint = log.text && !ending.clean ? `Its output may say why. If not: ${rule}` : `Note that ${rule}`;
      throw cannotStart(this.spec, `it ${ending.how} before its first reply. ${hint}`, log.text);
    }
    return info.code === undefined
      ? info
      : new EngineFault("protocol", `${info.message}. To decline a method, use the code -32601`, { code: info.code });
  }

  act(method: "newGame" | "load" | "command" | "tick", params: JsonObject): Reply<Outcome> {
    return this.connection.request(method, params, toOutcome);
  }

  checkpoint(): Reply<CheckpointResult> {
    return this.connection.request("checkpoint", {}, readViews);
  }

  save(): Reply<{ data: string }> {
    return this.connection.request("save", {}, readSave);
  }

  screenshot(): Reply<Picture> {
    return this.connection.request("screenshot", {}, readPicture);
  }
}
