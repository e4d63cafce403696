// What the traces of a failing step on two engines show: the first values that differ, as evidence for the ranking.
import { basename } from "node:path";
import type { Beside, FirstPlace, ValueDifference } from "../model/evidence.js";
import { indexBy } from "../model/index-by.js";
import type { Site } from "../source/instrument.js";
import { addCount, type Counts, fileCounts } from "../trace/counts/counts.js";
import { stackOf } from "../trace/events.js";
import { lostCalls } from "../trace/lost-calls.js";
import { originsOf } from "../trace/origins.js";
import { type Pairing, type Parting, pairSites } from "../trace/pair-sites.js";
import { type CodePlace, originalPlace } from "../trace/places.js";
import { readTable, stackAt, type ValueTable, valuesAt } from "../trace/value-table.js";
import { editedLines } from "./edited-lines.js";
import { asJson, type Places } from "./shown-values.js";
import type { TracedSide, TracedStep } from "./traced-step.js";
import { differenceOf, siteToBlame } from "./two-plays.js";

/** A line at which the port was seen to part from the reference. */
export interface Lead extends CodePlace {
  function?: string;
  weight: number;
  why: string;
}

/** How the port's step ended, where that was early. */
export interface Ending {
  /** The places of its stack trace. */
  stack: CodePlace[];
  hasDied: boolean;
}

export interface ValueEvidence {
  leads: Lead[];
  /** From 0 to 1: how far the values can be relied on. */
  closeness: number;
  /** The lines that took values between the last that agreed and the first that differs. */
  between: CodePlace[];
}

/** The weight of the first value that only the port ever holds, where that of a wholly trusted pair is 1. */
const UNHELD = 0.5;

/** That of the line where an error arose, which may only have been handed a wrong value. */
const THROWN = 0.7;

const UNSURE = "is near the first value that seems to differ, by a doubtful pairing";

/** From this closeness on, a first value tells faults apart. */
const CLOSE = 0.5;

const leadAt = (site: Site, weight: number, why: string): Lead => ({
  ...originalPlace(site),
  function: site.function,
  weight,
  why,
});

const told = ({ how, actualSite: { name, kind }, expected, actual }: Parting): string => {
  if (how === "caller") return `asks for a value of ${name} that the other side has from another place`;
  if (expected === undefined) return `${kind === "test" ? "tests" : "has"} ${name} more often than the other side`;
  if (actual === undefined) return `${kind === "test" ? "tests" : "has"} ${name} less often than the other side`;
  return kind === "test"
    ? "goes another way than the other side"
    : `has another ${kind === "result" ? "result" : name} than the other side`;
};

/** A wrong argument is the caller's doing. */
function makerAt(table: ValueTable, time: number | undefined): Site | undefined {
  const [site, caller] = time === undefined ? [] : stackAt(table, time);
  return site?.kind === "parameter" ? caller : site;
}

function isFirstOfCall({ chain, chains }: ValueTable, time: number): boolean {
  for (let at = chain[time - 1] ?? 0; at !== 0; at = chains[at]?.caller ?? 0) if (at === chain[time]) return false;
  return true;
}

function leadsOf(parting: Parting, table: ValueTable): Lead[] {
  const { actualSite: site, actual, expected, how, madeAt, trust } = parting;
  const [, ...callers] = actual === undefined ? [] : stackAt(table, actual);
  if (how === "caller")
    return callers.slice(0, 3).map((caller, depth) => leadAt(caller, trust * 0.9 ** depth, told(parting)));
  const isOfExtraCall = expected === undefined && actual !== undefined && isFirstOfCall(table, actual);
  const maker = madeAt === actual ? undefined : makerAt(table, madeAt);
  const made = `first has the value that ${site.kind === "result" ? "a result" : site.name} differs by`;
  const passed =
    expected === undefined
      ? `calls ${site.function} more often than the other side`
      : `gave ${site.function} another ${site.name} than the other side`;
  return [
    ...(maker ? [leadAt(maker, trust, made)] : []),
    (site.kind === "parameter" || isOfExtraCall) && callers[0]
      ? leadAt(callers[0], trust, passed)
      : leadAt(site, trust, told(parting)),
  ];
}

