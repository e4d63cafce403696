import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire, isBuiltin, Module } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const requireIn = (folder: string): NodeJS.Require => createRequire(join(folder, "harness.json"));

const isPath = (name: string, folder: string): boolean =>
  name.startsWith(".") ||
  isAbsolute(name) ||
  statSync(resolve(folder, name), { throwIfNoEntry: false })?.isFile() === true;

/** The file that `require` would load. A package that can only be imported has none. */
export function fileOf(name: string, folder: string): string | undefined {
  try {
    return requireIn(folder).resolve(isPath(name, folder) ? resolve(folder, name) : name);
  } catch {
    return undefined;
  }
}

/** Imports it as a file in `folder` would. */
export async function load(name: string, folder: string): Promise<Record<string, unknown>> {
  const file = fileOf(name, folder);
  if (isPath(name, folder)) return import(pathToFileURL(file ?? resolve(folder, name)).href);
  // Node has no public way to import from another folder.
  const importer = new Module("") as Module & { _compile(source: string, file: string): void };
  importer._compile("module.exports = (name) => import(name);", join(folder, "harness.cjs"));
  try {
    return await importer.exports(name);
  } catch (error) {
    // Only `require` finds "package/file" with no extension, and reads NODE_PATH.
    if (!file || !/NOT_FOUND|DIR_IMPORT|NOT_EXPORTED/.test(String((error as { code?: string }).code))) throw error;
    return import(pathToFileURL(file).href);
  }
}

/** Its package's folder, or its file if that loads no other beside it. */
export function rootOf(name: string, folder: string): string {
  if (isBuiltin(name)) return "";
  const [packageName = name] = /^(@[^/]+\/)?[^/]+/.exec(name) ?? [];
  const places = isPath(name, folder) ? [] : (requireIn(folder).resolve.paths(name) ?? []);
  const installed = places.map((place) => join(place, packageName)).find((path) => existsSync(path));
  if (installed) return realpathSync(installed);
  const file = fileOf(name, folder);
  if (!file) return "";
  if (!/\b(from|import|require)\s*\(?\s*["']\./.test(readFileSync(file, "utf8"))) return file;
  for (let above = dirname(file); above !== dirname(above); above = dirname(above))
    if (above === folder || existsSync(join(above, "package.json"))) return above;
  return dirname(file);
}
