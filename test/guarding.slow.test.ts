import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { commit, GIT_ENV, git, lineOf, starter } from "./support/starter.js";
import { add, afterStep, engine, inViews, pinned, tick, until } from "./support/suites.js";
import { has } from "./support/toolchain.js";

process.env.HARNESS_CACHE = new Project().dir;
const canRun = has("git", ["git", "--version"]) && has("Python", ["python3", "--version"]);

async function committedStarter() {
  const project = await starter();
  return { project, first: commit(project, "Start") };
}
const lateBug = (project: Project) =>
  project.replace(
    "engine.py",
    "        if rain > 0.9:",
    "        if dt < 1 and rain < 0.3:\n            self.state.coins -= 1\n        if rain > 0.9:",
  );

describe.skipIf(!canRun)("changes", () => {
  const views = (code: string) => ({
    "ref.mjs": engine(inViews(`v.state.units = [{ hp: 1 }, { hp: v.state.ticks }]; ${code}`)),
  });
  async function base(config = {}) {
    const project = await pinned({
      scenarios: { a: [add(1), tick(30, 5)], b: [tick(5)] },
      files: views(""),
      config: { reference: "ref", ...config },
    });
    commit(project, "Start");
    return project;
  }

  test("a late bug behind an intended change shows, and --only stops it", async () => {
    const project = (await base()).write(views("v.state.rng = 0; if (v.state.ticks > 25) v.state.total = 7"));
    const refused = await project.harness("update", "--only", "/state/rng");
    expect([refused.code, git(project, "status", "--porcelain", "expected")]).toEqual([2, ""]);
    expect(refused.stdout).toContain("/state/total is changed, which --only does not allow");
    const { stdout } = await project.ok("update");
    expect(stdout).toMatch(
      /\/state\/total changed in 1 scenario, at 2 checkpoints\n {2}a: 2 times, from t\+30 was \d+, now 7; last at final/,
    );
    const { code, report } = await project.report("changes", "--only", "/state/rng", "--report", "pr.md");
    expect([code, report.changes]).toMatchObject([
      1,
      [
        { path: "/state/total", kind: "changed", scenarios: 1, checkpoints: 2 },
        { path: "/state/rng", scenarios: 2 },
      ],
    ]);
    expect((await project.harness("report", "report.json", "--report", "again.md")).code).toBe(1);
    expect([project.read("again.md"), project.read("pr.md")]).toEqual([
      project.read("pr.md"),
      expect.stringContaining("All else is identical"),
    ]);
    await project.ok("changes", "main", "--only", "/state/rng", "--only", "/state/total");
  });

  test.each([
    [
      "v.state.units = v.state.units.map(({ hp }) => ({ life: hp }))",
      ["--rename", "/state/units/*/hp=/state/units/*/life"],
      0,
    ],
    [
      "v.state.units = v.state.units.map(({ hp }) => ({ life: Math.min(hp, 29) }))",
      ["--rename", "/state/units/*/hp=/state/units/*/life"],
      1,
    ],
    ["v.game = v.state; delete v.state", ["--rename", "/state=/game"], 0],
    ["v.state.total++", ["--rename", "/state/totl=/state/sum"], 1],
    ["for (const u of v.state.units) u.mana = 3", ["--only", "/state/units/*/mana"], 0],
    ["v.state.units.unshift({ hp: 1 })", ["--only", "/state/units/0"], 1],
  ])("%s with %j exits %i", async (code, flags, exit) => {
    const project = (await base()).write(views(code));
    await project.ok("update");
    expect((await project.harness("changes", ...flags)).code).toBe(exit);
  });

  test("--only passes nothing that it could not look into", async () => {
    const bare = (await base({ values: "none" })).write(views("v.state.rng = 0"));
    expect((await bare.ok("update")).stdout).toContain("/state moved (its values are not stored)");
    expect((await bare.harness("changes", "--only", "/state")).code).toBe(1);
    const project = await base();
    git(project, "rm", "-q", "scenarios/b.json");
    await project.ok("update");
    expect(await project.harness("changes", "--only", "/state")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("b is no longer pinned"),
    });
  });
});

