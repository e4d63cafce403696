import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { explained, PAIR } from "./support/explained.js";
import { pond, pondLine } from "./support/pond.js";
import { lineOf, starter } from "./support/starter.js";
import { afterStep, ENGINES, engine, inViews, PLAY, suite, tick } from "./support/suites.js";
import { has } from "./support/toolchain.js";
import { towerSuite } from "./support/tower.js";

const python = has("Python", ["python3", "--version"]);

describe.skipIf(!python)("an engine in Python with no kit and no setting", () => {
  test("an extra draw is told by its calls, whatever the generator", async () => {
    const { root, stdout } = await explained(pond("extra-draw"), ...PAIR);
    expect(root).toMatchObject({
      tick: 19,
      calls: [{ function: "next_random", expected: 15, actual: 16, from: ["quack"] }],
    });
    expect(root?.suspects?.[0]).toMatchObject({ file: "pond.py", function: "quack" });
    expect(stdout).toContain("next_random ran 16 times, and 15 on the expected side (from quack)");
    expect(stdout).not.toMatch(/no notes|no saves/);
    expect(stdout.split("\n").length).toBeLessThan(65);
  });

  test.each([
    ["half-to-even", 'duck["fat"] +='],
    ["slip", 'pond["reeds"] = 8'],
  ])("%s is the first suspect, and the protocol loop is none", async (fault, text) => {
    const { root } = await explained(pond(fault), ...PAIR);
    expect([root?.cause, root?.suspects?.[0]?.line]).toEqual([null, pondLine(text)]);
    expect(root?.suspects?.slice(0, 5).filter(({ line }) => line >= pondLine("for line in sys.stdin"))).toEqual([]);
  });

  test("hidden state moves the step to the reload", async () => {
    const { root, stdout } = await explained(pond("recomputes"), ...PAIR);
    expect(root).toMatchObject({
      tick: 121,
      afterReload: true,
      hidden: { command: 2, tick: 120, differences: [{ path: "/0/current" }] },
    });
    expect(root?.suspects?.[0]?.line).toBe(pondLine('FAULT == "recomputes"'));
    expect(stdout).toContain("the step before was a reload");
  });

  test("an engine that dies in the step gets its line from the trace", async () => {
    const { root } = await explained(pond("abort"), ...PAIR);
    expect([root?.tick, root?.suspects?.[0]?.line]).toEqual([73, pondLine('FAULT == "abort"')]);
  });
});

describe.skipIf(!python)("notes", () => {
  const withPort = async (sound: string, faulty: string) => {
    const project = await starter();
    return project.write({ "port.py": project.read("engine.py") }).replace("port.py", sound, faulty);
  };
  const PORT = ["--engine", "python3 port.py"];

  test("the first that differs has both call sites, and a name that one side lacks is passed over", async () => {
    const project = await withPort("pips = 1 + int(", 'note("only here", 1); self.random(); pips = 1 + int(');
    const { root } = await explained(project, ...PORT);
    expect(root?.note).toMatchObject({ index: 1, actual: { name: "draw" }, before: [{ name: "draw" }] });
    expect([root?.note?.expected, root?.note?.actual?.at?.[1]]).toEqual([
      undefined,
      `port.py:${lineOf(project, "port.py", "only here")}`,
    ]);
  });

  test("a draw in a step in which the other side takes no note is found", async () => {
    const { root } = await explained(
      await withPort("self.state.water -= litres", "self.state.water -= litres; self.random()"),
      ...PORT,
    );
    expect(root?.note).toMatchObject({ index: 0, actual: { name: "draw" } });
  });

  test("a list that is cut is not taken to have ended", async () => {
    const many = "self.state.water -= litres; [note('n', i) for i in range(150_000)]";
    const project = await withPort("self.state.water -= litres", `${many}; self.state.coins += 1`);
    const { root } = await explained(project.replace("engine.py", "self.state.water -= litres", many), ...PORT);
    expect([root?.note, root?.lacked]).toEqual([
      undefined,
      [{ evidence: "note", why: expect.stringContaining("100000 agree, and 50000 more were cut") }],
    ]);
  });
});

test.skipIf(!python)("a constant is a suspect through the line that reads it, under its own spelling", async () => {
  const project = await starter();
  project.replace("engine.py", "3 * litres", "PRICE_A_LITRE * litres");
  project.replace("engine.py", "class Barrel", "PRICE_A_LITRE = 4\n\n\nclass Barrel");
  expect((await explained(project)).root?.suspects?.slice(0, 5)).toContainEqual(
    expect.objectContaining({
      line: lineOf(project, "engine.py", "PRICE_A_LITRE = 4"),
      why: expect.stringContaining("declares PRICE_A_LITRE"),
    }),
  );
});

