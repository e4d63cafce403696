import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import type { Project } from "./support/harness.js";
import { add, afterStep, scenario, suite, tick } from "./support/suites.js";

const PAIR = ["--engine", "ref", "--engine", "port"];
const fields = (properties: object, more = {}) => ({
  type: "object",
  required: Object.keys(properties),
  properties,
  ...more,
});
const upTo = (maximum: number) => ({ type: "integer", minimum: 0, maximum });
const SCHEMA = {
  newGame: fields({ seed: upTo(1000) }),
  ops: { add: fields({ n: upTo(100) }), set: fields({ mode: { enum: ["a", "b"] } }), idle: {} },
};
const fuzz = (project: Project, runs: number, ...flags: string[]) =>
  project.report("fuzz", ...PAIR, "--seed", "1", "--runs", String(runs), ...flags);
const onCommand = (code: string) =>
  `command(p) { const s = game.state, a = p.args; ${code}; return p.op === "go" ? null : sound.command(p); }`;
const withPort = (port: string, more: object = {}, files = {}) =>
  suite({ scenarios: { a: [add(1), tick(3)] }, port, files: { "schema.json": SCHEMA, ...files }, ...more });

describe("schemas as libraries write them", () => {
  const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
  const formats = {
    n: { type: "integer", format: "uint8", minimum: 0 },
    id: { type: "string", format: "uuid" },
    day: { type: "string", format: "date" },
  };
  const operator = (name: string) => ({
    type: "object",
    properties: { [name]: { $ref: "#/$defs/e" }, to: { $ref: "#/$defs/e" } },
  });
  const grammar = { e: { anyOf: [{ type: "integer" }, ...["add", "sub", "mul", "div", "pow"].map(operator)] } };

  test.each<[string, object, object, object, string]>([
    [
      "its own #",
      fields({ kids: { type: "array", items: { $ref: "#" } } }),
      { kids: [{ kids: [] }] },
      { kids: ["x"] },
      "a.kids.every((k) => k.kids)",
    ],
    [
      "draft 7",
      fields(
        { t: { type: "array", items: [upTo(9), { type: "string" }], additionalItems: false, minItems: 2 } },
        { $schema: DRAFT_7 },
      ),
      { t: [1, "a"] },
      { t: [1, "a", 2] },
      "a.t.length === 2",
    ],
    [
      "its own $defs",
      fields({ at: { $ref: "#/$defs/At" } }, { $defs: { At: fields({ x: upTo(9) }) } }),
      { at: { x: 1 } },
      { at: { x: "1" } },
      "a.at.x < 10",
    ],
    [
      "Python's escapes",
      fields({ s: { type: "string", pattern: "^(?P<w>[a-z]+)\\-\\d+\\Z" } }),
      { s: "a-1" },
      { s: "a1" },
      "/^[a-z]+-[0-9]+$/.test(a.s)",
    ],
    [
      "formats",
      fields(formats),
      { n: 1, id: "any", day: "any" },
      { n: -1, id: "", day: "" },
      "a.n >= 0 && a.n < 256 && a.id.length === 36 && Date.parse(a.day) + 1",
    ],
    [
      "a grammar",
      fields({ e: { $ref: "#/$defs/e" } }, { $defs: grammar }),
      { e: { add: 1 } },
      { e: "x" },
      "JSON.stringify(a).length < 5000",
    ],
  ])("%s", async (_, go, good, bad, holds) => {
    const strict = onCommand(
      `if (p.op === "go" && a.id !== "any" && !(${holds})) throw new Error("drawn " + JSON.stringify(a))`,
    );
    const project = suite({
      scenarios: { a: [{ op: "go", ...good }] },
      ref: strict,
      port: strict,
      files: { "schema.json": { ops: { go } } },
    });
    const { code, report } = await fuzz(project, 30);
    expect([code, report.warnings, report.campaign?.ops.go?.accepted]).toEqual([
      0,
      [],
      expect.toSatisfy((accepted: number) => accepted > 100),
    ]);
    expect(
      (await project.write({ "scenarios/b.json": scenario([{ op: "go", ...bad }]) }).harness("validate")).stderr,
    ).toContain("scenarios/b.json:3");
  });

  test.each([fields({ list: { type: "array", minItems: 1e9 } }), fields({ again: { $ref: "#" } })])(
    "what cannot fit is refused: %j",
    async (go) => {
      const project = withPort("", {}, { "schema.json": { ops: { ...SCHEMA.ops, go } } });
      expect(await project.harness("fuzz", ...PAIR)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("nothing can be drawn for /ops/go"),
      });
      expect((await fuzz(project, 5, "--without-op", "go")).report).toMatchObject({
        ok: true,
        notVerified: expect.arrayContaining([expect.stringContaining('"go"')]),
      });
    },
  );

  test("shrinking lifts a sub-expression, and keeps requires", async () => {
    const e = { add: { mul: 4, to: { div: 6, to: 0 } }, to: 9 };
    const scenarios = { a: scenario([{ op: "go", e }], { requires: ["maths"] }) };
    const files = { "schema.json": { ops: { go: fields({ e: { $ref: "#/$defs/e" } }, { $defs: grammar }) } } };
    const project = suite({
      scenarios,
      ref: onCommand(""),
      port: onCommand('if (JSON.stringify(a).includes("div")) s.total++'),
      files,
    });
    await project.harness("shrink", "a", ...PAIR);
    expect(project.json("scenarios/corpus/state-total.json")).toMatchObject({
      requires: ["maths"],
      commands: [{ e: { div: 0 } }],
    });
  });
});

