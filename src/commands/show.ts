import { locateFailures } from "../check/locate-failures.js";
import type { Json } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import { failureFindings } from "../judge/failure-findings.js";
import type { Finding } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Views } from "../model/observation.js";
import { PathPattern } from "../model/path-pattern.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan, Step } from "../model/step.js";
import { didYouMean, listSome } from "../model/words.js";
import { mainEngine, oneEngine, typedEngines } from "../play/engine-choice.js";
import { moveOfStep, type StepName } from "../play/find-step.js";
import { labelsOf, planOf } from "../play/plan.js";
import { endingAt, flatMapSteps } from "../play/plan-edits.js";
import { playAlone } from "../play/play-alone.js";
import { Screenshots } from "../play/screenshots.js";
import { Session, type SessionOptions } from "../play/session.js";
import { readLock } from "../suite/lock.js";
import { selectOne } from "../suite/select.js";
import { ValuesReader, valuePaths } from "../suite/values-reader.js";

export interface ShowOptions extends SessionOptions, StepName {
  id: string;
  /** The default is `final`. */
  label?: string;
  /** Patterns of the only fields to show. */
  path?: string[];
  save?: boolean;
  screenshots?: string;
}

export interface Shown {
  /** Those of each engine, by its name. One whose play failed before it got there has none. */
  views: [string, Views][];
  save?: Buffer;
  findings: Finding[];
  warnings: string[];
}

function* upTo(plan: Plan, label: string): Generator<Step> {
  for (const step of plan) {
    yield step;
    if (step.kind === "look" && step.purpose === "checkpoint" && step.label === label) return;
  }
}

async function storedViews({ suite }: Session, { id, input }: Scenario, label: string): Promise<Views | undefined> {
  const entry = readLock(suite.folder, suite.config).entries.get(id);
  const index = entry?.rows.findIndex((row) => row.label === label) ?? -1;
  const row = entry?.rows[index];
  if (!row || (entry.input ?? input) !== input) return undefined;
  const values = new ValuesReader(valuePaths(suite, id));
  const views = await values.views(index, row);
  await values.close();
  return views.size === row.digests.size ? views : undefined;
}

/** Each field that a pattern matches, by its path, in the place of the channels. */
function narrowed(sides: Shown["views"], paths: readonly string[] | undefined): Shown["views"] {
  if (!paths) return sides;
  const patterns = paths.map((path) => new PathPattern(path.startsWith("/") ? path : `/${path}`));
  function* fieldsIn(value: Json, steps: string[]): Generator<[string, Json]> {
    if (patterns.some((pattern) => pattern.covers(steps))) yield [toPointer(steps), value];
    else if (typeof value === "object" && value !== null && patterns.some((pattern) => pattern.reaches(steps)))
      for (const [key, member] of Object.entries(value)) yield* fieldsIn(member, [...steps, key]);
  }
  const kept = sides.map(([name, views]): [string, Views] => [
    name,
    new Map([...views].flatMap(([channel, view]) => [...fieldsIn(view, [channel])])),
  ]);
  if (kept.length === 0 || kept.some(([, fields]) => fields.size > 0)) return kept;
  const channels = [...(sides[0]?.[1].keys() ?? [])].map((channel) => toPointer([channel]));
  throw new HarnessError(
    `--path ${listSome(paths)} matches no field there. A path starts with its channel: ${listSome(channels)}.`,
  );
}

/** A plan that ends with the look that was asked for, and that look's label. */
function planToShow(
  scenario: Scenario,
  options: ShowOptions,
): { label: string; isCheckpoint: boolean; plan: () => Plan } {
  if (options.tick === undefined && options.command === undefined) {
    const [{ label = "final" }, labels] = [options, labelsOf(scenario)];
    if (labels.includes(label)) return { label, isCheckpoint: true, plan: () => upTo(planOf(scenario), label) };
    const hint =
      labels.length > 0 ? `Its labels are ${listSome(labels, 30)}.` : "Its start is refused, so it has none.";
    throw new HarnessError(`"${scenario.id}" has no checkpoint "${label}".${didYouMean(label, labels)} ${hint}`);
  }
  if (options.label !== undefined) throw new HarnessError("Name a checkpoint or a step, and not both.");
  const move = moveOfStep(scenario, options);
  const label = `the step ${move} of ${scenario.id}`;
  const plan = (): Plan =>
    endingAt(planOf(scenario), move, (at) => [{ kind: "look", purpose: "checkpoint", label, at }]);
  return { label, isCheckpoint: false, plan };
}

/** The views at a checkpoint or after a step, from one engine or two; with none at hand, from the stored values. */
export function show(options: ShowOptions): Promise<Shown> {
  return Session.run(options, { lock: false }, async (session) => {
    const typed = typedEngines(session);
    const scenario = selectOne(session.suite, options.id);
    const { label, isCheckpoint, plan } = planToShow(scenario, options);
    if (typed.length > (options.save ? 1 : 2))
      throw new HarnessError("show takes one --engine or two, and with --save one.");
    const needsEngine =
      typed.length > 0 || mainEngine(session) !== undefined || options.save || options.screenshots !== undefined;
    const stored = needsEngine || !isCheckpoint ? undefined : await storedViews(session, scenario, label);
    if (stored)
      return {
        views: narrowed([["the lock", stored]], options.path),
        findings: [],
        warnings: ["No engine is named, so these are the lock's stored values."],
      };
    const shown: Shown = { views: [], findings: [], warnings: [] };
    const screenshots = options.screenshots === undefined ? undefined : new Screenshots(options.screenshots);
    const saving = (step: Step): Step[] =>
      options.save && step.kind === "look" && "label" in step && step.label === label
        ? [step, { kind: "save", at: step.at, shown: true }]
        : [step];
    for (const engine of typed.length > 1 ? await session.engines(typed) : [await oneEngine(session)]) {
      const played = await playAlone(
        screenshots?.of(engine, scenario.id) ?? engine,
        flatMapSteps(plan(), saving),
        (seen) => {
          if (seen.kind === "checkpoint" && seen.label === label) shown.views.push([engine.name, seen.values().raw]);
          if (seen.kind === "save") shown.save = Buffer.from(seen.data, "base64");
        },
      );
      shown.findings.push(
        ...(await locateFailures(
          { scenario, engines: { actual: engine } },
          failureFindings(scenario, engine.name, played),
        )),
      );
    }
    return { ...shown, views: narrowed(shown.views, options.path), warnings: screenshots?.warnings ?? [] };
  });
}
