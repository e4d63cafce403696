import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const CASES: [a: number, b: number, x: number][] = [
  [4000000000, 2654435761, 4000000000 * 2654435761],
  [4294967295, 4294967295, -4000000000 * 2654435761],
  [123456789, 987654321, 2 ** 63],
  [65536, 32768, 2 ** 31],
  [3, 5, -7.9],
  [0, 1, -(2 ** 31) - 1.5],
  [94906267, 94906267, 1e300],
];

const section = readFileSync(join(ROOT, "docs/porting.md"), "utf8").split("## wraparound")[1] ?? "";

/** The first code in each cell of a language's row. */
function recipes(row: string) {
  const line = section.split("\n").find((text) => text.startsWith(`| ${row} |`)) ?? "";
  return [...line.matchAll(/\| `([^`]+)`/g)].map(([, code]) => code);
}

const calls = (end: string) => CASES.map(([a, b, x]) => `show(${a}, ${b}, ${x.toExponential()})${end}`).join("\n");
const c = (code: string) => `#include <math.h>
#include <stdint.h>
#include <stdio.h>
void show(volatile uint32_t a, volatile uint32_t b, volatile double x) { printf("%u %u %d\\n", ${code}); }
int main(void) { ${calls(";")} }`;

const LANGUAGES = [
  { name: "C", row: "C, C++", probe: ["cc", "--version"], file: "a.c", run: "cc -O2 a.c -lm && ./a.out", source: c },
  { name: "C++", row: "C, C++", probe: ["c++", "--version"], file: "a.cc", run: "c++ -O2 a.cc && ./a.out", source: c },
  {
    name: "Python",
    probe: ["python3", "--version"],
    file: "a.py",
    run: "python3 a.py",
    source: (code: string) => `def show(a, b, x): print(${code})\n${calls("")}`,
  },
  {
    name: "Rust",
    probe: ["rustc", "--version"],
    file: "a.rs",
    run: "rustc a.rs && ./a",
    source: (code: string) =>
      `fn show(a: u32, b: u32, x: f64) { println!("{} {} {}", ${code}); }\nfn main() { ${calls(";")} }`,
  },
  {
    name: "Go",
    probe: ["go", "version"],
    file: "a.go",
    run: "go run a.go",
    source: (code: string) =>
      `package main\nimport ("fmt"; "math")\nfunc show(a, b uint32, x float64) { fmt.Println(${code}) }\nfunc main() { ${calls("")} }`,
  },
  {
    name: "C#",
    probe: ["dotnet", "--version"],
    file: "Program.cs",
    run: "dotnet new console -o a >&2 && cp Program.cs a && dotnet run --project a --disable-build-servers",
    source: (code: string) =>
      `${calls(";")}\nvoid show(uint a, uint b, double x) => Console.WriteLine("{0} {1} {2}", ${code});`,
  },
];

for (const { name, row = name, probe, file, run, source } of LANGUAGES) {
  test.skipIf(process.platform === "win32" || !has(name, probe))(
    `the wraparound recipes in ${name} match JavaScript`,
    () => {
      const project = new Project({ [file]: source(recipes(row).join(", ")) });
      const { stdout, stderr } = spawnSync(run, { cwd: project.dir, shell: true, encoding: "utf8" });
      expect(stdout, stderr).toBe(
        CASES.map(([a, b, x]) => `${Math.imul(a, b) >>> 0} ${(a * b) >>> 0} ${x | 0}\n`).join(""),
      );
    },
  );
}
