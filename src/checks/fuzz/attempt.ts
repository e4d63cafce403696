import type { Outcome, Views } from "../../model/observation.js";
import type { Finding } from "../../model/report.js";
import type { Command, Refusal, Script } from "../../model/scenario.js";
import { planOf } from "../../play/plan.js";
import { recordingOutcomes } from "../../play/plan-edits.js";
import { allowancesOf } from "../judge/judge-scenario.js";
import { pinpoint, Unsteady } from "../judge/pinpoint.js";
import { Scorecard } from "../judge/scorecard.js";
import { type Side, tapped } from "../judge/sides.js";
import { playBaseline } from "../selftest/baseline.js";
import { LAWS } from "../selftest/laws.js";
import type { CheckId } from "../selftest/requirements.js";
import { tryTrial } from "../selftest/try-law.js";
import type { Session } from "../session.js";
import { unfiled } from "../unfiled.js";
import type { Dice } from "./dice.js";
import { type Divergence, divergenceOf } from "./divergence.js";

/** One script, played. */
export interface Attempt {
  /** With the first engine's refusals spelled out, and nothing after the point where the play stopped. */
  script: Script;
  /** The first engine's last views. */
  views: Views;
  divergence?: Divergence;
  /** Set where both engines gave a JSON-RPC error, which is no difference between them. */
  sharedError?: string;
}

/** With one engine: which laws to try, and the dice that pick one trial where all would take too long. */
export interface LawChoice {
  laws: readonly CheckId[];
  dice?: Dice;
}

/** The id that drawn scripts go by, so that a tolerance for `corpus/*` applies to them as it will once they are written. */
const ID = "corpus/find";

const refusalOf = (outcome: Outcome | undefined): Refusal | undefined =>
  outcome?.ok === false ? { reason: outcome.reason } : undefined;

/** A command with the outcome that it had. */
function spelled(command: Command, outcome: Outcome | undefined): Command {
  return command.kind === "engine" || command.kind === "tick" ? { ...command, refusal: refusalOf(outcome) } : command;
}

/** Plays scripts on one engine or two, asserting no outcome. */
export class Attempter {
  readonly first: Side;
  readonly second: Side | undefined;
  /** Nothing until a checkpoint is reached; then whether any has had a view to compare. */
  comparedViews: boolean | undefined;
  readonly #session: Session;

  constructor(session: Session, first: Side, second: Side | undefined) {
    this.#session = session;
    this.first = first;
    this.second = second;
  }

  async #play(script: Script): Promise<Attempt & { card: Scorecard }> {
    const outcomes = new Map<number, Outcome>();
    let views: Views = new Map();
    const first = tapped(this.first, (seen) => {
      if (seen.kind === "outcome") outcomes.set(seen.at.command, seen.outcome);
      if (seen.kind === "checkpoint") views = seen.views;
      return undefined;
    });
    const parties = this.second ? { expected: first, actual: this.second } : { actual: first };
    // A known path is excused whichever scenarios its entry names, since a drawn script is none of them.
    const entries = this.#session.suite.known
      .map(({ entry }) => entry)
      .filter(({ engine }) => engine === parties.actual.name);
    const allowances = allowancesOf(this.#session, ID, parties, entries);
    const startRefused = (): boolean => outcomes.get(-1)?.ok === false;
    const plan = () => recordingOutcomes(planOf({ ...script, start: { ...script.start, refusal: undefined } }));
    const card = await Scorecard.of(
      { scenario: unfiled(ID, script), parties, allowances, plan },
      { stop: ({ firstOpen }) => firstOpen !== undefined || startRefused() },
    );
    if (card.reached > 0) this.comparedViews ||= this.second ? card.views.comparisons > 0 : views.size > 0;
    const end = startRefused() ? 0 : card.firstOpen && (card.places.get(card.firstOpen)?.command ?? -1) + 1;
    const commands = script.commands.slice(0, end).map((command, i) => spelled(command, outcomes.get(i)));
    return {
      card,
      views,
      script: { ...script, start: { ...script.start, refusal: refusalOf(outcomes.get(-1)) }, commands },
    };
  }

  async #tryLaws(script: Script, { laws, dice }: LawChoice): Promise<Divergence | undefined> {
    const { viewing, suite } = this.#session;
    const { pool } = this.first;
    const wanted = LAWS.filter(
      ({ id }) => laws.includes(id) && !(id === "refusal-pure" && suite.config.refusalsChangeState),
    );
    if (!pool || wanted.length === 0 || script.start.refusal) return undefined;
    const scenario = unfiled(ID, script);
    const baseline = await playBaseline(scenario, this.first, viewing);
    for (const { id, trials } of wanted) {
      const all = trials({ pool, viewing, manner: {} }, baseline);
      for (const trial of dice ? [dice.pick(all) ?? []].flat() : all) {
        const broken = await tryTrial(id, scenario, trial, viewing);
        if (broken && broken !== "declined")
          return divergenceOf(broken.card, [broken.finding, ...broken.card.findings], { law: id, check: broken.id });
      }
    }
    return undefined;
  }

  async attempt(script: Script, choice: LawChoice = { laws: [] }): Promise<Attempt> {
    const { card, ...played } = await this.#play(script);
    const errors = [card.trails.expected, card.trails.actual].map(({ failures }) =>
      failures.find(({ answered }) => answered),
    );
    if (errors[0] && errors[1])
      return {
        ...played,
        script: { ...played.script, commands: played.script.commands.slice(0, -1) },
        sharedError: errors[0].message,
      };
    const open = card.findings.filter(({ known }) => !known);
    if (open.length > 0) return { ...played, divergence: divergenceOf(card, open) };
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
    const card = await Scorecard.of({
      scenario,
      parties: { expected: this.first, actual: this.second },
      allowances: divergence.allowances,
    });
    try {
      await pinpoint(card, this.first);
    } catch (error) {
      if (error instanceof Unsteady) return found;
      throw error;
    }
    const earliest = (a: Finding, b: Finding): number =>
      (a.command ?? -1) - (b.command ?? -1) || (a.tick ?? 0) - (b.tick ?? 0);
    const { command: index = -1, tick = 0 } = card.gaps.map(({ finding }) => finding).sort(earliest)[0] ?? {};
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
}
