import type { Json, JsonObject } from "../json/json.js";
import { LazyView } from "../json/lazy-view.js";
import { ruleOf } from "../model/channel-rules.js";
import type { Observation, Outcome } from "../model/observation.js";
import type { LookStep, RequestStep } from "../model/step.js";
import type { Played } from "../suite/play-log.js";
import type { Engine } from "./engine.js";
import { Viewer, type ViewOptions } from "./viewer.js";

/** Looks at views that a log holds, as a live engine's would be. */
export function lookAtLogged(viewer: Viewer, step: LookStep, views: JsonObject): Observation[] {
  return viewer.look(step, new LazyView(undefined, 0, () => ({ views }))) as Observation[];
}

/** The next views of a log, and the outcomes of the commands before them. */
async function nextViews(log: AsyncGenerator<Played>): Promise<{ views: JsonObject; outcomes: Outcome[] } | undefined> {
  const outcomes: Outcome[] = [];
  for (let next = await log.next(); !next.done; next = await log.next()) {
    if (next.value.kind === "views") return { views: next.value.views, outcomes };
    if (next.value.kind === "command") outcomes.push(next.value.outcome ?? { ok: true });
  }
  return undefined;
}

/**
 * A play log, standing in for the game that wrote it. The plan is that of the log's own scenario, with a look wherever
 * the log has views. One more look after the last finds those views again, and nothing on the streams.
 */
export function logAsEngine(name: string, read: () => AsyncGenerator<Played>, base: ViewOptions): Engine {
  return {
    name,
    async *play(plan, options) {
      const [log, viewer, commands] = [read(), new Viewer({ ...base, ...options }, {}), [] as RequestStep[]];
      let last: JsonObject = {};
      const drained = (channel: string, view: Json): Json =>
        !ruleOf(base.viewing.rules, channel).stream ? view : Array.isArray(view) ? [] : "";
      try {
        for (const step of plan) {
          if (step.kind === "request" && step.locked && step.method === "command") commands.push(step);
          else if (step.kind === "request" && step.locked) viewer.lockOutcome(step, { ok: true });
          if (step.kind !== "look") continue;
          const next = await nextViews(log);
          for (const [i, command] of commands.splice(0).entries())
            viewer.lockOutcome(command, next?.outcomes[i] ?? { ok: true });
          last =
            next?.views ??
            Object.fromEntries(Object.entries(last).map(([channel, view]) => [channel, drained(channel, view)]));
          yield* lookAtLogged(viewer, step, last);
        }
      } finally {
        await log.return(undefined);
      }
    },
  };
}
