import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Project } from "./support/harness.js";
import {
  add,
  afterStep,
  ENGINES,
  engine,
  inViews,
  mark,
  PLAY,
  pinned,
  scenario,
  suite,
  tick,
  until,
} from "./support/suites.js";

const DRIFT = afterStep("if (s.ticks === 17) s.total += 0.25;");
const lockFiles = (project: Project) => readdirSync(project.path("expected")).sort();
const stamps = (project: Project) =>
  lockFiles(project).map(
    (name) =>
      `${name} ${statSync(project.path(`expected/${name}`)).ino} ${readFileSync(project.path(`expected/${name}`), "hex")}`,
  );
const labels = (project: Project, id: string) =>
  project.json(`expected/${id}.json`).checkpoints.map(({ label }) => label);

describe("update", () => {
  test("writes one row a line, and leaves alone what did not move", async () => {
    const project = await pinned();
    expect(project.json("expected/a.json")).toMatchObject({ format: 1, generator: { name: "counter", version: "1" } });
    expect(project.read("expected/a.json")).toMatch(/^ {4}\{"label":"t\+10","events":"\w{16}","state":"\w{16}"\},$/m);
    const before = stamps(project);
    project.write({ "port.mjs": engine("initialize: undefined") });
    expect((await project.ok("update", "--engine", "port")).stdout).toContain("nothing changed");
    expect(stamps(project)).toEqual(before);
  });

  test("prints what moved, field by field", async () => {
    const project = await pinned({ port: DRIFT });
    expect((await project.ok("update", "--engine", "port")).stdout).toMatch(
      /\/state\/total changed in 1 scenario.*\n.*from t\+20 was (\d+), now \1\.25/,
    );
    await project.ok("run", "--engine", "port");
  });

  test("fills in values, changes their format, and removes orphans only when unfiltered", async () => {
    const project = await pinned({ scenarios: { a: PLAY, b: PLAY } });
    for (const name of ["expected/a.views.br", "scenarios/b.json"]) rmSync(project.path(name));
    await project.ok("update", "a", "--engine", "ref");
    expect(lockFiles(project)).toEqual(["a.json", "a.views.br", "b.json", "b.views.br"]);
    await project.write({ "harness.json": { engines: ENGINES, values: "text" } }).ok("update", "--engine", "ref");
    expect(lockFiles(project)).toEqual(["a.json", "a.views.json"]);
    expect(project.json("expected/a.views.json")[0]).toEqual({
      label: "start",
      views: { events: [], state: { items: [], rng: 7, ticks: 0, total: 0 } },
    });
    await project.write({ "harness.json": { engines: ENGINES, values: "none" } }).ok("update", "--engine", "ref");
    expect(lockFiles(project)).toEqual(["a.json"]);
  });

  test.each([
    ["is random", inViews("v.state.noise = Math.random()"), "/state/noise"],
    ["differs between processes", inViews("v.state.pid = process.pid"), "/state/pid"],
    ["leaks between games", "newGame(p) { sound.newGame(p); game.state.games = games++; }", "/state/games"],
  ])("refuses an engine that %s, and names the field", async (_, port, path) => {
    const project = suite({ scenarios: { a: PLAY, b: PLAY }, port, prelude: "let games = 0;" });
    const { code, findings } = await project.report("update", "--engine", "port", "--jobs", "1");
    expect(code).toBe(2);
    expect(findings[0]).toMatchObject({ kind: "flaky", differences: [{ path }] });
    expect(existsSync(project.path("expected"))).toBe(false);
  });

  test("writes nothing unless every scenario finishes, with views that fit the schema", async () => {
    const port = `${DRIFT}, command(p) { if (p.args.n === 13) process.exit(1); return sound.command(p); }`;
    const project = await pinned({ scenarios: { a: PLAY, b: [add(13)] }, port });
    const before = stamps(project);
    expect((await project.harness("update", "--engine", "port")).code).toBe(1);
    project.write({ "schema.json": { views: { state: { properties: { total: { type: "integer" } } } } } });
    expect((await project.report("update", "a", "--engine", "port")).findings).toMatchObject([
      { message: expect.stringContaining("/state/total does not fit") },
    ]);
    expect(stamps(project)).toEqual(before);
  });

  test("refuses in CI, with --shard, with a skip and with an engine limited to some channels", async () => {
    const config = { engines: { ...ENGINES, part: { command: ENGINES.ref, channels: ["state"] } } };
    const port = "initialize: () => ({ ...sound.initialize(), features: [] })";
    const project = suite({ config, port, scenarios: { a: scenario(PLAY, { requires: ["x"] }) } });
    const refusals = await Promise.all([
      project.start(["update", "--engine", "ref"], { CI: "true" }).done,
      project.harness("update", "--shard", "1/2"),
    ]);
    for (const name of ["port", "part"]) refusals.push(await project.harness("update", "--engine", name));
    expect(refusals).toMatchObject(
      ["CI is set", "--shard", "skipped", "limited"].map((why) => ({ code: 2, stderr: expect.stringContaining(why) })),
    );
    expect(existsSync(project.path("expected"))).toBe(false);
  });

  test("refuses while another runs; once that is killed, the lock is whole and the next goes through", async () => {
    const port = `${DRIFT}, send(reply, { method }) { if (method === "tick") fs.writeFileSync("playing", ""); else if (!fs.existsSync("playing")) sound.send(reply); }`;
    const project = await pinned({ port });
    const before = stamps(project);
    const { child, done } = project.start(["update", "--engine", "port"]);
    await until(() => existsSync(project.path("playing")));
    expect(await project.harness("update", "--engine", "ref")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Another update"),
    });
    child.kill("SIGKILL");
    await done;
    expect(stamps(project)).toEqual(before);
    await project.ok("update", "--engine", "ref");
    expect(existsSync(project.path(".harness-update"))).toBe(false);
  });

  test("keeps expected.json in its own layout and channel order", async () => {
    const old =
      '{\n  "scenarios": {\n    "a": [\n      {"label":"start","state":"0000000000000000","events":"0000000000000000"}\n    ]\n  }\n}\n';
    const project = suite({ scenarios: { a: [], 10: [], 9: [] }, files: { "expected.json": old } });
    expect((await project.report("run", "a")).findings[0]?.message).toContain("the scenario changed");
    await project.ok("update", "--engine", "ref");
    expect(
      project
        .read("expected.json")
        .match(/^ {4}"\w+"/gm)
        ?.join(""),
    ).toBe('    "10"    "9"    "a"');
    expect(project.read("expected.json").match(/"state":"\w+","events"/g)).toHaveLength(6);
    await project.ok("run");
    const versioned = await project.write({ "harness.json": { engines: ENGINES, version: "1" } }).harness("run");
    expect(versioned).toMatchObject({ code: 2, stderr: expect.stringContaining('no place for a "version"') });
  });
});

