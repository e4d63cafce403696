import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join, posix, resolve } from "node:path";
import { lcovParser } from "@friedemannsommer/lcov-parser/sync";
import { pythonHooks } from "../../engines/hooks.js";
import { decodeUtf8 } from "../../json/decode-utf8.js";
import type { CoverageToolName, EngineSpec } from "../../model/engine-spec.js";
import { clip } from "../../model/words.js";
import { readBytes } from "../../suite/read-bytes.js";
import { filesBelow } from "../../suite/suite-folder.js";
import { compilerTool, programFile } from "../../transport/platform.js";
import { type Finished, type ProgramOptions, runProgram } from "../../transport/run-program.js";
import { NoEvidence } from "../no-evidence.js";
import { addCount, type Counts, type FileCounts, fileCounts, sumOfCounts } from "./counts.js";
import { V8Reader } from "./v8-counts.js";

export interface CoverageTool {
  /** What a process needs in its environment to write its counts into `folder`. */
  env(folder: string): Record<string, string>;
  read(folder: string): Promise<Counts>;
}

/** The instrumented engine, with the folder of its sources. */
export interface Instrumented {
  spec: EngineSpec;
  root: string;
  signal: AbortSignal;
}

const filesIn = (folder: string, ending: string): string[] =>
  filesBelow(folder).flatMap((name) => (name.endsWith(ending) ? join(folder, name) : []));

async function output(command: string | string[], options: ProgramOptions, howToGet: string): Promise<string> {
  const { clean, how, spawnError, stdout, log } = await runProgram(command, options);
  const name = typeof command === "string" ? command : command[0];
  if (clean) return stdout;
  const said = log.trim() && `: ${clip(log.trim().split("\n").at(-1) as string, 200)}`;
  throw new NoEvidence(`\`${name}\` ${spawnError ? "was not found" : how + said}. ${howToGet}`);
}

function countsOfLcov(text: string, cwd: string): Counts {
  const counts: Counts = new Map();
  for (const { path, lines, functions } of lcovParser({ from: text.replaceAll("\r\n", "\n") })) {
    const file = fileCounts(counts, resolve(cwd, path));
    for (const { line, hit } of lines.details) addCount(file.lines, line, hit);
    for (const { line, hit } of functions.details) addCount(file.calls, line, hit);
  }
  return counts;
}

const python = ({ spec }: Instrumented): CoverageTool => ({
  env: () => pythonHooks(spec.env),
  async read(folder) {
    const written = filesIn(folder, ".json").map((path): Counts => {
      const files = Object.entries<Record<keyof FileCounts, [never, number][]>>(JSON.parse(readFileSync(path, "utf8")));
      return new Map(
        files.map(([name, { lines, calls, sites }]) => [
          resolve(name),
          { lines: new Map(lines), ends: new Map(), calls: new Map(calls), sites: new Map(sites) },
        ]),
      );
    });
    return sumOfCounts(written);
  },
});

function node(): CoverageTool {
  const reader = new V8Reader();
  return {
    env: (folder) => ({ NODE_V8_COVERAGE: folder }),
    async read(folder) {
      const counts: Counts = new Map();
      for (const path of filesIn(folder, ".json")) reader.add(counts, JSON.parse(readFileSync(path, "utf8")));
      return counts;
    },
  };
}

function go({ spec, root, signal }: Instrumented): CoverageTool {
  const run = (...words: string[]): Promise<string> =>
    output(["go", ...words], { cwd: root, env: spec.env, signal }, "It comes with Go 1.20 or later, from go.dev/dl.");
  let packages: Promise<string> | undefined;
  return {
    env: (folder) => ({ GOCOVERDIR: folder }),
    async read(folder) {
      const counts: Counts = new Map();
      if (!readdirSync(folder).some((name) => name.startsWith("covcounters"))) return counts;
      await run("tool", "covdata", "textfmt", `-i=${folder}`, `-o=${join(folder, "profile")}`);
      // A profile names files by their import path.
      packages ??= run("list", "-e", "-deps", "-f", "{{.ImportPath}}\t{{.Dir}}", "./...");
      const folders = new Map((await packages).split(/\r?\n/).map((line) => line.split("\t") as [string, string]));
      const profile = readFileSync(join(folder, "profile"), "utf8");
      const texts = new Map<string, string[]>();
      for (const [, name = "", ...numbers] of profile.matchAll(/^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)\r?$/gm)) {
        const [first = 0, from = 0, last = 0, to = 0, ran = 0] = numbers.map(Number);
        const path = isAbsolute(name) ? name : join(folders.get(posix.dirname(name)) ?? root, posix.basename(name));
        if (!texts.has(path)) texts.set(path, existsSync(path) ? readFileSync(path, "latin1").split("\n") : []);
        const { lines } = fileCounts(counts, path);
        // Blocks come in order, and a line belongs to the first that has a word of it: `} else if` closes one block and begins another.
        for (let line = first; line <= last; line++) {
          const text = texts.get(path)?.[line - 1] ?? "";
          const part = text.slice(line === first ? from - 1 : 0, line === last ? to - 1 : undefined);
          if (!lines.has(line) && (/\w/.test(part) || text.startsWith("func"))) lines.set(line, ran);
        }
      }
      return counts;
    },
  };
}

