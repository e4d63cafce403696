import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { describe, test } from "vitest";
import { Project } from "./support/harness.js";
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
} from "./support/suites.js";

const PAIR = ["--engine", "ref", "--engine", "port"];
const PORT = ["--engine", "port"];
const SCHEMA = { ops: { add: { properties: { n: { type: "integer" } }, required: ["n"] } } };
const known = (fields: object) => ({ "known.json": [{ engine: "port", scenario: "*", why: "x", ...fields }] });

describe.concurrent("a verdict rests on something compared", () => {
  test("an engine that is limited to a misspelt channel passes no command", async ({ expect }) => {
    const engines = { ...ENGINES, port: { command: ENGINES.port, channels: ["stat"] } };
    const project = await pinned({ config: { engines }, files: { "schema.json": SCHEMA } });
    for (const args of [
      ["run", ...PORT],
      ["run", ...PORT, "--shard", "1/2"],
      ["diff", ...PAIR],
      ["fuzz", ...PAIR, "--runs", "3"],
      ["shrink", "a", ...PAIR],
      ["selftest", ...PORT],
    ]) {
      const { code, stdout } = await project.harness(...args);
      expect([args, code]).toEqual([args, 1]);
      if (!args.includes("--shard")) expect(stdout).toContain('Did you mean "state"?');
    }
  });

  test.for(["/**", "/*", ""])("presence %j on a view that is never null is refused", async (pattern, { expect }) => {
    const project = suite({ config: { channels: { state: { presence: [pattern] } } }, port: afterStep("s.total++;") });
    expect(await project.harness("update", "--engine", "ref")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("any engine would pass"),
    });
    expect((await project.harness("diff", ...PAIR)).code).toBe(1);
    await project.ok("diff", ...PAIR, "--shard", "1/1", "--report", "shard.json");
    expect((await project.harness("report", "shard.json")).code).toBe(1);
    await project.ok("update", "a", "--engine", "ref");
    expect((await project.harness("run", "a", ...PORT)).stderr).toMatch(/^harness.json:\d+:\d+: "presence"/m);
  });

  test("presence on a view that is sometimes null is fair, under a filter too", async () => {
    const error = (text: string) => inViews(`v.error = v.state.rng === 0 ? null : "${text}"`);
    const scenarios = { a: PLAY, b: scenario([], { start: { newGame: { seed: 0 } } }) };
    const project = await pinned({
      scenarios,
      config: { channels: { error: { presence: ["/**"] } } },
      ref: error("no"),
      port: error("nein"),
    });
    for (const args of [["run"], ["run", "a"], ["diff", ...PAIR], ["diff", "a", ...PAIR]]) await project.ok(...args);
  });

  test.skipIf(process.platform === "win32")(
    "a linked folder of scenarios is played, or refused",
    async ({ expect }) => {
      const project = await pinned({ scenarios: { a: [], "more/b": PLAY }, port: afterStep("s.total++;") });
      renameSync(project.path("scenarios/more"), project.path("shared"));
      symlinkSync("../shared", project.path("scenarios/more"));
      symlinkSync("..", project.path("shared/up"));
      expect((await project.harness("run", ...PORT)).code).not.toBe(0);
      const outside = suite();
      symlinkSync(new Project({ "b.json": scenario([]) }).dir, outside.path("scenarios/far"));
      symlinkSync("nowhere", outside.path("scenarios/gone"));
      const { code, stderr } = await outside.harness("update", "--engine", "ref");
      expect([code, stderr]).toEqual([
        2,
        expect.stringMatching(/scenarios\/far.*leaves the suite[\s\S]*scenarios\/gone.*link to nothing/),
      ]);
      const inside = await pinned({ scenarios: { a: [], "more/b": PLAY } });
      renameSync(inside.path("scenarios/more"), inside.path("shared"));
      symlinkSync("../shared", inside.path("scenarios/more"));
      expect((await inside.report("update", "--engine", "ref")).report).toMatchObject({
        changes: [],
        scenarios: [{ id: "a" }, { id: "more/b" }],
      });
    },
  );

  test("a second reply to the last request fails, and pins nothing", async ({ expect }) => {
    const port =
      "send(reply) { sound.send(reply); if (reply.result?.views?.state.ticks === 35) sound.send({ ...reply, result: { views: { state: 1 } } }); }";
    const project = await pinned({ port });
    for (const args of [
      ["run", ...PORT],
      ["diff", ...PAIR],
      ["update", ...PORT],
    ]) {
      const { code, findings } = await project.report(...args);
      expect([code, findings]).toMatchObject([
        1,
        [{ engine: "port", kind: "protocol", message: expect.stringContaining("exactly one reply") }],
      ]);
    }
  });

  test("an engine that fails as it exits gets a warning", async ({ expect }) => {
    const project = await pinned({ prelude: "process.exitCode = 134;" });
    expect((await project.report("run", ...PORT)).report.warnings).toEqual([
      expect.stringContaining("exited with code 134"),
    ]);
  });

  test("audit does not count a move within tolerance as noticed", async ({ expect }) => {
    const channels = {
      state: { tolerance: [{ path: "/total", absolute: 2 }] },
      events: { ignore: ["/*/added"], presence: [] },
    };
    const ref = inViews("delete v.events");
    const { findings } = await suite({ scenarios: { a: [add(1), add(50)] }, config: { channels }, ref }).report(
      "audit",
      "--engine",
      "ref",
    );
    expect(findings).toMatchObject([{ kind: "survivor", command: 0 }]);
  });

  describe("save-continue", () => {
    const scenarios = { a: [add(1), tick(12, 6)] };
    const loading = (code: string) =>
      `load(p) { const outcome = sound.load(p); if (!outcome) { const s = game.state; ${code} } return outcome; }`;
    const status = async (port: string, reload: object) => {
      const { report } = await suite({ scenarios, port, config: { channels: { state: { reload } } } }).report(
        "selftest",
        ...PORT,
      );
      return report.checks?.find(({ id }) => id === "save-continue")?.status;
    };

    test("compares all that a reload rule does not cover", async ({ expect }) => {
      const timer = `${afterStep("if (s.ticks === 2) s.timer = 8; else if (s.timer && !--s.timer) s.total++;")}, ${inViews("delete v.state.timer")}`;
      expect(await status(`${timer}, ${loading("s.items = [0];")}`, { ignore: ["/items"] })).toBe("pass");
      expect(await status(`${timer}, ${loading("s.items = [0]; s.timer = 0;")}`, { ignore: ["/items"] })).toBe("fail");
    });

    test("lets a load append to what grows, and nothing else", async ({ expect }) => {
      const filled = afterStep("s.items.push(s.ticks);");
      expect(await status(`${filled}, ${loading("s.items.push('loaded');")}`, { grows: ["/items"] })).toBe("pass");
      expect(await status(`${filled}, ${loading("s.items.unshift('loaded');")}`, { grows: ["/items"] })).toBe("fail");
      expect(await status(`${filled}, ${loading("s.items.pop();")}`, { grows: ["/items"] })).toBe("fail");
    });
  });

  test.for<[string, unknown, unknown, number]>([
    ["/state/list/0", [10, 20, 30, 40], [20, 30, 40], 1],
    ["/state/list/*/text", [..."abcde"].map((text) => ({ text })), [..."bcdef"].map((text) => ({ text })), 0],
  ])("the known path %s speaks of items by their index", async ([path, expected, actual, code], { expect }) => {
    const [ref, port] = [expected, actual].map((list) => inViews(`v.state.list = ${JSON.stringify(list)}`));
    expect((await suite({ ref, port, files: known({ path }) }).harness("diff", ...PAIR)).code).toBe(code);
  });

  test("with no stored values, a stale entry still fails", async ({ expect }) => {
    const entries = [{ from: "t+20" }, { kind: "crash" }, { path: "/events/0" }].flatMap(
      (fields) => known(fields)["known.json"],
    );
    const project = await pinned({
      port: afterStep("if (s.ticks === 17) s.total++;"),
      config: { values: "none" },
      files: { "known.json": entries },
    });
    const { findings } = await project.report("run", ...PORT);
    expect(findings.filter((finding) => !finding.known).map(({ message }) => message)).toEqual([
      expect.stringContaining("no crash finding"),
      expect.stringContaining("nothing differs at /events/0"),
    ]);
  });

  test("validate warns of an entry for an engine that harness.json lacks", async ({ expect }) => {
    const { report } = await (await pinned({ files: known({ engine: "prot", kind: "crash" }) })).report("validate");
    expect(report.warnings).toEqual([expect.stringMatching(/known.json:2: .*Did you mean "port"/)]);
  });

  test("--no-skips=1 is on, and a value that means nothing is refused", async ({ expect }) => {
    const port = "initialize: () => ({ ...sound.initialize(), features: [] })";
    const project = await pinned({ scenarios: { a: PLAY, b: scenario([], { requires: ["x"] }) }, port });
    const codes = await Promise.all(
      ["1", "0", "maybe"].map(async (value) => (await project.harness("run", ...PORT, `--no-skips=${value}`)).code),
    );
    expect(codes).toEqual([1, 0, 2]);
    for (const shard of [1, 2]) await project.ok("run", ...PORT, "--shard", `${shard}/2`, "--report", `${shard}.json`);
    await project.ok("report", "1.json", "2.json");
    await project.ok("run", "b", ...PORT, "--shard", "1/1", "--report", "only.json");
    expect((await project.harness("report", "only.json")).code).toBe(1);
  });
});

