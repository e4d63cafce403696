import type { Site } from "../source/instrument.js";
import { plainName } from "../source/outline.js";
import { Events, type Frame, shownValue } from "./events.js";
import type { Segment } from "./recorder.js";
import { inOneSpelling } from "./value-table.js";

const MAX_VALUES = 60;

export interface TracedCall {
  from: Site;
  values: { site: Site; value: string }[];
  /** How many more values it took. */
  omitted: number;
}

/** A function's calls in some steps, each as it ends. A closure's values count as those of the function around it. */
export function* callsIn(segments: readonly Segment[], sites: readonly Site[], name: string): Generator<TracedCall> {
  const own = new Set(sites.filter((site) => plainName(site.function ?? "") === plainName(name)));
  for (const segment of segments) {
    const open: { frame: Frame | undefined; call: TracedCall }[] = [];
    for (const events = new Events(segment, sites); events.next(); ) {
      const { kind, site, frame } = events;
      const top = open.at(-1);
      if (kind === "leave" && top?.frame && top.frame.depth > events.depth) yield open.pop()?.call as TracedCall;
      if (!own.has(site) || kind === "leave" || site.kind === "read") continue;
      // A generator or an async function has no call of its own in the trace.
      const begins = kind === "enter" ? !top || site.name === site.function : !top;
      if (begins)
        open.push({ frame, call: { from: frame?.caller ? frame.from : (sites[0] as Site), values: [], omitted: 0 } });
      const { call } = open.at(-1) as (typeof open)[number];
      if (kind !== "value") continue;
      if (call.values.length < MAX_VALUES || (site.kind === "result" && frame === top?.frame))
        call.values.push({ site, value: inOneSpelling(shownValue(events.value)) });
      else call.omitted++;
    }
    yield* open.reverse().map(({ call }) => call);
  }
}

/** Whether two calls were seen to differ: in their results, or in the values of a name that both have as often. */
export function callsDiffer(a: TracedCall, b: TracedCall): boolean {
  const byName = ({ values }: TracedCall): Map<string, string[]> => {
    const all = new Map<string, string[]>();
    for (const { site, value } of values.filter((one) => /^[^{?u]/.test(one.value) && one.site.kind !== "test")) {
      const key = site.kind === "result" ? "" : plainName(site.sets.join());
      all.set(key, [...(all.get(key) ?? []), value]);
    }
    return all;
  };
  const [theirs, ours] = [byName(a), byName(b)];
  return [...ours].some(
    ([key, values]) => theirs.get(key)?.length === values.length && String(theirs.get(key)) !== String(values),
  );
}
