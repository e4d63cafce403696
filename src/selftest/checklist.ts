import type { SelftestFinding } from "../model/finding.js";
import type { Failure } from "../model/observation.js";
import type { CheckResult, Report } from "../model/report.js";
import type { Step } from "../model/step.js";
import { clip } from "../model/words.js";
import { type CheckId, REQUIREMENTS, type Requirement } from "./requirements.js";

/** What a check saw go wrong. */
export type Breach = Partial<Omit<SelftestFinding, "kind">> & { message: string };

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

/** One engine's results. A check keeps the first result that it is given. */
export class Checklist {
  readonly #engine: string;
  readonly #report: Report;
  readonly #results = new Map<CheckId, Pick<CheckResult, "status" | "detail">>();

  constructor(engine: string, report: Report) {
    this.#engine = engine;
    this.#report = report;
  }

  status(id: CheckId): CheckResult["status"] | undefined {
    return this.#results.get(id)?.status;
  }

  #set(id: CheckId, status: CheckResult["status"], detail?: string): boolean {
    return !this.#results.has(id) && Boolean(this.#results.set(id, { status, detail }));
  }

  pass(id: CheckId, detail?: string): void {
    this.#set(id, "pass", detail);
  }

  skip(id: CheckId, why: string): void {
    if (this.#set(id, "not-checked", why)) this.notVerified(`${id}: ${why}`);
  }

  notVerified(what: string): void {
    this.#report.notVerified.push(`${this.#engine}: ${what}`);
  }

  warn(id: CheckId, message: string, fix: string = REQUIREMENTS[id].fix): void {
    if (this.#set(id, "warn", message))
      this.#report.warnings.push(`${this.#engine}: ${id}: ${message}. Likely fix: ${fix}.`);
  }

  breach(id: CheckId, breach: Breach): void {
    const { fix, warning }: Requirement = REQUIREMENTS[id];
    if (warning) this.warn(id, breach.message);
    else if (this.#set(id, "fail", breach.message)) {
      this.#report.findings.push({
        scenario: "protocol",
        ...breach,
        engine: this.#engine,
        kind: "selftest",
        check: id,
        fix,
        rank: undefined,
      });
    }
  }

  /** Every check, in order. One that was never reached is not checked, for the reason given. */
  close(whyNot: string): CheckResult[] {
    const ids = Object.keys(REQUIREMENTS) as CheckId[];
    const unreached = ids.filter((id) => this.#set(id, "not-checked", whyNot));
    if (unreached.length > 0) this.notVerified(`${unreached.join(", ")}: ${whyNot}`);
    return ids.map((id) => ({
      id,
      engine: this.#engine,
      title: REQUIREMENTS[id].title,
      status: "not-checked",
      ...this.#results.get(id),
    }));
  }
}
