import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const python = has("Python", ["python3", "--version"]);

const LIBRARY = {
  "lib.py": `import asyncio, dataclasses, itertools, warnings
print("loading", end="")
@dataclasses.dataclass
class Point:
    x: int
class text:
    upper_case = staticmethod(str.upper)
def echo(value=None): return value
def pad_left(value, width=0): return value.rjust(width)
def push(items): items.append(1)
def fail(): raise TypeError("no")
def count(n): yield from range(n)
def endless(): return itertools.count()
async def later(value): await asyncio.sleep(0); return value
async def stream(): yield 1; yield 2
def native(): return [b"\\x00\\xff", {10, 9, "a", (1, 2)}, {1: "a"}, {(2,): 1, (1,): 2}, 2**64, float("nan"), (1, 2), Point(1)]
def closure(): return {"f": lambda: 1}
def two_ways(): return 1
def twoWays(): return 2
def twice(n): return 0 if n == 0 else 2 + twice(n - 1)
def old(): warnings.warn("old", stacklevel=2)
`,
  "lib.mjs": `process.stdout.write("loading");
class Point { x = 1; }
export const text = { upperCase: (value) => value.toUpperCase() };
export const echo = (value) => value;
export const padLeft = (value, { width = 0 } = {}) => value.padStart(width);
export function push(items) { items.push(1); }
export function fail() { throw new TypeError("no"); }
export function* count(n) { for (let i = 0; i < n; i++) yield i; }
export const endless = () => count(Infinity);
export const later = async (value) => value;
export async function* stream() { yield 1; yield 2; }
export const native = () => [Uint8Array.of(0, 255), new Set(["a", [1, 2], 10, 9]), new Map([[1, "a"]]),
  new Map([[[2], 1], [[1], 2]]), 2n ** 64n, NaN, [1, 2], new Point()];
export const closure = () => ({ f() {} });
export const two_ways = () => 1, twoWays = () => 2;
export const twice = (n) => (n === 0 ? 0 : 2 + twice(n - 1));
export let calls = 0;
export function bump() { calls++; }
`,
};
const SETTINGS = { python: { python: "lib" }, node: { node: "./lib.mjs" } };
const NATIVE = [
  { $bytes: "00ff" },
  { $set: [9, 10, "a", [1, 2]] },
  { 1: "a" },
  JSON.parse('{"$map": [[[1], 2], [[2], 1]]}'),
  { $int: "18446744073709551616" },
  { $float: "NaN" },
  [1, 2],
  { x: 1 },
];

function start(project: Project, settings: object, flags: string[], input = "") {
  const [program, adapter] =
    "python" in settings ? ["python3", "adapters/functions/engine.py"] : [process.execPath, "dist/functions.js"];
  const words = [join(ROOT, adapter), JSON.stringify(settings), ...flags];
  return spawnSync(program, words, { cwd: project.dir, input, encoding: "utf8" });
}

/** For each call, its item of `events`, or the message of its error. */
function call(project: Project, settings: object, ...calls: [op: string, args?: unknown[], kwargs?: object][]) {
  const requests = calls.flatMap(([op, args, kwargs]) => [
    { id: 1, method: "command", params: { op, args: { args, kwargs } } },
    { id: 2, method: "checkpoint", params: {} },
  ]);
  const { stdout, stderr } = start(project, settings, [], requests.map((one) => `${JSON.stringify(one)}\n`).join(""));
  const replies = stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  expect(replies, stderr).toHaveLength(requests.length);
  return calls.map((_, i) => replies[2 * i].error?.message ?? replies[2 * i + 1].result.views.events[0]);
}

