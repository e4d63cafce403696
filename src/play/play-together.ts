import type { AnyCheckpoint } from "../compare/compare-checkpoints.js";
import type { ObservedOutcome } from "../model/observation.js";
import type { Plan } from "../model/step.js";
import type { Engine, Seen } from "./engine.js";
import type { PlayOptions } from "./player.js";

export interface ComparedEngines {
  expected?: Engine;
  actual: Engine;
  /** It is never judged, and only says which of the other two stands alone. */
  third?: Engine;
}

/** The two engines that are judged. */
export type Role = "expected" | "actual";
export const ROLES: Role[] = ["expected", "actual"];

/** What one engine showed up to the next thing to compare. With no `next`, it has ended. */
export interface UpToNext {
  next?: AnyCheckpoint | ObservedOutcome;
  before: Seen[];
}

/** The same stretch of a plan, on each engine. */
export type SideBySide = { actual: UpToNext } & Partial<Record<keyof ComparedEngines, UpToNext>>;

type Stream = AsyncGenerator<Seen>;

async function advance(stream: Stream, withOutcomes: boolean): Promise<UpToNext> {
  const before: Seen[] = [];
  for (;;) {
    const { done, value } = await stream.next();
    if (done) return { before };
    if (value.kind === "checkpoint" || value.kind === "pinned" || (withOutcomes && value.kind === "outcome"))
      return { next: value, before };
    before.push(value);
  }
}

async function playedToTheEnd(stream: Stream): Promise<Stream> {
  const all: Seen[] = [];
  for await (const seen of stream) all.push(seen);
  return (async function* () {
    yield* all;
  })();
}

/** Plays a plan on all the engines at once, one comparable observation at a time, until one of the two that count ends. */
export async function* playTogether(
  engines: ComparedEngines,
  plan: () => Plan,
  options?: Partial<PlayOptions>,
): AsyncGenerator<SideBySide> {
  const playing = (["expected", "third", "actual"] as const).flatMap((role) =>
    engines[role] ? { role, engine: engines[role] } : [],
  );
  const withOutcomes = engines.expected?.pool !== undefined;
  const roles = playing.map(({ role }) => role);
  const streams: Stream[] = [];
  try {
    for (const [index, { engine }] of playing.entries()) {
      const stream = engine.play(plan(), options);
      // An engine that may not run twice at once takes its turns one after the other.
      const sharers = playing.slice(index).filter((other) => other.engine.pool?.spec.name === engine.pool?.spec.name);
      streams.push(
        sharers.length > (engine.pool?.spec.jobs ?? Number.POSITIVE_INFINITY) ? await playedToTheEnd(stream) : stream,
      );
    }
    for (;;) {
      const together = {} as SideBySide;
      // A lock never keeps an engine waiting, and Promise.all costs a tenth of the time of a small checkpoint.
      if (!withOutcomes)
        for (let i = 0; i < roles.length; i++) together[roles[i] as Role] = await advance(streams[i] as Stream, false);
      else {
        const shown = await Promise.all(streams.map((stream) => advance(stream, true)));
        for (const [index, role] of roles.entries()) together[role] = shown[index] as UpToNext;
      }
      yield together;
      if (!together.actual.next || (together.expected?.next === undefined && withOutcomes)) return;
    }
  } finally {
    await Promise.allSettled(streams.map((stream) => stream.return(undefined)));
  }
}
