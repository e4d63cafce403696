// A prompt does not prove that a program has finished its turn. Linux shows the system call that each thread is in.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** `idle`: only input can wake it. `timed`: it waits for input or for a timer. `busy`: it runs, or sleeps. */
export type Activity = "idle" | "timed" | "busy";
/** `passive`: it waits for another process, whose activity is what counts. */
type State = Activity | "passive" | "running" | "reading";
type Call = (args: bigint[], pid: string) => State;

const read: Call = ([fd], pid) =>
  /^\/dev\/(pts|tty)/.test(readlinkSync(`/proc/${pid}/fd/${fd}`)) ? "reading" : "passive";
const wait: Call = () => "passive";
/** These take their timeout at `index`: as milliseconds, negative for none, or as a pointer, null for none. */
const pollMs =
  (index: number): Call =>
  (args) =>
    BigInt.asIntN(32, args[index] ?? 0n) < 0n ? "idle" : "timed";
const pollPointer =
  (index: number): Call =>
  (args) =>
    args[index] ? "timed" : "idle";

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
};

function threadState(pid: string, thread: string, arch: "x64" | "arm64"): State {
  const [number, ...args] = readFileSync(`/proc/${pid}/task/${thread}/syscall`, "latin1").trim().split(" ");
  if (number === "running") return "running";
  const call = Object.values(CALLS).find((entry) => entry[arch] === Number(number));
  return call?.state(args.map(BigInt), pid) ?? "busy";
}

/** One state for the process, and one for each of its descendants. */
function treeStates(pid: string, arch: "x64" | "arm64"): State[] {
  const threads = readdirSync(`/proc/${pid}/task`);
  const states = threads.map((thread) => threadState(pid, thread, arch));
  const children = threads.flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "latin1").match(/\d+/g) ?? [],
  );
  // A runtime's own threads sleep and poll for ever, so unless one runs or reads the terminal, the main thread decides.
  const main = states[threads.indexOf(pid)] ?? "busy";
  const own = states.includes("running") ? "busy" : states.includes("reading") ? "idle" : main;
  return [own, ...children.flatMap((child) => treeStates(child, arch))];
}

function isShown(): boolean {
  try {
    for (const file of ["syscall", "children"]) readFileSync(`/proc/self/task/${process.pid}/${file}`);
    return true;
  } catch {
    return false;
  }
}

const SHOWN = process.platform === "linux" && isShown();

/** What a process and its descendants are doing. Where the system does not say, they may have a timer. */
export function activityOf(pid: number): Activity {
  const { arch } = process;
  if (!SHOWN || (arch !== "x64" && arch !== "arm64")) return "timed";
  try {
    const states = treeStates(String(pid), arch);
    return (["busy", "timed", "idle"] as const).find((state) => states.includes(state)) ?? "busy";
  } catch (error) {
    // Either it belongs to another user, or it has just ended.
    return ["EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "") ? "timed" : "busy";
  }
}
