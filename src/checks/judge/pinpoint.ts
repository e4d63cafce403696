import { findCause } from "../../compare/causes/find-cause.js";
import { compareView } from "../../compare/compare-view.js";
import type { DifferenceList } from "../../compare/difference-list.js";
import type { Checkpoint } from "../../model/observation.js";
import type { Finding } from "../../model/report.js";
import type { Place, Step } from "../../model/step.js";
import { planOf } from "../../play/plan.js";
import { ascending, insertAt, probe, spread, takeWhile } from "../../play/plan-edits.js";
import { lockstep } from "./lockstep.js";
import type { Gap, Judged, Scorecard } from "./scorecard.js";
import type { Side } from "./sides.js";

/** Each replay narrows a gap by its number of probes, so even the fewest take 250,000 ticks down to one in three. */
const [MIN_PROBES, MAX_PROBES] = [64, 1024];
/** Between those two, a stretch gets as many probes as make up this much JSON. */
const PROBED_LENGTH = 8_000_000;
const MAX_PICTURE_LENGTH = 2_000_000;

type Probed = Record<Judged, Checkpoint>;

/** A side that did not do on a replay what it had done before, so that its probes prove nothing. */
export class Unsteady extends Error {
  readonly role: Judged;

  constructor(role: Judged, where: string) {
    super(where);
    this.role = role;
  }
}

function probesBetween(from: number, to: number, { viewsLength }: Gap): number[] {
  return spread(from, to, Math.max(MIN_PROBES, Math.min(MAX_PROBES, Math.floor(PROBED_LENGTH / viewsLength))));
}

/** Narrows each channel's first difference to one command or tick, by replaying both engines with closer probes. */
class Pinpointer {
  readonly #card: Scorecard;
  readonly #reference: Side;
  readonly #gaps: Gap[];
  readonly #pictures = new Map<number, NonNullable<Finding["pictures"]>>();
  #replays = 0;

  constructor(card: Scorecard, reference: Side) {
    this.#card = card;
    this.#reference = reference;
    this.#gaps = card.gaps
      .filter(({ finding, channel }) => !finding.known && reference.pool?.spec.channels?.includes(channel) !== false)
      .map((gap) => ({ ...gap }));
  }

