// Proves that a program can print nothing more until it is sent keys. Any doubt is a no.
import { readdirSync, readlinkSync, statSync } from "node:fs";
import { type Pty, readsTimeOut } from "./platform.js";
import {
  childrenOf,
  procFile,
  SHOWS_THREADS,
  statOf,
  type ThreadState,
  threadState,
  threadsOf,
} from "./thread-state.js";

const RESTING: ThreadState[] = ["reading", "polling", "passive", "parked"];
const SIGALRM_BIT = 1n << 13n;

function withDescendants(pid: string): string[] {
  return statOf(pid).isDead ? [] : [pid, ...childrenOf(pid).flatMap(withDescendants)];
}

/** A process that has lost its parent still has the keeper's session, or the mark in its environment. */
function processesStartedBy(keeper: string, mark: string): string[] {
  const since = statOf(keeper).started;
  return readdirSync("/proc").filter((pid) => {
    if (!Number(pid) || pid === keeper) return false;
    try {
      const { session, started } = statOf(pid);
      return session === keeper || (started >= since && procFile(`${pid}/environ`).includes(`${mark}\0`));
    } catch {
      return false;
    }
  });
}

/** Linux does not show whether `alarm` has been called, so a handler for it counts. */
function mayHaveTimer(pid: string): boolean {
  const caught = /^SigCgt:\s*(\w+)/m.exec(procFile(`${pid}/status`))?.[1];
  return (BigInt(`0x${caught}`) & SIGALRM_BIT) !== 0n || procFile(`${pid}/timers`) !== "";
}

/** Whether it has a file open that the clock, or a process that is not the program's, can make readable. */
function listensOutside(pid: string): boolean {
  return readdirSync(`/proc/${pid}/fd`).some((fd) => {
    const path = `/proc/${pid}/fd/${fd}`;
    const target = readlinkSync(path);
    return target.startsWith("/") ? statSync(path).isFIFO() : !/^pipe:|\[(eventpoll|eventfd)]$/.test(target);
  });
}

/** The states of all threads, unless something in these processes can wake by itself. */
function restingStates(pids: string[]): ThreadState[] | undefined {
  const all: ThreadState[] = [];
  for (const pid of pids) {
    const states = threadsOf(pid).map((thread) => threadState(pid, thread));
    if (!states.every((state) => RESTING.includes(state)) || mayHaveTimer(pid)) return undefined;
    if ((states.includes("polling") || states.includes("passive")) && listensOutside(pid)) return undefined;
    all.push(...states);
  }
  return all;
}

/** It changes whenever a thread starts, ends or has run. */
function switchCounts(pids: string[]): string {
  const counts = (pid: string, thread: string) => procFile(`${pid}/task/${thread}/status`).match(/ctxt_switches:.*/g);
  return JSON.stringify(pids.map((pid) => threadsOf(pid).map((thread) => [thread, counts(pid, thread)])));
}

/** `pty` is the keeper's, and `mark` is a `NAME=value` in the environment of all that it has started. */
export function isAtRest(pty: Pty, mark: string, hasExited: boolean): boolean {
  if (!SHOWS_THREADS) return false;
  const keeper = String(pty.pid);
  try {
    const tree = childrenOf(keeper).flatMap(withDescendants);
    // This spares most programs that are not at rest the search of all processes.
    if (!restingStates(tree)) return false;
    const pids = [...new Set([...tree, ...processesStartedBy(keeper, mark).flatMap(withDescendants)])];
    // Threads are seen one at a time, and one could wake another and be asleep again before it is seen.
    const counts = switchCounts(pids);
    const states = restingStates(pids);
    if (!states || !restingStates(pids) || switchCounts(pids) !== counts) return false;
    if (!pids.every((pid) => withDescendants(pid).every((descendant) => pids.includes(descendant)))) return false;
    return states.includes("reading") ? !readsTimeOut(pty) : hasExited || states.includes("polling");
  } catch {
    // A process belongs to another user, or has just ended.
    return false;
  }
}
