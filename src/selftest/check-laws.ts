import { relative } from "node:path";
import { type Baseline, playBaseline } from "../check/laws/baseline.js";
import {
  LAWS,
  loadTrials,
  repeatTrial,
  restartedChannels,
  rollbackTrial,
  type Subject,
  type Trial,
  triedLocale,
} from "../check/laws/laws.js";
import type { CheckId } from "../check/laws/requirements.js";
import type { Breach } from "../check/laws/try-law.js";
import { type Broken, locate, tryTrial } from "../check/laws/try-law.js";
import type { Scenario } from "../model/scenario.js";
import { account, agreed, excused, partlyExcused, unchecked, unclaimed } from "../model/tally.js";
import { count, listSome } from "../model/words.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";
import type { Budget } from "./budget.js";
import type { Checklist } from "./checklist.js";
import type { FirstPlay } from "./first-play.js";

/** Of the budget, the loads in fresh processes and those after every step get this many shares, and the other laws one. */
const SAVE_SHARES = 3;
export const SHARES = LAWS.length - 1 + 2 * SAVE_SHARES;

/** A law has this many trials, or one for each scenario where that is more. */
const MAX_TRIALS = 100;
/** Unless `--every` says otherwise, about this many steps of the suite get a save and a load, each scenario's first among them. */
const [MAX_SAVES, FIRST_SAVES] = [2000, 20];

/** A broken law, and how to try it again on another build of the engine. */
export interface BrokenLaw {
  engine: LiveEngine;
  id: CheckId;
  scenario: Scenario;
  trialOn(engine: LiveEngine): Trial;
  /** Files that were not there for the first of its two plays. */
  written?: string[];
}

type Work = { baseline: Baseline; trial: (subject: Subject) => Trial };
type Failed = Broken & { work: Work };
type Result = Failed | "declined" | undefined;

/** Tries each determinism law on every scenario, up to the law's first failure or its share of `--time`. */
export class LawChecker {
  readonly #session: Session;
  #baselines: readonly Baseline[];
  readonly #list: Checklist;
  readonly #budget: Budget;
  #subject: Subject;
  readonly broken: BrokenLaw[] = [];

  constructor(session: Session, subject: Subject, baselines: readonly Baseline[], list: Checklist, budget: Budget) {
    this.#session = session;
    this.#subject = { ...subject, takesNoise: list.status("unknown-method") === "pass" };
    this.#baselines = baselines;
    this.#list = list;
    this.#budget = budget;
  }

