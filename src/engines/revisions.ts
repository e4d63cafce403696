import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { digestOfText } from "../json/node-digest.js";
import type { EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import { listSome } from "../model/words.js";
import { type Config, readConfig } from "../suite/config.js";
import { SuiteFolder } from "../suite/suite-folder.js";
import { cacheFolder } from "../transport/platform.js";
import { engineSpec } from "./engine-specs.js";
import type { Repository } from "./repository.js";

/** `NAME@REV`, where NAME is an engine of harness.json. Any other text with an `@` is a command line. */
export function asRevision(typed: string, { engines }: Config): { name: string; revision: string } | undefined {
  const name = engines.has(typed) ? undefined : [...engines.keys()].find((one) => typed.startsWith(`${one}@`));
  return name === undefined ? undefined : { name, revision: typed.slice(name.length + 1) };
}

/** A checkout appears whole or not at all, so that one that was cut short is never used. */
function checkedOut(repository: Repository, commit: string, cache: string): string {
  const folder = join(cache, commit);
  if (existsSync(folder)) return realpathSync(folder);
  mkdirSync(cache, { recursive: true });
  const partial = mkdtempSync(`${folder}-`);
  try {
    repository.checkOut(commit, join(partial, "tree"));
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return realpathSync(folder);
}

export interface RevisionOptions {
  /** The engine's name in harness.json, and what to call it at that commit. */
  name: string;
  shownName: string;
  commit: string;
  timeout?: number;
  /** Where to keep the checkout. */
  cache?: string;
}

/** An engine as the harness.json of a commit has it, in a checkout of that commit. */
export function revisionSpec(repository: Repository, options: RevisionOptions): EngineSpec {
  const { name, shownName, commit, timeout, cache = resolve(cacheFolder(), "revisions") } = options;
  const lacks = (what: string): HarnessError => new HarnessError(`${shownName}: at that commit, ${what}.`);
  if (!repository.objectAt(commit, "harness.json"))
    throw lacks(`there is no ${repository.prefix}harness.json. Name a later one`);
  const checkout = checkedOut(repository, commit, cache);
  const folder = new SuiteFolder(join(checkout, "tree", repository.prefix));
  const config = readConfig(folder);
  folder.problems.throwIfAny(`The harness.json of ${shownName}`);
  const entry = config.engines.get(name);
  if (!entry)
    throw lacks(`harness.json has no engine "${name}", but ${listSome([...config.engines.keys()]) || "none"}`);
  // Such an engine would run today's code under an old name, and agree with it.
  if (JSON.stringify(entry).includes(JSON.stringify(repository.top).slice(1, -1)))
    throw lacks(
      `"${name}" names the work tree by its full path, so it would not be that commit's engine. Use paths from the suite's folder`,
    );
  const spec = engineSpec(name, config, folder.root, timeout);
  const builtMark = join(checkout, `built-${digestOfText(`${relative(checkout, folder.root)} ${name}`)}`);
  return {
    ...spec,
    name: shownName,
    build: existsSync(builtMark) ? undefined : spec.build,
    revision: { commit, tree: join(checkout, "tree"), suite: folder.root, builtMark },
  };
}