describe.concurrent("a report is of this run", () => {
  test("a run that cannot start leaves no earlier report, and spares other files", async ({ expect }) => {
    const project = await pinned({ files: { "notes.md": "# Mine" } });
    const reports = ["r.json", "r.md", "r.xml", "r.html"];
    const flags = reports.flatMap((name) => ["--report", name]);
    for (const mistake of [["--engine", "./gone"], ["--no-such-flag"]]) {
      await project.ok("run", ...flags);
      await project.ok("report", "r.json", "--report", "r.json");
      expect((await project.harness("run", ...mistake, ...flags, "--report", "notes.md")).code).toBe(2);
      for (const name of reports) expect(() => project.read(name)).toThrow("ENOENT");
    }
    expect(project.read("notes.md")).toBe("# Mine");
  });

  test("shards from two versions of an engine do not merge", async ({ expect }) => {
    const project = await pinned({ scenarios: { a: PLAY, b: PLAY } });
    await project.ok("run", ...PORT, "--shard", "1/2", "--report", "1.json");
    project.write({ "port.mjs": engine("initialize: () => ({ ...sound.initialize(), version: '2' })") });
    await project.ok("run", ...PORT, "--shard", "2/2", "--report", "2.json");
    expect(await project.harness("report", "1.json", "2.json")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/counter 2.*counter 1/),
    });
  });

  test("`report` goes by the findings, and not by what `ok` says", async ({ expect }) => {
    const project = await pinned({ scenarios: { a: [mark("m"), tick(1)] }, port: afterStep("s.total++;") });
    const { report } = await project.report("run", ...PORT);
    mkdirSync(project.path("edited"));
    project.write({
      "edited/ok.json": { ...report, ok: true },
      "edited/bare.json": { ...report, ok: true, findings: [], faults: [] },
    });
    for (const name of ["ok", "bare"]) expect((await project.harness("report", `edited/${name}.json`)).code).toBe(1);
  });
});
