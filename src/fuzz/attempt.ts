import { type Baseline, playBaseline } from "../check/laws/baseline.js";
import { basicLawsOf, LAWS, type Subject } from "../check/laws/laws.js";
import type { CheckId } from "../check/laws/requirements.js";
import { tryTrial } from "../check/laws/try-law.js";
import { locateFailures } from "../check/locate-failures.js";
import { canPinpoint, pinpoint, Unsteady } from "../check/pinpoint.js";
import { excuse } from "../compare/known.js";
import { allowancesOf } from "../judge/allowances.js";
import { type Judgement, judge } from "../judge/judge.js";
import { type Finding, isOpen } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Checkpoint, Outcome, Views } from "../model/observation.js";
import { type Command, type Refusal, type Script, unfiled } from "../model/scenario.js";
import { agreed, differing, excused, type TallyPart } from "../model/tally.js";
import { type LiveEngine, tapped, withOptions } from "../play/engine.js";
import { comparedEngines, everyEngine, typedEngines } from "../play/engine-choice.js";
import { KnownReplies } from "../play/known-replies.js";
import { movesOf, planOf } from "../play/plan.js";
import { recordingOutcomes } from "../play/plan-edits.js";
import { ROLES } from "../play/play-together.js";
import { saveAfter } from "../play/save-after.js";
import type { Session } from "../play/session.js";
import type { Dice } from "./dice.js";
import { type Divergence, divergenceOf } from "./divergence.js";

/** One script, played. */
export interface Attempt {
  /** With the first engine's refusals spelled out, and nothing after the point where the play stopped. */
  script: Script;
  /** The first engine's last views. */
  views: Views;
  divergence?: Divergence;
  /** What each engine did. */
  plays: Judgement["plays"];
  /** Set where both engines gave a JSON-RPC error, which is no difference between them. */
  sharedError?: string;
}

/** With one engine: which laws to try, and the dice that pick one trial where all would take too long. */
export interface LawChoice {
  laws: readonly CheckId[];
  dice?: Dice;
  /** Play in processes that have played nothing. */
  fresh?: boolean;
}

/** The id that drawn scripts go by, so that a tolerance for `corpus/*` applies to them as it will once they are written. */
const ID = "corpus/find";

const refusalOf = (outcome: Outcome | undefined): Refusal | undefined =>
  outcome?.ok === false ? { reason: outcome.reason } : undefined;

/** A command with the outcome that it had. */
function spelled(command: Command, outcome: Outcome | undefined): Command {
  return command.kind === "engine" || command.kind === "tick" ? { ...command, refusal: refusalOf(outcome) } : command;
}

/** A script in the form that drawn ones have: only what moves the game, and a checkpoint after each command. */
export function bare({ start, commands, requires }: Script): Script {
  const moving = commands.flatMap((command): Command[] => {
    if (command.kind === "checkpoint" || command.kind === "expect") return [];
    return [command.kind === "tick" ? { ...command, checkpointEvery: undefined } : command];
  });
  return { start, requires, commands: moving, checkpointEvery: "command" };
}

/** One script, as one thing to check. One that an engine's own refusal or error has cut short has not agreed. */
export function tallyOfAttempt({ divergence, sharedError, script }: Attempt): TallyPart {
  if (divergence) return differing(1);
  if (sharedError) return excused(1, "runs from the step on at which both engines gave an error");
  return script.start.refusal ? excused(1) : agreed(1);
}

/** Plays scripts on one engine or two, asserting no outcome. */
export class Attempter {
  readonly first: LiveEngine;
  readonly second: LiveEngine | undefined;
  /** Nothing until a checkpoint is reached; then whether any has had a view to compare. */
  comparedViews: boolean | undefined;
  /** Set once an engine is seen to leak between games. Every play then gets fresh processes. */
  leaks = false;
  readonly #session: Session;

  constructor(session: Session, first: LiveEngine, second: LiveEngine | undefined) {
    this.#session = session;
    this.first = first;
    this.second = second;
  }

