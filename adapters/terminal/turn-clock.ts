import { setImmediate as nextLoop } from "node:timers/promises";
import type { Waiting } from "./find-wait.js";
import type { Program } from "./program.js";
import { type Settings, WAITS } from "./settings.js";

const DEFAULT_QUIET = 0.3;
/** Added to the quiet time until the first output, since starting is slower than answering. */
const START_UP_MS = 1000;
/** Past the timeout by this much, the harness has gone without ending the bridge. */
const ABANDONED_MS = 5000;
/** The least time for which a program that neither waits for input nor prints is watched after its prompt. */
const BUSY_MS = 2000;
const WATCH_EVERY_MS = 1;
/** A proof of rest costs more than a look at the activity. */
const PROVE_EVERY_MS = 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Why there is no more to wait for. */
export type Stop = Waiting | "exit" | "quiet" | "late";

/** A read may have cut the output short, or a timer overtaken it. Between two immediates Node polls once more. */
async function drained(): Promise<void> {
  await nextLoop();
  await nextLoop();
}

/** Waits for the program, within the time of one request. */
export class TurnClock {
  readonly #program: Program;
  readonly #settings: Settings;
  readonly #allowTimeout: boolean;
  /** Shortly before the harness gives up. */
  #deadline: number;
  #reported = false;

  constructor(program: Program, settings: Settings, allowTimeout: boolean) {
    const { timeout } = settings;
    this.#program = program;
    this.#settings = settings;
    this.#allowTimeout = allowTimeout;
    this.#deadline = performance.now() + (timeout - Math.min(timeout / 4, 1)) * 1000;
  }

  /** Waits for a prompt that the program has stopped at, or for another end of the turn. */
  async nextStop(): Promise<Stop> {
    const program = this.#program;
    let stop = await this.#firstStop();
    const since = performance.now();
    while (typeof stop !== "string" && stop.wait !== "pager") {
      const { reads } = program;
      const activity = program.activity();
      if (await this.#isSilentSince(reads)) {
        // A program that is like this at every prompt would otherwise be waited for at every prompt.
        const isUsual = activity === "idle" || activity === program.lastActivity;
        const longer = activity === "busy" && program.lastActivity === "idle" ? BUSY_MS : 0;
        if (isUsual || performance.now() >= Math.min(since + Math.max(this.#quietMs, longer), this.#deadline)) {
          program.lastActivity = activity;
          return stop;
        }
        await this.#change(WATCH_EVERY_MS);
      }
      if (program.reads !== reads || program.exit !== null) {
        stop = await this.#firstStop();
        // One that prompts again and again by itself will never stop.
        if (performance.now() >= since + Math.max(this.#quietMs, BUSY_MS)) break;
      }
    }
    return stop;
  }

  /** Gives a program that has ended its turn the quiet time to go on by itself, unless only input can wake it. */
  async linger(): Promise<void> {
    const program = this.#program;
    const end = Math.min(performance.now() + this.#quietMs, this.#deadline);
    while (program.exit === null && performance.now() < end) {
      const { reads } = program;
      const isDone = program.activity() === "idle" || program.waiting()?.doubtful === false;
      if (!isDone) await this.#change(WATCH_EVERY_MS);
      else if (await this.#isSilentSince(reads)) return;
    }
  }

  /** Lets the program go on until the quiet time after `since`, unless it comes to rest or to a pager before that. */
  async watchToEnd(since: number): Promise<"rest" | "pager" | "restless"> {
    const program = this.#program;
    const end = Math.min(since + this.#quietMs, this.#deadline);
    for (let pause = WATCH_EVERY_MS; ; pause = Math.min(2 * pause, PROVE_EVERY_MS)) {
      const { reads, exit } = program;
      const isOver = performance.now() >= end;
      const isAtPager = exit === null && program.waiting()?.wait === "pager";
      if (isAtPager && !isOver) return "pager";
      const isAtRest = !isAtPager && program.isAtRest();
      await drained();
      if (isAtRest && program.reads === reads) return "rest";
      if (isOver) return "restless";
      await this.#change(Math.max(0, Math.min(pause, end - performance.now())));
    }
  }

  get #quietMs(): number {
    return (this.#settings.quiet ?? DEFAULT_QUIET) * 1000;
  }

  async #isSilentSince(reads: number): Promise<boolean> {
    await drained();
    return this.#program.reads === reads && this.#program.exit === null;
  }

  async #firstStop(): Promise<Stop> {
    const program = this.#program;
    let quietSince = performance.now() + (program.reads === 0 ? START_UP_MS : 0);
    for (;;) {
      const { reads } = program;
      const now = performance.now();
      if (program.exit !== null) return "exit";
      if (now >= this.#deadline) {
        if (this.#allowTimeout) return "late";
        this.#reportLate();
      }
      const waiting = program.waiting();
      const due = quietSince + this.#silenceMs(waiting);
      // The keys for an endless pager would push the report out of the log's tail.
      if (this.#reported && waiting?.wait === "pager") await this.#change(this.#deadline - now);
      else if (now >= due) {
        if (await this.#isSilentSince(reads)) return waiting ?? "quiet";
      } else await this.#change(Math.min(due, this.#deadline) - now);
      if (program.reads !== reads) quietSince = performance.now();
    }
  }

  /** How long the program must have printed nothing before this counts as a stop. */
  #silenceMs(waiting: Waiting | undefined): number {
    const { patterns, quiet } = this.#settings;
    if (waiting && !waiting.doubtful) return 0;
    const mayGuess = waiting || !patterns.prompt || (this.#allowTimeout && quiet);
    return mayGuess ? this.#quietMs : Number.POSITIVE_INFINITY;
  }

  #change(withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(withinMs, LONGEST_TIMER_MS));
      this.#program.onChange = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** The timeout is the harness's to report, and it shows the end of stderr. So this writes there, and waits on. */
  #reportLate(): void {
    if (this.#reported) {
      this.#program.stop();
      throw new Error("The turn did not end in time.");
    }
    const { patterns } = this.#settings;
    const screen = this.#program.emulator.screen().join("\n").trimEnd();
    const tried = WAITS.flatMap((wait) => (patterns[wait] ? `"${wait}" ${patterns[wait]}` : []));
    const line = JSON.stringify(this.#program.capture.cursorLine().text.slice(-200));
    const reason = patterns.prompt
      ? `No new prompt has come. The cursor's line is ${line}, and the patterns are ${tried.join(", ")}.`
      : 'The program has not been quiet for long enough. Give it a "prompt" pattern, or lower "quiet".';
    console.error(`The screen:\n${screen.replace(/^/gm, "  ")}\n${reason}`);
    this.#reported = true;
    this.#deadline += ABANDONED_MS;
  }
}
