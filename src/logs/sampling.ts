// Whether two logs that lack some of each other's ticks are merely sampled at different rates.
import { type TallyPart, unchecked, unclaimedOf } from "../model/tally.js";
import { count } from "../model/words.js";

/** One log samples at least this many times as often as another before an uneven rate counts as different. */
const CLEARLY_DENSER = 1.5;
const MAX_DISTINCT_GAPS = 10_000;

const rounded = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(6)));

/** The gaps between a log's ticks. */
export class Rate {
  first: number | undefined;
  last: number | undefined;
  #gaps = 0;
  readonly #times = new Map<number, number>();
  /** It is kept apart, since a log's last sample may be one that it wrote on closing. */
  #lastGap: number | undefined;

  constructor(ticks: readonly number[] = []) {
    for (const tick of ticks) this.add(tick);
  }

  add(tick: number): void {
    this.first ??= tick;
    if (this.last !== undefined && tick > this.last) {
      const earlier = this.#lastGap;
      if (earlier !== undefined && (this.#times.has(earlier) || this.#times.size < MAX_DISTINCT_GAPS))
        this.#times.set(earlier, (this.#times.get(earlier) ?? 0) + 1);
      this.#lastGap = rounded(tick - this.last);
      this.#gaps++;
    }
    this.last = tick;
  }

  /** The gap that most of its samples keep, if there is one. Of two gaps it is the smaller. */
  get beat(): number | undefined {
    if (this.#gaps <= 2) return this.#lastGap && Math.min(this.#lastGap, ...this.#times.keys());
    const often = (gap: number): number => (this.#times.get(gap) ?? 0) + Number(gap === this.#lastGap);
    return [...this.#times.keys()].find(
      (gap) => often(gap) * 2 > this.#gaps || (this.#times.get(gap) ?? 0) * 2 > this.#gaps - 1,
    );
  }

  get meanGap(): number {
    return ((this.last ?? 0) - (this.first ?? 0)) / this.#gaps;
  }
}

export function ratesDiffer(a: Rate, b: Rate): boolean {
  if (a.beat && b.beat) return a.beat !== b.beat;
  return Math.max(a.meanGap / b.meanGap, b.meanGap / a.meanGap) >= CLEARLY_DENSER;
}

/** How often two logs with these beats have a tick in common. */
function periodOf(a: number, b: number): number {
  const [small, large] = [Math.min(a, b), Math.max(a, b)];
  let times = 1;
  while (times < 10_000 && Math.abs((times * large) / small - Math.round((times * large) / small)) > 1e-4) times++;
  return times * large;
}

/** The rows between two ticks that both logs have, or before the first, or after the last. */
interface Stretch {
  from: number | undefined;
  /** For each log, its rows that the other lacks. */
  missed: [number, number];
}

/** Keeps track of the ticks at which two logs meet, to tell whether they do so as often as their rates let them. */
export class Meetings {
  readonly #rates = [new Rate(), new Rate()] as const;
  /** The stretches in which a row was missed, by their length. Like ones are added up, and the first stands for them. */
  readonly #stretches = new Map<number, Stretch>();
  #head: (Stretch & { to: number }) | undefined;
  #current: Stretch = { from: undefined, missed: [0, 0] };

  meet(tick: number): void {
    for (const rate of this.#rates) rate.add(tick);
    const { from, missed } = this.#current;
    const hasMissed = missed[0] + missed[1] > 0;
    if (hasMissed && from === undefined) this.#head = { ...this.#current, to: tick };
    else if (hasMissed && from !== undefined) {
      const like = this.#stretches.get(rounded(tick - from)) ?? { from, missed: [0, 0] };
      this.#stretches.set(rounded(tick - from), {
        from: like.from,
        missed: [like.missed[0] + missed[0], like.missed[1] + missed[1]],
      });
    }
    this.#current = { from: tick, missed: [0, 0] };
  }

  /** A row that the other log passes over, while both go on. */
  miss(side: 0 | 1, tick: number): void {
    this.#rates[side].add(tick);
    this.#current.missed[side]++;
  }

  /** A row from before the other log's first, or after its last. */
  outside(side: 0 | 1, tick: number): void {
    this.#rates[side].add(tick);
  }

  /** The tally of the missed rows. With `areInStep` the logs' ticks are known to count alike, as in play logs. */
  tally(paths: readonly [string, string], areInStep: boolean): TallyPart[] {
    const [a, b] = this.#rates;
    const [start, end] = [Math.max(a.first ?? 0, b.first ?? 0), Math.min(a.last ?? 0, b.last ?? 0)];
    const tail = this.#current;
    // At either end one meeting that was due is missing where the stretch is as long as the period.
    const all: [span: number, Stretch][] = [
      ...(this.#head ? [[2 * (this.#head.to - start), this.#head] as [number, Stretch]] : []),
      ...this.#stretches,
      [2 * (end - (tail.from ?? start)), tail],
    ];
    const missed = ([0, 1] as const).map((side) => all.reduce((sum, [, one]) => sum + one.missed[side], 0));
    const period = a.beat && b.beat && periodOf(a.beat, b.beat);
    const isOneSparser = missed.includes(0) && ratesDiffer(a, b);
    const isLost = ([span, stretch]: [number, Stretch]): boolean => {
      if (period) return span >= 2 * period * (1 - 1e-6);
      return areInStep ? stretch === tail && tail.missed[0] > 1 && tail.missed[1] > 1 : !isOneSparser;
    };
    const lost = all
      .filter((one) => one[1].missed[0] + one[1].missed[1] > 0 && isLost(one))
      .map(([, stretch]) => stretch);
    const since = Math.min(...lost.map(({ from = start }) => from));
    return ([0, 1] as const).flatMap((side) => {
      const amount = lost.reduce((sum, one) => sum + one.missed[side], 0);
      const rest = (missed[side] as number) - amount;
      return [
        unchecked(
          amount,
          `${count(amount, "row")} of ${paths[side]}, from tick ${since} on: the logs stop meeting as often as their rates let them, as if one had lost rows or its clock had slipped`,
        ),
        unclaimedOf(rest, `${count(rest, "row")} of ${paths[side]} at ticks that the other log does not sample`),
      ];
    });
  }
}
