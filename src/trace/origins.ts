// Compares two plays of one source. Most values that differ only follow from others, and some, as a clock that is read and
// not used, lead nowhere. So each difference is followed by the names that it is stored under, to see which reach a view.
import type { Site } from "../source/instrument.js";
import { Events, type Frame, type Moment } from "./events.js";
import type { Segment } from "./recorder.js";

/** A difference that no earlier one accounts for. */
export interface Origin {
  expected: Moment;
  actual: Moment;
  /** The position of its step among those compared. */
  step: number;
  /** Whether what it made was seen to flow into a field that differs, or into the last look. */
  reachesView: boolean;
  /** Whether it reads a collection whose order comes from hashes. */
  readsUnordered: boolean;
}

export interface Side {
  sites: readonly Site[];
  segments: readonly Segment[];
}

export interface Following {
  /** Whether two sites are one place in the source. */
  isSame(expected: Site, actual: Site): boolean;
  /** Whether a site is in only one of two sources. */
  isPassedOver?(site: Site): boolean;
  /** The plain names of the fields that differ in the views. */
  fields: ReadonlySet<string>;
}

/** A set of origins is the bits of a number. */
const MAX_ORIGINS = 31;
const UNORDERED = 1 << MAX_ORIGINS;

class Follower {
  readonly origins: Origin[] = [];
  readonly #following: Following;
  /** What each name holds, as the origins that it differs by. A call's own names hide those of the same spelling. */
  readonly #held = new Map<string, number>();
  readonly #heldInCall = new WeakMap<Frame, Map<string, number>>();
  /** What the calls and reads of the statement at hand have given. */
  #pending = 0;
  /** The fields that hold a collection whose order comes from hashes, and the loops that run over one. */
  readonly #unordered = new Set<string | Site | undefined>();
  #reached = 0;
  #step = 0;

  constructor(following: Following) {
    this.#following = following;
  }

  #heldBy(names: readonly string[], frame: Frame | undefined): number {
    const own = frame && this.#heldInCall.get(frame);
    let held = 0;
    for (const name of names) held |= own?.get(name) ?? this.#held.get(name) ?? 0;
    return held;
  }

  #store({ site, frame }: Events, held: number): void {
    for (const name of site.sets) {
      if (this.#following.fields.has(name.replace(".", ""))) this.#reached |= held;
      // A member may be that of another object, so one that agrees clears nothing.
      if (name[0] === ".") this.#held.set(name, held | (this.#held.get(name) ?? 0));
      else if (!site.isLocal || !frame) this.#held.set(name, held);
      if (name[0] === "." || !frame) continue;
      const own = this.#heldInCall.get(frame) ?? new Map<string, number>();
      this.#heldInCall.set(frame, own.set(name, held));
    }
  }

  /** The origins of a difference, of which it may be a new one. */
  #originsOf(expected: Events, actual: Events): number {
    const { site, frame } = actual.kind === "value" || expected.kind !== "value" ? actual : expected;
    const passed = site.kind === "parameter" && frame ? this.#heldBy(frame.from.reads, frame.caller) : 0;
    const held = this.#heldBy(site.reads, frame) | passed | this.#pending;
    const [inherited, readsUnordered] = [
      held & ~UNORDERED,
      (held & UNORDERED) !== 0 || [site, ...site.reads].some((one) => this.#unordered.has(one)),
    ];
    if (inherited !== 0 && !site.noise && !(site.kind === "parameter" && frame?.from.noise)) return inherited;
    let index = this.origins.findIndex((origin) => origin.actual.site === actual.site);
    if (index < 0 && this.origins.length < MAX_ORIGINS)
      index =
        this.origins.push({
          expected: expected.moment,
          actual: actual.moment,
          step: this.#step,
          reachesView: false,
          readsUnordered,
        }) - 1;
    return inherited | (index < 0 ? 0 : 1 << index);
  }

  #compareValues(expected: Events, actual: Events): number {
    const { site, value } = actual;
    const differs = expected.value === value ? 0 : this.#originsOf(expected, actual);
    const held = differs | (value === "unordered" ? UNORDERED : 0);
    // What cannot be seen into may differ for all that is known.
    const unseen = value === "?" || value === "unordered" ? this.#heldBy(site.reads, actual.frame) & ~UNORDERED : 0;
    if (value === "unordered" && site.kind === "read") this.#unordered.add(site.reads.at(-1));
    if (value === "unordered" && site.kind === "round") this.#unordered.add(site);
    if (site.sets.length > 0) this.#store(actual, held | unseen);
    if (site.kind === "read") this.#pending |= held;
    else if (site.kind === "result" || site.kind === "test" || value === "unordered") this.#pending = held;
    else if (site.kind !== "parameter" && this.#pending !== UNORDERED) this.#pending = 0;
    else if (site.kind === "assignment") this.#pending = 0;
    return differs;
  }

  /** Takes both plays to the end of the call in which they went different ways. All that either sets there may differ. */
  #passOver(sides: [Events, Events], depth: number, held: number): void {
    for (const side of sides)
      for (; side.kind !== "end" && side.depth >= depth; side.next())
        if (side.kind === "value") this.#store(side, held);
    this.#pending = held;
  }

  follow(expected: Events, actual: Events, isLastLook: boolean): void {
    let depth = 0;
    this.#pending = 0;
    for (expected.next(), actual.next(); expected.kind !== "end" || actual.kind !== "end"; ) {
      if (expected.wasCut || actual.wasCut) break;
      const alone = [actual, expected].find(
        ({ kind, site }) => kind === "value" && this.#following.isPassedOver?.(site),
      );
      if (alone) {
        const held = this.#originsOf(expected, actual);
        this.#store(alone, held);
        this.#pending |= held;
        alone.next();
        continue;
      }
      const isAlike = expected.kind === actual.kind && this.#following.isSame(expected.site, actual.site);
      let differs = 0;
      if (isAlike) {
        if (actual.kind === "value") differs = this.#compareValues(expected, actual);
        depth = actual.depth;
        expected.next();
        actual.next();
      } else {
        differs = this.#originsOf(expected, actual);
        this.#passOver([expected, actual], depth, differs);
        depth = Math.min(expected.depth, actual.depth);
      }
      if (isLastLook) this.#reached |= differs;
    }
    this.#step++;
  }

  finish(): Origin[] {
    return this.origins.map((origin, index) => ({ ...origin, reachesView: (this.#reached & (1 << index)) !== 0 }));
  }
}

/** In the order in which they arose. Both sides have the same steps. */
export function originsOf(expected: Side, actual: Side, following: Following): Origin[] {
  const follower = new Follower(following);
  const steps = Math.min(expected.segments.length, actual.segments.length);
  for (let i = 0; i < steps; i++) {
    const [a, b] = [expected.segments[i] as Segment, actual.segments[i] as Segment];
    follower.follow(
      new Events(a, expected.sites),
      new Events(b, actual.sites),
      i === steps - 1 && b.step?.kind === "look",
    );
  }
  return follower.finish();
}
