import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

describe.skipIf(!has("Python", ["python3", "--version"]) || process.platform === "win32")("the executable", () => {
  test("goes from an empty folder to a faulty line, with no Node on PATH", () => {
    const [home, project] = [new Project({ "bin/.keep": "" }), new Project()];
    execFileSync(process.execPath, ["scripts/build-executable.js", home.path("bin/harness")], { cwd: ROOT });
    const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" });
    symlinkSync(python.trim(), home.path("bin/python3"));
    const env = { PATH: home.path("bin"), HOME: home.dir };
    const harness = (exit: number, ...words: string[]) => {
      const { status, stdout, stderr } = spawnSync("harness", words, { cwd: project.dir, env, encoding: "utf8" });
      expect(status, stdout + stderr).toBe(exit);
      return stdout + stderr;
    };
    harness(0, "init", ".", "--lang", "python");
    for (const command of ["selftest", "run", "update"]) harness(0, command);
    harness(0, "fuzz", "--runs", "3");
    project.write({ "port.py": project.read("engine.py").replace("3 * litres", "4 * litres") });
    expect(harness(1, "explain", "--engine", "python3 port.py", "--report", "r.html")).toMatch(
      /1\. port\.py:\d+ in command/,
    );
    expect(project.read("r.html")).toContain("4 * litres");
    project.write({
      "harness.json": { engines: { shell: { terminal: { command: ["python3", "engine.py"], prompt: "> " } } } },
    });
    expect(harness(2, "run")).toMatch(/executable/);
  });
});
