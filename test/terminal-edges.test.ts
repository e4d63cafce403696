import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { hasPty, startGame, terminal } from "./support/terminal.js";

const LINUX = process.platform === "linux";

describe.skipIf(!hasPty)("what follows the last prompt", () => {
  // Long enough for a timer to fire on a loaded machine.
  const entry = (capture: string, ...args: string[]) => terminal("afterthought", { capture, quiet: 3 }, ...args);

  function diff(how: string, after: string[], scenario: unknown) {
    const engines = { a: { terminal: entry("screen", how) }, b: { terminal: entry("screen", how, ...after) } };
    const project = new Project({ "harness.json": { engines }, "scenarios/play.json": scenario });
    return project.report("diff", "--engine", "a", "--engine", "b", "--timeout", "5");
  }

  test.each(["sleep", "timer"])("is compared in a list of turns: %s", async (how) => {
    const { code, findings } = await diff(how, ["Fatal.", "3"], ["look", "last"]);
    expect([code, new Set(findings.map(({ channel }) => channel))]).toEqual([1, new Set(["exit", "text"])]);
  });

  test.skipIf(!LINUX).each(["sleep", "timer"])("is compared where final is the only checkpoint: %s", async (how) => {
    const { code, findings } = await diff(how, ["", "3"], { start: { newGame: {} }, commands: ["look", "last"] });
    expect(code).toBe(1);
    expect(findings).toContainEqual(expect.objectContaining({ channel: "exit", label: "final" }));
  });

  test.skipIf(!LINUX)("fails its turn if it buries the prompt", async () => {
    const { findings, stdout } = await diff("timer", ["Warning."], ["last"]);
    expect(findings).toMatchObject([{ kind: "timeout", engine: "b" }]);
    expect(stdout).toContain("> Warning.");
  });

  describe.each(["screen", "bytes"])("read from the %s", (capture) => {
    test.skipIf(!LINUX)("belongs to its own turn, and not to the next", async () => {
      const game = await startGame(entry(capture, "sleep", "\nBy the way.\n> "));
      expect(await game.type("last")).toEqual({ text: "Done.\n>\nBy the way.\n", exit: null });
      expect(await game.type("look")).toEqual({ text: "Done.\n", exit: null });
    });

    test.each([
      [["Fatal.", "3"], { text: "Fatal.\n", exit: 3 }],
      [["\nBy the way.\n> "], { text: "By the way.\n", exit: null }],
    ])("is at the second checkpoint, where every prompt has a timer: %j", async (after, views) => {
      const game = await startGame(entry(capture, "poll", ...after));
      await game.request("command", { op: "type", args: { line: "last" } });
      await game.look();
      expect(await game.look()).toEqual({ ...views, caveats: [expect.stringContaining("went on after its prompt")] });
      expect(await game.look()).toEqual({ text: "", exit: views.exit });
    });
  });

  test.each(["timer", "poll"])("costs a turn no quiet time where there is nothing: %s", async (how) => {
    const game = await startGame(terminal("afterthought", { quiet: 3600, timeout: 3600 }, how));
    for (let turn = 0; turn < 20; turn++) expect(await game.type("last")).toEqual({ text: "Done.\n", exit: null });
  });
});

describe.skipIf(!hasPty || process.platform === "win32")("a long line", () => {
  const most = LINUX ? 4095 : 1023;

  test("arrives whole up to the terminal's limit in bytes, and is an error past it", async () => {
    const game = await startGame(terminal("shell"));
    for (const line of ["x".repeat(5000), "x".repeat(most + 1), "é".repeat((most + 1) / 2)]) {
      await expect(game.type(line)).rejects.toThrow(`${Buffer.byteLength(line)} bytes, and the terminal would cut it`);
    }
    for (const line of ["x".repeat(most), "日".repeat(most / 3)]) {
      expect((await game.type(line)).text).toBe(`You said "${line}".\n`);
    }
  });

  test("is counted across turns, less what was erased", async () => {
    const game = await startGame(terminal("shell", { quiet: 0.05 }));
    const keys = "x".repeat(most - 1);
    await game.act("command", { op: "keys", args: { keys, allowTimeout: true } });
    await expect(game.type("yz")).rejects.toThrow(`${most + 1} bytes`);
    expect((await game.keys("{Backspace}yz{Enter}")).text).toContain(`You said "${keys.slice(1)}yz".`);
  });

  test("arrives whole where the program reads key by key", async () => {
    const game = await startGame(terminal("line-editor"));
    expect((await game.type("x".repeat(5000))).text).toBe("5000 characters\n");
  });
});

test.skipIf(!hasPty)("an emoji takes two cells, as curses expects", async () => {
  const game = await startGame(terminal("shell", { screen: true }));
  for (const emoji of ["😀", "⚡", "🥲", "🫠"]) {
    const { text, screen } = await game.type(`gold ${emoji}`);
    expect(text).toBe(`${emoji} gold: 25\n`);
    expect(screen).toContain(`${emoji} gold: 25`);
  }
});
