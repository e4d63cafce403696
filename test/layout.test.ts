import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

const LAYERS = [
  "json",
  "model",
  "compare",
  "source",
  "suite",
  "transport",
  "rpc",
  "engines",
  "play",
  "judge",
  "check",
  "logs",
  "trace",
  "explain",
  "selftest",
  "fuzz",
  "audit",
  "history",
  "commands",
  "report",
  "cli",
  "index.ts",
];
const layerOf = (path: string) => LAYERS.indexOf(relative("src", path).split(sep)[0] ?? "");
const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
const importsOf = (name: string) =>
  [...readFileSync(join("src", name), "utf8").matchAll(/^.*(?:from |import\()"([^"]+)"[;)]/gm)].map(
    ([, from = ""]) => from,
  );

test("no files import each other, and fuzz takes nothing from selftest", () => {
  const own = (name: string) =>
    importsOf(name).flatMap((from) => (from.startsWith(".") ? join(dirname(name), from.replace(/js$/, "ts")) : []));
  const left = new Map(files.map((name) => [name, own(name)]));
  expect(
    files
      .filter((name) => name.startsWith("fuzz"))
      .flatMap(own)
      .filter((name) => name.startsWith("selftest")),
  ).toEqual([]);
  for (let size = -1; size !== left.size; ) {
    size = left.size;
    for (const [name, imports] of left) if (!imports.some((one) => left.has(one))) left.delete(name);
  }
  expect([...left.keys()]).toEqual([]);
});

test("a folder of src/ imports only from those above it, and the pure ones nothing that reads or writes", () => {
  const breaches = files.flatMap((name) => {
    const path = join("src", name);
    const imports = importsOf(name);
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
