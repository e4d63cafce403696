// What the C++ kit refuses to compile. The cases that it shares with the other kits are in kits.test.ts.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cpp } from "./kit-engines/kits/cpp.js";
import { ROOT } from "./support/harness.js";

const ITERATORS = "auto begin() const { return items.begin(); } auto end() const { return items.end(); }";
const LOSSY = {
  List: "struct List : std::vector<int> { int gold; };",
  Map: "class Map : public std::map<std::string, int> { int gold; };",
  Name: "struct Name : std::string { char gold; };",
  Row: "struct Row : std::array<char, 3> { char gold; };",
  Pair: "struct Pair : std::pair<int, int> { int gold; };",
  Crate: `struct Crate { std::array<int, 2> items; int gold; ${ITERATORS} };`,
  Shelf: `class Shelf { std::vector<int> items; int gold; public: ${ITERATORS} };`,
  Index: `class Index { std::map<int, int> items; int gold; public: ${ITERATORS} };`,
};

// In one compilation, as each takes seconds.
test.skipIf(!cpp.installed)("a container with other fields does not compile without a to_json", () => {
  const uses = Object.entries(LOSSY).map(([name, type]) => `${type} kit::Json all${name}s = std::vector<${name}>(1);`);
  const flags = ["-std=c++17", "-fsyntax-only", "-I", join(ROOT, "adapters/kits/cpp"), "-x", "c++", "-"];
  const { stderr } = spawnSync("c++", flags, { input: ['#include "kit.hpp"', ...uses].join("\n"), encoding: "utf8" });
  const errors = stderr.match(/error: .*/g);
  expect(errors).toEqual(uses.map(() => expect.stringContaining("the other fields of this container would be lost")));
});
