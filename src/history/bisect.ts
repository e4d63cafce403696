import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { checkScenario } from "../check/check-scenario.js";
import type { Repository } from "../engines/repository.js";
import { revisionSpec } from "../engines/revisions.js";
import { equalJson } from "../json/json.js";
import { type Finding, isOpen } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Scenario } from "../model/scenario.js";
import { sumOf, type Tally } from "../model/tally.js";
import { clip } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";
import { CannotStart } from "../rpc/engine-client.js";

/** How one commit's engine did on today's scenarios and lock. */
export interface Judged {
  commit: string;
  engine: LiveEngine;
  failing: Scenario[];
  findings: Finding[];
  tally: Tally;
}

export type Tried = Judged | { commit: string; skipped: string; output?: string };

/** Whether a commit is on the later side of what is looked for, or why that cannot be told. */
type Question = (judged: Judged) => boolean | string;

/** The commits on both sides of a change, and those that may have made it, newest first. */
export interface Narrowed {
  earlier: Judged;
  later: Judged;
  range: string[];
}

/** A fault may have changed its values this many times since it came in. */
const MAX_FORMS = 8;

const ENDS_PLAY = ["crash", "timeout", "protocol", "outcome"];

/** Whether a commit has a fault where `fault` is: at its checkpoint and its first field, and if `exactly`, with its value. */
function has({ findings }: Judged, fault: Finding, exactly: boolean): boolean {
  const [field] = fault.differences ?? [];
  return findings.some(({ scenario, kind, label, channel, message, differences = [] }) => {
    if (scenario !== fault.scenario || kind !== fault.kind || label !== fault.label || channel !== fault.channel)
      return false;
    if (!field || differences.length === 0) return kind === "view" || !exactly || message === fault.message;
    return differences.some(({ path, actual }) => path === field.path && (!exactly || equalJson(actual, field.actual)));
  });
}

/** A play that ends before the fault's checkpoint cannot show whether the fault is there. */
function showing(fault: Finding): Question {
  return (judged) => {
    if (has(judged, fault, true)) return true;
    const ending = judged.findings.find(
      ({ scenario, kind }) => scenario === fault.scenario && ENDS_PLAY.includes(kind),
    );
    const hides = ending && ending.kind !== fault.kind && (ending.at?.move ?? 0) <= (fault.at?.move ?? 0);
    return hides ? `it fails in another way first: ${clip(ending.message, 100)}` : false;
  };
}

/** Looks for the commit at which an engine began, or ceased, to fail today's scenarios and lock. */
export class Bisector {
  /** The commits that could not be judged, with why. */
  readonly skipped = new Map<string, string>();
  readonly #session: Session;
  readonly #repository: Repository;
  readonly #name: string;
  readonly #cache: string;
  readonly #tried = new Map<string, Tried>();

  /** Commits are checked out below `cache`. */
  constructor(session: Session, repository: Repository, name: string, cache: string) {
    this.#session = session;
    this.#repository = repository;
    this.#name = name;
    this.#cache = cache;
  }

  /** It keeps its plain name, so that known.json holds for it. */
  engineAt(commit: string): LiveEngine {
    const [name, { timeout, with: taken }] = [this.#name, this.#session.options];
    const spec = revisionSpec(this.#repository, {
      name,
      shownName: name,
      commit,
      timeout,
      with: taken,
      cache: this.#cache,
    });
    return this.#session.engineOf(spec, { judged: false });
  }

