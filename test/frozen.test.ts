import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { starter } from "./support/starter.js";

// What users have stored must open in every later release. Never edit the files of test/frozen: add a folder.
describe("format 1", () => {
  const project = new Project().copy("test/frozen");
  const at = (name: string) => project.path(`test/frozen/format-1/${name}`);

  test.each(["compressed", "text", "single"])("the %s suite passes, and an update moves nothing", async (name) => {
    await project.ok("validate", "--suite", at(name));
    await project.ok("run", "--suite", at(name));
    expect((await project.report("update", "--suite", at(name))).report).toMatchObject({ ok: true, changes: [] });
  });

  test.each([
    ["compressed", "turns"],
    ["text", "a"],
    ["single", "a"],
  ])("the %s suite's stored values show a field", async (name, id) => {
    const engine = `node "${at("engine.mjs")}" wrong`;
    const { findings } = await project.report("run", id, "--suite", at(name), "--engine", engine);
    expect(findings.at(-1)?.differences?.[0]).toEqual({ path: "/state/note", expected: "a", actual: "b" });
  });

  test.each(["whole", "failed", "selftest"])("the %s report opens whole, and renders", async (name) => {
    const renderings = ["r.md", "r.xml", "r.html"].flatMap((file) => ["--report", file]);
    const { code, report } = await project.report("report", at(`reports/${name}.json`), ...renderings);
    expect(report).toEqual(project.json(`test/frozen/format-1/reports/${name}.json`));
    expect(code).toBe(report.ok ? 0 : 1);
  });

  test("the play log imports with all its views, and compares with itself", async () => {
    const suite = await starter("typescript");
    const [log, copy] = [
      at("play.jsonl"),
      project.write({ "copy.jsonl": project.read("test/frozen/format-1/play.jsonl") }).path("copy.jsonl"),
    ];
    expect((await suite.ok("import", log, "--id", "played")).stdout).toMatch(/ (\d+) of \1 checkpoints agree/);
    await suite.ok("compare", log, copy);
  });

  test("shards merge", async () => {
    const { report } = await project.report("report", at("reports/shard-2.json"), at("reports/shard-1.json"));
    expect(report).toEqual(project.json("test/frozen/format-1/reports/whole.json"));
  });
});
