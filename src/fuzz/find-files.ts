import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, posix, relative, resolve, sep } from "node:path";
import { blankComments } from "../json/blank-comments.js";
import { equalJson, isObject } from "../json/json.js";
import type { Script } from "../model/scenario.js";
import { JsonFile } from "../suite/json-file.js";
import { Problems } from "../suite/problems.js";
import { scenarioText } from "../suite/scenario-text.js";
import type { SuiteFolder } from "../suite/suite-folder.js";

/** A find's file. Outside scenarios/ it has no id, so that it is valid wherever it is moved to. */
export interface FindFile {
  shown: string;
  id?: string;
}

/** Whether a file holds this very scenario, however it is described. */
function holds(path: string, text: string): boolean {
  const value = JsonFile.read(path, path, new Problems(), { clean: blankComments })?.value;
  return isObject(value) && equalJson({ ...value, description: "" }, { ...JSON.parse(text), description: "" });
}

/** Writes a scenario, and the save that was made for it, over no file. One that already holds the same is left to stand for it. */
export function writeFind(
  folder: SuiteFolder,
  out: string | undefined,
  about: string,
  description: string,
  script: Script,
): FindFile {
  const stem =
    about
      .replace(/[^A-Za-z0-9]+/g, "-")
      .slice(0, 60)
      .replace(/^-|-$/g, "")
      .toLowerCase() || "unnamed";
  const made = script.start.fixture?.path === "" ? script.start.fixture : undefined;
  for (let number = 1; ; number++) {
    const name = number > 1 ? `${stem}-${number}` : stem;
    const path = resolve(out ?? folder.path("scenarios/corpus"), `${name}.json`);
    const below = relative(folder.path("scenarios"), path).replaceAll(sep, "/");
    const id = below.startsWith("../") || isAbsolute(below) ? undefined : below.slice(0, -".json".length);
    // The save keeps its name, by which an engine may tell its format.
    const fixture = made && { ...made, path: `fixtures/corpus/${name}/${made.name}` };
    const text = scenarioText(id, description, fixture ? { ...script, start: { ...script.start, fixture } } : script);
    const savePath = fixture && (id === undefined ? resolve(out ?? ".", fixture.path) : folder.path(fixture.path));
    const save = Buffer.from(fixture?.base64() ?? "", "base64");
    const isTaken =
      (existsSync(path) && !holds(path, text)) ||
      (savePath && existsSync(savePath) && !readFileSync(savePath).equals(save));
    if (isTaken) continue;
    for (const [file, content] of [
      [savePath, save],
      [path, text],
    ] as const) {
      if (file === undefined || existsSync(file)) continue;
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { flag: "wx" });
    }
    return {
      id,
      shown:
        out === undefined ? folder.shown(`scenarios/${below}`) : posix.join(out.replaceAll(sep, "/"), `${name}.json`),
    };
  }
}
