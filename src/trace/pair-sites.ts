// Pairs the sites of two engines that need share no source: by their names, and by the values that they took. A pair
// must have agreed in every step in which the views did, or have the very same name. Where it parts in the failing step, that
// is evidence.
import { indexBy } from "../model/index-by.js";
import type { Site } from "../source/instrument.js";
import { plainName } from "../source/outline.js";
import { type Chain, VALUE_TYPES, type ValueTable } from "./value-table.js";

/** All the values of one site. */
interface Series {
  site: Site;
  /** The times of those in the steps that agreed, and of those in the failing step. */
  before: number[];
  times: number[];
  /** A digest of the former, with the steps that they came in, and how hard they were to guess. */
  history: number;
  bits: number;
}

/** Where a pair of sites parts. A side that has no value there has no time. */
export interface Parting {
  expectedSite: Site;
  actualSite: Site;
  expected?: number;
  actual?: number;
  /** With `caller`, the values agree and were asked for from other places, as when one engine draws once more. */
  how: "value" | "caller";
  /** When the port was at that point, and its latest time before that at which the two were seen to agree. */
  time: number;
  /** From 0 to 1: how sure it is that the two sites do one job. */
  trust: number;
  /** Whether that is sure enough to be told as a fact. The others only bear on the ranking. */
  isSure: boolean;
  /** The time at which the port first had its value, where that is earlier and it is hard to guess. */
  madeAt?: number;
  agreedAt: number;
}

export interface Pairing {
  /** Earliest first. */
  partings: Parting[];
  /** The reference's site for each of the port's that has one. */
  partners: Map<Site, Site>;
  /** The time of the port's first value that the reference never holds, from a site whose values it always held before. */
  unheld?: number;
  /** The share of the port's sites that have a partner: near 1 for a close translation. */
  closeness: number;
}

/** Equal values pair two sites once they take this many bits to write down; with a like name, any will do. */
const ENOUGH_BITS = 14;
/** A value of this many bits is seldom made twice by chance. */
const TELLING_BITS = 6;
/** A fault seldom stays out of the views in more steps than this. Another way to write a value always does. */
const MAX_HIDDEN_STEPS = 6;
/** Below this closeness one name is often used for two jobs, so a pair is sure only if its values speak for it too. */
const [CLOSE_PORT, SURE_TRUST] = [0.7, 0.5];
const [MAX_CANDIDATES, MAX_UNSETTLED, MIN_TRUST] = [60, 4, 0.3];
const [OTHER, TRUTH] = [VALUE_TYPES.indexOf("other"), VALUE_TYPES.indexOf("truth")];

/** How hard the values at some times were to guess. One that repeats the last tells little. */
function bitsIn({ hash, bits, type }: ValueTable, times: readonly number[], amount = times.length): number {
  const seen = new Set<number>();
  let sum = Math.log2(1 + amount);
  for (let i = 0; i < Math.min(amount, 200); i++) {
    const time = times[i] as number;
    if (!seen.has(hash[time] as number)) sum += bits[time] as number;
    else if (bits[time] !== 0 || type[time] === TRUTH) sum += hash[time] === hash[times[i - 1] as number] ? 0 : 0.5;
    seen.add(hash[time] as number);
  }
  return sum;
}

function seriesOf(table: ValueTable, failing: number): Series[] {
  const all = new Map<number, Series>();
  for (const [segment, start] of table.starts.entries())
    for (let time = start; time < (table.starts[segment + 1] ?? table.length); time++) {
      const id = table.site[time] as number;
      if (table.type[time] === OTHER) continue;
      const series = all.get(id) ?? { site: table.sites[id] as Site, before: [], times: [], history: 0, bits: 0 };
      all.set(id, series);
      (segment < failing ? series.before : series.times).push(time);
      if (segment >= failing) continue;
      series.history = (Math.imul(series.history, 31) + (table.hash[time] as number) + segment + 1) | 0;
    }
  for (const series of all.values()) series.bits = bitsIn(table, series.before);
  return [...all.values()];
}

