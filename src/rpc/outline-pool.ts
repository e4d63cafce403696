import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Outline } from "./outline.js";

/** Every bundle lies in dist/, beside the thread's. */
const THREAD = new URL("./outline-thread.js", import.meta.url);
/** Each thread has a heap of its own, so more would cost more memory than they save time. */
const MAX_THREADS = Math.min(3, availableParallelism());
/** A shorter reply is hashed sooner than a thread is started. */
const MIN_BYTES = 512 * 1024;

/** What each thread still owes, oldest first. */
const threads = new Map<Worker, ((outline: Outline | undefined) => void)[]>();

function startThread(): Worker {
  const thread = new Worker(THREAD, { execArgv: [] });
  threads.set(thread, []);
  thread.on("message", (outline: Outline | undefined) => threads.get(thread)?.shift()?.(outline));
  thread.on("error", () => {
    for (const settle of threads.get(thread) ?? []) settle(undefined);
    threads.delete(thread);
  });
  thread.unref();
  return thread;
}

export function isWorthOutlining(bytes: Buffer): boolean {
  return bytes.length >= MIN_BYTES && MAX_THREADS > 1 && bytes.subarray(0, 1024).includes('"views"');
}

/** Parses, checks and hashes a reply on another thread. Where it gives nothing, the caller reads the reply itself. */
export function outlineElsewhere(bytes: Buffer, framed: boolean): Promise<Outline | undefined> {
  const [idlest, owed = []] = [...threads].sort(([, a], [, b]) => a.length - b.length)[0] ?? [];
  const thread = idlest && (owed.length === 0 || threads.size >= MAX_THREADS) ? idlest : startThread();
  thread.postMessage({ bytes, framed });
  return new Promise((settle) => threads.get(thread)?.push(settle));
}