  get #jobs(): number {
    return this.#session.jobs([this.#subject.engine, this.#subject.engine]);
  }

  /** The first trials are tried however late it is. */
  async #tryAll(id: CheckId, work: readonly Work[], deadline: number): Promise<{ last: Result; tried: number }> {
    let [started, done] = [0, 0];
    const tryOne = async (one: Work): Promise<Result> => {
      if (started >= 2 && performance.now() > deadline) return undefined;
      started++;
      const result = await tryTrial(id, one.baseline.scenario, one.trial(this.#subject), this.#session.viewing);
      return typeof result === "object" ? { ...result, work: one } : result;
    };
    const each = (): void =>
      this.#session.progress({ kind: "step", doing: id, done: ++done, total: work.length, alsoInPipe: true });
    const results = await inParallel(work, this.#jobs, tryOne, { each, stopAt: Boolean });
    return { last: results.at(-1), tried: started };
  }

  /** An engine that does not repeat itself breaks every law, so that is ruled out before another is blamed. */
  async #unrepeatable({ id, work: { baseline } }: Failed): Promise<Failed | undefined> {
    const variants = id === "repeatable" || !this.#subject.takesNoise ? [] : [2, 3, 4, 5];
    const work = variants.map((variant) => ({
      baseline,
      trial: (subject: Subject) => repeatTrial(subject, baseline, variant),
    }));
    const { last } = await this.#tryAll("repeatable", work, Number.POSITIVE_INFINITY);
    return last === "declined" ? undefined : last;
  }

  /** The first of the trials that a joined one is made of that fails alone. */
  async #narrowed(failed: Failed): Promise<Failed> {
    const { baseline, trial } = failed.work;
    const parts = (failed.trial.parts?.() ?? []).map((_, i) => ({
      baseline,
      trial: (subject: Subject) => trial(subject).parts?.()[i] as Trial,
    }));
    const { last } = await this.#tryAll(failed.id, parts, Number.POSITIVE_INFINITY);
    return typeof last === "object" ? last : failed;
  }

  #keep(id: CheckId, { baseline: { scenario }, trial }: Work, written?: string[]): void {
    const subject = this.#subject;
    this.broken.push({
      engine: subject.engine,
      id,
      scenario,
      written,
      trialOn: (engine) => trial({ ...subject, engine }),
    });
  }

  async #checkFirstPlay({ scenario, trial, written }: FirstPlay): Promise<void> {
    const baseline = this.#baselines.find((one) => one.scenario === scenario);
    const broken = baseline && (await tryTrial("repeatable", scenario, trial, this.#session.viewing));
    if (!baseline || typeof broken !== "object") return;
    const work = { baseline, trial: (subject: Subject) => repeatTrial(subject, baseline, 1) };
    const varying = await this.#unrepeatable({ ...broken, id: "new-game", work });
    if (varying) return this.#record("repeatable", varying);
    const files = written().map((path) =>
      this.#session.suite.folder.shown(relative(this.#session.suite.folder.root, path)),
    );
    const message = `${broken.finding.message}, and later plays agree with each other. Look for what one process leaves for the next${files.length > 0 ? `: it has written ${listSome(files)}` : ", such as a file"}`;
    this.#list.breach("repeatable", {
      ...(broken.finding as Breach),
      message,
      sent: broken.sent,
      cause: null,
      mismatch: undefined,
    });
    this.#keep("repeatable", work, written());
  }

  async #record(tried: CheckId, found: Failed): Promise<void> {
    const broken = (await this.#unrepeatable(found)) ?? (await this.#narrowed(found));
    this.#keep(broken.id, broken.work);
    const [{ id }, finding, list] = [broken, await locate(broken), this.#list];
    if (id === "refusal-pure" && this.#session.suite.config.refusalsChangeState)
      list.warn(id, `${finding.source}: a refused command changes the game, as "refusalsChangeState" allows`);
    else if (id !== "locale" || finding.kind === "view" || triedLocale().installed) list.breach(id, finding);
    if (id !== tried) list.skipLike(tried, id);
  }

  /** Says how much was covered. */
  async #rollBack(deadline: number): Promise<{ last: Result; covered: string }> {
    // A save after every step also cuts every batch of ticks, which such an engine is known not to bear.
    if (this.#list.hasFailed("tick-times")) {
      this.#list.count(unchecked(1, this.#list.about("save-continue after every step: tick-times failed first")));
      return { last: undefined, covered: "no save after every step" };
    }
    const { every } = this.#session.options;
    const total = this.#baselines.reduce((sum, { moves }) => sum + moves, 0);
    const first = Math.min(FIRST_SAVES, Math.ceil(MAX_SAVES / this.#baselines.length));
    const stride = Math.ceil(total / MAX_SAVES);
    const all: number[][] = [];
    let isCut = false;
    const next = (move: number): number => {
      if (every) return move + every;
      isCut ||= move >= first && performance.now() > deadline;
      return move < first ? move + 1 : isCut ? Number.POSITIVE_INFINITY : move + stride;
    };
    const work = this.#baselines.map((baseline) => ({
      baseline,
      trial: (subject: Subject): Trial => {
        const trial = rollbackTrial(subject, every ?? 1, next);
        all.push(trial.saved);
        return trial;
      },
    }));
    const { last } = await this.#tryAll("save-continue", work, every ? Number.POSITIVE_INFINITY : deadline);
    const saved = all.reduce((sum, moves) => sum + moves.length - 1, 0);
    const covered = `a save and a load after ${saved} of ${count(total, "step")}`;
    if (!last && saved < total)
      this.#list.count(
        (isCut ? partlyExcused : unclaimed)(
          this.#list.about(`save-continue after every step: there was ${covered}. --every 1 tries each`),
        ),
      );
    return { last, covered };
  }

  async #check({ id, trials, idle }: (typeof LAWS)[number], reloadBreach: Breach | undefined): Promise<void> {
    const [list, isOfSaves] = [this.#list, id === "save-continue"];
    const deadline = this.#budget.deadline(isOfSaves ? SAVE_SHARES : 1);
    // Every scenario has its first trial before any has its second, so that a cut leaves a fair sample.
    const possible = this.#baselines
      .flatMap((baseline) =>
        trials(this.#subject, baseline).map((_, round) => ({
          baseline,
          round,
          trial: (subject: Subject) => trials(subject, baseline)[round] as Trial,
        })),
      )
      .sort((a, b) => a.round - b.round);
    const work = possible.slice(0, Math.max(MAX_TRIALS, this.#baselines.length));
    if (work.length === 0) list.skip(id, "idle", idle);
    // A reload looks at the views twice more than plain play does.
    const looksDisturb = (["checkpoint-pure", "stream-drain"] as const).find((law) => list.hasFailed(law));
    if (isOfSaves && looksDisturb) list.skipLike(id, looksDisturb);
    const reloaded = this.#baselines.find(({ scenario }) => scenario.id === reloadBreach?.scenario);
    if (isOfSaves && reloadBreach && !list.status(id)) {
      list.breach(id, reloadBreach);
      const trial = (subject: Subject): Trial =>
        loadTrials(subject, reloaded as Baseline, (reloadBreach.at?.move ?? 1) - 1)[0] as Trial;
      if (reloaded) this.#keep(id, { baseline: reloaded, trial });
    }
    if (id === "rewind" && list.status("save-continue") !== "pass") list.skipLike(id, "save-continue");
    if (list.status(id)) return;
    const { last: first, tried } = await this.#tryAll(id, work, deadline);
    const rolled = isOfSaves && !first ? await this.#rollBack(this.#budget.deadline(SAVE_SHARES)) : undefined;
    const last = first ?? rolled?.last;
    if (last === "declined") list.skip(id, "excused", "it declines save or load");
    else if (last) await this.#record(id, last);
    else this.#countTrials(id, tried, work.length, possible.length);
    if (id === "locale" && !triedLocale().installed)
      list.skip(
        id,
        "idle",
        triedLocale().lack ??
          `this machine lacks another locale, such as ${triedLocale().name}, and the sources to build one`,
      );
    const sample = tried < work.length ? `only ${tried} of its ${work.length} trials, within --time` : undefined;
    const saves = rolled && `${rolled.covered}, and a load in a fresh process after ${tried}`;
    if (id !== "repeatable") list.pass(id, [sample, saves].filter(Boolean).join("; ") || undefined);
  }

  #countTrials(id: CheckId, held: number, planned: number, possible: number): void {
    const list = this.#list;
    const cut = `${id}: ${planned - held} of its ${planned} trials, for want of time. Leave --time out to try them all`;
    list.count(
      account(
        { amount: planned, noun: "trial", of: list.about(id) },
        agreed(held),
        excused(planned - held, list.about(cut)),
      ),
    );
    if (possible > planned)
      list.count(
        unclaimed(
          list.about(
            `${id} at ${possible - planned} more places than its ${planned} trials. Name fewer scenarios to try those`,
          ),
        ),
      );
  }

  /** What leaks may also have decided which commands were refused. */
  async #goOnInFreshProcesses(): Promise<void> {
    const engine = withOptions(this.#subject.engine, { fresh: true });
    this.#subject = { ...this.#subject, engine };
    this.#baselines = await inParallel(this.#baselines, this.#jobs, async (baseline) =>
      baseline.refusals.length > 0 ? playBaseline(baseline.scenario, engine, this.#session.viewing) : baseline,
    );
  }

  /** `reloadBreach` is a `reload` of the scenarios' own that has failed. */
  async checkAll(reloadBreach: Breach | undefined, first: FirstPlay | undefined): Promise<void> {
    const list = this.#list;
    for (const law of LAWS) {
      await this.#check(law, reloadBreach);
      if (law.id === "repeatable" && first && !list.status(law.id)) await this.#checkFirstPlay(first);
      // Every later law would fail for the same reason.
      if (list.hasFailed("repeatable")) return;
      if (law.id === "new-game" && list.hasFailed("new-game")) await this.#goOnInFreshProcesses();
    }
    list.pass("repeatable");
    if (list.hasFailed("checkpoint-pure")) list.skipLike("stream-drain", "checkpoint-pure");
    if (!this.#baselines.some(({ streamed }) => streamed)) list.skip("stream-drain", "idle", "no stream gave anything");
    list.pass("stream-drain");
    const restarted = restartedChannels(this.#session.viewing);
    if (list.status("save-continue") === "pass" && restarted.length > 0) {
      const line = `that what the "reload" rule of ${listSome(restarted)} covers goes on as in uninterrupted play: for that, two loaded games were compared`;
      list.count(partlyExcused(list.about(line)));
    }
  }
}
