import type { Json, JsonObject } from "../json/json.js";
import { LazyView } from "../json/lazy-view.js";
import { ruleOf } from "../model/channel-rules.js";
import type { Observation, Outcome } from "../model/observation.js";
import type { RequestStep } from "../model/step.js";
import type { Engine } from "../play/engine.js";
import { Viewer, type ViewOptions } from "../play/viewer.js";
import { Lookahead } from "./lookahead.js";
import type { Played, PlayLog } from "./play-log.js";

/** The next views of a log, if it has more, and the logged outcomes of the commands before them. */
async function nextViews(log: PlayLog, game: Lookahead<Played>): Promise<{ views?: JsonObject; outcomes: Outcome[] }> {
  const outcomes: Outcome[] = [];
  for (;;) {
    if (game.needsFilling) await game.fill();
    const { line = 0, what } = game.take() ?? {};
    if (!what) return { outcomes };
    if (what.kind === "views") return { views: log.viewsAt(line, what.bytes), outcomes };
    if (what.kind === "command" && what.outcome) outcomes.push(what.outcome);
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
      let last: JsonObject = {};
      const drained = (channel: string, view: Json): Json =>
        !ruleOf(base.viewing.rules, channel).stream ? view : Array.isArray(view) ? [] : "";
      try {
        for (const step of plan) {
          if (step.kind === "request" && step.locked && step.method === "command") commands.push(step);
          else if (step.kind === "request" && step.locked) viewer.lockOutcome(step, { ok: true });
          if (step.kind !== "look") continue;
          const next = await nextViews(log, game);
          for (const [i, command] of commands.splice(0).entries())
            viewer.lockOutcome(command, next.outcomes[i] as Outcome);
          const views =
            next.views ??
            Object.fromEntries(Object.entries(last).map(([channel, view]) => [channel, drained(channel, view)]));
          last = views;
          yield* viewer.look(step, new LazyView(undefined, 0, () => ({ views }))) as Observation[];
        }
      } finally {
        await game.close();
      }
    },
  };
}