/** What a site is called in any language: its variable, or else the names that it works with. */
function nameOf({ kind, sets, reads, calls, isOfClosure }: Site, inside: string): string {
  const words = (names: string[]): string => [...new Set(names.map((name) => name.replace(".", "")))].sort().join();
  if (kind === "result") return `${isOfClosure ? "closure" : "result"} ${inside}`;
  if (kind === "test") return `test ${words(reads.filter((name) => !calls.includes(name) && name !== ".length"))}`;
  return kind === "read" ? `read ${words(reads)}` : `${kind === "assignment" ? "set" : kind} ${words(sets)}`;
}

/** A function's name in any language. One with no namespaces gives it a prefix, as in `cal_leapdays`. */
function withoutPrefix(name: string, wanted: ReadonlySet<string>): string {
  const bare = plainName(name.replace(/^[^_]+_/, ""));
  return wanted.has(bare) ? bare : plainName(name);
}

interface Pair {
  expected: Series;
  actual: Series;
  /** How many values of the failing step agree. */
  alike: number;
  isWhole: boolean;
  /** 2 for a like name in a function of like name, 1 for a like name. */
  named: number;
  /** Whether its values agreed in all the steps that did. */
  isSteady: boolean;
  isByNameAlone?: true;
}

/** In how many of the steps that agreed two sites took different values. */
function unlikeSteps(tables: [ValueTable, ValueTable], ...both: [Series, Series]): number {
  const [theirs, ours] = tables.map(({ starts, hash }, side) => {
    const digests = starts.map(() => 0);
    let step = 0;
    for (const time of both[side]?.before ?? []) {
      while (time >= (starts[step + 1] ?? time + 1)) step++;
      digests[step] = (Math.imul(digests[step] as number, 31) + (hash[time] as number) + 1) | 0;
    }
    return digests;
  }) as [number[], number[]];
  return ours.filter((digest, step) => digest !== theirs[step]).length;
}

class Pairer {
  readonly #tables: [ValueTable, ValueTable];
  readonly #series: [Series[], Series[]];
  readonly #names = new Map<Site, string>();
  readonly #functions = new Map<Site, string>();
  /** For a name in a function, the sites that have it, in the order of their first values. */
  readonly #namesakes: Map<string, Series[]>[];
  readonly #candidates: Map<string, Series[]>;

  constructor(tables: [ValueTable, ValueTable], failing: number) {
    this.#tables = tables;
    this.#series = [seriesOf(tables[0], failing), seriesOf(tables[1], failing)];
    const [theirs, ours] = this.#series.map((all) => new Set(all.map(({ site }) => plainName(site.function ?? ""))));
    const unmatched = new Set([...(theirs ?? [])].filter((name) => !ours?.has(name)));
    for (const [side, all] of this.#series.entries())
      for (const { site } of all) {
        const name =
          side === 0 || theirs?.has(plainName(site.function ?? ""))
            ? plainName(site.function ?? "")
            : withoutPrefix(site.function ?? "", unmatched);
        this.#functions.set(site, name);
        this.#names.set(site, nameOf(site, name));
      }
    this.#namesakes = this.#series.map((all) => indexBy(all, (one) => [this.#fullName(one)]));
    this.#candidates = indexBy(this.#series[0], (one) => this.#keysOf(one, tables[0]));
  }

  #fullName({ site }: Series): string {
    return `${this.#functions.get(site)} ${this.#names.get(site)}`;
  }

  isInLikeFunction(a: Site, b: Site): boolean {
    return this.#functions.get(a) === this.#functions.get(b);
  }

  #keysOf({ site, before, times, history }: Series, { hash }: ValueTable): string[] {
    if (before.length > 0) return [`${before.length} ${history}`];
    return [this.#names.get(site) as string, String(times.slice(0, 2).map((time) => hash[time]))];
  }

