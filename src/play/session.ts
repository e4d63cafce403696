import { availableParallelism } from "node:os";
import type { EnginePool } from "../engines/engine-pool.js";
import { EnginePools } from "../engines/engine-pools.js";
import { engineSpec } from "../engines/engine-specs.js";
import { Repository } from "../engines/repository.js";
import { asRevision, revisionSpec } from "../engines/revisions.js";
import type { EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import type { CompareOptions, Observed, Progress } from "../model/options.js";
import type { TallyPart } from "../model/tally.js";
import { Trace } from "../rpc/trace.js";
import { type Lock, readLock, refuseConflicts } from "../suite/lock.js";
import { reasonOf } from "../suite/read-bytes.js";
import { readSuite, type Suite } from "../suite/suite.js";
import { checkLabels } from "./check-labels.js";
import { type Engine, type LiveEngine, liveEngine } from "./engine.js";
import type { PlayOptions } from "./player.js";
import type { Viewing } from "./viewing.js";

export interface SessionOptions extends CompareOptions, Observed {
  /** Builds and processes that outlive this run. By default it has its own. */
  pools?: EnginePools;
  /** Whether to follow each fault's root field over its checkpoints, which only a saved report shows. */
  drift?: boolean;
  /** The ids of scenarios to play before the others. */
  first?: ReadonlySet<string>;
  /** Is asked as the command ends, for what the caller knows that it has missed. */
  lastGaps?: () => TallyPart;
}

/** What a command reads before it starts. A command that needs no lock is not held up by a bad one. */
export interface Needs {
  lock: boolean;
  /** Whether it can do with a lock that a merge has left in conflict. */
  pinsAnew?: boolean;
  check?: (suite: Suite, lock: Lock) => void;
}

function checkOptions({ jobs, timeout, shard, every }: SessionOptions): void {
  if (every !== undefined && !(Number.isInteger(every) && every > 0))
    throw new HarnessError("--every takes a whole number above 0.");
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs > 0))
    throw new HarnessError("--jobs takes a whole number above 0.");
  if (timeout !== undefined && !(timeout > 0 && Number.isFinite(timeout)))
    throw new HarnessError("--timeout takes seconds above 0.");
  if (
    shard &&
    !(Number.isInteger(shard.index) && Number.isInteger(shard.count) && shard.index > 0 && shard.index <= shard.count)
  ) {
    throw new HarnessError("--shard takes i/n with i from 1 to n, as in --shard 2/4.");
  }
}

function openTrace(path: string, stop: (reason: HarnessError) => void): Trace {
  const unwritable = (error: unknown): HarnessError =>
    new HarnessError(`--trace ${path} cannot be written: ${reasonOf(error)}. Name another file, or leave --trace out.`);
  try {
    return new Trace(path, (error) => stop(unwritable(error)));
  } catch (error) {
    throw unwritable(error);
  }
}

/** One command's suite, and the engines that it is played on. Whatever happens, no play goes on once `Session.run` settles. */
export class Session {
  readonly options: SessionOptions;
  readonly suite: Suite;
  readonly lock: Lock;
  /** What every play of this run has in common. */
  readonly playing: PlayOptions;
  /** The pools that this run has asked for. */
  readonly usedPools = new Set<EnginePool>();
  readonly #specs = new Map<string, EngineSpec>();
  readonly #otherPools = new Set<EnginePool>();
  readonly #stop = new AbortController();
  readonly #pools: EnginePools;

