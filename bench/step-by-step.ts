// Where two engines really part, found by looking after every single step. It shares no code with the harness.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";

export interface Moment {
  /** Nothing at the start. */
  command: number | undefined;
  tick: number;
}

type Request = [method: string, params: object];
type Views = Record<string, unknown>;

/** The results of a new process that is sent all the requests at once. -0 reads as 0, as in a digest. */
function results(
  suite: string,
  [program = "", ...args]: string[],
  requests: Request[],
): { data: string; views: Views }[] {
  const input = requests.map(([method, params], id) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const { stdout } = spawnSync(program, args, { cwd: suite, input: input.join(""), maxBuffer: 2 ** 30 });
  const lines = String(stdout).trim().split("\n");
  return lines.map((line) => JSON.parse(line, (_, value) => (value === 0 ? 0 : value)).result);
}

function everyStep(suite: string, id: string, engine: string[]): (Moment & { views: Views })[] {
  const { start, commands } = JSON.parse(readFileSync(join(suite, `scenarios/${id}.json`), "utf8"));
  const requests: Request[] = [];
  const moments: Moment[] = [];
  let tick = 0;
  const send = (command: number | undefined, ...request: Request): void => {
    requests.push(request, ["checkpoint", {}]);
    moments.push({ command, tick });
  };
  const { newGame, fixture, ...options } = start;
  if (newGame) send(undefined, "newGame", { options: newGame });
  else
    send(undefined, "load", { data: readFileSync(join(suite, fixture), "base64"), name: basename(fixture), options });
  for (const [index, command] of commands.entries()) {
    const { op, expectFail: _expectFail, reason: _reason, $comment: _comment, ...args } = command;
    if (op === "tick") {
      for (let left = args.times ?? 1; left > 0; left--) {
        tick++;
        send(index, "tick", { dt: args.dt, times: 1 });
      }
    } else if (op === "reload") {
      const data = results(suite, engine, [...requests, ["save", {}]]).at(-1)?.data;
      send(index, "load", { data, name: "", options: {} });
    } else if (op !== "checkpoint" && op !== "expect") send(index, "command", { op, args });
  }
  const replies = results(suite, engine, requests);
  return moments.map((moment, index) => ({
    ...moment,
    views: { ...replies[2 * index + 1]?.views, $outcomes: replies[2 * index] },
  }));
}

/** For each channel, the first moment at which the engines' views differ. */
export function firstDifferences(suite: string, id: string, engines: string[][]): Map<string, Moment> {
  const [expected = [], actual = []] = engines.map((engine) => everyStep(suite, id, engine));
  const first = new Map<string, Moment>();
  for (const [index, { views, ...moment }] of expected.entries()) {
    for (const [channel, view] of Object.entries(views)) {
      if (!first.has(channel) && !isDeepStrictEqual(view, actual[index]?.views[channel])) first.set(channel, moment);
    }
  }
  return first;
}
