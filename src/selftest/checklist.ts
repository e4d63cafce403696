import { type CheckId, REQUIREMENTS, type Requirement } from "../check/laws/requirements.js";
import type { Breach } from "../check/laws/try-law.js";
import type { KnownDivergence } from "../compare/known.js";
import type { Failure } from "../model/observation.js";
import type { CheckResult, Draft } from "../model/report.js";
import type { Step } from "../model/step.js";
import { account, agreed, differing, excused, sumOf, type TallyPart, unchecked, unclaimed } from "../model/tally.js";
import { clip } from "../model/words.js";

export function requestText(method: string, params: object): string {
  return `${method} ${clip(JSON.stringify(params), 200)}`;
}

function stepText(step: Step): string {
  if (step.kind === "request") return requestText(step.method, step.params);
  return step.kind === "restore"
    ? "load, with the data of its own save"
    : requestText(step.kind === "look" ? "checkpoint" : step.kind, {});
}

export function breachOf({ message, step, breaks, answered, log, differences, omitted }: Failure): Breach {
  const sent = step ? stepText(step) : breaks || answered ? requestText("initialize", { protocol: 1 }) : undefined;
  return { message, sent, differences, omitted, log };
}

type Skip = "excused" | "idle" | "blocked";

/** One engine's results. A check keeps the first result that it is given. */
export class Checklist {
  readonly #engine: string;
  readonly #report: Draft;
  readonly #results = new Map<CheckId, Pick<CheckResult, "status" | "detail">>();
  readonly #skipped: TallyPart[] = [];
  #idle = 0;

  readonly #known: readonly KnownDivergence[];
  readonly #skips = new Map<CheckId, Skip>();

  /** `known` are the entries of known.json that excuse its checks. */
  constructor(engine: string, report: Draft, known: readonly KnownDivergence[]) {
    this.#known = known;
    this.#engine = engine;
    this.#report = report;
  }

  status(id: CheckId): CheckResult["status"] | undefined {
    return this.#results.get(id)?.status;
  }

  /** Whether or not known.json excuses that. */
  hasFailed(id: CheckId): boolean {
    return this.status(id) === "fail" || this.status(id) === "known";
  }

  #set(id: CheckId, status: CheckResult["status"], detail?: string): boolean {
    return !this.#results.has(id) && Boolean(this.#results.set(id, { status, detail }));
  }

  pass(id: CheckId, detail?: string): void {
    this.#set(id, "pass", detail);
  }

  /**
   * A check that was not made. It is `excused` by what the engine or the user said, `idle` where the scenarios or the
   * machine give it nothing to try, and `blocked` by another that failed.
   */
  skip(id: CheckId, state: Skip, why: string): void {
    if (!this.#set(id, "not-checked", why)) return;
    this.#skips.set(id, state);
    const line = `${this.#engine}: ${id}: ${why}`;
    if (state === "idle") this.#idle++;
    this.#skipped.push(state === "idle" ? unclaimed(line) : (state === "excused" ? excused : unchecked)(1, line));
  }

  /** A check that builds on another, which failed or was not made. */
  skipLike(id: CheckId, other: CheckId): void {
    const { status, detail = "" } = this.#results.get(other) ?? {};
    if (status === "not-checked") this.skip(id, this.#skips.get(other) ?? "blocked", detail);
    else this.skip(id, status === "known" ? "excused" : "blocked", `${other} failed first`);
  }

  /** Adds what is no check of its own to the tally, such as a law's trials. */
  count(part: TallyPart): void {
    this.#report.tally = sumOf([this.#report.tally, part]);
  }

  /** A line about this engine. */
  about(what: string): string {
    return `${this.#engine}: ${what}`;
  }

  warn(id: CheckId, message: string, fix: string = REQUIREMENTS[id].fix): void {
    if (this.#set(id, "warn", message))
      this.#report.warnings.push(`${this.#engine}: ${id}: ${message}. Likely fix: ${fix}.`);
  }

  breach(id: CheckId, breach: Breach): void {
    const { fix, warning }: Requirement = REQUIREMENTS[id];
    const excuse = this.#known.find(({ entry }) => entry.check === id)?.entry;
    if (warning) this.warn(id, breach.message);
    else if (this.#set(id, excuse ? "known" : "fail", breach.message)) {
      if (excuse) this.#skipped.push(excused(1, this.about(`${id}, which fails as known.json says: ${excuse.why}`)));
      this.#report.findings.push({
        scenario: "protocol",
        ...breach,
        engine: this.#engine,
        kind: "selftest",
        check: id,
        fix,
        rank: undefined,
        ...(excuse && { known: true, why: excuse.why }),
      });
    }
  }

  /** Every check, in order. One that was never reached is unchecked, for the reason given. */
  close(whyNot: string): CheckResult[] {
    const ids = Object.keys(REQUIREMENTS) as CheckId[];
    if (this.status("repeatable") === "known") for (const id of ids) this.skipLike(id, "repeatable");
    for (const { entry, source } of this.#report.suite.selection ? [] : this.#known) {
      const status = this.status(entry.check as CheckId);
      const claim = ids.includes(entry.check as CheckId)
        ? `${entry.check} passes`
        : `there is no check "${entry.check}"`;
      const message = `this entry of known.json no longer matches: ${claim}. Remove it`;
      if (status === "pass" || !ids.includes(entry.check as CheckId))
        this.#report.findings.push({
          scenario: entry.scenario,
          engine: this.#engine,
          kind: "stale-known",
          message,
          source,
        });
    }
    const unreached = ids.filter((id) => this.#set(id, "not-checked", whyNot));
    const having = (...statuses: CheckResult["status"][]): number =>
      [...this.#results.values()].filter(({ status }) => statuses.includes(status)).length;
    this.count(
      account(
        { amount: ids.length - this.#idle, noun: "check", of: this.#engine },
        agreed(having("pass", "warn")),
        differing(having("fail")),
        ...this.#skipped,
        unchecked(unreached.length, this.about(`${unreached.join(", ")}: ${whyNot}`)),
      ),
    );
    return ids.map((id) => ({
      id,
      engine: this.#engine,
      title: REQUIREMENTS[id].title,
      status: "not-checked",
      ...this.#results.get(id),
    }));
  }
}
