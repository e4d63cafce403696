import { groupFaults, isSameStep, rootsOf } from "../check/faults.js";
import type { EnginePool } from "../engines/engine-pool.js";
import type { HiddenDifference, Inside, Note, Suspect } from "../model/evidence.js";
import { type Finding, isOpen } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Draft, Fault } from "../model/report.js";
import { clip } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { spread } from "../play/plan-edits.js";
import type { Session } from "../play/session.js";
import { type Stretch, stretchOf } from "../play/stretch.js";
import { sumOfCounts } from "../trace/counts/counts.js";
import { LineCounter } from "../trace/counts/line-counter.js";
import { NoCounts } from "../trace/counts/tools.js";
import { placeOfNote, shownPath, withShownPlaces } from "../trace/places.js";
import type { Symptoms } from "./clues.js";
import { compareCalls, wereWrittenApart } from "./compare-calls.js";
import { compareLines } from "./compare-lines.js";
import { compareNotes } from "./compare-notes.js";
import { compareSaves, excusedNames } from "./compare-saves.js";
import { type FailingStep, functionsToBlame, rankLines, type Spectrum } from "./rank-lines.js";
import { type PlayedStep, StepCounter } from "./step-counter.js";

const [MAX_FAULTS, MAX_STEPS, MAX_SUSPECTS] = [3, 5, 10];

type Lacked = NonNullable<Inside["lacked"]>;

/** One scenario of a fault: where it goes wrong, and how. */
interface Example {
  stretch: Stretch;
  symptoms: Omit<Symptoms, "shown">;
  /** Up to where the views show it. */
  seen: Stretch;
  hidden?: HiddenDifference | string;
}

/** The engine that a fault is held against, and the lines of the faulty one that are newer than that. */
export interface Counterpart {
  engine?: LiveEngine;
  /** Why there is none. */
  lacking?: string;
  changed?: Spectrum["changed"];
}

const orWhyNot = <T>(work: Promise<T>): Promise<T | string> =>
  work.catch((error: unknown) => {
    if (error instanceof NoCounts || error instanceof HarnessError) return error.message;
    throw error;
  });

/** Gathers the four kinds of evidence on a report's faults. */
class Inspector {
  readonly #session: Session;
  readonly #report: Draft;
  readonly #counters = new Map<EnginePool, Promise<StepCounter>>();

  constructor(session: Session, report: Draft) {
    this.#session = session;
    this.#report = report;
  }

  #counterOf(engine: LiveEngine): Promise<StepCounter> {
    const counter =
      this.#counters.get(engine.pool) ??
      LineCounter.of(this.#session, engine).then((lines) => new StepCounter(engine, lines));
    this.#counters.set(engine.pool, counter);
    return counter;
  }

