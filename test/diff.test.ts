import { describe, expect, test } from "vitest";
import {
  add,
  afterStep,
  ENGINES,
  engine,
  inViews,
  mark,
  PLAY,
  pinned,
  scenario,
  suite,
  tick,
} from "./support/suites.js";

const PAIR = ["--engine", "ref", "--engine", "port"];
const driftAt = (step: number) =>
  afterStep(`if (s.ticks === ${step}) s.total += 1000; if (s.ticks > ${step}) s.items = [s.total];`);
const ref = afterStep("if (s.ticks > 17) s.items = [s.total];");

describe("diff", () => {
  test("needs no lock, and says which channels differ and which agree", async () => {
    await suite().ok("diff", ...PAIR);
    const { code, findings } = await suite({ ref, port: driftAt(17) }).report("diff", ...PAIR);
    expect(code).toBe(1);
    expect(findings[0]).toMatchObject({ engine: "port", message: "at t+20, state differs; events agrees" });
  });

  test("compares the reasons of refusals that the scenario leaves open", async () => {
    const port = "command: () => ({ ok: false, reason: 'below zero' })";
    const { findings } = await suite({ scenarios: { a: [add(-1, { expectFail: true })] }, port }).report(
      "diff",
      ...PAIR,
    );
    expect(findings).toMatchObject([
      { kind: "outcome", command: 0, message: expect.stringMatching(/"below zero".*"negative"/) },
    ]);
  });

  test("blames the first engine for its own crash", async () => {
    const { code, findings } = await suite({ ref: "tick: () => process.exit(1)" }).report("diff", ...PAIR);
    expect([code, findings]).toMatchObject([1, [{ engine: "ref", kind: "crash" }]]);
  });

  test("a third engine says who stands alone", async () => {
    const engines = {
      ...ENGINES,
      same: "node ref.mjs",
      other: "node other.mjs",
      part: { command: ENGINES.ref, channels: ["events"] },
    };
    const project = suite({
      port: inViews("v.state.total++"),
      config: { engines },
      files: { "other.mjs": engine(inViews("v.state.total--")) },
    });
    const diff = (...names: string[]) => project.report("diff", ...names.flatMap((name) => ["--engine", name]));
    expect((await diff("ref", "port", "same")).findings[0]?.alone).toBe("port");
    expect((await diff("port", "ref", "same")).stdout).toContain("port stands alone");
    expect((await diff("ref", "port", "other")).findings[0]?.alone).toBeNull();
    expect((await diff("ref", "port", "part")).findings[0]).not.toHaveProperty("alone");
    expect((await diff("ref", "same", "port")).report).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining("port stands alone")],
    });
    expect((await diff("part", "port")).report).toMatchObject({
      ok: true,
      notVerified: [expect.stringContaining('"state"'), expect.stringContaining("between checkpoints")],
    });
  });
});

