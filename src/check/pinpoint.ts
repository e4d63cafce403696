import { compareChannel, differingChannels } from "../compare/compare-checkpoints.js";
import type { DifferenceList } from "../compare/difference-list.js";
import { stepFields } from "../judge/failure-findings.js";
import { type Judgement, planOfComparison } from "../judge/judge.js";
import { type FieldDifference, type Finding, isOpen, type ViewFinding, type ViewPair } from "../model/finding.js";
import type { Checkpoint } from "../model/observation.js";
import type { Place, Plan, Step } from "../model/step.js";
import type { Engine } from "../play/engine.js";
import { ascending, insertAt, probe, spread, takeWhile } from "../play/plan-edits.js";
import { playTogether, ROLES, type Role } from "../play/play-together.js";

/** Each replay narrows a search by its number of probes, so even the fewest take 250,000 ticks down to one in three. */
const [MIN_PROBES, MAX_PROBES] = [64, 1024];
/** Between those two, a stretch gets as many probes as make up this many bytes. */
const PROBED_BYTES = 8_000_000;
const MAX_PICTURE_LENGTH = 2_000_000;
/** Larger views are not kept from the steps around a difference. */
const MAX_BYTES_AROUND = 8_000_000;

type Probed = Record<Role, Checkpoint>;

/** A channel's first difference, which arose after the move `from` and by the move `to`. */
interface Search {
  finding: ViewFinding;
  channel: string;
  from: number;
  to: number;
  bytes: number;
}

/** An engine that did not do on a replay what it had done before, so that its probes prove nothing. */
export class Unsteady extends Error {
  readonly role: Role;

  constructor(role: Role, where: string) {
    super(where);
    this.role = role;
  }
}

/** Moves to look at after `from`, up to and including `to`, where each look brings this many bytes. */
export function probesBetween(from: number, to: number, bytes: number): number[] {
  return spread(from, to, Math.max(MIN_PROBES, Math.min(MAX_PROBES, Math.floor(PROBED_BYTES / bytes))));
}

export function canPinpoint(finding: Finding, reference: Engine): finding is ViewFinding {
  const takesPart = reference.pool?.spec.channels?.includes(finding.channel ?? "") !== false;
  return finding.kind === "view" && isOpen(finding) && finding.mismatch !== undefined && takesPart;
}

/** Narrows each channel's first difference to one command or tick, by replaying both engines with closer probes. */
class Pinpointer {
  readonly #judgement: Judgement;
  readonly #reference: Engine;
  readonly #searches: Search[];
  readonly #mayVary: boolean;
  readonly #pictures = new Map<number, NonNullable<Finding["pictures"]>>();
  #replays = 0;

  constructor(judgement: Judgement, findings: readonly Finding[], reference: Engine, mayVary: boolean) {
    this.#judgement = judgement;
    this.#reference = reference;
    this.#mayVary = mayVary;
    this.#searches = findings
      .filter((finding) => canPinpoint(finding, reference))
      .map((finding) => ({
        finding,
        channel: finding.channel as string,
        from: finding.after ?? 0,
        to: finding.at?.move ?? 0,
        bytes: finding.mismatch?.bytes ?? 0,
      }));
  }

