import { spawnSync } from "node:child_process";
import { setImmediate as later } from "node:timers/promises";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { type Recorder, Refusal, record } from "../adapters/kits/typescript/kit.js";
import { Project, ROOT } from "./support/harness.js";

test("the TypeScript recorder waits for an async engine", async () => {
  const project = new Project();
  let steps = 0;
  const engine = {
    name: "slow",
    version: "1",
    newGame: () => later(),
    command: (op: string) => later().then(() => Promise.reject(op === "sell" ? new Refusal("no") : new Error("bug"))),
    tick: (_dt: number) => later().then(() => void steps++),
    checkpoint: () => later().then(() => ({ views: { steps } })),
  };
  const game = record(engine, project.path("play.jsonl"), { every: 2 });
  await game.newGame();
  await expect(game.command("sell")).rejects.toThrow(Refusal);
  await expect(game.command("crash")).rejects.toThrow("bug");
  for (let step = 0; step < 3; step++) await game.tick(1);
  await game.close();

  const lines = project.read("play.jsonl").trimEnd().split("\n");
  const tick = ["tick", undefined];
  const views = (steps: number) => ["checkpoint", { views: { steps } }];
  expect(lines.map((line) => JSON.parse(line)).map(({ method, result }) => [method, result])).toEqual([
    ["newGame", { ok: true }],
    views(0),
    ["command", { ok: false, reason: "no" }],
    ["command", undefined],
    tick,
    tick,
    views(2),
    tick,
    views(3),
  ]);
});

const idle = { name: "idle", version: "1", newGame() {}, command(_op: string) {} };

test("it holds what it drains from an async engine that uses its lists again", async () => {
  const [pending, shown] = [[] as number[], [] as number[]];
  const engine = {
    ...idle,
    tick: (dt: number) => later().then(() => void pending.push(dt)),
    async checkpoint() {
      await later();
      shown.splice(0, shown.length, ...pending.splice(0));
      return { views: { events: shown, ...(shown.length > 0 && { bytes: Uint8Array.from(shown) }) } };
    },
  };
  const game = record(engine, new Project().path("play.jsonl"), { every: 1 });
  for (const dt of [1, 2, 3]) await game.tick(dt);
  await game.close();
  expect((await game.checkpoint()).views).toEqual({ events: [1, 2, 3], bytes: Uint8Array.of(1, 2, 3) });
});

test("it keeps its lines whole when a call comes from inside another, and writes a bigint bare", () => {
  const project = new Project();
  const engine = {
    ...idle,
    tick: (_dt: number): void => void game.command("inner", {}),
    checkpoint: () => ({ views: {} }),
  };
  const game: Recorder = record(engine, project.path("play.jsonl"), { every: 0 });
  game.tick?.(1);
  game.newGame({ seed: 2n ** 63n + 5n });
  game.close();
  expect(project.read("play.jsonl").split("\n")).toEqual([
    '{"method":"tick","params":{"dt":1,"times":1}}',
    '{"method":"command","params":{"op":"inner","args":{}},"result":{"ok":true}}',
    '{"method":"newGame","params":{"options":{"seed":9223372036854775813}},"result":{"ok":true}}',
    "",
  ]);
});

test("it sees a private field that was compiled for a target with none", () => {
  const project = new Project();
  const contents = `import { record } from "./adapters/kits/typescript/kit.ts";
    class Unit { name = "orc"; #hp = 1; get hp() { return this.#hp; } }
    record({ checkpoint: () => ({ views: { unit: new Unit() } }) }, "play.jsonl").checkpoint();`;
  const outfile = project.path("game.cjs");
  buildSync({ stdin: { contents, resolveDir: ROOT }, outfile, bundle: true, platform: "node", target: "es2020" });
  const { stderr } = spawnSync(process.execPath, [outfile], { cwd: project.dir, encoding: "utf8" });
  expect(stderr).toContain("/views/unit: the private field _hp of this Unit would be lost");
});
