import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { HarnessError } from "../model/harness-error.js";
import { listSome } from "../model/words.js";
import { filesBelow } from "../suite/suite-folder.js";
import { shipped } from "../transport/shipped.js";

const KITS = shipped("adapters/kits/");

/** What running a kit in place leaves behind. */
const LEFTOVER = /(^|\/)(__pycache__|node_modules|target|build|bin|obj|\.[^/]+)\//;
const OF_GAME = /^(scenarios\/|expected\/|schema\.json$)/;

/** A starter's files lie in layers, each over the one before. That of a library has another suite, and no schema. */
function starterFiles(language: string, isOfFunctions: boolean): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  if (isOfFunctions && !existsSync(join(KITS, language, "functions")))
    throw new HarnessError(`--lang ${language} has no starter for --functions.`);
  const layers = isOfFunctions
    ? ["starter", "starter/functions", language, `${language}/functions`]
    : ["starter", language];
  for (const layer of layers) {
    const isOwn = (name: string): boolean =>
      !LEFTOVER.test(name) &&
      !name.startsWith("functions/") &&
      !(isOfFunctions && layer === "starter" && OF_GAME.test(name));
    for (const name of filesBelow(join(KITS, layer)).filter(isOwn)) {
      // npm leaves git's dotfiles out of a package, so the kits hold them without the dot.
      files.set(name.replace(/^git(ignore|attributes)$/, ".$&"), readFileSync(join(KITS, layer, name)));
    }
  }
  if (isOfFunctions)
    files.set(
      "harness.json",
      Buffer.from(String(files.get("harness.json")).replace(/,\s*"schema": "schema.json"/, "")),
    );
  if (language === "browser") files.set("kit.js", readFileSync(shipped("dist/kit.js")));
  return files;
}

/** Writes a kit, a starter engine and a pinned suite. If any of the files is there already, it writes none. Gives their names. */
export function init(folder: string, language: string, isOfFunctions = false): string[] {
  const files = starterFiles(language, isOfFunctions);
  const exists = (name: string): boolean => lstatSync(join(folder, name), { throwIfNoEntry: false }) !== undefined;
  // A repository's own git settings and AGENTS.md are no clash; they stay as they are.
  for (const name of [".gitignore", ".gitattributes", "AGENTS.md"].filter(exists)) files.delete(name);
  const clashes = [...files.keys()].filter(exists);
  if (clashes.length > 0) {
    throw new HarnessError(
      `${folder} already has ${listSome(clashes)}, and init overwrites nothing. Name a new folder.`,
    );
  }
  for (const [name, bytes] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes, { flag: "wx" });
  }
  return [...files.keys()].sort();
}
