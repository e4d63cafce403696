import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { isAbsolute, join, posix, resolve, sep } from "node:path";
import spawn from "cross-spawn";
import { MAX_BYTES } from "../json/json.js";
import { HarnessError } from "../model/harness-error.js";
import { clip } from "../model/words.js";

/** None of these may make git write into the user's repository, or leave a file out of a checkout. */
const SETTINGS = ["core.splitIndex=false", "core.fsmonitor=false", "core.sparseCheckout=false", "core.quotePath=false"];
/** Nor may the user's own taste change the text that is read. */
const PLAIN_OUTPUT = [
  "log.showSignature=false",
  "color.ui=never",
  "color.grep=never",
  "grep.fullName=true",
  "i18n.logOutputEncoding=UTF-8",
  "submodule.recurse=false",
];

/**
 * Git gives a hook the variables of the command that runs it, and with `GIT_DIR` alone any folder passes for the top of
 * the work tree. A user who sets `GIT_WORK_TREE` too means both.
 */
function gitEnvironment(): NodeJS.ProcessEnv {
  const {
    GIT_DIR,
    GIT_WORK_TREE,
    GIT_INDEX_FILE: _index,
    GIT_PREFIX: _prefix,
    GIT_COMMON_DIR: _common,
    ...env
  } = process.env;
  const isMeant = GIT_DIR && GIT_WORK_TREE && isAbsolute(GIT_WORK_TREE);
  return isMeant ? { ...env, GIT_DIR: resolve(GIT_DIR), GIT_WORK_TREE } : env;
}

interface GitOptions {
  env?: Record<string, string>;
  input?: string;
}

/** The git repository around a folder. It is only ever read: its work tree, index and branches are left as they are. */
export class Repository {
  /** The top of its work tree. */
  readonly top: string;
  /** The folder's name below that, with a `/` at its end unless it is empty. */
  readonly prefix: string;

  private constructor(top: string, prefix: string) {
    this.top = top;
    this.prefix = prefix;
  }

  /** The repository, or why there is none. */
  static around(folder: string): Repository | string {
    const { error, status, stdout, stderr } = spawn.sync("git", ["rev-parse", "--show-toplevel", "--show-prefix"], {
      cwd: folder,
      env: gitEnvironment(),
      encoding: "utf8",
    });
    if (error) return "git is not installed";
    const [top = "", prefix = ""] = stdout.split("\n");
    return status === 0
      ? new Repository(realpathSync(top), prefix)
      : `the suite is in no git repository (${stderr.trim().split("\n")[0]})`;
  }

  /** The repository whose work tree has this top. */
  static at(top: string): Repository {
    return new Repository(top, "");
  }

  static neededFor(what: string, folder: string): Repository {
    const repository = Repository.around(folder);
    if (typeof repository === "string") throw new HarnessError(`${what} needs the suite's history, but ${repository}.`);
    return repository;
  }

