import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { withSourceRoot } from "../../engines/source-root.js";
import { HarnessError } from "../../model/harness-error.js";
import type { Plan } from "../../model/step.js";
import { type LiveEngine, type Seen, withOptions } from "../../play/engine.js";
import { playAlone } from "../../play/play-alone.js";
import type { Session } from "../../play/session.js";
import { isBelow } from "../../suite/suite-folder.js";
import { shipped } from "../../transport/shipped.js";
import { withTemporaryFolder } from "../../transport/temporary-folder.js";
import { NoEvidence } from "../no-evidence.js";
import { Sources } from "../sources.js";
import type { Counts } from "./counts.js";
import { COVERAGE_TOOLS, type CoverageTool } from "./tools.js";

/** Counting slows an engine down, and it writes its counts as it exits. */
const [TIMEOUT_FACTOR, EXIT_GRACE_MS] = [10, 30_000];

const TOOLCHAIN = /^\/(usr\/(local\/)?(include|lib)|rustc|Library|Applications)\/|[\\/](\.cargo|\.rustup|_deps)[\\/]/;
const OUR_FILES = ["adapters/gymnasium/", "adapters/functions/", "dist/functions.js"].map(shipped);
const OUR_PACKAGE = /[\\/]engine-harness[\\/](dist[\\/]kit\.js|adapters[\\/]kits[\\/])/;

/** Plays an engine's instrumented build, and counts the lines of its own sources. */
export class LineCounter {
  readonly sources = new Sources();
  readonly #engine: LiveEngine;
  readonly #tool: CoverageTool;
  readonly #root: string | undefined;

  private constructor(engine: LiveEngine, tool: CoverageTool, root: string | undefined) {
    this.#engine = engine;
    this.#tool = tool;
    this.#root = root;
  }

  /** Builds the instrumented engine. Throws `NoEvidence` where there can be none. */
  static async of(session: Session, given: LiveEngine): Promise<LineCounter> {
    await session.build(given).catch(rethrowAsNoEvidence);
    const plain = await withSourceRoot(given.pool.spec, session.playing.signal);
    const { coverage, name, cwd } = plain;
    if (!coverage)
      throw new NoEvidence(
        `${name} has no "coverage" entry in harness.json. docs/explain.md has one for each language.`,
      );
    const root = resolve(cwd, coverage.root ?? ".");
    if (!existsSync(root))
      throw new NoEvidence(
        `the "root" of ${name}'s "coverage", ${coverage.root}, is not there. Name the folder of its sources.`,
      );
    const spec = {
      ...plain,
      // The engine's own build has run by now.
      build: coverage.build,
      revision: undefined,
      command: coverage.command ?? plain.command,
      timeout: plain.timeout * TIMEOUT_FACTOR,
      exitGraceMs: EXIT_GRACE_MS,
    };
    const tool = COVERAGE_TOOLS[coverage.tool]({ spec, root, signal: session.playing.signal });
    // What a process is given yields to harness.json, so the tool's variables are taken out of that.
    const env = Object.fromEntries(Object.entries(spec.env ?? {}).filter(([variable]) => !(variable in tool.env(""))));
    // Cargo's build scripts and macros count their lines too, and would write that among the sources.
    const buildEnv = { LLVM_PROFILE_FILE: join(tmpdir(), "harness-build.profraw") };
    const engine = session.engineOf({ ...spec, env, buildEnv }, { judged: false });
    await session.build({ ...engine, name: `${name}, to count its lines` }).catch(rethrowAsNoEvidence);
    return new LineCounter(engine, tool, coverage.root === undefined ? undefined : realpathSync(root));
  }

  #isOwn(path: string): boolean {
    const isInside =
      this.#root === undefined ? /-packages[\\/]/.test(path) || !TOOLCHAIN.test(path) : isBelow(this.#root, path);
    return isInside && !OUR_PACKAGE.test(path) && !OUR_FILES.some((one) => path.startsWith(one));
  }

  /** Plays a plan in a fresh process. */
  count(plan: Plan, listen?: (seen: Seen) => unknown): Promise<Counts> {
    return withTemporaryFolder(async (folder) => {
      const env = { ...this.#tool.env(folder), HARNESS_COVERAGE: folder };
      const engine = withOptions(this.#engine, { env, oneAtATime: true, mustExit: true });
      const { failures } = await playAlone(engine, plan, listen).catch(rethrowAsNoEvidence);
      const all = await this.#tool.read(folder);
      const own = [...all].filter(([path]) => this.#isOwn(path));
      await this.sources.load(own.map(([path]) => path));
      const counts = new Map(own.filter(([path]) => this.sources.of(path)?.isKit === false));
      if (counts.size > 0) return counts;
      const { name, coverage } = this.#engine.pool.spec;
      if (all.size > 0)
        throw new NoEvidence(
          `none of the files that ${name} ran is among its sources. Set the "root" of its "coverage".`,
        );
      const ended = failures.some(({ finding }) => finding === "crash" || finding === "timeout");
      throw new NoEvidence(
        ended
          ? `${name} did not live to write its counts. \`harness debug\` stops before that step.`
          : `${name} wrote no counts for ${coverage?.tool}. It must be built to count, and exit by itself when its input ends; see docs/explain.md.`,
      );
    });
  }
}

function rethrowAsNoEvidence(error: unknown): never {
  throw error instanceof HarnessError ? new NoEvidence(error.message) : error;
}