describe("each find", () => {
  test.each([
    [
      "needs an earlier game",
      `newGame(p) { games++; return sound.newGame(p); }, ${onCommand("if (games > 12) s.total++")}`,
    ],
    [
      "comes and goes",
      onCommand(
        'if (p.op === "idle") { fs.appendFileSync("n", "x"); if (!games++ && fs.readFileSync("n").length < 2) s.total++; }',
      ),
    ],
  ])("that %s is reported as flaky, and is no scenario", async (_, port) => {
    const { code, findings, report } = await fuzz(withPort(port, { prelude: "let games = 0;" }), 20, "--jobs", "1");
    expect([code, findings, report.written]).toMatchObject([1, [{ kind: "flaky", engine: "port" }], []]);
  });

  test("is one bug: three on one path are three, and one on many paths is one", async () => {
    const three = `${onCommand('if (a.n === 100) s.total++; if (a.mode === "b") s.total += 2')}, ${afterStep("if (s.ticks === 50) s.total++;")}`;
    const { report, findings, stdout } = await fuzz(withPort(three), 300);
    expect([report.faults?.length, findings.map(({ op }) => op).sort()]).toEqual([3, ["add", "set", "tick"]]);
    expect(stdout).toMatch(/Wrote .*\/state\/total at tick 50\./);
    const spreads = onCommand('if (a.n > 90) { s.total++; s[["u", "v", "w"][s.ticks % 3]] = 1; }');
    expect((await fuzz(withPort(spreads), 150)).report.written).toHaveLength(1);
  });
});

describe("reach", () => {
  test("a burst finds a cap", async () => {
    const capped = (most: number) =>
      onCommand(
        `if (p.op === "idle") { if (s.items.length >= ${most}) return { ok: false, reason: "full" }; s.items.push(0); }`,
      );
    expect((await fuzz(withPort(capped(25), { ref: capped(24) }), 150)).report.written).toMatchObject([
      { commands: 25 },
    ]);
  });

  test("--starts-only draws no command, and --set and --without-op keep a campaign off what is not ported", async () => {
    const port = `newGame(p) { sound.newGame(p); if (p.options.seed % 17 === 3) game.state.total++; }, ${onCommand('if (p.op === "set" || a.n > 5) s.total++')}`;
    const project = withPort(port);
    expect((await fuzz(project, 100, "--starts-only", "--out", "found")).report).toMatchObject({
      written: [{ commands: 0 }],
      campaign: { ops: {} },
    });
    expect(
      (await fuzz(project, 60, "--without-op", "set", "--set", "/ops/add/n=2", "--set", "/newGame/seed=1")).code,
    ).toBe(0);
    expect((await project.harness("fuzz", ...PAIR, "--set", "/ops/add/n=-5")).stderr).toContain("no longer fits");
  });

  test("what a from entry excuses is not found again, and hides nothing else", async () => {
    const known = [{ engine: "port", scenario: "b", from: "final", why: "Not ported." }];
    const more = { scenarios: { b: [{ op: "set", mode: "a" }] } };
    const project = withPort(onCommand('if (p.op === "set" || a.n === 100) s.total++'), more, { "known.json": known });
    expect((await fuzz(project, 150)).findings.map(({ op }) => op)).toEqual(["add"]);
  });
});

describe("--saves", () => {
  const zipped = (
    check: string,
  ) => `save: () => ({ data: zlib.gzipSync(JSON.stringify(game.state)).toString("base64") }),
    load({ data }) { try { const s = JSON.parse(zlib.gunzipSync(Buffer.from(data, "base64")));
      if (![s.rng, s.ticks, s.total].every(Number.isInteger) || !(${check})) throw 0; game.state = s; game.events = []; } catch { return { ok: false, reason: "no: " + process.argv[1] }; } }`;
  const engines = (ref: string, port: string) => {
    const project = suite({ scenarios: { a: [add(1), tick(3)] }, ref: zipped(ref), port: zipped(port) });
    for (const name of ["ref.mjs", "port.mjs"])
      project.write({ [name]: `import zlib from "node:zlib";\n${project.read(name)}` });
    return project;
  };

  test("two engines must agree on which saves load, whatever their words", async () => {
    expect((await fuzz(engines("true", "true"), 100, "--saves")).code).toBe(0);
    const project = engines("s.ticks >= 0", "true");
    const { findings, report } = await fuzz(project, 300, "--saves");
    expect(report.written).toMatchObject([{ commands: 0 }]);
    const { fixture } = project.json(`scenarios/${findings[0]?.scenario}.json`).start;
    expect(JSON.parse(String(gunzipSync((await import("node:fs")).readFileSync(project.path(fixture)))))).toEqual({
      rng: 0,
      ticks: -1,
      total: 0,
    });
    expect((await project.harness("diff", findings[0]?.scenario ?? "", ...PAIR)).code).toBe(1);
  });

  test("one engine must play on from whatever it loads", async () => {
    const project = suite({ scenarios: { a: [tick(3)] }, ref: afterStep("s.items.slice();") });
    const { code, findings } = await project.report(
      "fuzz",
      "--engine",
      "ref",
      "--saves",
      "--seed",
      "1",
      "--runs",
      "60",
    );
    expect([code, findings[0]?.kind]).toEqual([1, "protocol"]);
  });
});
