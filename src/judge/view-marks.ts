import { type AnyCheckpoint, channelsOf, compareChannel, differingChannels } from "../compare/compare-checkpoints.js";
import type { Allowances } from "../compare/compare-view.js";
import type { DifferenceList } from "../compare/difference-list.js";
import type { ViewFinding } from "../model/finding.js";
import type { Checkpoint, Row } from "../model/observation.js";
import type { KnownEntry, Turn } from "../model/report.js";
import { listSome } from "../model/words.js";
import { type ComparedEngines, ROLES, type SideBySide } from "../play/play-together.js";
import { Transcript } from "./transcript.js";
import { voteOnField } from "./vote.js";

/** For each channel, this many differing checkpoints list their fields, and this many are findings. All are marked. */
const MAX_DETAILED = 20;
const MAX_FINDINGS = 200;
/** Larger views are not held through the replays for the sake of a cause. */
const MAX_BYTES_KEPT = 32 * 1024 * 1024;

export type ViewFindingFields = Omit<ViewFinding, "scenario" | "engine">;

/** How a scenario's checkpoints compared. */
export interface ViewMarks {
  /** For each channel, a character a checkpoint, as in a report's `channels`. */
  marks: Map<string, string>;
  /** Channels that one of the engines takes no part in. */
  leftOut: Set<string>;
  /** The channels whose first difference could not be looked into, for want of stored values. */
  lackedValues: Set<string>;
  matchedEntries: Set<KnownEntry>;
  transcript: Turn[] | undefined;
  agreed: number;
  comparisons: number;
  tolerated: number;
  /** Where the third engine first differed from two that agree. */
  dissent: string | undefined;
}

interface Pair {
  together: SideBySide;
  expected: AnyCheckpoint;
  actual: Checkpoint;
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

/** Compares a scenario's checkpoints, channel by channel, and marks each. */
export class ViewMarker {
  readonly #marked: ViewMarks = {
    marks: new Map(),
    leftOut: new Set(),
    lackedValues: new Set(),
    matchedEntries: new Set(),
    transcript: undefined,
    agreed: 0,
    comparisons: 0,
    tolerated: 0,
    dissent: undefined,
  };
  /** For each channel, how many of its checkpoints have differed. */
  readonly #differed = new Map<string, { open: number; known: number }>();
  readonly #transcript = new Transcript();
  readonly #engines: ComparedEngines;
  readonly #allowances: Allowances;
  #checkpoints = 0;
  /** The channels of the last checkpoint, if they all plainly agreed; and how many like it are not marked yet. */
  #plain: string[] | undefined;
  #unmarked = 0;

  constructor(engines: ComparedEngines, allowances: Allowances) {
    this.#engines = engines;
    this.#allowances = allowances;
  }