  #pair(expected: Series, actual: Series): Pair {
    const [a, b] = this.#tables;
    let alike = 0;
    while (
      alike < expected.times.length &&
      a.hash[expected.times[alike] as number] === b.hash[actual.times[alike] ?? -1]
    )
      alike++;
    const isWhole = alike === expected.times.length && alike === actual.times.length;
    const isNamed = this.#names.get(expected.site) === this.#names.get(actual.site);
    return {
      expected,
      actual,
      alike,
      isWhole,
      isSteady: expected.history === actual.history,
      named: Number(isNamed) + Number(isNamed && this.isInLikeFunction(expected.site, actual.site)),
    };
  }

  #isTrusted({ expected, actual, alike, named }: Pair): boolean {
    const bits = actual.bits + bitsIn(this.#tables[1], actual.times, alike);
    if (bits >= ENOUGH_BITS || (named === 1 && bits >= ENOUGH_BITS / 3)) return true;
    if (named < 2) return false;
    if (alike > 0 || actual.before.length > 0) return true;
    // With no value in common, only the place among its namesakes speaks for it.
    const [theirs = [], ours = []] = this.#namesakes.map((all) => all.get(this.#fullName(actual)));
    return theirs.indexOf(expected) === ours.indexOf(actual);
  }

  /** A fault often changes a value and no view. So a site whose past differs still pairs with its very namesake. */
  #withNamesake(actual: Series): Pair[] {
    const inOrderOfSource = (all: Series[] = []): Series[] => all.toSorted((x, y) => x.site.line - y.site.line);
    const [theirs = [], ours = []] = this.#namesakes.map((all) => inOrderOfSource(all.get(this.#fullName(actual))));
    const expected = theirs.length === ours.length ? theirs[ours.indexOf(actual)] : undefined;
    return expected ? [{ ...this.#pair(expected, actual), isByNameAlone: true }] : [];
  }

  get sites(): Site[] {
    return this.#series[1].map(({ site }) => site);
  }

  pairs(): Pair[] {
    return this.#series[1].flatMap((actual) => {
      const candidates = this.#keysOf(actual, this.#tables[1]).flatMap((key) => {
        const all = this.#candidates.get(key) ?? [];
        return all.length <= MAX_CANDIDATES ? all : all.filter(({ site }) => this.isInLikeFunction(site, actual.site));
      });
      const pairs = [...new Set(candidates)]
        .map((expected) => this.#pair(expected, actual))
        .filter((pair) => this.#isTrusted(pair));
      // Where any partner agrees throughout, the site is not known to be wrong.
      const [theirs = [], ours = []] = this.#namesakes.map((all) => all.get(this.#fullName(actual)));
      const merit = ({ isWhole, alike, named, expected }: Pair): number[] => [
        Number(isWhole),
        alike,
        named,
        Number(theirs[ours.indexOf(actual)] === expected),
      ];
      const byMerit = (x: Pair, y: Pair): number =>
        merit(y)
          .map((one, i) => one - (merit(x)[i] as number))
          .find(Boolean) ?? 0;
      return pairs.length > 0 ? pairs.sort(byMerit).slice(0, 1) : this.#withNamesake(actual);
    });
  }
}

/** The names of the functions through which a value was asked for, without that of its own. */
function callersOf({ chain, chains, sites }: ValueTable, time: number, shared: ReadonlySet<string>): string {
  for (let at = chains[chain[time] as number] as Chain; at.caller !== 0; at = chains[at.caller] as Chain) {
    const name = plainName(sites[at.from]?.function ?? "");
    if (shared.has(name)) return name;
  }
  return "";
}

/** Whether two chains of calls go through the same functions, from whichever of their lines. */
function isOfSameFunctions({ chains }: ValueTable, first: number, second: number): boolean {
  let [a, b] = [chains[first] as Chain, chains[second] as Chain];
  while (a !== b && a.site === b.site) [a, b] = [chains[a.caller] as Chain, chains[b.caller] as Chain];
  return a === b;
}

