import { isUtf8 } from "node:buffer";
import type { Json, JsonObject } from "../json/json.js";
import { LazyView } from "../json/lazy-view.js";
import { parseJson } from "../json/parse-json.js";
import { ruleOf } from "../model/channel-rules.js";
import type { Observation, Outcome } from "../model/observation.js";
import type { LookStep, RequestStep } from "../model/step.js";
import { checkpointResult } from "../model/validators.js";
import type { Engine } from "../play/engine.js";
import { Viewer, type ViewOptions } from "../play/viewer.js";
import type { LogRecord } from "./log-file.js";
import { Lookahead } from "./lookahead.js";
import { type Played, type PlayLog, replyIn } from "./play-log.js";

/** The next views of a log, if it has more, and the logged outcomes of the commands before them. */
async function nextViews(game: Lookahead<Played>): Promise<{ logged?: LogRecord; outcomes: Outcome[] }> {
  const outcomes: Outcome[] = [];
  for (;;) {
    if (game.needsFilling) await game.fill();
    const { line = 0, what } = game.take() ?? {};
    if (!what) return { outcomes };
    if (what.kind === "views") return { logged: { line, bytes: what.bytes }, outcomes };
    if (what.kind === "command" && what.outcome) outcomes.push(what.outcome);
  }
}

/** Views that an engine could have sent in the very same bytes are parsed once, for it and for the log. */
function lookAt(viewer: Viewer, step: LookStep, log: PlayLog, { line, bytes }: LogRecord): Observation[] {
  const reply = replyIn(bytes);
  const loose = (): { views: JsonObject } => ({ views: log.viewsAt(line, bytes) });
  const unparsed = new LazyView(reply, 0, loose);
  const known = viewer.knownDigests(unparsed);
  const checkpoint = known instanceof Map && viewer.lookWithoutParsing(step, unparsed, known, () => {});
  if (checkpoint) return [checkpoint];
  const strict = reply && soundResult(reply);
  return viewer.look(
    step,
    strict ? new LazyView(reply, 0, () => strict) : new LazyView(undefined, 0, loose),
  ) as Observation[];
}

/** Nothing, where an engine would be faulted for these bytes, or has more to say in them than its views. */
function soundResult(reply: Buffer): { views: JsonObject } | undefined {
  try {
    const result = isUtf8(reply) && parseJson(reply.toString());
    return checkpointResult(result) && Object.keys(result as object).length === 1
      ? (result as { views: JsonObject })
      : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A play log, standing in for the game that wrote it. The plan is that of the log's own scenario, with a look wherever
 * the log has views. One more look after the last finds those views again, and nothing on the streams.
 */
export function logAsEngine(
  name: string,
  log: PlayLog,
  read: () => AsyncGenerator<Played[]>,
  base: ViewOptions,
): Engine {
  return {
    name,
    async *play(plan, options) {
      const [game, viewer, commands] = [
        new Lookahead(read()),
        new Viewer({ ...base, ...options }, {}),
        [] as RequestStep[],
      ];
      let last: LogRecord | undefined;
      const drained = (channel: string, view: Json): Json =>
        !ruleOf(base.viewing.rules, channel).stream ? view : Array.isArray(view) ? [] : "";
      try {
        for (const step of plan) {
          if (step.kind === "request" && step.locked && step.method === "command") commands.push(step);
          else if (step.kind === "request" && step.locked) viewer.lockOutcome(step, { ok: true });
          if (step.kind !== "look") continue;
          const next = await nextViews(game);
          for (const [i, command] of commands.splice(0).entries())
            viewer.lockOutcome(command, next.outcomes[i] as Outcome);
          last = next.logged ?? last;
          if (next.logged) {
            yield* lookAt(viewer, step, log, next.logged);
            continue;
          }
          const views = Object.entries(last ? log.viewsAt(last.line, last.bytes) : {}).map(([channel, view]) => [
            channel,
            drained(channel, view),
          ]);
          yield* viewer.look(
            step,
            new LazyView(undefined, 0, () => ({ views: Object.fromEntries(views) })),
          ) as Observation[];
        }
      } finally {
        await game.close();
      }
    },
  };
}
