import { fileURLToPath } from "node:url";
import type { EngineSpec } from "../model/engine-spec.js";
import type { EngineEntry } from "../suite/config.js";
import { PYTHON } from "../transport/platform.js";

/** Every bundle lies in dist/, one folder below the package's root. */
const shipped = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

type Adapter = Pick<EngineSpec, "command" | "schemaCommand" | "coverage" | "isToldOfFinal" | "notFoundHint">;

function inPython(name: string, { python = PYTHON, ...settings }: { python?: string }): Adapter {
  const command = [python, shipped(`../adapters/${name}/engine.py`), JSON.stringify(settings)];
  return {
    command,
    schemaCommand: [...command, "--schema"],
    notFoundHint: ` The ${name} adapter needs Python 3, from python.org. Install it, or name it as "python" in "${name}".`,
  };
}

/** How to start the adapter of ours that an entry of harness.json names in place of a command. */
export function adapterOf({ terminal, gymnasium, libretro }: EngineEntry, timeout: number): Adapter | undefined {
  if (terminal) {
    const command = [process.execPath, shipped("./terminal.js"), JSON.stringify({ ...terminal, timeout })];
    return { command, isToldOfFinal: true };
  }
  if (libretro) return inPython("libretro", libretro);
  if (!gymnasium) return undefined;
  const settings = typeof gymnasium === "string" ? { id: gymnasium } : gymnasium;
  return { ...inPython("gymnasium", settings), coverage: { tool: "python" } };
}
