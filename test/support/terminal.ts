import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { Project, ROOT } from "./harness.js";
import { has } from "./toolchain.js";

export const BRIDGE = join(ROOT, "dist/terminal.js");
export const hasPty = has("node-pty", [process.execPath, "-e", 'require("node-pty")']);

/** A `terminal` entry for one of test/terminal-programs/. */
export function terminal(program: string, fields: object = {}, ...args: string[]) {
  const command = [process.execPath, join(ROOT, "test/terminal-programs", `${program}.js`), ...args];
  return { command, prompt: "^> ?$", ...fields };
}

/** The bridge with no harness, to look at single replies. */
export function startBridge(entry: object, env: Record<string, string> = {}) {
  const project = new Project();
  const child = spawn(process.execPath, [BRIDGE, JSON.stringify(entry)], {
    cwd: project.dir,
    env: { ...process.env, ...env, HARNESS_SCRATCH: project.dir },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const request = async (method: string, params: object = {}) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    return JSON.parse((await replies.next()).value);
  };
  const look = async (params: object = {}) => {
    const { views, caveats } = (await request("checkpoint", params)).result;
    return { ...views, ...(caveats && { caveats }) };
  };
  const act = async (method: string, params: object) => {
    const { result, error } = await request(method, params);
    if (!result?.ok) throw new Error(error?.message ?? `refused: ${result.reason}`);
    return look();
  };
  return {
    child,
    closed,
    project,
    request,
    look,
    act,
    newGame: (options: object = {}) => act("newGame", { options }),
    type: (line: string, args: object = {}) => act("command", { op: "type", args: { line, ...args } }),
    keys: (keys: string) => act("command", { op: "keys", args: { keys } }),
  };
}

export async function startGame(entry: object, env?: Record<string, string>) {
  const bridge = startBridge(entry, env);
  return { ...bridge, opening: await bridge.newGame() };
}
