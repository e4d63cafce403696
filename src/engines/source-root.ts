import type { EngineSpec } from "../model/engine-spec.js";
import { cannotStart } from "../rpc/engine-client.js";
import { runProgram } from "../transport/run-program.js";

/** The engine with the `root` of its sources, where its adapter knows that and harness.json does not say. */
export async function withSourceRoot(spec: EngineSpec, signal: AbortSignal): Promise<EngineSpec> {
  const { rootCommand, coverage } = spec;
  if (!rootCommand || !coverage || coverage.root !== undefined) return spec;
  const { clean, how, stdout, log } = await runProgram(rootCommand, { ...spec, signal });
  if (!clean) throw cannotStart(spec, `asked where its sources are, it ${how}.`, log);
  return { ...spec, coverage: { ...coverage, root: stdout.trim() || undefined } };
}