test("labels follow from the commands", async () => {
  const half = (times: number, checkpointEvery?: number) => ({ ...tick(times, checkpointEvery), dt: 0.5 });
  const project = await pinned({
    ref: "command: () => null",
    scenarios: {
      whole: [{ ...tick(5, 2), dt: 10 }, mark("m"), tick(3, 3)],
      fractional: [tick(2, 2), half(4, 2)],
      across: scenario([tick(3), tick(4, 2), tick(1)], { checkpointEvery: 5 }),
      turns: JSON.stringify(["LOOK", tick(1), "?Y", "!x", { cmd: "", allow_timeout: true }]),
      refused: scenario([], { start: { newGame: { seed: -1 }, reason: "bad seed" } }),
    },
  });
  expect(labels(project, "whole")).toEqual(["start", "t+20", "t+40", "m", "t+53", "final"]);
  expect(labels(project, "fractional")).toEqual(["start", "s+2", "s+4", "s+6", "final"]);
  expect(labels(project, "across")).toEqual(["start", "t+5", "t+7", "final"]);
  expect(labels(project, "turns")).toEqual(["start", "#1", "#2", "#3", "#4", "final"]);
  expect(labels(project, "refused")).toEqual([]);
  await project.ok("run", "turns", "--engine", "ref", "--trace", "wire.txt");
  expect(project.read("wire.txt").match(/\{"op".*?\}\}/g)).toEqual([
    '{"op":"type","args":{"line":"LOOK"}}',
    '{"op":"type","args":{"line":"Y","answer":true}}',
    '{"op":"keys","args":{"keys":"x"}}',
    '{"op":"type","args":{"line":"","allowTimeout":true}}',
  ]);
});

describe("the version gate", () => {
  const implementing = (version: string) => `initialize: () => ({ ...sound.initialize(), implements: "${version}" })`;

  test("holds pinned rows until the version is raised", async () => {
    const project = await pinned({ config: { version: "1.9.0" }, port: DRIFT });
    const at = (version: string, ...flags: string[]) =>
      project.write({ "harness.json": { engines: ENGINES, version } }).harness("update", ...flags);
    const before = stamps(project);
    expect(await at("1.9.0", "--engine", "port")).toMatchObject({
      code: 2,
      stdout: expect.stringContaining("--keep-version"),
    });
    expect((await at("1.8.0", "--engine", "port")).code).toBe(2);
    expect(stamps(project)).toEqual(before);
    expect((await at("1.10.0", "--engine", "port")).code).toBe(0);
    expect(project.json("expected/a.json").version).toBe("1.10.0");
    expect((await at("1.10.0", "--engine", "ref", "--keep-version")).code).toBe(0);
    project.write({ "scenarios/new.json": scenario(PLAY) });
    expect((await at("1.10.0", "--engine", "ref")).code).toBe(0);
  });

  test("fails an engine that implements another version, and lists one that does not say", async () => {
    const project = await pinned({ config: { version: "2" }, port: implementing("1") });
    const { code, findings, report } = await project.report("run");
    expect(code).toBe(1);
    expect(findings).toMatchObject([{ engine: "port", message: expect.stringContaining("implements version 1") }]);
    expect(report.notVerified).toContainEqual(expect.stringMatching(/^ref: .*implements/));
  });
});