function evidenceOf(
  { partings: [first], unheld, closeness }: Pairing,
  table: ValueTable,
  failing: number,
): ValueEvidence {
  const maker = makerAt(table, unheld);
  const from = Math.max(table.starts[failing] as number, (first?.agreedAt ?? 0) + 1);
  const to = first ? Math.min(table.length, Math.max(Math.ceil(first.time), first.agreedAt) + 1) : from;
  return {
    leads: [
      ...(first ? leadsOf(first, table) : []).map((lead) => (first?.isSure ? lead : { ...lead, why: UNSURE })),
      ...(maker ? [leadAt(maker, UNHELD, "has the first value that the other side never holds")] : []),
    ],
    closeness,
    between: Array.from(new Set(table.site.subarray(from, to)), (id) => originalPlace(table.sites[id] as Site)),
  };
}

/** How often the lines that have sites ran in some of a table's segments. */
export function countsOf(table: ValueTable, from: number, to: number): Counts {
  const [counts, runs] = [new Map() as Counts, new Map<number, number>()];
  const [start = table.length, end = table.length] = [table.starts[from], table.starts[to]];
  for (const id of table.site.subarray(start, end)) addCount(runs, id, 1);
  for (const entered of table.entered.slice(from, to)) for (const [id, times] of entered) addCount(runs, id, times);
  for (const chain of new Set(table.chain.subarray(start, end)))
    for (let at = table.chains[chain]; at?.caller; at = table.chains[at.caller])
      runs.set(at.from, runs.get(at.from) ?? 1);
  const files = new Set([...new Set(table.site.subarray(0, table.length))].map((id) => table.sites[id]?.path));
  for (const site of table.sites.filter(
    ({ id, path, kind }) => id !== 0 && files.has(path) && (kind !== "call" || runs.has(id)),
  )) {
    const { path, line } = originalPlace(site);
    const into = fileCounts(counts, path)[site.kind === "function" ? "calls" : "lines"];
    into.set(line, Math.max(into.get(line) ?? 0, runs.get(site.id) ?? 0));
  }
  return counts;
}

/** For two builds of nearly one source: each site's counterpart, by its file, function, kind and name. Nothing where they are not that. */
function sameSites(tables: readonly ValueTable[]): Map<Site, Site> | undefined {
  const ran = tables.map(
    ({ site, length, sites }) => new Set(Array.from(new Set(site.subarray(0, length)), (id) => sites[id]?.path)),
  );
  // Where two engines share a folder, each one's copy also has the other's files.
  const own = tables.map(({ sites }, i) => sites.filter(({ path }) => ran[i]?.has(path) || !ran[1 - i]?.has(path)));
  const [a, b] = own.map((sites) =>
    indexBy(sites, ({ path, function: inside, kind, name, sets }) => [
      `${basename(path)} ${inside} ${kind} ${sets.length > 0 ? name : ""}`,
    ]),
  ) as [Map<string, Site[]>, Map<string, Site[]>];
  const same = new Map<Site, Site>();
  for (const [key, sites] of b) {
    const others = a.get(key) ?? [];
    const unchanged = (site: Site, i: number): Site | undefined =>
      others.filter(({ name }) => name === site.name)[
        sites.slice(0, i).filter(({ name }) => name === site.name).length
      ];
    for (const [i, site] of sites.entries()) {
      const other = others.length === sites.length ? others[i] : unchanged(site, i);
      if (other) same.set(site, other);
    }
  }
  return same.size >= 0.9 * Math.max(...own.map(({ length }) => length)) ? same : undefined;
}

/** After an error, all that the step had left to do is missing. That tells nothing, but on the line where it ended. */
function withoutRestOfStep(pairing: Pairing, end: CodePlace | undefined): Pairing {
  if (!end) return pairing;
  const isTelling = ({ actual, actualSite }: Parting): boolean => {
    const { path, line } = originalPlace(actualSite);
    return actual !== undefined || (path === end.path && line === end.line);
  };
  return { ...pairing, partings: pairing.partings.filter(isTelling), unheld: undefined };
}

