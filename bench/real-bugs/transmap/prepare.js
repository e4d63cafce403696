// Makes a suite for each mistake of one program, and sorts the mistakes by how they show.
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { compileFunction } from "node:vm";
import { answers, sortOf, TOLERANCE } from "../answers.js";
import { run } from "../processes.js";
import { here, read, readJson, write, writeAdapters, writeScenario } from "../suite.js";
import { asModule, inject, translatedName } from "./target.js";

// The hash seed fixes the order of a set of strings.
const env = { PYTHONHASHSEED: "0" };
const ORIGINAL = ["python3", "original.py"];
const PORT = ["node", "--max-old-space-size=512", "port.mjs"];
const CONFIG = {
  engines: { original: { command: ORIGINAL, env }, port: { command: PORT } },
  reference: "original",
  channels: { result: { tolerance: [{ path: "/**", relative: TOLERANCE }] } },
};

/** @param {string} text */
function parses(text) {
  try {
    compileFunction(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} program @param {string} home @returns {Promise<{ sort: string, lines: number[] }[]>} */
async function sortMistakes(program, home) {
  const fixed = read(join(program, "target.fixed.js"));
  const test = read(join(program, "target_test.js"));
  const edits = /** @type {import("./target.js").Edit[]} */ (readJson(join(program, "injects.json")));
  const leftOut = edits.map(() => ({ sort: "left out", lines: [] }));
  const found = await run(["python3", here("transmap/inputs.py"), program], { env, seconds: 30 });
  if (found.status !== 0) return leftOut;

  const { name, inputs } = /** @type {{ name: string, inputs: unknown[][] }} */ (JSON.parse(found.stdout));
  const calls = inputs.map((args) => ({ op: name, args }));
  const translated = translatedName(name, fixed, test);
  const mended = join(home, "fixed");
  writeAdapters(mended, here("transmap"), ["original.py", "port.mjs"]);
  write(join(mended, "harness.json"), CONFIG);
  write(join(mended, "source.py"), read(join(program, "source.py")));
  write(join(mended, "target.cjs"), asModule(fixed, test, name, translated));
  for (const [index, call] of calls.entries()) writeScenario(mended, `input-${String(index).padStart(3, "0")}`, [call]);
  const expected = await answers(ORIGINAL, calls, { cwd: mended, env });
  if (sortOf(expected, await answers(PORT, calls, { cwd: mended })) !== "does not show") return leftOut;

  const mistakes = [];
  for (const [index, edit] of edits.entries()) {
    const { text, lines } = inject(fixed, edit);
    const faulty = asModule(text, test, name, translated);
    const cwd = join(home, String(index));
    cpSync(mended, cwd, { recursive: true });
    write(join(cwd, "target.cjs"), faulty);
    const sort = parses(faulty) ? sortOf(expected, await answers(PORT, calls, { cwd })) : "syntax error";
    mistakes.push({ sort, lines });
  }
  return mistakes;
}

/**
 * Reuses what an earlier run left in `folder`.
 * @param {string} program @param {string} folder @param {string} name
 * @returns {Promise<import("../score.js").Bug[]>}
 */
export async function prepare(program, folder, name) {
  const home = join(folder, name);
  const sorted = join(home, "sorted.json");
  if (!existsSync(sorted)) {
    rmSync(home, { recursive: true, force: true });
    write(sorted, await sortMistakes(program, home));
  }
  return /** @type {{ sort: string, lines: number[] }[]} */ (readJson(sorted)).map(({ sort, lines }, index) => ({
    name: `${name}/${index}`,
    sort,
    suite: join(home, String(index)),
    places: [{ file: "target.cjs", lines }],
  }));
}
