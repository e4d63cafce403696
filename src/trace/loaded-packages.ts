import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { START } from "../model/step.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { playAlone } from "../play/play-alone.js";
import { withTemporaryFolder } from "../transport/temporary-folder.js";
import type { V8Coverage } from "./counts/v8-counts.js";
import { packageOf } from "./sources.js";

/** More than this is a tool that runs the game, such as a compiler, and no part of it. */
const MAX_BYTES = 1_500_000;

/** The files of installed packages that a Node engine loads as it starts. A port often takes over what those do. */
export function loadedPackageFiles(engine: LiveEngine): Promise<string[]> {
  return withTemporaryFolder(async (folder) => {
    await playAlone(withOptions(engine, { env: { NODE_V8_COVERAGE: folder } }), [
      { kind: "noise", at: START, size: 0 },
    ]);
    const scripts = readdirSync(folder).flatMap(
      (name) => (JSON.parse(readFileSync(join(folder, name), "utf8")) as V8Coverage).result,
    );
    const paths = new Set(scripts.flatMap(({ url }) => (url.startsWith("file:") ? fileURLToPath(url) : [])));
    const installed = [...paths].filter((path) => !/^(engine-harness|tsx|esbuild|npm|)$/.test(packageOf(path) ?? ""));
    const bytes = installed.reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
    return bytes <= MAX_BYTES ? installed : [];
  });
}
