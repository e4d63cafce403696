import { isObject, type Json, type JsonObject } from "../json/json.js";
import { WIDE_INTEGER } from "../json/wide-integer.js";
import { HarnessError } from "../model/harness-error.js";
import type { Outcome } from "../model/observation.js";
import { type TallyPart, unclaimed } from "../model/tally.js";
import { checkpointResult, outcome, saveResult } from "../model/validators.js";
import { clip, count, didYouMean } from "../model/words.js";
import { openAtEnd, parseLoosely } from "./json-line.js";
import { type Bytes, decoded, type LogFile, type LogPlace, type LogRecord, TOP } from "./log-file.js";

/** Something that was asked of a game, and what came of it if the writer had that. */
export type Request = { outcome?: Outcome; unsendable?: string; error?: string } & (
  | { kind: "start"; options: JsonObject; save?: { name: string; data: string } }
  | { kind: "command"; op: string; args: JsonObject }
  | { kind: "tick"; dt: number; times: number; input?: Json }
);

/** Views are most of a log, so they are parsed only when they are needed. */
export type Logged = Request | { kind: "views"; bytes: Bytes };

export interface Played {
  line: number;
  what: Logged;
}

/** How to read a log in which each line is only one step's input. */
export interface BareInputs {
  dt: number;
  options: JsonObject;
}

