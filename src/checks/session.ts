import { availableParallelism } from "node:os";
import { EnginePool } from "../engines/engine-pool.js";
import { engineSpec } from "../engines/engine-specs.js";
import { HarnessError } from "../model/harness-error.js";
import { ENGINE_LOG, type Report } from "../model/report.js";
import { didYouMean, listSome } from "../model/words.js";
import { checkLabels } from "../play/check-labels.js";
import type { Viewing } from "../play/viewer.js";
import { Trace } from "../rpc/trace.js";
import { type Lock, readLock } from "../suite/lock.js";
import { reasonOf } from "../suite/read-bytes.js";
import { readSuite, type Suite } from "../suite/suite.js";
import { shellWord } from "../transport/platform.js";
import { conclude } from "./conclude.js";
import type { CompareOptions, Observed, Progress } from "./options.js";

export type SessionOptions = CompareOptions & Observed;

function checkOptions({ jobs, timeout, shard }: SessionOptions): void {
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

/** yargs would read `help` as a call for help, and `-x` as a flag. A scenario's path names it as well as its id. */
const asArgument = (id: string): string => (id === "help" || id.startsWith("-") ? `scenarios/${id}.json` : id);

/** One command's suite and engines. Whatever happens, no process is left when `Session.run` settles. */
export class Session {
  readonly options: SessionOptions;
  readonly suite: Suite;
  readonly lock: Lock;
  readonly viewing: Viewing;
  readonly #stop = new AbortController();
  readonly #pools = new Map<string, EnginePool>();
  readonly #trace: Trace | undefined;

  private constructor(options: SessionOptions, suite: Suite, lock: Lock) {
    this.options = options;
    this.suite = suite;
    this.lock = lock;
    this.viewing = { rules: suite.config.channels, seenChannels: new Set(), matched: new Set(), blank: new Map() };
    this.#trace = options.trace === undefined ? undefined : openTrace(options.trace, (reason) => this.#abort(reason));
  }

  /** Reads and checks the whole suite first. A command that needs no lock is not held up by a bad one. */
  static async run<T>(
    options: SessionOptions,
    needs: { lock: boolean; check?: (suite: Suite, lock: Lock) => void },
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    checkOptions(options);
    const suite = await readSuite(options.suite);
    suite.scenarios.forEach(checkLabels);
    const lock = needs.lock ? readLock(suite.folder, suite.config) : { single: false, entries: new Map() };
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
      session.#trace?.close();
    }
  }

  async #abort(reason: unknown): Promise<void> {
    this.#stop.abort(reason);
    await Promise.all([...this.#pools.values()].map((pool) => pool.kill()));
  }

  async closeEngines(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.close()));
  }

  /** Ends the engines, and adds to the report what they did after their last reply. */
  async takeLastWords(report: Pick<Report, "findings" | "warnings">): Promise<void> {
    await this.closeEngines();
    for (const { spec, lateFaults } of this.#pools.values()) {
      for (const { fault, log } of lateFaults.values()) {
        const message = `after its last reply, the engine ${fault.message}`;
        if (fault.kind !== "crash")
          report.findings.push({ scenario: "*", engine: spec.name, kind: "protocol", message, [ENGINE_LOG]: log });
        else
          report.warnings.push(
            `${spec.name}: ${message}. That may be a sign of damaged memory; --trace FILE shows its output.`,
          );
      }
      lateFaults.clear();
    }
  }

  /** Ends the engines, and concludes the report with all that they have shown. */
  async finish(report: Report): Promise<Report> {
    await this.takeLastWords(report);
    const answered = [...this.#pools.values()].filter((pool) => pool.answered);
    for (const { name, channels = [] } of answered.map(({ spec }) => spec)) {
      const seen = [...this.viewing.seenChannels];
      for (const channel of seen.length > 0 && !report.shard ? channels.filter((one) => !seen.includes(one)) : [])
        report.warnings.push(
          `harness.json: "${channel}" in the "channels" of ${name} matched nothing.${didYouMean(channel, seen)}`,
        );
    }
    const engines = answered.map(({ spec, info }) => [
      spec.name,
      info ? `${info.name} ${info.version}` : "an engine with no name",
    ]);
    // `run` has the whole lock to tell by, and has done so.
    const blank =
      report.command === "run" || this.viewing.blank.size === 0 ? undefined : Object.fromEntries(this.viewing.blank);
    return conclude({
      ...report,
      blank,
      shard: report.shard && { ...report.shard, engines: Object.fromEntries(engines) },
    });
  }

  progress(progress: Progress): void {
    this.options.onProgress?.(progress);
  }

  /** An engine by its name or command line. Nothing is built or started until it is needed. */
  engine(typed: string): EnginePool {
    const { config, folder } = this.suite;
    const pool =
      this.#pools.get(typed) ??
      new EnginePool(engineSpec(typed, config, folder.root, this.options.timeout), this.#stop.signal, this.#trace);
    this.#pools.set(typed, pool);
    return pool;
  }

  /** The engines, built. Builds may share a folder or a cache, so they run one after another. */
  async engines(names: readonly string[]): Promise<EnginePool[]> {
    const pools = names.map((name) => this.engine(name));
    for (const pool of new Set(pools)) {
      if (pool.spec.build) this.progress({ kind: "note", text: `building ${pool.spec.name}` });
      await pool.build();
    }
    return pools;
  }

  get typedEngines(): string[] {
    return [this.options.engine ?? []].flat();
  }

  #noEngine(): HarnessError {
    const names = [...this.suite.config.engines.keys()];
    if (names.length > 0)
      return new HarnessError(`Which engine? Give --engine (${listSome(names)}), or set "reference" in harness.json.`);
    return new HarnessError(
      'There is no engine. Give --engine with a path or a command line, or list "engines" in harness.json.',
    );
  }

  /** Those of `--engine`, else all of harness.json. */
  get everyEngine(): string[] {
    const names = this.typedEngines.length > 0 ? this.typedEngines : this.suite.config.engines.keys();
    const distinct = [...new Set(names)];
    if (distinct.length === 0) throw this.#noEngine();
    return distinct;
  }

  /** That of `--engine`, else the reference, else the only one in harness.json. */
  get mainEngine(): string | undefined {
    const { reference, engines } = this.suite.config;
    if (this.typedEngines.length > 1) throw new HarnessError("This command takes one --engine.");
    return this.typedEngines[0] ?? reference ?? (engines.size === 1 ? [...engines.keys()][0] : undefined);
  }

  async oneEngine(): Promise<EnginePool> {
    if (this.mainEngine === undefined) throw this.#noEngine();
    return (await this.engines([this.mainEngine]))[0] as EnginePool;
  }

  /** How many scenarios may be played at once, when each takes a process from every one of `pools`. */
  jobs(pools: readonly EnginePool[]): number {
    const uses = (pool: EnginePool): number => pools.filter((other) => other === pool).length;
    const limits = pools.map((pool) => Math.floor((pool.spec.jobs ?? Number.POSITIVE_INFINITY) / uses(pool)));
    return Math.max(1, Math.min(this.options.jobs ?? availableParallelism(), ...limits));
  }

  /** A command for the user to type, with the flags of this one that it needs. */
  commandLine(words: readonly string[], engines: readonly string[]): string {
    const { suite, timeout } = this.options;
    const flags = engines.flatMap((engine) => (engine.startsWith("-") ? `--engine=${engine}` : ["--engine", engine]));
    if (suite !== undefined) flags.push("--suite", suite);
    if (timeout !== undefined) flags.push("--timeout", String(timeout));
    return ["harness", ...words.map(asArgument), ...flags].map(shellWord).join(" ");
  }
}
