import { isObject, type Json } from "../json/json.js";
import type { Scenario } from "../model/scenario.js";
import { type Place, type Plan, START, type Step } from "../model/step.js";
import { type LiveEngine, type Seen, withOptions } from "../play/engine.js";
import { movesOf } from "../play/plan.js";
import { probe, spread } from "../play/plan-edits.js";
import { playAlone } from "../play/play-alone.js";
import { planUpTo, type Stretch } from "../play/stretch.js";
import { type Counts, countsBeyond } from "../trace/counts/counts.js";
import type { LineCounter } from "../trace/counts/line-counter.js";
import { NoEvidence } from "../trace/no-evidence.js";
import { type CodePlace, placesInLog } from "../trace/places.js";
import { timesRun } from "../trace/sources.js";
import type { Symptoms } from "./clues.js";
import type { CountedStep } from "./compare-calls.js";
import { Influences } from "./influences.js";

/** Steps that agree are counted from this many scenarios, and from this many steps of each. */
const [MAX_AGREEING, MAX_AGREEING_MOVES] = [24, 5000];

export type PlayedStep = CountedStep & Pick<Symptoms, "shown" | "traced">;

const noise: Step = { kind: "noise", at: START, size: 0 };
const looking = (at: Place): Step[] => [probe(at)];

/** How a play ended: its last views, its outcomes and its failures. */
class PlayEnd {
  conduct = "";
  digests = "";
  shown: string[] = [];
  log = "";

  readonly listen = (seen: Seen): void => {
    if (seen.kind === "outcome") this.conduct = `${seen.at.move} ${seen.outcome.ok}`;
    else if (seen.kind === "failure") {
      this.conduct = `${seen.at.move} ${seen.finding}`;
      this.log = seen.log ?? "";
    } else if (seen.kind === "checkpoint" && seen.probe) {
      this.digests = JSON.stringify([...seen.digests].sort());
      this.shown = [...keysIn([...seen.values().views.values()], new Set())];
    }
  };
}

function keysIn(value: Json, keys: Set<string>): Set<string> {
  if (isObject(value)) for (const key in value) keys.add(key);
  if (typeof value === "object" && value !== null) for (const member of Object.values(value)) keysIn(member, keys);
  return keys;
}

/** Counts what one engine runs in a step, by playing one fresh process up to it and another through it. */
export class StepCounter {
  readonly #plain: LiveEngine;
  readonly #counter: LineCounter;
  readonly #played = new Map<string, Promise<{ counts: Counts; ending: PlayEnd }>>();
  #code: { influences: Influences; files: number } | undefined;

  constructor(plain: LiveEngine, counter: LineCounter) {
    this.#plain = plain;
    this.#counter = counter;
  }

  #once(key: string, plan: () => Plan): Promise<{ counts: Counts; ending: PlayEnd }> {
    const ending = new PlayEnd();
    const played =
      this.#played.get(key) ?? this.#counter.count(plan(), ending.listen).then((counts) => ({ counts, ending }));
    this.#played.set(key, played);
    return played;
  }

  /** Both plays of a step end with a look, so that the code of the views cancels out. */
  #upTo(scenario: Scenario, move: number): Promise<{ counts: Counts; ending: PlayEnd }> {
    if (move < 0) return this.#once("nothing", () => [noise]);
    return this.#once(`${move} ${scenario.id}`, () => planUpTo(scenario, move, looking));
  }

  /** The engine's code, as far as these counts have files. */
  codeOf(counts: Counts): Influences {
    if (this.#code?.files !== counts.size)
      this.#code = { influences: new Influences(this.#counter.sources.linesOf(counts)), files: counts.size };
    return this.#code.influences;
  }

  /** Whether a frame was on the stack before the step began, as the one that started the protocol loop is. */
  #waitsAt({ path, line: number }: CodePlace, counts: Counts): boolean {
    const line = counts.has(path) ? this.#counter.sources.of(path)?.lines.get(number) : undefined;
    return line !== undefined && timesRun(counts, line) === 0 && timesRun(counts, line.header ?? line) === 0;
  }

  async step({ scenario, from, to }: Stretch): Promise<PlayedStep> {
    const [before, through] = await Promise.all([this.#upTo(scenario, from), this.#upTo(scenario, to)]);
    const counts = countsBeyond(through.counts, before.counts);
    const { shown, log } = through.ending;
    const traced = placesInLog(this.#plain.pool.spec, log).filter((place) => !this.#waitsAt(place, counts));
    // LLVM works some counts out from others, which a panic on the way throws off.
    for (const { path, line } of traced)
      if (counts.get(path)?.lines.get(line) === 0) counts.get(path)?.lines.set(line, 1);
    return { code: this.codeOf(counts), counts, earlier: before.counts, isStart: from < 0, shown, traced };
  }

  /** Throws where the instrumented build does not end a stretch as the plain one does. */
  async assertFaithful({ scenario, to }: Stretch): Promise<void> {
    const plain = new PlayEnd();
    await playAlone(withOptions(this.#plain, { fresh: true }), planUpTo(scenario, to, looking), plain.listen);
    const { ending } = await this.#upTo(scenario, to);
    if (ending.digests === plain.digests && ending.conduct === plain.conduct) return;
    throw new NoEvidence(
      `the build of ${this.#plain.name} that counts lines plays this step differently from its usual one, so its counts are not used. Give both the same sources and flags. If they have them, look for undefined behaviour, or for what does not repeat itself.`,
    );
  }

  async protocolLoop(): Promise<Counts> {
    const [once, twice] = await Promise.all([
      this.#once("nothing", () => [noise]),
      this.#once("loop", () => [noise, noise]),
    ]);
    return countsBeyond(twice.counts, once.counts);
  }

  async agreeing(scenarios: readonly Scenario[]): Promise<{ counts: Counts; steps: number }> {
    const played = spread(0, scenarios.length, MAX_AGREEING).map((position) => scenarios[position - 1] as Scenario);
    const length = (scenario: Scenario): number => Math.min(movesOf(scenario), MAX_AGREEING_MOVES);
    if (played.length === 0) return { counts: new Map(), steps: 0 };
    const { counts } = await this.#once("agreeing", function* () {
      for (const scenario of played) yield* planUpTo(scenario, length(scenario), () => []);
    });
    return { counts, steps: played.reduce((sum, scenario) => sum + length(scenario) + 1, 0) };
  }
}
