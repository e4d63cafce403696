// Asks an engine for its answers with no harness, so that what is scored does not depend on the build under test.
import { run } from "./processes.js";

/** @typedef {{ threw: boolean, value?: unknown }} Answer */

/** How far two numbers may differ, as in TransMap's own tests. */
export const TOLERANCE = 1e-6;

/**
 * An answer for each call, or undefined if the engine hangs or runs out of memory.
 * @param {string[]} command @param {import("./suite.js").Call[]} calls
 * @param {{ cwd: string, env?: Record<string, string> }} options
 * @returns {Promise<Answer[] | undefined>}
 */
export async function answers(command, calls, options) {
  const requests = calls.flatMap(({ op, ...args }) => [
    { method: "newGame", params: { options: {} } },
    { method: "command", params: { op, args } },
    { method: "checkpoint", params: {} },
  ]);
  const input = requests.map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`).join("");
  const { status, stdout } = await run(command, { ...options, input, seconds: 5 });
  if (status === null) return undefined;
  const replies = stdout.split("\n").flatMap((line) => (/^\{.*\}\r?$/s.test(line) ? [JSON.parse(line)] : []));
  return calls.map((_, index) => {
    const [, called, seen] = replies.slice(index * 3, index * 3 + 3);
    return called?.error || !seen?.result ? { threw: true } : { threw: false, value: seen.result.views.result };
  });
}

/** @param {unknown} a @param {unknown} b @returns {boolean} */
function alike(a, b) {
  if (typeof a === "number" && typeof b === "number") {
    return Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b));
  }
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  const others = new Map(Object.entries(b));
  return (
    Array.isArray(a) === Array.isArray(b) &&
    Object.keys(a).length === others.size &&
    Object.entries(a).every(([key, value]) => alike(value, others.get(key)))
  );
}

/** @param {Answer[] | undefined} expected @param {Answer[] | undefined} actual */
export function sortOf(expected, actual) {
  if (!expected || !actual) return "hangs";
  if ([...expected, ...actual].some(({ threw }) => threw)) return "throws";
  return alike(expected, actual) ? "does not show" : "wrong answer";
}
