import type { Allowances } from "../../compare/compare-view.js";
import type { Checkpoint, Failure, ObservedOutcome, PinnedCheckpoint, Row } from "../../model/observation.js";
import { ENGINE_LOG, type Finding } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import type { Place, Plan } from "../../model/step.js";
import { count } from "../../model/words.js";
import { outcomeText } from "../../play/outcomes.js";
import { checkpointsOf, planOf } from "../../play/plan.js";
import { lockstep, type Parties, type Round } from "./lockstep.js";
import { type FindingFields, ViewScores } from "./view-scores.js";
import { voteOnConduct } from "./vote.js";

const MAX_CAVEATS = 10;
/** For each kind of failure. */
const MAX_FAILURES = 200;

export type Judged = "expected" | "actual";

/** A scenario, and who plays it. */
export interface Match {
  scenario: Scenario;
  parties: Parties;
  allowances: Allowances;
  /** The default is the scenario's own plan. */
  plan?: () => Plan;
}

/** A channel's first difference, which arose after the move `from` and by the move `to`. */
export interface Gap {
  finding: Finding;
  channel: string;
  from: number;
  to: number;
  /** The length of all the views there, as JSON. */
  viewsLength: number;
}

/** What one side did, in little memory: enough to tell whether a replay does the same. */
export interface Trail {
  rows: Row[];
  failures: Failure[];
}

const placeFields = ({ command, tick }: Place): Partial<Finding> => ({
  command: command < 0 ? undefined : command,
  tick,
});

/** One play of a match, and all that was found in it, in the order of play. */
export class Scorecard {
  match: Match;
  readonly findings: Finding[] = [];
  /** Where in the play each finding showed. */
  readonly places = new Map<Finding, Place>();
  readonly gaps: Gap[] = [];
  readonly trails: Record<Judged, Trail> = { expected: { rows: [], failures: [] }, actual: { rows: [], failures: [] } };
  readonly views: ViewScores;
  readonly caveats = new Set<string>();
  /** Outcomes compared, and assertions checked. */
  assertions = 0;
  uncheckedExpects = 0;
  unlistedFailures = 0;
  readonly #failures = new Map<string, number>();
  /** The first finding that no path of known.json excuses. */
  firstOpen: Finding | undefined;
  #lastMove = 0;
  /** Findings between checkpoints, which take the label of the next one. */
  #unlabelled: Finding[] = [];

  private constructor(match: Match) {
    this.match = match;
    this.views = new ViewScores(match.parties, match.allowances);
  }

  /** Plays the match to its end, or until `stop` holds. */
  static async of(
    match: Match,
    { fresh = false, stop }: { fresh?: boolean; stop?: (card: Scorecard) => boolean } = {},
  ): Promise<Scorecard> {
    const card = new Scorecard(match);
    for await (const round of lockstep(match.parties, match.plan ?? (() => planOf(match.scenario)), fresh)) {
      if (!(await card.#take(round)) || stop?.(card)) break;
    }
    if (card.#unlabelled.length > 0) {
      let index = 0;
      for (const { label } of checkpointsOf(match.scenario)) if (index++ === card.reached) card.#label(label);
    }
    return card;
  }

  /** How many checkpoints were played. */
  get reached(): number {
    return this.trails.actual.rows.length;
  }

  #label(label: string): void {
    for (const finding of this.#unlabelled) finding.label = label;
    this.#unlabelled = [];
  }

  #add(role: Judged, at: Place, fields: FindingFields): Finding {
    const { scenario, parties } = this.match;
    const finding = {
      scenario: scenario.id,
      engine: parties[role]?.name ?? "",
      ...fields,
      source: scenario.source(at.command),
    };
    if (finding.label === undefined) this.#unlabelled.push(finding);
    this.findings.push(finding);
    if (!finding.known) this.firstOpen ??= finding;
    this.places.set(finding, at);
    return finding;
  }

  #takeAsides(role: Judged, round: Round): void {
    for (const seen of round[role]?.before ?? []) {
      if (seen.kind === "failure") {
        const earlier = this.#failures.get(role + seen.finding) ?? 0;
        this.#failures.set(role + seen.finding, earlier + 1);
        if (earlier >= MAX_FAILURES && !seen.fatal) {
          this.unlistedFailures++;
          continue;
        }
        const { finding: kind, message, channel, differences, omitted, at, log } = seen;
        const alone = voteOnConduct(this.match.parties, round);
        const fields = { kind, message, channel, ...placeFields(at), differences, omitted, alone };
        this.#add(role, at, log ? { ...fields, [ENGINE_LOG]: log } : fields);
        this.trails[role].failures.push(seen);
      } else if (role === "actual" && seen.kind === "expect" && !seen.checked) this.uncheckedExpects++;
      else if (role === "actual" && (seen.kind === "outcome" || seen.kind === "expect")) this.assertions++;
    }
  }

  /** Says whether both went the same way, whatever their reasons. */
  #takeOutcomes(
    round: Round,
    { outcome: theirs }: ObservedOutcome,
    { outcome, request, at }: ObservedOutcome,
  ): boolean {
    this.assertions++;
    if (theirs.ok ? outcome.ok : !outcome.ok && outcome.reason === theirs.reason) return true;
    const { parties } = this.match;
    const message = `${request} was ${outcomeText(outcome)}, but on ${parties.expected?.name} it was ${outcomeText(theirs)}`;
    this.#add("actual", at, { kind: "outcome", message, ...placeFields(at), alone: voteOnConduct(parties, round) });
    return theirs.ok === outcome.ok;
  }

  async #takeCheckpoints(
    round: Round,
    expected: Checkpoint | PinnedCheckpoint | undefined,
    actual: Checkpoint,
  ): Promise<void> {
    const { label, digests, at } = actual;
    if (this.#unlabelled.length > 0) this.#label(label);
    if (expected) {
      for (const fields of await this.views.compare(round, expected, actual)) {
        const finding = this.#add("actual", at, fields);
        const channel = finding.channel as string;
        const onBothSides = expected.digests.has(channel) && digests.has(channel);
        if (finding.rank !== "primary" || !onBothSides) continue;
        const viewsLength = [...actual.texts.values()].reduce((sum, text) => sum + text.length, 0);
        this.gaps.push({ finding, channel, from: this.#lastMove, to: at.move, viewsLength });
      }
      this.trails.expected.rows.push({ label, digests: expected.digests });
    }
    for (const caveat of [...(expected?.kind === "checkpoint" ? expected.caveats : []), ...actual.caveats]) {
      if (this.caveats.size < MAX_CAVEATS) this.caveats.add(caveat);
    }
    this.trails.actual.rows.push({ label, digests });
    this.#lastMove = at.move;
  }

  /** Says whether the sides are still playing the same game. */
  async #take(round: Round): Promise<boolean> {
    const { parties } = this.match;
    this.#takeAsides("expected", round);
    this.#takeAsides("actual", round);
    if (parties.witness && voteOnConduct(parties, round) === parties.witness.name) {
      this.views.dissent ??= `after ${count(this.reached, "checkpoint")}`;
    }
    const [expected, actual] = [round.expected?.next, round.actual.next];
    if (expected?.kind === "outcome") return actual?.kind === "outcome" && this.#takeOutcomes(round, expected, actual);
    if (actual?.kind === "checkpoint" && (expected || !parties.expected))
      await this.#takeCheckpoints(round, expected, actual);
    return true;
  }
}