/**
 * Two engines that draw from one generator see the same numbers, so a missing draw shows only in who drew. This gives the
 * first of a pair's agreeing values that two places asked for which had each gone with another place until then.
 */
function firstOtherCaller([a, b]: [ValueTable, ValueTable], { expected, actual, alike }: Pair): number | undefined {
  const [partnersOfTheirs, partnersOfOurs] = [new Map<number, Set<number>>(), new Map<number, Set<number>>()];
  const [theirs, ours] = [expected, actual].map(({ before, times }) => before.concat(times.slice(0, alike))) as [
    number[],
    number[],
  ];
  const namesIn = ({ chains, sites }: ValueTable): string[] =>
    chains.map(({ site }) => plainName(sites[site]?.function ?? ""));
  let shared: Set<string> | undefined;
  for (const [i, time] of ours.entries()) {
    const [x, y] = [a.chain[theirs[i] as number] as number, b.chain[time] as number];
    const [ofX, ofY] = [partnersOfTheirs.get(x) ?? new Set<number>(), partnersOfOurs.get(y) ?? new Set<number>()];
    if (!ofX.has(y) && ofX.size + ofY.size > 0) {
      shared ??= new Set(namesIn(a).filter(Set.prototype.has, new Set(namesIn(b))));
      // One line of one engine may make the draws of two lines of the other.
      const isSplit =
        [...ofY].some((other) => isOfSameFunctions(a, x, other)) ||
        [...ofX].some((other) => isOfSameFunctions(b, y, other));
      const isOther =
        (ofX.size > 0 && ofY.size > 0) ||
        (!isSplit && callersOf(a, theirs[i] as number, shared) !== callersOf(b, time, shared));
      if (isOther) return i < actual.before.length ? undefined : i - actual.before.length;
    }
    partnersOfTheirs.set(x, ofX.add(y));
    partnersOfOurs.set(y, ofY.add(x));
  }
  return undefined;
}

function firstUnheld([a, b]: [ValueTable, ValueTable], failing: number): number | undefined {
  const unreliable = new Set<number>();
  for (let segment = 0; segment <= failing; segment++) {
    const endOf = ({ starts, length }: ValueTable): number =>
      segment < failing ? (starts[segment + 1] as number) : length;
    const held = new Set(a.hash.subarray(a.starts[segment], endOf(a)));
    for (let time = b.starts[segment] as number; time < endOf(b); time++) {
      const site = b.site[time] as number;
      if (b.bits[time] === 0 || held.has(b.hash[time] as number) || unreliable.has(site)) continue;
      if (segment === failing) return time;
      unreliable.add(site);
    }
  }
  return undefined;
}

/** One fault unsettles the values of few functions. Where those of many differ in steps that agree, that is how the two are written. */
function withoutNoise(tables: [ValueTable, ValueTable], pairs: Pair[]): Pair[] {
  const unsettled = new Set(
    pairs.flatMap(({ isSteady, actual: { site } }) => (!isSteady ? `${site.path} ${site.function}` : [])),
  );
  return pairs.filter(
    ({ isByNameAlone, expected, actual }) =>
      !isByNameAlone || (unsettled.size <= MAX_UNSETTLED && unlikeSteps(tables, expected, actual) <= MAX_HIDDEN_STEPS),
  );
}

