import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { delimiter } from "node:path";
import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { commit, git } from "./support/starter.js";
import { afterStep, engine, inViews, pinned, scenario, suite, tick, until } from "./support/suites.js";
import { has } from "./support/toolchain.js";

const cache = new Project();
process.env.HARNESS_CACHE = cache.dir;

const ONE = { engines: { game: "node ref.mjs" }, reference: "game" };
const adding = (amount: number, at = 5) => ({
  "ref.mjs": engine(afterStep(`if (s.ticks === ${at}) s.total += ${amount};`)),
});
const DIFF = ["diff", "--engine", "game@HEAD", "--engine", "game"];
const head = (project: Project) => git(project, "rev-parse", "HEAD").trim();

async function committed(files: Record<string, unknown> = {}, config: object = ONE) {
  const project = suite({ config, files });
  await project.ok("update");
  commit(project, "Pin");
  return project;
}

describe("a revision never runs today's code", () => {
  const importing = (from: string) =>
    engine("step(p) { sound.step(p); game.state.total += price; }", `const { price } = await import(${from});`);

  test("through a link, a file or a variable that names the work tree", async () => {
    for (const way of ["link", "file", "variable"]) {
      const project = suite({ config: ONE, files: { "lib/price.mjs": "export const price = 1;" } });
      const from = {
        link: '"./linked/price.mjs"',
        file: JSON.stringify(project.path("lib/price.mjs")),
        variable: 'process.env.GAME_LIB + "/price.mjs"',
      }[way];
      symlinkSync(project.path("lib"), project.path("linked"));
      commit(project.write({ "ref.mjs": importing(from as string) }), "Price 1");
      project.write({ "lib/price.mjs": "export const price = 2;" });
      expect((await project.start(DIFF, { GAME_LIB: project.path("lib") }).done).stdout, way).toContain("/state/total");
    }
  });

  test.skipIf(!has("Python", ["python3", "--version"]))(
    "through an editable install, by a path or by a finder",
    async () => {
      const [venv, project] = [new Project(), new Project()];
      await project.ok("init", ".", "--lang", "python");
      project
        .replace("engine.py", "3 * litres", '__import__("prices").PRICE * litres')
        .write({ "src/prices.py": "PRICE = 3\n" });
      commit(project, "Price 3");
      project.write({ "src/prices.py": "PRICE = 40\n" });
      execFileSync("python3", ["-m", "venv", "--without-pip", venv.dir]);
      const packages = `lib/${readdirSync(venv.path("lib"))[0]}/site-packages`;
      const finder = `import importlib.util, sys
class Finder:
    def find_spec(self, name, path, target=None):
        return importlib.util.spec_from_file_location(name, ${JSON.stringify(project.path("src/prices.py"))}) if name == "prices" else None
sys.meta_path.append(Finder())\n`;
      for (const line of [project.path("src"), "import finder"]) {
        venv.write({ [`${packages}/game.pth`]: `${line}\n`, [`${packages}/finder.py`]: finder });
        const { stdout } = await project.start(["diff", "--engine", "python@HEAD", "--engine", "python"], {
          PATH: venv.path("bin") + delimiter + process.env.PATH,
        }).done;
        expect(stdout, line).toContain("/state/coins");
      }
    },
  );

  test("but a folder whose name only begins like the work tree's is outside it", async () => {
    const project = suite();
    commit(
      project.write({
        "harness.json": { ...ONE, engines: { game: { command: ["node", "ref.mjs", `${project.dir}-tools/x`] } } },
      }),
      "One",
    );
    await project.ok(...DIFF);
  });
});

describe("the cache", () => {
  const building = (hold: string) => ({
    "build.cjs": `const fs = require("fs");
      if (fs.existsSync("made")) process.exit();
      fs.writeFileSync("made", "half"); fs.appendFileSync(${JSON.stringify(`${hold}/begun`)}, "x");
      while (fs.existsSync(${JSON.stringify(`${hold}/hold`)})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      fs.writeFileSync("made", "whole");`,
    "ref.mjs": engine("", 'if (fs.readFileSync("made", "utf8") !== "whole") process.exit(3);'),
    ".gitignore": "made\n",
  });
  const BUILT = { ...ONE, engines: { game: { command: "node ref.mjs", build: "node build.cjs" } } };

  test("a build that was interrupted is not built on, and two commands at once build once", async () => {
    const signs = new Project({ begun: "" });
    const project = await committed(building(signs.dir), BUILT);
    signs.write({ begun: "", hold: "" });
    const first = project.start(["run", "--engine", "game@HEAD"]);
    await until(() => signs.read("begun") === "x");
    first.child.kill();
    await first.done;
    const both = [1, 2].map(() => project.start(["run", "--engine", "game@HEAD"]));
    await until(() => signs.read("begun") === "xx" && both.every(({ output }) => output.stdout.includes("building")));
    rmSync(signs.path("hold"));
    expect([(await Promise.all(both.map(({ done }) => done))).map(({ code }) => code), signs.read("begun")]).toEqual([
      [0, 0],
      "xx",
    ]);
  });

  test("keeps to its size, and drops what has long been unused", async () => {
    const [own, project] = [new Project(), await committed({ "assets.bin": Buffer.alloc(600_000) })];
    const keptAfter = async (env: object) => {
      commit(project.write({ note: String(Math.random()) }), "More");
      await project.start(["run", "--engine", "game@HEAD"], { HARNESS_CACHE: own.dir, ...env }).done;
      return readdirSync(own.path("revisions"));
    };
    await keptAfter({});
    expect(await keptAfter({})).toHaveLength(2);
    const [newest] = await keptAfter({ HARNESS_CACHE_MB: "1" });
    utimesSync(own.path(`revisions/${newest}`), 0, 0);
    expect(await keptAfter({})).toEqual([expect.stringContaining(head(project).slice(0, 10))]);
  });
});