describe.skipIf(!canRun)("a revision is an engine", () => {
  test("explain holds the reference against the commit that pinned it, and touches nothing", async () => {
    const { project } = await committedStarter();
    lateBug(project);
    const before = [
      git(project, "status", "--porcelain"),
      git(project, "for-each-ref"),
      readFileSync(project.path(".git/index")),
    ];
    expect((await project.report("run")).findings[0]?.tick).toBeUndefined();
    const { findings } = await project.report("explain");
    expect(findings[0]?.tick).toBeGreaterThan(10);
    const changed = lineOf(project, "engine.py", "rain < 0.3");
    expect(
      findings[0]?.suspects
        ?.slice(0, 2)
        .map(({ line }) => line)
        .sort(),
    ).toEqual([changed, changed + 1]);
    expect(readFileSync(project.path(".git/index"))).toEqual(before[2]);
    expect([git(project, "status", "--porcelain", "--", ":!report.json"), git(project, "for-each-ref")]).toEqual(
      before.slice(0, 2),
    );
    expect((await project.report("shrink", "starter")).report.written?.[0]?.commands).toBe(1);
  });

  test("in a subfolder and with a submodule, it is built once and kept", async () => {
    const library = new Project({ "bonus.mjs": "export default 1;" });
    commit(library, "One");
    const build = ["node", "-e", "require('fs').appendFileSync(process.env.BUILDS, 'x')"];
    const project = new Project({
      "conformance/harness.json": { engines: { game: { command: "node ../game.mjs", build } } },
      "conformance/scenarios/a.json": { start: { newGame: {} }, commands: [tick(3)] },
      "game.mjs": engine(afterStep("s.total += bonus;"), 'import bonus from "./lib/bonus.mjs";'),
    });
    commit(project, "Start");
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.dir, "lib");
    commit(project, "Add the library");
    project.write({ "lib/bonus.mjs": "export default 2;" });
    const env = { BUILDS: library.path("builds") };
    for (const _ of [1, 2])
      expect((await project.start(["diff", "--engine", "game@main", "--engine", "game"], env).done).stdout).toContain(
        "first differs at command 0, tick 1",
      );
    expect(library.read("builds")).toBe("xxx");
  });

  test("what cannot be had is said", async () => {
    const loose = lateBug(await starter());
    expect((await loose.harness("explain")).stdout).toMatch(
      /in no git repository[\s\S]*suspects:|suspects:[\s\S]*in no git repository/,
    );
    expect(await loose.harness("shrink", "starter")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("needs a second engine"),
    });
    git(loose, "init", "-q");
    expect((await loose.harness("explain")).stdout).toContain("expected/starter.json is not committed");
    const { project } = await committedStarter();
    commit(lateBug(project), "Break it");
    expect((await project.harness("run", "--engine", "python@nope")).stderr).toContain('git knows no commit "nope"');
    const shallow = new Project();
    git(shallow, "clone", "-q", "--depth", "1", `file://${project.dir}`, ".");
    expect((await shallow.harness("explain")).stdout).toContain("git fetch --unshallow");
  });
});

describe.skipIf(!canRun)("bisect", () => {
  const broken = (project: Project) => project.replace("engine.py", "import json", "import json(");
  const mended = (project: Project) => project.replace("engine.py", "import json(", "import json");

  test("skips what cannot start, and ends with the commit, its tick and its field", async () => {
    const { project, first } = await committedStarter();
    commit(project, "Idle");
    const skipped = commit(broken(project), "Typo");
    commit(mended(project), "Mend");
    const bad = commit(lateBug(project), "Spill coins");
    commit(project, "Idle again");
    const { code, report, findings, stdout } = await project.report("bisect", "--good", first);
    expect([code, report.bisect?.firstBad, findings[0]?.differences?.[0]?.path]).toEqual([1, bad, "/state/coins"]);
    expect(report.bisect?.skipped.every((one) => one === skipped)).toBe(true);
    expect(stdout).toMatch(/first differs at command 5, tick \d+/);
    expect((await project.ok("bisect", "--good", first, "--bad", "HEAD~2")).stdout).toContain("none to find");
    expect((await project.harness("bisect", "--good", bad)).stderr).toContain("fails today's lock too");
  });

  test("gives a range where skips leave one, and Ctrl-C leaves nothing behind", async () => {
    const { project, first } = await committedStarter();
    const range = [commit(lateBug(broken(project)), "Both"), commit(mended(project), "Mend")].reverse();
    expect((await project.report("bisect", "--good", first)).report.bisect).toEqual({ range, skipped: [range[1]] });
    const temporary = new Project();
    commit(project.replace("engine.py", "import json", "import json, time; time.sleep(60)"), "Slow");
    const { child, done } = project.start(["bisect", "--good", first], { TMPDIR: temporary.dir });
    await until(() => readdirSync(temporary.dir).length > 1);
    child.kill("SIGINT");
    expect([(await done).code, readdirSync(temporary.dir)]).toEqual([130, []]);
  });
});