  get marked(): ViewMarks {
    this.#catchUp();
    return { ...this.#marked, transcript: this.#transcript.turns };
  }

  /** Takes the usual checkpoint at little cost: one that agrees on the same channels as the last did. Says whether it was one. */
  takeIfPlain(expected: Row, { digests, textChannels }: Checkpoint): boolean {
    const plain = this.#plain;
    if (plain?.length !== digests.size || plain.length !== expected.digests.size || textChannels.length > 0)
      return false;
    for (const channel of plain) if ((digests.get(channel) ?? "") !== expected.digests.get(channel)) return false;
    this.#unmarked++;
    return true;
  }

  #catchUp(): void {
    const [marked, plain, amount] = [this.#marked, this.#plain ?? [], this.#unmarked];
    for (const channel of plain) marked.marks.set(channel, marked.marks.get(channel) + "=".repeat(amount));
    marked.agreed += amount;
    marked.comparisons += amount * plain.length;
    this.#checkpoints += amount;
    this.#unmarked = 0;
  }

  /** Looks into a channel whose digests differ. Adds to `findings`, and gives the channel's mark. */
  async #examine(
    { together, expected, actual }: Pair,
    channel: string,
    findings: ViewFindingFields[],
  ): Promise<string> {
    const differed = this.#differed.get(channel) ?? { open: 0, known: 0 };
    this.#differed.set(channel, differed);
    const needsValues =
      this.#allowances.knownPaths.length > 0 ||
      this.#allowances.tolerances(channel).length > 0 ||
      differed.open < MAX_DETAILED;
    const result = needsValues ? await compareChannel(channel, expected, actual, this.#allowances) : undefined;
    const add = (list: DifferenceList | undefined, earlier: number, more: Partial<ViewFinding>): void => {
      if (earlier >= MAX_FINDINGS) return;
      const whole = actual.bytes <= MAX_BYTES_KEPT ? result : undefined;
      const mismatch = {
        differences: (whole && list?.kept) ?? [],
        expected: whole?.expected,
        actual: whole?.actual,
        bytes: actual.bytes,
      };
      findings.push({
        kind: "view",
        message: "",
        label: actual.probe ? undefined : actual.label,
        channel,
        ...more,
        ...(list && earlier < MAX_DETAILED ? list.report([channel]) : { differences: [] }),
        cause: null,
        caveats: [...new Set([...(expected.kind === "checkpoint" ? expected.caveats : []), ...actual.caveats])],
        alone: voteOnField(this.#engines, together, channel, list?.kept[0]?.path ?? []),
        mismatch: earlier === 0 && expected.digests.has(channel) && actual.digests.has(channel) ? mismatch : undefined,
      });
    };
    this.#marked.tolerated += result?.tolerated ?? 0;
    if (result?.known.total) {
      for (const entry of result.entries) this.#marked.matchedEntries.add(entry);
      add(result.known, differed.known++, { known: true, why: [...result.entries].map(({ why }) => why).join(" ") });
    }
    if (result?.unexcused.total === 0) return result.known.total > 0 ? "k" : "~";
    if (!result && differed.open === 0) this.#marked.lackedValues.add(channel);
    add(result?.unexcused, differed.open, { rank: differed.open++ === 0 ? "primary" : "downstream" });
    return "x";
  }

  async #transcribe({ expected, actual }: Pair, channel: string, mark: string): Promise<void> {
    const { raw } = actual.values();
    const views = expected.kind === "checkpoint" ? expected.values().raw : mark === "=" ? raw : await expected.load();
    this.#transcript.add(actual.label, channel, views.get(channel), raw.get(channel), mark !== "=");
  }

  #isCompared(channel: string): boolean {
    const isCompared = ROLES.every((role) => this.#engines[role]?.pool?.spec.channels?.includes(channel) !== false);
    if (!isCompared) this.#marked.leftOut.add(channel);
    return isCompared;
  }

  /** A look between checkpoints has no mark. It adds only a channel's first difference, open or known. */
  async #compareBetween(pair: Pair): Promise<ViewFindingFields[]> {
    const findings: ViewFindingFields[] = [];
    for (const channel of differingChannels(pair.expected, pair.actual).filter((name) => this.#isCompared(name))) {
      const { open = 0, known = 0 } = this.#differed.get(channel) ?? {};
      const found: ViewFindingFields[] = [];
      if (open === 0) await this.#examine(pair, channel, found);
      const message = `between checkpoints, ${channel} differs`;
      findings.push(...found.filter((one) => !one.known || known === 0).map((one) => ({ ...one, message })));
    }
    return findings;
  }

  async compare(together: SideBySide, expected: AnyCheckpoint, actual: Checkpoint): Promise<ViewFindingFields[]> {
    if (actual.probe) return this.#compareBetween({ together, expected, actual });
    this.#catchUp();
    const [marked, pair] = [this.#marked, { together, expected, actual }];
    const findings: ViewFindingFields[] = [];
    const [agreeing, differing]: [string[], string[]] = [[], []];
    for (const channel of channelsOf(expected, actual).filter((name) => this.#isCompared(name))) {
      const same = expected.digests.get(channel) === actual.digests.get(channel);
      const mark = same ? "=" : await this.#examine(pair, channel, findings);
      marked.marks.set(channel, (marked.marks.get(channel) ?? "").padEnd(this.#checkpoints, "-") + mark);
      (same || mark === "~" ? agreeing : differing).push(channel);
      if (actual.textChannels.includes(channel)) await this.#transcribe(pair, channel, mark);
      if (same && together.third && voteOnField(this.#engines, together, channel, []))
        marked.dissent ??= `on ${channel} at ${actual.label}`;
    }
    this.#checkpoints++;
    marked.comparisons += agreeing.length + differing.length;
    if (differing.length === 0 && agreeing.length > 0) marked.agreed++;
    this.#plain = agreeing.length > 0 && differing.length === 0 && !this.#engines.third ? agreeing : undefined;
    return findings.map((finding) => ({
      ...finding,
      message: verdictLine(pair, finding.channel as string, agreeing, differing),
    }));
  }
}
