import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import { listSome } from "../model/words.js";
import { type Config, readConfig } from "../suite/config.js";
import { isBelow, SuiteFolder } from "../suite/suite-folder.js";
import { cacheFolder } from "../transport/platform.js";
import { checkedOut } from "./checkouts.js";
import { engineSpec } from "./engine-specs.js";
import { mentionsOf, runningInCopy } from "./in-copy.js";
import type { Repository } from "./repository.js";

/** `NAME@REV`, where NAME is an engine of harness.json. Any other text with an `@` is a command line. */
export function asRevision(typed: string, { engines }: Config): { name: string; revision: string } | undefined {
  const name = engines.has(typed) ? undefined : [...engines.keys()].find((one) => typed.startsWith(`${one}@`));
  return name === undefined ? undefined : { name, revision: typed.slice(name.length + 1) };
}

export interface RevisionOptions {
  /** The engine's name in harness.json, and what to call it at that commit. */
  name: string;
  shownName: string;
  commit: string;
  timeout?: number;
  /** Files and folders to take from the work tree, as typed. */
  with?: string[];
  /** Where to keep the checkout. */
  cache?: string;
}

/** A path of `--with`, by its name below the top of the work tree. */
function takenName({ top }: Repository, typed: string): string {
  if (!existsSync(typed)) throw new HarnessError(`--with ${typed}: there is no such file or folder.`);
  const path = join(realpathSync(dirname(resolve(typed))), basename(resolve(typed)));
  if (isBelow(top, path) && path !== top) return relative(top, path);
  throw new HarnessError(
    `--with ${typed} must lie inside the work tree, and not be all of it. Name only the adapter and what it needs.`,
  );
}

/** Node looks for packages in every folder above a file, so a checkout inside the work tree would find today's. */
function assertCacheIsApart({ top }: Repository, tree: string): void {
  for (let above = dirname(tree); isBelow(top, above) && above !== dirname(above); above = dirname(above))
    if (existsSync(join(above, "node_modules")))
      throw new HarnessError(
        "The cache of revisions lies inside the work tree, where a checkout would load today's node_modules. Set HARNESS_CACHE to a folder outside it.",
      );
}

/** An engine as the harness.json of a commit has it, in a checkout of that commit. A commit with none gets today's. */
export function revisionSpec(repository: Repository, options: RevisionOptions): EngineSpec {
  const { name, shownName, commit, timeout, cache = resolve(cacheFolder(), "revisions") } = options;
  const { top, prefix } = repository;
  const lacks = (what: string): HarnessError => new HarnessError(`${shownName}: at that commit, ${what}.`);
  const taken = (options.with ?? []).map((typed) => takenName(repository, typed));
  if (!repository.objectAt(commit, "harness.json")) taken.push(`${prefix}harness.json`);
  const tree = checkedOut({ commit, top, taken }, prefix + name, cache);
  assertCacheIsApart(repository, tree);
  const folder = new SuiteFolder(join(tree, prefix));
  const config = readConfig(folder, { enginesOnly: true });
  folder.problems.throwIfAny(`The harness.json of ${shownName}`);
  const entry = config.engines.get(name);
  if (!entry)
    throw lacks(
      `harness.json has no engine "${name}", but ${listSome([...config.engines.keys()]) || "none"}. \`--with harness.json\` takes today's`,
    );
  // Such an engine would run today's code under an old name, and agree with it.
  if (mentionsOf(top).test(JSON.stringify(entry)))
    throw lacks(
      `"${name}" names the work tree by its full path, so it would not be that commit's engine. Use paths from the suite's folder`,
    );
  const spec = runningInCopy({ original: top, copy: tree }, engineSpec(name, config, folder.root, timeout));
  const [program = "", ...words] = spec.command;
  if (spec.build !== undefined && isAbsolute(program) && !isBelow(tree, program) && words.length === 0)
    throw lacks(
      `"${name}" starts ${program}, which today's build writes too. Have it build into the suite's own folders`,
    );
  return {
    ...spec,
    name: shownName,
    revision: { commit, top, taken, tree, suite: folder.root, isKept: options.cache === undefined },
  };
}
