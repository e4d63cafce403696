import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { account, agreed, excused, totalsOf } from "../src/model/tally.js";
import { Project } from "./support/harness.js";
import { add, afterStep, engine, inViews, pinned, scenario, suite, tick, until } from "./support/suites.js";

test("what no part accounts for is unchecked, and nothing is counted twice", () => {
  const asked = { amount: 5, noun: "row" };
  expect(totalsOf(account(asked, agreed(2), excused(1)))).toEqual({ agreed: 2, excused: 1, differs: 0, unchecked: 2 });
  expect(() => account(asked, agreed(6))).toThrow("1 row more than 5");
});

describe("an engine is not held against itself", () => {
  test("unless both are typed, and then that is said", async () => {
    const project = await pinned({ config: { reference: "ref" } });
    for (const command of [["diff"], ["explain", "--every", "1"]])
      expect((await project.harness(...command, "--engine", "ref")).code).toBe(2);
    expect((await project.ok("diff", "--engine", "ref", "--engine", "ref")).stdout).toContain(
      "ref was held against itself",
    );
  });

  test("two builds that write one program do not pass", async () => {
    const built = (source: string) => ({
      command: "node out.mjs",
      build: ["node", "-e", `fs.copyFileSync("${source}", "out.mjs")`],
    });
    const project = suite({
      port: afterStep("s.total++;"),
      config: { engines: { a: built("ref.mjs"), b: built("port.mjs") } },
    });
    expect((await project.report("diff", "--engine", "a", "--engine", "b")).report).toMatchObject({
      ok: false,
      findings: [],
    });
  });
});

describe("known.json", () => {
  const entry = (fields: object) => ({ "known.json": [{ engine: "port", scenario: "a", why: "Not yet.", ...fields }] });

  test("an entry for a misspelt engine is named", async () => {
    const project = await pinned({ files: entry({ engine: "Port", path: "/state" }) });
    expect((await project.ok("run")).stdout).toMatch(/known\.json:2.*Did you mean "port"/);
  });

  test("an entry is stale only once the run has looked where it points", async () => {
    const project = await pinned({
      port: inViews("if (v.state.ticks === 3) v.state.total++"),
      config: { reference: "ref" },
    });
    await project.ok("diff", "--every", "1", "--record-known");
    await project.ok("run", "--engine", "port");
    const limited = { ref: "node ref.mjs", port: { command: "node port.mjs", channels: ["events"] } };
    project.write({ ...entry({ path: "/state/rng" }) });
    expect((await project.report("run", "--engine", "port")).findings).toMatchObject([{ kind: "stale-known" }]);
    await project.write({ "harness.json": { engines: limited, reference: "ref" } }).ok("run", "--engine", "port");
  });
});

describe("outputs", () => {
  test.each([
    ["theirs.json", ["compare", "mine.json", "theirs.json", "--report", "link.json"]],
    ["scenarios/a.json", ["run", "--report", "scenarios/a.json"]],
    ["README.md", ["run", "--report", "README.md"]],
    ["port.mjs", ["run", "--trace", "port.mjs"]],
    ["port.mjs", ["show", "a", "--engine", "ref", "--save", "port.mjs"]],
    ["port.mjs", ["debug", "a", "--tick", "1", "--requests", "port.mjs"]],
    ["port.mjs", ["audit", "--engine", "ref", "--lcov", "port.mjs"]],
  ])("%s outlives %s", async (file, words) => {
    const project = suite({
      files: { "README.md": "# Mine\n", "mine.json": '{"frame":1,"x":1}\n', "theirs.json": '{"frame":1,"x":1}\n' },
    });
    symlinkSync("theirs.json", project.path("link.json"));
    const before = project.read(file);
    expect([(await project.harness(...words)).code, project.read(file)]).toEqual([2, before]);
  });

  test("a report never becomes a scenario, and a flag replaces its own file", async () => {
    const project = await pinned();
    expect([
      (await project.harness("run", "--report", "scenarios/r.json")).code,
      existsSync(project.path("scenarios/r.json")),
    ]).toEqual([2, false]);
    for (const _time of [1, 2]) await project.ok("run", "--trace", "wire", "--report", "r.html");
  });

  test("a report names no path of this machine, wherever the suite lies", async () => {
    const project = await pinned({ port: 'tick() { throw new Error("no " + import.meta.url); }' });
    const elsewhere = new Project();
    await elsewhere.harness(
      "run",
      "--suite",
      project.dir,
      "--engine",
      `node "${project.path("port.mjs")}"`,
      "--report",
      "r.json",
    );
    expect(elsewhere.json("r.json").findings[0].source).toBe("scenarios/a.json:4");
    expect(elsewhere.read("r.json")).not.toContain(project.dir);
  });

  test("fuzz --set writes no find that breaks the schema", async () => {
    const shape = (kind: string, more: object) => ({
      properties: { kind: { const: kind }, ...more },
      required: ["kind"],
      additionalProperties: false,
    });
    const schema = {
      ops: {
        set: { oneOf: [shape("round", { size: { type: "integer" } }), shape("flat", { width: { type: "integer" } })] },
      },
    };
    const project = suite({
      scenarios: { a: [{ op: "set", kind: "flat", width: 3 }] },
      port: "command(p) { return p.args.width || p.args.size > 5 ? { ok: false, reason: 'no' } : sound.command(p); }",
      files: { "schema.json": schema },
    });
    const flags = ["--engine", "ref", "--engine", "port", "--seed", "1", "--runs", "40"];
    expect((await project.harness("fuzz", ...flags, "--set", '/ops/set/kind="round"')).code).toBe(1);
    expect(readdirSync(project.path("scenarios/corpus")).length).toBeGreaterThan(0);
    await project.ok("validate");
  });
});

test("selftest does the same work however slow the engine is, unless --time is typed", async () => {
  const scenarios = { a: scenario([add(1), tick(30)]) };
  const slow = "save() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15); return sound.save(); }";
  const project = suite({ scenarios, port: slow });
  const saves = async (...flags: string[]) =>
    (await project.report("selftest", ...flags)).report.checks?.find(({ id }) => id === "save-continue")?.detail;
  expect(await saves("--engine", "port")).toBe(await saves("--engine", "ref"));
  expect(await saves("--engine", "port", "--time", "0.01")).toMatch(/^only 2 of its \d+ trials, within --time/);
});

test("--watch shows no pass for a file that was saved during run after run", async () => {
  const waiting =
    'fs.appendFileSync("../starts", "x"); while (!fs.existsSync("../go")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);';
  const project = new Project({
    starts: "",
    go: "",
    "s/harness.json": { engines: { e: "node e.mjs" } },
    "s/scenarios/a.json": scenario([tick(3)]),
    "s/e.mjs": engine("", waiting),
  });
  await project.ok("update", "--suite", "s");
  project.write({ starts: "", "s/e.mjs": engine("", waiting.replace("../go", "../later")) });
  const { child, output, done } = project.start(["run", "--watch", "--suite", "s", "--jobs", "1"]);
  for (const save of [1, 2, 3]) {
    await until(() => project.read("starts").length >= save);
    project.write({
      "s/e.mjs": engine(save < 3 ? "" : afterStep("s.total++;"), `${waiting.replace("../go", "../later")} // ${save}`),
    });
  }
  project.write({ later: "" });
  await until(() => output.stdout.includes("Waiting for a change"));
  child.kill();
  expect((await done).stdout.split("e: 1 ").at(-1)).toMatch(/^failed/);
});
