import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type CheckId, REQUIREMENTS } from "../src/check/laws/requirements.js";
import { Project } from "./support/harness.js";
import { add, afterStep, engine, inViews, suite, tick } from "./support/suites.js";

const scenarios = { a: [add(5), tick(12, 6), add(-1, { expectFail: true }), add(2), tick(3)] };
const files = { "schema.json": { views: { state: { properties: { ticks: { type: "integer" } } } } } };
const onData = (body: string) =>
  `listen() { let rest = Buffer.alloc(0); process.stdin.on("data", (chunk) => { ${body} }); }`;
const GATHER = `rest = Buffer.concat([rest, chunk]); if (rest.at(-1) !== 10) return; const lines = String(rest).split("\\n").filter((line) => line.startsWith("{")); rest = Buffer.alloc(0);`;
const FORGETFUL = `${afterStep("s.total += hidden++ > 8 ? 1 : 0;")}, newGame(p) { hidden = 0; return sound.newGame(p); }`;

/** For each check, a tiny engine that breaks it and nothing else. */
const BROKEN: Record<CheckId, string> = {
  framing: `line(text) { try { JSON.parse(text); } catch { return sound.send({ jsonrpc: "2.0", id: null, error: { code: -32700, message: "parse" } }); } sound.line(text); }`,
  flush: "send() {}",
  "echo-id": "send(reply) { sound.send({ ...reply, id: hidden++ }); }",
  "result-shape": "checkpoint: () => ({ state: 1 })",
  "exact-json": `send(reply) { write(JSON.stringify(reply).replace('"items":[]', '"items":NaN') + "\\n"); }`,
  answer: "tick: () => process.exit(1)",
  "unknown-method":
    "answer(r) { const reply = sound.answer(r); if (reply.error) reply.error.code = -32000; return reply; }",
  "unknown-op": "command: (p) => (p.op === 'add' ? sound.command(p) : { ok: false, reason: 'what?' })",
  "split-request": onData(
    `if (!rest.length && chunk.length < 10) process.exit(1); ${GATHER} for (const line of lines) this.line(line);`,
  ),
  "large-request": "line(text) { sound.line(text.slice(0, 65536)); }",
  "bad-save": "load: (p) => (sound.load(p) ? process.exit(1) : null)",
  "exit-on-close": "noSuchMethod: undefined, listen() { sound.listen(); setInterval(() => {}, 1000); }",
  "clean-stdout": "newGame(p) { write('hello\\n'); return sound.newGame(p); }",
  "views-fit": inViews("v.state.ticks += ''"),
  "views-change": inViews("v.crowd = []"),
  repeatable: afterStep("s.total += Math.random();"),
  "new-game": "newGame(p) { const { events } = game; sound.newGame(p); game.events = events; }",
  pipelining: onData(
    `${GATHER} for (const reply of lines.map((line) => sound.answer(JSON.parse(line)))) sound.send(reply);`,
  ),
  locale: inViews("v.state.text = (v.state.total + 0.5).toLocaleString() + new Date(0).getHours()"),
  "tick-times": "tick(p) { sound.tick(p); game.state.total++; }",
  "checkpoint-pure": "checkpoint() { draw(); return sound.checkpoint(); }",
  "stream-drain": "checkpoint: () => ({ views: { state: game.state, events: game.events } })",
  "refusal-pure": "command(p) { draw(); return sound.command(p); }",
  "save-continue": FORGETFUL,
};

const WARNINGS = ["clean-stdout", "views-change"];
const selftest = (port: string, config = {}, ...flags: string[]) =>
  suite({ scenarios, files, port, config, prelude: "let hidden = 0;" }).report(
    "selftest",
    "--engine",
    "port",
    ...flags,
  );

test("the checks are the MUSTs of spec.md", () => {
  const musts = readFileSync("spec.md", "utf8")
    .split("Each MUST below")[1]
    ?.match(/MUST( \[`[\w-]+`\])?/g);
  expect(musts?.map((must) => must.slice(7, -2)).sort()).toEqual(Object.keys(REQUIREMENTS).sort());
});

test("a sound engine passes every check", async () => {
  const { code, report } = await selftest("");
  expect(code).toBe(0);
  expect(report.checks).toMatchObject(Object.keys(REQUIREMENTS).map((id) => ({ id, status: "pass" })));
});

describe.concurrent("each check catches its own broken engine", () => {
  test.for(Object.entries(BROKEN))("%s", async ([id, port], { expect }) => {
    const { code, report, stdout } = await selftest(port, {}, ...(id === "flush" ? ["--timeout", "4"] : []));
    const flagged = report.checks?.filter(({ status }) => status === "fail" || status === "warn");
    expect(flagged).toMatchObject([{ id, status: WARNINGS.includes(id) ? "warn" : "fail" }]);
    expect(code).toBe(WARNINGS.includes(id) ? 0 : 1);
    if (code === 1) expect(stdout).toMatch(/sent: [\s\S]*likely fix: /);
  });
});

test("state that a save leaves out is pinpointed, and a reload rule turns that into not verified", async () => {
  expect((await selftest(FORGETFUL)).findings).toMatchObject([
    { check: "save-continue", tick: 10, differences: [{ path: "/state/total" }] },
  ]);
  const restarting = `${FORGETFUL}, load(p) { hidden = 0; return sound.load(p); }`;
  const { code, report } = await selftest(restarting, { channels: { state: { reload: false } } });
  expect(code).toBe(0);
  expect(report.notVerified.join()).toContain("two loaded games were compared");
});

test("refusalsChangeState makes that check a warning", async () => {
  const { code, report } = await selftest(BROKEN["refusal-pure"], { refusalsChangeState: true });
  expect([code, report.checks?.find(({ id }) => id === "refusal-pure")?.status]).toEqual([0, "warn"]);
});

test("with no suite it plays ticks, and what it could not try is not checked", async () => {
  const project = new Project({ "port.mjs": engine("save: undefined, initialize: undefined") });
  const { code, report } = await project.report("selftest", "--engine", "node port.mjs");
  expect(code).toBe(0);
  expect(report.checks?.filter(({ status }) => status !== "pass").map(({ id, status }) => `${id} ${status}`)).toEqual(
    ["views-fit", "pipelining", "refusal-pure", "save-continue", "rewind"].map((id) => `${id} not-checked`),
  );
});

test("a game that waits for the clock between frames does not repeat itself", async () => {
  const gated = afterStep("if (s.ticks > 1 && Date.now() - hidden > 100) s.total++; hidden = Date.now();");
  const { findings } = await selftest(gated);
  expect(findings.map(({ check }) => check)).toEqual(["repeatable"]);
});

test("a command that only a leak has refused is not held to refusal-pure", async () => {
  const once = `command(p) { return p.args.n === 2 && hidden++ > 0 ? { ok: false, reason: "used" } : sound.command(p); }`;
  const { findings } = await selftest(`${once}, load(p) { hidden = 0; return sound.load(p); }`);
  expect(findings.map(({ check }) => check)).toEqual(["new-game"]);
});

test("equal games that give different saves pass, with a warning", async () => {
  const stamped = `save() { const data = JSON.parse(atob(sound.save().data)); return { data: btoa(JSON.stringify(data) + process.pid.toString(2).replaceAll("0", " ").replaceAll("1", "\\t")) }; }`;
  const { code, report } = await selftest(stamped);
  expect([code, report.warnings]).toEqual([0, [expect.stringContaining("equal games give different saves")]]);
});
