import { toPointer } from "../json/pointer.js";
import type { Failure } from "../model/observation.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { type Engine, tapped } from "./engine.js";

/** The same engine, which also fails where a view does not fit schema.json: once for each channel. */
export function checkingViews<E extends Engine>(engine: E, schema: EngineSchema | undefined): E {
  const checks = new Map(schema?.views);
  if (checks.size === 0) return engine;
  return tapped(engine, (seen) => {
    if (seen.kind !== "checkpoint") return undefined;
    return [...checks].flatMap(([channel, check]): Failure[] => {
      const view = seen.values().raw.get(channel);
      const [violation] = view === undefined ? [] : check(view, "the view");
      if (!violation) return [];
      checks.delete(channel);
      const message = `${toPointer([channel, ...violation.path])} does not fit schema.json at ${seen.label}: ${violation.message.replace(/\.$/, "")}`;
      const step = { kind: "look", purpose: "checkpoint", label: seen.label, at: seen.at } as const;
      return [{ kind: "failure", finding: "protocol", at: seen.at, fatal: false, channel, message, step }];
    });
  });
}
