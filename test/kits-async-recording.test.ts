import { setImmediate as later } from "node:timers/promises";
import { expect, test } from "vitest";
import { Refusal, record } from "../adapters/kits/typescript/kit.js";
import { Project } from "./support/harness.js";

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
