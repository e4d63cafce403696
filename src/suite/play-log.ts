import { isObject, type Json, type JsonObject } from "../json/json.js";
import { HarnessError } from "../model/harness-error.js";
import type { Outcome } from "../model/observation.js";
import { checkpointResult, outcome, saveResult } from "../model/validators.js";
import { count } from "../model/words.js";
import type { LogFile, LogLine } from "./log-file.js";

/** A line of a play log: something that was asked of the game, and what came of it if the writer had that. */
export type Played = { line: number; outcome?: Outcome } & (
  | { kind: "start"; options: JsonObject; save?: { name: string; data: string } }
  | { kind: "command"; op: string; args: JsonObject }
  | { kind: "tick"; dt: number; times: number; input?: Json }
  | { kind: "views"; views: JsonObject }
);

/** How to read a log in which each line is only one step's input. */
export interface BareInputs {
  dt: number;
  options: JsonObject;
}

export const isRequest = (value: Json): value is JsonObject => isObject(value) && typeof value.method === "string";

function playedOf(log: LogFile, { number: line, value }: LogLine): Played | undefined {
  const { method, params = {}, result } = value as { method: string; params?: JsonObject; result?: Json };
  const need = (holds: boolean, what: string): void => {
    if (!holds) throw log.problem(line, `${method} needs ${what}. docs/recording.md has the format.`);
  };
  need(isObject(params), '"params" that are an object');
  if (method === "checkpoint") {
    need(result === undefined || checkpointResult(result), 'the result {"views": {"<channel>": …}}');
    return result === undefined
      ? undefined
      : { kind: "views", line, views: (result as JsonObject).views as JsonObject };
  }
  if (!["newGame", "load", "command", "tick"].includes(method)) {
    if (!["initialize", "save", "notes", "screenshot"].includes(method)) log.passOver();
    return undefined;
  }
  need(result === undefined || outcome(result), 'the result null, {"ok": true} or {"ok": false, "reason": "…"}');
  const common = { line, outcome: result === null ? { ok: true } : result } as Pick<Played, "line" | "outcome">;
  const { options = {}, data, name = "", op, args = {}, dt, times = 1, input } = params;
  if (method === "command") {
    need(typeof op === "string" && op !== "" && isObject(args), 'an "op", and "args" that are an object');
    return { ...common, kind: "command", op: op as string, args: args as JsonObject };
  }
  if (method === "tick") {
    need(
      typeof dt === "number" && dt > 0 && Number.isSafeInteger(times) && Number(times) > 0,
      'a "dt" above 0, and "times" that is a whole number above 0',
    );
    return { ...common, kind: "tick", dt: dt as number, times: times as number, input };
  }
  need(
    isObject(options) && (method === "newGame" || saveResult({ data })),
    `"options" that are an object${method === "load" ? ', and "data" in base64' : ""}`,
  );
  return {
    ...common,
    kind: "start",
    options: options as JsonObject,
    save: method === "load" ? { name: String(name), data: data as string } : undefined,
  };
}

/**
 * One game of a play log, from its start on. Where a log has several, `game` counts from 1. A start that is refused, or
 * that another follows before any step, as in a menu, begins no game.
 */
export async function* readPlayLog(log: LogFile, game?: number): AsyncGenerator<Played> {
  let [games, opening] = [0, [] as Played[]];
  for await (const line of log.lines()) {
    const played = isRequest(line.value) ? playedOf(log, line) : void log.passOver();
    if (!played || (played.kind === "start" && played.outcome?.ok === false)) continue;
    if (played.kind === "start") opening = [played];
    else if (games === 0 && opening.length === 0)
      throw log.problem(played.line, "the log has no newGame or load before this, so its game cannot be replayed.");
    else if (played.kind === "views" && opening.length > 0) opening.push(played);
    else {
      const [start] = opening;
      if (start && ++games > 1 && game === undefined)
        throw log.problem(start.line, "a second game starts here. Name one with --game 1, --game 2 and so on.");
      if (games > (game ?? 1)) return;
      if (games === (game ?? 1)) yield* [...opening, played];
      opening = [];
    }
  }
  if (games === 0 && (game ?? 1) === 1 && opening.length > 0) yield* opening;
  else if (games < (game ?? 1))
    throw new HarnessError(
      games > 0
        ? `${log.path} has ${count(games, "game")}, so there is no game ${game}.`
        : `${log.path} is no play log: no line is a newGame or a load. For a log of bare inputs, give --dt and --start.`,
    );
}

export async function* readBareInputs(log: LogFile, { dt, options }: BareInputs): AsyncGenerator<Played> {
  yield { kind: "start", line: 1, options };
  for await (const { number, value } of log.lines()) {
    if (isRequest(value) && "params" in value)
      throw log.problem(number, "this is a request, so the log is a play log. Leave --dt and --start out.");
    yield { kind: "tick", line: number, dt, times: 1, input: value };
  }
}
