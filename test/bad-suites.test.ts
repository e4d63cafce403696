import { existsSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { add, ENGINES, mark, PLAY, pinned, scenario, suite, tick } from "./support/suites.js";

const SCHEMA = {
  newGame: { properties: { seed: { type: "integer" } } },
  ops: {
    add: {
      type: "object",
      required: ["n"],
      properties: { n: { $ref: "#/$defs/n" }, max: { minimum: { $data: "1/n" } }, kind: { enum: ["office"] } },
    },
  },
  $defs: { n: { type: "integer", maximum: 9 } },
};

const one = (command: unknown) => ({ "scenarios/a.json": scenario([command]) });
const config = (fields: object) => ({ "harness.json": JSON.stringify({ engines: ENGINES, ...fields }) });
const withSchema = (command: unknown) => ({ ...one(command), "schema.json": SCHEMA });

describe.concurrent("a bad suite exits 2 with the place, the cause and the next step", () => {
  test.for<[Record<string, unknown>, string]>([
    [{ "scenarios/a.json": '{\n "start": {},\n,}' }, "scenarios/a.json:3:1: invalid JSON"],
    [{ "scenarios/a.json": "" }, "scenarios/a.json:1:1: invalid JSON"],
    [{ "scenarios/a.json": "null" }, "must be of type object or array"],
    [{ "scenarios/a.json": Buffer.from("\ufeff[]", "utf16le") }, "encode the text as UTF-8"],
    [{ "scenarios/a.json": '[{"op":"add",\n"n":1,"n":2}]' }, "scenarios/a.json:2:7: duplicate key"],
    [
      { "scenarios/a.json": scenario([], { descripton: "" }) },
      'unknown field "descripton". Did you mean "description"?',
    ],
    [{ "scenarios/a.json": scenario([], { id: "b" }) }, '"id" must be "a"'],
    [{ "scenarios/a.json": scenario([], { lock: false }) }, "nothing would be checked"],
    [{ "scenarios/a.json": scenario([add(1)], { start: { newGame: {}, expectFail: true } }) }, "Remove the commands"],
    [{ "scenarios/a.json": scenario([], { start: { fixture: "../outside" } }) }, "outside the suite"],
    [{ "scenarios/a.json": scenario([], { start: { fixture: "missing.bin" } }) }, "no such file"],
    [{ "scenarios/x.views.json": "[]" }, 'cannot end in ".views"'],
    [one({ op: "tick", dt: -1 }), 'scenarios/a.json:3:14: "dt" must be >= 0, not -1'],
    [one({ op: "tick", dt: 1, time: 2 }), 'Did you mean "times"?'],
    [one(tick(1e15, 1)), "limit of 1,000,000 checkpoints"],
    [one({ op: "$sned" }), 'does not start with "$"'],
    [one(mark("final")), 'the label "final" is used twice'],
    [one(add(1, { expectFail: false, reason: "x" })), "Remove one of them"],
    [one({ op: "expect", path: "/state" }), 'exactly one of "equals", "schema"'],
    [one({ op: "expect", path: "/state", schema: { minimun: 1 } }), "minimun"],
    [one({ op: "set", x: { $json: "harness.json#/nope" } }), 'nothing at the JSON Pointer "/nope"'],
    [withSchema({ op: "ad", n: 1 }), 'scenarios/a.json:3:2: unknown op "ad". Did you mean "add"?'],
    [withSchema(add(10)), 'scenarios/a.json:3:13: add: "n" must be <= 9, not 10'],
    [withSchema(add(5, { max: 4 })), '"max" must be >= 5'],
    [withSchema(add(1, { knd: "office" })), 'unknown field "knd". Did you mean "kind"?'],
    [withSchema(add(1, { kind: "ofice" })), 'Did you mean "office"?'],
    [{ "schema.json": { ops: { add: { type: "integr" } } } }, '"add" is not a valid JSON Schema'],
    [config({ reference: "rf" }), 'Did you mean "ref"?'],
    [config({ schema: "gone.json" }), 'cannot use "gone.json"'],
    [config({ channels: { state: { ignore: ["/**"] } } }), "ignores the whole view"],
    [config({ channels: { state: { ignore: ["log"] } } }), "must be a JSON Pointer"],
    [config({ channels: { label: {} } }), 'the name "label"'],
    [config({ values: "none", channels: { state: { tolerance: [{ path: "", relative: 1 }] } } }), "stores none"],
    [{ "known.json": [{ engine: "port", scenario: "a", why: "x" }] }, 'exactly one of "path", "from", "kind"'],
    [{ "expected/a.json": "{" }, "restored from version control"],
    [{ "scenarios/a.json": "<<<<<<< HEAD" }, "a.json:1:1: a merge has left its conflict markers"],
    [{ "expected/a.json": { format: 2 } }, "newer engine-harness"],
  ])("%#: $1", async ([files, message], { expect }) => {
    const project = suite({ files, prelude: "fs.writeFileSync('started', '');" });
    const { code, stderr } = await project.harness("run", "--engine", "port");
    expect(stderr).toContain(message);
    expect(stderr).toMatch(/^\S+:\d+:\d+: /m);
    expect([code, existsSync(project.path("started"))]).toEqual([2, false]);
  });
});

test("every problem is told at once", async () => {
  const scenarios = { a: [{ op: "tick" }, { op: "nope" }], b: "{", c: [mark("x"), mark("x")] };
  const { stderr } = await suite({ scenarios, config: { jobs: 2 }, files: { "schema.json": SCHEMA } }).harness(
    "validate",
  );
  expect(stderr.match(/^\S+?:\d+/gm)).toEqual([
    "harness.json:6",
    "scenarios/a.json:3",
    "scenarios/a.json:4",
    "scenarios/b.json:1",
    "scenarios/c.json:4",
  ]);
});

test("a file past the size limit is refused unread", async () => {
  const project = suite();
  truncateSync(project.path("scenarios/a.json"), 257 * 1024 * 1024);
  expect(await project.harness("validate")).toMatchObject({ code: 2, stderr: expect.stringContaining("256 MiB") });
});

test.skipIf(process.platform !== "linux")(
  "a link cannot leave the suite, and ids cannot differ in case alone",
  async () => {
    const project = suite({ scenarios: { a: scenario([], { start: { fixture: "link" } }), A: PLAY } });
    symlinkSync(new Project({ secret: "{}" }).path("secret"), project.path("link"));
    const { stderr } = await project.harness("validate");
    expect(stderr).toContain("a link that leaves the suite");
    expect(stderr).toContain("only in case");
  },
);

test("files with a BOM and CRLF read as clean ones", async () => {
  const scenarios = { "with space": [{ op: "set", text: { $text: "in.txt" }, json: { $json: "in.json" } }] };
  const project = await pinned({
    scenarios,
    config: { values: "text" },
    files: { "in.txt": "a\nb\n", "in.json": [1], "known.json": [] },
  });
  const before = (await project.report("run")).report;
  for (const name of [
    "harness.json",
    "known.json",
    "in.txt",
    "in.json",
    "scenarios/with space.json",
    "expected/with space.json",
    "expected/with space.views.json",
  ]) {
    project.write({ [name]: `\ufeff${project.read(name).replaceAll("\n", "\r\n")}` });
  }
  expect((await project.report("run")).report).toEqual({ ...before, ok: true });
  expect((await project.ok("update", "--engine", "ref")).stdout).toContain("nothing changed");
});

test("./conformance is the suite where this folder is none", async () => {
  const project = new Project({ "conformance/scenarios/a.json": scenario([{ op: "tick" }]) });
  expect((await project.harness("validate")).stderr).toContain("conformance/scenarios/a.json:3:1");
  expect(await new Project().harness("run", "--engine", "x")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("harness init"),
  });
});
