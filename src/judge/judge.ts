import type { AnyCheckpoint } from "../compare/compare-checkpoints.js";
import type { Allowances } from "../compare/compare-view.js";
import type { Finding } from "../model/finding.js";
import type { Checkpoint, ObservedOutcome } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { Place, Plan, Step } from "../model/step.js";
import { count } from "../model/words.js";
import { outcomeText, reasonOf } from "../play/outcomes.js";
import { planOf } from "../play/plan.js";
import { insertAt } from "../play/plan-edits.js";
import { addFailure, emptyPlay, type Play } from "../play/play-alone.js";
import { type ComparedEngines, playTogether, ROLES, type Role, type SideBySide } from "../play/play-together.js";
import type { PlayOptions } from "../play/player.js";
import { failureFinding, labelDue } from "./failure-findings.js";
import { ViewMarker, type ViewMarks } from "./view-marks.js";
import { voteOnConduct } from "./vote.js";

const MAX_CAVEATS = 10;

/** A scenario, the engines that play it, and what may differ between them. */
export interface Comparison {
  scenario: Scenario;
  engines: ComparedEngines;
  allowances: Allowances;
  /** The default is the scenario's own plan. */
  plan?: () => Plan;
  /** The moves after which two live engines are also compared. */
  between?: readonly number[];
}

/** Each holds the indices of commands, with -1 for the start. */
export type Asserted = Record<"checked" | "leftOut", Set<number>>;

/** All that one play of a comparison showed. */
export interface Judgement {
  comparison: Comparison;
  /** In the order of play. */
  findings: Finding[];
  plays: Record<Role, Play>;
  views: ViewMarks;
  caveats: Set<string>;
  /** Outcomes compared, and assertions checked. */
  assertions: number;
  /** What became of the scenario's own `expect` ops, refusals and reloads. */
  asserted: Asserted;
  /** After how many steps the views were compared. */
  comparedSteps: number;
}

export function planOfComparison({ scenario, plan }: Comparison): Plan {
  return plan?.() ?? planOf(scenario);
}

/** Takes what the engines show, side by side, and gathers the findings. */
class Judge {
  readonly findings: Finding[] = [];
  readonly #comparison: Comparison;
  readonly #plays = { expected: emptyPlay(), actual: emptyPlay() };
  readonly #views: ViewMarker;
  readonly #caveats = new Set<string>();
  /** For each finding, how many checkpoints came before it. */
  readonly #reached: number[] = [];
  #assertions = 0;
  readonly #asserted: Asserted = { checked: new Set(), leftOut: new Set() };
  #lastMove = 0;
  #comparedSteps = 0;
  #dissent: string | undefined;

  constructor(comparison: Comparison) {
    this.#comparison = comparison;
    this.#views = new ViewMarker(comparison.engines, comparison.allowances);
  }

  get judgement(): Judgement {
    const { marked } = this.#views;
    const labelled = (finding: Finding, i: number): Finding =>
      ({
        ...finding,
        label: finding.label ?? labelDue(this.#comparison.scenario, this.#plays.actual, this.#reached[i] ?? 0),
      }) as Finding;
    return {
      comparison: this.#comparison,
      findings: this.findings.map(labelled),
      plays: this.#plays,
      views: { ...marked, dissent: marked.dissent ?? this.#dissent },
      caveats: this.#caveats,
      assertions: this.#assertions,
      asserted: this.#asserted,
      comparedSteps: this.#comparedSteps,
    };
  }

  #add(finding: Finding): void {
    this.findings.push(finding);
    this.#reached.push(this.#plays.actual.rows.length);
  }

  #takeAssertions(role: Role, together: SideBySide): void {
    const { scenario, engines } = this.#comparison;
    for (const seen of together[role]?.before ?? []) {
      if (seen.kind === "failure") {
        if (addFailure(this.#plays[role], seen))
          this.#add({
            ...failureFinding(scenario, engines[role]?.name ?? "", seen),
            alone: voteOnConduct(engines, together),
          });
      }
      if (role !== "actual" || seen.kind === "pinned") continue;
      if (seen.kind === "expect" && !seen.checked) this.#asserted.leftOut.add(seen.at.command);
      else if (["failure", "outcome", "expect", "reloaded"].includes(seen.kind)) {
        this.#asserted.checked.add(seen.at.command);
        if (seen.kind === "outcome" || seen.kind === "expect") this.#assertions++;
      }
    }
  }

