// A prompt does not prove that a program has finished its turn. This is the quick guess that each turn can afford.
import { childrenOf, SHOWS_THREADS, statOf, type ThreadState, threadState, threadsOf } from "./thread-state.js";

/** `idle`: it waits for input. `timed`: it waits for input or for a timer. `busy`: it runs, or sleeps. */
export type Activity = "idle" | "timed" | "busy";

/** Where a process waits for another, that one's activity is what counts. */
const ACTIVITIES: Record<ThreadState, Activity | undefined> = {
  reading: "idle",
  polling: "idle",
  passive: undefined,
  timed: "timed",
  parked: "busy",
  sleeping: "busy",
  running: "busy",
};

/** One for the process, and one for each of its descendants. */
function treeActivities(pid: string): (Activity | undefined)[] {
  const threads = threadsOf(pid);
  const states = threads.map((thread) => threadState(pid, thread));
  // A runtime's own threads sleep and poll for ever, so unless one runs or reads the terminal, the main thread decides.
  const main = states[threads.indexOf(pid)] ?? "sleeping";
  if (main === "sleeping" && statOf(pid).isDead) return [];
  const own = states.includes("running") ? "busy" : states.includes("reading") ? "idle" : ACTIVITIES[main];
  return [own, ...childrenOf(pid, threads).flatMap(treeActivities)];
}

/** What a process and its descendants are doing. Where the system does not say, they may have a timer. */
export function activityOf(pid: number): Activity {
  if (!SHOWS_THREADS) return "timed";
  try {
    const activities = treeActivities(String(pid));
    return (["busy", "timed", "idle"] as const).find((activity) => activities.includes(activity)) ?? "busy";
  } catch (error) {
    // Either it belongs to another user, or it has just ended.
    return ["EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "") ? "timed" : "busy";
  }
}
