import { existsSync, readFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { AnyMap, LEAST_UPPER_BOUND, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import type { EngineSpec } from "../model/engine-spec.js";
import type { Note } from "../model/evidence.js";
import { clip } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import type { Suite } from "../suite/suite.js";

const JVM_ROOTS = ["src/main/java", "src/main/kotlin", "src"];
/** In characters. */
const MAX_TRACE = 60_000;

/** A path from the root may have spaces and brackets. Any other is one word. */
const PATH = String.raw`(?<=[\s(])(?:[A-Z]:)?[\\/][^\n:"]{1,300}\.\w+|(?:file://)?(?:\b[A-Z]:)?[^\s():"]+\.\w+`;
const FRAME = new RegExp(String.raw`(?:File "([^"\n]+)", line |(${PATH}):(?:line )?)(\d+)`, "g");

export interface CodePlace {
  path: string;
  line: number;
}

/** An engine's source file as the user would type it. A revision's is named as in the work tree. */
export function shownPath({ folder }: Suite, { pool }: LiveEngine, path: string): string {
  return folder.shown(relative(pool.spec.revision?.suite ?? folder.root, path).replaceAll(sep, "/"));
}

/** By the bundle's path. A trace has many frames in one bundle. */
type SourceMaps = Map<string, TraceMap>;

function throughSourceMap({ path, line }: CodePlace, maps: SourceMaps): CodePlace | undefined {
  try {
    const map = maps.get(path) ?? new AnyMap(readFileSync(`${path}.map`, "utf8"), pathToFileURL(path).href);
    maps.set(path, map);
    // esbuild begins a line by repeating the last place of the line before, so its very start is passed over.
    const original = originalPositionFor(map, { line, column: 1, bias: LEAST_UPPER_BOUND });
    const source = original.source && fileURLToPath(original.source);
    return source && existsSync(source) ? { path: source, line: original.line as number } : undefined;
  } catch {
    return undefined;
  }
}

const knownMaps: SourceMaps = new Map();

/** A place in a bundle as it is in the source, where a map tells that. */
export const originalPlace = (place: CodePlace): CodePlace => throughSourceMap(place, knownMaps) ?? place;

/** Where a note's `"file:line"` is in the engine's sources. Nothing, where it names no file that is there. */
export function placeOfNote(
  { cwd, coverage }: EngineSpec,
  at: string,
  maps: SourceMaps = new Map(),
): CodePlace | undefined {
  const [, name = "", line] = /^(.+):(\d+)$/.exec(at) ?? [];
  const file = name.startsWith("file:///") ? fileURLToPath(name) : name;
  const path = [coverage?.root ?? ".", "."].map((root) => resolve(cwd, root, file)).find((one) => existsSync(one));
  const place = path !== undefined && line ? { path, line: Number(line) } : undefined;
  return place && (throughSourceMap(place, maps) ?? place);
}

/** A JVM frame has a package and a file's name, and no path: `at game.map.Room.dig(Room.java:12)`. */
function withJvmPaths({ cwd }: EngineSpec, log: string): string {
  return log.replace(/\bat ((?:\w+\.)*)[\w$]+\.[\w$<>]+\((\w+\.(?:java|kt)):/g, (frame, packageName, file) => {
    const paths = JVM_ROOTS.map((root) => `${root}/${packageName.replaceAll(".", "/")}${file}`);
    const path = paths.find((one) => existsSync(resolve(cwd, one)));
    return path ? `at ${path}:` : frame;
  });
}

/** The places in the engine's sources that a stack trace names, innermost first, as Python, Node, Go, Rust, Java and C# write them. */
export function placesInLog(spec: EngineSpec, log: string): CodePlace[] {
  const frames = [...withJvmPaths(spec, log.slice(-MAX_TRACE)).matchAll(FRAME)];
  // Python alone writes the innermost last.
  if (frames.at(-1)?.[1] !== undefined) frames.reverse();
  const maps: SourceMaps = new Map();
  return frames.flatMap(([, python, other, line]) => placeOfNote(spec, `${python ?? other}:${line}`, maps) ?? []);
}

/** A note with its places as the user would type them. */
export function withShownPlaces(suite: Suite, engine: LiveEngine, note: Note): Note {
  const shown = (at: string): string => {
    const place = placeOfNote(engine.pool.spec, at);
    return place ? `${shownPath(suite, engine, place.path)}:${place.line}` : clip(at, 200);
  };
  return { ...note, at: note.at?.slice(0, 4).map(shown) };
}