describe("pinpointing", () => {
  test("names the tick and shows the difference before it spreads, in run and in diff", async () => {
    const project = await pinned({ ref, port: driftAt(17), config: { reference: "ref" } });
    for (const args of [
      ["run", "--engine", "port"],
      ["diff", ...PAIR],
    ]) {
      const { findings, stdout } = await project.report(...args);
      expect(findings[0]).toMatchObject({
        label: "t+20",
        command: 1,
        tick: 17,
        differences: [{ path: "/state/total" }],
      });
      expect(stdout).toContain("scenarios/a.json:4: first differs at command 1, tick 17");
    }
  });

  test("goes back to a difference that had healed by a checkpoint", async () => {
    const project = suite({ ref: afterStep("s.lit = false;"), port: afterStep("s.lit = s.ticks % 8 === 4;") });
    const { findings } = await project.report("diff", ...PAIR);
    expect(findings[0]).toMatchObject({ label: "t+20", tick: 4, message: expect.stringContaining("differed before") });
  });

  test("gives no hint for what may only follow from an earlier difference, or from a thing that was made", async () => {
    const crowd = inViews("v.crowd = game.state.crowd ?? []; delete v.state.crowd");
    const causes = async (code: string) => {
      const { findings } = await suite({ ref: crowd, port: `${crowd}, ${afterStep(code)}` }).report("diff", ...PAIR);
      return findings.filter(({ rank }) => rank === "primary").map(({ cause }) => cause?.id);
    };
    expect(await causes("if (s.ticks === 5) draw();")).toEqual(["rng-draws"]);
    expect(await causes("s.crowd = [1]; if (s.ticks === 5) draw();")).toEqual([undefined, undefined]);
    expect(await causes("if (s.ticks === 5) s.crowd = [{ x: draw() }];")).toEqual([undefined, undefined]);
  });

  test("names a command, and the start", async () => {
    const port = "command(p) { if (p.args.n === 3) game.state.total++; return sound.command(p); }";
    const { findings } = await suite({ scenarios: { a: [tick(4), add(2), add(3), add(4), tick(9)] }, port }).report(
      "diff",
      ...PAIR,
    );
    expect(findings).toMatchObject([{ label: "final", command: 2, tick: 4, source: "scenarios/a.json:5" }]);
    const atStart = await suite({ port: inViews("v.state.extra = 1") }).report("diff", ...PAIR);
    expect(atStart.findings[0]).toMatchObject({ label: "start", tick: 0 });
  });

  test("finds each channel's own step without disturbing the stream", async () => {
    const port = afterStep("if (s.ticks === 35) game.events.push('extra'); if (s.ticks === 72) s.total++;");
    const { findings, report } = await suite({ scenarios: { a: [tick(100)] }, port }).report("diff", ...PAIR);
    expect(findings).toMatchObject([
      { channel: "events", tick: 35, differences: [{ path: "/events/3", actual: "extra" }] },
      { channel: "state", tick: 72 },
    ]);
    expect(report.warnings).toEqual([]);
  });

  test.each([1, 61_803, 100_000])("finds tick %i of 100,000 in at most 6 plays of each engine", async (step) => {
    const project = suite({
      scenarios: { a: [tick(100_000)] },
      port: afterStep(`if (s.ticks === ${step}) s.total++;`),
      config: { channels: { events: { ignore: ["/*/tick"] } } },
    });
    const { findings } = await project.report("diff", ...PAIR, "--trace", "wire.txt");
    expect(findings).toMatchObject([{ tick: step }]);
    for (const name of ["ref", "port"])
      expect(project.read("wire.txt").match(new RegExp(`^\\[${name} .*"newGame"`, "gm"))?.length).toBeLessThanOrEqual(
        6,
      );
  });

  test.each([
    ["has drifted", engine(afterStep("if (s.ticks === 33) s.total++;")), "no longer matches the lock"],
    ["cannot start", "process.exit(1)", "cannot be started"],
  ])("falls back on the stored values when the reference %s", async (_, source, warning) => {
    const project = (
      await pinned({ port: afterStep("if (s.ticks === 17) s.total++;"), config: { reference: "ref" } })
    ).write({ "ref.mjs": source });
    const { code, findings, report } = await project.report("run", "--engine", "port");
    expect([code, findings[0]?.tick, findings[0]?.differences?.[0]?.path]).toEqual([1, undefined, "/state/total"]);
    expect(report.warnings).toEqual([expect.stringContaining(warning)]);
  });

  test("claims no tick for a port that probes disturb", async () => {
    const { findings, report } = await suite({ port: "tick(p) { sound.tick(p); game.state.total++; }" }).report(
      "diff",
      ...PAIR,
    );
    expect(findings[0]).not.toHaveProperty("tick");
    expect(report.warnings).toEqual([expect.stringContaining("plays differently with closer probes")]);
  });

  test.each([
    ["if (s.ticks >= 14) s.fuse = s.ticks - 13;", "off-by-one-tick"],
    ["", undefined],
    ["if (s.ticks >= 13) s.fuse = s.ticks - 12; if (s.ticks === 13) { draw(); draw(); }", "rng-draws"],
  ])("gives the cause of: %s", async (code, cause) => {
    const project = suite({ ref: afterStep("if (s.ticks >= 13) s.fuse = s.ticks - 12;"), port: afterStep(code) });
    const { findings } = await project.report("diff", ...PAIR);
    expect([findings[0]?.tick, findings[0]?.cause?.id]).toEqual([13, cause]);
  });
});

