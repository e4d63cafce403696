import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

const scratch = mkdtempSync(join(tmpdir(), "harness-example-"));
after(() => rmSync(scratch, { recursive: true }));

/** Runs the binary, and gives its exit code with its JSON report. */
function harness(...args) {
  const file = join(scratch, "report.json");
  rmSync(file, { force: true });
  const cli = "node_modules/engine-harness/dist/cli.js";
  const child = spawnSync(process.execPath, [cli, ...args, "--report", file], { encoding: "utf8" });
  assert.notEqual(child.status, 2, child.stdout + child.stderr);
  return { code: child.status, ...JSON.parse(readFileSync(file, "utf8")) };
}

const OLD_BUILD = "node adapter.js rapier-deterministic-0.19";

test("the deterministic and the plain 0.20.0 pass the same lock", () => {
  const { code, engines, scenarios, findings, notVerified } = harness("run");
  const gaps = notVerified.filter((gap) => !gap.includes("between checkpoints"));
  assert.deepEqual({ code, findings, gaps }, { code: 0, findings: [], gaps: [] });
  assert.deepEqual(engines, ["deterministic", "plain"]);
  assert.deepEqual(
    scenarios.map(({ agreed }) => agreed),
    [7, 7, 7, 7],
  );
});

test("diff finds the tick and the field at which 0.19.3 parts from 0.20.0", () => {
  const { code, findings } = harness("diff", "pile", "--engine", "deterministic", "--engine", OLD_BUILD);
  const { label, tick, differences } = findings.find(({ rank }) => rank === "primary");
  assert.deepEqual({ code, label, tick }, { code: 1, label: "s+60", tick: 22 });
  assert.deepEqual(
    differences.find(({ path }) => path === "/bodies/3/position/y"),
    { path: "/bodies/3/position/y", expected: 0.3935156464576721, actual: 0.3923419415950775 },
  );
});

test("no scenario has a reload to give the self-test a hint", () => {
  for (const file of readdirSync("scenarios")) {
    const { commands } = JSON.parse(readFileSync(join("scenarios", file), "utf8"));
    assert.ok(!commands.some(({ op }) => op === "reload"), file);
  }
});

test("selftest finds that 0.19.3 does not continue exactly from a snapshot, and nothing else", () => {
  const { code, checks } = harness("selftest", "--engine", OLD_BUILD);
  assert.equal(code, 1);
  assert.deepEqual(
    checks.filter(({ status }) => status === "fail").map(({ id }) => id),
    ["save-continue"],
  );
});

test("selftest passes 0.20.0", () => {
  const { code, checks } = harness("selftest", "--engine", "deterministic");
  assert.equal(code, 0);
  assert.equal(checks.find(({ id }) => id === "save-continue").status, "pass");
});