test.skipIf(!canRun)("update pins over a merge's markers, and run says so", async () => {
  const { project } = await committedStarter();
  git(project, "switch", "-q", "-c", "rain");
  await project.replace("engine.py", "rain * dt", "rain * dt * 2").ok("update");
  commit(project, "Rain");
  git(project, "switch", "-q", "main");
  await project.replace("engine.py", "3 * litres", "4 * litres").ok("update");
  commit(project, "Price");
  expect(spawnSync("git", ["merge", "rain"], { cwd: project.dir, env: { ...process.env, ...GIT_ENV } }).status).toBe(1);
  expect(await project.harness("run")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("`harness update` pins over the markers"),
  });
  expect((await project.harness("update", "--only", "/state")).code).toBe(2);
  await project.ok("update");
  await project.ok("run");
});

test.skipIf(!canRun)(
  "--watch follows changes, survives bad ones, plays failures first, and drops a run that is overtaken",
  async () => {
    const build = [
      "node",
      "-e",
      "require('./check.cjs'); require('fs').writeFileSync('out.bin', String(Math.random()))",
    ];
    const files = { "check.cjs": "", ".gitignore": "out.bin\n" };
    const project = await pinned({
      scenarios: { a: [add(1)], z: [tick(3)] },
      files,
      config: { engines: { ref: { command: "node ref.mjs", build } } },
    });
    commit(project, "Start");
    const { child, output, done } = project.start(["run", "--watch", "--jobs", "1", "--report", "r.json"]);
    const after = async (change: Record<string, unknown>, end = "Waiting for a change") => {
      const from = output.stdout.length;
      project.write(change);
      await until(() => output.stdout.slice(from).includes(end));
      return output.stdout.slice(from);
    };
    expect(await after({})).toContain("2 passed");
    expect(await after({ "ref.mjs": engine(afterStep("s.total++;")) })).toMatch(/pass {2}a[\s\S]*FAIL {2}z/);
    expect([await after({ "check.cjs": "throw 1" }), existsSync(project.path("r.json"))]).toEqual([
      expect.stringContaining("its build"),
      false,
    ]);
    const whole = project.read("scenarios/a.json");
    expect(await after({ "check.cjs": "", "scenarios/a.json": whole.slice(0, 20) })).toContain("scenarios/a.json:1");
    await after({ "scenarios/a.json": whole, "ref.mjs": engine("tick() { for (;;); }") }, "building ref");
    expect(await after({ "ref.mjs": engine() })).toMatch(/run so far is dropped[\s\S]*pass {2}z[\s\S]*pass {2}a/);
    child.kill("SIGINT");
    expect([(await done).code, output.stdout.includes("out.bin\n")]).toEqual([130, false]);
  },
);

test("show gives the views after any tick, of one engine or of two side by side", async () => {
  const project = await pinned({ port: afterStep("if (s.ticks === 13) s.total = 0;") });
  expect(JSON.parse((await project.ok("show", "a", "--tick", "13", "--engine", "ref")).stdout).state.ticks).toBe(13);
  expect(JSON.parse((await project.ok("show", "a", "--command", "0", "--engine", "ref")).stdout).state).toMatchObject({
    ticks: 0,
    total: 5,
  });
  const { stdout } = await project.ok("show", "a", "--tick", "13", "--engine", "ref", "--engine", "port");
  expect(stdout.split("\n").filter((line) => line.includes("|"))).toEqual([
    expect.stringMatching(/"total": \d+ +\| +"total": 0/),
  ]);
  expect((await project.harness("show", "a", "--tick", "36", "--engine", "ref")).stderr).toContain("has 35 ticks");
});
