import { LogTail } from "./log-tail.js";
import { type Ending, ProcessTree } from "./process-tree.js";

export interface Finished extends Ending {
  stdout: string;
  /** The end of all that it printed. */
  log: string;
}

export interface ProgramOptions {
  cwd: string;
  env?: Record<string, string>;
  signal: AbortSignal;
}

/** Runs a program to its end, with no input. A string goes to the shell. */
export async function runProgram(command: string | string[], { cwd, env, signal }: ProgramOptions): Promise<Finished> {
  signal.throwIfAborted();
  const tree = new ProcessTree(command, cwd, env);
  const [log, stdout] = [new LogTail(), [] as Buffer[]];
  const stop = (): Promise<void> => tree.kill();
  tree.child.stdin.end();
  tree.child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
  for (const stream of [tree.child.stdout, tree.child.stderr]) stream.on("data", (chunk: Buffer) => log.add(chunk));
  signal.addEventListener("abort", stop);
  const ending = await tree.ended;
  signal.removeEventListener("abort", stop);
  await stop();
  signal.throwIfAborted();
  return { ...ending, stdout: Buffer.concat(stdout).toString(), log: log.text };
}
