import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldsOfText, textFieldAt } from "../src/logs/text-fields.js";

const PIECES = ["time:5", "time=5", "x:5", "hp = 5", "Wall time:", "a:", "12:00:05", "tick 5", '"', "(", ")", "[", "]"];
const lines = fc
  .array(fc.tuple(fc.constantFrom(...PIECES, "5", "go", "text:5", "n=a", "p:5,"), fc.constantFrom(" ", " ", "", ",")), {
    maxLength: 6,
    size: "max",
  })
  .map((parts) => parts.flat().join("").trimEnd());

// Otherwise `--ignore` of one field would hide a difference in another.
test("a quick look at a line names the one field that a changed digit changes", () => {
  let named = 0;
  const check = (line: string) => {
    for (const { index } of line.matchAll(/5/g)) {
      const span = textFieldAt(line, index);
      if (!span || span.end === index) continue;
      named++;
      const [before, after] = [fieldsOfText(line), fieldsOfText(`${line.slice(0, index)}6${line.slice(index + 1)}`)];
      const changed = Object.keys(before).filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
      expect(changed.map((key) => `/${key}`)).toEqual([span.path]);
    }
  };
  fc.assert(fc.property(lines, check), { seed: 1, numRuns: 5000 });
  expect(named).toBeGreaterThan(2000);
});
