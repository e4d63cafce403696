import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const TOWERS = {
  ts: [process.execPath, join(ROOT, "dist/tower.js")],
  rust: [join(ROOT, "adapters/tower/rust/target/release/tower")],
} as const;
const SAVE = readFileSync(join(ROOT, "fixtures/burning-tower.json"), "utf8");

type Request = [method: string, params?: object];

const command = (op: string, args: object = {}): Request => ["command", { op, args }];
const load = (save: string | Buffer, options: object = {}): Request => [
  "load",
  { data: Buffer.from(save).toString("base64"), name: "", options },
];
const PLAY: Request[] = [["checkpoint"], ["tick", { dt: 0.7, times: 300 }], ["checkpoint"]];

/** Gives each request's result, or its error's code: the towers word their faults differently. */
function talk(tower: keyof typeof TOWERS, requests: Request[]) {
  const [program, ...args] = TOWERS[tower];
  const lines = requests.map(([method, params = {}], id) => JSON.stringify({ jsonrpc: "2.0", id, method, params }));
  const input = `${lines.join("\n")}\n`;
  const { status, stdout, stderr } = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 2 ** 28 });
  expect(status, stderr).toBe(0);
  // Canonical JSON does not tell -0 from 0.
  const parse = (line: string) => JSON.parse(line, (_, value) => (value === 0 ? 0 : value));
  const replies = stdout.trim().split("\n").map(parse);
  return replies.map((reply) => reply.result ?? reply.error.code);
}

function expectAgreement(requests: Request[]) {
  const results = talk("rust", requests);
  expect(results).toEqual(talk("ts", requests));
  return results;
}

function editedSave(old: string | RegExp, replacement: string) {
  expect(SAVE).toMatch(old);
  return SAVE.replace(old, replacement);
}

describe.skipIf(!has("Rust", ["cargo", "--version"]))("the Rust tower", () => {
  const project = new Project();
  let run: string;

  // This also builds it.
  beforeAll(async () => {
    run = (await project.ok("run", "--suite", ROOT, "--engine", "rust")).stdout;
  });

  test("passes the lock", () => {
    expect(run).toMatch(/rust: \d+ passed; (\d+) of \1 checkpoints agree/);
  });

  test("passes the self-test, with nothing unchecked", async () => {
    const { report } = await project.report("selftest", "--suite", ROOT, "--engine", "rust");
    // Only CI is sure to have a second locale.
    const gaps = report.notVerified.filter(
      (gap) =>
        !/save-continue (after every step|at \d+ more)/.test(gap) &&
        (process.env.HARNESS_TEST_ALL || !gap.includes("another locale")),
    );
    expect([report.ok, report.warnings, gaps]).toEqual([true, [], []]);
  });

  test("agrees with the reference on random scenarios", async () => {
    const engines = ["--engine", "ts", "--engine", "rust"];
    const flags = ["--seed", "1", "--runs", "200", "--out", project.path("finds")];
    expect((await project.ok("fuzz", "--suite", ROOT, ...engines, ...flags)).stdout).toContain("0 finds");
  });

  test.for([
    ["ts", "rust"],
    ["rust", "ts"],
  ] as const)("a save from %s continues in %s", ([writer, reader]) => {
    const opening: Request[] = [load(SAVE), command("rename", { name: "é\ud800🏢" }), ["tick", { dt: 0.3, times: 9 }]];
    const results = talk(writer, [...opening, ["checkpoint"], ["save"], ...PLAY]);
    const { data } = results.at(-PLAY.length - 1);
    expect(talk(reader, [load(Buffer.from(data, "base64")), ...PLAY])).toEqual([
      { ok: true },
      ...results.slice(-PLAY.length),
    ]);
  });

  test("counts a name's characters as JavaScript does", () => {
    const names = ["🏢".repeat(24), "\udc00".repeat(24), "\ud800🏢\ud800", '\0"\u2028', "", "🏢".repeat(25), [65]];
    const results = expectAgreement(names.flatMap((name) => [command("rename", { name }), ["checkpoint"] as Request]));
    expect(results[3].views.state.name).toBe(names[1]);
    expect(results.filter((result) => result === -32603)).toHaveLength(2);
  });

  test("takes the shortest and the longest steps", () => {
    const steps = [5e-324, 1e-9, 59.99999999999999, 525600, 1e21, Number.MAX_VALUE];
    expectAgreement(steps.flatMap((dt): Request[] => [["tick", { dt, times: 3 }], ["checkpoint"]]));
  });

  test("gives a fault for the same bad arguments", () => {
    const requests: Request[] = [
      command("dance"),
      command("build", { kind: { office: null }, floor: 1, x: 0 }),
      command("build", { kind: "office", floor: 0, x: 0.5 }),
      command("borrow", { amount: "5" }),
      ["newGame", { options: { seed: 2 ** 32 } }],
      load(SAVE, { money: "all" }),
    ];
    expect(expectAgreement([...requests, ["checkpoint"]]).slice(0, -1)).toEqual(requests.map(() => -32603));
  });

  test("accepts the same odd saves", () => {
    const saves = [
      `\ufeff${SAVE}`,
      editedSave('"floors": 8', '"floors": 0.8e1'),
      editedSave('"debt": 0', '"debt": "first", "d\\u0065bt": -0'),
      editedSave("{", `{"\\ud800": 1e999, "deep": ${"[".repeat(300)}${"]".repeat(300)},`),
      editedSave(/"id": \d+/g, '"id": 1'),
    ];
    const results = expectAgreement(saves.flatMap((save) => [load(save), ...PLAY]));
    expect(results.filter((result) => result.ok === false)).toEqual([]);
  });

  test("refuses the same bad saves, and keeps its game", () => {
    const saves = [
      "",
      "[]",
      `${SAVE}x`,
      Buffer.from(editedSave("Ember", "\xff"), "latin1"),
      editedSave("{", '{"raw\ttab": 1,'),
      editedSave("tower-1", "tower-2"),
      editedSave('"floors": 8', '"floors": 8.5'),
      editedSave('"debt": 0', '"debt": 1e999'),
      editedSave(/"lift": \d/, '"lift": 2'),
      editedSave('"fire": {', '"fire": {"floor": 9, "x": 0, "heat": 1}, "old": {'),
    ];
    const results = expectAgreement([...saves.map((save) => load(save)), ["checkpoint"]]);
    expect(results.slice(0, -1)).toEqual(saves.map(() => ({ ok: false, reason: "not a tower save" })));
  });
});
