import { decodeUtf8 } from "../json/decode-utf8.js";
import { isObject, type Json } from "../json/json.js";
import { parseJson } from "../json/parse-json.js";
import type { Row } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import { lockFile, singleLockFile } from "../model/validators.js";
import type { Config } from "./config.js";
import type { JsonFile } from "./json-file.js";
import { readBytes } from "./read-bytes.js";
import { filesBelow, isHidden, type SuiteFolder } from "./suite-folder.js";

export const SINGLE_LOCK = "expected.json";

/** All that a lock is kept in, below the suite's folder. */
export const LOCK_NAMES = ["expected", SINGLE_LOCK];

export interface LockEntry {
  rows: Row[];
  /** The single-file layout has none of these. */
  input?: string;
  version?: string;
  textIsStream?: false;
}

export interface Lock {
  /** Whether the lock is one expected.json, and not a file a scenario in expected/. */
  single: boolean;
  entries: Map<string, LockEntry>;
  /** The files that a merge has left in conflict. They give no entry. */
  conflicted: string[];
}

type WrittenRow = Record<string, string> & { label: string };

export function lockFileOf(lock: Pick<Lock, "single">, id: string): string {
  return lock.single ? SINGLE_LOCK : `expected/${id}.json`;
}

function toRows(written: WrittenRow[]): Row[] {
  return written.map((row) => {
    const digests = new Map<string, string>();
    for (const key in row) if (key !== "label") digests.set(key, row[key] as string);
    return { label: row.label, digests };
  });
}

function entryOf(written: Json): LockEntry {
  const { input, version, textIsStream, checkpoints } = written as Omit<LockEntry, "rows"> & {
    checkpoints: WrittenRow[];
  };
  return { input, version, textIsStream, rows: toRows(checkpoints) };
}

function fitsLock(file: JsonFile): boolean {
  const format = isObject(file.value) ? file.value.format : undefined;
  if (typeof format !== "number" || format <= 1) return file.fits(lockFile);
  file.problem(["format"], `lock format ${format} is from a newer engine-harness. Upgrade to read it.`);
  return false;
}

/** The files below expected/. A linked folder is part of the lock only where scenarios have a folder of its name. */
export function filesOfLock(folder: SuiteFolder): string[] {
  return filesBelow(folder.path("expected"), (link) => folder.has(`scenarios/${link}`));
}

function readEntries(folder: SuiteFolder, config: Config): Lock {
  // Where a name stands in two Unicode forms, the one that `update` writes comes last, and so counts.
  const names = filesOfLock(folder)
    .filter((name) => /(?<!\.views)\.json$/.test(name) && !isHidden(name))
    .sort((a, b) => Number(a === a.normalize()) - Number(b === b.normalize()));
  const entries = new Map<string, LockEntry>();
  const conflicted: string[] = [];
  const readFile = (name: string): JsonFile | undefined =>
    folder.read(name, { onConflict: () => conflicted.push(name) });
  if (!folder.has(SINGLE_LOCK)) {
    for (const name of names) {
      const file = readFile(`expected/${name}`);
      if (!file || !fitsLock(file)) continue;
      entries.set(name.slice(0, -".json".length).normalize(), entryOf(file.value));
    }
    return { single: false, entries, conflicted };
  }
  const read = readFile(SINGLE_LOCK);
  const file = read?.fits(singleLockFile) ? read : undefined;
  if (names[0])
    file?.problem([], `expected/${names[0]} is a lock too. Keep either ${SINGLE_LOCK} or the lock files in expected/.`);
  if (config.version !== undefined) {
    config.file?.problem(
      ["version"],
      `${SINGLE_LOCK} has no place for a "version". Remove it, or delete ${SINGLE_LOCK} and run \`harness update\` to pin into expected/.`,
    );
  }
  const scenarios = (file?.value as { scenarios: Record<string, WrittenRow[]> } | undefined)?.scenarios ?? {};
  for (const [id, rows] of Object.entries(scenarios)) entries.set(id, { rows: toRows(rows) });
  return { single: true, entries, conflicted };
}

export function readLock(folder: SuiteFolder, config: Config): Lock {
  const before = folder.problems.size;
  const lock = readEntries(folder, config);
  if (folder.problems.size > before) {
    folder.problems.advice =
      "A damaged lock file can be restored from version control, or deleted and pinned again with `harness update`.";
  }
  return lock;
}

export function refuseConflicts(folder: SuiteFolder, { conflicted }: Lock): void {
  for (const name of conflicted)
    folder.problems.add(folder.shown(name), "a merge has left its conflict markers in it.");
  if (conflicted.length > 0)
    folder.problems.advice =
      "A lock is not merged by hand. Finish merging the engine, and then `harness update` pins over the markers.";
}

/** What each branch had pinned of a scenario whose file is in conflict. Nothing, where a side is no whole lock file. */
export function conflictingEntries(folder: SuiteFolder, id: string): LockEntry[] | undefined {
  const text = decodeUtf8(readBytes(folder.path(lockFileOf({ single: false }, id))));
  const conflict = /^<{7,}.*\r?\n([\s\S]*?)(?:^\|{7,}[\s\S]*?)?^={7,}\r?\n([\s\S]*?)^>{7,}.*(?:\r?\n|$)/gm;
  try {
    const sides = ["$1", "$2"].map((side) => parseJson(text.replace(conflict, side)));
    return sides.every((side) => lockFile(side)) ? sides.map(entryOf) : undefined;
  } catch {
    return undefined;
  }
}

/** Lock entries that no scenario uses. */
export function orphanIds(scenarios: readonly Scenario[], lock: Lock): string[] {
  const pinned = new Set(scenarios.filter(({ locked }) => locked).map(({ id }) => id));
  return [...lock.entries.keys()].filter((id) => !pinned.has(id));
}