  /** The engines as typed; with none typed, the one or two of harness.json. */
  static async of(session: Session): Promise<Attempter> {
    const named = typedEngines(session).length > 0 ? typedEngines(session) : everyEngine(session);
    if (typedEngines(session).length > 2)
      throw new HarnessError("Give one --engine, or two of which the first is the expectation.");
    const [first, second] = await session.engines(named.length === 1 ? named : comparedEngines(session, 2));
    return new Attempter(session, first as LiveEngine, second);
  }

  async #play(script: Script, fresh: boolean): Promise<Attempt & { judgement: Judgement }> {
    const outcomes = new Map<number, Outcome>();
    let last: Checkpoint | undefined;
    const first = tapped(this.first, (seen) => {
      if (seen.kind === "outcome") outcomes.set(seen.at.command, seen.outcome);
      if (seen.kind === "checkpoint") last = seen;
      return undefined;
    });
    let secondRefused = false;
    const second =
      this.second &&
      tapped(this.second, (seen) => {
        if (seen.kind === "outcome" && seen.at.move === 0) secondRefused = !seen.outcome.ok;
        return undefined;
      });
    const engines = second ? { expected: first, actual: second } : { actual: first };
    // A known path is excused whichever scenarios its entry names, since a drawn script is none of them.
    const entries = this.#session.suite.known
      .map(({ entry }) => entry)
      .filter(({ engine }) => engine === engines.actual.name);
    const allowances = allowancesOf(this.#session.suite, ID, engines, entries);
    const startRefused = (): boolean => outcomes.get(-1)?.ok === false;
    const plan = () => recordingOutcomes(planOf({ ...script, start: { ...script.start, refusal: undefined } }));
    const judged = await judge(
      { scenario: unfiled(ID, script), engines, allowances, plan },
      { stop: (findings) => findings.some(isOpen) || startRefused(), knownReplies: new KnownReplies(), fresh },
    );
    // Two engines must agree on whether a save is refused. Of a broken one, each may tell another fault first.
    const isWording = ({ kind, at }: Finding): boolean =>
      kind === "outcome" && at?.move === 0 && script.start.fixture !== undefined && startRefused() && secondRefused;
    const byKind = this.#session.suite.known
      .filter(({ entry, covers }) => entry.kind && !entry.check && covers(ID))
      .map(({ entry }) => entry);
    const judgement = {
      ...judged,
      findings: excuse(
        judged.findings.filter((finding) => !isWording(finding)),
        byKind,
      ).findings,
    };
    const views: Views = last?.values().views ?? new Map();
    if (judgement.plays.actual.rows.length > 0)
      this.comparedViews ||= this.second ? judgement.views.comparisons > 0 : views.size > 0;
    const firstOpen = judged.findings.find(isOpen);
    const end = startRefused() ? 0 : firstOpen && (firstOpen.at?.command ?? -1) + 1;
    const commands = script.commands.slice(0, end).map((command, i) => spelled(command, outcomes.get(i)));
    return {
      judgement,
      plays: judgement.plays,
      views,
      script: { ...script, start: { ...script.start, refusal: refusalOf(outcomes.get(-1)) }, commands },
    };
  }

