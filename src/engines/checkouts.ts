// The cache of commits that have been checked out and built.
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digestOfText } from "../json/node-digest.js";
import type { Revision } from "../model/engine-spec.js";
import { filesBelow } from "../suite/suite-folder.js";
import { claim, isAlive } from "../transport/platform.js";
import { redirect } from "./in-copy.js";
import { Repository } from "./repository.js";

const MAX_MEGABYTES = 5000;
const MAX_IDLE_MS = 90 * 24 * 3600 * 1000;
const [BEGUN, BUILT, USER] = ["begun", "built", "user-"];

type Wanted = Pick<Revision, "commit" | "top" | "taken">;

const filesOf = (path: string): string[] =>
  lstatSync(path).isDirectory() ? filesBelow(path).map((name) => join(path, name)) : [path];

/** Writes a commit, and over it what is taken from the work tree, into a folder that will then be `tree`. */
function write({ commit, top, taken }: Wanted, folder: string, tree: string, beforeRename?: () => void): void {
  const repository = Repository.at(top);
  repository.checkOut(commit, folder);
  for (const name of taken) {
    rmSync(join(folder, name), { recursive: true, force: true });
    cpSync(join(top, name), join(folder, name), { recursive: true, verbatimSymlinks: true });
  }
  beforeRename?.();
  renameSync(folder, tree);
  const links = filesBelow(tree).filter((name) => lstatSync(join(tree, name)).isSymbolicLink());
  const texts = repository
    .filesMentioning(commit, top)
    .filter((name) => !/(^|\/)harness\.json$/.test(name) && existsSync(join(tree, name)));
  redirect({ original: top, copy: tree }, { links, texts: texts.filter((name) => !links.includes(name)) });
}

function bytesIn(folder: string): number {
  const built = existsSync(join(folder, BUILT)) ? Number(readFileSync(join(folder, BUILT), "utf8")) : 0;
  return (
    built || filesOf(folder).reduce((sum, path) => sum + (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0), 0)
  );
}

/** Removes the checkouts that were used longest ago, until the cache is small enough. One that a command is using stays. */
function prune(cache: string): void {
  const entries = readdirSync(cache).map((name) => ({
    folder: join(cache, name),
    usedAt: statSync(join(cache, name)).mtimeMs,
  }));
  let room = (Number(process.env.HARNESS_CACHE_MB) || MAX_MEGABYTES) * 1e6;
  for (const { folder, usedAt } of entries.sort((a, b) => b.usedAt - a.usedAt)) {
    const users = readdirSync(folder).filter((name) => name.startsWith(USER));
    const isInUse = users.some((name) => isAlive(Number(name.slice(USER.length))));
    const bytes = bytesIn(folder);
    if (isInUse || (bytes <= room && Date.now() - usedAt < MAX_IDLE_MS)) room -= bytes;
    else rmSync(folder, { recursive: true, force: true });
  }
}

function pruneQuietly(cache: string): void {
  try {
    prune(cache);
  } catch (error) {
    // Another command may be pruning too.
    if (!(error instanceof Error && "syscall" in error)) throw error;
  }
}

/** The tree of a checkout that is for one engine alone. It is another checkout once anything that goes into it has changed. */
export function checkedOut(wanted: Wanted, engine: string, cache: string): string {
  const { commit, top, taken } = wanted;
  const stamps = taken
    .flatMap((name) => filesOf(join(top, name)))
    .map((path) => [relative(top, path), lstatSync(path).size, lstatSync(path).mtimeMs]);
  const key = digestOfText(JSON.stringify([top, engine, taken, stamps, Repository.at(top).clonedSubmodules(commit)]));
  mkdirSync(join(cache, `${commit.slice(0, 10)}-${key}`), { recursive: true });
  const folder = realpathSync(join(cache, `${commit.slice(0, 10)}-${key}`));
  const tree = join(folder, "tree");
  for (const name of readdirSync(folder))
    if (name.startsWith(USER) && !isAlive(Number(name.slice(USER.length)))) rmSync(join(folder, name), { force: true });
  writeFileSync(join(folder, USER + process.pid), "");
  if (existsSync(tree)) return tree;
  // It appears whole or not at all, so that one that was cut short is never used.
  const partial = mkdtempSync(`${tree}-`);
  try {
    write(wanted, partial, tree);
  } catch (error) {
    // Another command has got there first.
    if (!existsSync(tree) || !existsSync(partial)) throw error;
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  pruneQuietly(cache);
  return tree;
}

export const isBuilt = ({ tree }: Revision): boolean => existsSync(join(dirname(tree), BUILT));

/** Builds a checkout once. Only one command at a time does, and what an unfinished build has left is never built on. */
export async function buildOnce(revision: Revision, signal: AbortSignal, build: () => Promise<void>): Promise<void> {
  const { tree } = revision;
  const [folder, name] = [dirname(tree), `engine-harness-${digestOfText(tree)}`];
  let claimed = await claim(name);
  for (; !claimed; claimed = await claim(name)) await sleep(100, undefined, { signal });
  try {
    if (isBuilt(revision)) return;
    if (existsSync(join(folder, BEGUN))) {
      // Another command may be reading the tree's harness.json, so it is swapped at once.
      const spoilt = mkdtempSync(`${tree}-`);
      write(revision, mkdtempSync(`${tree}-`), tree, () => renameSync(tree, join(spoilt, "tree")));
      rmSync(spoilt, { recursive: true, force: true });
    }
    writeFileSync(join(folder, BEGUN), "");
    await build();
    writeFileSync(join(folder, BUILT), String(bytesIn(folder)));
    pruneQuietly(dirname(folder));
  } finally {
    claimed.close();
  }
}
