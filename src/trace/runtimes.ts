// Gives a traced copy its runtime from adapters/hooks/, in the way of its language.
import { appendFileSync, chmodSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CopiedEngine } from "../engines/copy-sources.js";
import type { EngineSpec } from "../model/engine-spec.js";
import type { NoiseSource } from "../model/evidence.js";
import { shipped } from "../transport/shipped.js";

export interface Runtime {
  /** What changes in how the copy is built and started. */
  spec: Partial<EngineSpec>;
  /** A traced file's text, with what it needs to reach the runtime. */
  finish?(text: string, path: string): string;
  /** The environment that pins each source of noise that can be pinned. */
  pins: Partial<Record<NoiseSource, Record<string, string>>>;
}

export interface Installing extends CopiedEngine {
  /** The traced files, in the copy. */
  paths: string[];
  /** For what lies beside the copy. */
  folder: string;
}

/** The nearest file of this name at or above a path. */
function nearest(name: string, path: string): string | undefined {
  if (existsSync(join(path, name))) return join(path, name);
  return dirname(path) === path ? undefined : nearest(name, dirname(path));
}

const manifestsOf = (name: string, paths: readonly string[]): string[] =>
  [...new Set(paths.flatMap((path) => nearest(name, dirname(path)) ?? []))].sort((a, b) => a.length - b.length);

const inherited = ({ env }: EngineSpec, name: string): string => env?.[name] ?? process.env[name] ?? "";

export const sitesFile = (folder: string): string => join(folder, "sites.json");

function node({ spec }: Installing): Runtime {
  const preload = `--require ${JSON.stringify(shipped("adapters/hooks/node/trace.cjs"))}`;
  return {
    spec: { env: { ...spec.env, NODE_OPTIONS: `${inherited(spec, "NODE_OPTIONS")} ${preload}` } },
    // This line is the only one that tracing adds. It goes after a `#!`.
    finish: (text, path) =>
      /\.[cm]?tsx?$/.test(path) ? text.replace(/^\uFEFF?(#!.*\n)?/, "$1// @ts-nocheck\n") : text,
    pins: { clock: {}, random: {} },
  };
}

function python({ spec, folder }: Installing): Runtime {
  return {
    // What the build made has been copied. Run again, it might install the copy into the user's environment.
    spec: { build: undefined, env: { ...spec.env, HARNESS_SITES: sitesFile(folder) } },
    pins: { clock: {}, random: {}, "hash-order": { PYTHONHASHSEED: "1" } },
  };
}

function go({ spec, root, paths, folder }: Installing): Runtime | undefined {
  const [manifest] = manifestsOf("go.mod", paths);
  const module = manifest && /^module\s+"?([^\s"]+)/m.exec(readFileSync(manifest, "utf8"))?.[1];
  if (!manifest || !module) return undefined;
  cpSync(shipped("adapters/hooks/go/trace.go"), join(dirname(manifest), "harnesstrace/trace.go"));
  const main = root.isApart ? nearest("go.mod", spec.cwd) : undefined;
  if (main?.startsWith(folder)) appendFileSync(main, `\nreplace ${module} => ${JSON.stringify(dirname(manifest))}\n`);
  return {
    // With -e the compiler names every line that it refuses, and not just ten.
    spec: {
      env: { ...spec.env, GOFLAGS: `${inherited(spec, "GOFLAGS")} -buildvcs=false -gcflags=${module}/...=-e`.trim() },
    },
    finish: (text) =>
      `${text.replace(/^package \w+/m, `$&; import "${module}/harnesstrace"`)}\nvar _ = harnesstrace.At\n`,
    pins: { clock: {}, random: { GODEBUG: "randautoseed=0" } },
  };
}

