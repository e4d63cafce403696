import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, resolve, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { engineSpec } from "../engines/engine-specs.js";
import { Repository } from "../engines/repository.js";
import { HarnessError } from "../model/harness-error.js";
import { readConfig } from "../suite/config.js";
import { isOfSuite, isSourceName } from "../suite/own-files.js";
import { isBelow, SuiteFolder } from "../suite/suite-folder.js";

/** With no git to ask, these are taken to be no sources. */
const USUAL_OUTPUT = /^(node_modules|__pycache__|target|build|dist|bin|obj|\.venv)$/;
/** Git's own files, those of an update, and what editors keep beside a file. */
const NEVER_SOURCE = /^(\.git|\.harness-update|__pycache__|4913|\.#.*|.*~|\..*\.sw[a-p])$/;

/** The folders that a suite and its engines are in. An engine that reaches out of the suite may use any of its repository. */
function foldersOf(folder: SuiteFolder, typed: readonly string[], repository: Repository | undefined): string[] {
  const config = readConfig(folder);
  const specs = (typed.length > 0 ? typed : [...config.engines.keys()]).map((name) =>
    engineSpec(name, config, folder.root),
  );
  const named = specs.flatMap(({ cwd, command, build = [], coverage, env = {} }) =>
    [
      ...command,
      ...[build].flat().flatMap((line) => line.split(/[\s=]+/)),
      coverage?.root ?? ".",
      ...Object.values(env).flatMap((value) => value.split(delimiter)),
    ]
      .filter(
        (word) =>
          word &&
          !word.startsWith("-") &&
          (word.startsWith("..") || cwd !== folder.root || (isAbsolute(word) && isSourceName(word))),
      )
      .map((word) => resolve(cwd, word))
      .filter((path) => existsSync(path) && path !== process.execPath),
  );
  const folders = named.map((path) => (statSync(path).isDirectory() ? path : dirname(path)));
  const isInRepository = (path: string): boolean => repository !== undefined && isBelow(repository.top, path);
  return [
    ...new Set([
      folder.root,
      ...folders.map((path) => (isInRepository(path) && path !== folder.root ? (repository?.top as string) : path)),
    ]),
  ];
}

/** The files of a suite and its engines, but for what git ignores. */
export class WatchedFiles {
  readonly folders: string[];
  readonly #root: string;
  readonly #repository: Repository | undefined;
  readonly #watcher: FSWatcher;

  /** `own` are the files and folders that the harness itself writes. */
  constructor(
    suite: string | undefined,
    engines: readonly string[],
    own: readonly string[],
    onChange: (path: string) => void,
  ) {
    const folder = new SuiteFolder(suite);
    const around = Repository.around(folder.root);
    const repository = typeof around === "string" ? undefined : around;
    const listed = repository?.lines("ls-files", "--others", "--ignored", "--exclude-standard", "--directory") ?? [];
    const ignored = new Set(listed.map((name) => resolve(repository?.top ?? "", name)));
    const written = own.map((path) => resolve(path));
    this.#repository = repository;
    this.#root = folder.root;
    this.folders = foldersOf(folder, engines, repository);
    const isIgnored = (path: string): boolean =>
      !this.folders.includes(resolve(path)) &&
      (ignored.has(resolve(path)) ||
        NEVER_SOURCE.test(basename(path)) ||
        (!repository && USUAL_OUTPUT.test(basename(path)) && !isOfSuite(folder.root, resolve(path))) ||
        // A report is written under its name and a number, and then renamed.
        written.some(
          (name) =>
            resolve(path) === name ||
            resolve(path).startsWith(`${name}${sep}`) ||
            resolve(path).replace(/\.\d+$/, "") === name,
        ));
    this.#watcher = watch(this.folders, { ignoreInitial: true, ignored: isIgnored, ignorePermissionErrors: true });
    this.#watcher.on("all", (event, path) => event.endsWith("Dir") || onChange(resolve(path)));
  }

  /** Settles once changes are noticed. `failed` is told where they no longer are, as at the system's limit on watches. */
  async ready(failed: (error: HarnessError) => void): Promise<void> {
    this.#watcher.on("error", (error) =>
      failed(
        new HarnessError(
          `--watch cannot follow the files: ${(error as Error).message}. Have git ignore large folders.`,
        ),
      ),
    );
    await once(this.#watcher, "ready").catch(() => {});
  }

  #those(paths: readonly string[], words: string[], input?: string): string[] {
    const repository = this.#repository;
    const named = new Set(
      repository
        ?.ask(words, { input })
        ?.split("\0")
        .map((name) => resolve(repository.top, name)),
    );
    return paths.filter((path) => named.has(path));
  }

  /** A build makes new files that git ignores, so it is asked again at each change. */
  notIgnored(paths: readonly string[]): string[] {
    const inside = paths.filter((path) => this.#repository && isBelow(this.#repository.top, path));
    const ignored = inside.length > 0 ? this.#those(inside, ["check-ignore", "--stdin", "-z"], inside.join("\0")) : [];
    return paths.filter((path) => !ignored.includes(path));
  }

  mayBeSource(path: string): boolean {
    return isSourceName(path) || isOfSuite(this.#root, path);
  }

  tracked(paths: readonly string[]): string[] {
    return this.#those(paths, ["ls-files", "-z"]);
  }

  close(): Promise<void> {
    return this.#watcher.close();
  }
}
