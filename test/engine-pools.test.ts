import { expect, test } from "vitest";
import { run } from "../src/commands/run.js";
import { EnginePools } from "../src/engines/engine-pools.js";
import { ENGINES, pinned } from "./support/suites.js";

test("pools serve one run after another with one build, also after a run that was stopped", async () => {
  const port = { command: ENGINES.port, build: ["node", "-e", "require('fs').appendFileSync('builds', '.')"] };
  const project = await pinned({ config: { engines: { ...ENGINES, port } } });
  const options = { suite: project.dir, engine: "port", pools: new EnginePools() };
  const stop = new AbortController();
  const onProgress = ({ kind }: { kind: string }) => kind === "step" && stop.abort(new Error("stopped"));
  await expect(run({ ...options, signal: stop.signal, onProgress })).rejects.toThrow("stopped");
  expect([(await run(options)).ok, (await run(options)).ok, project.read("builds")]).toEqual([true, true, "."]);
});
