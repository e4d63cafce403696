import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import spawn from "cross-spawn";
import { MAX_BYTES } from "../json/json.js";
import { HarnessError } from "../model/harness-error.js";
import { clip } from "../model/words.js";

/** None of these may make git write into the user's repository, or leave a file out of a checkout. */
const SETTINGS = ["core.splitIndex=false", "core.fsmonitor=false", "core.sparseCheckout=false", "core.quotePath=false"];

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
      encoding: "utf8",
    });
    if (error) return "git is not installed";
    const [top = "", prefix = ""] = stdout.split("\n");
    return status === 0
      ? new Repository(realpathSync(top), prefix)
      : `the suite is in no git repository (${stderr.trim().split("\n")[0]})`;
  }

  static neededFor(what: string, folder: string): Repository {
    const repository = Repository.around(folder);
    if (typeof repository === "string") throw new HarnessError(`${what} needs the suite's history, but ${repository}.`);
    return repository;
  }

  #run(words: readonly string[], { env, input }: GitOptions): { ok: boolean; stdout: Buffer; stderr: string } {
    const flags = ["--no-optional-locks", ...SETTINGS.flatMap((setting) => ["-c", setting])];
    const { status, stdout, stderr } = spawn.sync("git", [...flags, ...words], {
      cwd: this.top,
      env: { ...process.env, ...env },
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

  /** Writes a commit or a tree into a folder, through an index of its own. Submodules come from the user's clones of them. */
  checkOut(tree: string, folder: string): void {
    const env = { GIT_INDEX_FILE: `${folder}.index` };
    mkdirSync(folder, { recursive: true });
    try {
      this.bytes(["read-tree", tree], { env });
      this.bytes(["checkout-index", "--all", "--force", `--prefix=${folder}/`], { env });
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
    for (const [, commit = "", path = ""] of this.bytes(["ls-tree", "-r", "-z", tree])
      .toString()
      .matchAll(/(?:^|\0)160000 commit (\w+)\t([^\0]+)/g)) {
      // One that the user has not cloned is one that their own build does without.
      if (!existsSync(join(this.top, path, ".git"))) continue;
      const submodule = new Repository(join(this.top, path), "");
      if (submodule.ask(["cat-file", "-e", commit]) === undefined)
        throw new HarnessError(
          `The submodule ${path} lacks the commit ${commit.slice(0, 10)}, which that revision needs. Run \`git fetch\` in it.`,
        );
      submodule.checkOut(commit, join(folder, path));
    }
  }

  /** The commit that last changed a file below the suite's folder, or why no commit has the file as it is now. */
  lastChangeOf(name: string): { commit: string } | string {
    const path = `:(literal)${posix.join(this.prefix, name)}`;
    const commit = this.ask(["log", "-1", "--format=%H", "--", path]);
    if (commit && this.ask(["status", "--porcelain", "--", path]) === "") return { commit };
    return `${name} ${commit ? "has changes that are" : "is"} not committed`;
  }

  /** Whether a line of the work tree, or of a `later` checkout, differs from what a commit has. Lines around a removal count as changed. */
  changesSince(commit: string, later?: { commit: string; tree: string }): (path: string, line: number) => boolean {
    const flags = ["--patch", "--unified=0", "--find-renames", "--no-prefix", commit];
    const hunks = new Map<string, [number, number][]>();
    let own: [number, number][] = [];
    for (const line of later ? this.lines("diff-tree", ...flags, later.commit) : this.lines("diff-index", ...flags)) {
      const [, first, length = "1"] = /^@@ \S+ \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
      if (first) own.push([Number(first), Number(first) + (length === "0" ? 1 : Number(length) - 1)]);
      if (!line.startsWith("+++ ")) continue;
      own = [];
      hunks.set(resolve(later?.tree ?? this.top, line.slice(4).trimEnd()), own);
    }
    for (const name of later ? [] : this.lines("ls-files", "--others", "--exclude-standard"))
      hunks.set(resolve(this.top, name), [[1, Number.POSITIVE_INFINITY]]);
    return (path, line) => hunks.get(path)?.some(([first, last]) => line >= first && line <= last) ?? false;
  }
}