interface GcovReport {
  current_working_directory?: string;
  files: {
    file: string;
    lines: { line_number: number; count: number }[];
    functions: { start_line: number; execution_count: number }[];
  }[];
}

const gcc = ({ spec, signal }: Instrumented): CoverageTool => ({
  env: (folder) => ({ GCOV_PREFIX: folder, GCOV_PREFIX_STRIP: "0" }),
  async read(folder) {
    const counts: Counts = new Map();
    const data = filesIn(folder, ".gcda");
    // Below the prefix, each file has the path that it would have had, beside the compiler's notes that gcov needs.
    for (const path of data) {
      const notes = path.replace(/gcda$/, "gcno");
      if (existsSync(notes.slice(folder.length))) copyFileSync(notes.slice(folder.length), notes);
    }
    const command = [process.env.GCOV ?? "gcov", "--json-format", "--stdout", ...data];
    const howToGet = `It comes with GCC 9 or later, and must be of the compiler's version. GCOV may name it.`;
    const text = data.length > 0 ? await output(command, { cwd: folder, signal }, howToGet) : "";
    for (const report of text
      .split("\n")
      .filter(Boolean)
      .map((line): GcovReport => JSON.parse(line))) {
      for (const { file, lines, functions } of report.files) {
        const into = fileCounts(counts, resolve(report.current_working_directory ?? spec.cwd, file));
        for (const { line_number, count } of lines) addCount(into.lines, line_number, count);
        for (const { start_line, execution_count } of functions) addCount(into.calls, start_line, execution_count);
      }
    }
    return counts;
  },
});

function llvm({ spec, root, signal }: Instrumented): CoverageTool {
  const options = { cwd: spec.cwd, env: spec.env, signal };
  const howToGet =
    "It must be of the compiler's LLVM version. For Rust: `rustup component add llvm-tools`. LLVM_COV and LLVM_PROFDATA may name both programs.";
  let rustLibraries: Promise<Finished> | undefined;
  const run = async (name: string, ...words: string[]): Promise<string> => {
    rustLibraries ??= runProgram(["rustc", "--print", "target-libdir"], options);
    const rustTools = join(dirname((await rustLibraries).stdout.trim()), "bin");
    const isRust =
      (await rustLibraries).clean &&
      existsSync(rustTools) &&
      readdirSync(rustTools).some((file) => file.startsWith(name));
    const named = process.env[name.toUpperCase().replace("-", "_")];
    return output(
      [...(named ? [named] : isRust ? [join(rustTools, name)] : compilerTool(name)), ...words],
      options,
      howToGet,
    );
  };
  return {
    env: (folder) => ({ LLVM_PROFILE_FILE: join(folder, "%p.profraw") }),
    async read(folder) {
      const [raw, merged] = [filesIn(folder, ".profraw"), join(folder, "merged.profdata")];
      if (raw.length === 0) return new Map();
      await run("llvm-profdata", "merge", "-sparse", ...raw, "-o", merged);
      const program = programFile(resolve(spec.cwd, spec.command[0] as string));
      const isOfDependency = /[\\/]\.cargo[\\/]/.test(root);
      const foreign = `-ignore-filename-regex=[\\\\/](${isOfDependency ? "" : "\\.cargo|"}rustc|\\.rustup)[\\\\/]`;
      return countsOfLcov(
        await run("llvm-cov", "export", "-format=lcov", foreign, `-instr-profile=${merged}`, program),
        spec.cwd,
      );
    },
  };
}

const lcov = ({ spec, signal }: Instrumented): CoverageTool => ({
  env: () => ({}),
  async read(folder) {
    const [report, path] = [spec.coverage?.report, join(folder, "lcov.info")];
    const options = { cwd: spec.cwd, env: { ...spec.env, HARNESS_COVERAGE: folder }, signal };
    if (report) await output(report, options, 'That is the "report" of its "coverage" in harness.json.');
    if (existsSync(path)) return countsOfLcov(decodeUtf8(readBytes(path)), spec.cwd);
    throw new NoEvidence(
      'no lcov.info was written into $HARNESS_COVERAGE. Have the "report" of its "coverage" do that.',
    );
  },
});

/** The `gcov` of Clang, which macOS has, writes no JSON. So a build that left LLVM's own profiles is read as such. */
function gccOrClang(engine: Instrumented): CoverageTool {
  const [ofGcc, ofClang] = [gcc(engine), llvm(engine)];
  return {
    env: (folder) => ({ ...ofGcc.env(folder), ...ofClang.env(folder) }),
    read: (folder) => (filesIn(folder, ".profraw").length > 0 ? ofClang : ofGcc).read(folder),
  };
}

export const COVERAGE_TOOLS: Record<CoverageToolName, (engine: Instrumented) => CoverageTool> = {
  python,
  node,
  go,
  gcc: gccOrClang,
  llvm,
  lcov,
};
