// A saved report goes to other people and other machines, so it names no path of this one.
import { realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, parse, relative, resolve, sep } from "node:path";
import splitWords from "string-argv";
import { mentionsOf } from "../engines/in-copy.js";
import type { Report } from "../model/report.js";
import { isBelow } from "../suite/suite-folder.js";
import { cacheFolder } from "../transport/platform.js";
import { shipped } from "../transport/shipped.js";

/** These hold what an engine or a log gave as its state, which must stay as it was. */
const DATA = new Set([
  "expected",
  "actual",
  "value",
  "transcript",
  "pictures",
  "grid",
  "drift",
  "shown",
  "entry",
  "path",
  "mismatch",
]);

/** The full paths that were typed: of the suite, and of the logs and the engines' programs. */
function typedPaths({ engines, against, imported }: Report): string[] {
  const names = [...engines, against ?? [], imported?.files ?? []].flat();
  return names
    .flatMap((name) => (isAbsolute(name) && !/\s-/.test(name) ? [name, ...splitWords(name)] : splitWords(name)))
    .filter(isAbsolute);
}

/** Each folder that a report might name, with what to write in its place. The longest comes first. */
function replacements(report: Report, suite: string | undefined): [folder: string, shown: string][] {
  const here = process.cwd();
  const suites = suite !== undefined && isAbsolute(suite) ? [resolve(suite), realpathSync(suite)] : [];
  const apart = typedPaths(report).filter((path) => ![here, ...suites].some((folder) => isBelow(folder, path)));
  // Two logs of one name keep the folders that tell them apart.
  const above = apart.map((path) => {
    const twins = apart.filter((other) => basename(other) === basename(path));
    let folder = dirname(path);
    while (folder !== dirname(folder) && !twins.every((twin) => isBelow(folder, twin))) folder = dirname(folder);
    return folder;
  });
  const all: [string, string][] = [
    ...suites.map((folder): [string, string] => [
      folder,
      (isBelow(here, folder) && relative(here, folder).replaceAll(sep, "/")) || ".",
    ]),
    ...[here, ...above].map((folder): [string, string] => [folder, "."]),
    [resolve(shipped("")), "<engine-harness>"],
    [resolve(cacheFolder()), "<cache>"],
    [realpathSync(tmpdir()), "<temp>"],
    [homedir(), "~"],
  ];
  return all.filter(([folder]) => folder !== parse(folder).root).sort(([a], [b]) => b.length - a.length);
}

/** The report, with this machine's paths made relative: to the current folder, or failing that to the suite's. */
export function portable(report: Report, suite: string | undefined): Report {
  const patterns = replacements(report, suite).map(
    ([folder, shown]) => [new RegExp(`${mentionsOf(folder).source}([\\\\/]+)?`, "g"), shown] as const,
  );
  const cleaned = (text: string): string =>
    /[\\/]/.test(text)
      ? patterns.reduce(
          (rest, [pattern, shown]) =>
            rest.replace(pattern, (_all, _folder, slash) => (!slash ? shown : shown === "." ? "" : `${shown}/`)),
          text,
        )
      : text;
  const walk = (value: unknown): unknown => {
    if (typeof value === "string") return cleaned(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(walk);
    const members = Object.entries(value).map(([key, member]) => [cleaned(key), DATA.has(key) ? member : walk(member)]);
    return Object.fromEntries(members);
  };
  return walk(report) as Report;
}
