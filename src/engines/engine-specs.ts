import { statSync } from "node:fs";
import { resolve } from "node:path";

import splitWords from "string-argv";
import type { CoverageSpec, EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import { didYouMean, listSome } from "../model/words.js";
import type { Config } from "../suite/config.js";
import { adapterOf } from "./adapters.js";

export const DEFAULT_TIMEOUT = 30;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A path to a file is one word, spaces and all. */
function words(line: string, cwd: string): string[] {
  return isFile(resolve(cwd, line)) ? [resolve(cwd, line)] : splitWords(line);
}

/** Python and Node count lines with no setting. */
function impliedCoverage(command: readonly string[]): CoverageSpec | undefined {
  const has = (pattern: RegExp): boolean => command.some((word) => pattern.test(word));
  if (has(/(^|[\\/])(python|pypy)[\d.]*(\.exe)?$/)) return { tool: "python" };
  if (has(/(^|[\\/])(node|nodejs|tsx|npm|npx)(\.exe|\.cmd)?$/)) return { tool: "node" };
  if (has(/\.py$/)) return { tool: "python" };
  return has(/\.[cm]?[jt]s$/) ? { tool: "node" } : undefined;
}

/** What `--engine` means: a name from harness.json, else a path or a command line. `--timeout` outranks the engine's own. */
export function engineSpec(typed: string, config: Config, suiteRoot: string, timeoutFlag?: number): EngineSpec {
  const entry = config.engines.get(typed);
  const timeout = timeoutFlag ?? entry?.timeout ?? DEFAULT_TIMEOUT;
  if (entry) {
    const {
      terminal,
      gymnasium: _id,
      libretro: _core,
      functions: _module,
      browser: _page,
      command = [],
      coverage: written,
      ...settings
    } = entry;
    const split = (line: string | string[]): string[] => (typeof line === "string" ? words(line, suiteRoot) : line);
    const program = adapterOf(entry, timeout) ?? { command: split(command), coverage: impliedCoverage(split(command)) };
    const coverage = written
      ? { ...written, command: written.command === undefined ? undefined : split(written.command) }
      : program.coverage;
    const streams = terminal && config.impliesTextStream ? ["text"] : undefined;
    return { ...settings, ...program, name: typed, cwd: suiteRoot, timeout, streams, coverage };
  }
  const command = words(typed, ".");
  if (!command[0])
    throw new HarnessError("--engine is empty. Give a name from harness.json, a path or a command line.");
  const names = [...config.engines.keys()];
  const notFoundHint = didYouMean(typed, names) || (names.length > 0 ? ` harness.json names ${listSome(names)}.` : "");
  return { name: typed, command, cwd: process.cwd(), timeout, notFoundHint, coverage: impliedCoverage(command) };
}
