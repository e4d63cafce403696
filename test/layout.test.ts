import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

const LAYERS = [
  "json",
  "model",
  "compare",
  "suite",
  "transport",
  "rpc",
  "engines",
  "play",
  "judge",
  "explain",
  "logs",
  "selftest",
  "fuzz",
  "history",
  "commands",
  "report",
  "cli",
  "index.ts",
];
const layerOf = (path: string) => LAYERS.indexOf(relative("src", path).split(sep)[0] ?? "");

test("a folder of src/ imports only from those above it, and the pure ones nothing that reads or writes", () => {
  const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const breaches = files.flatMap((name) => {
    const path = join("src", name);
    const imports = [...readFileSync(path, "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(
      ([, from = ""]) => from,
    );
    const isAllowed = (from: string) => {
      if (!from.startsWith(".")) return !/^node:(?!crypto$)/.test(from) || layerOf(path) >= LAYERS.indexOf("suite");
      const layer = layerOf(join(dirname(path), from));
      return layer >= 0 && layer <= layerOf(path);
    };
    return imports.filter((from) => !isAllowed(from)).map((from) => `${name} imports ${from}`);
  });
  expect(files.length).toBeGreaterThan(100);
  expect(breaches).toEqual([]);
});
