import type { EngineSpec } from "../model/engine-spec.js";
import { cannotStart } from "../rpc/engine-client.js";
import { LogTail } from "../transport/log-tail.js";
import { ProcessTree } from "../transport/process-tree.js";

function startBuild(spec: EngineSpec, build: string | string[]): ProcessTree {
  try {
    return new ProcessTree(build, spec.cwd, spec.env);
  } catch (error) {
    throw cannotStart(spec, `its "build" in harness.json did not start: ${(error as Error).message}.`);
  }
}

/** Runs the engine's `build`. Its output is shown only when it fails. */
export async function buildEngine(spec: EngineSpec, signal: AbortSignal): Promise<void> {
  if (spec.build === undefined) return;
  const tree = startBuild(spec, spec.build);
  const log = new LogTail();
  const stop = (): Promise<void> => tree.kill();
  tree.child.stdin.end();
  for (const stream of [tree.child.stdout, tree.child.stderr]) stream.on("data", (chunk: Buffer) => log.add(chunk));
  signal.addEventListener("abort", stop);
  const { clean, how } = await tree.ended;
  signal.removeEventListener("abort", stop);
  await stop();
  signal.throwIfAborted();
  if (!clean) throw cannotStart(spec, `its build, \`${[spec.build].flat().join(" ")}\`, ${how}.`, log.text);
}