  async #tryLaw(id: CheckId, subject: Subject, baseline: Baseline, dice?: Dice): Promise<Divergence | undefined> {
    const all = LAWS.find((law) => law.id === id)?.trials(subject, baseline) ?? [];
    for (const trial of dice ? [dice.pick(all) ?? []].flat() : all) {
      const broken = await tryTrial(id, baseline.scenario, trial, subject.viewing);
      if (broken && broken !== "declined")
        return divergenceOf(broken.judgement.comparison, [broken.finding, ...broken.judgement.findings], {
          law: id,
          check: broken.id,
          sent: broken.sent,
        });
    }
    return undefined;
  }

  async #tryLaws(script: Script, { laws, dice, fresh }: LawChoice): Promise<Divergence | undefined> {
    const { viewing, suite } = this.#session;
    const isExcused = (id: CheckId): boolean =>
      (id === "refusal-pure" && suite.config.refusalsChangeState === true) ||
      suite.known.some(({ entry }) => entry.engine === this.first.name && entry.check === id);
    const [law] = laws.filter((id) => !isExcused(id));
    if (!law || script.start.refusal) return undefined;
    const inFresh = { engine: withOptions(this.first, { fresh: true }), viewing };
    const subject = fresh || this.leaks ? inFresh : { engine: this.first, viewing };
    const baseline = await playBaseline(unfiled(ID, script), subject.engine, viewing);
    const broken = await this.#tryLaw(law, subject, baseline, dice);
    // An engine that varies, leaks or loses its saves breaks later laws too, and the most basic one is to blame.
    for (const basic of broken ? basicLawsOf(law) : []) {
      const cause = await this.#tryLaw(basic, inFresh, baseline);
      if (cause) return isExcused(basic) ? undefined : cause;
    }
    return broken;
  }

  async attempt(script: Script, choice: LawChoice = { laws: [] }): Promise<Attempt> {
    const { judgement, ...played } = await this.#play(script, this.leaks || choice.fresh === true);
    const errors = ROLES.map((role) => judgement.plays[role].failures.find(({ answered }) => answered));
    if (errors[0] && errors[1])
      return {
        ...played,
        script: { ...played.script, commands: played.script.commands.slice(0, -1) },
        sharedError: errors[0].message,
      };
    const open = judgement.findings.filter(isOpen);
    if (open.length > 0) return { ...played, divergence: divergenceOf(judgement.comparison, open) };
    return { ...played, divergence: this.second ? undefined : await this.#tryLaws(played.script, choice) };
  }

  /** The same find, ending at the very tick where the views first differ and not at the checkpoint after it. */
  async sharpened(found: Attempt): Promise<Attempt> {
    const scenario = unfiled(ID, found.script);
    const { divergence } = found;
    if (
      !this.second ||
      divergence?.finding.kind !== "view" ||
      found.script.commands.every(({ kind }) => kind !== "tick")
    )
      return found;
    const judgement = await judge({
      scenario,
      engines: { expected: this.first, actual: this.second },
      allowances: divergence.allowances,
    });
    const pinpointed = await pinpoint(judgement, judgement.findings, this.first);
    if (pinpointed instanceof Unsteady) return found;
    const places = pinpointed.flatMap((finding) => (canPinpoint(finding, this.first) && finding.at) || []);
    const { command: index = -1, tick = 0 } = places.sort((a, b) => a.move - b.move)[0] ?? {};
    const commands = found.script.commands.slice(0, index + 1);
    const ticks = commands.reduce(
      (sum, command) => sum + (command.kind === "tick" && !command.refusal ? command.times : 0),
      0,
    );
    const last = commands.at(-1);
    if (last?.kind === "tick") commands[index] = { ...last, times: last.times - (ticks - tick) };
    const cut = await this.attempt({ ...found.script, commands });
    return cut.divergence ? cut : found;
  }

  /** A find's findings at their very step, with what the steps around it say of their cause. */
  async pinpointed({ script, divergence }: Attempt): Promise<Finding[]> {
    const { findings, allowances, law } = divergence as Divergence;
    if (law) return findings;
    const comparison = {
      scenario: unfiled(ID, script),
      engines: { expected: this.second && this.first, actual: this.second ?? this.first },
      allowances,
    };
    if (!this.second || findings[0]?.kind !== "view")
      return locateFailures({ ...comparison, plan: () => recordingOutcomes(planOf(script)) }, findings);
    const judgement = await judge(comparison, { fresh: true });
    const placed = await pinpoint(
      judgement,
      judgement.findings.filter((one) => isOpen(one) && one.rank === "primary"),
      this.first,
    );
    return placed instanceof Unsteady || placed.length === 0 ? findings : divergenceOf(comparison, placed).findings;
  }

  /** What the first engine saves at the end of a script. */
  async saveAfter(script: Script): Promise<Buffer | undefined> {
    const data = await saveAfter(this.first, unfiled(ID, script), movesOf(script));
    return data === undefined ? undefined : Buffer.from(data, "base64");
  }
}
