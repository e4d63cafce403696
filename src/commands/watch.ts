import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WatchedFiles } from "../history/watched-files.js";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import { listSome } from "../model/words.js";
import type { SessionOptions } from "../play/session.js";
import type { CheckOptions } from "./run.js";

/** An editor saves in several writes, and the watcher passes over one that follows another within 50 ms. */
const SETTLE_MS = 60;
/** A file that git does not track, and that changes during so many runs in a row, is written by those runs. */
const RUNS_TO_BE_OUTPUT = 3;

export interface WatchOptions extends CheckOptions {
  signal: AbortSignal;
  report?: string[];
}

/** What a run is given: the signal that ends it when it is overtaken, and the scenarios to play first. */
export type WatchedRun = (own: Pick<SessionOptions, "first"> & { signal: AbortSignal }) => Promise<Report>;

/** Runs again at each change, until the signal ends it. */
export async function watchAndRun(options: WatchOptions, runOnce: WatchedRun): Promise<never> {
  const { signal, report = [], trace, screenshots } = options;
  const note = (text: string): void => options.onProgress?.({ kind: "note", text });
  const [changed, timesDuringRun, first] = [new Set<string>(), new Map<string, number>(), new Set<string>()];
  let [current, isRunning, failure] = [new AbortController(), false, undefined as unknown];
  let settling: NodeJS.Timeout | undefined;
  let wake = (): void => {};

  const settle = (): void => {
    const paths = files.notIgnored([...changed]);
    changed.clear();
    const tracked = isRunning && paths.length > 0 ? files.tracked(paths) : [];
    const sources = paths.filter((path) => {
      const times = isRunning && !tracked.includes(path) ? (timesDuringRun.get(path) ?? 0) + 1 : 0;
      timesDuringRun.set(path, times);
      if (times === RUNS_TO_BE_OUTPUT)
        note(
          `${relative(".", path)} changes in every run, so while one goes on it is passed over. Have git ignore it.`,
        );
      return times < RUNS_TO_BE_OUTPUT;
    });
    if (sources.length === 0 || current.signal.aborted) return;
    note(
      `Changed: ${listSome(
        sources.map((path) => relative(".", path)),
        3,
      )}${isRunning ? ". The run so far is dropped." : ""}`,
    );
    current.abort();
    wake();
  };
  const files = new WatchedFiles(
    options.suite,
    [options.engine ?? []].flat(),
    [...report, trace ?? [], screenshots ?? []].flat(),
    (path) => {
      changed.add(path);
      clearTimeout(settling);
      settling = setTimeout(settle, SETTLE_MS);
    },
  );
  const stop = (reason: unknown): void => {
    failure = reason;
    current.abort(reason);
    wake();
  };
  signal.addEventListener("abort", () => stop(signal.reason));

  try {
    await files.ready(stop);
    while (!failure) {
      [current, isRunning] = [new AbortController(), true];
      try {
        const { scenarios } = await runOnce({ signal: current.signal, first });
        for (const { id } of scenarios) first.delete(id);
        for (const { id, status } of scenarios) if (status === "fail") first.add(id);
      } catch (error) {
        // A broken build, or a file that is half saved, is mended by a later change.
        if (
          !current.signal.aborted &&
          !(error instanceof HarnessError || (error instanceof Error && "syscall" in error))
        )
          throw error;
        if (!current.signal.aborted) (error as Error).message.split("\n").forEach(note);
      }
      // What the run itself wrote at its very end is still on its way.
      if (!current.signal.aborted) await sleep(2 * SETTLE_MS);
      isRunning = false;
      if (current.signal.aborted) continue;
      note("Waiting for a change. Ctrl-C stops.");
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    throw failure;
  } finally {
    clearTimeout(settling);
    await files.close();
  }
}
