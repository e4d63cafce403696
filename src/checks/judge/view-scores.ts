import { findCause } from "../../compare/causes/find-cause.js";
import { type Allowances, compareView } from "../../compare/compare-view.js";
import type { DifferenceList } from "../../compare/difference-list.js";
import type { Checkpoint, PinnedCheckpoint, Views } from "../../model/observation.js";
import type { Finding, KnownEntry } from "../../model/report.js";
import { listSome } from "../../model/words.js";
import type { Parties, Round } from "./lockstep.js";
import { Transcript } from "./transcript.js";
import { voteOnField } from "./vote.js";

/** For each channel, this many differing checkpoints list their fields, and this many are findings. All are marked. */
const MAX_DETAILED = 20;
const MAX_FINDINGS = 200;

export type FindingFields = Omit<Finding, "scenario" | "engine">;

interface ChannelScore {
  /** A character a checkpoint, as in a report's `channels`. */
  marks: string;
  unexcused: number;
  known: number;
}

interface Pair {
  round: Round;
  expected: Checkpoint | PinnedCheckpoint;
  actual: Checkpoint;
  expectedViews(): Promise<Views>;
}

function verdictLine({ expected, actual }: Pair, channel: string, agreeing: string[], differing: string[]): string {
  const clause = (names: string[], verb: string): string =>
    names.length === 1 ? `${names[0]} ${verb}s` : `${listSome(names).replace(/, (?=\S+$)/, " and ")} ${verb}`;
  const clauses = [
    `at ${actual.label}, ${clause(differing, "differ")}`,
    agreeing.length > 0 && clause(agreeing, "agree"),
    !actual.digests.has(channel) && `the view "${channel}" is missing`,
    !expected.digests.has(channel) && `the view "${channel}" is extra`,
  ];
  return clauses.filter(Boolean).join("; ");
}

/** Compares a scenario's checkpoints, channel by channel. */
export class ViewScores {
  readonly channels = new Map<string, ChannelScore>();
  /** Channels that one of the engines takes no part in. */
  readonly leftOut = new Set<string>();
  readonly matchedEntries = new Set<KnownEntry>();
  readonly transcript = new Transcript();
  agreed = 0;
  comparisons = 0;
  tolerated = 0;
  /** The channels whose first difference could not be looked into, for want of stored values. */
  readonly lackedValues = new Set<string>();
  /** Where the witness first differed from two engines that agree. */
  dissent: string | undefined;
  readonly #parties: Parties;
  readonly #allowances: Allowances;
  #checkpoints = 0;

  constructor(parties: Parties, allowances: Allowances) {
    this.#parties = parties;
    this.#allowances = allowances;
  }

  /** Looks into a channel whose digests differ. Adds to `findings`, and gives the channel's mark. */
  async #examine(pair: Pair, channel: string, score: ChannelScore, findings: FindingFields[]): Promise<string> {
    const { round, expected, actual } = pair;
    const { knownPaths, tolerances } = this.#allowances;
    const needsValues = knownPaths.length > 0 || tolerances(channel).length > 0 || score.unexcused < MAX_DETAILED;
    const wanted = needsValues ? (await pair.expectedViews()).get(channel) : undefined;
    const given = actual.views.get(channel);
    const comparable = wanted !== undefined || !expected.digests.has(channel);
    const result = comparable ? compareView(channel, wanted, given, this.#allowances) : undefined;
    const add = (list: DifferenceList | undefined, earlier: number, more: Partial<Finding>): void => {
      if (earlier >= MAX_FINDINGS) return;
      findings.push({
        kind: "view",
        message: "",
        label: actual.label,
        channel,
        ...more,
        ...(list && earlier < MAX_DETAILED ? list.report([channel]) : { differences: [] }),
        cause: list && earlier === 0 ? findCause({ differences: list.kept, expected: wanted, actual: given }) : null,
        caveats: [...new Set([...(expected.kind === "checkpoint" ? expected.caveats : []), ...actual.caveats])],
        alone: voteOnField(this.#parties, round, channel, list?.kept[0]?.path ?? []),
      });
    };
    this.tolerated += result?.tolerated ?? 0;
    if (result?.known.total) {
      for (const entry of result.entries) this.matchedEntries.add(entry);
      add(result.known, score.known++, { known: true, why: [...result.entries].map(({ why }) => why).join(" ") });
    }
    if (result?.unexcused.total === 0) return result.known.total > 0 ? "k" : "~";
    if (!result && score.unexcused === 0) this.lackedValues.add(channel);
    add(result?.unexcused, score.unexcused, { rank: score.unexcused++ === 0 ? "primary" : "downstream" });
    return "x";
  }

  async #transcribe(pair: Pair, channel: string, mark: string): Promise<void> {
    const { expected, actual } = pair;
    const text = actual.raw.get(channel);
    const views =
      expected.kind === "checkpoint" ? expected.raw : mark === "=" ? actual.raw : await pair.expectedViews();
    this.transcript.add(actual.label, channel, views.get(channel), text, mark !== "=");
  }

  async compare(round: Round, expected: Checkpoint | PinnedCheckpoint, actual: Checkpoint): Promise<FindingFields[]> {
    let loaded: Promise<Views> | undefined;
    const expectedViews = (): Promise<Views> => {
      loaded ??= expected.kind === "pinned" ? expected.load() : Promise.resolve(expected.views);
      return loaded;
    };
    const pair = { round, expected, actual, expectedViews };
    const sides = [this.#parties.expected, this.#parties.actual];
    const findings: FindingFields[] = [];
    const [agreeing, differing]: [string[], string[]] = [[], []];
    for (const channel of [...new Set([...expected.digests.keys(), ...actual.digests.keys()])].sort()) {
      if (sides.some((side) => side?.pool?.spec.channels?.includes(channel) === false)) {
        this.leftOut.add(channel);
        continue;
      }
      const score = this.channels.get(channel) ?? { marks: "", unexcused: 0, known: 0 };
      this.channels.set(channel, score);
      const same = expected.digests.get(channel) === actual.digests.get(channel);
      const mark = same ? "=" : await this.#examine(pair, channel, score, findings);
      score.marks = score.marks.padEnd(this.#checkpoints, "-") + mark;
      (same || mark === "~" ? agreeing : differing).push(channel);
      if (actual.textChannels.includes(channel)) await this.#transcribe(pair, channel, mark);
      if (same && round.witness && voteOnField(this.#parties, round, channel, []))
        this.dissent ??= `on ${channel} at ${actual.label}`;
    }
    this.#checkpoints++;
    this.comparisons += agreeing.length + differing.length;
    if (differing.length === 0 && agreeing.length > 0) this.agreed++;
    for (const finding of findings) finding.message = verdictLine(pair, finding.channel as string, agreeing, differing);
    return findings;
  }
}
