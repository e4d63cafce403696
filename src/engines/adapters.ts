import type { EngineSpec } from "../model/engine-spec.js";
import type { EngineEntry } from "../suite/config.js";
import { PYTHON } from "../transport/platform.js";
import { shipped } from "../transport/shipped.js";

type Adapter = Pick<
  EngineSpec,
  "command" | "schemaCommand" | "rootCommand" | "coverage" | "isToldOfFinal" | "notFoundHint"
>;

function inPython(name: string, { python = PYTHON, ...settings }: { python?: string }): Adapter {
  const command = [python, shipped(`adapters/${name}/engine.py`), JSON.stringify(settings)];
  return {
    command,
    schemaCommand: [...command, "--schema"],
    notFoundHint: ` The ${name} adapter needs Python 3, from python.org. Install it, or name it as "python" in "${name}".`,
  };
}

function ofFunctions({ interpreter, ...settings }: NonNullable<EngineEntry["functions"]>): Adapter {
  const [program, adapter] = settings.python ? [PYTHON, "adapters/functions/engine.py"] : ["node", "dist/functions.js"];
  const command = [interpreter ?? program, shipped(adapter), JSON.stringify(settings)];
  return { command, rootCommand: [...command, "--root"], coverage: { tool: settings.python ? "python" : "node" } };
}

/** How to start the adapter of ours that an entry of harness.json names in place of a command. */
export function adapterOf(
  { terminal, gymnasium, libretro, functions, browser }: EngineEntry,
  timeout: number,
): Adapter | undefined {
  if (functions) return ofFunctions(functions);
  if (browser)
    return { command: [process.execPath, shipped("dist/browser.js"), JSON.stringify({ ...browser, timeout })] };
  if (terminal) {
    const command = [process.execPath, shipped("dist/terminal.js"), JSON.stringify({ ...terminal, timeout })];
    return { command, isToldOfFinal: true };
  }
  if (libretro) return inPython("libretro", libretro);
  if (!gymnasium) return undefined;
  const settings = typeof gymnasium === "string" ? { id: gymnasium } : gymnasium;
  return { ...inPython("gymnasium", settings), coverage: { tool: "python" } };
}
