import { expect, test } from "vitest";
import { applied, editsOf } from "../src/source/edits.js";
import { javascript } from "../src/source/languages/javascript.js";
import { reader } from "./support/sources.js";

test.each([
  ["total += items[i - 1];", "total += items.at(i - 1);"],
  ["rest %= 9;", "rest = ((rest % 9) + 9) % 9;"],
  ["const row = new Array(n + 1);", "const row = new Array(n + 1).fill(0);"],
  ["const rows = Array(n).fill([]);", "const rows = Array(n).fill().map(() => []);"],
  ["for (const item in items) use(item);", "for (const item of items) use(item);"],
  ["let a, b = split(text);", "let [a, b] = split(text);"],
  ["if (!items) stop();", "if (!items.length) stop();"],
  ["if (1 <= n <= 9) stop();", "if (1 <= n && n <= 9) stop();"],
  ["if (key in seen) stop();", "if (seen.has(key)) stop();"],
  ["least = Math.min(items);", "least = Math.min(...items);"],
])("among the edits of %s is %s", (text, mended) => {
  const edits = reader.read(javascript, text, (syntax) => editsOf(syntax, javascript, text, { withSlips: true }));
  expect(edits.map((edit) => applied(text, edit))).toContain(mended);
});
