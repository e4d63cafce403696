import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { EnginePool } from "../engines/engine-pool.js";
import type { NoiseSource } from "../model/evidence.js";
import type { Plan } from "../model/step.js";
import type { Engine, LiveEngine, Seen } from "../play/engine.js";
import { playAlone } from "../play/play-alone.js";
import type { Session } from "../play/session.js";
import { withTemporaryFolder } from "../transport/temporary-folder.js";
import { ReachMeter } from "./reach.js";
import { Recorder, type Segment, type Window } from "./recorder.js";
import { type TracedEngine, traceEngine } from "./traced-engine.js";

/** What a play showed at one look or outcome, as a text that is equal where two plays agree. */
export interface Sign {
  move: number;
  text: string;
}

export interface Recording {
  segments: Segment[];
  signs: Sign[];
  bytes: number;
}

export function signOf(seen: Seen): Sign[] {
  if (seen.kind === "checkpoint") return [{ move: seen.at.move, text: JSON.stringify([...seen.digests].sort()) }];
  if (seen.kind === "outcome" && !seen.outcome.ok) return [{ move: seen.at.move, text: seen.outcome.reason }];
  return seen.kind === "failure" && seen.fatal ? [{ move: seen.at.move, text: seen.finding }] : [];
}

export async function signsOf(engine: Engine, plan: Plan): Promise<Sign[]> {
  const signs: Sign[] = [];
  await playAlone(engine, plan, (seen) => signs.push(...signOf(seen)));
  return signs;
}

/** The position of the first sign in which two plays differ. */
export function firstUnlike(a: readonly Sign[], b: readonly Sign[]): number | undefined {
  const index = (a.length > b.length ? a : b).findIndex((_, i) => a[i]?.text !== b[i]?.text);
  return index < 0 ? undefined : index;
}

export interface Recorded {
  window: Window;
  plan: Plan;
  pinned?: readonly NoiseSource[];
  /** A play of this name is recorded only once on each engine. */
  name?: string;
  /** How the engine is to play, if not plainly. */
  as?: (engine: LiveEngine) => Engine;
}

/** A command's traced copies, each made when it is first needed, and their plays. */
export class Tracer {
  readonly #session: Session;
  readonly folder: string;
  readonly #engines = new Map<EnginePool, Promise<TracedEngine>>();

  readonly #named = new Map<string, Recording>();

  private constructor(session: Session, folder: string) {
    this.#session = session;
    this.folder = folder;
  }

  /** The copies and their traces are removed when `work` ends. */
  static with<T>(session: Session, work: (tracer: Tracer) => Promise<T>): Promise<T> {
    return withTemporaryFolder((folder) => work(new Tracer(session, folder)).finally(() => session.closeEngines()));
  }

  of(plain: LiveEngine): Promise<TracedEngine> {
    const traced =
      this.#engines.get(plain.pool) ?? traceEngine(this.#session, plain, mkdtempSync(join(this.folder, "copy-")));
    this.#engines.set(plain.pool, traced);
    return traced;
  }

  async meterOf(plain: LiveEngine): Promise<ReachMeter> {
    return new ReachMeter(this.#session, await this.of(plain), this.folder);
  }

  /** The same copy, with no more time for a request than the engine itself has. */
  impatient(traced: TracedEngine): TracedEngine {
    const spec = { ...traced.engine.pool.spec, build: undefined, timeout: traced.plain.pool.spec.timeout };
    return { ...traced, engine: this.#session.engineOf(spec, { judged: false }) };
  }

  async record(
    traced: TracedEngine,
    { window, plan, pinned, name, as = (engine) => engine }: Recorded,
  ): Promise<Recording> {
    const key = JSON.stringify([traced.tree.copy, name]);
    const earlier = this.#named.get(key);
    if (earlier) return earlier;
    this.#session.progress({
      kind: "step",
      doing: `tracing ${traced.plain.name}`,
      done: 0,
      total: 1,
      alsoInPipe: true,
    });
    const recorder = new Recorder(traced, this.folder, window, pinned);
    const signs = await signsOf(as(recorder.engine), plan);
    const recording = { signs, segments: recorder.segments(), bytes: recorder.bytes };
    if (name !== undefined) this.#named.set(key, recording);
    return recording;
  }
}
