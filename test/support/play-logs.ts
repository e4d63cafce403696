import { game, sound } from "./counter.mjs";

export type Request = [method: string, params?: object];

export const ticks = (times: number, input?: object): Request[] =>
  Array(times).fill(["tick", { dt: 1, times: 1, input }]);
export const buy = (n: number): Request => ["command", { op: "add", args: { n } }];
export const LOOK: Request = ["checkpoint"];
export const NEW: Request = ["newGame", { options: { seed: 7 } }];

/** The log of the counter engine, as a game with no kit would write it. `meddle` stands for what the game reads beside its inputs. */
export function logOf(requests: Request[], meddle = (_state: Record<string, number>) => {}) {
  const line = ([method, params = {}]: Request) => {
    const result = sound[method](params);
    if (method === "tick") meddle(game.state);
    return `${JSON.stringify({ method, params, result })}\n`;
  };
  return requests.map(line).join("");
}