for (const [language, settings] of Object.entries(SETTINGS)) {
  describe.skipIf(language === "python" && !python)(`a ${language} module`, () => {
    const project = new Project(LIBRARY);

    test("is called by names in any style", () => {
      const named = { ...settings, names: { same: "echo" } };
      expect(
        call(project, named, ["pad-left", ["a"], { width: 2 }], ["Text.UpperCase", ["a"]], ["same"], ["twoWays"]),
      ).toEqual([
        { op: "pad-left", result: " a" },
        { op: "Text.UpperCase", result: "A" },
        { op: "same", result: null },
        { op: "twoWays", result: 2 },
      ]);
      const [unknown, ambiguous] = call(project, settings, ["toString"], ["two-ways"]);
      expect(unknown).toContain('there is no function "toString"');
      expect(ambiguous).toMatch(/could be two\w+ or two\w+/);
    });

    test("gives values in the shared forms, and takes them back", () => {
      const more = [{ $date: "2000-01-02T03:04:05.006Z" }, { $object: { $set: 1 } }];
      const events = call(
        project,
        settings,
        ["native"],
        ["echo", [[...NATIVE, ...more]]],
        ["count", [3]],
        ["later", [1]],
        ["stream"],
      );
      expect(events.map(({ result }) => result)).toEqual([NATIVE, [...NATIVE, ...more], [0, 1, 2], 1, [1, 2]]);
      expect(events.filter((event) => "args" in event)).toEqual([]);
    });

    test("shows changed arguments, and throws", () => {
      expect(call(project, settings, ["push", [[0]]], ["fail"])).toEqual([
        { op: "push", result: null, args: [[0, 1]] },
        { op: "fail", threw: true },
      ]);
      expect(call(project, { ...settings, errors: "type" }, ["fail"])[0].threw).toBe("TypeError");
      expect(call(project, { ...settings, errors: "message" }, ["fail"])[0].threw).toBe("no");
    });

    test("refuses by name what cannot be written or read", () => {
      const [closure, endless, bytes] = call(project, settings, ["closure"], ["endless"], ["echo", [{ $bytes: "x" }]]);
      expect(closure).toMatch(/closure\/f: a value of type function has no written form/i);
      expect(endless).toContain("gives over 100000 items");
      expect(bytes).toMatch(/hex|match/);
    });

    test("says where its source is, or that it is missing", () => {
      const file = project.path(language === "node" ? "lib.mjs" : "lib.py");
      expect(start(project, settings, ["--root"]).stdout.trim()).toBe(file);
      expect(start(project, { [language]: "absent" }, []).stderr).toContain("absent cannot be imported");
    });

    test("passes the self-test", async () => {
      const commands = [{ op: "echo", args: [2 ** 60 * 1e9] }, { op: "fail" }, { op: "native" }];
      await new Project({
        ...LIBRARY,
        "harness.json": { engines: { lib: { functions: settings } } },
        "scenarios/a.json": { start: { newGame: {} }, outcomes: "locked", checkpointEvery: "command", commands },
      }).ok("selftest");
    });
  });
}

const PACKAGES = {
  "node_modules/left-pad/index.js": `module.exports = (text) => " " + text; module.exports.self = function () { return this === module.exports; };`,
  "node_modules/compiled/index.js": `exports.__esModule = true; exports.default = { one() { return this.two() - 1; }, two: () => 2 };`,
  "node_modules/modern/package.json": { type: "module", exports: { import: "./main.js" } },
  "node_modules/modern/main.js": `export { default } from "./part.js"; export function first() { return 1; }`,
  "node_modules/modern/part.js": `import { first } from "./main.js"; const one = first(); export default { one: () => one };`,
};

test("a Node package is found in each of its forms", () => {
  const project = new Project(PACKAGES);
  const results = (node: string, ...calls: [string, unknown[]?][]) =>
    call(project, { node }, ...calls).map((event) => event.result ?? event);
  expect(results("left-pad", ["default", ["a"]], ["left_pad", ["a"]], ["self"])).toEqual([" a", " a", true]);
  expect(results("compiled", ["one"])).toEqual([1]);
  expect(results("modern", ["one"], ["first"])).toEqual([1, 1]);
  expect(start(project, { node: "modern" }, ["--root"]).stdout.trim()).toBe(project.path("node_modules/modern"));
});

