import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CopiedEngine, copySources } from "../engines/copy-sources.js";
import type { Copy } from "../engines/in-copy.js";
import { withSourceRoot } from "../engines/source-root.js";
import type { EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import { clip, listSome } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { CannotStart } from "../rpc/engine-client.js";
import { type FrameSites, instrument, type Site, type SiteKind } from "../source/instrument.js";
import type { Language } from "../source/language.js";
import { LANGUAGES, languageOf } from "../source/languages.js";
import { isKit } from "../source/source-file.js";
import { isFileNamed, placesInBuildLog } from "./build-log.js";
import { loadedPackageFiles } from "./loaded-packages.js";
import { NoEvidence } from "./no-evidence.js";
import { RUNTIMES, type Runtime, sitesFile } from "./runtimes.js";
import { syntaxReader } from "./sources.js";

/** Tracing slows an engine down, and it writes the last of its trace as it exits. */
const [TIMEOUT_FACTOR, EXIT_GRACE_MS] = [10, 10_000];
/** A larger file is data, or was generated. */
const MAX_FILE_BYTES = 2_000_000;
const MAX_BUILDS = 12;
const NOT_PLAYED =
  /(^|[\\/])(\.[^\\/]+|node_modules|target|benches|obj|CMakeFiles)[\\/]|(^|[\\/])build\.rs$|\.d\.[cm]?ts$|\.min\.js$/;

/** A copy of an engine that records its values. */
export interface TracedEngine {
  plain: LiveEngine;
  engine: LiveEngine;
  /** By their ids. Their paths are those of the original. */
  sites: Site[];
  tree: Copy;
  pins: Runtime["pins"];
  /** The files that would not build or start traced, and are as they were. */
  untraced: string[];
}

interface TracedFile {
  name: string;
  language: Language;
  text: string;
  /** For each line that a build has refused, how often. The first time costs it its reads, and the second all its sites. */
  refused: Map<number, number>;
  isLeftOut: boolean;
  made?: { text: string; frames: FrameSites[] };
}

/** The languages that an engine's command and build speak of, or all where they speak of none. */
export function languagesOf({ command, build, coverage }: EngineSpec, withUntraced = false): Language[] {
  const traced = LANGUAGES.filter(({ tracing }) => tracing || withUntraced);
  const named = (words: unknown[]): Language[] =>
    traced.filter(
      ({ tracing, files }) => tracing?.programs.test(words.join(" ")) || words.some((word) => files.test(String(word))),
    );
  return [named(command), named([build, coverage?.build].flat()), traced].find(({ length }) => length > 0) ?? [];
}

function filesOf({ root, files }: CopiedEngine, plain: EngineSpec, loaded: ReadonlySet<string>): TracedFile[] {
  const languages = languagesOf(plain);
  const all = files.flatMap((name) => {
    const [language, path] = [languageOf(name), join(root.copy, name)];
    if (
      !language ||
      !languages.includes(language) ||
      (NOT_PLAYED.test(name) && !loaded.has(join(root.original, name))) ||
      statSync(path).size > MAX_FILE_BYTES
    )
      return [];
    const text = readFileSync(path, "utf8");
    // A file in another encoding would not be written back as it was.
    return isKit(text) ? [] : { name, language, text, refused: new Map(), isLeftOut: text.includes("\uFFFD") };
  });
  // One runtime serves one copy.
  const share = ({ name }: Language): number =>
    all.filter((file) => RUNTIMES[file.language.name] === RUNTIMES[name]).length;
  const [main] = languages.toSorted((a, b) => share(b) - share(a));
  return all.filter(({ language }) => RUNTIMES[language.name] === RUNTIMES[main?.name ?? ""]);
}

/** Takes sites out of the lines that a failed build names. Says whether there were any. */
function retreat(files: readonly TracedFile[], log: string): boolean {
  let hasRetreated = false;
  for (const { path, line } of placesInBuildLog(log)) {
    for (const file of files.filter((one) => !one.isLeftOut && isFileNamed(one.name, path))) {
      const number = line - Number(file.language.name === "TypeScript");
      const times = (file.refused.get(number) ?? 0) + 1;
      file.refused.set(number, times);
      file.isLeftOut = times > 2;
      file.made = undefined;
      hasRetreated = true;
    }
  }
  return hasRetreated;
}

function writeTraced(
  file: TracedFile,
  { root }: CopiedEngine,
  sites: Site[],
  { finish = (text) => text }: Runtime,
): void {
  const { name, language, text, refused } = file;
  const isLeftOut = (line: number, kind: SiteKind): boolean => (refused.get(line) ?? 0) > Number(kind !== "read");
  const [job, path] = [{ path: join(root.original, name), sites, isLeftOut }, join(root.copy, name)];
  file.made = file.isLeftOut
    ? { text, frames: [] }
    : syntaxReader.read(language, text, (syntax) => instrument(syntax, language, text, job));
  if (text.includes("\uFFFD")) return;
  chmodSync(path, statSync(path).mode | 0o200);
  writeFileSync(path, file.isLeftOut ? text : finish(file.made.text, path));
}

/** Makes, builds and starts a traced copy of an engine in an empty folder. Throws `NoEvidence` where there can be none. */
export async function traceEngine(session: Session, plain: LiveEngine, folder: string): Promise<TracedEngine> {
  await session.build(plain);
  const [{ name }, spec] = [plain, await withSourceRoot(plain.pool.spec, session.playing.signal)];
  session.progress({ kind: "step", doing: `making a traced copy of ${name}`, done: 0, total: 1, alsoInPipe: true });
  const loaded =
    spec.coverage?.tool === "node" && spec.coverage.root === undefined ? await loadedPackageFiles(plain) : [];
  const copied = copySources(spec, folder, loaded);
  const files = filesOf(copied, spec, new Set(loaded));
  const paths = files.map((file) => join(copied.root.copy, file.name));
  const runtime = RUNTIMES[files[0]?.language.name ?? ""]?.({ ...copied, paths, folder });
  if (!runtime)
    throw new NoEvidence(
      `${name} has no sources that can be traced: ${listSome(Object.keys(RUNTIMES), 9)}. The "root" of its "coverage" names their folder.`,
    );
  for (const { language } of files) await syntaxReader.load(language);
  // The id 0 stands for no site.
  const sites = [
    { id: 0, kind: "call", path: "", line: 0, name: "", sets: [], reads: [], calls: [], holders: {}, isLocal: false },
  ] as Site[];
  for (let builds = 1; ; builds++) {
    for (const file of files) if (!file.made) writeTraced(file, copied, sites, runtime);
    writeFileSync(sitesFile(folder), JSON.stringify(files.flatMap(({ made }) => made?.frames ?? [])));
    const timing = { timeout: spec.timeout * TIMEOUT_FACTOR, exitGraceMs: EXIT_GRACE_MS };
    const own = { ...copied.spec, ...runtime.spec, ...timing };
    const engine = session.engineOf({ ...own, env: { ...own.env, HARNESS_BUILD: String(builds) } }, { judged: false });
    const failure = await startFailure(engine, session);
    const untraced = files.filter(({ isLeftOut }) => isLeftOut).map((file) => join(copied.root.original, file.name));
    if (failure === undefined) return { plain, engine, sites, tree: copied.tree, pins: runtime.pins, untraced };
    if (builds === MAX_BUILDS || !retreat(files, failure))
      throw new NoEvidence(
        `a traced copy of ${name} does not start: ${clip(failure.trim().split("\n").slice(-3).join(" "), 300)}`,
      );
  }
}

/** All that the engine and its build said, where it did not get through its handshake. */
async function startFailure({ pool }: LiveEngine, { playing }: Session): Promise<string | undefined> {
  try {
    const client = await pool.lease(playing);
    if ("fault" in client) return `${client.fault.message}\n${client.log}`;
    await pool.release(client);
    await pool.close();
    return undefined;
  } catch (error) {
    if (error instanceof HarnessError)
      return error instanceof CannotStart ? error.output || error.message : error.message;
    throw error;
  }
}