function rust({ spec, root, paths, folder }: Installing): Runtime | undefined {
  const runtime = join(folder, "harness_trace");
  const manifests = manifestsOf("Cargo.toml", paths).filter((path) => /^\[package\]/m.test(readFileSync(path, "utf8")));
  if (manifests.length === 0) return undefined;
  cpSync(shipped("adapters/hooks/rust"), runtime, { recursive: true });
  const config = ["[profile.dev.package.harness_trace]", "opt-level = 2", "[patch.crates-io]"];
  for (const manifest of manifests) {
    chmodSync(manifest, 0o644);
    const name = /^name\s*=\s*(".*")/m.exec(readFileSync(manifest, "utf8"))?.[1];
    if (root.isApart) config.push(`${name} = { path = ${JSON.stringify(dirname(manifest))} }`);
    appendFileSync(manifest, `\n[dependencies.harness_trace]\npath = ${JSON.stringify(runtime)}\n`);
  }
  cpSync(runtime, join(folder, ".cargo"), { recursive: true, filter: (path) => path === runtime });
  writeFileSync(join(folder, ".cargo/config.toml"), `${config.join("\n")}\n`);
  // The lock file gains the runtime.
  const unlocked = (word: string): string =>
    word.replace(/--frozen\b/, "--offline").replace(/--locked\b/, "--color=never");
  const { build, command } = spec;
  return {
    spec: { build: typeof build === "string" ? unlocked(build) : build?.map(unlocked), command: command.map(unlocked) },
    pins: { clock: {} },
  };
}

function native(): Runtime {
  const included = (name: string): string =>
    `#include "${shipped(`adapters/hooks/c/${name}`).replaceAll("\\", "/")}"\n`;
  return {
    spec: {},
    finish: (text, path) =>
      `${included("trace.h")}#line 1\n${text.replace(/^\uFEFF/, "")}\n\n${/\.c\w*$/.test(path) ? included("writer.h") : ""}`,
    pins: {},
  };
}

function csharp({ root, files, spec }: Installing): Runtime | undefined {
  const near = [
    ...files.map((name) => join(root.copy, name)),
    ...readdirSync(spec.cwd).map((name) => join(spec.cwd, name)),
  ];
  const all = new Set(near.filter((path) => path.endsWith(".csproj")));
  const source = shipped("adapters/hooks/csharp/Trace.cs").replace(
    /[^\w/\\:. -]/gu,
    (sign) => `&#${sign.codePointAt(0)};`,
  );
  const added = `<PropertyGroup><TreatWarningsAsErrors>false</TreatWarningsAsErrors><WarningsAsErrors /></PropertyGroup>
<ItemGroup><Compile Include="${source}" /></ItemGroup>`;
  for (const project of all)
    writeFileSync(
      project,
      readFileSync(project, "utf8").replace(/<\/Project>\s*$/, (end) => added + end),
    );
  return all.size > 0 ? { spec: {}, pins: {} } : undefined;
}

function java({ spec, paths }: Installing): Runtime {
  const rootOf = (path: string): string => {
    const levels = /^\s*package\s+([\w.]+)/m.exec(readFileSync(path, "utf8"))?.[1]?.split(".") ?? [];
    return join(dirname(path), ...levels.map(() => ".."));
  };
  const copies = [...new Set(paths.map(rootOf))].map((root) => join(root, "harnesstrace/Trace.java"));
  for (const copy of copies) cpSync(shipped("adapters/hooks/java/Trace.java"), copy);
  // Maven and Gradle find it there. A `javac` that is given a list of files reads this variable.
  const options = `${inherited(spec, "JDK_JAVAC_OPTIONS")} ${JSON.stringify(copies[0])}`;
  const env = /\bjavac\b/.test(String(spec.build)) ? { ...spec.env, JDK_JAVAC_OPTIONS: options } : spec.env;
  return { spec: { env }, pins: { clock: {} } };
}

/** By the name of the language. Each gives nothing where the sources are not built in a way that it knows. */
export const RUNTIMES: Record<string, (copy: Installing) => Runtime | undefined> = {
  JavaScript: node,
  TypeScript: node,
  Python: python,
  Go: go,
  Rust: rust,
  C: native,
  "C++": native,
  "C#": csharp,
  Java: java,
};