  private constructor(options: SessionOptions, suite: Suite, lock: Lock) {
    this.options = options;
    this.suite = suite;
    this.lock = lock;
    this.#pools = options.pools ?? new EnginePools();
    this.playing = {
      signal: this.#stop.signal,
      trace: options.trace === undefined ? undefined : openTrace(options.trace, (reason) => this.#abort(reason)),
      viewing: { rules: suite.config.channels, seenChannels: new Set(), matched: new Set(), blank: new Map() },
    };
  }

  /** Reads and checks the whole suite first. */
  static async run<T>(options: SessionOptions, needs: Needs, work: (session: Session) => Promise<T>): Promise<T> {
    checkOptions(options);
    const suite = await readSuite(options.suite);
    suite.scenarios.forEach(checkLabels);
    const lock = needs.lock
      ? readLock(suite.folder, suite.config)
      : { single: false, entries: new Map(), conflicted: [] };
    if (!needs.pinsAnew) refuseConflicts(suite.folder, lock);
    needs.check?.(suite, lock);
    suite.folder.problems.throwIfAny();
    options.signal?.throwIfAborted();
    const session = new Session(options, suite, lock);
    const abort = (): Promise<void> => session.#abort(options.signal?.reason);
    options.signal?.addEventListener("abort", abort);
    try {
      const result = await work(session);
      await session.closeEngines();
      if (session.#stop.signal.reason instanceof HarnessError) throw session.#stop.signal.reason;
      return result;
    } finally {
      options.signal?.removeEventListener("abort", abort);
      await session.#abort(new Error("The command has ended."));
      session.playing.trace?.close();
    }
  }

  get viewing(): Viewing {
    return this.playing.viewing;
  }

  async #abort(reason: unknown): Promise<void> {
    this.#stop.abort(reason);
    await Promise.all([...this.usedPools, ...this.#otherPools].map((pool) => pool.kill()));
  }

  /** Only as a process exits does it show that it has nothing more to say. */
  async closeEngines(): Promise<void> {
    await Promise.all([...this.usedPools, ...this.#otherPools].map((pool) => pool.close()));
  }

  progress(progress: Progress): void {
    this.options.onProgress?.(progress);
  }

  /** Nothing is built or started until it is needed. What an engine that is not `judged` does as it exits is no finding. */
  engineOf(spec: EngineSpec, { judged = true } = {}): LiveEngine {
    const pool = this.#pools.of(spec);
    (judged ? this.usedPools : this.#otherPools).add(pool);
    return liveEngine(pool, this.playing);
  }

  #specOf(typed: string): EngineSpec {
    const [{ config, folder }, { timeout }] = [this.suite, this.options];
    const { name, revision } = asRevision(typed, config) ?? {};
    if (name === undefined || revision === undefined) return engineSpec(typed, config, folder.root, timeout);
    const repository = Repository.neededFor(`--engine ${typed}`, folder.root);
    return revisionSpec(repository, {
      name,
      shownName: typed,
      commit: repository.commitOf(revision),
      timeout,
      with: this.options.with,
    });
  }

  /** An engine by its name, by that and a revision, or by its command line. */
  engine(typed: string): LiveEngine {
    const spec = this.#specs.get(typed) ?? this.#specOf(typed);
    this.#specs.set(typed, spec);
    return this.engineOf(spec);
  }

  async build({ name, pool }: LiveEngine): Promise<void> {
    if (pool.needsBuild) this.progress({ kind: "note", text: `building ${name}` });
    await pool.build(this.playing.signal);
  }

  /** The engines, built. Builds may share a folder or a cache, so they run one after another. */
  async engines(names: readonly string[]): Promise<LiveEngine[]> {
    const engines = names.map((name) => this.engine(name));
    for (const engine of engines) await this.build(engine);
    return engines;
  }

  /** How many scenarios may be played at once, when each takes a process from every one of `engines`. */
  jobs(engines: readonly (Engine | undefined)[]): number {
    const pools = engines.flatMap((engine) => engine?.pool ?? []);
    const uses = (pool: EnginePool): number => pools.filter((other) => other === pool).length;
    const limits = pools.map((pool) => Math.floor((pool.spec.jobs ?? Number.POSITIVE_INFINITY) / uses(pool)));
    return Math.max(1, Math.min(this.options.jobs ?? availableParallelism(), ...limits));
  }
}
