import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { buildSync } from "esbuild";
import { compileSchemas } from "./compile-schemas.js";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

/** @type {import("esbuild").BuildOptions & { metafile: true }} */
const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  format: "esm",
  outdir: "dist",
  mainFields: ["module", "main"],
  metafile: true,
  external: ["node-pty"],
  alias: { "string-width": "./scripts/ascii-width.js" },
  define: { HARNESS_VERSION: JSON.stringify(version) },
};
// Bundled CommonJS libraries need `require`, and write-file-atomic salts its temporary names with `__filename`.
const withRequire = {
  ...shared,
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url), __filename = import.meta.url;',
  },
};

// Every start reads this code through. Names stay, so that a stack trace can be read.
const compact = { minifyWhitespace: true, minifySyntax: true, lineLimit: 500 };

/**
 * The bundles carry their libraries, so the package carries those libraries' licences.
 * @param {string[]} inputs
 * @returns {string}
 */
function licences(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  });
  return notices.join("\n\n");
}

const GRAMMARS = [
  ..."javascript typescript tsx python go rust cpp c-sharp java"
    .split(" ")
    .map((name) => `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  "node_modules/tree-sitter-c/tree-sitter-c.wasm",
  "node_modules/@tree-sitter-grammars/tree-sitter-lua/tree-sitter-lua.wasm",
  "node_modules/web-tree-sitter/web-tree-sitter.wasm",
];
mkdirSync("dist/grammars", { recursive: true });
for (const path of GRAMMARS) copyFileSync(path, `dist/grammars/${basename(path)}`);

compileSchemas();
const builds = [
  // Splitting keeps ajv and fast-check out of the start-up of commands that do not use them.
  buildSync({
    ...withRequire,
    ...compact,
    splitting: true,
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  }),
  buildSync({
    ...withRequire,
    entryPoints: {
      "await-enter": "src/cli/await-enter.ts",
      terminal: "adapters/terminal/main.ts",
      "digest-thread": "src/play/digest-thread.ts",
    },
  }),
  // ws does without these two native helpers.
  buildSync({
    ...withRequire,
    external: ["bufferutil", "utf-8-validate"],
    entryPoints: { browser: "adapters/browser/main.ts" },
  }),
  buildSync({ ...shared, platform: "neutral", entryPoints: { canonical: "src/json/index.ts" } }),
  // By its first line a copy of the kit is known, and left out of suspects.
  buildSync({
    ...shared,
    banner: { js: readFileSync("adapters/kits/typescript/kit.ts", "utf8").split("\n")[0] ?? "" },
    entryPoints: { kit: "adapters/kits/typescript/kit.ts" },
  }),
  // The second is for the hook of `import --calls`, which writes arguments as the adapter reads them.
  buildSync({
    ...shared,
    banner: { js: "// Part of the engine-harness protocol loop." },
    entryPoints: { functions: "adapters/functions/main.ts", "function-values": "adapters/functions/for-hook.ts" },
  }),
  buildSync({ ...shared, sourcemap: true, entryPoints: { tower: "adapters/tower/typescript/main.ts" } }),
];
const outputs = new Set(builds.flatMap(({ metafile }) => Object.keys(metafile.outputs)));
for (const entry of readdirSync("dist")) {
  if (entry.endsWith(".js") && !outputs.has(`dist/${entry}`)) rmSync(`dist/${entry}`);
}
chmodSync("dist/cli.js", 0o755);
writeFileSync(
  "dist/THIRD-PARTY-LICENSES.txt",
  licences([...GRAMMARS, ...builds.flatMap(({ metafile }) => Object.keys(metafile.inputs))]),
);
