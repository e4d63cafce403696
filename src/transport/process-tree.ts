import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import { killTree, killTreeNow, spawnTree } from "./platform.js";

/** How long output may still arrive after an exit, when a descendant holds the pipes open. */
const LAST_OUTPUT_MS = 250;

export interface Ending {
  /** Such as "exited with code 3". */
  how: string;
  clean: boolean;
  /** Set where the program never started. */
  spawnError?: NodeJS.ErrnoException;
}

export function endingOf(code: number | null, signal: NodeJS.Signals | null): Ending {
  return { how: signal ? `was killed by ${signal}` : `exited with code ${code}`, clean: code === 0 };
}

/** A program with its descendants and its scratch folder. None of them outlives the harness. */
export class ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  /** Settles once the program has ended and its output has been read. */
  readonly ended: Promise<Ending>;
  readonly #scratch = mkdtempSync(join(tmpdir(), "harness-"));
  readonly #marker = `HARNESS_SCRATCH=${this.#scratch}`;
  readonly #forget: () => void;
  #killed: Promise<void> | undefined;

  constructor(command: string | string[], cwd: string, env: Record<string, string> = {}) {
    this.#forget = onExit(() => {
      if (this.child) killTreeNow(this.child, this.#marker);
      this.#removeScratch();
    });
    // A kit connects whenever it finds these, so only a transport that listens may set them.
    const { HARNESS_CONNECT: _address, HARNESS_TOKEN: _token, ...inherited } = process.env;
    const options = { cwd, env: { ...inherited, ...env, HARNESS_SCRATCH: this.#scratch } };
    const child = spawnTree(command, options) as ChildProcessWithoutNullStreams;
    this.child = child;
    // Writing to a dead engine fails; its exit is what gets reported.
    child.stdin.on("error", () => {});
    const closed = new Promise((resolve) => child.on("close", resolve));
    this.ended = new Promise((resolve) => {
      child.on("error", (spawnError) => resolve({ how: "did not start", clean: false, spawnError }));
      child.on("exit", async (code, signal) => {
        await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
        // A timer can fire before waiting output is read, when the harness has been busy.
        setImmediate(resolve, endingOf(code, signal));
      });
    });
  }

  #removeScratch(): void {
    try {
      rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
    } catch {
      // A leftover temporary folder is no reason to lose a verdict.
    }
  }

  kill(): Promise<void> {
    this.#killed ??= (async () => {
      await killTree(this.child, this.#marker);
      await this.ended;
      for (const stream of this.child.stdio) stream?.destroy();
      this.#removeScratch();
      this.#forget();
    })();
    return this.#killed;
  }
}
