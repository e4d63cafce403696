import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import { isBelow } from "../suite/suite-folder.js";
import { shipped } from "../transport/shipped.js";
import { type Copy, inCopy, isEnvironment, redirect, runningInCopy } from "./in-copy.js";
import { Repository } from "./repository.js";

const [MAX_FILES, MAX_BYTES] = [200_000, 4e9];
/** For a file above the engine's folders, such as a workspace's manifest. */
const MAX_BESIDE_BYTES = 1e6;
/** These may name the original by its full path, and a build reads them. */
const SETTINGS = /\.(toml|mod|work|json|cmake|sh|mk)$|^Makefile$|^CMakeLists\.txt$/;

/** An engine's files, copied so that they can be edited. */
export interface CopiedEngine {
  /** Builds and starts the copy. */
  spec: EngineSpec;
  tree: Copy;
  /** The folder of its sources, and that folder in the copy. It lies apart from the rest where it is an installed dependency. */
  root: Copy & { isApart: boolean };
  /** The files below `root`, by their names there. Installed packages are not among them. */
  files: string[];
}

/** What the engine may need: its work tree or folder, and the other folders that its entry names. */
function foldersOf({ cwd, command, build = [], revision }: EngineSpec, root: string): [string, ...string[]] {
  if (revision) return [revision.tree];
  const named = [...command.slice(1), command[0] ?? "", ...[build].flat().flatMap((line) => line.split(/[\s=]+/))]
    .filter(
      (word, i) => word.startsWith("..") || (i < command.length - 1 && isAbsolute(word) && isBelow(dirname(cwd), word)),
    )
    // Our own adapters run from where they are.
    .filter((word) => ![shipped("adapters"), shipped("dist")].some((ours) => isBelow(ours, resolve(cwd, word))))
    .map((word) => dirname(resolve(cwd, word)));
  const repository = Repository.around(cwd);
  const others = [...named, ...(isDependency(root) ? [] : [statSync(root).isFile() ? dirname(root) : root])];
  return [
    typeof repository === "string" ? cwd : repository.top,
    ...others.filter(existsSync).map((path) => realpathSync(path)),
  ];
}

function folderAbove([first, ...others]: [string, ...string[]]): string {
  let top = first;
  for (const path of others) while (!isBelow(top, path) && top !== dirname(top)) top = dirname(top);
  return top;
}

const isDependency = (root: string): boolean =>
  /[\\/](\w+-packages|\.cargo|pkg[\\/]mod|lib[\\/]python3[\d.]+)([\\/]|$)/i.test(root);

class Copier {
  readonly files: string[] = [];
  readonly links: string[] = [];
  readonly #roots: readonly string[];
  readonly #skipped: string;
  #bytes = 0;

  constructor(roots: readonly string[], skipped: string) {
    this.#roots = roots;
    this.#skipped = skipped;
  }

  /** Copies some folders below another. What only lies beside them, as the user's other projects do, is linked. */
  copyOnly(folders: readonly string[], from: string, to: string): void {
    if (folders.includes(from)) {
      this.copy(from, to);
      return;
    }
    mkdirSync(to, { recursive: true });
    for (const entry of readdirSync(from, { withFileTypes: true })) {
      const [source, target] = [join(from, entry.name), join(to, entry.name)];
      if (folders.some((folder) => isBelow(source, folder))) this.copyOnly(folders, source, target);
      else if (entry.isFile() && statSync(source).size < MAX_BESIDE_BYTES) this.copyFile(source, target);
      else if (!entry.isFile() && !isBelow(source, this.#skipped)) symlinkSync(source, target, "junction");
    }
  }

  /** Installed packages are linked one by one, so that a build which removes them removes only the links. */
  copy(from: string, to: string, linksAll = false): void {
    mkdirSync(to, { recursive: true });
    for (const entry of readdirSync(from, { withFileTypes: true })) {
      const [source, target] = [join(from, entry.name), join(to, entry.name)];
      const leadsToRoot =
        entry.isDirectory() && this.#roots.some((root) => isBelow(source, root) && !isDependency(root));
      if (/^(\.git|__pycache__|\.cache|CMakeCache\.txt)$/.test(entry.name) || source === this.#skipped) continue;
      if (entry.isSymbolicLink()) {
        symlinkSync(resolve(from, readlinkSync(source)), target, "junction");
        this.links.push(target);
      } else if (entry.isFile()) this.copyFile(source, target);
      else if (!entry.isDirectory()) continue;
      else if (linksAll && /^(@|\.bin$)/.test(entry.name)) this.copy(source, target, true);
      else if (!leadsToRoot && (linksAll || isEnvironment(source))) symlinkSync(source, target, "junction");
      else this.copy(source, target, entry.name === "node_modules");
    }
  }

  copyFile(source: string, target: string): void {
    const { size, atime, mtime } = statSync(source);
    this.#bytes += size;
    if (this.files.push(source) > MAX_FILES || this.#bytes > MAX_BYTES)
      throw new HarnessError(
        `the engine's folder has more than ${MAX_FILES} files or ${MAX_BYTES / 1e9} GB, which is too much to copy. Move what its build does not need.`,
      );
    copyFileSync(source, target, constants.COPYFILE_FICLONE);
    // With their times kept, a build makes anew only what is edited.
    utimesSync(target, atime, mtime);
  }
}

/** Copies an engine into an empty folder. The installed packages that hold the files `also` are copied, and not linked. */
export function copySources(spec: EngineSpec, folder: string, also: readonly string[] = []): CopiedEngine {
  const [cwd, named] = [realpathSync(spec.cwd), spec.coverage?.root];
  if (!existsSync(resolve(cwd, named ?? ".")))
    throw new HarnessError(
      `the "root" of ${spec.name}'s "coverage", ${named}, is not there. Name the folder of its sources.`,
    );
  const folders = foldersOf({ ...spec, cwd }, realpathSync(resolve(cwd, named ?? ".")));
  const top = folderAbove(folders);
  const sources = named === undefined ? top : realpathSync(resolve(cwd, named));
  const isFile = statSync(sources).isFile();
  const root = isFile ? dirname(sources) : sources;
  const [copied, isApart] = [{ original: top, copy: join(folder, "tree") }, isDependency(root)];
  const rootCopy = isApart ? join(folder, "apart", basename(root)) : join(copied.copy, relative(top, root));
  const copier = new Copier([sources, ...also], folder);
  copier.copyOnly(folders, top, copied.copy);
  const inTree = (path: string): string => relative(top, path);
  redirect(copied, {
    links: copier.links.map((path) => relative(copied.copy, path)),
    texts: copier.files.filter((path) => SETTINGS.test(basename(path)) && !/[\\/]target[\\/]/.test(path)).map(inTree),
  });
  if (isApart && isFile) {
    mkdirSync(rootCopy, { recursive: true });
    copier.copyFile(sources, join(rootCopy, basename(sources)));
  } else if (isApart) copier.copy(root, rootCopy);
  const moved = { ...spec, cwd: inCopy(copied, cwd) ?? copied.copy, revision: undefined };
  const running = runningInCopy(copied, moved);
  const packages = existsSync(join(rootCopy, "__init__.py")) ? dirname(rootCopy) : rootCopy;
  const beforeInstalled = isApart && { PYTHONPATH: [running.env?.PYTHONPATH, packages].join(delimiter) };
  return {
    spec: { ...running, env: { ...running.env, ...beforeInstalled } },
    tree: copied,
    root: { original: root, copy: rootCopy, isApart },
    files: copier.files.filter((path) => isBelow(sources, path)).map((path) => relative(root, path)),
  };
}
