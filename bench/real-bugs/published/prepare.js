// Installs one original and two versions of its port, and checks that each bug shows in the first and not in the second.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { answers, sortOf } from "../answers.js";
import { run } from "../processes.js";
import { here, read, readJson, write, writeAdapters, writeScenario } from "../suite.js";

/**
 * @typedef {import("../suite.js").Call} Call
 * @typedef {{ name: string, calls: Call[], places: import("../score.js").Place[] }} Labelled
 * @typedef {{ original: string, port: string[], fixed: string[], module: string, agree: Call[], bugs: Labelled[] }} Pair
 */

const ORIGINAL = ["node", "original.mjs"];
const PORT = ["python3", "port.py"];

/** @param {string} cwd @param {Pair} pair */
async function install(cwd, { original, port, fixed }) {
  const wanted = JSON.stringify([original, port, fixed]);
  const stamp = join(cwd, "installed.json");
  if (existsSync(stamp) && read(stamp) === wanted) return;
  rmSync(cwd, { recursive: true, force: true });
  write(join(cwd, "package.json"), { private: true });
  const pip = ["python3", "-m", "pip", "install", "--quiet", "--no-deps", "--target"];
  const npm = ["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", original];
  for (const command of [npm, [...pip, "lib", ...port], [...pip, "fixed", ...fixed]]) {
    const { status, stderr } = await run(command, { cwd });
    if (status !== 0) throw new Error(`${command.join(" ")} failed:\n${stderr}`);
  }
  write(stamp, wanted);
}

/** @param {string} name @param {string} suite @param {Pair} pair */
function writeSuite(name, suite, { original, module, agree, bugs }) {
  writeAdapters(suite, here("published"), ["original.mjs", "port.py"]);
  for (const file of ["calls.cjs", "calls.py"]) write(join(suite, file), read(here(`published/${name}/${file}`)));
  write(join(suite, "harness.json"), {
    engines: {
      original: { command: ORIGINAL, coverage: { tool: "node", root: `node_modules/${original.split("@")[0]}` } },
      port: { command: PORT, env: { PYTHONPATH: "lib" }, coverage: { tool: "python", root: `lib/${module}` } },
    },
    reference: "original",
  });
  rmSync(join(suite, "scenarios"), { recursive: true, force: true });
  for (const [index, call] of agree.entries()) writeScenario(suite, `agree/${index}`, [call]);
  for (const bug of bugs) {
    for (const [index, call] of bug.calls.entries()) writeScenario(suite, `${bug.name}/${index}`, [call]);
  }
}

/** @param {string} name @param {string} folder @returns {Promise<import("../score.js").Bug[]>} */
export async function prepare(name, folder) {
  const pair = /** @type {Pair} */ (readJson(here(`published/${name}/pair.json`)));
  const cwd = join(folder, name);
  await install(cwd, pair);
  writeSuite(name, cwd, pair);

  const calls = [...pair.agree, ...pair.bugs.flatMap((bug) => bug.calls)];
  const expected = await answers(ORIGINAL, calls, { cwd });
  const faulty = await answers(PORT, calls, { cwd, env: { PYTHONPATH: "lib" } });
  const fixed = await answers(PORT, calls, { cwd, env: { PYTHONPATH: "fixed" } });
  /** @param {Call[]} some @param {typeof expected} actual */
  const sort = (some, actual) => {
    const indices = some.map((call) => calls.indexOf(call));
    const [a, b] = [expected, actual].map((all) => all?.filter((_, index) => indices.includes(index)));
    return sortOf(a, b);
  };
  const stray = pair.agree.find((call) => sort([call], faulty) !== "does not show");
  if (stray) throw new Error(`${name}: the engines should agree on ${JSON.stringify(stray)}`);
  return pair.bugs.map((bug) => ({
    name: `${name}/${bug.name}`,
    sort: sort(bug.calls, fixed) === "does not show" ? sort(bug.calls, faulty) : "left out",
    suite: cwd,
    scenarios: [`${bug.name}/*`, "agree/*"],
    places: bug.places.map((place) => ({ ...place, file: `lib/${pair.module}/${place.file}` })),
  }));
}
