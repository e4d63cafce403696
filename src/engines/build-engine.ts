import { writeFileSync } from "node:fs";
import type { EngineSpec } from "../model/engine-spec.js";
import { cannotStart } from "../rpc/engine-client.js";
import { runProgram } from "../transport/run-program.js";

/** Runs the engine's `build`. Its output is shown only when it fails. */
export async function buildEngine(spec: EngineSpec, signal: AbortSignal): Promise<void> {
  if (spec.build === undefined) return;
  const { clean, how, log } = await runProgram(spec.build, { ...spec, signal }).catch((error: Error) => {
    signal.throwIfAborted();
    throw cannotStart(spec, `its "build" in harness.json did not start: ${error.message}.`);
  });
  if (!clean) throw cannotStart(spec, `its build, \`${[spec.build].flat().join(" ")}\`, ${how}.`, log);
  if (spec.revision) writeFileSync(spec.revision.builtMark, "");
}