describe("known.json", () => {
  const entry = (fields: object) => ({ engine: "port", scenario: "*", why: "On purpose.", ...fields });
  const runPort = ["run", "--engine", "port"];

  test("a path excuses that field alone, and a partly known finding splits in two", async () => {
    const project = await pinned({
      port: inViews("v.state.note = 1"),
      config: { reference: "ref" },
      files: { "known.json": [entry({ path: "/state/note" })] },
    });
    const known = await project.report(...runPort);
    expect([known.code, known.report.scenarios[0]?.status, known.findings[0]?.known]).toEqual([0, "known", true]);
    project.write({
      "port.mjs": engine(`${inViews("v.state.note = 1")}, ${afterStep("if (s.ticks === 17) s.total++;")}`),
    });
    const { code, findings } = await project.report(...runPort);
    expect(code).toBe(1);
    expect(findings.filter(({ label }) => label === "t+20")).toMatchObject([
      { known: true, differences: [{ path: "/state/note" }] },
      { rank: "primary", tick: 17, differences: [{ path: "/state/total" }] },
    ]);
  });

  test("a path hides nothing that lies past the differences shown, or in a late checkpoint", async () => {
    const scenarios = { a: [{ op: "set", items: Array(3000).fill(0) }, tick(300, 1)] };
    const port = inViews("v.state.items.fill(1); if (v.state.ticks === 299) v.state.total++");
    const { findings } = await (
      await pinned({ scenarios, port, files: { "known.json": [entry({ path: "/state/items" })] } })
    ).report(...runPort);
    expect(findings.filter(({ known }) => !known)).toMatchObject([{ label: "t+299", rank: "primary" }]);
  });

  test("without stored values a path excuses nothing", async () => {
    const project = await pinned({
      port: inViews("v.state.note = 1"),
      config: { values: "none" },
      files: { "known.json": [entry({ path: "/state/note" })] },
    });
    const { code, findings } = await project.report(...runPort);
    expect([code, findings.some(({ known, kind }) => known || kind === "stale-known")]).toEqual([1, false]);
  });

  test("an entry that no longer matches fails, unless a filter kept its scenarios from running", async () => {
    const project = await pinned({
      scenarios: { a: PLAY, b: PLAY },
      files: { "known.json": [entry({ kind: "crash" })] },
    });
    expect((await project.report(...runPort)).findings).toMatchObject([
      { kind: "stale-known", source: "known.json:2" },
    ]);
    await project.ok(...runPort, "a");
    await project.ok("run", "--engine", "ref");
    await project.write({ "port.mjs": engine("tick: () => process.exit(1)") }).ok(...runPort);
  });

  test("--record-known sets a ratchet that fails in both directions", async () => {
    const drift = (step: number) => ({
      "port.mjs": engine(
        `${afterStep(`if (s.ticks === ${step}) s.total++;`)}, command(p) { if (p.args.n === 13) process.exit(1); return sound.command(p); }`,
      ),
    });
    const project = await pinned({
      scenarios: { a: PLAY, crashes: [tick(20, 20), add(13)], fine: [] },
      files: drift(17),
    });
    expect((await project.harness(...runPort, "--record-known")).code).toBe(1);
    expect(project.json("known.json")).toMatchObject([{ engine: "port", scenario: "a", from: "t+20" }]);
    const { report, stdout } = await project.report(...runPort, "a");
    expect(report).toMatchObject({ ok: true, scenarios: [{ status: "known", agreed: 2 }] });
    expect(stdout).toContain("2 of 6 checkpoints agree");
    expect(report.notVerified.join()).toContain("from t+20 on");
    for (const step of [3, 27, 999]) expect((await project.write(drift(step)).harness(...runPort, "a")).code).toBe(1);
    await project
      .write(drift(27))
      .replace("known.json", "Recorded with --record-known.", "Mine.")
      .ok(...runPort, "a", "--record-known");
    expect(project.json("known.json")).toEqual([{ engine: "port", scenario: "a", from: "t+30", why: "Mine." }]);
    const back = await project.write(drift(3)).report(...runPort, "a", "--record-known");
    expect(back.report.warnings).toEqual([expect.stringContaining("moved back, from t+30 to t+10")]);
  });

  test("a ratchet covers an op that is not ported yet", async () => {
    const port = "command(p) { if (p.args.n === 13) throw new Error('unknown op'); return sound.command(p); }";
    const project = await pinned({ scenarios: { a: [add(1), mark("before"), add(13), mark("after")] }, port });
    await project.ok(...runPort, "--record-known");
    expect(project.json("known.json")).toMatchObject([{ from: "after" }]);
  });

  test("a ratchet covers a wrong outcome", async () => {
    const project = await pinned({ scenarios: { a: scenario(PLAY) }, port: "command(p) { sound.command(p); }" });
    await project.ok(...runPort, "--record-known");
    expect(project.json("known.json")).toMatchObject([{ from: "late" }]);
  });
});
