import { spawn, spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import type { Project } from "./support/harness.js";
import { lineOf, starter } from "./support/starter.js";
import { afterStep, suite, until } from "./support/suites.js";
import { has } from "./support/toolchain.js";

/** Starts `harness debug`, and gives what types a line once a text has been printed. */
function debugging(project: Project, ...flags: string[]) {
  const { child, output, done } = project.start(["debug", ...flags]);
  let [seen, ended] = [0, false];
  done.then(() => {
    ended = true;
  });
  const when = async (text: string, line?: string) => {
    await until(() => ended || output.stdout.includes(text, seen));
    expect(output.stdout.slice(seen), output.stderr).toContain(text);
    seen = output.stdout.indexOf(text, seen) + text.length;
    if (line !== undefined) child.stdin.write(`${line}\n`);
  };
  return { when, output, done };
}

/** The starter's generator after so many draws. */
const rngAfter = (draws: number) => (7 + draws * 0x6d2b79f5) % 2 ** 32;

describe.skipIf(process.platform === "win32" || !has("Python", ["python3", "--version"]))("on a kit", () => {
  test("pdb stops before the tick", async () => {
    const project = await starter();
    const { when, done } = debugging(project, "starter", "--tick", "8", "--under", "python3 -m pdb");
    await when("(Pdb)", "continue");
    await when("Stopped before tick 8");
    await when("(Pdb)", `break engine.py:${lineOf(project, "engine.py", "rain = self")}`);
    await when("Breakpoint 1", "continue");
    await when("-> rain = self", "p self.state.rng");
    await when(String(rngAfter(7)), "continue");
    await when("Played tick 8");
    await when("(Pdb)", "quit");
    expect((await done).code).toBe(0);
  });

  test("breakpoint() has the terminal", async () => {
    const project = (await starter()).replace(
      "engine.py",
      "            litres = args",
      "            breakpoint()\n            litres = args",
    );
    const { when, done } = debugging(project, "starter", "--command", "0");
    await when("press Enter", "");
    await when("(Pdb)", "p args");
    await when("{'litres': 1}", "continue");
    expect((await done).code).toBe(0);
  });

  test.skipIf(
    !has("gdb", ["gdb", "--version"]) ||
      !has("nlohmann/json", ["g++", "-fsyntax-only", "-xc++", "-"], "#include <nlohmann/json_fwd.hpp>"),
  )("gdb stops before the tick", async () => {
    const project = await starter("cpp");
    project.write({
      "harness.json": { engines: { cpp: { build: "g++ -std=c++17 -g engine.cpp -o engine", command: "./engine" } } },
    });
    const { when, done } = debugging(project, "starter", "--tick", "8", "--under", "gdb -q -nx --args");
    await when("(gdb)", "run");
    await when("SIGINT", "break Barrel::tick");
    await when("Breakpoint 1 at", "continue");
    await when("Breakpoint 1, ", "print state.rng");
    await when(`= ${rngAfter(7)}`, "continue");
    await when("exited normally", "quit");
    expect((await done).code).toBe(0);
  });

  test("with --wait it prints the two variables, and the game connects", async () => {
    const project = await starter();
    const { when, output, done } = debugging(project, "starter", "--tick", "3", "--wait");
    await until(() => /HARNESS_TOKEN=\w+\n/.test(output.stdout));
    const variables = Object.fromEntries(
      Array.from(output.stdout.matchAll(/^(HARNESS_\w+)=(.*)$/gm), ([, name, value]) => [name, value]),
    );
    spawn("python3", ["engine.py"], { cwd: project.dir, env: { ...process.env, ...variables } });
    await when("Stopped before tick 3", "");
    await when("Played tick 3");
    expect((await done).code).toBe(0);
  });

  test("--requests writes what an engine can be fed, a reload's save included", async () => {
    const project = await starter();
    await project.ok("debug", "starter", "--tick", "32", "--requests", "requests.jsonl");
    const input = `${project.read("requests.jsonl")}{"id": 0, "method": "checkpoint", "params": {}}\n`;
    const last = spawnSync("python3", ["engine.py"], { cwd: project.dir, input, encoding: "utf8" })
      .stdout.trim()
      .split("\n")
      .at(-1);
    expect(JSON.parse(last ?? "").result.views.state).toEqual(
      JSON.parse((await project.ok("show", "starter", "--tick", "32")).stdout).state,
    );
  });
});

test("any other engine waits before the tick, and its process id is printed", async () => {
  const project = suite({ ref: afterStep('fs.writeFileSync("at", process.pid + " " + s.ticks);') });
  const { when, output, done } = debugging(project, "a", "--tick", "13", "--engine", "ref");
  await when("press Enter");
  expect(project.read("at")).toBe(`${/process (\d+)/.exec(output.stdout)?.[1]} 12`);
  await when("", "");
  expect([(await done).code, project.read("at").split(" ")[1]]).toEqual([0, "13"]);
  expect(
    (await project.harness("debug", "a", "--tick", "1", "--engine", "ref", "--under", "gdb --args")).stderr,
  ).toContain("--requests");
});
