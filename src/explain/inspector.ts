import { isSameStep, rootsOf } from "../check/faults.js";
import { repeatTrial } from "../check/laws/laws.js";
import { agreeingCalls } from "../check/library-calls.js";
import type { FirstPlace, HiddenDifference, Inside, Note, NoteDifference, Suspect } from "../model/evidence.js";
import { type Finding, isOpen } from "../model/finding.js";
import type { Draft, Fault } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import type { LiveEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { movesOf } from "../play/plan.js";
import { spread } from "../play/plan-edits.js";
import type { Session } from "../play/session.js";
import { type Stretch, stretchOf } from "../play/stretch.js";
import type { Counts } from "../trace/counts/counts.js";
import { type Gathered, gather } from "../trace/no-evidence.js";
import { type CodePlace, placeOfNote, placesInLog, withShownPlaces } from "../trace/places.js";
import type { Tracer } from "../trace/tracer.js";
import { fieldsOf, type Symptoms } from "./clues.js";
import { type CountedStep, compareCalls } from "./compare-calls.js";
import { compareNotes } from "./compare-notes.js";
import { compareSaves, excusedNames } from "./compare-saves.js";
import { type Counted, type Counting, countedByTrace } from "./counted-steps.js";
import { type Ending, FirstValues } from "./first-values.js";
import { explainHang } from "./hang.js";
import { type FailingStep, rankLines, type Spectrum } from "./rank-lines.js";
import { Places } from "./shown-values.js";
import { differsEveryTime, traceStep } from "./traced-step.js";
import { explainTwoPlays } from "./two-plays.js";

const [MAX_STEPS, MAX_SUSPECTS, MAX_BESIDE] = [5, 10, 5];
/** The origins of a fault's other cases are looked for only where the trace of its first has no more values than this. */
const QUICK_VALUES = 300_000;

export interface Tools {
  tracer: Tracer;
  counting: Counting;
  /** Those of each fault's first case, by its scenario, step and engine. */
  values: Map<string, Gathered<FirstValues>>;
  saves: Map<string, Gathered<Awaited<ReturnType<typeof compareSaves>>>>;
}

/** One scenario of a fault: where it goes wrong, and how. */
interface Example {
  stretch: Stretch;
  symptoms: Omit<Symptoms, "shown">;
  /** Up to where the views show it. */
  seen: Stretch;
  hidden: Gathered<HiddenDifference | undefined>;
  ending: Ending;
}

/** The engine that a fault is held against, or why there is none. */
export interface Expectation {
  engine: Gathered<LiveEngine>;
  /** Whether a line of the faulty engine is newer than that. */
  changed?: Spectrum["changed"];
}

function lackedIn(
  all: Partial<Record<NonNullable<Inside["lacked"]>[number]["evidence"], { lack?: string }>>,
): Inside["lacked"] {
  const lacked = Object.entries(all).flatMap(([evidence, { lack }]) =>
    lack === undefined ? [] : { evidence, why: lack },
  );
  return lacked.length > 0 ? (lacked as Inside["lacked"]) : undefined;
}

export async function insideOrLack(work: () => Promise<Inside>): Promise<Inside> {
  const suspects = await gather(work);
  return suspects.found ?? { lacked: lackedIn({ suspects }) };
}

/** The first, and others from all over: steps that are unlike have less in common beside the fault. */
const sampleOf = (roots: readonly Finding[], most: number): Finding[] =>
  [0, ...spread(0, roots.length - 1, most - 1)].map((position) => roots[position] as Finding);

/** With no counts, a stack trace's own lines are the suspects. Those of a kit have no text. */
async function inStack(stack: readonly CodePlace[], places: Places): Promise<Suspect[] | undefined> {
  const lines = await Promise.all(stack.slice(0, 4 * MAX_SUSPECTS).map((place) => places.line(place)));
  const own = new Map(lines.filter(({ text }) => text).map((one) => [`${one.line} ${one.file}`, one]));
  const suspects = Array.from(own.values(), (one) => ({ ...one, why: "is in the engine's stack trace" }));
  return suspects.length > 0 ? suspects.slice(0, MAX_SUSPECTS) : undefined;
}

function callsOf(
  expected: readonly CountedStep[],
  actual: readonly CountedStep[],
  values: FirstValues | undefined,
): Inside["calls"] {
  const earlier = expected.map(({ earlier: theirs }, i): [Counts, Counts] => [theirs, actual[i]?.earlier ?? theirs]);
  return (
    expected[0] && actual[0] && compareCalls(expected[0], actual[0], values ? [...earlier, values.agreeing] : earlier)
  );
}

/** Gathers the evidence on one fault. */
export class Inspector {
  readonly #session: Session;
  readonly #report: Draft;
  readonly #tools: Tools;
  readonly #engine: LiveEngine;
  readonly #expectation: Expectation;
  #mayVary = false;

  constructor(session: Session, report: Draft, tools: Tools, engine: LiveEngine, expectation: Expectation) {
    this.#session = session;
    this.#report = report;
    this.#tools = tools;
    this.#engine = engine;
    this.#expectation = expectation;
  }

  #withBoth<T>(work: (engines: [LiveEngine, LiveEngine]) => Promise<T>): Promise<Gathered<T>> {
    const { found, lack } = this.#expectation.engine;
    return found ? gather(() => work([found, this.#engine])) : Promise.resolve({ lack: lack as string });
  }

  get #passing(): Scenario[] {
    const own = this.#report.scenarios.filter(({ engine }) => engine === this.#engine.name);
    const results = new Map(own.map((result) => [result.id, result]));
    return this.#session.suite.scenarios.flatMap((scenario) => {
      const result = results.get(scenario.id);
      if (result?.status === "pass") return scenario;
      const calls = result?.status === "fail" && scenario.isOfCalls && agreeingCalls(scenario, result);
      return calls && calls.commands.length > 0 ? calls : [];
    });
  }

  #stretchOf(root: Finding): Stretch | undefined {
    const scenario = this.#session.suite.scenarios.find(({ id }) => id === root.scenario);
    return scenario && stretchOf(scenario, root);
  }

  #keyOf({ scenario, from, to }: Stretch): string {
    return JSON.stringify([scenario.id, from, to, this.#engine.name, this.#mayVary]);
  }

  async #example(root: Finding): Promise<Example[]> {
    const seen = this.#stretchOf(root);
    if (!seen) return [];
    const saves =
      this.#tools.saves.get(this.#keyOf(seen)) ??
      (await this.#withBoth((engines) => compareSaves(engines, seen, excusedNames(this.#session.suite))));
    this.#tools.saves.set(this.#keyOf(seen), saves);
    if (saves.found) {
      const { hidden, move } = saves.found;
      return [
        {
          stretch: { ...seen, from: move - 1, to: move },
          seen,
          hidden: { found: hidden },
          symptoms: { differences: hidden.differences },
          ending: { stack: [], hasDied: false },
        },
      ];
    }
    const together = this.#report.findings.filter((other) => isOpen(other) && isSameStep(other, root));
    const isShown = ({ channel = "" }: Finding): boolean => !this.#report.derived?.includes(channel);
    const differences = (together.some(isShown) ? together.filter(isShown) : together).flatMap(
      (one) => one.differences ?? [],
    );
    const refusals = together.find((one) => one.refusals)?.refusals;
    const log = root.log ?? together.find((one) => one.log)?.log;
    const hidden = saves.lack === undefined ? { found: undefined } : saves;
    const ending = { stack: placesInLog(this.#engine.pool.spec, log ?? ""), hasDied: root.kind === "crash" };
    return [{ stretch: seen, seen, hidden, ending, symptoms: { differences, refusals, op: root.op } }];
  }

  #values({ stretch, symptoms, ending }: Example): Promise<Gathered<FirstValues>> {
    return this.#withBoth(async (engines) => {
      const calls = this.#report.findings.filter(({ isCall, scenario }) => isCall && scenario === stretch.scenario.id);
      const differing = new Set(calls.map(({ at }) => at?.move));
      const step = await traceStep(this.#tools.tracer, engines, stretch, {
        passing: this.#passing,
        differing,
        mayVary: this.#mayVary,
      });
      const [theirs, ours] = engines.map((engine) => new Places(this.#session.suite, engine)) as [Places, Places];
      return new FirstValues(step, [theirs, ours], fieldsOf(symptoms), ending);
    });
  }

  async #keptValues(example: Example): Promise<Gathered<FirstValues>> {
    const key = this.#keyOf(example.stretch);
    const values = this.#tools.values.get(key) ?? (await this.#values(example));
    this.#tools.values.set(key, values);
    return values;
  }

  /** The origin of each of some of a fault's cases, as far as their values show one. */
  async origins(fault: Fault): Promise<Map<Finding, FirstPlace>> {
    const origins = new Map<Finding, FirstPlace>();
    const kinds = fault.findings.map((index) => this.#report.findings[index]?.kind);
    if (kinds.some((kind) => kind === "flaky" || kind === "timeout" || kind === "crash")) return origins;
    for (const [i, root] of sampleOf(rootsOf(this.#report.findings, fault), MAX_STEPS).entries()) {
      const [example] = await this.#example(root);
      const values = example && (await (i === 0 ? this.#keptValues(example) : this.#values(example))).found;
      if (values?.origin !== undefined) origins.set(root, values.origin);
      if (i === 0 && (values?.origin === undefined || values.tables[1].length > QUICK_VALUES)) break;
    }
    return origins;
  }

  async #suspects(counted: Counted, steps: FailingStep[], values: FirstValues | undefined): Promise<Suspect[]> {
    const places = new Places(this.#session.suite, this.#engine);
    const [{ changed: byCommit }, edits] = [this.#expectation, values?.edits];
    const changed: Spectrum["changed"] =
      byCommit ?? (edits && (({ file, number }) => edits.has({ path: file.path, line: number })));
    const ranked = rankLines(
      { ...counted, steps, changed, isByCommit: byCommit !== undefined, values: values?.evidence },
      counted.code,
    );
    const suspects: Suspect[] = [];
    for (const { line, why } of ranked.slice(0, MAX_SUSPECTS)) {
      const place = { path: line.file.path, line: line.number };
      const beside = suspects.length < MAX_BESIDE ? await values?.beside(place, line.header?.defines) : undefined;
      suspects.push({ ...(await places.line(place)), why, beside });
    }
    if (!edits?.atStart) return suspects;
    // What ran only as the process started has no count in the step.
    const early = {
      ...(await places.line(edits.atStart)),
      why: "was edited, and had another value as the process started",
    };
    const isListed = suspects.some(({ file, line }) => file === early.file && line === early.line);
    const place = ranked.filter(({ isChanged }) => isChanged).length;
    return isListed ? suspects : suspects.toSpliced(place, 0, early).slice(0, MAX_SUSPECTS);
  }

  #shownNote(note: NoteDifference | undefined): NoteDifference | undefined {
    const shown = (side: LiveEngine | undefined, one: Note | undefined): Note | undefined =>
      side && one && withShownPlaces(this.#session.suite, side, one);
    return (
      note && {
        ...note,
        expected: shown(this.#expectation.engine.found, note.expected),
        actual: shown(this.#engine, note.actual),
        before: note.before.flatMap((one) => shown(this.#engine, one) ?? []),
      }
    );
  }

  #flaky(root: Finding, { scenario, to }: Stretch, name: string): Promise<Inside> {
    const [{ suite, viewing }, moves] = [this.#session, movesOf(scenario)];
    const trialOn = (engine: LiveEngine) => repeatTrial({ engine, viewing }, { moves }, 1);
    const plays = { law: "repeatable", scenario, move: to, fields: fieldsOf(root), trialOn } as const;
    return explainTwoPlays(suite, this.#tools.tracer, this.#session.engine(name), plays);
  }

  async inside(fault: Fault): Promise<Inside> {
    const [{ suite }, { counting, tracer }, engine] = [this.#session, this.#tools, this.#engine];
    const [first, ...others] = rootsOf(this.#report.findings, fault) as [Finding, ...Finding[]];
    const stretch = this.#stretchOf(first);
    const flaky = fault.findings.map((index) => this.#report.findings[index]).find((one) => one?.kind === "flaky");
    if (!stretch) return {};
    if (first.kind === "timeout") return insideOrLack(() => explainHang(suite, tracer, engine, stretch));
    const unsteady = flaky && (await insideOrLack(() => this.#flaky(first, stretch, flaky.engine)));
    // An order of hashes may only pick one of several wrong results. The fault is then found as any other.
    const isByOrder = (unsteady?.value?.source ?? "hash-order") === "hash-order";
    if (unsteady && !(isByOrder && (await this.#withBoth((engines) => differsEveryTime(engines, stretch))).found))
      return unsteady;
    this.#mayVary = unsteady !== undefined;

    const roots = sampleOf([first, ...others], MAX_STEPS);
    const jobs = this.#session.jobs([this.#expectation.engine.found, engine]);
    const examples = (await inParallel(roots, jobs, (root) => this.#example(root))).flat();
    const [lead, stretches] = [examples[0] as Example, examples.map((example) => example.stretch)];
    const note = await this.#withBoth((engines) => compareNotes(engines, lead.stretch));
    const values = await this.#keptValues(lead);
    const byTool = await gather(() =>
      counting.all(engine, stretches, this.#mayVary ? undefined : lead.seen, this.#passing),
    );
    const theirs = await (byTool.found &&
      this.#withBoth(([reference]) => counting.steps(reference, stretches, lead.seen)));
    const traced = lead.ending.stack;
    const counted = byTool.found ?? (values.found && (await countedByTrace(values.found, traced)));
    const noted = note.found?.actual?.at?.flatMap((at) => placeOfNote(engine.pool.spec, at) ?? []);
    const steps = (counted?.steps ?? []).map(({ counts, shown, traced: stack }, i) => ({
      counts,
      symptoms: {
        ...(examples[i] as Example).symptoms,
        shown,
        traced: i === 0 && stack?.length === 0 ? traced : stack,
        noted: i === 0 ? noted : undefined,
      },
    }));
    // After a crash or an error, all that the step had left to do is missing.
    const isWhole = traced.length === 0 && first.kind !== "crash";
    const calls = isWhole && theirs?.found && counted ? callsOf(theirs.found, counted.steps, values.found) : undefined;
    const suspects = counted
      ? await this.#suspects(counted, steps, values.found)
      : await inStack(traced, new Places(suite, engine));
    const value = values.found?.value;
    const untraced = values.found?.step.sides.flatMap(({ traced: { untraced: paths, plain } }) =>
      paths.map((path) => new Places(suite, plain).file(path)),
    );
    return {
      suspects,
      value,
      untraced: untraced?.length ? untraced : undefined,
      calls,
      note: this.#shownNote(note.found),
      hidden: lead.hidden.found,
      lacked: lackedIn({
        [suspects ? "calls" : "suspects"]: suspects && !engine.pool.spec.coverage ? {} : byTool,
        value: value ? {} : { lack: values.lack ?? values.found.lack },
        note,
        hidden: lead.hidden,
      }),
    };
  }
}
