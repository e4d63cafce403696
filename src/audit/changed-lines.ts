import { readFileSync } from "node:fs";
import { extname, parse, resolve } from "node:path";
import { type IsChanged, Repository } from "../engines/repository.js";
import { HarnessError } from "../model/harness-error.js";
import { sumOf, type Tally, unchecked, unclaimed } from "../model/tally.js";
import { listSome } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { isBelow } from "../suite/suite-folder.js";
import { shownPath } from "../trace/places.js";
import { packageOf } from "../trace/sources.js";

export function changedLines({ suite }: Session, revision: string | undefined): IsChanged | undefined {
  if (revision === undefined) return undefined;
  const repository = Repository.neededFor("--changed", suite.folder.root);
  const isChanged = repository.changesSince(repository.commitOf(revision));
  return (path, line) => {
    if (isBelow(repository.top, path) || packageOf(path)) return isChanged(path, line);
    throw new HarnessError(
      `--changed cannot tell what has changed in ${path}, which is outside the suite's repository. Leave it out, or set the "root" of "coverage".`,
    );
  };
}

/** The changed files in the engine's language that it never loaded. One that a loaded file names is taken for part of it. */
export function unloadedTally({ suite }: Session, engine: LiveEngine, loaded: string[], isChanged: IsChanged): Tally {
  const repository = Repository.neededFor("--changed", suite.folder.root);
  const kinds = new Set(loaded.map((path) => extname(path)));
  const unloaded = repository
    .lines("ls-files", "--cached", "--others", "--exclude-standard")
    .map((name) => resolve(repository.top, name))
    .filter((path) => kinds.has(extname(path)) && !loaded.includes(path) && isChanged(path));
  const imports = loaded.flatMap((path) => readFileSync(path, "utf8").match(/.*\b(import|require)\b.*/g) ?? []);
  const named = new Set(imports.flatMap((line) => line.split(/[^\w-]+/)));
  const [own = [], others = []] = [true, false].map((isNamed) =>
    unloaded.filter((path) => named.has(parse(path).name) === isNamed).map((path) => shownPath(suite, engine, path)),
  );
  return sumOf([
    own.length > 0 &&
      unchecked(own.length, `${listSome(own)}, which changed and which no scenario makes ${engine.name} load`),
    others.length > 0 && unclaimed(`${listSome(others)}, which changed and which ${engine.name} does not load`),
  ]);
}
