// Raw requests to an engine, on stdio or on a socket, with no harness between.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

/** A method and its params, which may be given as JSON text. */
export type Request = [method: string, params?: object | string];

export interface Launch {
  argv: string[];
  cwd: string;
}

export const TOKEN = "open sesame";

export const command = (op: string, args: object = {}): Request => ["command", { op, args }];

/** A newGame and then the requests, after a header such as the harness sends first. */
export function afterNewGame(requests: Request[]) {
  const lines = [["newGame", { options: { seed: 1 } }], ...requests].map(([method, params = {}], id) => {
    const json = typeof params === "string" ? params : JSON.stringify(params);
    return `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${json}}\n`;
  });
  return `Content-Length: ${lines[0]?.length}\r\n\r\n${lines.join("")}`;
}

function repliesTo(requests: Request[], lines: string[]) {
  const replies = lines.map((line) => JSON.parse(line));
  expect(replies.map((reply) => reply.id)).toEqual([...Array(requests.length + 1).keys()]);
  return replies.slice(1);
}

export function runToEnd({ argv: [program = "", ...args], cwd }: Launch, input: string, env: object = {}) {
  return spawnSync(program, args, {
    cwd,
    input,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 2 ** 27,
  });
}

/** Sends a newGame and then the requests, all at once. Gives the replies to the requests. */
export function talkOnStdio(launch: Launch, requests: Request[]) {
  const { status, stdout, stderr } = runToEnd(launch, afterNewGame(requests));
  expect(status, stderr).toBe(0);
  // The awkward engines print a banner, with no line end, before the kit takes over.
  const lines = stdout.split(/\r?\n/).filter((line) => line !== "" && line !== "banner");
  return { replies: repliesTo(requests, lines), stderr };
}

export async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { server, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Starts an engine that must connect and send its token. Its stdin has the line "typed", and stays open. */
export async function connected({ argv: [program = "", ...args], cwd }: Launch) {
  const { server, address } = await listen();
  const child = spawn(program, args, { cwd, env: { ...process.env, HARNESS_CONNECT: address, HARNESS_TOKEN: TOKEN } });
  onTestFinished(() => void child.kill());
  child.stdin.write("typed\n");
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]).then(
    ([[code], stdout, stderr]) => ({ code, stdout, stderr }),
  );
  const socket: Socket = (await once(server, "connection", { signal: AbortSignal.timeout(30_000) }))[0];
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  expect((await lines.next()).value).toBe(TOKEN);

  async function talk(...requests: Request[]) {
    socket.write(afterNewGame(requests));
    const read: string[] = [];
    while (read.length <= requests.length) read.push((await lines.next()).value);
    return repliesTo(requests, read);
  }
  return { socket, talk, ended };
}