  async #play(commit: string, scenarios: readonly Scenario[], isEnd: boolean): Promise<Tried> {
    try {
      const engine = this.engineAt(commit);
      await engine.describe();
      if (!engine.pool.answered) return { commit, skipped: "its engine does not answer" };
      const verdicts = await inParallel(scenarios, this.#session.jobs([engine]), (scenario) =>
        checkScenario(this.#session, scenario, { actual: engine }),
      );
      const failing = scenarios.filter((_, i) => verdicts[i]?.result.status === "fail");
      const unplayed = verdicts.filter(({ result }) => result.status === "skip");
      const isUndecided = failing.length === 0 && (isEnd ? unplayed.length === verdicts.length : unplayed.length > 0);
      if (isUndecided) return { commit, skipped: `${unplayed[0]?.result.id} is skipped there` };
      const findings = verdicts.flatMap((verdict) => verdict.findings).filter(isOpen);
      return { commit, engine, failing, findings, tally: sumOf(verdicts.map(({ tally }) => tally)) };
    } catch (error) {
      if (error instanceof HarnessError && !this.#session.playing.signal.aborted)
        return { commit, skipped: error.message, output: error instanceof CannotStart ? error.output : undefined };
      throw error;
    } finally {
      await this.#session.closeEngines();
    }
  }

  /** Plays a commit, unless that has been done. An end of the search is judged where any of its scenarios can be. */
  async try(commit: string, scenarios: readonly Scenario[], isEnd = false): Promise<Tried> {
    const known = this.#tried.get(commit);
    if (known) return known;
    const tried = await this.#play(commit, scenarios, isEnd);
    const verdict = "skipped" in tried ? "skip" : tried.failing.length > 0 ? "bad " : "good";
    const said = "skipped" in tried ? (/^.*\berror\b.*/im.exec(tried.output ?? "")?.[0].trim() ?? "") : "";
    const why = "skipped" in tried ? `  (${`${tried.skipped.split("\n")[0]} ${clip(said, 120)}`.trim()})` : "";
    this.#session.progress({
      kind: "note",
      text: `${verdict}  ${commit.slice(0, 10)} ${this.subjectOf(commit)}${why}`,
    });
    this.#tried.set(commit, tried);
    return tried;
  }

  subjectOf(commit: string): string {
    return clip(this.#repository.ask(["log", "-1", "--format=%s", commit]) ?? "", 100);
  }

  /** A branch from before `earlier` may fail only for want of what came later, so its merge stands for it. */
  async #narrow(scenarios: readonly Scenario[], earlier: Judged, later: Judged, isLater: Question): Promise<Narrowed> {
    const between = new Set(
      this.#repository.lines("rev-list", "--ancestry-path", `${earlier.commit}..${later.commit}`),
    );
    const [ends, before, undecided] = [{ earlier, later }, [earlier.commit], new Set<string>()];
    for (;;) {
      const range = this.#repository
        .lines("rev-list", "--topo-order", ends.later.commit, "--not", ...before)
        .filter((commit) => between.has(commit));
      const [commit] = range
        .map((one, index) => ({ one, fromMiddle: Math.abs(index - range.length / 2) }))
        .filter(({ one }, index) => index > 0 && !undecided.has(one))
        .sort((a, b) => a.fromMiddle - b.fromMiddle)
        .map(({ one }) => one);
      if (commit === undefined) return { range, ...ends };
      const tried = await this.try(commit, scenarios);
      const answer = "skipped" in tried ? tried.skipped : isLater(tried);
      if ("skipped" in tried || typeof answer === "string") {
        undecided.add(commit);
        this.skipped.set(commit, String(answer));
      } else if (answer) ends.later = tried;
      else {
        ends.earlier = tried;
        before.push(commit);
      }
      this.#removeCheckouts([ends.earlier, ends.later]);
    }
  }

  /** A built checkout can be large, so only those on both sides of the search are kept. */
  #removeCheckouts(kept: readonly Judged[]): void {
    for (const tried of this.#tried.values()) {
      const tree = "engine" in tried && !kept.includes(tried) && tried.engine.pool.spec.revision?.tree;
      if (!tree) continue;
      rmSync(dirname(tree), { recursive: true, force: true });
      (tried as Judged).engine.pool.forgetBuild();
    }
  }

  /**
   * Where the fault that `bad` shows first came in. An earlier fault that was mended is not it. If the commit before has
   * it too, with another value, the search goes on from there.
   */
  async firstFailing(scenarios: readonly Scenario[], good: Judged, bad: Judged): Promise<Narrowed> {
    const scenario = scenarios.slice(0, 1);
    let found: Narrowed = { earlier: bad, later: bad, range: [] };
    for (let forms = 0; forms < MAX_FORMS; forms++) {
      const fault = found.earlier.findings.find((finding) => finding.scenario === scenario[0]?.id) as Finding;
      found = await this.#narrow(scenario, good, found.earlier, showing(fault));
      if (!has(found.earlier, fault, false)) break;
    }
    return found;
  }

  firstPassing(scenarios: readonly Scenario[], bad: Judged, good: Judged): Promise<Narrowed> {
    return this.#narrow(scenarios, bad, good, ({ failing }) => failing.length === 0);
  }
}