/** A pair is sure too where both its sites set a field that differs in the views, to unequal values. */
function borneOutByViews(pairing: Pairing, fields: ReadonlySet<string>): Pairing {
  const isBorneOut = ({ expected, actual, expectedSite, actualSite }: Parting): boolean =>
    expected !== undefined &&
    actual !== undefined &&
    actualSite.sets.some((name) => name[0] === "." && fields.has(name.slice(1)) && expectedSite.sets.includes(name));
  return { ...pairing, partings: pairing.partings.map((one) => (isBorneOut(one) ? { ...one, isSure: true } : one)) };
}

/** The values of a failing step on two engines. */
export class FirstValues {
  readonly evidence: ValueEvidence;
  readonly value: ValueDifference | undefined;
  /** The place of the first lead, where the two engines are close enough for that to tell faults apart. */
  readonly origin: FirstPlace | undefined;
  readonly tables: [ValueTable, ValueTable];
  readonly step: TracedStep;
  /** Where both run nearly one source: the lines that differ, and the first of them whose value did so as the process started. */
  edits: { has(place: CodePlace): boolean; atStart?: Site } | undefined;
  readonly #pairing: Pairing;
  /** The first partings that are sure. */
  readonly #shown: Parting[];
  readonly #places: [Places, Places];
  readonly #texts: Map<number, string>[];

