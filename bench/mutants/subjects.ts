// The engines that get mutated, and the suite around each.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

export interface Engine {
  command: string[];
  build?: string;
  coverage?: { tool: string; root: string; build: string; command: string[] };
}

export interface Subject {
  /** How many mutants the list keeps. */
  wanted: number;
  /** Someone else's code, of which the list may hold no text. */
  foreign?: true;
  /** The sound text of each file that may be mutated, by its path in the suite. */
  sources(): Map<string, string>;
  /** Where the suite must be, if not in a new folder. */
  folder?: string;
  /** Fills the suite with all but harness.json. */
  copy(suite: string): void;
  /** Runs once the mutant is written. */
  bundle?(suite: string): void;
  reference: Engine;
  /** The reference for `explain`. Beside its own sound source, the changed line would be the only one that differs. */
  independent?: Engine;
  port: Engine;
}

const CHESS = "examples/chess";
const CRATE = "adapters/tower/rust";
/** Outlives a run, so that Rust builds are incremental. Each checkout has its own. */
const CACHE = join(tmpdir(), `harness-mutants-${createHash("sha256").update(process.cwd()).digest("hex").slice(0, 8)}`);

function copyAll(from: string, parts: string[], to: string): void {
  const filter = (path: string): boolean => !/(__pycache__|target)$/.test(path);
  for (const part of parts) cpSync(join(from, part), join(to, part), { recursive: true, filter });
}

function tower(language: string, sources = ""): Pick<Subject, "sources" | "copy" | "reference"> {
  const folder = `adapters/tower/${language}${sources}`;
  const parts = [
    "schema.json",
    "rules.json",
    "scenarios",
    "expected",
    "fixtures",
    "dist/tower.js",
    "dist/tower.js.map",
    "package.json",
  ];
  const foldersOf = (name: string): string[] => [`adapters/kits/${name}`, `adapters/tower/${name}`];
  return {
    sources() {
      const names = readdirSync(folder).filter((name) => /^(?!picture\.|play\.).*\.(py|ts|rs)$/.test(name));
      return new Map(names.map((name) => [`${folder}/${name}`, readFileSync(join(folder, name), "utf8")]));
    },
    copy: (suite) =>
      copyAll(".", [...parts, ...[...new Set([language, "python", "typescript"])].flatMap(foldersOf)], suite),
    reference: { command: ["node", "dist/tower.js"] },
  };
}

/** Cargo goes by the times of files: without `touch`, a kept suite would get the mutant that was built last. */
function cargo(target: string, env = ""): { build: string; command: string[] } {
  const flags = `--quiet --locked --manifest-path ${CRATE}/Cargo.toml`;
  return {
    build: `touch ${CRATE}/src/main.rs && ${env}CARGO_TARGET_DIR="${join(CACHE, target)}" cargo build ${flags}`,
    command: [join(CACHE, target, "debug/tower")],
  };
}

/** Instrumented build scripts and macros write profiles too, by default into their own source folders. */
const INSTRUMENTED = `RUSTFLAGS="-C instrument-coverage" LLVM_PROFILE_FILE="${join(CACHE, "build.profraw")}" `;

function chessSource(): string {
  const path = `${CHESS}/node_modules/chess.js/dist/esm/chess.js`;
  if (!existsSync(path)) throw new Error(`chess.js is not installed: run "npm ci" in ${CHESS}`);
  return readFileSync(path, "utf8").replace(/^\/\/# sourceMappingURL=.*/m, "");
}

function copyChess(suite: string): void {
  copyAll(CHESS, ["schema.json", "scenarios/games", "scenarios/rules", "expected/games", "expected/rules"], suite);
  copyAll(".", ["package.json", "dist/kit.js"], join(suite, "node_modules/engine-harness"));
  copyAll(CHESS, ["node_modules/chessops", "node_modules/@badrap"], join(suite, "chessops"));
  copyAll(CHESS, ["package.json", "serve-chess.js", "chessops-adapter.js"], join(suite, "chessops"));
  const adapter = readFileSync(`${CHESS}/chessjs-adapter.js`, "utf8").replace('from "chess.js"', 'from "./chess.js"');
  for (const side of ["reference", "port"]) {
    copyAll(CHESS, ["package.json", "serve-chess.js"], join(suite, side));
    writeFileSync(join(suite, side, "adapter.js"), adapter);
    writeFileSync(join(suite, side, "chess.js"), chessSource());
  }
}

export type SubjectName = "python" | "typescript" | "rust" | "chess";

export const SUBJECTS: Record<SubjectName, Subject> = {
  python: { ...tower("python"), wanted: 112, port: { command: ["python3", "adapters/tower/python/main.py"] } },
  typescript: {
    ...tower("typescript"),
    independent: { command: ["python3", "adapters/tower/python/main.py"] },
    wanted: 88,
    bundle(suite) {
      buildSync({
        absWorkingDir: suite,
        entryPoints: ["adapters/tower/typescript/main.ts"],
        outfile: "dist/port.js",
        bundle: true,
        sourcemap: true,
        platform: "node",
        format: "esm",
        logLevel: "silent",
      });
    },
    port: { command: ["node", "dist/port.js"] },
  },
  rust: {
    ...tower("rust", "/src"),
    wanted: 40,
    folder: join(CACHE, "suite"),
    port: { ...cargo("plain"), coverage: { tool: "llvm", root: CRATE, ...cargo("covered", INSTRUMENTED) } },
  },
  chess: {
    wanted: 80,
    foreign: true,
    sources: () => new Map([["port/chess.js", chessSource()]]),
    copy: copyChess,
    reference: { command: ["node", "reference/adapter.js"] },
    independent: { command: ["node", "chessops/chessops-adapter.js"] },
    port: { command: ["node", "port/adapter.js"] },
  },
};
