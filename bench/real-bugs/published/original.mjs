// Each command calls the function of calls.cjs that its op names.
import { createRequire } from "node:module";
import { serve } from "engine-harness/kit";

const calls = createRequire(import.meta.url)("./calls.cjs");
/** @type {unknown} */
let result;

await serve({
  name: "original",
  version: "1",
  newGame() {
    result = null;
  },
  tick() {},
  async command(op, { args }) {
    result = (await calls[op](.../** @type {unknown[]} */ (args))) ?? null;
  },
  checkpoint: () => ({ views: { result } }),
});
