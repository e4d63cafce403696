// An engine that runs in a copy of its sources must not reach the originals, or it would be held against itself.
import { existsSync, readFileSync, readlinkSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { EngineSpec } from "../model/engine-spec.js";
import { isBelow } from "../suite/suite-folder.js";
import { pythonHooks } from "./hooks.js";

/** A folder, and its copy. */
export interface Copy {
  original: string;
  copy: string;
}

/** These say where the user or the harness keeps things, and stay as they are. */
const OWN_VARIABLE = /^(HOME|USERPROFILE|TMP|TEMP|TMPDIR|HARNESS_\w+|XDG_\w+|GIT_\w+|npm_config_\w+)$/;

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** Whether a folder is one of Python's or conda's environments. */
export const isEnvironment = (folder: string): boolean =>
  ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)));

/** Installed packages and their programs are tools, though they lie in the work tree. */
function isInstalled(original: string, path: string): boolean {
  for (let at = path; at !== original && isBelow(original, at); at = dirname(at))
    if (isEnvironment(at) || (at !== path && at.endsWith("node_modules"))) return true;
  return false;
}

/** The copy's counterpart of a full path that leads into the original, through links or not. */
export function inCopy({ original, copy }: Copy, path: string): string | undefined {
  const target = isAbsolute(path) ? real(path) : undefined;
  if (!target || !isBelow(original, target) || isBelow(copy, target) || isInstalled(original, target)) return undefined;
  return join(copy, relative(original, target));
}

/** Each mention of a folder's full path in a text. A longer name that begins or ends like it is another folder. */
export function mentionsOf(folder: string): RegExp {
  const spellings = [folder, folder.replaceAll("\\", "/"), folder.replaceAll("\\", "\\\\")];
  const escaped = [...new Set(spellings)].map((one) =>
    one.replace(/[^\w/]/g, (sign) => (sign < "\x80" ? `\\${sign}` : sign)),
  );
  return new RegExp(String.raw`(?:(?<![\w.~})\]-])|(?<=-[IL]))(${escaped.join("|")})(?![\w.~+@-])`, "g");
}

/** Points a copy's links and text files at the copy, where they name the original by its full path. */
export function redirect(copied: Copy, { links, texts }: Record<"links" | "texts", readonly string[]>): void {
  for (const path of links.map((name) => join(copied.copy, name))) {
    const target = inCopy(copied, resolve(dirname(path), readlinkSync(path)));
    if (target === undefined) continue;
    rmSync(path);
    symlinkSync(target, path);
  }
  const [original, copy] = [copied.original, copied.copy.replaceAll("\\", "/")].map((path) =>
    Buffer.from(path).toString("latin1"),
  );
  for (const path of texts.map((name) => join(copied.copy, name)))
    writeFileSync(
      path,
      readFileSync(path, "latin1").replace(mentionsOf(original as string), () => copy as string),
      "latin1",
    );
}

function redirectedVariables(copied: Copy, own: EngineSpec["env"]): Record<string, string> {
  const changed = Object.entries({ ...process.env, ...own }).flatMap(([name, value = ""]) => {
    const moved = value.split(delimiter).flatMap((path) => {
      const counterpart = OWN_VARIABLE.test(name) ? undefined : inCopy(copied, path);
      // A variable of options may name a file too, as in `-Dprices=/game/prices.txt`.
      const inOption = (named: string): string => [inCopy(copied, named) ?? named, named].find(existsSync) ?? named;
      if (counterpart === undefined)
        return OWN_VARIABLE.test(name) ? path : path.replace(/(?<=[= ])[^\s="']+/g, inOption);
      // A compiler may lie in the work tree too, and the copy's build needs it.
      if (/^path$/i.test(name)) return [counterpart, path];
      return existsSync(counterpart) || /PATH$|TARGET_DIR$/.test(name) ? counterpart : path;
    });
    return moved.join(delimiter) === value ? [] : [[name, moved.join(delimiter)]];
  });
  return Object.fromEntries(changed);
}

/** The engine, with every way into the original that its command and its environment have led into the copy. */
export function runningInCopy(copied: Copy, spec: EngineSpec): EngineSpec {
  const env = { ...spec.env, ...redirectedVariables(copied, spec.env) };
  const [program = "", ...words] = spec.command;
  const onPath = /[\\/]/.test(program)
    ? undefined
    : (spec.env?.PATH ?? process.env.PATH ?? "")
        .split(delimiter)
        .map((folder) => join(folder, program))
        .find(existsSync);
  return {
    ...spec,
    command: [inCopy(copied, onPath ?? program) ?? program, ...words.map((word) => inCopy(copied, word) ?? word)],
    env: { ...env, ...pythonHooks(env), HARNESS_WORK_TREE: copied.original, HARNESS_CHECKOUT: copied.copy },
  };
}
