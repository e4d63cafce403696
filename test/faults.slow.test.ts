import { describe, expect, test } from "vitest";
import { pond } from "./support/pond.js";
import { add, afterStep, inViews, mark, pinned, scenario, suite, tick } from "./support/suites.js";
import { has } from "./support/toolchain.js";

const PAIR = ["--engine", "ref", "--engine", "port"];
const python = has("Python", ["python3", "--version"]);

describe("one mistake, one story", () => {
  const many = Object.fromEntries(
    Array.from({ length: 16 }, (_, i) => [`s${i}`, [...Array(i % 4).fill(add(1)), tick(12, 4)]]),
  );

  test("many scenarios fill a screen, a different fault stands apart, and shards merge into the same", async () => {
    const port = `${afterStep("if (s.ticks === 6) s.total++;")}, command(p) { if (p.op === "set") p.args.mode = 2; return sound.command(p); }`;
    const project = await pinned({
      scenarios: { ...many, odd: [{ op: "set", mode: 1 }] },
      port,
      config: { reference: "ref" },
    });
    const { report, findings, stdout } = await project.report("run", "--engine", "port");
    expect(report.faults?.map(({ path, findings: [lead = 0] }) => [path, findings[lead]?.scenario])).toEqual([
      ["/state/total", "s0"],
      ["/state/mode", "odd"],
    ]);
    expect(report.faults?.flatMap((fault) => fault.findings).sort((a, b) => a - b)).toEqual([...findings.keys()]);
    expect(stdout).toContain("also in: 15 more scenarios");
    expect(stdout.split("\n").length).toBeLessThan(45);
    expect(stdout.trimEnd().split("\n").at(-1)).toBe("next: harness explain --engine port");
    for (const i of [1, 2])
      await project.harness("run", "--engine", "port", "--shard", `${i}/2`, "--report", `${i}.json`);
    expect((await project.report("report", "1.json", "2.json")).report).toEqual(report);
  });

  test("a thing that is missing in one scenario and differs in another is one fault, but two fields are two", async () => {
    const views = (change: string) =>
      inViews(`v.world = { fire: { heat: 3, smoke: 1 } }; if (v.state.ticks > 1) { ${change} }`);
    const scenarios = { a: [{ op: "set", mode: 1 }, tick(3)], b: [{ op: "set", mode: 2 }, tick(3)] };
    const faultsWith = async (other: string) => {
      const port = views(`if (v.state.mode === 1) v.world.fire.heat = 70; else ${other}`);
      return (await suite({ scenarios, ref: views(""), port }).report("diff", ...PAIR)).report.faults?.length;
    };
    expect([await faultsWith("v.world.fire = null"), await faultsWith("v.world.fire.smoke = 70")]).toEqual([1, 2]);
  });

  test("paths fold, also by keys that are data; a derived channel comes last; a map is a grid", async () => {
    const views = (moved: number) =>
      inViews(`const m = v.state.ticks > 2 ? ${moved} : 0; v.aside = m; v.world = { map: ["....", m ? ".#.." : "....", "...."],
        cells: Object.fromEntries([0, 1, 2, 3, 4].map((i) => [i + ",1", { x: i < 4 ? i * 10 + m * 3 : 0 }])) }`);
    const project = suite({
      scenarios: { a: [tick(5)] },
      ref: views(0),
      port: views(1),
      config: { channels: { aside: { derived: true } } },
    });
    const { report, stdout } = await project.report("diff", ...PAIR);
    expect(report.faults).toMatchObject([{ path: "/world/cells/*/x" }]);
    expect(stdout).toContain("(/world/cells/*/x: 4 of 5 differ)");
    expect(stdout).toMatch(/\.\.\.\. +\.#\.\. +·\^··/);
    expect(stdout.indexOf("  world:")).toBeLessThan(stdout.indexOf("  aside:"));
  });

  test("a wrong outcome that follows from an unseen difference starts from that", async () => {
    const picky = 'command(p) { return game.state.late ? { ok: false, reason: "late" } : sound.command(p); }';
    const project = suite({
      scenarios: { a: [tick(9), add(1)] },
      ref: picky,
      port: `${picky}, ${afterStep("if (s.ticks === 4) s.late = 1;")}`,
    });
    const { findings, report } = await project.report("diff", ...PAIR);
    expect(report.faults?.[0]?.findings.map((i) => [findings[i]?.kind, findings[i]?.tick])).toEqual([
      ["view", 4],
      ["outcome", 9],
    ]);
  });
});

describe("a cause is held to the rest of the evidence", () => {
  const causeOf = async (
    ref: string,
    port: string,
    scenarios: Record<string, unknown[] | string> = { a: [tick(12)] },
  ) => {
    const [sound, faulty] = [ref, port].map((code) => afterStep(`s.v ??= 0; ${code}`));
    const { findings } = await suite({ scenarios, ref: sound, port: faulty }).report("diff", ...PAIR);
    expect(findings[0]?.kind).toBe("view");
    return findings[0]?.cause?.id ?? findings[0]?.hints?.[0]?.id ?? null;
  };

  test.each([
    ["if (s.ticks > 2) s.v += 3 / 14", "if (s.ticks > 2) s.v += 0.21", null],
    ["if (s.ticks > 2) s.v = 20.5", "if (s.ticks > 2) s.v = 20", null],
    ["s.slope = 3.2; if (s.ticks > 2) s.v = 3", "s.slope = 3.2; if (s.ticks > 2) s.v = 4", null],
    ["if (s.ticks > 2) s.v = 0.125000001", "if (s.ticks > 2) s.v = 0.125", null],
    ["s.v++", "if (s.ticks !== 6) s.v++", null],
    ["if (s.ticks > 2) s.v = s.ticks * 1.37", "if (s.ticks > 2) s.v = Math.trunc(s.ticks * 1.37)", "rounding"],
    ["s.v += s.ticks > 2 ? 0.1 / 3 : 100 / 3", "s.v += s.ticks > 2 ? Math.fround(0.1 / 3) : 100 / 3", "float32"],
    ["if (s.ticks > 2) s.v = (s.v + 5) % 6", "if (s.ticks > 2) s.v = (s.v - 1) % 6", "signed-remainder"],
    ["if (s.ticks === 4) s.items.push({ id: 1 })", "if (s.ticks === 5) s.items.push({ id: 1 })", "off-by-one-tick"],
  ])("%s against %s", async (ref, port, cause) => {
    expect(await causeOf(ref, port, { a: [tick(12, 1)] })).toBe(cause);
  });

  test("a generator whose words shift", async () => {
    const draws = (times: string) =>
      `s.w ??= [123456789, 362436069, 521288629, 88675123]; for (let i = 0; i < ${times}; i++) { const t = s.w[0] ^ (s.w[0] << 11); s.w = [...s.w.slice(1), (s.w[3] ^ (s.w[3] >>> 19) ^ t ^ (t >>> 8)) >>> 0]; }`;
    expect(await causeOf(draws("1"), draws("(s.ticks === 5 ? 2 : 1)"))).toBe("rng-draws");
  });

  test("a generator that never advances has not drawn too few", async () => {
    const drawsAfter = (ticks: number) => `if (s.ticks > ${ticks}) s.v = (s.v + 0x6d2b79f5) >>> 0`;
    expect([await causeOf(drawsAfter(2), ""), await causeOf(drawsAfter(2), drawsAfter(4))]).toEqual([
      null,
      "rng-draws",
    ]);
  });

  test("nor has one that runs backwards", async () => {
    const steps = (sign: string) => `if (s.ticks > 2) s.v = (s.v ${sign} 0x6d2b79f5) >>> 0`;
    expect(await causeOf(steps("+"), steps("-"))).toBeNull();
  });

  test("a chance lag is no cause on a second channel either", async () => {
    const arrives = (speed: number) =>
      `${afterStep(`s.v = Number(s.ticks * ${speed} >= s.far)`)}, ${inViews(`v.aside = v.state.v ? v.state.ticks * ${speed} : 0`)}`;
    const walk = (far: number) => [{ op: "set", far }, tick(40, 1)];
    const causesIn = async (scenarios: Record<string, unknown[]>) => {
      const { findings } = await suite({ scenarios, ref: arrives(5), port: arrives(4) }).report("diff", ...PAIR);
      return findings.flatMap(({ cause, channel }) => (cause ? `${channel} ${cause.id}` : []));
    };
    expect([await causesIn({ a: walk(20) }), await causesIn({ a: walk(20), b: walk(60), c: walk(100) })]).toEqual([
      ["state off-by-one-tick"],
      [],
    ]);
  });

  test("a tick late in one scenario of three is chance", async () => {
    const arrives = (speed: number) => `if (s.ticks * ${speed} >= s.far) s.v = 1`;
    const walk = (far: number) => [{ op: "set", far }, tick(40, 1)];
    const [ref, port] = [arrives(5), arrives(4)];
    expect([
      await causeOf(ref, port, { a: walk(20) }),
      await causeOf(ref, port, { a: walk(20), b: walk(60), c: walk(100) }),
    ]).toEqual(["off-by-one-tick", null]);
  });

  test("one rounding is believed once another scenario bears it out", async () => {
    const once = (value: string) => `if (s.ticks === 3) s.v = ${value}`;
    const scenarios = { a: [tick(5)], b: scenario([tick(5)], { start: { newGame: { seed: 12 } } }) };
    const [ref, port] = [once("s.rng / 7919"), once("Math.trunc(s.rng / 7919)")];
    expect([await causeOf(ref, port, { a: scenarios.a }), await causeOf(ref, port, scenarios)]).toEqual([
      null,
      "rounding",
    ]);
  });
});

describe("--every", () => {
  const heals = inViews("if (v.state.ticks === 7) v.state.total++");
  const scenarios = { a: [add(1), tick(20), { op: "expect", path: "/events/0/added", equals: 1 }, mark("end")] };

  test("finds what heals, where a plain diff says how little it compared", async () => {
    const project = suite({ scenarios, port: heals });
    expect((await project.ok("diff", ...PAIR)).stdout).toContain("compared after 1 of 21 steps");
    expect((await project.report("diff", ...PAIR, "--every", "1")).findings).toMatchObject([
      { kind: "view", tick: 7, label: "end" },
    ]);
  });

  test("leaves streams whole for an expect op, and obeys known.json", async () => {
    const known = [{ engine: "port", scenario: "a", path: "/state/total", why: "Soon." }];
    const { code, report } = await suite({ scenarios, port: heals, files: { "known.json": known } }).report(
      "diff",
      ...PAIR,
      "--every",
      "1",
    );
    expect([code, report.scenarios[0]?.status, report.scenarios[0]?.steps, report.notVerified]).toEqual([
      0,
      "known",
      { total: 21, compared: 21 },
      ["a on port: /state/total, as known.json says"],
    ]);
  });
});

describe.skipIf(!python)("mechanisms of real desyncs", () => {
  test.each([
    ["signed-remainder", { hints: [{ id: "signed-remainder", paths: ["/state/ducks/*/facing"] }] }],
    ["late", { tick: 19, channel: "state", cause: { id: "off-by-one-tick" } }],
    ["abort", { kind: "crash", tick: 73 }],
    ["unseeded", { tick: 27 }],
  ])("diff on %s gives one fault", async (fault, root) => {
    const { report, findings } = await pond(fault).report("diff", ...PAIR);
    expect([report.faults?.length, findings[report.faults?.[0]?.findings[0] ?? -1]]).toMatchObject([1, root]);
  });

  test.each([
    ["by-address", "repeatable", "fail"],
    ["look-draws", "checkpoint-pure", "fail"],
    ["loses-timer", "save-continue", "fail"],
    ["leak", "new-game", "fail"],
    ["six-decimals", "exact-json", "warn"],
  ])("selftest blames %s on %s alone", async (fault, id, status) => {
    const { report } = await pond(fault).report("selftest", "--engine", "port", "--time", "600");
    expect(report.checks?.filter((check) => check.status === "fail" || check.status === "warn")).toMatchObject([
      { id, status },
    ]);
  });

  test("a locale that cannot be had is not checked, and fails nothing", async () => {
    const project = pond("sets-locale");
    const nothing = "#!/bin/sh\nexit 1\n";
    project.write({ "bin/locale": nothing, "bin/localedef": nothing });
    for (const name of ["bin/locale", "bin/localedef"]) (await import("node:fs")).chmodSync(project.path(name), 0o755);
    const env = { PATH: `${project.path("bin")}:${process.env.PATH}`, LOCPATH: project.path("bin") };
    const { code, stdout } = await project.start(["selftest", "--engine", "port"], env).done;
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^not checked +locale/m)]);
  });

  test("selftest says what its budget and --every left out", async () => {
    const { report } = await pond("").report("selftest", "--engine", "port", "--time", "0.01", "--every", "10");
    expect(report.notVerified.join("\n")).toMatch(/after 20 of 202 steps[\s\S]*of its \d+ trials, for want of time/);
  });
});