  #run(words: readonly string[], { env, input }: GitOptions): { ok: boolean; stdout: Buffer; stderr: string } {
    const flags = ["--no-optional-locks", ...[...SETTINGS, ...PLAIN_OUTPUT].flatMap((setting) => ["-c", setting])];
    const { status, stdout, stderr } = spawn.sync("git", [...flags, ...words], {
      cwd: this.top,
      env: { ...gitEnvironment(), ...env },
      input,
      maxBuffer: MAX_BYTES,
    });
    return { ok: status === 0, stdout, stderr: String(stderr).trim() };
  }

  /** Its output, or nothing where git fails. */
  ask(words: readonly string[], options: GitOptions = {}): string | undefined {
    const { ok, stdout } = this.#run(words, options);
    return ok ? stdout.toString().trimEnd() : undefined;
  }

  bytes(words: readonly string[], options: GitOptions = {}): Buffer {
    const { ok, stdout, stderr } = this.#run(words, options);
    if (ok) return stdout;
    throw new HarnessError(`git ${words[0]} failed: ${stderr}`);
  }

  lines(...words: string[]): string[] {
    return this.bytes(words).toString().split("\n").filter(Boolean);
  }

  /** What to add to a message, where history may be missing. */
  get shallowHint(): string {
    const isShallow = this.ask(["rev-parse", "--is-shallow-repository"]) === "true";
    return isShallow ? " This is a shallow clone: `git fetch --unshallow` gets the rest of its history." : "";
  }

  commitOf(revision: string): string {
    const commit = revision.startsWith("-")
      ? undefined
      : this.ask(["rev-parse", "--verify", "--quiet", `${revision}^{commit}`]);
    if (commit) return commit;
    throw new HarnessError(
      `git knows no commit "${clip(revision, 100)}".${this.shallowHint || " Check its name, or fetch it."}`,
    );
  }

  /** `name` is below the suite's folder. */
  objectAt(commit: string, name: string): string | undefined {
    return this.ask(["rev-parse", "--verify", "--quiet", `${commit}:${this.prefix}${name}`]);
  }

  #names(words: readonly string[]): string[] {
    return this.ask(words)?.split("\0").filter(Boolean) ?? [];
  }

  /** The folder that the suite was in at a commit, as a `prefix`, by what has become of the files of its lock. */
  prefixAt(commit: string, isOfLock: RegExp): string | undefined {
    const changes = this.ask(["diff-index", "--find-renames=30%", "-l0", "--name-status", "-z", commit]) ?? "";
    for (const [, was = "", now = ""] of changes.matchAll(/(?:^|\0)R\d+\0([^\0]+)\0([^\0]+)/g)) {
      const name = now.slice(this.prefix.length);
      if (now.startsWith(this.prefix) && isOfLock.test(name) && `/${was}`.endsWith(`/${name}`))
        return was.slice(0, -name.length);
    }
    return undefined;
  }

  /** The text files of a commit that hold a text. */
  filesMentioning(commit: string, text: string): string[] {
    const spellings = [text, text.replaceAll("\\", "/")].flatMap((one) => ["-e", one]);
    return this.#names(["grep", "-I", "-l", "-z", "--fixed-strings", ...spellings, commit]).map((name) =>
      name.slice(commit.length + 1),
    );
  }

  /** A commit's submodules, each with its path and its commit. One that the user has not cloned is one that their own build does without. */
  #submodules(commit: string): [path: string, commit: string][] {
    return this.#names(["ls-tree", "-r", "-z", commit]).flatMap((entry): [string, string][] => {
      const [, own, path = ""] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
      return own && existsSync(join(this.top, path, ".git")) ? [[path, own]] : [];
    });
  }

  /** The paths of the submodules that a checkout of a commit would have, at any depth. */
  clonedSubmodules(commit: string): string[] {
    return this.#submodules(commit).flatMap(([path, own]) => [
      path,
      ...Repository.at(join(this.top, path))
        .clonedSubmodules(own)
        .map((below) => `${path}/${below}`),
    ]);
  }

  /**
   * Writes a commit into a folder, or `only` some paths of it, through an index of its own. Each file keeps its path, by
   * which filters such as LFS know it. Submodules come from the user's clones of them.
   */
  checkOut(commit: string, folder: string, only?: readonly string[]): void {
    const env = { GIT_INDEX_FILE: `${folder}.index` };
    mkdirSync(folder, { recursive: true });
    try {
      this.bytes(["read-tree", commit], { env });
      const input =
        only && this.bytes(["ls-files", "-z", "--", ...only.map((path) => `:(literal)${path}`)], { env }).toString();
      this.bytes(["checkout-index", "--force", `--prefix=${folder}/`, ...(only ? ["-z", "--stdin"] : ["--all"])], {
        env,
        input,
      });
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
    for (const [path, own] of only ? [] : this.#submodules(commit)) {
      const submodule = Repository.at(join(this.top, path));
      if (submodule.ask(["cat-file", "-e", own]) === undefined)
        throw new HarnessError(
          `The submodule ${path} lacks the commit ${own.slice(0, 10)}, which that revision needs. Run \`git fetch\` in it.`,
        );
      submodule.checkOut(own, join(folder, path));
    }
  }

  /** The commit that last changed a file below the suite's folder, or why no commit has the file as it is now. */
  lastChangeOf(name: string): { commit: string } | string {
    const path = `:(literal)${posix.join(this.prefix, name)}`;
    const commit = this.ask(["rev-list", "-1", "HEAD", "--", path]);
    if (commit && this.ask(["status", "--porcelain", "--untracked-files=all", "--", path]) === "") return { commit };
    return `${name} ${commit ? "has changes that are" : "is"} not committed`;
  }

  /** Whether a line of the work tree, or of a `later` checkout, differs from what a commit has. Lines around a removal count as changed. */
  changesSince(commit: string, later?: { commit: string; tree: string }): IsChanged {
    const flags = ["--patch", "--unified=0", "--find-renames", "--no-prefix", "--ignore-submodules=none", commit];
    const [hunks, submodules] = [new Map<string, [number, number][]>(), new Map<string, IsChanged>()];
    let [path, isInHeader] = ["", false];
    for (const line of later ? this.lines("diff-tree", ...flags, later.commit) : this.lines("diff-index", ...flags)) {
      const [, first, length = "1"] = /^@@ \S+ \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
      const [, sign, pinned = ""] = /^([-+])Subproject commit (\w+)/.exec(line) ?? [];
      if (first) hunks.get(path)?.push([Number(first), Number(first) + (length === "0" ? 1 : Number(length) - 1)]);
      if (sign && !later && !submodules.has(path))
        submodules.set(path, changesOfSubmodule(path, sign === "-" && pinned));
      // An added line may begin as a header does.
      isInHeader = line.startsWith("diff ") || (isInHeader && !first);
      if (!isInHeader || !line.startsWith("+++ ")) continue;
      path = resolve(later?.tree ?? this.top, line.slice(4).trimEnd());
      hunks.set(path, []);
    }
    for (const name of later ? [] : this.lines("ls-files", "--others", "--exclude-standard"))
      hunks.set(resolve(this.top, name), [[1, Number.POSITIVE_INFINITY]]);
    return (file, line) =>
      [...submodules].find(([folder]) => file.startsWith(folder + sep))?.[1](file, line) ??
      hunks.get(file)?.some(([first, last]) => line === undefined || (line >= first && line <= last)) ??
      false;
  }
}

export type IsChanged = (path: string, line?: number) => boolean;

/** All of a submodule has changed where it is new, or lacks the earlier commit. */
function changesOfSubmodule(folder: string, commit: string | false): IsChanged {
  if (!commit || !existsSync(join(folder, ".git"))) return () => true;
  const own = Repository.at(folder);
  return own.ask(["rev-parse", "--verify", `${commit}^{commit}`]) ? own.changesSince(commit) : () => true;
}
