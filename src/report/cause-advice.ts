import type { CauseId } from "../model/difference.js";

const ADVICE: Record<CauseId, string> = {
  float32: "a float or f32 on one side where the other has a double, or a 32-bit value printed without widening",
  "last-bits":
    "operations in another order, a fused multiply-add, another library's sin, exp or pow, or a double printed with under 17 digits",
  rounding: "integer division, a cast that truncates, or halves rounded another way",
  wraparound: "an integer of another width or sign, or a missing mask",
  "signed-remainder":
    "% on a negative number, which keeps its sign in C, JavaScript, Go and Rust, and not in Python or Lua",
  order: "a hash map's iteration order, an unstable sort, or a removal that swaps in the last item",
  swapped: "two arguments or fields the wrong way round",
  "rng-draws": "a draw that one side makes and the other skips, often behind && or an early return",
  "off-by-one-tick": "< against <=, or a counter raised before its test on one side and after it on the other",
  "null-vs-absent": "how the serialiser writes an optional field that is not set",
  "key-name": "the serialiser's naming rule for fields",
  type: "a number written as a string, or a flag written as a number",
};

/** What to look for in the port. A newer report may have a cause that this release has no advice for. */
export function adviceFor(id: CauseId): string {
  return Object.hasOwn(ADVICE, id) ? ADVICE[id] : "what the evidence points to";
}
