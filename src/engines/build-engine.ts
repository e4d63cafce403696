import type { EngineSpec } from "../model/engine-spec.js";
import { howToInstall } from "../model/hosts.js";
import { cannotStart } from "../rpc/engine-client.js";
import { runProgram } from "../transport/run-program.js";
import { buildOnce } from "./checkouts.js";

/** As sh, bash and cmd word it. */
const MISSING_IN_SHELL = /([\w.]{1,40})(?:: (?:command )?not found|' is not recognized)/;

async function runBuild(spec: EngineSpec, build: string | string[], signal: AbortSignal): Promise<void> {
  const { clean, how, log, spawnError } = await runProgram(build, {
    ...spec,
    env: { ...spec.env, ...spec.buildEnv },
    signal,
  }).catch((error: Error) => {
    signal.throwIfAborted();
    throw cannotStart(spec, `its "build" in harness.json did not start: ${error.message}.`);
  });
  if (clean) return;
  const missing = spawnError ? build[0] : MISSING_IN_SHELL.exec(log)?.[1];
  throw cannotStart(spec, `its build, \`${[build].flat().join(" ")}\`, ${how}.${howToInstall(missing)}`, log);
}

/** Runs the engine's `build`. Its output is shown only when it fails. */
export async function buildEngine(spec: EngineSpec, signal: AbortSignal): Promise<void> {
  const { build, revision } = spec;
  if (build === undefined) return;
  const run = (): Promise<void> => runBuild(spec, build, signal);
  await (revision ? buildOnce(revision, signal, run) : run());
}
