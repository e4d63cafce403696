import { existsSync } from "node:fs";
import { describe, test } from "vitest";
import { add, afterStep, ENGINES, engine, inViews, PLAY, pinned, scenario, suite } from "./support/suites.js";

const PORT = ["--engine", "port"];

describe.concurrent("the right party is blamed, with no stack trace", () => {
  test("a terminal engine that joins the suite does not change how the others are read", async () => {
    const scenarios = { a: [add(1), { op: "expect", path: "/state/total", equals: 1 }] };
    const text = inViews("v.text = 'Total ' + v.state.total");
    const project = await pinned({ scenarios, ref: text, port: text });
    project.write({ "harness.json": { engines: { ...ENGINES, old: { terminal: { command: ["cat"] } } } } });
    await project.ok("run", "--engine", "ref");
    await project.ok("selftest", "--engine", "ref");
  });

  test("a reply may repeat its request", async () => {
    await (await pinned({ port: "send(reply, request) { sound.send({ ...request, ...reply }); }" })).ok(
      "run",
      ...PORT,
      "--timeout",
      "5",
    );
  });

  test("a header before Content-Length is no log", async ({ expect }) => {
    const port = String.raw`send(reply) { const body = JSON.stringify(reply); write("Content-Type: application/json\r\nContent-Length: " + body.length + "\r\n\r\n" + body); },
      listen() { let all = ""; process.stdin.on("data", (chunk) => { all += chunk;
        for (let m; (m = /^Content-Length: (\d+)\r\n\r\n/.exec(all)) && all.length >= m[0].length + +m[1]; all = all.slice(m[0].length + +m[1])) this.line(all.substr(m[0].length, m[1])); }); }`;
    const project = await pinned({ port });
    await project.ok("run", ...PORT, "--trace", "wire.txt");
    expect(project.read("wire.txt")).not.toContain("] ! ");
  });

  test("a large double is told how to be written", async ({ expect }) => {
    const printing = (token: string) =>
      engine(
        String.raw`${inViews("v.state.big = 2 ** 55")}, send(reply) { write(JSON.stringify(reply).replace("36028797018963970", "${token}") + "\n"); }`,
      );
    const project = await pinned({
      files: { "ref.mjs": printing("3.6028797018963968e16"), "port.mjs": printing("36028797018963968") },
    });
    const { findings } = await project.report("run", ...PORT);
    expect(findings[0]?.message).toContain("a double with an exponent, as 3.602879701896397e+16");
  });

  test.skipIf(!existsSync("/dev/full"))("a full disk under --trace is no fault of the engine", async ({ expect }) => {
    expect(await (await pinned()).harness("run", "--trace", "/dev/full")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^--trace \/dev\/full cannot be written: no space/),
    });
  });

  test("the log is of the first error, and not of those sent after it", async ({ expect }) => {
    const port = String.raw`command({ args }) { write(("panic " + args.n + "\n").repeat(30), 2); throw new Error("no"); }`;
    const project = await pinned({ scenarios: { a: [1, 2, 3, 4, 5].map((n) => add(n)) }, port });
    for (const command of ["run", "update"])
      expect(new Set((await project.harness(command, ...PORT)).stdout.match(/panic \d/g))).toEqual(
        new Set(["panic 1"]),
      );
  });

  test("very many failing expect ops are counted", async ({ expect }) => {
    const commands = Array(140_000).fill({ op: "expect", path: "/state/total", equals: 1 });
    const { code, findings, report } = await suite({ scenarios: { a: scenario(commands, { lock: false }) } }).report(
      "run",
      ...PORT,
    );
    expect([code, findings.length, report.notVerified.join()]).toEqual([
      1,
      200,
      expect.stringContaining("139800 more failures"),
    ]);
  });

  test.for<[string, Record<string, unknown>, string]>([
    [
      "a cycle",
      { "schema.json": { ops: { add: { $ref: "#/$defs/a" } }, $defs: { a: { allOf: [{ $ref: "#/$defs/a" }] } } } },
      "without end",
    ],
    ["$async", { "schema.json": { ops: { add: { $async: true, required: ["x"] } } } }, "async"],
    [
      "$async in an expect",
      { "scenarios/a.json": scenario([{ op: "expect", path: "/state", schema: { $async: true, type: "null" } }]) },
      "async",
    ],
    [
      "a huge glob",
      { "known.json": [{ engine: "port", scenario: "*".repeat(70_000), kind: "view", why: "x" }] },
      "20000 characters",
    ],
    [
      "a picture in a folder of text",
      { "scenarios/a.json": scenario([{ op: "set", x: { $text: "src" } }]), "src/a.png": Buffer.from([255]) },
      'its file "a.png"',
    ],
  ])("%s is refused with its place", async ([, files, message], { expect }) => {
    const { code, stderr } = await suite({ files }).harness("validate");
    expect([code, stderr]).toEqual([2, expect.stringMatching(/\.json:\d+:\d+: /)]);
    expect(stderr).toContain(message);
  });

  test("a huge glob on the command line is refused", async ({ expect }) => {
    expect(await suite().harness("run", "a*".repeat(12_000))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("too long"),
    });
  });

  test.for(["help", "-x"])("the next command for the id %s plays it", async (id, { expect }) => {
    const project = await pinned({ scenarios: { [id]: PLAY, other: [] }, port: afterStep("s.total++;") });
    const [, ...next] = (await project.report("run", ...PORT)).findings[0]?.repro?.split(" ") ?? [];
    expect((await project.report(...next)).report.scenarios).toMatchObject([{ id, status: "fail" }]);
  });

  test("a ratchet whose scenario now passes is told to go", async ({ expect }) => {
    const project = await pinned({
      files: { "known.json": [{ engine: "port", scenario: "a", from: "t+20", why: "x" }] },
    });
    const { findings } = await project.report("run", ...PORT, "--report", "r.xml");
    expect(findings[0]?.message).toMatch(/nothing differs any more\. Remove it$/);
    expect(project.read("r.xml")).toMatch(/<testsuites (?![^>]*skipped)/);
  });

  test("a .DS_Store in a folder of text changes nothing", async () => {
    const project = await pinned({
      scenarios: { a: [{ op: "set", x: { $text: "src" } }] },
      files: { "src/main.txt": "x" },
    });
    await project.write({ "src/.DS_Store": Buffer.from([0, 255]) }).ok("run");
  });

  test("hand-written files may have comments and trailing commas, and --record-known keeps them", async ({
    expect,
  }) => {
    const files = {
      "schema.json": { ops: { add: {} } },
      "rules.json": { r: { text: "http://x/*y*/, ]", uncovered: "x" } },
    };
    const project = await pinned({
      scenarios: { a: PLAY, b: PLAY },
      files,
      port: afterStep("if (s.ticks === 17) s.total++;"),
    });
    const before = (await project.report("run", "--engine", "ref")).report;
    for (const name of ["harness.json", "schema.json", "rules.json", "scenarios/a.json"])
      project.write({ [name]: `// Mine.\n${project.read(name).replace(/\s*\}\s*$/, ", /* last */ }")}` });
    expect((await project.report("run", "--engine", "ref")).report).toEqual(before);
    const entry = (id: string) =>
      `{ "engine": "port", /* inside ${id} */ "scenario": "${id}", "from": "start", "why": "x" }`;
    project.write({ "known.json": `// Head.\n[\n  ${entry("a")}, // Beside.\n  ${entry("gone")} // Last.\n]\n` });
    await project.ok("run", ...PORT, "--record-known");
    expect(project.read("known.json").match(/Head|inside \w+|Beside|Last|t\+20/g)).toEqual([
      "Head",
      "inside a",
      "t+20",
      "Beside",
      "inside gone",
      "Last",
      "t+20",
    ]);
    expect((await project.write({ "known.json": "[,]" }).harness("validate")).code).toBe(2);
  });
});
