// What `fuzz --grow` reaches from one idle scenario. Give the seconds, and any of: tower, chess.js, markdown-it, and NAME/blind.
import { execSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { MACHINE } from "./measure.js";

const BLIND = resolve("dist/blind-grow.js");
const MUTANT_SECONDS = "40";

/** @typedef {{ from: string, parts: string[], engine: object, start: object, install?: string, files?: Record<string, string> }} Subject */
/** @type {Map<string, Subject>} */
const SUBJECTS = new Map([
  [
    "tower",
    {
      from: ".",
      parts: ["schema.json", "adapters/kits/python", "adapters/tower/python"],
      engine: {
        command: "python3 adapters/tower/python/main.py",
        coverage: { tool: "python", root: "adapters/tower/python" },
      },
      start: { seed: 1 },
    },
  ],
  [
    "chess.js",
    {
      from: "examples/chess",
      parts: ["schema.json", "package.json", "node_modules", "chessjs-adapter.js", "serve-chess.js"],
      engine: {
        command: "node chessjs-adapter.js",
        coverage: { tool: "node", root: "node_modules/chess.js/dist/cjs" },
      },
      start: {},
    },
  ],
  [
    "markdown-it",
    {
      from: ".",
      parts: [],
      install: "markdown-it@12.0.6",
      engine: { functions: { node: "./render.cjs" }, coverage: { tool: "node", root: "node_modules/markdown-it/lib" } },
      start: {},
      files: {
        "package.json": "{}",
        "render.cjs":
          'const md = require("markdown-it")({ html: true });\nexports.render = (text) => md.render(text);\n',
        "schema.json": JSON.stringify({
          ops: {
            render: {
              properties: { args: { items: { type: "string", maxLength: 200 }, minItems: 1, maxItems: 1 } },
              required: ["args"],
            },
          },
        }),
      },
    },
  ],
]);

const [seconds = "300", ...wanted] = process.argv.slice(2);
buildSync({
  entryPoints: ["bench/blind-grow.ts"],
  outfile: BLIND,
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
  define: { HARNESS_VERSION: '"blind"' },
});
console.log(MACHINE);
for (const one of wanted.length > 0 ? wanted : [...SUBJECTS.keys()].flatMap((name) => [name, `${name}/blind`])) {
  const [name = "", blind] = one.split("/");
  const subject = SUBJECTS.get(name);
  if (!subject) throw new Error(`There is no engine ${name}.`);
  const cwd = mkdtempSync(join(tmpdir(), "harness-bench-"));
  // With its source maps, a library's lines would be those of sources that no build here turns into what runs.
  const filter = (/** @type {string} */ path) => !path.endsWith(".map");
  for (const part of subject.parts) cpSync(join(subject.from, part), join(cwd, part), { recursive: true, filter });
  for (const [file, text] of Object.entries(subject.files ?? {})) writeFileSync(join(cwd, file), text);
  if (subject.install) execSync(`npm install ${subject.install}`, { cwd, stdio: "ignore" });
  mkdirSync(join(cwd, "scenarios"));
  writeFileSync(join(cwd, "scenarios/idle.json"), JSON.stringify({ start: { newGame: subject.start }, commands: [] }));
  writeFileSync(join(cwd, "harness.json"), JSON.stringify({ engines: { game: subject.engine }, reference: "game" }));
  const harness = (/** @type {string} */ cli, /** @type {string[]} */ ...words) => {
    const { status, stderr } = spawnSync(process.execPath, [cli, ...words, "--report", "r.json"], {
      cwd,
      encoding: "utf8",
    });
    if (status === 2) throw new Error(stderr);
    return JSON.parse(readFileSync(join(cwd, "r.json"), "utf8"));
  };
  const cli = resolve("dist/cli.js");
  harness(blind ? BLIND : cli, "fuzz", "--grow", "--seed", "1", "--time", seconds);
  rmSync(join(cwd, "scenarios/corpus"), { recursive: true, force: true });
  harness(cli, "update");
  const { lines } = harness(cli, "audit", "--lines");
  /** @type {{ status: string }[]} */
  const tried = harness(cli, "audit", "--mutants", "--time", MUTANT_SECONDS).mutants;
  const [caught = 0, survived = 0, notRun = 0] = ["caught", "survived", "not-run"].map(
    (status) => tried.filter((mutant) => mutant.status === status).length,
  );
  const grown = readdirSync(join(cwd, "scenarios/grown")).length;
  console.log(
    `${one}: ${grown} scenarios; ${lines.run} of ${lines.total} lines; ${caught} of ${caught + survived + notRun} mutants`,
  );
  rmSync(cwd, { recursive: true });
}
rmSync(BLIND);
