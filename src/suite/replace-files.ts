import { copyFileSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { HarnessError } from "../model/harness-error.js";
import { reasonOf } from "./read-bytes.js";
import type { SuiteFolder } from "./suite-folder.js";

/** Only a killed update leaves files of this name. */
export const LEFTOVER = /(^|\/)\.harness-update-\d+$/;

/**
 * Removes some of a suite's files and writes others, all or none. Whatever needs room or may be forbidden is done
 * first, beside each file and so on its disk. After that come only renames, which can be undone.
 * `writes` maps a name to the path of its new content, in the order of writing. `verify` throws to undo it all.
 */
export function replaceFiles(
  folder: SuiteFolder,
  removals: readonly string[],
  writes: ReadonlyMap<string, string>,
  verify: () => void,
): void {
  const spares: string[] = [];
  const undo: (() => void)[] = [];
  const spareBeside = (path: string): string => {
    spares.push(join(dirname(path), `.harness-update-${spares.length}`));
    return spares.at(-1) as string;
  };
  const copyBeside = (path: string, source: string): string => {
    const spare = spareBeside(path);
    copyFileSync(source, spare);
    return spare;
  };
  let current = "";
  try {
    const staged = [...writes].map(([name, source]) => {
      current = name;
      const exists = existsSync(folder.path(name));
      const path = exists ? realpathSync(folder.path(name)) : folder.path(name);
      mkdirSync(dirname(path), { recursive: true });
      return { name, path, fresh: copyBeside(path, source), old: exists && copyBeside(path, path) };
    });
    // Removals go first: where case is ignored, a scenario renamed only in case shares its file with its orphan.
    for (current of removals.filter((name) => folder.has(name))) {
      const path = folder.path(current);
      const spare = spareBeside(path);
      renameSync(path, spare);
      undo.push(() => renameSync(spare, path));
    }
    for (const { name, path, fresh, old } of staged) {
      current = name;
      renameSync(fresh, path);
      undo.push(() => (old ? renameSync(old, path) : rmSync(path)));
    }
    verify();
  } catch (error) {
    for (const step of undo.toReversed()) step();
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new HarnessError(
      `${folder.shown(current)} cannot be written: ${reasonOf(error)}. The lock is as it was. Make that folder writable, or make room on its disk, and update again.`,
    );
  } finally {
    for (const spare of spares.filter((path) => existsSync(path))) rmSync(spare);
  }
}
