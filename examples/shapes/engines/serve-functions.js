import { serve } from "engine-harness/kit";

/**
 * Makes an engine of pure functions: each is an op, and the view is the last one's result.
 * @param {string} name
 * @param {Record<string, (args: any) => unknown>} functions
 * @returns {Promise<void>}
 */
export function serveFunctions(name, functions) {
  /** @type {unknown} */
  let result = null;
  return serve({
    name,
    version: "1.0.0",
    newGame() {
      result = null;
    },
    command(op, args) {
      const call = Object.hasOwn(functions, op) && functions[op];
      if (!call) throw new Error(`unknown op: ${op}`);
      result = call(args);
    },
    tick() {},
    checkpoint: () => ({ views: { result } }),
  });
}
