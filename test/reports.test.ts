import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";

import { beforeAll, describe, expect, test } from "vitest";
import { CLI, type Project } from "./support/harness.js";
import { add, afterStep, inViews, mark, PLAY, pinned, scenario, tick } from "./support/suites.js";
import { has } from "./support/toolchain.js";

const HOSTILE =
  '</td><script>document.title="run"</script><img src=x> ]]> | ``` [a](http://x) \u001b[2J\u0000\u202e\ud800';
const SVG = Buffer.from(
  '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><script>top.document.title="run"</script></svg>',
).toString("base64");
const FORMATS = ["r.json", "r.md", "r.xml", "r.html"];
const flags = (names: string[]) => names.flatMap((name) => ["--report", name]);

describe("renderers", () => {
  let project: Project;
  let terminal: string;

  beforeAll(async () => {
    const views = (text: string) =>
      `${inViews(`v.text = v.state.ticks < 10 ? "Room\\n" : ${JSON.stringify(text)}`)}, screenshot: () => ({ mediaType: "image/svg+xml", data: "${SVG}" })`;
    const scenarios = {
      a: [tick(5), mark(HOSTILE), tick(10, 10)],
      fine: [add(1)],
      skipped: scenario([], { requires: ["x"] }),
    };
    const port = `${views(HOSTILE)}, initialize: () => ({ ...sound.initialize(), features: [] })`;
    project = await pinned({ scenarios, ref: views("Hall"), port, config: { reference: "ref" } });
    terminal = (await project.harness("run", ...flags(FORMATS))).stdout;
  });

  test("no report carries a control character, and each ends with what was not verified", () => {
    for (const text of [terminal, ...FORMATS.slice(1).map((name) => project.read(name))]) {
      expect(text).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
      expect(text.slice(-260)).toMatch(/Not verified[\s\S]*skipped on port/);
    }
  });

  test("Markdown has both raw transcripts, and no markup from an engine outside a fence", () => {
    const markdown = project.read("r.md");
    expect(markdown).toContain("```text\nHall\n```");
    expect(markdown).toContain("````text\n</td><script>");
    expect(markdown.replace(/^(`{3,})text\n[\s\S]*?\n\1$/gm, "")).not.toMatch(/<script|<img|[^\\]\[a\]/);
  });

  test.skipIf(!has("Python", ["python3", "--version"]))("JUnit is well-formed, and a skip is no pass", () => {
    const script =
      "import sys, xml.etree.ElementTree as x; print([(c.get('name'), [k.tag for k in c]) for c in x.parse(sys.argv[1]).iter('testcase') if c.get('classname') == 'port'])";
    const { stdout } = spawnSync("python3", ["-c", script, project.path("r.xml")], { encoding: "utf8" });
    expect(stdout.trim()).toBe("[('a', ['failure']), ('fine', []), ('skipped', ['skipped'])]");
  });

  test("`report` renders a saved report as the run did, and refuses what is none", async () => {
    const again = await project.harness("report", "r.json", ...flags(FORMATS.map((name) => `again/${name}`)));
    expect([again.code, again.stdout.split("\n").sort()]).toEqual([1, terminal.split("\n").sort()]);
    for (const name of FORMATS) expect(project.read(`again/${name}`)).toBe(project.read(name));
    expect(await project.harness("report", "harness.json")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"format" is missing'),
    });
  });

  test.skipIf(process.platform !== "linux" || !has("script", ["script", "--version"]))(
    "a terminal gets progress and colour, and NO_COLOR takes the colour away",
    () => {
      const inTerminal = (noColor: string) =>
        spawnSync("script", ["-qec", 'node "$CLI" run', "/dev/null"], {
          cwd: project.dir,
          encoding: "utf8",
          env: { ...process.env, CLI, TERM: "xterm", NO_COLOR: noColor },
        }).stdout;
      expect(inTerminal("")).toContain("\x1b[31mFAIL");
      expect(inTerminal("1")).toContain("[0/3] ref");
      expect(inTerminal("1")).not.toContain("\x1b[31m");
    },
  );
});

describe("shards", () => {
  let project: Project;
  const shards = ["1.json", "2.json", "3.json"];

  beforeAll(async () => {
    const scenarios = Object.fromEntries(
      [..."abcdefg", "orphan"].map((id, i) => [id, scenario([tick(10 * i + 1)], { rules: ["R"] })]),
    );
    const known = [
      { path: "/state/never", scenario: "*" },
      { path: "/state/total", scenario: "[e-g]" },
    ].map((entry) => ({ engine: "port", why: "x", ...entry }));
    const config = { reference: "ref", channels: { state: { ignore: ["/late", "/never"] } } };
    const ref = afterStep("if (s.ticks === 55) s.late = 1;");
    project = await pinned({
      scenarios,
      config,
      ref,
      port: afterStep("if (s.ticks === 25) s.total++;"),
      files: { "known.json": known, "rules.json": { R: { text: "x" } } },
    });
    rmSync(project.path("scenarios/orphan.json"));
    for (const [index, name] of shards.entries())
      await project.harness("run", "--shard", `${index + 1}/3`, "--report", name);
  });

  test("merge into the very report of a whole run, stale entries and orphans included", async () => {
    expect(shards.map((name) => project.json(name).scenarios.length)).toEqual([6, 4, 4]);
    await project.harness("run", "--report", "whole.json");
    const { code, findings } = await project.report("report", ...shards.toReversed());
    expect(project.read("report.json")).toBe(project.read("whole.json"));
    expect([code, findings.filter(({ known }) => !known).map(({ kind }) => kind)]).toEqual([
      1,
      ["stale-known", "view", "lock"],
    ]);
  });

  test("a missing, repeated or foreign shard fails the merge", async () => {
    const refusal = async (...names: string[]) => {
      const { code, stderr } = await project.harness("report", ...names);
      return `${code} ${stderr}`;
    };
    expect(await refusal("1.json", "3.json")).toMatch(/^2 .*missing: 2\/3/);
    expect(await refusal("1.json")).toMatch(/^2 .*missing/);
    expect(await refusal(...shards, "2.json")).toMatch(/^2 .*repeats shard 2\/3/);
    await project
      .write({ "scenarios/a.json": scenario(PLAY) })
      .harness("run", "--shard", "2/3", "--report", "other.json");
    expect(await refusal("1.json", "other.json", "3.json")).toMatch(/^2 .*another suite/);
  });
});
