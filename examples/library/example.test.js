import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { harness } from "../../test/support/example.js";

// The README's commands write scenarios, so they run in a copy. From this folder, Node still finds the packages.
const suite = resolve(mkdtempSync("trial-"));
after(() => rmSync(suite, { recursive: true }));
writeFileSync(join(suite, "harness.json"), readFileSync("harness.json", "utf8").replace(".venv", "../.venv"));
const BOTH = ["--suite", suite, "--engine", "original", "--engine", "port"];

test("the original's own tests become a scenario", () => {
  const command = "node node_modules/@mapbox/polyline/test/polyline.test.js";
  const { code, imported } = harness("import", "--suite", suite, "--calls", command, "--id", "tests");
  assert.deepEqual([code, imported.commands], [0, 21]);
});

test("the port agrees on those calls, but for those of the functions that it lacks", () => {
  const { code, scenarios, findings } = harness("diff", ...BOTH);
  const whole = Object.entries(scenarios[0].functions).filter(([, [agreed, calls]]) => agreed === calls);
  assert.deepEqual([code, whole.map(([op]) => op).sort(), findings.length], [1, ["decode", "encode"], 4]);
  assert.match(findings[0].message, /no function "fromGeoJSON"/);
});

test("fuzz finds a text that only the original decodes, and explain finds the line", () => {
  assert.equal(harness("fuzz", ...BOTH, "--seed", "1", "--runs", "10").code, 1);
  const { findings } = harness("explain", "corpus/outcome-decode", ...BOTH);
  const [first] = findings.find(({ suspects }) => suspects).suspects;
  assert.match(JSON.stringify(first), /byte = ord\(value\[index\]\) - 63/);
});