  #assertSteady(role: Role, index: number, replayed: Checkpoint): void {
    const { plays, comparison } = this.#judgement;
    const before = plays[role].rows[index];
    // An engine that varies is held to nothing, but a reference always to the lock.
    if (!before || (this.#mayVary && comparison.engines[role]?.pool)) return;
    const gives = (channel: string): boolean =>
      role === "actual" || this.#reference.pool?.spec.channels?.includes(channel) !== false;
    const moved = differingChannels(before, replayed).find((channel) => before.digests.has(channel) && gives(channel));
    if (moved) throw new Unsteady(role, `${moved} differs at ${replayed.label}`);
  }

  /**
   * The probes at `moves`, from fresh processes, so that no earlier game has a part in them. The first replay goes as far
   * as the first play did, to hold both engines to all of it.
   */
  async *#replay(moves: number[], steps: (at: Place) => Step[]): AsyncGenerator<Probed> {
    const { comparison, plays } = this.#judgement;
    const last = moves.at(-1) as number;
    const rowsToCheck = this.#replays++ === 0 ? plays.actual.rows.length : 0;
    const keep = ({ at }: Step): boolean => rowsToCheck > 0 || at.move <= last;
    let [rows, probedMove] = [0, -1];
    const engines = { expected: this.#reference, actual: comparison.engines.actual };
    const plan = (): Plan => takeWhile(insertAt(planOfComparison(comparison), moves, steps), keep);
    for await (const together of playTogether(engines, plan, { fresh: true })) {
      for (const role of ROLES) {
        const { before = [], next } = together[role] ?? {};
        for (const seen of before) {
          if (seen.kind === "screenshot") {
            const kept =
              seen.picture.data.length <= MAX_PICTURE_LENGTH ? { [role]: seen.picture } : ({ tooLarge: true } as const);
            this.#pictures.set(seen.at.move, { ...this.#pictures.get(seen.at.move), ...kept });
          }
          const needed = this.#searches.some(({ to }) => probedMove < to);
          if (seen.kind === "failure" && seen.fatal && needed) throw new Unsteady(role, seen.message);
        }
        if (next?.kind === "checkpoint" && !next.probe) this.#assertSteady(role, rows, next);
      }
      const [expected, actual] = [together.expected?.next, together.actual.next];
      if (expected?.kind !== "checkpoint" || actual?.kind !== "checkpoint") continue;
      if (actual.probe) {
        probedMove = actual.at.move;
        yield { expected, actual };
      } else if (++rows >= rowsToCheck && rowsToCheck > 0 && probedMove === last) return;
    }
  }

  async #differences(channel: string, { expected, actual }: Probed): Promise<DifferenceList | undefined> {
    if (expected.digests.get(channel) === actual.digests.get(channel)) return undefined;
    const compared = await compareChannel(channel, expected, actual, this.#judgement.comparison.allowances);
    return compared?.unexcused.total ? compared.unexcused : undefined;
  }

  async #narrow(open: Search[], moves: number[]): Promise<void> {
    for await (const probed of this.#replay(ascending(moves), (at) => [probe(at)])) {
      const { move } = probed.actual.at;
      for (const search of open.filter(({ from, to }) => move > from && move < to))
        search[(await this.#differences(search.channel, probed)) ? "to" : "from"] = move;
    }
  }

  async #atStep({ finding, channel, to, bytes }: Search, probes: ReadonlyMap<number, Probed>): Promise<ViewFinding> {
    const [before, here] = [probes.get(to - 1), probes.get(to)];
    const differences = here && (await this.#differences(channel, here));
    if (!here || !differences) throw new Unsteady("actual", `${channel} no longer differs`);
    if (before && (await this.#differences(channel, before)))
      throw new Unsteady("actual", `${channel} now differs sooner`);
    const pair = ({ expected, actual }: Probed): ViewPair => ({
      expected: expected.values().views.get(channel),
      actual: actual.values().views.get(channel),
    });
    /** The views at a move, where only ticks lie between that and this step, and this step is one too. */
    const amongTicks = (move: number): ViewPair[] => {
      const [first, last] = [probes.get(Math.min(move, to - 1)), probes.get(Math.max(move, to))];
      const onlyTicks =
        first && last && last.actual.at.tick - first.actual.at.tick === last.actual.at.move - first.actual.at.move;
      return onlyTicks ? [pair(move < to ? first : last)] : [];
    };
    const around = {
      earlier: amongTicks(to - 2)[0],
      before: before && pair(before),
      following: [to + 1, to + 2].flatMap(amongTicks),
    };
    const elsewhere: FieldDifference[] = [];
    for (const other of differingChannels(here.expected, here.actual)) {
      if (other !== channel && here.expected.digests.has(other))
        elsewhere.push(...((await this.#differences(other, here))?.kept ?? []));
    }
    const hadHealed = to <= (finding.after ?? 0) && (finding.after ?? 0) < (finding.at?.move ?? 0);
    return {
      ...finding,
      ...differences.report([channel]),
      ...stepFields(this.#judgement.comparison.scenario, here.actual.at),
      message: hadHealed
        ? `${finding.message}; ${channel} had differed before, between checkpoints that agree`
        : finding.message,
      after: to - 1,
      pictures: this.#pictures.get(to),
      mismatch: { differences: differences.kept, ...pair(here), elsewhere, ...around, bytes },
    };
  }

  /** Looks at each search's one move, with a picture, and at the ticks around it. */
  async #inspect(): Promise<Map<Finding, Finding>> {
    const targets = this.#searches.map(({ to }) => to);
    const near = ({ to, bytes }: Search): number[] =>
      bytes > MAX_BYTES_AROUND ? [to] : [to - 2, to - 1, to, to + 1, to + 2];
    const moves = ascending(this.#searches.flatMap(near)).filter((move) => move >= 0);
    const steps = (at: Place): Step[] =>
      targets.includes(at.move) ? [probe(at), { kind: "screenshot", label: "", at }] : [probe(at)];
    const probes = new Map<number, Probed>();
    for await (const probed of this.#replay(moves, steps)) probes.set(probed.actual.at.move, probed);
    const pinpointed = new Map<Finding, Finding>();
    for (const search of this.#searches) pinpointed.set(search.finding, await this.#atStep(search, probes));
    return pinpointed;
  }

  async run(): Promise<Map<Finding, Finding>> {
    if (this.#searches.length === 0) return new Map();
    // A difference can come and go between checkpoints that agree, so the first replay looks there too.
    let moves = this.#searches.flatMap(({ from, to, bytes }) => [
      ...probesBetween(0, from, bytes),
      ...probesBetween(from, to, bytes),
    ]);
    for (const search of this.#searches) search.from = 0;
    for (let widths = ""; ; moves = []) {
      const open = this.#searches.filter(({ from, to }) => to - from > 1);
      if (open.length === 0) return this.#inspect();
      const before = widths;
      await this.#narrow(
        open,
        moves.length > 0 ? moves : open.flatMap(({ from, to, bytes }) => probesBetween(from, to, bytes)),
      );
      widths = open.map(({ from, to }) => to - from).join();
      if (widths === before) throw new Unsteady("actual", "it stops before the probes");
    }
  }
}

/**
 * The findings, with each channel's first difference moved to the step that first differs; or why that cannot be done.
 * With `mayVary`, the engines need not repeat their first play, and the step is one at which a replay saw them part.
 */
export async function pinpoint(
  judgement: Judgement,
  findings: readonly Finding[],
  reference: Engine,
  mayVary = false,
): Promise<Finding[] | Unsteady> {
  try {
    const pinpointed = await new Pinpointer(judgement, findings, reference, mayVary).run();
    return findings.map((finding) => pinpointed.get(finding) ?? finding);
  } catch (error) {
    if (error instanceof Unsteady) return error;
    throw error;
  }
}
