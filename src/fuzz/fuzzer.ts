import { randomInt } from "node:crypto";
import { draftReport } from "../judge/draft-report.js";
import { HarnessError } from "../model/harness-error.js";
import type { Campaign, ReportOf } from "../model/report.js";
import type { Command, Scenario, Start } from "../model/scenario.js";
import { missingFeatures } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { planOf } from "../play/plan.js";
import { recordingOutcomes, spread } from "../play/plan-edits.js";
import type { Session, SessionOptions } from "../play/session.js";
import { LAWS } from "../selftest/laws.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { type Attempt, type Attempter, bare } from "./attempt.js";
import { Corpus, type CorpusOptions } from "./corpus.js";
import { Dice } from "./dice.js";
import { Experience } from "./experience.js";
import { ScriptMaker } from "./script-maker.js";

export interface FuzzOptions extends SessionOptions, CorpusOptions {
  seed?: number;
  runs?: number;
  /** Seconds. */
  time?: number;
}

const DEFAULT_RUNS = 1000;
/** Runs are drawn this many at a time, and learned from only between batches, so that `--jobs` changes none of them. */
const BATCH = 32;
const MAX_SUITE_GAMES = 100;
const MAX_SUITE_COMMANDS = 1000;
/** How long past `--time` a find may still be shrunk. */
const SHRINK_GRACE_MS = 60_000;
/** These laws start a process each time, so they are tried less often. */
const COSTLY_LAWS = ["repeatable", "new-game", "locale"];

/** One campaign of runs. */
export class Fuzzer {
  readonly report: ReportOf<"fuzz">;
  readonly #session: Session;
  readonly #options: FuzzOptions;
  readonly #attempter: Attempter;
  readonly #schema: EngineSchema;
  readonly #experience: Experience;
  readonly #corpus: Corpus;
  readonly #seed: number;
  readonly #began = performance.now();
  readonly #deadline: number;
  #runs = 0;
  #cleanRuns = 0;

  constructor(session: Session, options: FuzzOptions, attempter: Attempter, schema: EngineSchema) {
    const { first, second } = attempter;
    this.#session = session;
    this.#options = options;
    this.#attempter = attempter;
    this.#schema = schema;
    this.#seed = options.seed ?? (options.shard ? 1 : randomInt(1e9));
    this.#deadline = this.#began + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    this.#experience = new Experience([...(schema.ops?.keys() ?? [])], session.suite.config.refusalsChangeState);
    this.report = { ...draftReport(session, "fuzz", [(second ?? first).name]), against: second && first.name };
    this.#corpus = new Corpus(session, attempter, this.report, options);
  }

  get campaign(): Campaign {
    return { seed: this.#seed, runs: this.#runs, ops: Object.fromEntries(this.#experience.ops) };
  }

  showProgress(last: boolean): void {
    const seconds = (performance.now() - this.#began) / 1000;
    this.#session.progress({
      kind: "campaign",
      campaign: this.campaign,
      finds: this.report.findings.length,
      seconds,
      last,
    });
  }

  /** Whether no engine declines the methods that a command needs. */
  async #canDo(command: Command, start: Start, name: string): Promise<boolean> {
    for (const engine of [this.#attempter.first, this.#attempter.second]) {
      for await (const seen of engine?.play(recordingOutcomes(planOf({ start, commands: [command] }))) ?? []) {
        if (seen.kind !== "failure" || !seen.declined) continue;
        this.report.notVerified.push(`${name}: ${engine?.name} declines them`);
        return false;
      }
    }
    return true;
  }