  /** Says whether both went the same way, whatever their reasons. */
  #takeOutcomes(
    together: SideBySide,
    { outcome: theirs }: ObservedOutcome,
    { outcome, request, at }: ObservedOutcome,
  ): boolean {
    this.#assertions++;
    this.#asserted.checked.add(at.command);
    if (theirs.ok ? outcome.ok : !outcome.ok && outcome.reason === theirs.reason) return true;
    const { scenario, engines } = this.#comparison;
    const message = `${request} was ${outcomeText(outcome)}, but on ${engines.expected?.name} it was ${outcomeText(theirs)}`;
    const refusals = { given: reasonOf(outcome), wanted: reasonOf(theirs) };
    const failure = { kind: "failure", finding: "outcome", at, fatal: false, message, refusals } as const;
    this.#add({ ...failureFinding(scenario, engines.actual.name, failure), alone: voteOnConduct(engines, together) });
    return theirs.ok === outcome.ok;
  }

  #record(expected: AnyCheckpoint | undefined, { label, digests, at, caveats, probe }: Checkpoint): void {
    if (at.move > this.#lastMove) this.#comparedSteps++;
    this.#lastMove = at.move;
    if (probe) return;
    if (expected) this.#plays.expected.rows.push({ label, digests: expected.digests });
    this.#plays.actual.rows.push({ label, digests });
    for (const caveat of expected?.kind === "checkpoint" ? expected.caveats.concat(caveats) : caveats) {
      if (this.#caveats.size < MAX_CAVEATS) this.#caveats.add(caveat);
    }
  }

  async #compare(together: SideBySide, expected: AnyCheckpoint, actual: Checkpoint): Promise<boolean> {
    const { scenario, engines } = this.#comparison;
    const { at } = actual;
    for (const fields of await this.#views.compare(together, expected, actual))
      this.#add({
        scenario: scenario.id,
        engine: engines.actual.name,
        ...fields,
        source: scenario.source(at.command),
        at,
        after: this.#lastMove,
      });
    this.#record(expected, actual);
    return true;
  }

  /** Says whether the engines are still playing the same game. It is a promise only where views had to be looked into. */
  take(together: SideBySide): boolean | Promise<boolean> {
    const { engines } = this.#comparison;
    for (const role of ROLES) this.#takeAssertions(role, together);
    if (engines.third && voteOnConduct(engines, together) === engines.third.name)
      this.#dissent ??= `after ${count(this.#plays.actual.rows.length, "checkpoint")}`;
    const [expected, actual] = [together.expected?.next, together.actual.next];
    if (expected?.kind === "outcome")
      return actual?.kind === "outcome" && this.#takeOutcomes(together, expected, actual);
    if (actual?.kind !== "checkpoint" || (engines.expected && !expected)) return true;
    if (expected && (actual.probe || !this.#views.takeIfPlain(expected, actual)))
      return this.#compare(together, expected, actual);
    this.#record(expected, actual);
    return true;
  }
}

export interface JudgeOptions extends Partial<PlayOptions> {
  /** Ends the play early, given the findings so far. */
  stop?: (findings: readonly Finding[]) => boolean;
}

export const AT_FIRST_FINDING: JudgeOptions = { stop: (findings) => findings.length > 0 };

/** Plays a comparison once, and says what differs. It excuses only by its allowances, and explains nothing. */
export async function judge(comparison: Comparison, { stop, ...options }: JudgeOptions = {}): Promise<Judgement> {
  const judging = new Judge(comparison);
  const { engines, between } = comparison;
  const look = (at: Place): Step[] => [{ kind: "look", purpose: "probe", label: `step ${at.move}`, recent: true, at }];
  const plan = (): Plan =>
    between ? insertAt(planOfComparison(comparison), between, look) : planOfComparison(comparison);
  for await (const together of playTogether(engines, plan, options)) {
    const goesOn = judging.take(together);
    if (!(goesOn === true || (await goesOn)) || stop?.(judging.findings)) break;
  }
  return judging.judgement;
}
