import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";

/** An edit to one of the engines in examples/shapes/engines. */
type Edit = [file: string, old: string, replacement: string];

interface Fault {
  shape: string;
  name: string;
  edit: Edit;
  /** The scenario that catches it, the kind of finding, and the first field that differs. */
  caught: [scenario: string, kind: string, path?: string];
}

const FLOAT32_SPEED: Edit = ["lander.js", "state.speed * dt", "Math.fround(state.speed) * dt"];

const FAULTS: Fault[] = [
  { shape: "hash-lock", name: "a 32-bit float", edit: FLOAT32_SPEED, caught: ["descent", "view", "/state/height"] },
  {
    shape: "hash-lock",
    name: "a save that loses the speed",
    edit: ["lander.js", "JSON.stringify(state)", "JSON.stringify({ ...state, speed: 0 })"],
    caught: ["descent", "reload", "/state/speed"],
  },
  {
    shape: "input-replay",
    name: "ignored input",
    edit: ["lander.js", 'input === "burn"', "false"],
    caught: ["flight", "expect", "/state/height"],
  },
  {
    shape: "value-goldens",
    name: "a last digit, outside math/",
    edit: ["calculator.js", "pop() * pop()", "Number((pop() * pop()).toPrecision(15))"],
    caught: ["total", "view", "/result/value"],
  },
  {
    shape: "value-goldens",
    name: "a logarithm past the tolerance",
    edit: ["calculator.js", "Math.log(pop())", "Math.log(pop()) * (1 + 1e-8)"],
    caught: ["math/log", "view", "/result/value"],
  },
  {
    shape: "value-goldens",
    name: "a missing error",
    edit: ["calculator.js", "error: error.message", "error: null"],
    caught: ["unknown-name", "view", "/result/error"],
  },
  {
    shape: "loader-table",
    name: "a value that is not clamped",
    edit: ["lander.js", "Math.min(fuel, catalog(world).tank)", "fuel"],
    caught: ["overfull", "view", "/state/fuel"],
  },
  {
    shape: "loader-table",
    name: "a type that is not checked",
    edit: ["lander.js", 'typeof height !== "number" || ', ""],
    caught: ["mistyped", "outcome"],
  },
  {
    shape: "loader-table",
    name: "an exception in place of a refusal",
    edit: ["lander.js", 'new Refusal("not a save")', 'new Error("not a save")'],
    caught: ["truncated", "protocol"],
  },
  {
    shape: "catalog-digest",
    name: "a changed constant",
    edit: ["catalog.js", "tank: 30", "tank: 31"],
    caught: ["worlds", "view", "/result/tank"],
  },
  {
    shape: "codec-bytes",
    name: "other bytes for the same tiles",
    edit: ["codec.js", "LONGEST_RUN = 255", "LONGEST_RUN = 2"],
    caught: ["encode", "view", "/result/bytes"],
  },
  {
    shape: "codec-bytes",
    name: "signed bytes",
    edit: ["codec.js", "readUInt8(at + 1)", "readInt8(at + 1)"],
    caught: ["decode", "view", "/result/tiles/0"],
  },
  {
    shape: "project-case",
    name: "an import that is not followed",
    edit: ["calculator.js", "valueOfFile(name, [...importers, path])", "1"],
    caught: ["invoice", "expect", "/result/total.calc/value"],
  },
  {
    shape: "round-trip",
    name: "a count that overflows",
    edit: ["codec.js", "last[0] < LONGEST_RUN", "last[0] <= LONGEST_RUN"],
    caught: ["long-run", "expect"],
  },
];

const SHAPES = readdirSync(join(ROOT, "examples/shapes")).filter((name) => !["engines", "README.md"].includes(name));

/** With package.json beside them, the engines find `engine-harness/kit` as they do in a clone. */
function copyOfShapes(...edits: Edit[]) {
  const project = new Project().copy("examples/shapes", "package.json", "dist/kit.js");
  for (const [file, old, replacement] of edits) project.replace(`examples/shapes/engines/${file}`, old, replacement);
  return project;
}

const suite = (shape: string) => ["--suite", `examples/shapes/${shape}`];

describe.each(SHAPES)("%s", (shape) => {
  const faults = FAULTS.filter((fault) => fault.shape === shape);

  test("passes with no warning", async () => {
    const { code, report } = await copyOfShapes().report("run", ...suite(shape));
    expect(report).toMatchObject({ ok: true, findings: [], warnings: [] });
    expect(report.notVerified.filter((gap) => !/between checkpoints|harness\.json/.test(gap))).toEqual([]);
    expect(code).toBe(0);
  });

  test("has a planted fault", () => expect(faults).not.toEqual([]));

  test.each(faults)("catches $name", async ({ edit, caught: [scenario, kind, path] }) => {
    const { code, findings } = await copyOfShapes(edit).report("run", ...suite(shape));
    expect(code).toBe(1);
    expect([...new Set(findings.map((finding) => finding.scenario))]).toEqual([scenario]);
    const finding = findings.find((candidate) => candidate.kind === kind);
    expect(finding, JSON.stringify(findings)).toBeDefined();
    if (path) expect(finding?.differences?.[0]?.path).toBe(path);
  });
});

test("value goldens allow another wording of an error, and a logarithm's last digits", async () => {
  const project = copyOfShapes(
    ["calculator.js", "unknown name", "undefined variable"],
    ["calculator.js", "Math.log(pop())", "Math.log(pop()) * (1 + 1e-12)"],
  );
  const { code, report } = await project.report("run", ...suite("value-goldens"));
  expect(code).toBe(0);
  expect(report.scenarios.find(({ id }) => id === "math/log")?.tolerated).toBe(1);
});

test("update will not pin a replay that has drifted from the recording", async () => {
  const project = copyOfShapes(FLOAT32_SPEED);
  const lock = "examples/shapes/input-replay/expected/flight.json";
  const before = project.read(lock);
  const { code, out } = await project.harness("update", ...suite("input-replay"));
  expect(code).not.toBe(0);
  expect(out).toContain("/state/height");
  expect(project.read(lock)).toBe(before);
});

test("docs/migrating.md links to all eight shapes", () => {
  const page = readFileSync(join(ROOT, "docs/migrating.md"), "utf8");
  expect(SHAPES).toHaveLength(8);
  for (const shape of SHAPES) expect(page).toContain(`(../examples/shapes/${shape})`);
});
