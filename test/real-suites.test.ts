import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { canonicalJson, digest, parseJson } from "../src/json/index.js";
import { labelsOf } from "../src/play/plan.js";
import { readLock } from "../src/suite/lock.js";
import { singleLockText } from "../src/suite/lock-text.js";
import { readSuite } from "../src/suite/suite.js";
import { Project, ROOT } from "./support/harness.js";

// Other people's files, which the repository does not hold.
const VERTICOPOLIS = join(ROOT, "../shared/real-suites/verticopolis");

describe.skipIf(!existsSync(VERTICOPOLIS))("the Verticopolis suite", () => {
  function copied() {
    const project = new Project({
      "fixtures/towerone-star4.vctower": "stand-in",
      "fixtures/towerone-vip-pending.vctower": "stand-in",
    });
    for (const name of ["scenarios", "expected.json"])
      cpSync(join(VERTICOPOLIS, name), project.path(name), { recursive: true });
    return project;
  }

  test("its hash vectors hold", () => {
    const { vectors } = JSON.parse(readFileSync(join(VERTICOPOLIS, "hash-vectors.json"), "utf8"));
    expect(vectors.length).toBeGreaterThan(5);
    for (const { input, canonical, hash } of vectors) {
      expect([canonicalJson(parseJson(input)), digest(parseJson(input))]).toEqual([canonical, hash]);
    }
  });

  test("it validates unchanged, has the labels that we plan, and is rewritten byte for byte", async () => {
    const project = copied();
    expect((await project.ok("validate")).stdout).toContain("4 scenarios valid; 0 lock findings");
    const { folder, config, scenarios } = await readSuite(project.dir);
    const { entries } = readLock(folder, config);
    for (const scenario of scenarios)
      expect(labelsOf(scenario)).toEqual(entries.get(scenario.id)?.rows.map(({ label }) => label));
    expect(singleLockText(entries, entries)).toBe(project.read("expected.json"));
  });

  test("its corpus, whose ids have no folder, validates beside the scenarios with its own goldens", async () => {
    const project = copied();
    const lock = JSON.parse(project.read("expected.json"));
    for (const name of ["reload-adopts-milestone", "sell-ground-lobby"]) {
      const corpus = (path: string) => readFileSync(join(VERTICOPOLIS, "fuzz-corpus", path), "utf8");
      project.write({ [`scenarios/fuzz-corpus/${name}.json`]: corpus(`${name}.json`) });
      lock.scenarios[`fuzz-corpus/${name}`] = JSON.parse(corpus(`goldens/${name}.rs.json`));
    }
    project.write({ "expected.json": lock });
    expect((await project.ok("validate")).stdout).toContain("6 scenarios valid; 0 lock findings");
  });
});
