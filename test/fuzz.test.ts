import { readdirSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { Dice } from "../src/fuzz/dice.js";
import { Drawer } from "../src/fuzz/drawer.js";
import type { Project } from "./support/harness.js";
import { add, afterStep, inViews, PLAY, suite, tick, until } from "./support/suites.js";

const fields = (properties: object) => ({ type: "object", required: Object.keys(properties), properties });
const SCHEMA = {
  newGame: fields({ seed: { type: "integer", minimum: 0, maximum: 1000 } }),
  ops: {
    add: fields({ n: { type: "integer", minimum: -100, maximum: 100 } }),
    set: fields({ mode: { enum: ["a", "b"] } }),
  },
};
const files = { "schema.json": SCHEMA };
const PAIR = ["--engine", "ref", "--engine", "port"];
const fuzz = (runs: number) => ["fuzz", ...PAIR, "--seed", "1", "--runs", String(runs)];
const when = (condition: string, code: string) =>
  `command(p) { const s = game.state; if (${condition}) { ${code}; } return sound.command(p); }`;
const RARE = when("s.mode === 'b' && p.args.n >= 70", "s.items.push(1)");
const corpus = (project: Project, folder = "scenarios/corpus") =>
  Object.fromEntries(readdirSync(project.path(folder)).map((name) => [name, project.json(`${folder}/${name}`)]));

describe("fuzz", () => {
  test("finds what no scenario has, once and small; diff replays it and update pins it", async () => {
    const project = suite({ files, port: RARE });
    const { code, findings } = await project.report(...fuzz(100));
    expect([code, findings]).toMatchObject([1, [{ scenario: "corpus/state-items", kind: "view" }]]);
    expect(corpus(project)).toMatchObject({
      "state-items.json": {
        description: expect.stringContaining("--seed 1"),
        start: { newGame: { seed: 0 } },
        commands: [
          { op: "set", mode: "b" },
          { op: "add", n: 70 },
        ],
      },
    });
    expect((await project.harness("diff", "corpus/*", ...PAIR)).code).toBe(1);
    await project.ok("update", "--engine", "ref");
    await project.harness(...fuzz(32));
    expect(Object.keys(corpus(project))).toHaveLength(1);
  });

  test("equal engines give no find; the same seed draws the same at any --jobs, and shards add up", async () => {
    const project = suite({ files });
    const campaign = async (...flags: string[]) => (await project.report(...fuzz(80), ...flags)).report.campaign;
    const whole = await campaign("--jobs", "1");
    expect(whole?.ops.add?.refused).toBeGreaterThan(0);
    expect(await campaign("--jobs", "3")).toEqual(whole);
    for (const index of [1, 2, 3]) await project.ok(...fuzz(80), "--shard", `${index}/3`, "--report", `${index}.json`);
    expect((await project.report("report", "1.json", "2.json", "3.json")).report).toMatchObject({
      ok: true,
      campaign: { runs: 80 },
    });
  });

  test("compares refusals, spells them out, and writes over no file", async () => {
    const project = suite({
      files: { ...files, "out/outcome-add.json": "{}" },
      port: when("p.args.n < -50", "return null"),
    });
    await project.harness(...fuzz(40), "--out", "out");
    expect(corpus(project, "out")).toMatchObject({
      "outcome-add.json": {},
      "outcome-add-2.json": { commands: [{ n: -51, expectFail: true, reason: "negative" }] },
    });
    expect(project.read("out/outcome-add.json")).toBe("{}");
  });

  test("does not find a known path again", async () => {
    const known = [{ engine: "port", scenario: "a", path: "/state/note", why: "x" }];
    await suite({ files: { ...files, "known.json": known }, port: inViews("v.state.note = 1") }).ok(...fuzz(20));
  });

  test("names an op that was never accepted and a keyword that it cannot draw from", async () => {
    const schema = { ops: { add: fields({ n: { type: "integer", maximum: -1, not: { const: -2 } } }) } };
    const { report } = await suite({ scenarios: {}, files: { "schema.json": schema } }).report(...fuzz(10));
    expect(report.notVerified).toEqual([expect.stringContaining('"add": it was never accepted')]);
    expect(report.warnings).toEqual([expect.stringContaining('"not" at /ops/add/properties/n')]);
  });

  test("does not pass when no game ever starts", async () => {
    const project = suite({ scenarios: {}, files: { "schema.json": { newGame: fields({ seed: { const: -1 } }) } } });
    expect(await project.harness(...fuzz(5))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("nothing was checked"),
    });
  });

  test.each([
    ["a crash", when("p.args.n > 90", "process.exit(1)"), { kind: "crash" }],
    ["a broken law", when("p.args.n < -60", "draw()"), { kind: "selftest", check: "refusal-pure" }],
  ])("with one engine it finds %s", async (_, port, finding) => {
    const project = suite({ files, port });
    const { findings, report } = await project.report("fuzz", "--engine", "port", "--seed", "1", "--runs", "32");
    expect(findings[0]).toMatchObject(finding);
    expect(report.written?.[0]).toMatchObject({ commands: 1, minimal: true });
    expect((await project.harness("selftest", findings[0]?.scenario ?? "", "--engine", "port")).code).toBe(1);
  });

  test.skipIf(process.platform === "win32")("Ctrl-C keeps what was found", async () => {
    const project = suite({ files, port: RARE });
    const { child, output, done } = project.start([...fuzz(1e9), "--report", "report.json"]);
    await until(() => output.stdout.includes("found "));
    child.kill("SIGINT");
    expect((await done).code).toBe(1);
    expect(project.json("report.json").written).toMatchObject([{ file: "scenarios/corpus/state-items.json" }]);
  });
});

