// Scores `explain` on the mistakes that TransMap's authors located in translations from Python to JavaScript.
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { mapJobs } from "./processes.js";
import { count, OPTIONS, printSorts, score } from "./score.js";
import { prepare } from "./transmap/prepare.js";

const PARTS = ["gfg", "humanevalx", "leetcode"];
const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
const [clone = "", ...parts] = positionals;
const data = resolve(clone, "data/transmap/tests/evalex");
if (!existsSync(data) || !parts.length || parts.some((part) => !PARTS.includes(part))) {
  console.error(`Give a clone of HALOCORE/TransMap, and then any of ${PARTS.join(", ")}. See README.md.`);
  process.exit(2);
}

const folder = resolve(values.folder ?? join(tmpdir(), "transmap-suites"));
const bugs = [];
for (const part of parts) {
  const programs = join(data, part, "py_js_codex0err");
  const names = readdirSync(programs)
    .filter((name) => existsSync(join(programs, name, "injects.json")))
    .filter((name) => values.only?.some((word) => name.includes(word)) ?? true)
    .sort();
  const found = await mapJobs(names, count(values.jobs), (name) =>
    prepare(join(programs, name), folder, `${part}/${name}`),
  );
  printSorts(`Mistakes in ${names.length} programs of ${part}`, found.flat());
  bugs.push(...found.flat());
}
if (!values.prepare) await score(bugs, folder, values);