  async #take(attempt: Attempt, origin: string, fromSuite: boolean): Promise<void> {
    this.#experience.learn(attempt, new Dice(this.#seed, origin), fromSuite);
    const { divergence, sharedError } = attempt;
    if (sharedError && this.report.warnings.length < 10) {
      this.report.warnings.push(`Both engines gave an error for something that the schema allows: ${sharedError}`);
    }
    if (attempt.views.size > 0 && !fromSuite) this.#cleanRuns++;
    if (divergence)
      await this.#corpus.add(
        attempt,
        `Found by harness fuzz --seed ${this.#seed}, ${origin},`,
        this.#deadline + SHRINK_GRACE_MS,
      );
  }

  /** Plays items in parallel until the time is up, and takes their attempts in order: on Ctrl-C, too, for the finds among them. */
  async #playAll<T>(
    items: T[],
    attempt: (item: T) => Promise<Attempt>,
    take: (attempt: Attempt, item: T) => Promise<void>,
  ): Promise<void> {
    const { first, second } = this.#attempter;
    const jobs = this.#session.jobs([first, second ?? first]);
    const played: [Attempt, T][] = [];
    const inTime = async (item: T): Promise<[Attempt, T][]> =>
      this.#runs + played.length > 0 && performance.now() > this.#deadline ? [] : [[await attempt(item), item]];
    try {
      await inParallel(items, jobs, inTime, { each: (results) => played.push(...results) });
    } finally {
      for (const [result, item] of played) await take(result, item);
    }
  }

  async #suiteScenarios(): Promise<Scenario[]> {
    const { scenarios } = this.#session.suite;
    const usable: Scenario[] = [];
    for (const position of spread(0, scenarios.length, MAX_SUITE_GAMES)) {
      const scenario = scenarios[position - 1] as Scenario;
      if (!(await missingFeatures(scenario, [this.#attempter.first, this.#attempter.second]))) usable.push(scenario);
    }
    return usable;
  }

  async run(): Promise<void> {
    const scenarios = await this.#suiteScenarios();
    const abilities = { ticks: false, reloads: false };
    const maker = new ScriptMaker(this.#schema, scenarios, this.#experience, abilities);
    for (const keyword of maker.arbitraries.unsupported) {
      this.report.warnings.push(
        `schema.json: values are not drawn from ${keyword}; those that break it are only drawn again.`,
      );
    }
    const start = scenarios.find((scenario) => !scenario.start.refusal)?.start ?? maker.start(new Dice(this.#seed));
    abilities.ticks = await this.#canDo({ kind: "tick", dt: 1, times: 1 }, start, "ticks");
    abilities.reloads = await this.#canDo({ kind: "reload" }, start, "reloads");
    const playable = ({ kind }: Command): boolean => kind !== "reload" || abilities.reloads;
    await this.#playAll(
      scenarios,
      (scenario) =>
        this.#attempter.attempt(
          bare({ ...scenario, commands: scenario.commands.slice(0, MAX_SUITE_COMMANDS).filter(playable) }),
        ),
      (attempt, { id }) => this.#take(attempt, `in ${id}`, true),
    );
    const {
      runs = this.#options.time === undefined ? DEFAULT_RUNS : Number.POSITIVE_INFINITY,
      shard = { index: 1, count: 1 },
    } = this.#options;
    for (
      let next = shard.index;
      next <= runs && (this.#runs === 0 || performance.now() < this.#deadline);
      next += BATCH * shard.count
    ) {
      const numbers = Array.from({ length: BATCH }, (_, i) => next + i * shard.count).filter(
        (number) => number <= runs,
      );
      const attemptRun = (number: number): Promise<Attempt> => {
        const dice = new Dice(this.#seed, number);
        const script = maker.make(dice);
        const law = dice.weighted(LAWS, ({ id }) => (COSTLY_LAWS.includes(id) ? 1 : 3));
        return this.#attempter.attempt(script, { laws: law ? [law.id] : [], dice });
      };
      await this.#playAll(numbers, attemptRun, (attempt, number) => {
        this.#runs++;
        return this.#take(attempt, `run ${number}`, false);
      });
      this.showProgress(false);
    }
    if (
      this.#runs > 0 &&
      this.#cleanRuns === 0 &&
      this.#attempter.comparedViews !== false &&
      this.report.findings.length === 0
    ) {
      throw new HarnessError(
        `No run got as far as a checkpoint, so nothing was checked. Does "newGame" in schema.json describe starts that the engine accepts? ${this.report.warnings.at(-1) ?? ""}`,
      );
    }
  }
}
