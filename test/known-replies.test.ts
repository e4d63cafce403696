import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { describe, test } from "vitest";
import { type Project, ROOT } from "./support/harness.js";
import { add, afterStep, engine, inViews, pinned, scenario, tick } from "./support/suites.js";

const scenarios = { a: [add(1), { op: "expect", path: "/state/total", equals: 1 }, tick(1200, 1)] };
const REF = ["--engine", "ref"];
const REPLIES = "expected/a.replies";

/** How many of a command's parsed texts held views. */
async function parses(project: Project, ...args: string[]) {
  project.write({
    "count.cjs": `const { parse } = JSON; let n = 0;
      JSON.parse = (text) => { n += /"views":/.test(text); return parse(text); };
      if (process.argv[1].endsWith("cli.js")) process.on("exit", () => console.error(n));`,
  });
  const { code, stderr } = await project.start(args, { NODE_OPTIONS: "--require ./count.cjs" }).done;
  return [code, Number(stderr)];
}

describe.concurrent("replies whose bytes are known", () => {
  test("are not parsed, from the pinning engine or from a second one, and their rules count as matched", async ({
    expect,
  }) => {
    const project = await pinned({ scenarios, config: { channels: { events: { ignore: ["/*/tick"] } } } });
    // The reply to `expect`, and the next, which takes up what that drained.
    expect(await parses(project, "run", ...REF)).toEqual([0, 2]);
    expect((await project.report("run", ...REF)).report.warnings).toEqual([]);
    const [code, inDiff] = await parses(project, "diff", ...REF, "--engine", "port");
    expect([code, Math.round(Number(inDiff) / 1200)]).toEqual([0, 1]);
  });

  test("are parsed once beside locked outcomes, and hide none that differs", async ({ expect }) => {
    const locked = scenario([tick(600, 1), add(0), tick(600, 1)], { outcomes: "locked" });
    const project = await pinned({ scenarios: { a: locked } });
    const [code, inDiff] = await parses(project, "diff", ...REF, "--engine", "port");
    expect([code, Math.round(Number(inDiff) / 1200)]).toEqual([0, 1]);
    project.write({ "port.mjs": engine("command(p) { sound.command(p); return { ok: true, value: 1 }; }") });
    expect((await project.report("diff", ...REF, "--engine", "port")).code).toBe(1);
  });

  test("do not save a row that was edited by hand", async ({ expect }) => {
    const project = await pinned({ scenarios });
    const lock = project.read("expected/a.json");
    for (const edit of [/(?<="t\+700",.*"state":")\w+/, /(?<="t\+700",.*")state/]) {
      project.write({ "expected/a.json": lock.replace(edit, "abcdef0123456789") });
      expect((await project.report("run", ...REF)).findings[0]).toMatchObject({ kind: "view", label: "t+700" });
    }
  });

  test("do not pass an engine that differs, or that sends a pinned reply at another checkpoint", async ({ expect }) => {
    const project = await pinned({ scenarios, port: afterStep("if (s.ticks === 900) s.total++;") });
    expect((await project.report("run", "--engine", "port")).findings[0]).toMatchObject({
      label: "t+900",
      differences: [{ path: "/state/total" }],
    });
    project.write({ "port.mjs": engine("tick(p) { if (game.state.ticks !== 903) sound.tick(p); }") });
    expect((await project.report("run", "--engine", "port")).findings[0]?.label).toBe("t+904");
  });

  test("cost only time when their file is damaged, and are never the one change of an update", async ({ expect }) => {
    const project = await pinned({ scenarios });
    const stored = readFileSync(project.path(REPLIES));
    const swapped = Buffer.concat([stored.subarray(0, -160), stored.subarray(-80), stored.subarray(-160, -80)]);
    for (const content of [swapped, stored.subarray(0, 500), "\0null\n", ""])
      await project.write({ [REPLIES]: content }).ok("run", ...REF);
    project.write({ [REPLIES]: stored, "ref.mjs": engine(inViews("r.views = { events: v.events, state: v.state }")) });
    await project.ok("update", ...REF);
    await project.ok("run", ...REF);
    expect(readFileSync(project.path(REPLIES))).toEqual(stored);
    rmSync(project.path("scenarios/a.json"));
    await project.write({ "scenarios/small.json": [] }).ok("update", ...REF);
    expect([REPLIES, "expected/small.replies"].filter((name) => existsSync(project.path(name)))).toEqual([]);
  });
});

test.skipIf(availableParallelism() < 2)(
  "large views go to a thread, also under a rule, and its missing file is an error",
  async ({ expect }) => {
    const crowd = (key: string) =>
      inViews(`v.crowd = Array.from({ length: 60000 }, (_, id) => ({ id, at: "${key}" }))`);
    const project = await pinned({
      scenarios: { a: [] },
      config: { channels: { crowd: { ignore: ["/*/at"] } } },
      ref: crowd("a"),
      port: crowd("b"),
    });
    expect((await project.report("run", "--engine", "port")).report).toMatchObject({ ok: true, warnings: [] });
    cpSync(join(ROOT, "dist"), project.path("dist"), { recursive: true });
    rmSync(project.write({ "package.json": { type: "module" } }).path("dist/digest-thread.js"));
    const { status, stderr } = spawnSync(process.execPath, ["dist/cli.js", "run", "--engine", "port"], {
      cwd: project.dir,
      encoding: "utf8",
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining("The thread that hashes large views failed")]);
  },
);