  constructor(step: TracedStep, places: [Places, Places], fields: ReadonlySet<string>, { stack, hasDied }: Ending) {
    this.step = step;
    this.#places = places;
    this.tables = step.sides.map(({ segments, traced }) => readTable(segments, traced.sites)) as [
      ValueTable,
      ValueTable,
    ];
    const table = this.tables[1];
    const isTraced = table.length > (table.starts[step.failing] as number);
    const last = hasDied && stack.length === 0 && isTraced ? stackAt(table, table.length - 1).slice(0, 1) : [];
    this.#pairing = withoutRestOfStep(
      borneOutByViews(pairSites(this.tables, step.failing), fields),
      stack[0] ?? last.map(originalPlace)[0],
    );
    const shown = this.#pairing.partings.filter(({ isSure }) => isSure).slice(0, 200);
    this.#shown = shown;
    this.#texts = (["expected", "actual"] as const).map((side, i) =>
      valuesAt(
        this.tables[i] as ValueTable,
        step.sides[i]?.segments ?? [],
        shown.flatMap((parting) => parting[side] ?? []),
      ),
    );
    const paired = evidenceOf(this.#pairing, table, step.failing);
    paired.leads.push(
      ...stack
        .slice(0, 1)
        .map((place) => ({ ...place, weight: THROWN, why: "is first in the stack trace of the error" })),
      ...last.map((site) => leadAt(site, 1, "has the last value before the engine died")),
      ...(hasDied || stack.length > 0
        ? []
        : lostCalls(this.tables, step.failing).map(([site, name]) =>
            leadAt(site, 1, `is in a function that never calls ${name}, as the other side's does`),
          )),
    );
    const exact = this.#ofOneSource(fields);
    this.evidence = exact ? { leads: exact.leads, closeness: 1, between: [] } : paired;
    this.value = exact?.value ?? (shown[0] && this.#difference(shown[0]));
    const [lead] = this.evidence.leads;
    const isSure = this.evidence.closeness >= CLOSE && (exact ? exact.reachesView : this.#pairing.partings[0]?.isSure);
    this.origin =
      lead && isSure ? { file: places[1].file(lead.path), line: lead.line, function: lead.function } : undefined;
  }

  /** Where both run nearly one source, each value has its counterpart, from the first line that ran. */
  #ofOneSource(
    fields: ReadonlySet<string>,
  ): { leads: Lead[]; value: ValueDifference; reachesView: boolean } | undefined {
    const same = sameSites(this.tables);
    if (!same) return undefined;
    const theirs = new Set(same.values());
    const sideOf = ({ traced, loading, segments }: TracedSide) => ({
      sites: traced.sites,
      segments: [...loading, ...segments.slice(this.step.own)],
    });
    const all = originsOf(sideOf(this.step.sides[0]), sideOf(this.step.sides[1]), {
      isSame: (expected, actual) => same.get(actual) === expected,
      isPassedOver: (site) => !same.has(site) && !theirs.has(site),
      fields,
    });
    const isEdited = editedLines(same);
    const origins = all.filter(
      ({ actual }) => (!actual.site.noise || isEdited(actual.site)) && !actual.value?.includes("harness-"),
    );
    const atStart = origins.find(
      ({ step, actual }) => step < this.step.sides[1].loading.length && isEdited(actual.site),
    );
    this.edits = { has: isEdited, atStart: atStart?.actual.site };
    const failing = this.step.sides[1].loading.length + this.step.failing - this.step.own;
    const first = origins.find(({ reachesView }) => reachesView) ?? origins.find(({ step }) => step >= failing);
    if (!first) return undefined;
    const leads = [siteToBlame(first), ...stackOf(first.actual).slice(1, 2)].map((site, i) =>
      leadAt(site, 0.3 ** i, i === 0 ? "has the first value that differs" : "led to the first value that differs"),
    );
    return { leads, value: differenceOf(first, ...this.#places), reachesView: first.reachesView };
  }

  #difference({ expected, actual, expectedSite, actualSite, how }: Parting): ValueDifference {
    const [theirs, ours] = this.tables;
    return {
      name:
        actualSite.kind === "result" && actualSite.function && !actualSite.isOfClosure
          ? `the result of ${actualSite.function}`
          : actualSite.name,
      expected: asJson(this.#texts[0]?.get(expected ?? -1)),
      actual: asJson(this.#texts[1]?.get(actual ?? -1)),
      expectedAt: this.#places[0].stack(expected === undefined ? [expectedSite] : stackAt(theirs, expected)),
      actualAt: this.#places[1].stack(actual === undefined ? [actualSite] : stackAt(ours, actual)),
      how: how === "caller" ? how : undefined,
      paired: Math.round(100 * this.#pairing.closeness),
    };
  }

  /** What each side ran in the steps that agreed. */
  get agreeing(): [Counts, Counts] {
    return this.tables.map((table) => countsOf(table, 0, this.step.failing)) as [Counts, Counts];
  }

  /** Why there is no value. */
  get lack(): string {
    if (this.#pairing.partners.size === 0) return "no two sites could be paired.";
    const isCut = this.tables.some(({ isWhole, isThinned }) => isThinned || !isWhole.every(Boolean));
    return `no site that has a trusted partner differs from it${isCut ? ", as far as the values of so long a step are kept" : ""}.`;
  }

  /** The reference's counterpart of a line: the partner of a site on it, or else of the nearest in its function that has one. */
  async beside(place: CodePlace, inside: string | undefined): Promise<Beside | undefined> {
    const distance = (site: Site): number => {
      const { path, line } = originalPlace(site);
      return path === place.path ? Math.abs(line - place.line) : Number.POSITIVE_INFINITY;
    };
    const parting = this.#shown.find(({ actualSite, how }) => how === "value" && distance(actualSite) === 0);
    const near = [...this.#pairing.partners].filter(([site]) => site.function === inside && distance(site) <= 12);
    // A value that is only handed on has its partner anywhere, so the function that most of the partners lie in decides.
    const [most = []] = [...indexBy(near, ([, partner]) => [`${partner.path} ${partner.function}`]).values()].sort(
      (a, b) => b.length - a.length,
    );
    const [nearest] = most.sort(([a], [b]) => distance(a) - distance(b));
    const [own, partner] = parting ? [parting.actualSite, parting.expectedSite] : (nearest ?? []);
    if (!own || !partner) return undefined;
    const [theirs, ours] = this.#places;
    const { text: _text, ...where } = await theirs.line(partner);
    const { expected, actual } = parting ? this.#difference(parting) : {};
    return {
      ...where,
      isNear: distance(own) > 0 || undefined,
      expectedLines: await theirs.around(partner, 4),
      actualLines: await ours.around(place, 4),
      ...(parting && { name: parting.actualSite.name, expected, actual }),
    };
  }
}
