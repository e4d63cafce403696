// The harness, with `fuzz --grow` drawing as plain `fuzz` does. It still writes the best of its runs, so they can be scored alike.
import { Grower } from "../src/audit/grow.js";

const { consider } = Grower.prototype;
Grower.prototype.consider = async function (attempt) {
  await consider.call(this, attempt);
  return false;
};
Object.defineProperty(Grower.prototype, "compared", { get: () => new Set() });
await import("../src/cli/main.js");
