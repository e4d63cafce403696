// Which causes are false of a mutant. The rule was written before any result was seen: do not fit it to one.
import type { Candidate } from "./generate.js";
import type { Operator } from "./operators.js";
import type { Finding, Report } from "./report.js";

/**
 * No operator narrows a float, regroups a sum, renames a key or changes the kind of a remainder. So `float32`,
 * `last-bits`, `key-name` and `signed-remainder` are always false, as is any id that is not named in this file.
 */
const CAN_BE_TRUE: Record<Operator, string[]> = {
  relational: ["off-by-one-tick", "order"],
  arithmetic: [],
  bitwise: ["wraparound"],
  // `a || b` gives one of its operands, which need not be a boolean.
  "and-or": ["type"],
  "negated-condition": [],
  // A timer's limit, or a mask.
  constant: ["off-by-one-tick", "wraparound"],
  "dropped-statement": ["off-by-one-tick", "order", "null-vs-absent"],
  "min-max": [],
  rounding: ["rounding", "off-by-one-tick"],
  "swapped-arguments": ["swapped", "order"],
};

/** What each draw adds to a Mulberry32 state. */
const STRIDE = 0x6d2b79f5;
/** Two unrelated states are this close once in 20,000 tries. */
const MAX_DRAWS = 100_000;

function areDrawsApart(a: number, b: number): boolean {
  for (let draws = 1; draws <= MAX_DRAWS; draws++) {
    const gain = Math.imul(draws, STRIDE);
    if ((a + gain) >>> 0 === b || (b + gain) >>> 0 === a) return true;
  }
  return false;
}

/** The counter is in the channel `state`, so a finding of another channel has it in a finding of the same step. */
function drewDifferently({ scenario, command, tick }: Finding, report: Report): boolean {
  return report.findings
    .filter((other) => other.scenario === scenario && other.command === command && other.tick === tick)
    .flatMap(({ differences = [] }) => differences)
    .some(({ path, expected, actual }) => {
      const numbers = typeof expected === "number" && typeof actual === "number";
      return path.endsWith("/rng") && numbers && areDrawsApart(expected, actual);
    });
}

function canBeTrue(id: string, finding: Finding, report: Report, { mutant: { operator }, sound }: Candidate): boolean {
  // A fault in the counter's own step moves it without another draw.
  if (id === "rng-draws") return !sound.toLowerCase().includes(STRIDE.toString(16)) && drewDifferently(finding, report);
  // Either half of the `+ 0.5` in `floor(x + 0.5)` is the rounding.
  const rounds = (operator === "constant" || operator === "arithmetic") && /\bfloor\(/.test(sound);
  if (id === "rounding" && rounds && sound.includes("+ 0.5")) return true;
  return CAN_BE_TRUE[operator].includes(id);
}

/** The ids of the false causes in any finding of a report. Hints claim less, and are not judged. */
export function falseCauses(report: Report, candidate: Candidate): string[] {
  const ids = report.findings.flatMap((finding) =>
    finding.cause && !canBeTrue(finding.cause.id, finding, report, candidate) ? [finding.cause.id] : [],
  );
  return [...new Set(ids)];
}