describe("import --calls", () => {
  async function imported(functions: object, command: string, files: object) {
    const project = new Project({
      ...LIBRARY,
      ...PACKAGES,
      ...files,
      "harness.json": { engines: { a: { functions } } },
    });
    const { out } = await project.ok("import", "--calls", command, "--id", "calls");
    expect(out).not.toContain("The calls that it made are kept");
    await project.ok("update");
    return { out, commands: project.json("scenarios/calls.json").commands };
  }

  test.skipIf(!python).each(["lib", "./lib.py"])("keeps the outermost calls of %s in Python", async (name) => {
    const tests = `import inspect, pickle, warnings, lib
from unittest import mock
from lib import twice
assert twice(900) == 1800 and pickle.loads(pickle.dumps(twice)) is twice
assert inspect.iscoroutinefunction(lib.later) and list(inspect.signature(lib.pad_left).parameters) == ["value", "width"]
lib.push([b"a"]); lib.pad_left("a", width=2)
assert list(lib.echo(iter([1]))) == [1]
with mock.patch("lib.echo") as spy: assert lib.echo is spy
with warnings.catch_warnings(record=True) as seen: lib.old()
assert seen[0].filename == __file__`;
    const { out, commands } = await imported({ python: name }, "python3 tests.py", { "tests.py": tests });
    expect(commands).toEqual([
      { op: "twice", args: [900] },
      { op: "push", args: [[{ $bytes: "61" }]] },
      { op: "pad_left", args: ["a"], kwargs: { width: 2 } },
      { op: "old", args: [] },
    ]);
    expect(out).toMatch(/calls of echo that could not be kept: .*list_iterator/);
  });

  test("keeps those of an ES module, whose bindings stay live", async () => {
    const tests = `import assert from "node:assert"; import { twice, push, text, echo, bump, calls, count } from "./lib.mjs";
assert.equal(twice(3), 6); push([new Set([1])]); text.upperCase("a"); bump(); assert.equal(calls, 1); count(1);
assert.deepEqual([...echo([1].values())], [1]); assert.equal(twice.name, "twice");`;
    const { out, commands } = await imported(SETTINGS.node, "node tests.mjs", { "tests.mjs": tests });
    expect(commands).toEqual([
      { op: "twice", args: [3] },
      { op: "push", args: [[{ $set: [1] }]] },
      { op: "text.upperCase", args: ["a"] },
      { op: "bump", args: [] },
      { op: "count", args: [1] },
    ]);
    expect(out).toContain("calls of echo that could not be kept");
  });

  test.each([
    ["left-pad", "cjs", 'require("left-pad")("a")', { op: "default", args: ["a"] }],
    ["left-pad", "mjs", 'import pad from "left-pad"; pad("a")', { op: "default", args: ["a"] }],
    ["compiled", "cjs", 'require("compiled").default.one()', { op: "one", args: [] }],
    ["modern", "mjs", 'import all from "modern"; all.one()', { op: "one", args: [] }],
  ])("keeps those of %s from a .%s file", async (node, extension, source, command) => {
    const { commands } = await imported({ node }, `node t.${extension}`, { [`t.${extension}`]: source });
    expect(commands).toEqual([command]);
  });
});

describe("init --functions", () => {
  test.skipIf(!python)("writes a Python library that matches its lock", async () => {
    const project = new Project();
    await project.ok("init", ".", "--lang", "python", "--functions");
    for (const command of ["run", "selftest"]) await project.ok(command);
    await project.ok("fuzz", "--runs", "5", "--seed", "1");
  });

  test("writes a TypeScript library that matches the same lock", async () => {
    const project = new Project();
    await project.ok("init", ".", "--lang", "typescript", "--functions");
    symlinkSync(join(ROOT, "node_modules"), project.path("node_modules"), "junction");
    project.replace("harness.json", "npm install --include=dev --prefer-offline --no-audit --no-fund && ", "");
    await project.ok("run");
  });
});
