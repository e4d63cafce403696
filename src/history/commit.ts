import { sameRow } from "../compare/compare-checkpoints.js";
import { ruleOf } from "../model/channel-rules.js";
import { HarnessError } from "../model/harness-error.js";
import type { Engine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { filesOfLock, type LockEntry, lockFileOf, orphanIds, readLock, SINGLE_LOCK } from "../suite/lock.js";
import { lockText, singleLockText } from "../suite/lock-text.js";
import { LEFTOVER, replaceFiles } from "../suite/replace-files.js";
import { REPLIES_SUFFIX, replyDigestsFile } from "../suite/reply-digests.js";
import { isHidden, SuiteFolder } from "../suite/suite-folder.js";
import { VALUES_SUFFIX } from "../suite/values-reader.js";
import type { Planned } from "./changes.js";
import type { Pin } from "./pin.js";
import type { Spool } from "./spool.js";

/** The files that the writes make outdated, and with `all`, those that no scenario uses. Names are as the disk has them. */
function removalsOf(
  { suite }: Session,
  planned: readonly Planned[],
  writes: Map<string, string>,
  all: boolean,
): string[] {
  const pinned = new Set(suite.scenarios.filter(({ locked }) => locked).map(({ id }) => id));
  const revalued = new Set(planned.filter(({ writesValues }) => writesValues).map(({ pin }) => pin.scenario.id));
  const relocked = new Set(
    planned.filter(({ change }) => change.change !== "values").map(({ pin }) => pin.scenario.id),
  );
  const isRemoved = (name: string): boolean => {
    const [, id, suffix] =
      /^expected\/(.*?)(\.views\.br|\.views\.json|\.replies|\.json)$/s.exec(name.normalize()) ?? [];
    if (id === undefined || isHidden(name)) return LEFTOVER.test(name);
    if (!pinned.has(id)) return all;
    if (writes.has(name.normalize())) return !writes.has(name);
    return suffix !== ".json" && (suffix === REPLIES_SUFFIX ? relocked : revalued).has(id);
  };
  return filesOfLock(suite.folder)
    .map((name) => `expected/${name}`)
    .filter(isRemoved);
}

/** Links below expected/ can make one file stand for two, so the lock is read back as `run` will read it. */
function verify({ suite }: Session, pins: readonly Pin[], all: boolean): void {
  const lock = readLock(new SuiteFolder(suite.folder.root), suite.config);
  const holds = (id: string, { rows }: LockEntry): boolean => {
    const read = lock.entries.get(id)?.rows;
    return read?.length === rows.length && read.every((row, i) => rows[i] && sameRow(row, rows[i]));
  };
  const wrong =
    pins.find((pin) => !holds(pin.scenario.id, pin))?.scenario.id ??
    (all ? orphanIds(suite.scenarios, lock)[0] : undefined);
  if (wrong === undefined) return;
  throw new HarnessError(
    `${suite.folder.shown(lockFileOf(lock, wrong))} does not read back as it was written, so the lock is left as it was. Does a link below expected/ lead to another part of it? Put a real folder in its place.`,
  );
}

/**
 * Writes the lock, or changes nothing. Values go before digests: after a kill between the two, the new values do not
 * hash to the old rows and so are never used. `orphans` is nothing when filtered.
 */
export function commit(
  session: Session,
  spool: Spool,
  pins: readonly Pin[],
  planned: readonly Planned[],
  orphans: string[] | undefined,
  { name, pool }: Engine,
): void {
  const { suite, lock } = session;
  const { values, version, channels } = suite.config;
  const writes = new Map<string, string>();
  for (const { pin, writesValues } of planned) {
    if (writesValues && values !== "none" && pin.rows.length > 0)
      writes.set(`expected/${pin.scenario.id}${VALUES_SUFFIX[values]}`, pin.valuesPath);
  }
  const repinned = planned.filter(({ change }) => change.change !== "values").map(({ pin }) => pin);
  // These are written only with their lock file, so that they are never the one change in a pull request.
  for (const { scenario, rows, replies } of repinned) {
    const file = replyDigestsFile(suite, scenario, rows, replies);
    if (file) writes.set(`expected/${scenario.id}${REPLIES_SUFFIX}`, spool.write(file));
  }
  const generator = { name: pool?.info?.name ?? name, version: pool?.info?.version ?? "" };
  const readsTextAsStream = ruleOf(channels, "text").stream || pool?.spec.streams?.includes("text");
  if (!lock.single) {
    for (const { scenario, rows } of repinned) {
      const textIsStream = !readsTextAsStream && rows.some(({ digests }) => digests.has("text")) ? false : undefined;
      const text = lockText({ rows, input: scenario.input, version, textIsStream }, generator);
      writes.set(lockFileOf(lock, scenario.id), spool.write(text));
    }
  } else if (repinned.length > 0 || orphans?.length) {
    const entries = new Map([
      ...lock.entries,
      ...repinned.map(({ scenario, rows }) => [scenario.id, { rows }] as const),
    ]);
    for (const id of orphans ?? []) entries.delete(id);
    writes.set(SINGLE_LOCK, spool.write(singleLockText(entries, lock.entries)));
  }
  const all = orphans !== undefined;
  replaceFiles(suite.folder, removalsOf(session, planned, writes, all), writes, () => verify(session, pins, all));
}
