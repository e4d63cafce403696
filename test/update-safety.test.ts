import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { describe, test } from "vitest";
import type { Project } from "./support/harness.js";
import { afterStep, engine, PLAY, pinned, scenario, suite } from "./support/suites.js";

const REF = ["--engine", "ref"];
const moved = { "ref.mjs": engine(afterStep("s.total++;")) };
const lockOf = (project: Project) =>
  readdirSync(project.path("expected"), { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(project.path(`expected/${name}`)).isFile())
    .map((name) => [name, project.read(`expected/${name}`)]);

describe.concurrent("update loses nothing", () => {
  test("an id after -- is a filter", async ({ expect }) => {
    const project = (await pinned({ scenarios: { a: PLAY, b: PLAY, gone: PLAY } })).write(moved);
    rmSync(project.path("scenarios/gone.json"));
    const { stdout } = await project.ok("update", ...REF, "--", "a");
    expect(stdout).toContain("two plays of 1 scenario");
    expect(existsSync(project.path("expected/gone.json"))).toBe(true);
    expect((await project.harness("validate", "--", "a")).code).toBe(2);
  });

  test("a file that cannot be written leaves all the others as they were", async ({ expect }) => {
    const project = (await pinned({ scenarios: { a: PLAY, gone: PLAY } })).write(moved);
    rmSync(project.path("scenarios/gone.json"));
    // Root may write anywhere, but not below a file.
    project.write({ "scenarios/sub/b.json": scenario(PLAY), "expected/sub": "in the way" });
    const before = lockOf(project);
    const { code, stderr } = await project.harness("update", ...REF);
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/^expected\/sub\/b.* cannot be written: .*lock is as it was/),
    ]);
    expect(lockOf(project)).toEqual(before);
  });

  test.skipIf(!existsSync("/dev/shm"))("expected/ may be a link to another disk", async ({ onTestFinished }) => {
    const [project, far] = [suite(), mkdtempSync("/dev/shm/harness-test-")];
    onTestFinished(() => rmSync(far, { recursive: true }));
    symlinkSync(far, project.path("expected"));
    await project.ok("update", ...REF);
    await project.ok("run");
  });

  test.skipIf(process.platform === "win32")(
    "a linked folder of the lock is read, and one that aliases another is refused",
    async ({ expect }) => {
      const project = suite({ scenarios: { "sub/a": PLAY } });
      for (const name of ["expected", "elsewhere"]) mkdirSync(project.path(name));
      symlinkSync("../elsewhere", project.path("expected/sub"));
      await project.ok("update", ...REF);
      await project.ok("run");
      symlinkSync("../elsewhere", project.path("expected/twin"));
      await project.ok("update", ...REF);
      await project.ok("run");
      const before = project.read("elsewhere/a.json");
      const { code, stderr } = await project.write({ "scenarios/twin/a.json": scenario([]) }).harness("update", ...REF);
      expect([code, stderr, project.read("elsewhere/a.json")]).toEqual([
        2,
        expect.stringContaining("does not read back"),
        before,
      ]);
    },
  );

  test("names in NFD are replaced and removed", async ({ expect }) => {
    const project = await pinned({ scenarios: { é: PLAY, ü: PLAY } });
    for (const name of readdirSync(project.path("expected")))
      renameSync(project.path(`expected/${name}`), project.path(`expected/${name.normalize("NFD")}`));
    rmSync(project.path("scenarios/ü.json"));
    await project.write(moved).ok("update", ...REF);
    await project.ok("run", ...REF);
    expect(readdirSync(project.path("expected"))).toHaveLength(2);
  });
});
