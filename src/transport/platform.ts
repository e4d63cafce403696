// All that differs between Linux, macOS and Windows.
import { type ChildProcess, type SpawnOptions, spawn as spawnPlainly } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import spawn from "cross-spawn";
import { onExit } from "signal-exit";
import treeKill from "tree-kill";

const WINDOWS = process.platform === "win32";
const LINUX = process.platform === "linux";

/** The name to write. `spawnProgram` finds what Windows calls it. */
export const PYTHON = "python3";

/** Where checkouts are kept from one run to the next. */
export function cacheFolder(): string {
  const { HARNESS_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const usual = process.platform === "darwin" ? join(homedir(), "Library", "Caches") : join(homedir(), ".cache");
  return HARNESS_CACHE || join((WINDOWS ? LOCALAPPDATA : XDG_CACHE_HOME) || usual, "engine-harness");
}

/** Whether a debugger can be made to stop its program, as by Ctrl-C. On Windows that signal would end it. */
export const CAN_INTERRUPT = !WINDOWS;

/** The file of a program that is named without its extension. */
export function programFile(path: string): string {
  return WINDOWS && !/\.exe$/i.test(path) ? `${path}.exe` : path;
}

/** Windows finds a program by cross-spawn's rules, which only this private function of it tells. */
function isFound(program: string, options: SpawnOptions): boolean {
  const parser = spawn as unknown as { _parse(program: string, args: [], options: SpawnOptions): { file?: string } };
  return parser._parse(program, [], options).file !== undefined;
}

const pythonByPath = new Map<string, string>();

/**
 * What Windows calls Python 3. `python` is first, as a virtual environment has no `python3`. Each is tried, as
 * either of those may be a stub that only points to the Microsoft Store.
 */
function windowsPython({ cwd, env = process.env }: SpawnOptions): string {
  const key = JSON.stringify([cwd, env.PATH, env.Path]);
  const works = (name: string): boolean =>
    isFound(name, { cwd, env }) &&
    spawn.sync(name, ["--version"], { cwd, env, windowsHide: true }).stdout?.includes("Python 3");
  const name = pythonByPath.get(key) ?? ["python", "python3", "py"].find(works) ?? PYTHON;
  pythonByPath.set(key, name);
  return name;
}

/** Starts a program with no shell between, but for a batch file, which needs one. */
export function spawnProgram([written = "", ...args]: readonly string[], options: SpawnOptions): ChildProcess {
  const program = WINDOWS && written === PYTHON ? windowsPython(options) : written;
  // cross-spawn hands a missing program to cmd, and guesses from the exit code. Node says ENOENT.
  return WINDOWS && isFound(program, options) ? spawn(program, args, options) : spawnPlainly(program, args, options);
}

/** Starts a program as the head of its own process group. A string goes to the shell. */
export function spawnTree(command: string | string[], options: SpawnOptions): ChildProcess {
  const asTree = { ...options, detached: !WINDOWS, windowsHide: true };
  // cross-spawn would take a shell's exit code 1 for a missing program.
  return typeof command === "string"
    ? spawnPlainly(command, { ...asTree, shell: true })
    : spawnProgram(command, asTree);
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}

/** A descendant that has left both the group and its parent still carries the environment that it was given. */
function processesMarked(variable: string): number[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => {
      try {
        return pid > 0 && readFileSync(`/proc/${pid}/environ`).includes(`${variable}\0`);
      } catch {
        return false;
      }
    });
}

/** What can be done without waiting, as the harness exits. `marker` is a `NAME=value` that only this tree has. */
export function killTreeNow(child: ChildProcess, marker: string): void {
  if (child.pid === undefined) return;
  if (!WINDOWS) kill(-child.pid);
  else if (child.exitCode === null && child.signalCode === null) {
    // Windows ends only the harness's own children with it, and behind a batch file that is cmd, not the engine.
    spawn.sync("taskkill", ["/pid", String(child.pid), "/T", "/F"], { stdio: "ignore", windowsHide: true });
    child.kill();
  }
  if (LINUX) processesMarked(marker).forEach(kill);
}

export async function killTree(child: ChildProcess, marker: string): Promise<void> {
  const { pid, exitCode, signalCode } = child;
  if (!LINUX && pid !== undefined && exitCode === null && signalCode === null) {
    await new Promise((done) => treeKill(pid, "SIGKILL", done));
  }
  if (WINDOWS) child.kill();
  else killTreeNow(child, marker);
}

export interface ForeignLocale {
  name: string;
  installed: boolean;
  /** Where the C library finds one that was built for the purpose. */
  env?: Record<string, string>;
  /** Why none can be had, where installing one would not help. */
  lack?: string;
}

/** glibc can compile a locale into any folder, where its sources are installed. */
function builtLocale(prefix: string): ForeignLocale | undefined {
  const [name, folder] = [`${prefix}.UTF-8`, mkdtempSync(join(tmpdir(), "harness-"))];
  onExit(() => rmSync(folder, { recursive: true, force: true }));
  const { status } = spawn.sync("localedef", ["-i", prefix, "-f", "UTF-8", join(folder, name)]);
  return status === 0 ? { name, installed: true, env: { LOCPATH: folder } } : undefined;
}

/** A locale with a decimal comma that is not the user's, and whether it can be had. */
export function foreignLocale(): ForeignLocale {
  const own = Intl.DateTimeFormat().resolvedOptions().locale.slice(0, 2);
  if (WINDOWS) return { name: "tr_TR.UTF-8", installed: false, lack: "Windows takes no locale from the environment" };
  const installed = String(spawn.sync("locale", ["-a"]).stdout).split("\n");
  const wanted = ["tr_TR", "de_DE", "fr_FR"].filter((name) => !name.startsWith(own));
  const name = wanted.flatMap((prefix) =>
    installed.filter((locale) => locale.startsWith(`${prefix}.`) && /utf-?8/i.test(locale)),
  )[0];
  if (name !== undefined) return { name, installed: true };
  return (LINUX && builtLocale(wanted[0] as string)) || { name: `${wanted[0]}.UTF-8`, installed: false };
}

/** A word as the user's shell must be given it. */
export function shellWord(word: string): string {
  if (/^[\w./:=@+-]+$/.test(word)) return word;
  if (!WINDOWS) return `'${word.replaceAll("'", "'\\''")}'`;
  // Backslashes before a quote, the closing one too, count only in pairs. cmd keeps track of "", and not of \".
  return `"${word.replace(/(\\*)("|$)/g, (_, slashes, quote) => slashes + slashes + quote + quote)}"`;
}

async function listen(address: string): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(address), "listening");
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return undefined;
    throw error;
  }
}

/**
 * Claims a name on this machine until it is closed, or gives nothing when another process holds it. A listening
 * socket ends with its process, however that dies, so unlike a lock file it is never stale.
 */
export async function claim(name: string): Promise<{ close(): void } | undefined> {
  if (LINUX || WINDOWS) return listen(LINUX ? `\0${name}` : `\\\\.\\pipe\\${name}`);
  const path = join(tmpdir(), `${name}.sock`);
  const probe = connect(path);
  const held = await once(probe, "connect").then(Boolean, () => false);
  probe.destroy();
  if (held) return undefined;
  rmSync(path, { force: true });
  return listen(path);
}

/** How to run a program that comes with Clang. Apple keeps those off PATH. */
export const compilerTool = (name: string): string[] => (process.platform === "darwin" ? ["xcrun", name] : [name]);