describe("each starter's own coverage leads to a changed line, and never into the kit", () => {
  const LANGUAGES: [string, string, boolean][] = [
    ["typescript", "engine.ts", true],
    ["go", "engine.go", has("Go", ["go", "version"])],
    ["cpp", "engine.cpp", has("CMake", ["cmake", "--version"])],
    ["rust", "engine.rs", has("llvm-cov", [process.env.LLVM_COV ?? "llvm-cov", "--version"])],
  ];
  for (const [language, file, isInstalled] of LANGUAGES)
    test.skipIf(!isInstalled)(language, async () => {
      const project = await starter(language);
      project.write({ [file]: project.read(file).replace(/(coins \+= .*)3(.* \*.*litres)/i, "$14$2") });
      const { root } = await explained(project);
      const line =
        project
          .read(file)
          .split("\n")
          .findIndex((text) => /coins \+= .*4.*litres/i.test(text)) + 1;
      expect(root?.suspects?.slice(0, 3), JSON.stringify(root?.lacked)).toContainEqual(
        expect.objectContaining({ file, line }),
      );
      expect(root?.suspects?.filter((suspect) => suspect.file !== file)).toEqual([]);
    });
});

test.skipIf(!python)("a function that the port never calls leads to where the reference does", async () => {
  const project = towerSuite().replace("adapters/tower/python/step.py", "    move_lifts(tower, minutes)\n", "");
  const { root } = await explained(project, "--engine", "python");
  expect(root?.suspects?.[0]).toMatchObject({ file: "adapters/tower/python/step.py", function: "step" });
});

describe("a port that has none of the reference's names", () => {
  /** Fires a shot at each step, and shows only how many have hit. */
  const range = (shoot: string, roll: string, hits: string, isHit: string) =>
    engine(
      `step(p) { sound.step(p); ${shoot}(); }, ${inViews(`v.score = { tally: ${hits} }`)}`,
      `let ${hits} = 0;
function ${roll}(turn) {
  return (turn * 37) % 1009;
}
function ${shoot}() {
  const luck = ${roll}(game.state.ticks);
  if (luck ${isHit}) {
    ${hits} += 1;
  }
}`,
    );
  const files = {
    "ref.mjs": range("shoot", "roll", "hits", "<= 600"),
    "port.mjs": range("fire", "chance", "struck", "< 600"),
  };

  test("is told where it takes another way", async () => {
    const { root } = await explained(suite({ scenarios: { a: [tick(1000)] }, files }), ...PAIR, "--every", "1");
    expect(root?.suspects?.[0]).toMatchObject({
      text: "if (luck < 600) {",
      why: expect.stringContaining("goes another way"),
    });
  });
});

test("what differs only at a later step is counted, and leaves the screen to the step", async () => {
  const port = inViews("if (game.state.ticks >= 7) v.early = 1; if (game.state.ticks >= 25) v.late = 1");
  const project = suite({ port, ref: inViews("v.early = 0; v.late = 0") });
  project.replace("port.mjs", "if (game.state.ticks >= 7)", "v.early = 0; v.late = 0; if (game.state.ticks >= 7)");
  const [diff, { stdout }] = [await project.report("diff", ...PAIR), await explained(project, ...PAIR)];
  expect([diff.stdout, stdout].map((text) => ["  early:", "  late:"].filter((one) => text.includes(one)))).toEqual([
    ["  early:", "  late:"],
    ["  early:"],
  ]);
  expect(stdout).toContain("1 later finding");
});

test.skipIf(!has("Go", ["go", "version"]))(
  "the frame that started the protocol loop is no suspect of a panic",
  async () => {
    const project = await starter("go");
    project.replace("engine.go", "b.Coins += 3 * sale.Litres", "b.Coins += []int64{}[sale.Litres]");
    const { root } = await explained(project);
    const traced = root?.suspects?.filter(({ why }) => why.includes("stack trace"));
    expect(traced?.map((suspect) => suspect.function)).toEqual(["Command"]);
  },
);

test("a stack trace counts though much output follows it", async () => {
  const port = afterStep(`if (s.ticks === 7) {
    console.error(new Error("overdrawn").stack, "\\nmore".repeat(100));
    throw new Error("failed");
  }`);
  const { root } = await explained(suite({ port }), ...PAIR);
  expect(root?.suspects?.find(({ text }) => text?.includes("overdrawn"))?.why).toMatch(
    /stack trace|where the error arose/,
  );
});

describe("in a bundle", () => {
  async function firstSuspect(file: string, sound: string, faulty: string, scenario: string) {
    const project = towerSuite()
      .copy("adapters/kits/typescript", "adapters/tower/typescript")
      .replace(`adapters/tower/typescript/${file}`, sound, faulty);
    const [entryPoints, outfile] = [[project.path("adapters/tower/typescript/main.ts")], project.path("dist/port.js")];
    buildSync({ entryPoints, outfile, bundle: true, sourcemap: true, platform: "node", format: "esm" });
    const { root } = await explained(project, scenario, "--engine", "node dist/port.js");
    return root?.suspects?.[0];
  }

  test("a stack trace names the source's own line, and not the one before", async () => {
    expect(await firstSuspect("start.ts", 'options.integer("seed"', 'options.missing("seed"', "starter")).toMatchObject(
      {
        text: expect.stringContaining("options.missing"),
        why: expect.stringContaining("stack trace"),
      },
    );
  });

  test("an `else if` is not counted with the branch before it", async () => {
    const suspect = await firstSuspect("fire.ts", "heat >= RUINOUS_HEAT", "heat < RUINOUS_HEAT", "fire-ignored");
    expect(suspect?.text).toBe("} else if (fire.heat < RUINOUS_HEAT) {");
  });
});

