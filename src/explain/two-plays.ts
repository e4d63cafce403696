// Explains why two plays of one source differ: a flaky engine, or a broken law of the self-test.
import { rmSync } from "node:fs";
import { lawPlan } from "../check/laws/baseline.js";
import type { Trial } from "../check/laws/laws.js";
import type { CheckId } from "../check/laws/requirements.js";
import { inCopy } from "../engines/in-copy.js";
import type { Inside, NoiseSource, Suspect, ValueDifference } from "../model/evidence.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan } from "../model/step.js";
import type { LiveEngine } from "../play/engine.js";
import { movesOf } from "../play/plan.js";
import { endingAt, insertAt, probe, spread } from "../play/plan-edits.js";
import type { Site } from "../source/instrument.js";
import type { Suite } from "../suite/suite.js";
import { Events, stackOf } from "../trace/events.js";
import { NoEvidence } from "../trace/no-evidence.js";
import { type Origin, originsOf } from "../trace/origins.js";
import { isAside, type Segment, type Window } from "../trace/recorder.js";
import type { TracedEngine } from "../trace/traced-engine.js";
import { firstUnlike, type Recording, type Tracer } from "../trace/tracer.js";
import { type Blamed, leftBehind } from "./left-behind.js";
import { asJson, Places } from "./shown-values.js";

export interface TwoPlays {
  law: CheckId;
  scenario: Scenario;
  /** The move by which they were seen to differ. */
  move: number;
  /** The plain names of the fields that differed. */
  fields: ReadonlySet<string>;
  /** The two ways to play, for any build of the engine. */
  trialOn(engine: LiveEngine): Trial;
  /** Files that were not there for the first play. */
  written?: readonly string[];
}

/** Steps are traced back from the difference, as far as both of these allow. */
const [MAX_STEPS, MAX_BYTES] = [300, 120_000_000];
/** An engine that varies may agree by chance, so it is played again this often; and as often to confirm a pin. */
const TRIES = 3;
const MAX_NOISY = 3;

interface Compared {
  origins: Origin[];
  plays: [Recording, Recording];
  /** The second play's steps that both have, up to the first difference. */
  shared: Segment[];
}

const READS: Record<NoiseSource, string> = {
  clock: "reads a clock",
  random: "draws from a generator",
  address: "reads an address",
  "hash-order": "follows an order that comes from hashes",
  environment: "reads the environment",
  file: "reads a file",
  thread: "runs on another thread, or waits for one",
};

function sourceOf({ expected, actual, readsUnordered }: Origin): NoiseSource | undefined {
  const { site, frame } = actual;
  const noise = site.noise ?? (site.kind === "parameter" ? frame?.from.noise : undefined);
  if (noise) return noise;
  if (expected.isOnOtherThread || actual.isOnOtherThread) return "thread";
  // A collection that was read nearby says little where the plays are at two places.
  return readsUnordered && expected.site.line === actual.site.line ? "hash-order" : undefined;
}

class Investigation {
  readonly #tracer: Tracer;
  readonly #traced: TracedEngine;
  readonly #plays: TwoPlays;
  readonly #varies: boolean;
  /** Whether two plays with nothing pinned were seen to agree. */
  #mayAgreeByChance = false;

  constructor(tracer: Tracer, traced: TracedEngine, plays: TwoPlays) {
    this.#tracer = tracer;
    this.#traced = traced;
    this.#plays = plays;
    this.#varies = plays.law === "repeatable";
  }

