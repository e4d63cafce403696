// Each command calls the function of target.cjs that its op names.
import { createRequire } from "node:module";
import { serve } from "engine-harness/kit";

const target = createRequire(import.meta.url)("./target.cjs");
/** @type {unknown} */
let result;

await serve({
  name: "port",
  version: "1",
  newGame() {
    result = null;
  },
  tick() {},
  command(op, { args }) {
    result = target[op](.../** @type {unknown[]} */ (args)) ?? null;
  },
  checkpoint: () => ({ views: { result } }),
});