describe("what cannot be counted is said, and the rest of the story still comes", () => {
  const port = afterStep("if (s.ticks === 7) s.total++;");
  const withCoverage = (coverage: object) =>
    suite({ port, config: { engines: { ...ENGINES, port: { command: "node port.mjs", coverage } } } });

  test.each([
    [{ tool: "node", command: "node ref.mjs" }, "plays this step differently"],
    [{ tool: "node", build: "node -e process.exit(3)".split(" ") }, "exited with code 3"],
    [{ tool: "lcov", report: ["no-such-tool"] }, "`no-such-tool` was not found"],
    [{ tool: "go" }, "wrote no counts for go"],
  ])("%j", async (coverage, why) => {
    const { code, root } = await explained(withCoverage(coverage), ...PAIR);
    expect([code, root?.tick, root?.suspects?.[0]?.file, root?.lacked?.[0]?.why]).toEqual([
      1,
      7,
      "port.mjs",
      expect.stringContaining(why),
    ]);
  });

  test("lcov serves any language", async () => {
    const counting = `process.on("exit", () => process.env.HARNESS_COVERAGE && fs.writeFileSync(process.env.HARNESS_COVERAGE + "/raw", String(game.state.ticks ?? 0)));`;
    const report = `const fs = require("fs"), d = process.env.HARNESS_COVERAGE, n = Number(fs.readFileSync(d + "/raw"));
      fs.writeFileSync(d + "/lcov.info", "SF:game.lua\\nDA:2," + n + "\\nDA:3," + n + "\\nDA:4," + Number(n >= 7) + "\\nend_of_record\\n");`;
    const lua =
      "function step(s)\n  s.ticks = s.ticks + 1\n  if s.ticks == 7 then\n    s.total = s.total + 1\n  end\nend\n";
    const engines = {
      ...ENGINES,
      port: { command: "node port.mjs", coverage: { tool: "lcov", report: ["node", "report.cjs"] } },
    };
    const project = suite({
      port,
      prelude: counting,
      config: { engines },
      files: { "report.cjs": report, "game.lua": lua },
    });
    expect((await explained(project, ...PAIR)).root?.suspects?.[0]).toMatchObject({
      file: "game.lua",
      line: 4,
      function: "step",
    });
  });

  test("a known difference is not looked into, and a field that may differ is no hidden state", async () => {
    const known = [{ engine: "port", scenario: "a", path: "/state/note", why: "Not translated." }];
    const noting = (text: string, more = "") => afterStep(`s.note = "${text}"; ${more}`);
    const project = suite({
      ref: noting("en"),
      port: noting("de", "if (s.ticks === 7) s.total++;"),
      files: { "known.json": known },
    });
    const { root } = await explained(project, ...PAIR);
    expect([root?.tick, root?.known, root?.hidden]).toEqual([7, undefined, undefined]);
  });
});

test.skipIf(!python)("audit --lines lists what no scenario runs, and writes LCOV", async () => {
  const project = await starter();
  project.replace("engine.py", "    def save(", "    def unused(self) -> int:\n        return 1\n\n    def save(");
  project.write({ "site-packages/extra.py": "def spare():\n    return 1\n" });
  project.replace("engine.py", "import json", 'import json, sys; sys.path.append("site-packages"); import extra');
  const { code, report } = await project.report("audit", "--lines", "--lcov", "lcov.info");
  const [unused, unknownOp] = ["def unused", "unknown op"].map((text) => lineOf(project, "engine.py", text));
  expect([code, report.lines?.unrun]).toMatchObject([
    0,
    [{ file: "engine.py", functions: [{ name: "unused", line: unused }] }],
  ]);
  expect(report.lines?.unrun[0]?.lines).toContainEqual([unknownOp, unknownOp]);
  expect(report.notVerified).toContainEqual(expect.stringContaining("the lines of extra.py, installed beside it"));
  expect(project.read("lcov.info")).toContain(`DA:${lineOf(project, "engine.py", "rain = self")},50\n`);
});

test("audit --lines does not pass an engine that cannot be counted", async () => {
  const project = suite({
    scenarios: { a: [...PLAY, tick(1)] },
    config: { engines: { ref: { command: "node ref.mjs", coverage: { tool: "gcc" } } } },
  });
  expect(await project.harness("audit", "--lines")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("wrote no counts"),
  });
});
