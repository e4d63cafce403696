import { closeSync, mkdtempSync, openSync, readdirSync, readSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { NoiseSource } from "../model/evidence.js";
import type { Step } from "../model/step.js";
import { edited, type LiveEngine, withOptions } from "../play/engine.js";
import { insertAt, spread } from "../play/plan-edits.js";
import type { TracedEngine } from "./traced-engine.js";

/** What a process wrote while it answered one request. */
export interface Segment {
  /** Nothing, for what ran as the process started. */
  step?: Step;
  path: string;
  start: number;
  end: number;
}

/** The steps to record: the start, and those after the move `from`, up to the move `to`. */
export interface Window {
  from: number;
  to: number;
  withoutStart?: boolean;
  /** For each step. */
  maxBytes?: number;
}

/** Longer than a runtime waits between two looks at its control file. */
export const PAUSE_MS = 2;
const MAX_STEP_BYTES = 400_000_000;
/** For all the steps that only one of two plays has. */
const MAX_ASIDE_BYTES = 60_000_000;

/** Whether a step is there only for what it leaves behind, so that the play that it is compared with has none like it. */
export function isAside(step: Step | undefined): boolean {
  if (step?.kind === "request") return step.wanted === "ignored" && !step.locked;
  return step !== undefined && (step.kind !== "look" || !("label" in step));
}

/** `from` is the offset of a mark. */
export function* marksIn(path: string, from = 0): Generator<[mark: number, offset: number]> {
  const [file, buffer] = [openSync(path, "r"), Buffer.alloc(1 << 20)];
  // Chunks overlap, so that none cuts a mark's line.
  for (let at = from, size = buffer.length; size === buffer.length; at += size - 16) {
    size = readSync(file, buffer, 0, buffer.length, at);
    const chunk = buffer.subarray(0, size);
    if (at === from && size > 0) yield [Number.parseInt(chunk.toString("latin1", 1, 16), 10), from];
    for (
      let i = chunk.indexOf("\n#");
      i >= 0 && (i < size - 16 || size < buffer.length);
      i = chunk.indexOf("\n#", i + 1)
    )
      yield [Number.parseInt(chunk.toString("latin1", i + 2, i + 16), 10), at + i + 1];
  }
  closeSync(file);
}

/** One play of a traced engine. Play it on `engine`, and then read `segments`. */
export class Recorder {
  readonly engine: LiveEngine;
  readonly #folder: string;
  readonly #window: Window;
  /** By their marks. */
  readonly #steps = new Map<number, Step | undefined>();
  #mark = 0;
  #isOn = false;

  constructor({ engine, pins }: TracedEngine, within: string, window: Window, pinned: readonly NoiseSource[] = []) {
    this.#folder = mkdtempSync(join(within, "play-"));
    this.#window = window;
    const env = Object.assign(
      { HARNESS_TRACE: this.#folder, HARNESS_PIN: pinned.join() },
      ...pinned.map((one) => pins[one]),
    );
    const singleTicks = [window.from, ...spread(window.from, window.to, window.to - window.from)].filter(
      (move) => move > 0,
    );
    const stepped = edited(engine, (plan) => insertAt(plan, singleTicks, () => []));
    const beforeStep = (step?: Step): Promise<void> | undefined => this.#before(step);
    this.engine = {
      ...engine,
      play: (plan, options) =>
        withOptions(stepped, { beforeStep, mustExit: true }).play(plan, {
          ...options,
          oneAtATime: true,
          env: { ...options?.env, ...env },
        }),
    };
    this.#control(undefined, !window.withoutStart);
  }

  #files(): string[] {
    return readdirSync(this.#folder).flatMap((name) => (name.endsWith(".trace") ? join(this.#folder, name) : []));
  }

  get bytes(): number {
    return this.#files().reduce((sum, path) => sum + statSync(path).size, 0);
  }

  #control(step: Step | undefined, isOn: boolean): void {
    const bytes = isAside(step) ? MAX_ASIDE_BYTES / 4 : (this.#window.maxBytes ?? MAX_STEP_BYTES);
    this.#isOn = isOn;
    if (isOn) this.#steps.set(this.#mark, step);
    writeFileSync(join(this.#folder, "control"), `${this.#mark++} ${isOn ? bytes : 0}`);
  }

  #isRecorded(step: Step): boolean {
    const [{ move }, { from, to, withoutStart }] = [step.at, this.#window];
    return isAside(step)
      ? step.kind !== "noise" && this.#mark < 2000 && this.bytes < MAX_ASIDE_BYTES
      : (move > from && move <= to) || (move === 0 && !withoutStart);
  }

  /** With no step the process is about to end, and what it runs then belongs to none. */
  #before(step: Step | undefined): Promise<void> | undefined {
    const isOn = step !== undefined && this.#isRecorded(step);
    if (!isOn && !this.#isOn) return undefined;
    this.#control(step, isOn);
    return sleep(PAUSE_MS);
  }

  /** One for each recorded step, in order. Where several processes wrote, it is that of the one that wrote most. */
  segments(): Segment[] {
    const found = new Map<number, Segment>(
      Array.from(this.#steps, ([mark, step]) => [mark, { step, path: "", start: 0, end: 0 }]),
    );
    for (const path of this.#files()) {
      const marks = [...marksIn(path)];
      for (const [i, [mark, start]] of marks.entries()) {
        const [known, end] = [found.get(mark), marks[i + 1]?.[1] ?? statSync(path).size];
        if (known && end - start > known.end - known.start) found.set(mark, { ...known, path, start, end });
      }
    }
    return [...found.values()];
  }
}
