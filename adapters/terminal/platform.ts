// The pseudo-terminal, and all that differs between Linux, macOS and Windows.
import { type ChildProcess, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, closeSync, constants, openSync, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { killTreeNow } from "../../src/transport/platform.js";

const WINDOWS = process.platform === "win32";

/** The number of the escape sequence (an OSC) that follows the program's last output, with its exit code. */
export const EXIT_SEQUENCE = 73110;

/**
 * node-pty drops what is unread when its child exits. So its child is this script, which reports the exit in band
 * and then stays. The command is in "$@", which the shell does not interpret. The trap lets the script survive a
 * Ctrl-C, and its own stderr is closed so that it cannot add "Segmentation fault" to the text.
 */
const KEEPER = `trap : INT QUIT; exec 3>&2 2>/dev/null; (exec "$@" 2>&3 3>&-); printf '\\033]${EXIT_SEQUENCE};%d\\007' $?; kill -STOP $$`;

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  columns: number;
  rows: number;
}

export interface Pty {
  readonly pid: number;
  /** The path of the program's end. Windows has none. */
  readonly ptsName?: string;
  onData(listener: (data: string) => void): void;
  onExit(listener: (ending: { exitCode: number; signal?: number }) => void): void;
  write(data: string): void;
}

/** Declared here, since node-pty and its types may not be installed. */
export interface PtyLibrary {
  spawn(program: string, args: string[], options: object): Pty;
}

export async function loadPty(): Promise<PtyLibrary> {
  const library = "node-pty";
  try {
    return await import(library);
  } catch (error) {
    throw new Error(
      `A "terminal" engine needs the optional package node-pty, which did not load: ${(error as Error).message.split("\n")[0]}\n` +
        "Run `npm install --include=optional` where engine-harness is installed. The one-file executable cannot load it.",
    );
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** node-pty cannot tell a program that did not start from one that failed, so this looks first. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ""): string {
  const isBare = basename(name) === name;
  const endings = WINDOWS ? [".com", ".exe", ""] : [""];
  const files = (isBare ? searchPath.split(delimiter) : ["."])
    .flatMap((folder) => endings.map((ending) => resolve(folder, name + ending)))
    .filter((path) => isFile(path));
  const program = files.find(isExecutable);
  if (program) return program;
  if (files[0])
    throw new Error(`The program ${files[0]} is not executable. Make it so, or name its interpreter first.`);
  const where = isBare ? "on PATH" : `at ${resolve(name)}`;
  throw new Error(`The program "${name}" was not found ${where}. Install or build it, or correct "command".`);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** What `stty -a` says of the terminal, or nothing. */
function modesOf(ptsName: string): string {
  const terminal = openSync(ptsName, constants.O_RDONLY | constants.O_NOCTTY);
  try {
    const options = { env: { ...process.env, LC_ALL: "C" }, encoding: "utf8" } as const;
    return spawnSync("stty", ["-a"], { ...options, stdio: [terminal, "pipe", "ignore"] }).stdout ?? "";
  } finally {
    closeSync(terminal);
  }
}

/** Whether the terminal gathers a line before the program sees it. If `stty` cannot say, it is taken to. */
export function editsLines({ ptsName }: Pty): boolean {
  return ptsName !== undefined && !/-icanon\b/.test(modesOf(ptsName));
}

/** Whether a read of the terminal gives up by itself after a time. If `stty` cannot say, it is taken to. */
export function readsTimeOut({ ptsName }: Pty): boolean {
  return ptsName === undefined || !/\sicanon\b|\bmin = [1-9]/.test(modesOf(ptsName));
}

/** Starts a program in a terminal of its own. `kill` ends it and its descendants, whose environment has `mark`. */
export function openPty(library: PtyLibrary, launch: Launch): { pty: Pty; mark: string; kill(): void } {
  const { program, args, cwd, env, columns, rows } = launch;
  const id = randomUUID();
  const options = { cwd, env: { ...env, HARNESS_TERMINAL: id }, cols: columns, rows };
  const pty = WINDOWS
    ? library.spawn(program, args, options)
    : library.spawn("/bin/sh", ["-c", KEEPER, "sh", program, ...args], options);
  const mark = `HARNESS_TERMINAL=${id}`;
  // A pty has the `pid` and `kill` of a child process, and heads its own group.
  return { pty, mark, kill: () => killTreeNow(pty as unknown as ChildProcess, mark) };
}
