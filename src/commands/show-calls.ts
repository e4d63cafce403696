import { Places } from "../explain/shown-values.js";
import { HarnessError } from "../model/harness-error.js";
import { count, didYouMean } from "../model/words.js";
import { oneEngine, typedEngines } from "../play/engine-choice.js";
import { moveOfStep, type StepName } from "../play/find-step.js";
import { Session, type SessionOptions } from "../play/session.js";
import { planUpTo } from "../play/stretch.js";
import { plainName } from "../source/outline.js";
import { selectOne } from "../suite/select.js";
import { callsDiffer, callsIn, type TracedCall } from "../trace/calls.js";
import { NoEvidence } from "../trace/no-evidence.js";
import { originalPlace } from "../trace/places.js";
import { Tracer } from "../trace/tracer.js";

export interface ShowCallsOptions extends SessionOptions, StepName {
  id: string;
  /** A function's name, or the first engine's and the second's as `a=b`. */
  in: string;
}

export interface ShownCalls {
  heading: string;
  /** For each engine its name, and the lines of each call that is shown. */
  sides: { engine: string; calls: string[][] }[];
}

const MAX_CALLS = 8;

function linesOf({ from, values, omitted }: TracedCall, position: number, places: Places): string[] {
  const line = ({ site, value }: TracedCall["values"][number]): string => {
    const what =
      { result: `return ${value}`, test: `${site.name} is ${value}` }[site.kind as string] ?? `${site.name} = ${value}`;
    return `${String(originalPlace(site).line).padStart(5)}  ${what}`;
  };
  const [caller] = places.stack([from]);
  return [
    `call ${position + 1}${caller ? `, from ${caller}` : ""}`,
    ...values.map(line),
    ...(omitted > 0 ? [`       and ${count(omitted, "more value")}`] : []),
  ];
}

async function callsOn(session: Session, tracer: Tracer, options: ShowCallsOptions): Promise<ShownCalls> {
  const [scenario, typed] = [selectOne(session.suite, options.id), typedEngines(session)];
  if (options.tick === undefined && options.command === undefined)
    throw new HarnessError("--in needs a step: give --tick or --command.");
  if (typed.length > 2) throw new HarnessError("Give one --engine or two.");
  const engines = typed.length > 1 ? await session.engines(typed) : [await oneEngine(session)];
  const [move, names] = [moveOfStep(scenario, options), options.in.split("=")];
  const sides = [];
  for (const [i, engine] of engines.entries()) {
    const [traced, name] = [await tracer.of(engine), names[i] ?? (names[0] as string)];
    const window = { from: Math.max(0, move - 1), to: move, withoutStart: move > 0 };
    const plan = planUpTo(scenario, move, (at) => [{ kind: "look", purpose: "probe", label: "", at }]);
    const { segments } = await tracer.record(traced, { window, plan });
    const known = [...new Set(traced.sites.flatMap((site) => site.function ?? []))];
    if (!known.some((one) => plainName(one) === plainName(name)))
      throw new HarnessError(
        `${engine.name} has no traced function "${name}".${didYouMean(name, known)} Where the two engines name it differently, give --in FIRST=SECOND.`,
      );
    sides.push({
      engine,
      calls: () =>
        callsIn(
          segments.filter(({ step }) => step),
          traced.sites,
          name,
        ),
    });
  }
  const [streams, totals, shown] = [
    sides.map(({ calls }) => calls()),
    sides.map(() => 0),
    sides.map((): TracedCall[] => []),
  ];
  let first = sides.length > 1 ? undefined : 0;
  for (let position = 0; ; position++) {
    const calls = streams.map((stream): TracedCall | undefined => stream.next().value);
    if (!calls.some(Boolean)) break;
    if (first === undefined && (!calls[0] || !calls[1] || callsDiffer(calls[0], calls[1]))) {
      first = position;
      for (const kept of shown) kept.length = 0;
    }
    for (const [i, call] of calls.entries()) {
      if (call) totals[i] = position + 1;
      if (call && position < (first ?? 0) + MAX_CALLS) shown[i]?.push(call);
    }
  }
  const ran = sides.map(({ engine }, i) => `${count(totals[i] ?? 0, "call")} on ${engine.name}`).join(", and ");
  const verdict =
    sides.length < 2
      ? ""
      : first === undefined
        ? " None is seen to differ."
        : ` The first that differs is call ${first + 1}.`;
  const cut = Math.max(...totals) > (first ?? 0) + MAX_CALLS ? ` ${MAX_CALLS} are shown.` : "";
  return {
    heading: `${options.in}: ${ran}.${verdict}${cut}`,
    sides: sides.map(({ engine }, i) => ({
      engine: engine.name,
      calls: (shown[i] ?? []).map((call, at) => linesOf(call, (first ?? 0) + at, new Places(session.suite, engine))),
    })),
  };
}

/** A function's calls in one step, with their arguments, values and results: of one engine, or of two from the first that differs. */
export function showCalls(options: ShowCallsOptions): Promise<ShownCalls> {
  return Session.run(options, { lock: false }, (session) =>
    Tracer.with(session, (tracer) => callsOn(session, tracer, options)).catch((error: unknown) => {
      throw error instanceof NoEvidence ? new HarnessError(`Calls cannot be shown: ${error.message}`) : error;
    }),
  );
}