  #assertSteady(role: Judged, index: number, replayed: Checkpoint): void {
    const before = this.#card.trails[role].rows[index]?.digests;
    const gives = (channel: string): boolean =>
      role === "actual" || this.#reference.pool?.spec.channels?.includes(channel) !== false;
    const moved = [...(before ?? [])].find(
      ([channel, digest]) => gives(channel) && replayed.digests.get(channel) !== digest,
    );
    if (moved) throw new Unsteady(role, `${moved[0]} differs at ${replayed.label}`);
  }

  /** The probes at `moves`. The first replay goes as far as the first play did, to hold both sides to all of it. */
  async *#replay(moves: number[], steps: (at: Place) => Step[]): AsyncGenerator<Probed> {
    const { scenario, parties, plan = () => planOf(scenario) } = this.#card.match;
    const last = moves.at(-1) as number;
    const rowsToCheck = this.#replays++ === 0 ? this.#card.reached : 0;
    const keep = ({ at }: Step): boolean => rowsToCheck > 0 || at.move <= last;
    let [rows, probedMove] = [0, -1];
    const sides = { expected: this.#reference, actual: parties.actual };
    for await (const round of lockstep(sides, () => takeWhile(insertAt(plan(), moves, steps), keep))) {
      for (const role of ["expected", "actual"] as const) {
        const { before = [], next } = round[role] ?? {};
        for (const seen of before) {
          if (seen.kind === "screenshot" && seen.picture.data.length <= MAX_PICTURE_LENGTH) {
            this.#pictures.set(seen.at.move, { ...this.#pictures.get(seen.at.move), [role]: seen.picture });
          }
          const needed = probedMove < Math.max(...this.#gaps.map(({ to }) => to));
          if (seen.kind === "failure" && seen.fatal && needed) throw new Unsteady(role, seen.message);
        }
        if (next?.kind === "checkpoint" && !next.probe) this.#assertSteady(role, rows, next);
      }
      const [expected, actual] = [round.expected?.next, round.actual.next];
      if (expected?.kind !== "checkpoint" || actual?.kind !== "checkpoint") continue;
      if (actual.probe) {
        probedMove = actual.at.move;
        yield { expected, actual };
      } else if (++rows >= rowsToCheck && rowsToCheck > 0 && probedMove === last) return;
    }
  }

  #differences(channel: string, { expected, actual }: Probed): DifferenceList | undefined {
    if (expected.digests.get(channel) === actual.digests.get(channel)) return undefined;
    const { unexcused } = compareView(
      channel,
      expected.views.get(channel),
      actual.views.get(channel),
      this.#card.match.allowances,
    );
    return unexcused.total > 0 ? unexcused : undefined;
  }

  async #narrow(open: Gap[], moves: number[]): Promise<void> {
    for await (const probed of this.#replay(ascending(moves), (at) => [probe(at)])) {
      const { move } = probed.actual.at;
      for (const gap of open.filter(({ from, to }) => move > from && move < to)) {
        gap[this.#differences(gap.channel, probed) ? "to" : "from"] = move;
      }
    }
  }

  /** Looks at each gap's one move, with a picture, and at the ticks around it. */
  async #inspect(): Promise<void> {
    const targets = this.#gaps.map(({ to }) => to);
    const moves = ascending(targets.flatMap((move) => [move - 1, move, move + 1, move + 2])).filter(
      (move) => move >= 0,
    );
    const steps = (at: Place): Step[] =>
      targets.includes(at.move) ? [probe(at), { kind: "screenshot", label: "", at }] : [probe(at)];
    const probes = new Map<number, Probed>();
    for await (const probed of this.#replay(moves, steps)) probes.set(probed.actual.at.move, probed);
    for (const { finding, channel, to } of this.#gaps) {
      const [before, here, after, later] = [-1, 0, 1, 2].map((offset) => probes.get(to + offset));
      const differences = here && this.#differences(channel, here);
      if (!here || !differences) throw new Unsteady("actual", `${channel} no longer differs`);
      const pair = ({ expected, actual }: Probed) => ({
        expected: expected.views.get(channel),
        actual: actual.views.get(channel),
      });
      const amongTicks = before && after && later && later.actual.at.tick - before.actual.at.tick === 3;
      const around = amongTicks ? ([pair(before), pair(after), pair(later)] as const) : undefined;
      const others = [...here.actual.views.keys()].filter((name) => name !== channel && here.expected.views.has(name));
      const elsewhere = others.flatMap((name) => this.#differences(name, here)?.kept ?? []);
      const { command, tick } = here.actual.at;
      this.#card.places.set(finding, here.actual.at);
      if (this.#card.gaps.some((gap) => gap.finding === finding && to <= gap.from && gap.from < gap.to)) {
        finding.message += `; ${channel} had differed before, between checkpoints that agree`;
      }
      Object.assign(finding, differences.report([channel]), {
        command: command < 0 ? undefined : command,
        tick,
        source: this.#card.match.scenario.source(command),
        cause: findCause({ differences: differences.kept, ...pair(here), elsewhere, around }),
        pictures: this.#pictures.get(to),
      });
    }
  }

  async run(): Promise<void> {
    // A difference can come and go between checkpoints that agree, so the first replay looks there too.
    let moves = this.#gaps.flatMap((gap) => [
      ...probesBetween(0, gap.from, gap),
      ...probesBetween(gap.from, gap.to, gap),
    ]);
    for (const gap of this.#gaps) gap.from = 0;
    for (let widths = ""; ; moves = []) {
      const open = this.#gaps.filter(({ from, to }) => to - from > 1);
      if (open.length === 0) break;
      const before = widths;
      await this.#narrow(open, moves.length > 0 ? moves : open.flatMap((gap) => probesBetween(gap.from, gap.to, gap)));
      widths = open.map(({ from, to }) => to - from).join();
      if (widths === before) throw new Unsteady("actual", "it stops before the probes");
    }
    if (this.#gaps.length > 0) await this.#inspect();
  }
}

/** Rewrites the card's primary findings with the step that first differs. Throws `Unsteady` where it cannot. */
export function pinpoint(card: Scorecard, reference: Side): Promise<void> {
  return new Pinpointer(card, reference).run();
}
