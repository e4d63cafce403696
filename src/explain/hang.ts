import type { Inside } from "../model/evidence.js";
import type { LiveEngine } from "../play/engine.js";
import type { Stretch } from "../play/stretch.js";
import { planUpTo } from "../play/stretch.js";
import type { Site } from "../source/instrument.js";
import type { Suite } from "../suite/suite.js";
import { Events, type Moment, stackOf } from "../trace/events.js";
import { NoEvidence } from "../trace/no-evidence.js";
import type { Tracer } from "../trace/tracer.js";
import { Places } from "./shown-values.js";

/** So much of a step that never ends is traced, and its later half is taken for what goes round. */
const MAX_BYTES = 8_000_000;

/** Where an engine was when its time ran out: in a loop that kept turning, or at the last line that it ran. */
export async function explainHang(
  suite: Suite,
  tracer: Tracer,
  engine: LiveEngine,
  { scenario, from, to }: Stretch,
): Promise<Inside> {
  const traced = await tracer.of(engine);
  const window = { from: Math.max(0, from), to, withoutStart: to > 0, maxBytes: MAX_BYTES };
  const { segments, signs } = await tracer.record(tracer.impatient(traced), {
    window,
    plan: planUpTo(scenario, to, () => []),
  });
  const segment = segments.findLast(({ start, end }) => end > start);
  if (!segment || signs.at(-1)?.text !== "timeout") throw new NoEvidence("a traced copy does not hang in that step.");
  const all = new Events(segment, traced.sites);
  let last: Moment | undefined;
  while (all.next()) if (all.kind !== "leave") last = all.moment;
  // The loop is in the outermost call that has values to the end. Its condition, if it has one, comes first.
  const turning = new Map<Site, Moment>();
  for (const events = new Events(segment, traced.sites); all.wasCut && events.next(); ) {
    const site = events.kind === "enter" ? events.frame?.from : events.kind === "value" ? events.site : undefined;
    if (site?.id && events.time > all.time / 2 && !turning.has(site)) turning.set(site, { ...events.moment, site });
  }
  const moments = [...turning.values()].sort(
    (a, b) => (a.frame?.depth ?? 0) - (b.frame?.depth ?? 0) || a.site.line - b.site.line,
  );
  const blamed = all.wasCut
    ? moments.map(({ site }) => ({ site, why: "ran again and again, until the time ran out" }))
    : (last ? stackOf(last) : []).map((site, depth) => ({
        site,
        why: depth === 0 ? "is the last line that was seen to run" : "led there",
      }));
  const places = new Places(suite, engine);
  const distinct = [...new Map(blamed.map((one) => [`${one.site.path}:${one.site.line}`, one])).values()].slice(0, 10);
  return {
    suspects: await Promise.all(distinct.map(async ({ site, why }) => ({ ...(await places.line(site)), why }))),
  };
}