describe("bisect", () => {
  const bisected = async (project: Project, ...flags: string[]) =>
    (await project.report("bisect", ...flags)).report.bisect;

  test("finds today's fault, and not one on the same field that was mended", async () => {
    const project = await committed();
    const good = head(project);
    for (const [i, amount] of [9, 9, 9, 9, 0, 1].entries())
      commit(project.write({ ...adding(amount), note: `${i}` }), `Change ${i}`);
    const culprit = head(project);
    commit(project.write(adding(2)), "The same fault, with another value");
    expect(await bisected(project, "--good", good)).toMatchObject({ firstBad: culprit });
  });

  test("with --with, reaches commits from before the harness, and finds the first that passes", async () => {
    const project = new Project({ "rules.mjs": "export const bonus = 1;" });
    commit(project, "A game with a fault");
    const bad = head(project);
    commit(project.write({ note: "" }), "Notes");
    commit(project.write({ "rules.mjs": "export const bonus = 0;" }), "Mend it");
    const mended = head(project);
    const adapter = engine(
      "step(p) { sound.step(p); game.state.total += bonus; }",
      'import { bonus } from "../rules.mjs";',
    );
    project.write({
      "conformance/ref.mjs": adapter,
      "conformance/harness.json": ONE,
      "conformance/scenarios/a.json": scenario([tick(9)]),
    });
    await project.ok("update");
    commit(project, "Add the harness");
    expect((await project.harness("bisect", "--good", "HEAD", "--bad", bad)).stderr).toContain("--with");
    expect(await bisected(project, "--good", "HEAD", "--bad", bad, "--with", "conformance/ref.mjs")).toMatchObject({
      firstGood: mended,
    });
    await project.ok("run", "--engine", `game@${mended}`, "--with", "conformance");
  });
});

describe("locks", () => {
  test("changes follows a suite that has moved, works in a hook, and does not pass with no old lock", async () => {
    const project = new Project({ note: "" });
    commit(project, "Before the suite");
    project.write({ "old/harness.json": ONE, "old/ref.mjs": engine(), "old/scenarios/a.json": scenario([tick(9, 1)]) });
    await project.ok("update", "--suite", "old");
    expect((await project.report("changes", "--suite", "old")).report).toMatchObject({
      ok: false,
      tally: { unchecked: 1 },
    });
    commit(project, "Pin");
    git(project, "mv", "old", "new");
    await project.write({ "new/ref.mjs": adding(1)["ref.mjs"] }).ok("update", "--suite", "new");
    const { stdout } = await project.start(["changes", "--suite", "new"], { GIT_DIR: project.path(".git") }).done;
    expect(stdout).toContain("/state/total changed");
  });

  test("a conflict does not escape the version guard", async () => {
    const project = await committed({}, { ...ONE, version: "1.0.0" });
    const pinnedAt = async (amount: number, version: string) => {
      await project.write({ ...adding(amount), "harness.json": { ...ONE, version } }).ok("update", "--keep-version");
      return project.read("expected/a.json");
    };
    const conflict = `<<<<<<< ours\n${await pinnedAt(1, "1.1.0")}=======\n${await pinnedAt(2, "1.1.0")}>>>>>>> theirs\n`;
    const refused = await project.write({ "expected/a.json": conflict, ...adding(3) }).harness("update");
    expect([refused.code, refused.stdout]).toEqual([2, expect.stringContaining("not raised above 1.1.0")]);
    await project.write({ "harness.json": { ...ONE, version: "1.2.0" } }).ok("update");
  });

  test("--rename does not pass where some checkpoints keep the old name", async () => {
    const project = await pinned({ config: { reference: "ref" } });
    const renaming = (from: number) => ({
      "ref.mjs": engine(
        inViews(`if (v.state.ticks >= ${from}) { v.state.sum = v.state.total; delete v.state.total; }`),
      ),
    });
    expect((await project.write(renaming(20)).harness("update", "--rename", "/state/total=/state/sum")).code).toBe(2);
    await project.write(renaming(0)).ok("update", "--rename", "/state/total=/state/sum");
  });
});