const MOVING = ["newGame", "load", "command", "tick"];
const MAX_REMEMBERED = 10_000;
const USUAL_VIEWS = /^\{\s*"method":\s*"checkpoint",\s*"params":\s*\{\},\s*"result":\s*\{/;

/** The bytes of a checkpoint's result, where its line is in the usual form. */
export function replyIn(views: Bytes): Buffer | undefined {
  const opening = USUAL_VIEWS.exec(views)?.[0];
  return opening === undefined ? undefined : Buffer.from(views.slice(opening.length - 1, -1), "latin1");
}

export const isPlayLog = ({ head }: LogFile): boolean => /"method":\s*"(newGame|load)"/.test(head);

/** JSON that is to be sent again. `unsendable` names a value in it that no request can carry. */
function parseSendable(text: string): { value: Json; unsendable?: string } {
  let unsendable = text.includes(`"${WIDE_INTEGER}"`) ? `a member named ${WIDE_INTEGER}` : undefined;
  const value = parseLoosely(text, (token) => {
    if (/\d/.test(token)) return { [WIDE_INTEGER]: token };
    unsendable = token;
    return token;
  });
  return { value, unsendable };
}

/** Reads a log of requests, and keeps count of what it passes over. */
export class PlayLog {
  readonly file: LogFile;
  #otherLines = 0;
  #cutLine: number | undefined;
  #idleStarts = 0;
  /** Most lines of a log are the same few steps. */
  readonly #remembered = new Map<Bytes, Logged>();

  constructor(file: LogFile) {
    this.file = file;
  }

  /** What has been passed over, for a report. */
  get remarks(): { warnings: string[]; tally: TallyPart } {
    const { path } = this.file;
    return {
      warnings: [
        this.#otherLines > 0 && `${path}: passed over ${count(this.#otherLines, "line")} of other output.`,
        this.#cutLine !== undefined &&
          `${path}:${this.#cutLine}: the last line is cut off, as by a crash, and was passed over.`,
      ].filter((line) => line !== false),
      tally: this.#idleStarts > 0 && unclaimed(`${count(this.#idleStarts, "start")} in ${path} that no step follows`),
    };
  }

  #broken(line: number, error: unknown): HarnessError {
    return this.file.problem(
      line,
      `${(error as Error).message}. A record is missing here, so mend the line, or cut the log off before it.`,
    );
  }

  #need(line: number, method: string, holds: boolean, what: string): void {
    if (!holds) throw this.file.problem(line, `${method} needs ${what}. docs/recording.md has the format.`);
  }

  viewsAt(line: number, bytes: Bytes): JsonObject {
    let result: Json | undefined;
    try {
      result = (parseLoosely(decoded(bytes)) as JsonObject).result;
    } catch (error) {
      throw this.#broken(line, error);
    }
    this.#need(line, "checkpoint", checkpointResult(result), 'the result {"views": {"<channel>": …}}');
    return (result as JsonObject).views as JsonObject;
  }

  #requestOf(line: number, text: string): Logged | "other" | undefined {
    let parsed: ReturnType<typeof parseSendable>;
    try {
      parsed = parseSendable(text);
    } catch (error) {
      throw this.#broken(line, error);
    }
    const {
      method,
      params = {},
      result: written,
      error,
    } = parsed.value as { method?: Json; params?: JsonObject; result?: Json; error?: Json };
    if (typeof method !== "string") return "other";
    const need = (holds: boolean, what: string): void => this.#need(line, method, holds, what);
    if (method === "checkpoint") return written === undefined ? undefined : { kind: "views", bytes: "" };
    if (["initialize", "save", "notes", "screenshot"].includes(method)) return undefined;
    const hint = MOVING.includes(method) ? undefined : didYouMean(method, [...MOVING, "checkpoint"]);
    if (hint) throw this.file.problem(line, `"${method}" is no method, so a step may be missing here.${hint}`);
    if (hint === "") return "other";
    need(isObject(params), '"params" that are an object');
    // A result is never sent, so it is read as a view is.
    const result = /\d{16}/.test(text) ? (parseLoosely(text) as JsonObject).result : written;
    need(result === undefined || outcome(result), 'the result null, {"ok": true} or {"ok": false, "reason": "…"}');
    const isInParams =
      parsed.unsendable && JSON.stringify(params).includes(parsed.unsendable.split(" ").at(-1) as string);
    const common = {
      outcome: (result === null ? { ok: true } : result) as Outcome | undefined,
      error: error ? clip(JSON.stringify(error), 100) : undefined,
      unsendable: isInParams ? parsed.unsendable : undefined,
    };
    const { options = {}, data, name = "", op, args = {}, dt, times = 1, input } = params;
    if (method === "command") {
      need(typeof op === "string" && op !== "" && isObject(args), 'an "op", and "args" that are an object');
      return { ...common, kind: "command", op: op as string, args: args as JsonObject };
    }
    if (method === "tick") {
      need(
        (typeof dt === "number" || (typeof dt === "string" && dt === parsed.unsendable)) &&
          Number.isSafeInteger(times) &&
          Number(times) > 0,
        'a "dt" that is a number, and "times" that is a whole number above 0',
      );
      return { ...common, kind: "tick", dt: Number(dt), times: times as number, input };
    }
    need(
      isObject(options) && (method === "newGame" || saveResult({ data })),
      `"options" that are an object${method === "load" ? ', and "data" in base64' : ""}`,
    );
    const save = method === "load" ? { name: String(name), data: data as string } : undefined;
    return { ...common, kind: "start", options: options as JsonObject, save };
  }

  /** What a line holds. Other output may stand before a record on its line. */
  read({ bytes: whole, line, isUnended }: LogRecord): Logged | undefined {
    if (whole.length < 1000) {
      const known = this.#remembered.get(whole);
      if (known) return known;
    }
    if (!isUnended && USUAL_VIEWS.test(whole) && whole.endsWith("}")) return { kind: "views", bytes: whole };
    const start = whole.search(/^\s*\{\s*("|$)|\{\s*"(method|jsonrpc|id|params)"\s*:/);
    const bytes = whole.slice(start);
    const isRecord = start === 0 || (start > 0 && bytes.includes('"method"'));
    const open = isRecord && isUnended ? openAtEnd(bytes) : 0;
    // A recorder writes a call before it makes it, and closes the line once the call returns.
    const neverReturned = open === 1 && /"params"\s*:\s*\{/.test(bytes) && bytes.endsWith("}");
    if (open > 0 && !neverReturned) {
      this.#cutLine = line;
      return undefined;
    }
    const closed = neverReturned ? `${bytes}}` : bytes;
    const logged = isRecord ? this.#requestOf(line, decoded(closed)) : "other";
    if (logged === "other" || start > 0) this.#otherLines++;
    if (logged === "other") return undefined;
    if (logged?.kind === "views") return { kind: "views", bytes: closed };
    if (this.#remembered.size >= MAX_REMEMBERED) this.#remembered.clear();
    // A slice would keep its whole block alive.
    if (logged && start === 0 && whole.length < 1000) this.#remembered.set(structuredClone(whole), logged);
    return logged;
  }

  /**
   * One game, from its start on, a block's worth at a time. Where a log has several, `game` counts from 1. A start that
   * is refused, or that another follows before any step, as in a menu, begins no game. `from` is a place inside the game.
   */
  async *game(game?: number, from?: LogPlace): AsyncGenerator<Played[]> {
    const { file } = this;
    const wanted = game ?? 1;
    let [games, opening] = [from ? wanted : 0, [] as Played[]];
    [this.#otherLines, this.#cutLine, this.#idleStarts] = [0, undefined, 0];
    for await (const records of file.records(from ?? TOP)) {
      const batch: Played[] = [];
      for (const record of records) {
        const what = this.read(record);
        if (!what) continue;
        const played = { line: record.line, what };
        if (what.kind === "start") {
          if (what.outcome?.ok === false || opening.length > 0) this.#idleStarts++;
          if (what.outcome?.ok !== false) opening = [played];
        } else if (opening.length === 0) {
          if (games === 0)
            throw file.problem(
              played.line,
              "the log has no newGame or load before this, so its game cannot be replayed.",
            );
          if (games === wanted) batch.push(played);
        } else if (what.kind === "views") opening.push(played);
        else {
          if (++games > 1 && game === undefined)
            throw file.problem(
              (opening[0] as Played).line,
              "a second game starts here. Name one with --game 1, --game 2 and so on.",
            );
          if (games > wanted) return yield batch;
          if (games === wanted) batch.push(...opening, played);
          opening = [];
        }
      }
      yield batch;
    }
    if (games === 0 && wanted === 1 && opening.length > 0) return yield opening;
    if (opening.length > 0) this.#idleStarts++;
    if (games < wanted)
      throw new HarnessError(
        games > 0
          ? `${file.path} has ${count(games, "game")}, so there is no game ${game}.`
          : `${file.path} is no play log: no line is a newGame or a load. For a log of bare inputs, give --dt and --start.`,
      );
  }

  /** Every line is a step, since nothing tells a step from other output. */
  async *bareInputs({ dt, options }: BareInputs): AsyncGenerator<Played[]> {
    const { file } = this;
    const stepOf = ({ bytes, line, isUnended }: LogRecord): Played[] => {
      if (isUnended && openAtEnd(bytes) > 0) {
        this.#cutLine = line;
        return [];
      }
      let parsed: ReturnType<typeof parseSendable>;
      try {
        parsed = parseSendable(decoded(bytes));
      } catch {
        const shown = clip(decoded(bytes).trim(), 40);
        throw file.problem(
          line,
          `${shown} is no JSON, and each line of bare inputs is one step. If it is a step, write it as ${JSON.stringify(shown)}, and the others likewise. If it is other output, remove it.`,
        );
      }
      const { value: input, unsendable } = parsed;
      if (isObject(input) && typeof input.method === "string" && "params" in input)
        throw file.problem(line, "this is a request, so the log is a play log. Leave --dt and --start out.");
      return [{ line, what: { kind: "tick", dt, times: 1, input, unsendable } }];
    };
    yield [{ line: 1, what: { kind: "start", options } }];
    let steps = 0;
    for await (const records of file.records()) {
      const batch = records.flatMap(stepOf);
      steps += batch.length;
      yield batch;
    }
    if (steps === 0) throw new HarnessError(`${file.path} has no step, so there is nothing to import.`);
  }
}

/** How far a game has come: its ticks, and its other steps since the last of them. */
export class PlayClock {
  tick = 0;
  commands = 0;

  advance(what: Logged): void {
    if (what.kind === "tick" && what.outcome?.ok !== false) {
      this.tick += what.times;
      this.commands = 0;
    } else if (what.kind === "tick" || what.kind === "command") this.commands++;
  }
}
