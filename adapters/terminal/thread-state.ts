// Linux shows the system call that each thread is in.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/**
 * With no timeout, a thread is `reading` the terminal, `polling` for input, `passive` where it waits for another
 * process, or `parked` where it waits for another thread or a signal. `timed` polls with one, and `sleeping` is any other call.
 */
export type ThreadState = "reading" | "polling" | "passive" | "parked" | "timed" | "sleeping" | "running";
type Call = (args: bigint[], pid: string) => ThreadState;

const read: Call = ([fd], pid) =>
  /^\/dev\/(pts|tty)/.test(readlinkSync(`/proc/${pid}/fd/${fd}`)) ? "reading" : "passive";
const wait: Call = () => "passive";
/** These take their timeout at `index`: as milliseconds, negative for none, or as a pointer, null for none. */
const pollMs =
  (index: number): Call =>
  (args) =>
    BigInt.asIntN(32, args[index] ?? 0n) < 0n ? "polling" : "timed";
const pollPointer =
  (index: number): Call =>
  (args) =>
    args[index] ? "timed" : "polling";
/** FUTEX_WAIT and FUTEX_WAIT_BITSET. */
const FUTEX_WAITS = [0n, 9n];
const futex: Call = ([, operation = 0n, , timeout]) =>
  FUTEX_WAITS.includes(operation & 0x7fn) && !timeout ? "parked" : "sleeping";
const awaitSignal: Call = () => "parked";

/** Each call's number on x64 and on arm64. */
const CALLS: Record<string, { x64: number; arm64?: number; state: Call }> = {
  read: { x64: 0, arm64: 63, state: read },
  readv: { x64: 19, arm64: 65, state: read },
  poll: { x64: 7, state: pollMs(2) },
  ppoll: { x64: 271, arm64: 73, state: pollPointer(2) },
  select: { x64: 23, state: pollPointer(4) },
  pselect6: { x64: 270, arm64: 72, state: pollPointer(4) },
  epoll_wait: { x64: 232, state: pollMs(3) },
  epoll_pwait: { x64: 281, arm64: 22, state: pollMs(3) },
  epoll_pwait2: { x64: 441, arm64: 441, state: pollPointer(3) },
  wait4: { x64: 61, arm64: 260, state: wait },
  waitid: { x64: 247, arm64: 95, state: wait },
  futex: { x64: 202, arm64: 98, state: futex },
  pause: { x64: 34, state: awaitSignal },
  rt_sigsuspend: { x64: 130, arm64: 133, state: awaitSignal },
};

/** Node reads UTF-8 several times faster than any other encoding. */
export function procFile(path: string): string {
  return readFileSync(`/proc/${path}`, "utf8");
}

export function threadState(pid: string, thread: string): ThreadState {
  const [number, ...args] = procFile(`${pid}/task/${thread}/syscall`).trim().split(" ");
  if (number === "running") return "running";
  const call = Object.values(CALLS).find((entry) => entry[process.arch as "x64" | "arm64"] === Number(number));
  return call?.state(args.map(BigInt), pid) ?? "sleeping";
}

export function threadsOf(pid: string): string[] {
  return readdirSync(`/proc/${pid}/task`);
}

export function childrenOf(pid: string, threads = threadsOf(pid)): string[] {
  return threads.flatMap((thread) => procFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
}

export function statOf(pid: string): { isDead: boolean; session: string; started: number } {
  const stat = procFile(`${pid}/stat`);
  // The fields follow the command's name, which may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  // A process whose first thread has ended is called a zombie too.
  return { isDead: fields[0] === "Z" && fields[17] === "1", session: fields[3] ?? "", started: Number(fields[19]) };
}

function isShown(): boolean {
  try {
    for (const file of ["syscall", "children"]) readFileSync(`/proc/self/task/${process.pid}/${file}`);
    return true;
  } catch {
    return false;
  }
}

export const SHOWS_THREADS = process.platform === "linux" && ["x64", "arm64"].includes(process.arch) && isShown();
