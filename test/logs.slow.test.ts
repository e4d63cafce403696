import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { buy, LOOK, logOf, NEW, ticks } from "./support/play-logs.js";
import { commit } from "./support/starter.js";
import { add, afterStep, engine, pinned, scenario, suite, tick } from "./support/suites.js";

const PLAY = [
  NEW,
  LOOK,
  ...ticks(10),
  LOOK,
  buy(5),
  buy(-1),
  ...ticks(4),
  ...ticks(6, { push: 1 }),
  LOOK,
  ...ticks(3),
  LOOK,
];

const withLog = (log: string | Buffer, name = "play.jsonl", config = {}) =>
  suite({ scenarios: {}, config: { reference: "ref", ...config }, files: { [name]: log } });
const IMPORT = ["import", "play.jsonl", "--id", "play/one"];

describe("import", () => {
  test("joins ticks, locks outcomes, and pins the very lock that update would", async () => {
    const project = withLog(logOf(PLAY));
    await project.ok(...IMPORT, "--pin");
    expect(project.json("scenarios/play/one.json")).toMatchObject({
      outcomes: "locked",
      checkpointEvery: 10,
      commands: [{ times: 10 }, add(5), add(-1), { times: 4 }, { times: 6, input: { push: 1 } }, { times: 3 }],
    });
    await project.ok("run");
    expect((await project.ok("update")).stdout).toContain("nothing changed");
    await project.ok("selftest", "--engine", "ref", "--time", "3");
    expect((await project.harness(...IMPORT.with(1, "ref.mjs"))).code).toBe(2);
  });

  test("exits 1 where the replay leaves the live game", async () => {
    const log = logOf([NEW, ...ticks(3), LOOK, buy(1), ...ticks(1), LOOK, ...ticks(1), LOOK], (state) => {
      if (state.ticks === 5) state.total = 0;
    });
    const { code, findings } = await withLog(log).report(...IMPORT);
    expect([code, findings]).toMatchObject([1, [{ tick: 5, differences: [{ path: "/state/total", expected: 0 }] }]]);
  });

  test("a refusal that the replay does not repeat is a difference too", async () => {
    const log = logOf([NEW, LOOK, ["command", { op: "idle", args: {} }], LOOK]).replace(
      '"result":{"ok":true}',
      '"result":{"ok":false,"reason":"busy"}',
    );
    expect((await withLog(log).report(...IMPORT)).findings).toMatchObject([{ channel: "$outcomes" }]);
  });

  test("a log as games write it reads as a clean one, and what was passed over is counted", async () => {
    const clean = withLog(logOf(PLAY));
    await clean.ok(...IMPORT);
    const messy = `\ufeff${logOf(PLAY).replace("\n", '\n\n[INFO] loaded {"a":1}\n{"level":"info"}\n').replaceAll("\n", "\r\n")}{"method":"tick","par`;
    const project = withLog(gzipSync(messy).subarray(0, -8), "play.jsonl.gz");
    const { report } = await project.report(...IMPORT.with(1, "play.jsonl.gz"));
    expect(project.json("scenarios/play/one.json").commands).toEqual(clean.json("scenarios/play/one.json").commands);
    expect([report.ok, report.warnings]).toEqual([
      true,
      [expect.stringContaining("2 lines of other output"), expect.stringContaining("the last line is cut off")],
    ]);
  });

  test("the call that killed the game is replayed, and so is an outcome after the last views", async () => {
    const crashed = withLog(`${logOf([NEW, LOOK, ...ticks(3)])}{"method":"command","params":{"op":"boom","args":{}}`);
    expect((await crashed.report(...IMPORT)).findings).toMatchObject([{ kind: "protocol", op: "boom", tick: 3 }]);
    const unanswered = '{"method":"command","params":{"op":"idle"}}\n';
    const refused =
      logOf([NEW, LOOK]) + unanswered + logOf([buy(1)]).replace('{"ok":true}', '{"ok":false,"reason":"no"}');
    expect((await withLog(refused).report(...IMPORT)).findings).toMatchObject([{ channel: "$outcomes" }]);
  });

  test("a 64-bit seed and a step of no length reach the engine as they were logged", async () => {
    const log =
      '{"method":"newGame","params":{"options":{"seed":18446744073709551615}}}\n{"method":"tick","params":{"dt":0}}\n';
    const project = withLog(log).write({ "schema.json": { newGame: { properties: { seed: { type: "integer" } } } } });
    await project.ok(...IMPORT, "--trace", "wire");
    expect(project.read("wire")).toMatch(/"seed":18446744073709551615\}.*"dt":0,/s);
  });

  test("a loaded save becomes a fixture, and bare inputs become ticks", async () => {
    const data = Buffer.from('{"rng":1,"ticks":40,"total":2,"items":[]}').toString("base64");
    const project = withLog(logOf([NEW, ["load", { data, name: "C:\\saves\\slot 1.sav" }], ...ticks(2), LOOK]));
    await project.ok(...IMPORT);
    expect(project.json(project.json("scenarios/play/one.json").start.fixture).ticks).toBe(40);
    project.write({ "pad.jsonl": '{"push":1}\n{"push":1}\nnull\n' });
    const { report } = await project.report(
      "import",
      "pad.jsonl",
      "--id",
      "pad",
      "--dt",
      "0.5",
      "--start",
      '{"seed":3}',
    );
    expect(project.json("scenarios/pad.json")).toMatchObject({
      start: { newGame: { seed: 3 } },
      commands: [
        { dt: 0.5, times: 2, input: { push: 1 } },
        { times: 1, input: null },
      ],
    });
    expect(report.notVerified).toEqual([expect.stringContaining("the log has no views")]);
  });

  test.each([
    [() => logOf(PLAY).replace('"n":5}}', '"n":5'), [], "play.jsonl:14: "],
    [() => logOf([...PLAY, NEW, ...ticks(1)]), [], "a second game starts here"],
    [() => logOf(PLAY).replace(/.*\n/, ""), [], "play.jsonl:1: the log has no newGame"],
    [() => logOf(PLAY.toSpliced(1, 1)), ["--pin"], "none right after its start"],
    [() => logOf([["newGame", { options: { name: { $text: "harness.json" } } }]]), [], "play.jsonl:1: this cannot"],
    [() => logOf([NEW, ...ticks(1, [{ $json: "harness.json" }])]), [], "stands for a file of the suite"],
    [() => logOf([["load", { data: "e30=", options: { fixture: "harness.json" } }]]), [], 'an option named "fixture"'],
    [() => logOf([NEW, ...ticks(1, { push: 77 })]).replace("77", "NaN"), [], "was given NaN"],
    [() => "10\n00\n11\n", ["--dt", "1", "--start", "{}"], "play.jsonl:2: 00 is no JSON"],
    [() => logOf(PLAY), ["--id", "../out"], "--id takes a name"],
    [() => logOf(PLAY), ["--id", "play/con"], "Windows can hold no file"],
  ])("what is ambiguous is refused, and nothing is written: %#", async (log, flags, message) => {
    const project = withLog(log());
    expect(await project.harness(...IMPORT, ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
    expect(existsSync(project.path("scenarios/play/one.json"))).toBe(false);
  });
});

describe("locked outcomes", () => {
  const valued = (most: number) =>
    engine(
      `command(p) { return p.args.n > ${most} ? { ok: false, reason: "too dear" } : { ...sound.command(p), value: p.args.n * ${most} }; }`,
    );
  const commands = [tick(9), add(1), add(7)];

  test("a change of balance is a change of the lock, with its values", async () => {
    const project = await pinned({
      scenarios: { a: scenario(commands, { outcomes: "locked" }) },
      files: { "ref.mjs": valued(9) },
      config: { reference: "ref" },
    });
    commit(project, "Start");
    expect(
      (await project.write({ "ref.mjs": valued(5) }).report("run", "--engine", "ref")).findings.map(
        ({ channel }) => channel,
      ),
    ).toContain("$outcomes");
    await project.ok("update");
    const { stdout } = await project.ok("changes");
    expect(stdout).toContain('`add` at tick 9: accepted with the value 63, now refused with "too dear"');
    expect(stdout).toContain("accepted with the value 9, now accepted with the value 5");
  });

  test("an asserted outcome that blocks update names the ways out", async () => {
    const { code, stdout } = await suite({ scenarios: { a: commands }, files: { "ref.mjs": valued(5) } }).harness(
      "update",
      "--engine",
      "ref",
    );
    expect([code, stdout.includes('"outcomes": "locked"'), stdout.includes("next: harness update")]).toEqual([
      1,
      true,
      false,
    ]);
  });

  test("audit does not take a locked outcome for the command being noticed", async () => {
    const project = suite({ scenarios: { a: scenario([{ op: "idle" }, add(-1), add(2)], { outcomes: "locked" }) } });
    expect((await project.report("audit", "--engine", "ref")).findings).toMatchObject([
      { kind: "survivor", command: 0 },
    ]);
  });
});

test("an expect op may have a tolerance", async () => {
  const expecting = (absolute: number) => [
    add(5),
    { op: "expect", path: "/state/total", equals: 5.1, tolerance: { absolute } },
  ];
  const { findings } = await suite({ scenarios: { near: expecting(0.2), far: expecting(0.05) } }).report(
    "update",
    "--engine",
    "ref",
  );
  expect(findings).toMatchObject([{ scenario: "far", kind: "expect" }]);
});

test("an unversioned scenario moves without a new version, and may go by its own name", async () => {
  const scenarios = { a: [add(1)], "corpus/b": scenario([tick(3)], { id: "b" }) };
  const project = await pinned({ scenarios, config: { version: "1.0.0", unversioned: ["corpus/**"] } });
  await project.write({ "ref.mjs": engine(afterStep("s.total++;")) }).ok("update", "--engine", "ref");
  project.write({ "ref.mjs": engine("command(p) { game.state.total++; return sound.command(p); }") });
  expect((await project.harness("update", "--engine", "ref")).stdout).toContain("pinned rows of a would move");
});

describe("compare", () => {
  const lines = (from: number, to: number, every: number, of: (frame: number) => object) =>
    Array.from(
      { length: Math.floor((to - from) / every) + 1 },
      (_, i) => `${JSON.stringify({ frame: from + i * every, ...of(from + i * every) })}\n`,
    ).join("");
  const compared = (a: string, b: string, flags: string[] = [], files = {}) =>
    new Project({ a, b, ...files }).report("compare", "a", "b", ...flags);
  const TICK = ["--tick", "/frame"];

  test("two play logs at different rates: the inputs, the ticks, the field and the cause, in every format", async () => {
    const play = (every: number) => [NEW, ...Array.from({ length: 60 / every }, () => [...ticks(every), LOOK]).flat()];
    const drawing = logOf(play(4), (state) => {
      if (state.ticks === 31) state.rng = ((state.rng ?? 0) + 0x6d2b79f5) >>> 0;
    });
    const { code, report, findings, stdout } = await compared(
      logOf(play(6)),
      drawing,
      ["r.html", "r.md", "r.xml"].flatMap((name) => ["--report", name]),
    );
    expect([code, report.logs, findings]).toMatchObject([
      1,
      { inputs: { same: true }, lastAgreed: 24, firstDiffers: 36 },
      [{ channel: "state", cause: { id: "rng-draws" } }],
    ]);
    expect(stdout).toMatch(/^The inputs are the same.*next: harness import b --id desync\/b/s);
    expect((await compared(logOf(play(6)), logOf(play(4)))).code).toBe(0);
    expect((await compared(logOf(PLAY), logOf(PLAY.with(13, buy(6))))).stdout).toMatch(
      /^The inputs differ after tick 10: a:14 has add \{"n":5\}/,
    );
  });

  test("bare 64-bit checksums, from logs that start and end apart", async () => {
    const sums = (from: number, to: number, bad: number) =>
      lines(from, to, 1, (frame) => ({ sum: frame < bad ? "A" : "B" }))
        .replaceAll('"A"', "18446744073709551614")
        .replaceAll('"B"', "18446744073709551615");
    expect((await compared(sums(1, 90, 99), sums(20, 200, 51), TICK)).report.logs).toEqual({
      lastAgreed: 50,
      firstDiffers: 51,
    });
  });

  test("a suite's channel rules and --ignore hold, but never leave nothing to pass on", async () => {
    const log = (drift: number) => lines(1, 9, 1, (frame) => ({ time: frame + drift, state: { x: frame + drift } }));
    const files = { "harness.json": { channels: { state: { tolerance: [{ path: "/x", absolute: 0.01 }] } } } };
    expect((await compared(log(0), log(0.001), [...TICK, "--ignore", "/time"], files)).code).toBe(0);
    expect((await compared(log(0), log(0.1), [...TICK, "--ignore", "/time"], files)).code).toBe(1);
    expect((await compared(log(0), log(0), [...TICK, "--ignore", "/time", "--ignore", "/state"])).code).toBe(1);
  });

  test("logs with no tick in common never pass, and a tick that goes back names its line", async () => {
    const [even, odd] = [0, 1].map((from) => lines(from, 20, 2, () => ({ x: 1 }))) as [string, string];
    expect(await compared(even, odd, TICK)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("no tick in common"),
    });
    expect((await new Project({ a: even, b: even + even }).harness("compare", "a", "b", ...TICK)).stderr).toContain(
      "b:12: the tick goes back from 20 to 0",
    );
  });
});
