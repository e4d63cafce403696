// An output flag replaces only what the same flag has written before.
import { closeSync, existsSync, openSync, readSync, realpathSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { HarnessError } from "../model/harness-error.js";
import { isOfSuite, isSourceName } from "../suite/own-files.js";
import { isBelow, SuiteFolder } from "../suite/suite-folder.js";

/** How the file of each flag begins. A save can begin in any way. */
const BEGINNINGS = {
  report:
    /^(\{\s*"format": 1,\s*"ok"|# harness \w+( \(shard \d+\/\d+\))?: (passed|failed)\r?\n|<\?xml [^>]*>\s*<testsuites name="harness |<!doctype html>.*<title>harness )/s,
  trace: /^\[.* #\d+\] [<>!] /,
  lcov: /^(TN:.*\r?\n)?SF:/,
  requests: /^\{"jsonrpc":"2\.0","id":0,"method":"initialize"/,
  save: undefined,
};

/** A path through all its links, whether or not its file is there yet. */
function realPath(path: string): string {
  const full = resolve(path);
  return existsSync(full) || dirname(full) === full
    ? realpathSync.native(full)
    : join(realPath(dirname(full)), basename(full));
}

/** The start of a file that has something to lose. A device, a pipe and an empty JSON object have not. */
function headOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return undefined;
  const [head, file] = [Buffer.alloc(1024), openSync(path, "r")];
  readSync(file, head);
  closeSync(file);
  const text = head.toString("utf8", 0, Math.min(stats.size, head.length));
  return stats.size <= head.length && /^\s*(\{\s*\}|\[\s*\])?\s*$/.test(text) ? undefined : text;
}

/** Removes an earlier run's report, so that it cannot pass for that of a run which writes none. Other files are left. */
export function removeOldReport(path: string): void {
  if (BEGINNINGS.report.test(headOf(path) ?? "")) rmSync(realpathSync(path));
}

/** Before anything can go wrong, a usage error included. A file that is also an input stays. */
export function removeOldReports(args: string[]): void {
  const options = { report: { type: "string", multiple: true }, help: { type: "boolean", short: "h" } } as const;
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const inputs = positionals.filter((word) => existsSync(word)).map(realPath);
  for (const path of values.help ? [] : (values.report ?? [])) {
    if (typeof path === "string" && existsSync(path) && !inputs.includes(realPath(path))) removeOldReport(path);
  }
}

/** Refuses, before any work, an output that would destroy a file or break the suite. */
export function guardOutputs(args: Record<string, unknown>): void {
  const words = (...names: string[]): string[] => names.flatMap((name) => args[name] ?? []).map(String);
  const outputs = Object.entries(BEGINNINGS).flatMap(([flag, beginning]) =>
    words(flag).map((path) => ({ flag, beginning, path })),
  );
  if (outputs.length === 0) return;
  const root = realPath(new SuiteFolder(words("suite")[0]).root);
  // One report that is rendered onto itself comes back as it was.
  const inputs = words("a", "b", "log", ...(words("files").length > 1 ? ["files"] : [])).map(realPath);
  const taken = new Map<string, string>();
  for (const { flag, beginning, path } of outputs) {
    const [real, head] = [realPath(path), headOf(path)];
    const refuse = (why: string): never => {
      throw new HarnessError(`--${flag} ${path} ${why}.`);
    };
    if (inputs.includes(real)) refuse("would replace a file that this command reads. Name another");
    if (isOfSuite(root, real)) refuse("would be read as a part of the suite. Name another file");
    if ((taken.get(real) ?? flag) !== flag) refuse(`is also the file of --${taken.get(real)}. Name another`);
    taken.set(real, flag);
    const isOurs = beginning ? beginning.test(head ?? "") : !isBelow(root, real) && !isSourceName(real);
    if (head !== undefined && !isOurs)
      refuse(
        `would replace a file that ${beginning ? `--${flag} did not write` : "may be an input or a source"}. Name another, or remove it first`,
      );
  }
}
