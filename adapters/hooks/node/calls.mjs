// Logs the calls that a program makes to one module, for `harness import --calls`. Node loads it by --import, and then
// again on the thread of its module hooks.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { openSync, writeSync } from "node:fs";
import Module, { register } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { fileOf, memberNames, writeValue } from "../../../dist/function-values.js";

const { folder, module: name, from } = JSON.parse(process.env.HARNESS_CALLS ?? "{}");
const required = name && fileOf(name, from);
const [MARK, WATCH] = ["harness-calls", Symbol.for("engine-harness.watch")];
// Tests may mock these.
const [open, write, stringify] = [openSync, writeSync, JSON.stringify];
const logPath = name && join(folder, `node-${process.pid}-${randomUUID()}.jsonl`);

let file;
function log(line) {
  try {
    file ??= open(logPath, "a");
    write(file, `${stringify(line)}\n`);
  } catch {
    // A process may outlive the import, and its folder.
  }
}

function logCall(op, given) {
  const args = given.slice(0, given.findLastIndex((arg) => arg !== undefined) + 1);
  try {
    log({ op, args: args.map((arg) => writeValue(arg, "an argument", true)) });
  } catch (error) {
    log({ op, skipped: error.message });
  }
}

const [watchers, originals] = [new WeakMap(), new WeakMap()];
let depth = 0;

const ownValue = (holder, key) => Object.getOwnPropertyDescriptor(holder, key)?.value;
const isClass = (value) =>
  /^class\b/.test(Function.prototype.toString.call(value)) || memberNames(value.prototype).length > 0;
const isFunction = (value) =>
  typeof value === "function" && (!isClass(value) || /Generator/.test(value.constructor.name));
const holdsFunctions = (value) =>
  typeof value === "object" &&
  value !== null &&
  !Array.isArray(value) &&
  Object.keys(value).some((key) => isFunction(ownValue(value, key)));

/** Gives a stand-in that logs calls. The module's own code keeps the original. `path` is empty for its main export. */
function watch(value, path) {
  if (originals.has(value)) return value;
  if (watchers.has(value)) return watchers.get(value);
  const isHolder = path.length === 0 ? typeof value === "object" && value !== null : holdsFunctions(value);
  if (path.length > 3 || !(isHolder || isFunction(value))) return value;
  const names = new Set(memberNames(value).filter((key) => !key.startsWith("_")));
  const atFirst = new Map([...names].map((key) => [key, ownValue(value, key)]));
  const member = (key, found) => {
    // What a test puts there, such as a spy, is not the module's.
    if (!names.has(key) || (atFirst.get(key) ?? found) !== found) return found;
    return watch(found, key === "default" && path.length === 0 ? [] : [...path, key]);
  };
  const watcher =
    isHolder && Object.isFrozen(value) && Object.getPrototypeOf(value) === Object.prototype
      ? Object.freeze(Object.fromEntries(Object.entries(value).map(([key, found]) => [key, member(key, found)])))
      : new Proxy(value, {
          get(real, key) {
            const { configurable, writable } = Object.getOwnPropertyDescriptor(real, key) ?? {};
            // A proxy may not stand in for a constant.
            return configurable === false && writable === false ? real[key] : member(key, real[key]);
          },
          set: (real, key, given) => Reflect.set(real, key, originals.get(given) ?? given),
          construct: (real, args, target) => Reflect.construct(real, args, originals.get(target) ?? target),
          apply(real, self, args) {
            try {
              if (depth++ === 0) logCall(path.join(".") || "default", args);
              const result = Reflect.apply(real, originals.get(self) ?? self, args);
              // A method that returns `this` gives what its caller holds.
              return originals.has(self) && result === originals.get(self) ? self : result;
            } finally {
              depth--;
            }
          },
        });
  watchers.set(value, watcher);
  originals.set(watcher, value);
  return watcher;
}

if (name && !import.meta.url.endsWith(MARK)) {
  Object.defineProperty(globalThis, WATCH, { value: watch, configurable: true });
  // Any later, and `import` would have taken its own copy of the exports.
  const { _compile } = Module.prototype;
  Module.prototype._compile = function (source, path, ...rest) {
    const result = _compile.call(this, source, path, ...rest);
    if (path === required) this.exports = watch(this.exports, []);
    return result;
  };
  register(`${import.meta.url}?${MARK}`);
}

// The rest are the module hooks. They put a module that exports stand-ins in the place of an ES module.

let targets;
/** The module and all that it imports, which get the original. */
const inside = new Set();

export async function resolve(specifier, context, next) {
  const asked = { ...context };
  const found = await next(specifier, context);
  targets ??= Promise.resolve(next(name, { ...asked, parentURL: pathToFileURL(join(from, "harness.json")).href }))
    .catch(() => ({}))
    .then(({ url }) => [url, required && pathToFileURL(required).href]);
  const isTarget = (await targets).includes(found.url);
  if (inside.has(asked.parentURL)) inside.add(found.url);
  else if (isTarget && asked.parentURL) {
    const url = `${found.url}?${MARK}`;
    if (found.format !== "commonjs" && found.url.startsWith("file:")) {
      inside.add(url);
      return { ...found, url };
    }
  }
  return found;
}

/** Asks another process, since to import it here would run it before its turn. Exports that are data stay live. */
function exportsOf(url) {
  const script = `const all = Object.entries(await import(process.argv[1]));
    const isCode = (value) => typeof value === "function";
    const holdsCode = (value) => Object.values(Object.getOwnPropertyDescriptors(Object(value))).some((d) => isCode(d.value));
    const names = all.filter(([key, value]) => key === "default" || isCode(value) || holdsCode(value)).map(([key]) => key);
    process.stdout.write("\\n" + JSON.stringify(names) + "\\n${MARK}", () => process.exit());`;
  const { HARNESS_CALLS: _, ...env } = process.env;
  const options = { env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"], timeout: 60_000 };
  const lines = execFileSync(process.execPath, ["--input-type=module", "-e", script, url], options).split("\n");
  return JSON.parse(lines[lines.findLastIndex((line) => line.startsWith(MARK)) - 1]);
}

export async function load(url, context, next) {
  if (!url.endsWith(`?${MARK}`) || !inside.has(url)) return next(url, context);
  const real = url.slice(0, -MARK.length - 1);
  const loaded = await next(real, context);
  if (loaded.format !== "module") return loaded;
  let names;
  try {
    names = exportsOf(real);
  } catch {
    log({ op: name, skipped: "plain Node cannot import the module" });
    return loaded;
  }
  const lines = names.map((key, index) => {
    const path = stringify(key === "default" ? [] : [key]);
    const value = `real[${stringify(key)}]`;
    const standIn = key.startsWith("_") ? value : `globalThis[Symbol.for("${WATCH.description}")](${value}, ${path})`;
    return `const e${index} = ${standIn}; export { e${index} as ${stringify(key)} };`;
  });
  const source = [`import * as real from ${stringify(real)};`, `export * from ${stringify(real)};`, ...lines];
  return { format: "module", source: source.join("\n"), shortCircuit: true };
}