  async #example(root: Finding, engines: [LiveEngine, LiveEngine] | undefined): Promise<Example[]> {
    const { suite } = this.#session;
    const scenario = suite.scenarios.find(({ id }) => id === root.scenario);
    const seen = scenario && stretchOf(scenario, root);
    if (!seen) return [];
    const saves = engines && (await orWhyNot(compareSaves(engines, seen, excusedNames(suite))));
    if (typeof saves === "object") {
      const stretch = { ...seen, from: saves.move - 1, to: saves.move };
      return [{ stretch, seen, hidden: saves.hidden, symptoms: { differences: saves.hidden.differences } }];
    }
    const together = this.#report.findings.filter((other) => isOpen(other) && isSameStep(other, root));
    const isShown = ({ channel = "" }: Finding): boolean => !this.#report.derived?.includes(channel);
    const differences = (together.some(isShown) ? together.filter(isShown) : together).flatMap(
      (one) => one.differences ?? [],
    );
    const refusals = together.find((one) => one.refusals)?.refusals;
    return [{ stretch: seen, seen, hidden: saves, symptoms: { differences, refusals, op: root.op } }];
  }

  /** What an engine ran in each example's step, or why that cannot be told. */
  #counted(engine: LiveEngine, examples: readonly Example[]): Promise<PlayedStep[] | string> {
    const count = async (): Promise<PlayedStep[]> => {
      const counter = await this.#counterOf(engine);
      await counter.assertFaithful((examples[0] as Example).seen);
      return inParallel(examples, Math.ceil(this.#session.jobs([engine]) / 2), ({ stretch }) => counter.step(stretch));
    };
    return orWhyNot(count());
  }

  async #suspects(
    engine: LiveEngine,
    examples: Example[],
    steps: FailingStep[],
    { changed }: Counterpart,
  ): Promise<Suspect[]> {
    const { suite } = this.#session;
    const counter = await this.#counterOf(engine);
    const passed = new Set(
      this.#report.scenarios.filter((one) => one.engine === engine.name && one.status === "pass").map(({ id }) => id),
    );
    const [agreeing, loop] = await Promise.all([
      counter.agreeing(suite.scenarios.filter(({ id }) => passed.has(id))),
      counter.protocolLoop(),
    ]);
    const spectrum = {
      steps,
      agreeing: sumOfCounts([agreeing.counts, ...steps.map(({ earlier }) => earlier)]),
      agreeingSteps: examples.reduce((sum, { stretch }) => sum + stretch.from + 1, agreeing.steps),
      loop,
      changed,
    };
    const code = counter.codeOf(sumOfCounts(steps.map(({ counts }) => counts)));
    return rankLines(spectrum, code)
      .slice(0, MAX_SUSPECTS)
      .map(({ line: { file, number, header, text }, why }) => ({
        file: shownPath(suite, engine, file.path),
        line: number,
        function: header?.defines,
        text: clip(text.trim(), 160),
        why,
      }));
  }

  async inside(fault: Fault, counterpart: Counterpart): Promise<Inside> {
    const [session, { engine: reference, lacking = "" }] = [this.#session, counterpart];
    const engine = session.engine(fault.engine);
    const both: [LiveEngine, LiveEngine] | undefined = reference && [reference, engine];
    // Steps that are unlike have less in common beside the fault.
    const [first, ...others] = rootsOf(this.#report.findings, fault) as [Finding, ...Finding[]];
    const roots = [
      first,
      ...spread(0, others.length, MAX_STEPS - 1).map((position) => others[position - 1] as Finding),
    ];
    if (roots[0]?.kind === "timeout")
      return {
        lacked: [
          {
            evidence: "suspects",
            why: "an engine that hangs writes no counts. `harness debug` stops before that step.",
          },
        ],
      };
    const examples = (
      await inParallel(roots, session.jobs([reference, engine]), (root) => this.#example(root, both))
    ).flat();
    const [lead] = examples;
    if (!lead) return {};

    const note = both ? await orWhyNot(compareNotes(both, lead.stretch)) : lacking;
    const noted =
      typeof note === "object" ? note.actual?.at?.flatMap((at) => placeOfNote(engine.pool.spec, at) ?? []) : undefined;
    const ours = await this.#counted(engine, examples);
    const theirs = typeof ours === "string" ? ours : reference ? await this.#counted(reference, examples) : lacking;
    const ways = typeof ours === "string" || typeof theirs === "string" ? [] : compareLines(theirs, ours);
    const steps = (typeof ours === "string" ? [] : ours).map((step, i): FailingStep => {
      const other = typeof theirs === "string" ? undefined : theirs[i];
      const calls = other && compareCalls(other, step);
      const symptoms = {
        ...(examples[i] as Example).symptoms,
        shown: step.shown,
        traced: step.traced,
        calls,
        ways: ways[i],
        noted: i === 0 ? noted : undefined,
      };
      return {
        counts: step.counts,
        earlier: step.earlier,
        symptoms,
        inReference: other && !wereWrittenApart(other, step) ? functionsToBlame(other, symptoms) : undefined,
      };
    });
    const suspects =
      typeof ours === "string" ? ours : await orWhyNot(this.#suspects(engine, examples, steps, counterpart));

    const reasons = { suspects, calls: theirs, note, hidden: both ? lead.hidden : lacking };
    const lacked = Object.entries(reasons).flatMap(([evidence, why]) =>
      typeof why === "string" ? { evidence, why } : [],
    ) as Lacked;
    const shown = (side: LiveEngine, one: Note | undefined): Note | undefined =>
      one && withShownPlaces(session.suite, side, one);
    return {
      suspects: typeof suspects === "string" ? undefined : suspects,
      calls: steps[0]?.symptoms.calls,
      note:
        typeof note === "object" && reference
          ? {
              ...note,
              expected: shown(reference, note.expected),
              actual: shown(engine, note.actual),
              before: note.before.map((one) => shown(engine, one) as Note),
            }
          : undefined,
      hidden: typeof lead.hidden === "object" ? lead.hidden : undefined,
      lacked: lacked.length > 0 ? lacked : undefined,
    };
  }
}

/** The report, with what is inside the step at which each of its first faults begins. */
export async function lookInside<R extends Draft>(
  session: Session,
  report: R,
  counterpartOf: (root: Finding) => Promise<Counterpart>,
): Promise<R> {
  const [inspector, findings] = [new Inspector(session, report), [...report.findings]];
  const faults = groupFaults(report)
    .filter(({ findings: [lead = 0] }) => findings[lead]?.at)
    .slice(0, MAX_FAULTS);
  for (const [done, fault] of faults.entries()) {
    session.progress({ kind: "step", doing: "looking inside the step", done, total: faults.length });
    const lead = fault.findings[0] as number;
    const root = findings[lead] as Finding;
    findings[lead] = { ...root, ...(await inspector.inside(fault, await counterpartOf(root))) } as Finding;
  }
  return { ...report, findings };
}
