import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../engines/repository.js";
import { revisionSpec } from "../engines/revisions.js";
import { checkScenario } from "../explain/check-scenario.js";
import { HarnessError } from "../model/harness-error.js";
import type { Scenario } from "../model/scenario.js";
import { clip } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";

type Tried = { failing: Scenario[]; engine: LiveEngine } | { skipped: string };

/** Looks for the first commit whose engine fails today's scenarios and lock. */
export class Bisector {
  readonly skipped = new Map<string, string>();
  readonly #session: Session;
  readonly #repository: Repository;
  readonly #name: string;
  readonly #cache: string;

  /** Commits are checked out below `cache`. */
  constructor(session: Session, repository: Repository, name: string, cache: string) {
    this.#session = session;
    this.#repository = repository;
    this.#name = name;
    this.#cache = cache;
  }

  /** It keeps its plain name, so that known.json holds for it. */
  #engineAt(commit: string): LiveEngine {
    const [name, { timeout }] = [this.#name, this.#session.options];
    const spec = revisionSpec(this.#repository, { name, shownName: name, commit, timeout, cache: this.#cache });
    return this.#session.engineOf(spec, { judged: false });
  }

  async #play(commit: string, scenarios: readonly Scenario[], all: boolean): Promise<Tried> {
    try {
      const actual = this.#engineAt(commit);
      await actual.describe();
      if (!actual.pool.answered) return { skipped: "its engine does not answer" };
      const verdicts = await inParallel(
        scenarios,
        this.#session.jobs([actual]),
        (scenario) => checkScenario(this.#session, scenario, { actual }),
        {
          stopAt: ({ result }) => !all && result.status === "fail",
        },
      );
      const failing = scenarios.filter((_, i) => verdicts[i]?.result.status === "fail");
      const unplayed = verdicts.filter(({ result }) => result.status === "skip");
      const isUndecided = failing.length === 0 && (all ? unplayed.length === verdicts.length : unplayed.length > 0);
      return isUndecided ? { skipped: `${unplayed[0]?.result.id} is skipped there` } : { failing, engine: actual };
    } catch (error) {
      if (error instanceof HarnessError && !this.#session.playing.signal.aborted) return { skipped: error.message };
      throw error;
    } finally {
      await this.#session.closeEngines();
    }
  }

  /** With `all`, it does not stop at the first scenario that fails. */
  async try(commit: string, scenarios: readonly Scenario[], all = false): Promise<Tried> {
    const tried = await this.#play(commit, scenarios, all);
    const verdict = "skipped" in tried ? "skip" : tried.failing.length > 0 ? "bad " : "good";
    const why = "skipped" in tried ? `  (${tried.skipped.split("\n")[0]})` : "";
    this.#session.progress({
      kind: "note",
      text: `${verdict}  ${commit.slice(0, 10)} ${this.subjectOf(commit)}${why}`,
    });
    if ("skipped" in tried) this.skipped.set(commit, tried.skipped);
    return tried;
  }

  subjectOf(commit: string): string {
    return clip(this.#repository.ask(["log", "-1", "--format=%s", commit]) ?? "", 100);
  }

  /**
   * The commits that may be the first to fail, newest first, with the engines on both sides of them. A branch from before
   * `good` may fail only for want of what came later, so its merge stands for it.
   */
  async narrow(
    scenarios: readonly Scenario[],
    good: LiveEngine,
    bad: LiveEngine,
  ): Promise<{ range: string[]; good: LiveEngine; bad: LiveEngine }> {
    const commitOf = ({ pool }: LiveEngine): string => pool.spec.revision?.commit as string;
    const between = new Set(
      this.#repository.lines("rev-list", "--ancestry-path", `${commitOf(good)}..${commitOf(bad)}`),
    );
    const [ends, goods] = [{ good, bad }, [commitOf(good)]];
    for (;;) {
      const range = this.#repository
        .lines("rev-list", "--topo-order", commitOf(ends.bad), "--not", ...goods)
        .filter((commit) => between.has(commit));
      const fromMiddle = (commit: string): number => Math.abs(range.indexOf(commit) - range.length / 2);
      const [commit] =
        range
          .slice(1)
          .filter((one) => !this.skipped.has(one))
          .map((one) => [one, fromMiddle(one)] as const)
          .sort((a, b) => a[1] - b[1])[0] ?? [];
      if (commit === undefined) return { range, ...ends };
      const tried = await this.try(commit, scenarios);
      const side = "skipped" in tried ? undefined : tried.failing.length > 0 ? "bad" : "good";
      rmSync(join(this.#cache, side ? commitOf(ends[side]) : commit), { recursive: true, force: true });
      if (side && "engine" in tried) ends[side] = tried.engine;
      if (side === "good") goods.push(commit);
    }
  }
}
