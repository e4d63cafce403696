import { randomInt } from "node:crypto";
import { groupFaults } from "../check/faults.js";
import { LAWS } from "../check/laws/laws.js";
import type { JsonObject } from "../json/json.js";
import { knownEntries } from "../judge/allowances.js";
import { draftReport } from "../judge/draft-report.js";
import { excusedByRules } from "../judge/tally-rules.js";
import { HarnessError } from "../model/harness-error.js";
import type { Campaign, DraftOf } from "../model/report.js";
import type { Command, Scenario, Script, Start } from "../model/scenario.js";
import {
  account,
  excused,
  partlyExcused,
  sumOf,
  type Tally,
  type TallyPart,
  unchecked,
  unclaimed,
} from "../model/tally.js";
import { count } from "../model/words.js";
import { missingFeatures } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { planOf } from "../play/plan.js";
import { recordingOutcomes, spread } from "../play/plan-edits.js";
import type { Session, SessionOptions } from "../play/session.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { type Attempt, type Attempter, bare, tallyOfAttempt } from "./attempt.js";
import { Dice } from "./dice.js";
import { Finds, type FindsOptions } from "./finds.js";
import { Guide } from "./guide.js";

import { type LimitOptions, Limits } from "./limits.js";
import { mutatedSave, startFromSave } from "./saves.js";
import { ScriptMaker } from "./script-maker.js";

export interface FuzzOptions extends SessionOptions, FindsOptions, LimitOptions {
  startsOnly?: boolean;
  saves?: boolean;
  grow?: boolean;
  seed?: number;
  runs?: number;
  /** Seconds. */
  time?: number;
}

/** What tells a campaign which of its runs reach new code. */
export interface Feedback {
  consider(attempt: Attempt): Promise<boolean>;
  /** The values that the engine's conditions compare with. */
  compared: ReadonlySet<number | string>;
}

const DEFAULT_RUNS = 1000;
/** Runs are drawn this many at a time, and learned from only between batches, so that `--jobs` changes none of them. */
const BATCH = 32;
const MAX_SUITE_GAMES = 100;
/** With `--saves`, the engine's own are taken from this many drawn games, beside the suite's. */
const DRAWN_SAVES = 12;
const MAX_SUITE_COMMANDS = 1000;
/** How long past `--time` a find may still be shrunk. */
const SHRINK_GRACE_MS = 60_000;
/** These laws start a process each time, so they are tried less often. */
const COSTLY_LAWS = ["repeatable", "new-game", "locale"];

/** One campaign of runs. */
export class Fuzzer {
  readonly report: DraftOf<"fuzz">;
  readonly #session: Session;
  readonly #options: FuzzOptions;
  readonly #attempter: Attempter;
  readonly #schema: EngineSchema;
  readonly #guide: Guide;
  readonly #finds: Finds;
  readonly #limits: Limits;
  readonly #feedback: Feedback | undefined;
  readonly #seed: number;
  readonly #began = performance.now();
  readonly #deadline: number;
  readonly #excuses: TallyPart[];
  #runsTally = sumOf([]);
  #runs = 0;
  #cleanRuns = 0;

