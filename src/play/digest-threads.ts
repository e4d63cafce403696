import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { MatchedPatterns } from "../compare/apply-rules.js";
import type { ChannelRule } from "../model/channel-rules.js";
import { HarnessError } from "../model/harness-error.js";
import type { Digests } from "../model/observation.js";
import type { PathPattern } from "../model/path-pattern.js";
import type { LazyCheckpoint } from "../rpc/engine-client.js";
import type { Viewing } from "./viewing.js";

/** Every bundle lies in dist/, beside the thread's. */
const THREAD = new URL("./digest-thread.js", import.meta.url);
/** Each thread has a heap of its own, so more would cost more memory than they save time. */
const MAX_THREADS = Math.min(3, availableParallelism());
/** A shorter reply is hashed sooner than a thread is started. A longer one would be in memory too many times over. */
const [MIN_BYTES, MAX_BYTES_TO_COPY] = [512 * 1024, 32 * 1024 * 1024];

export type WrittenPattern = Pick<PathPattern, "text" | "name">;

export interface ThreadRequest {
  bytes: Uint8Array;
  rules: Map<
    string,
    Pick<ChannelRule, "stream" | "words"> & Record<"ignore" | "presence" | "tolerance", WrittenPattern[]>
  >;
}

/** Nothing, where the reply is faulty or more than its digests will be needed. */
export type ThreadAnswer = { digests: Digests; matched: MatchedPatterns } | undefined;

/** What each thread still owes, oldest first. */
const threads = new Map<Worker, ((answer: ThreadAnswer | Promise<never>) => void)[]>();

function startThread(): Worker {
  const thread = new Worker(THREAD, { execArgv: [] });
  threads.set(thread, []);
  thread.on("message", (answer: ThreadAnswer) => {
    threads.get(thread)?.shift()?.(answer);
    if (threads.get(thread)?.length === 0) thread.unref();
  });
  thread.on("error", (error) => {
    const broken = new HarnessError(
      `The thread that hashes large views failed: ${error.message}. If a file is missing, install engine-harness again.`,
    );
    for (const settle of threads.get(thread) ?? []) settle(Promise.reject(broken));
    threads.delete(thread);
  });
  return thread;
}

export function isWorthAThread({ length }: LazyCheckpoint): boolean {
  return length >= MIN_BYTES && length <= MAX_BYTES_TO_COPY && MAX_THREADS > 1;
}

/** The digests of a reply's views, from another thread. Where it gives none, the caller reads the reply itself. */
export async function digestsFromThread(bytes: Buffer, { rules, matched }: Viewing): Promise<Digests | undefined> {
  const [idlest, owed = []] = [...threads].sort(([, a], [, b]) => a.length - b.length)[0] ?? [];
  const thread = idlest && (owed.length === 0 || threads.size >= MAX_THREADS) ? idlest : startThread();
  const request: ThreadRequest = { bytes, rules: new Map() };
  for (const [channel, { stream, words, ignore, presence, tolerance }] of rules) {
    const untried = tolerance.map(({ path }) => path).filter(({ name }) => !matched.has(name));
    request.rules.set(channel, { stream, words, ignore, presence, tolerance: untried });
  }
  thread.ref();
  thread.postMessage(request);
  const answer = await new Promise<ThreadAnswer>((settle) => threads.get(thread)?.push(settle));
  for (const name of answer?.matched ?? []) matched.add(name);
  return answer?.digests;
}
