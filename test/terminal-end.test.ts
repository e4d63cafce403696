import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { hasPty, startGame, terminal } from "./support/terminal.js";
import { has } from "./support/toolchain.js";

const canRun = hasPty && process.platform === "linux" && has("Python", ["python3", "--version"]);
const WAYS = ["thread", "orphan", "daemon", "heir", "alarm", "POSIX timer", "timer file", "timed read"];
const RESTLESS = expect.stringContaining("may have had more to print");

const late = (how: string, seconds: number, fields: object) => ({
  command: ["python3", join(ROOT, "test/terminal-programs/late.py"), how, String(seconds)],
  prompt: "^> ?$",
  ...fields,
});

/** All the text from the turn on, and the caveats of `final`. */
async function endOf(entry: object, line = "last") {
  const game = await startGame(entry);
  const turn = await game.type(line);
  const { text, caveats = [] } = await game.look({ final: true });
  return { text: turn.text + text, caveats };
}

function diff(a: object, b: object, scenario: unknown) {
  const engines = { a: { terminal: a }, b: { terminal: b } };
  const project = new Project({ "harness.json": { engines }, "scenarios/play.json": scenario });
  return project.report("diff", "--engine", "a", "--engine", "b");
}

describe.skipIf(!canRun)("the end of a scenario", () => {
  test.each(WAYS)("shows what comes within the quiet time: %s", async (how) => {
    expect((await endOf(late(how, 1, { quiet: 3 }))).text).toBe("Late.\n");
  });

  test.each(WAYS)("has a caveat where more could come after it: %s", async (how) => {
    expect(await endOf(late(how, 600, { quiet: 0.2 }))).toEqual({ text: "", caveats: [RESTLESS] });
  });

  test("has that caveat where the timeout is shorter than the quiet time", async () => {
    expect((await endOf(late("thread", 600, { quiet: 3600, timeout: 3 }))).caveats).toEqual([RESTLESS]);
  });

  test("reads past a pager", async () => {
    const { text } = await endOf(late("pages", 1, { quiet: 5, pager: "\\[MORE\\]" }));
    expect(text).toMatch(/Page one\.\s+Late\./);
  });

  test.each([
    ["nothing", "last"],
    ["nothing", "quit"],
    ["parked thread", "last"],
    ["waiting child", "last"],
    ["ended child", "last"],
  ])("costs no wait and no caveat where nothing can print: %s, %s", async (how, line) => {
    expect(await endOf(late(how, 0, { quiet: 3600, timeout: 3600 }), line)).toEqual({ text: "", caveats: [] });
  });

  test.each([
    ["a list of turns", ["last", "look"]],
    ["no other checkpoint", { start: { newGame: {} }, commands: ["look", "last"] }],
  ])("is compared by the harness, with %s", async (_, scenario) => {
    const { code, findings } = await diff(late("nothing", 0, { quiet: 3 }), late("thread", 1, { quiet: 3 }), scenario);
    expect(code).toBe(1);
    expect(findings).toMatchObject([{ kind: "view", channel: "text", label: "final" }]);
  });

  test("is not taken for over at a new prompt, or at an earlier checkpoint", async () => {
    const game = await startGame(terminal("timed-input", { quiet: 3 }));
    await game.look();
    const { text, caveats } = await game.look({ final: true });
    expect(text.match(/Time passes/g).length).toBeGreaterThan(2);
    expect(caveats).toContainEqual(RESTLESS);
  });
});
