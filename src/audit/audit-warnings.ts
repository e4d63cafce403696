import { isObject, type Json } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import type { Views } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import { listSome } from "../model/words.js";
import type { EngineSchema } from "../suite/engine-schema.js";

const VARIES = Symbol("varies");
const MAX_FIELDS = 100_000;

/** Which fields of the views have only ever had one value. An array's items count as one field. */
export class StillFields {
  readonly #values = new Map<string, Json | typeof VARIES>();

  #note(path: string, value: Json): void {
    const isEmpty = typeof value === "object" && Object.keys(value ?? {}).length === 0;
    const leaf = typeof value !== "object" || value === null ? value : isEmpty ? "(empty)" : VARIES;
    const earlier = this.#values.get(path);
    if (earlier !== undefined || this.#values.size < MAX_FIELDS)
      this.#values.set(path, earlier === undefined || earlier === leaf ? leaf : VARIES);
    if (Array.isArray(value)) for (const item of value) this.#note(`${path}/*`, item);
    else if (isObject(value))
      for (const [key, member] of Object.entries(value)) this.#note(path + toPointer([key]), member);
  }

  add(views: Views): void {
    for (const [channel, view] of views) this.#note(`/${channel}`, view);
  }

  get warnings(): string[] {
    const still = [...this.#values].filter(([, value]) => value !== VARIES).map(([path]) => path);
    return still.length > 0 ? [`These view fields never change: ${listSome(still.sort(), 100)}.`] : [];
  }
}

/** What the scenarios never ask of the engine's ops. */
export function opWarnings(scenarios: readonly Scenario[], schema: EngineSchema | undefined): string[] {
  const [accepted, refused] = [new Set<string>(), new Set<string>()];
  const warnings: string[] = [];
  for (const { start, commands, source } of scenarios) {
    for (const [index, step] of [start, ...commands].entries()) {
      const refusal = "refusal" in step ? step.refusal : undefined;
      if ("op" in step) (refusal ? refused : accepted).add(step.op);
      if (refusal && refusal.reason === undefined)
        warnings.push(`${source(index - 1)}: this refusal has no "reason", so a refusal for any reason passes.`);
    }
  }
  const ops = [...new Set([...(schema?.ops?.keys() ?? []), ...accepted, ...refused])].sort();
  for (const [seen, word] of [
    [accepted, "accepted"],
    [refused, "refused"],
  ] as const) {
    const never = ops.filter((op) => !seen.has(op));
    if (never.length > 0) warnings.push(`These ops are never ${word}: ${listSome(never, 100)}.`);
  }
  return warnings;
}