  constructor(session: Session, options: FuzzOptions, attempter: Attempter, schema: EngineSchema, feedback?: Feedback) {
    const { first, second } = attempter;
    this.#feedback = feedback;
    this.#session = session;
    this.#options = options;
    this.#attempter = attempter;
    this.#schema = schema;
    this.#limits = new Limits(options, schema);
    this.#seed = options.seed ?? (options.shard ? 1 : randomInt(1e9));
    this.#deadline = this.#began + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    this.#guide = new Guide(
      options.startsOnly ? [] : [...(schema.ops?.keys() ?? [])].filter((op) => !this.#limits.without.has(op)),
      session.suite.config.refusalsChangeState,
    );
    this.report = { ...draftReport(session, "fuzz", [(second ?? first).name]), against: second && first.name };
    this.#finds = new Finds(session, attempter, this.report, options, schema, this.#limits);
    const { reference } = session.suite.config;
    this.#excuses = [
      ...this.#limits.excuses,
      ...excusedByRules(session.suite.config),
      !second &&
        reference !== undefined &&
        reference !== first.name &&
        unclaimed(`that ${first.name} agrees with ${reference}: give both as --engine`),
      options.startsOnly && partlyExcused("all commands and ticks: --starts-only draws none"),
    ];
  }

  /** The runs that were asked for: those of `--runs` that fall to this shard, or with only `--time` those that were made. */
  get tally(): Tally {
    const {
      time,
      runs = time === undefined ? DEFAULT_RUNS : 0,
      shard = { index: 1, count: 1 },
      signal,
    } = this.#options;
    const amount = Math.max(this.#runs, Math.ceil((runs - shard.index + 1) / shard.count));
    const left = amount - this.#runs;
    const isLate = performance.now() >= this.#deadline;
    return sumOf([
      ...this.#excuses,
      signal?.aborted
        ? sumOf([this.#runsTally, unchecked(Math.max(1, left), "the rest of the campaign: it was interrupted")])
        : account(
            { amount, noun: "run" },
            this.#runsTally,
            isLate && excused(left, `${count(left, "run")} of --runs, for which --time left no time`),
          ),
    ]);
  }

  get campaign(): Campaign {
    return { seed: this.#seed, runs: this.#runs, ops: Object.fromEntries(this.#guide.ops) };
  }

  showProgress(last: boolean): void {
    const seconds = (performance.now() - this.#began) / 1000;
    this.#session.progress({
      kind: "campaign",
      campaign: this.campaign,
      finds: groupFaults(this.report).length,
      seconds,
      last,
    });
  }

  /** Whether no engine declines the methods that a command needs. */
  async #canDo(command: Command, start: Start, name: string): Promise<boolean> {
    for (const engine of [this.#attempter.first, this.#attempter.second]) {
      for await (const seen of engine?.play(recordingOutcomes(planOf({ start, commands: [command] }))) ?? []) {
        if (seen.kind !== "failure" || !seen.declined) continue;
        this.#excuses.push(partlyExcused(`${name}: ${engine?.name} declines them`));
        return false;
      }
    }
    return true;
  }

  async #take(attempt: Attempt, origin: string, fromSuite: boolean): Promise<void> {
    this.#guide.learn(attempt, new Dice(this.#seed, origin), fromSuite);
    if (!fromSuite && (await this.#feedback?.consider(attempt))) this.#guide.favour(attempt);
    this.#guide.compared = [...(this.#feedback?.compared ?? [])];
    const { divergence, sharedError } = attempt;
    if (sharedError && this.report.warnings.length < 10) {
      this.report.warnings.push(`Both engines gave an error for something that the schema allows: ${sharedError}`);
    }
    if (attempt.views.size > 0 && !fromSuite) this.#cleanRuns++;
    const found = `Found by harness fuzz --seed ${this.#seed}, ${origin},`;
    const earlier = divergence && (await this.#finds.add(attempt, found, this.#deadline + SHRINK_GRACE_MS));
    const { needs = [], op } = earlier ?? {};
    const tally =
      earlier && this.#finds.isExcused(earlier)
        ? excused(1, `runs from where they differ as ${earlier.scenario} does, which known.json accepts`)
        : tallyOfAttempt(attempt);
    if (!fromSuite) this.#runsTally = sumOf([this.#runsTally, tally]);
    // Of a fault that shows in a tick, the commands that lead up to it are the cheaper thing to do without.
    const commands = needs.filter((one) => one !== "tick");
    if (op !== undefined) this.#guide.wasted(op === "tick" && commands.length > 0 ? commands : [op]);
  }

  /** What draws a run of `--saves`: a save of the suite's or of the engine's own, damaged, and some play from it. */
  async #damagedSaves(maker: ScriptMaker, scenarios: readonly Scenario[]): Promise<(dice: Dice) => Script> {
    const fixtures = scenarios.flatMap(({ start: { fixture, options, refusal } }) =>
      fixture && !refusal ? { bytes: Buffer.from(fixture.base64(), "base64"), name: fixture.name, options } : [],
    );
    const games = [
      ...this.#guide.suiteGames.map(({ script }) => script),
      ...Array.from({ length: DRAWN_SAVES }, (_, i) => maker.make(new Dice(this.#seed, "save", i))),
    ];
    const saves: { bytes: Buffer; name: string; options: JsonObject }[] = [...fixtures];
    for (const game of games) {
      const bytes = await this.#attempter.saveAfter(this.#limits.applied(game));
      if (bytes) saves.push({ bytes, name: "save", options: {} });
    }
    if (saves.length === 0)
      throw new HarnessError(
        `--saves has nothing to start from: no scenario has a fixture, and ${this.#attempter.first.name} gives no save.`,
      );
    return (dice) => {
      const { bytes, name, options } = dice.pick(saves) as (typeof saves)[number];
      const script = maker.continued(
        { start: startFromSave(mutatedSave(bytes, dice), name, options), commands: [] },
        dice,
        dice.pick(this.#guide.suiteGames)?.contents,
      );
      return { ...script, commands: script.commands.slice(0, 12) };
    };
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
      if (!this.#limits.allows(scenario.start)) continue;
      if (!(await missingFeatures(scenario, [this.#attempter.first, this.#attempter.second]))) usable.push(scenario);
    }
    return usable;
  }

  async run(): Promise<void> {
    const scenarios = await this.#suiteScenarios();
    const abilities = { ticks: false, reloads: false };
    const maker = new ScriptMaker(this.#schema, scenarios, this.#guide, abilities, this.#limits);
    const { startsOnly, saves } = this.#options;
    for (const keyword of maker.drawer.unsupported) {
      this.report.warnings.push(
        `schema.json: values are not drawn from ${keyword}; those that break it are only drawn again.`,
      );
    }
    const start = scenarios.find((scenario) => !scenario.start.refusal)?.start ?? maker.start(new Dice(this.#seed));
    const isWanted = (kind: string): boolean => !startsOnly && !this.#limits.without.has(kind);
    abilities.ticks = isWanted("tick") && (await this.#canDo({ kind: "tick", dt: 1, times: 1 }, start, "ticks"));
    abilities.reloads = isWanted("reload") && (await this.#canDo({ kind: "reload" }, start, "reloads"));
    const playable = ({ kind }: Command): boolean => kind !== "reload" || abilities.reloads;
    const { name } = this.#attempter.second ?? this.#attempter.first;
    const isExcused = (id: string): boolean =>
      knownEntries(this.#session.suite, id, name).some(({ path }) => path === undefined);
    await this.#playAll(
      startsOnly ? [] : scenarios.toSorted((a, b) => Number(isExcused(b.id)) - Number(isExcused(a.id))),
      (scenario) =>
        this.#attempter.attempt(
          this.#limits.applied(
            bare({ ...scenario, commands: scenario.commands.slice(0, MAX_SUITE_COMMANDS).filter(playable) }),
          ),
        ),
      (attempt, { id }) =>
        attempt.divergence && isExcused(id) ? this.#finds.excuse(attempt, id) : this.#take(attempt, `in ${id}`, true),
    );
    const draw = saves
      ? await this.#damagedSaves(maker, scenarios)
      : (dice: Dice): Script => (startsOnly ? maker.startOnly(dice) : maker.make(dice));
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
        const script = this.#limits.applied(draw(dice));
        const law =
          saves || this.#feedback ? undefined : dice.weighted(LAWS, ({ id }) => (COSTLY_LAWS.includes(id) ? 1 : 3));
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