  /** An engine that varies may part at another step each time, so it is looked at after each. */
  async #playBoth(window: Window, to: number, pinned?: NoiseSource[]): Promise<[Recording, Recording]> {
    const { trialOn, written = [] } = this.#plays;
    const looks = this.#varies ? [0, ...spread(window.from, to, MAX_STEPS)].filter((move) => move < to) : [];
    const whole = (): Plan => trialOn(this.#traced.engine).plan?.() ?? lawPlan(this.#plays.scenario);
    const planOf = (): Plan =>
      endingAt(
        insertAt(whole(), looks, (at) => [probe(at)]),
        to,
        (at) => [probe(at)],
      );
    const play = (role: "expected" | "actual"): Promise<Recording> =>
      this.#tracer.record(this.#traced, { window, pinned, plan: planOf(), as: (engine) => trialOn(engine)[role] });
    for (const path of written.flatMap((one) => inCopy(this.#traced.tree, one) ?? [])) rmSync(path, { force: true });
    // One after the other, since the second may read what the first wrote.
    return [await play("expected"), await play("actual")];
  }

  async #compare(steps: number, to: number): Promise<Compared | undefined> {
    const plays = await this.#playBoth({ from: Math.max(0, to - steps), to }, to);
    const unlike = firstUnlike(plays[0].signs, plays[1].signs);
    if (unlike === undefined) return undefined;
    const last = Math.min(...plays.map(({ signs }) => signs[unlike]?.move ?? to));
    const [expected, actual] = plays.map(({ segments }) => ({
      sites: this.#traced.sites,
      segments: segments.filter(({ step }) => !isAside(step) && (step?.at.move ?? 0) <= last),
    }));
    if (!expected || !actual) return undefined;
    const origins = originsOf(expected, actual, { isSame: (a, b) => a === b, fields: this.#plays.fields });
    return { origins, plays, shared: actual.segments };
  }

  async compare(): Promise<Compared> {
    const { move, scenario } = this.#plays;
    const sample = await this.#playBoth({ from: Math.max(0, move - 1), to: move, withoutStart: move > 0 }, move);
    const stepBytes = sample[0].segments.reduce((sum, { start, end }) => sum + end - start, 1);
    const steps = Math.max(1, Math.min(MAX_STEPS, Math.floor(MAX_BYTES / stepBytes)));
    for (let tries = 0; tries < (this.#varies ? 2 * TRIES : 1); tries++) {
      const to = Math.min(movesOf(scenario), move + Math.floor((tries * steps) / (2 * TRIES)));
      const compared = await this.#compare(steps, to);
      if (compared) return compared;
      this.#mayAgreeByChance = true;
    }
    throw new NoEvidence("two plays of a traced copy agree, so its values cannot show why those of the engine do not.");
  }

  /** Whether the plays agree with these sources pinned. Nothing, where one cannot be pinned. */
  async agreeWith(sources: NoiseSource[]): Promise<boolean | undefined> {
    if (!sources.every((source) => this.#traced.pins[source])) return undefined;
    const to = Math.min(movesOf(this.#plays.scenario), this.#plays.move + MAX_STEPS);
    for (let tries = 0; tries < TRIES; tries++) {
      const [a, b] = await this.#playBoth({ from: to, to, withoutStart: true }, to, sources);
      if (firstUnlike(a.signs, b.signs) !== undefined) return false;
    }
    return true;
  }

  /** The origin to blame, and the sources that make the plays agree when they are pinned. */
  async blame(origins: readonly Origin[]): Promise<{ origin?: Origin; pinned?: NoiseSource[] }> {
    const reaching = origins.filter(({ reachesView }) => reachesView);
    const likeliest = [...reaching, ...origins.filter(({ reachesView }) => !reachesView)];
    // An engine that repeats itself makes no use of what its clock says, or of an order of hashes.
    const isIdle = (one: Origin): boolean =>
      sourceOf(one) === "clock" || (sourceOf(one) === "hash-order" && one.actual.site.kind === "round");
    if (!this.#varies)
      return { origin: likeliest.find((one) => !isIdle(one)) ?? likeliest.find((one) => sourceOf(one) !== "clock") };
    const sources = [...new Set(likeliest.flatMap((one) => sourceOf(one) ?? []))].filter(
      (one) => this.#traced.pins[one],
    );
    for (const pinned of [...sources.map((source) => [source]), ...(sources.length > 1 ? [sources] : [])])
      if (await this.agreeWith(pinned))
        return { origin: likeliest.find((one) => pinned.some((source) => source === sourceOf(one))), pinned };
    // A source may leave no value of its own, as when a generator is seeded anew.
    for (const source of (Object.keys(this.#traced.pins) as NoiseSource[]).filter((one) => !sources.includes(one)))
      if (!this.#mayAgreeByChance && (await this.agreeWith([source])))
        return { origin: likeliest.find((one) => !sourceOf(one)) ?? likeliest[0], pinned: [source] };
    // What has been pinned in vain is not the cause, or not alone.
    const isCleared = (one: Origin): boolean => sources.some((source) => source === sourceOf(one)) && !one.reachesView;
    const left = likeliest.filter((one) => !isCleared(one));
    return {
      origin:
        // Noise that the views have withstood for longer is less likely to be the cause.
        left
          .toSorted((a, b) => b.step - a.step)
          .find((one) => sourceOf(one) && !sources.includes(sourceOf(one) as NoiseSource) && one.reachesView) ??
        left[0],
    };
  }
}

/** The lines that read a source of noise, or the one given, in the functions that ran. Those that first ran last come first. */
function noisyLines(segments: readonly Segment[], sites: readonly Site[], source: NoiseSource | undefined): Blamed[] {
  const functionOf = ({ path, function: name }: Site): string => `${path} ${name}`;
  const ran = new Set<Site>();
  for (const segment of segments) for (const events = new Events(segment, sites); events.next(); ) ran.add(events.site);
  const functions = [...new Set([...ran].map(functionOf))].reverse();
  return functions
    .flatMap((one) =>
      sites
        .filter((site) => site.noise && site.noise === (source ?? site.noise) && functionOf(site) === one)
        .slice(0, 1),
    )
    .slice(0, MAX_NOISY)
    .map((site) => ({ site, why: `${READS[site.noise as NoiseSource]}, in a function that ran by then` }));
}

/** A wrong argument is the caller's doing. */
export const siteToBlame = ({ actual, expected }: Origin): Site => {
  const { site, frame } = actual.site.id === 0 ? expected : actual;
  return (site.kind === "parameter" || site.kind === "function") && frame?.from.id ? frame.from : site;
};

export function differenceOf({ expected, actual }: Origin, theirs: Places, ours: Places): ValueDifference {
  const isOnePlace =
    expected.value !== undefined && actual.value !== undefined && expected.site.name === actual.site.name;
  return {
    name: actual.site.name || expected.site.name,
    ...(isOnePlace ? { expected: asJson(expected.value), actual: asJson(actual.value) } : { how: "way" as const }),
    expectedAt: theirs.stack(stackOf(expected)),
    actualAt: ours.stack(stackOf(actual)),
  };
}

export async function explainTwoPlays(
  suite: Suite,
  tracer: Tracer,
  engine: LiveEngine,
  plays: TwoPlays,
): Promise<Inside> {
  const traced = await tracer.of(engine);
  const investigation = new Investigation(tracer, traced, plays);
  const compared = await investigation.compare();
  const { origin, pinned } = await investigation.blame(compared.origins);
  if (!origin)
    throw new NoEvidence(
      "the views differ and no traced value does. Look in what is not traced, such as a library or a kit.",
    );
  const places = new Places(suite, engine);
  const named = pinned?.find((one) => one === sourceOf(origin)) ?? pinned?.[0] ?? sourceOf(origin);
  // A generator that is seeded repeats itself, and then it is no source.
  // With no pin to prove it, noise from an earlier step may as well be harmless.
  const isInStep = compared.shared[origin.step]?.step?.at.move === compared.shared.at(-1)?.step?.at.move;
  const isSource =
    plays.law === "repeatable"
      ? pinned || (isInStep && !(named && traced.pins[named]))
      : named === "file" || named === "environment";
  const source = isSource ? named : undefined;
  const reads = source && source === sourceOf(origin) ? `${READS[source]}, and ` : "";
  const how =
    origin.actual.value === undefined
      ? "is where the plays first go different ways"
      : "has the first value that differs";
  const own = { site: siteToBlame(origin), why: reads + how };
  const behind = leftBehind(
    origin,
    own,
    plays.law,
    compared.plays[1].segments,
    compared.shared[origin.step] as Segment,
    traced.sites,
  );
  const suspects = new Map<string, Suspect>();
  const callers = stackOf(origin.actual)
    .filter((site, depth) => depth > 0 && site !== own.site)
    .slice(0, 2)
    .map((site) => ({ site, why: "led to the first value that differs" }));
  const unseen =
    plays.law === "repeatable" && !sourceOf(origin)
      ? noisyLines(compared.shared.slice(0, origin.step + 1), traced.sites, source)
      : [];
  // A function that only returns what a source gives is doing its job.
  const users = source && origin.actual.site.kind === "result" ? callers.slice(0, 1) : [];
  for (const { site, why } of [...users, ...(source ? unseen : []), ...behind.suspects, ...unseen, ...callers]) {
    const suspect = { ...(await places.line(site)), why };
    if (!suspects.has(`${suspect.file}:${suspect.line}`)) suspects.set(`${suspect.file}:${suspect.line}`, suspect);
  }
  return {
    value: { ...differenceOf(origin, places, places), source, pinned, state: behind.state },
    suspects: [...suspects.values()],
    untraced: traced.untraced.length > 0 ? traced.untraced.map((path) => places.file(path)) : undefined,
  };
}