describe("shrink", () => {
  const scenarios = { a: [...PLAY, { op: "reload" }, tick(400), add(1)] };
  const port = afterStep("if (s.ticks === 123) s.items.push(1);");

  test("drops commands, joins ticks and lowers times, with no schema", async () => {
    const project = suite({ scenarios, port });
    expect((await project.harness("shrink", "a", ...PAIR)).code).toBe(1);
    expect(Object.values(corpus(project))).toMatchObject([{ commands: [{ op: "tick", times: 123 }] }]);
  });

  test("keeps the kind of divergence, and says when --max-tests cut it short", async () => {
    const other = when("p.args.n === 2 && s.ticks === 0", "s.rng++");
    const project = suite({
      scenarios: { a: [tick(5), add(9), add(2)] },
      port: other.replace("return sound", "else if (p.args.n === 2) s.items.push(1); return sound"),
    });
    expect((await project.report("shrink", "a", ...PAIR)).findings).toMatchObject([
      { differences: [{ path: "/state/items/0" }] },
    ]);
    expect(Object.values(corpus(project))).toMatchObject([{ commands: [{ op: "tick", times: 1 }, { n: 2 }] }]);
    expect((await suite({ scenarios, port }).harness("shrink", "a", ...PAIR, "--max-tests", "1")).stdout).toContain(
      "may not be minimal",
    );
  });

  test("writes nothing for a scenario that does not diverge", async () => {
    expect((await suite().ok("shrink", "a", ...PAIR)).stdout).toContain("nothing to shrink");
  });
});

test.each<object>([
  { type: "integer", exclusiveMinimum: 0, multipleOf: 5, maximum: 1e6 },
  { type: ["number", "null"], minimum: 0.25, maximum: 0.5 },
  { type: "string", pattern: "^[a-h][1-8]$" },
  { type: "string", minLength: 2, maxLength: 3 },
  { type: "array", prefixItems: [{ const: 1 }], items: { type: "boolean" }, minItems: 2, maxItems: 4 },
  { oneOf: [fields({ kind: { const: "a" } }), fields({ kind: { const: "b" }, n: { type: "integer" } })] },
  { allOf: [fields({ a: { type: "integer" } }), fields({ a: { minimum: 3 }, b: { type: "string" } })] },
  { type: "object", properties: { kids: { type: "array", items: { $ref: "#/$defs/it" } } } },
])("values drawn from %j are varied, and nearly all valid", (it) => {
  const document = JSON.parse(JSON.stringify({ $defs: { it }, input: { $ref: "#/$defs/it" } }));
  const [drawer, dice, fits] = [
    new Drawer(document),
    new Dice(1),
    new Ajv2020({ strict: false }).compile({ ...document, ...document.input }),
  ];
  const draw = drawer.of("input");
  const values = Array.from({ length: 300 }, () => draw(dice));
  expect(values.filter((value) => fits(value)).length).toBeGreaterThan(220);
  expect(new Set(values.map((value) => JSON.stringify(value))).size).toBeGreaterThan(10);
  expect([...drawer.unsupported]).toEqual([]);
});
