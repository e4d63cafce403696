// Serves a module's functions, or prints where its sources are. Usage: node functions.js SETTINGS_JSON [--root]
import { basename } from "node:path";
import { functionsEngine, memberNames, type Settings } from "../kits/typescript/functions/functions.js";
import { Refusal, serve } from "../kits/typescript/kit.js";
import { load, rootOf } from "./find-module.js";

/** The named exports, the members of the default export, and that export itself if it is a function. */
function tableOf(namespace: Record<string, unknown>, ownName: string): object {
  const outer = namespace.default as Record<string, unknown> | undefined;
  // CommonJS that was compiled from a module has a default export of its own.
  const main = outer?.__esModule && outer.default ? outer.default : outer;
  const table = new Map<string, () => unknown>();
  const bound = new Map<unknown, unknown>();
  for (const holder of [main, outer, namespace] as Record<string, unknown>[]) {
    for (const name of memberNames(holder).filter((name) => name !== "default" && name !== "module.exports")) {
      // A getter may be slow, or warn, so it waits for a call.
      table.set(name, () => {
        const member = holder[name];
        if (typeof member !== "function") return member;
        const self = (main as typeof holder | undefined)?.[name] === member ? main : holder;
        if (/^class\b/.test(Function.prototype.toString.call(member))) return member;
        if (!bound.has(member))
          bound.set(member, new Proxy(member, { apply: (real, _, args) => Reflect.apply(real, self, args) }));
        return bound.get(member);
      });
    }
  }
  if (typeof main === "function") {
    table.set("default", () => main);
    const plain = (name: string): string => name.replace(/[_-]/g, "").toLowerCase();
    if (![...table.keys()].some((name) => plain(name) === plain(ownName))) table.set(ownName, () => main);
  }
  return Object.defineProperties({}, Object.fromEntries(Array.from(table, ([name, get]) => [name, { get }])));
}

const [text = "{}", flag] = process.argv.splice(2);
const { node: name, ...settings }: Settings & { node: string } = JSON.parse(text);

if (flag === "--root") console.log(rootOf(name, process.cwd()));
else {
  // What a module prints as it loads is log.
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const namespace = await load(name, process.cwd()).catch((error) => {
    if (!/MODULE_NOT_FOUND/.test(error?.code)) throw error;
    console.error(`${name} cannot be imported: ${error.message}\nInstall it in the suite's folder, or give its path.`);
    process.exit(1);
  });
  process.stdout.write = write;
  const table = tableOf(namespace, basename(name).replace(/\.[cm]?[jt]s$/, ""));
  await serve(functionsEngine(table, Refusal, { ...settings, name }));
}