/** The reference's table and the port's have the same segments. Those from `failing` on are of the step that differs. */
export function pairSites(tables: [ValueTable, ValueTable], failing: number): Pairing {
  const pairer = new Pairer(tables, failing);
  const pairs = withoutNoise(tables, pairer.pairs());
  const paired = new Set(pairs.map(({ actual }) => actual.site));
  const byFunction = indexBy(pairer.sites, (site) => [`${site.path} ${site.function}`]);
  const shareOf = (sites: readonly Site[] = []): number =>
    sites.filter((site) => paired.has(site)).length / Math.max(1, sites.length);
  const closeness = shareOf(pairer.sites);
  const [a, b] = tables;
  // For each time of the reference, the port's time at the latest value that they shared, and likewise for the port's own.
  const [inPort, agreedAt] = [new Int32Array(a.length + 1).fill(-1), new Int32Array(b.length + 1).fill(-1)];
  for (const { expected, actual, alike } of pairs)
    for (let i = 0; i < alike; i++) {
      const [theirs, ours] = [expected.times[i] as number, actual.times[i] as number];
      if (inPort[theirs + 1] === -1 || ours < (inPort[theirs + 1] as number)) inPort[theirs + 1] = ours;
      agreedAt[ours + 1] = ours;
    }
  const begin = b.starts[failing] as number;
  for (const times of [inPort, agreedAt])
    for (let time = 0; time < times.length; time++) if (times[time] === -1) times[time] = times[time - 1] ?? begin - 1;
  const isCut = tables.some(({ isWhole }) => !isWhole.every(Boolean));
  const partings = pairs.flatMap((pair): Parting[] => {
    const sites = { expectedSite: pair.expected.site, actualSite: pair.actual.site };
    const isDrawLike = pair.isSteady && pair.actual.bits + bitsIn(b, pair.actual.times, pair.alike) >= 3 * ENOUGH_BITS;
    // Where both drew as often, no draw is missing.
    const otherCaller = isDrawLike && !pair.isWhole ? firstOtherCaller(tables, pair) : undefined;
    const index = otherCaller ?? pair.alike;
    const [expected, actual] = [pair.expected.times[index], pair.actual.times[index]];
    if (expected === undefined && actual === undefined) return [];
    if (isCut && (expected === undefined || actual === undefined)) return [];
    const byReference = expected === undefined ? b.length : (inPort[expected] as number) + 1.5;
    const time =
      actual === undefined
        ? byReference
        : Math.min(actual, Math.max(byReference, (pair.actual.times[index - 1] ?? 0) + 0.5));
    const isOneSided = expected === undefined || actual === undefined;
    const isAkin = pair.named > 0 || pairer.isInLikeFunction(pair.expected.site, pair.actual.site);
    const bits = pair.actual.bits + bitsIn(b, pair.actual.times, pair.alike) / 2;
    const byValues = bits / (bits + 2 * ENOUGH_BITS);
    const trust =
      shareOf(byFunction.get(`${pair.actual.site.path} ${pair.actual.site.function}`)) ** 0.5 *
      (pair.named === 2 ? 1 : isAkin ? 0.5 + byValues / 2 : byValues) *
      (isOneSided && pair.named < 2 ? (isAkin ? 0.8 : 0.5) : 1);
    if (trust < MIN_TRUST) return [];
    const madeAt =
      actual !== undefined && otherCaller === undefined && (b.bits[actual] as number) >= TELLING_BITS
        ? b.hash.indexOf(b.hash[actual] as number, begin)
        : undefined;
    const how = otherCaller === undefined ? "value" : "caller";
    return [
      {
        ...sites,
        expected,
        actual,
        how,
        time,
        trust,
        isSure: trust >= SURE_TRUST && (closeness >= CLOSE_PORT || bits >= TELLING_BITS),
        madeAt,
        agreedAt: agreedAt[Math.min(b.length, Math.floor(time))] as number,
      },
    ];
  });
  return {
    partings: partings.sort(
      (x, y) =>
        x.time - y.time || (x.actual ?? b.length) - (y.actual ?? b.length) || (x.expected ?? 0) - (y.expected ?? 0),
    ),
    partners: new Map(pairs.map(({ expected, actual }) => [actual.site, expected.site])),
    closeness,
    unheld: isCut || a.isThinned ? undefined : firstUnheld(tables, failing),
  };
}
