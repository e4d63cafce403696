import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WatchedFiles } from "../history/watched-files.js";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import { sumOf, type TallyPart, unchecked, unclaimed } from "../model/tally.js";
import { listSome } from "../model/words.js";
import type { SessionOptions } from "../play/session.js";
import type { CheckOptions } from "./run.js";

/** An editor saves in several writes, and the watcher passes over one that follows another within 50 ms. */
const SETTLE_MS = 60;
/** A file that git does not track, and that changes during so many runs in a row, no longer ends a run. */
const RUNS_TO_FINISH = 3;
/** If it changes during so many, it is taken to be written by them, unless it looks like a source. */
const RUNS_TO_BE_OUTPUT = 5;

export interface WatchOptions extends CheckOptions {
  signal: AbortSignal;
  report?: string[];
}

/** What a run is given: the signal that ends it when it is overtaken, and the scenarios to play first. */
export type WatchedRun = (own: Pick<SessionOptions, "first" | "lastGaps"> & { signal: AbortSignal }) => Promise<Report>;

/** Runs again at each change, until the signal ends it. */
export async function watchAndRun(options: WatchOptions, runOnce: WatchedRun): Promise<never> {
  const { signal, report = [], trace, screenshots } = options;
  const note = (text: string): void => options.onProgress?.({ kind: "note", text });
  const [changed, timesDuringRun, first] = [new Set<string>(), new Map<string, number>(), new Set<string>()];
  let [current, isRunning, failure] = [new AbortController(), false, undefined as unknown];
  let settling: NodeJS.Timeout | undefined;
  let wake = (): void => {};

  /** The files that have changed during this run, and those of them that did not end it. */
  const [duringRun, passedOver] = [new Set<string>(), new Set<string>()];
  const timesOf = (path: string): number => timesDuringRun.get(path) ?? 0;
  const isOutput = (path: string): boolean => timesOf(path) >= RUNS_TO_BE_OUTPUT && !files.mayBeSource(path);
  const lastGaps = (): TallyPart => {
    settle();
    const gapOf = (path: string): TallyPart =>
      isOutput(path)
        ? unclaimed(
            `${relative(".", path)}, which changes in every run and is taken for its output. Have git ignore it`,
          )
        : unchecked(
            1,
            `${relative(".", path)}, which changed while this run went on. If runs write it, have git ignore it`,
          );
    return sumOf([
      ...[...passedOver].map(gapOf),
      unclaimed("a change to a file that git ignores: --watch does not see one"),
    ]);
  };

  const settle = (): void => {
    const paths = files.notIgnored([...changed]);
    changed.clear();
    const tracked = isRunning && paths.length > 0 ? files.tracked(paths) : [];
    for (const path of isRunning ? paths.filter((one) => !tracked.includes(one) && !duringRun.has(one)) : []) {
      duringRun.add(path);
      timesDuringRun.set(path, timesOf(path) + 1);
      if (timesOf(path) >= RUNS_TO_FINISH) passedOver.add(path);
    }
    const sources = paths.filter((path) => !isRunning || !passedOver.has(path));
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
      duringRun.clear();
      passedOver.clear();
      try {
        const { scenarios } = await runOnce({ signal: current.signal, first, lastGaps });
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
      for (const path of timesDuringRun.keys()) if (!duringRun.has(path)) timesDuringRun.delete(path);
      // A save that came too late for this run gets one of its own. What runs keep writing would never let them end.
      if ([...passedOver].some((path) => timesOf(path) < (files.mayBeSource(path) ? 2 : 1) * RUNS_TO_BE_OUTPUT))
        continue;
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
