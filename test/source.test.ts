import { expect, test } from "vitest";
import { instrument, type Site } from "../src/source/instrument.js";
import { go } from "../src/source/languages/go.js";
import { linesOf, reader } from "./support/sources.js";

/** The function of the line that has `HERE`. */
const functionAt = (path: string, text: string) =>
  linesOf(text, path).find((line) => line.text.includes("HERE"))?.header?.defines;

test.for([
  ["a.js", "const all = `saves/*`;\nfunction step() {\n  HERE();\n}"],
  [
    "a.ts",
    "type Visit = (a: number) => void;\nconst step = (a: number): void => {\n  each(a, function (b) {\n HERE(b); });\n};",
  ],
  ["a.tsx", "class A {\n  step = () => <b>\n{HERE}</b>;\n}"],
  ["a.py", "class A:\n    @cached\n    def step(\n        self,\n    ):\n        'def other():'\n        HERE()"],
  ["a.c", "static int *step(int a)\n{\n#ifdef FAST\n  a++;\n#endif\n  HERE(a);\n}"],
  ["a.cpp", "bool World::step(int x, int y) {\n  if (x<w && y>h) {\n    HERE();\n  }\n}"],
  ["a.go", "package a\nfunc (q *Queue) step() {\nouter:\n\tfor {\n\t\tsort(a, func(i int) bool {\n HERE() })\n\t}\n}"],
  ["a.rs", "fn step<T>(a: T)\nwhere\n    T: Copy,\n{\n    HERE(a);\n}"],
  ["a.lua", "M.step = function(a)\n  HERE(a)\nend"],
  ["A.java", "class A {\n  @Override public void step() {\n    HERE();\n  }\n}"],
  ["A.cs", "class A {\n  (int, int) step(int a)\n  {\n    return HERE(a);\n  }\n}"],
] as const)("in %s, a line is found in its function", ([path, text]) => expect(functionAt(path, text)).toBe("step"));

test("GDScript has lines, and no function names", () => {
  expect(linesOf("func step():\n\n\tHERE()", "a.gd").map(({ number, header }) => [number, header])).toEqual([
    [1, undefined],
    [3, undefined],
  ]);
});

test.for([
  ["a.js", "units[i].rent += f(x);"],
  ["a.js", "for (const rent of rents) {}"],
  ["a.js", "town.rent.push(x);"],
  ["a.py", 'town["rent"][i] = x'],
  ["a.go", "package a\nfunc f() { town.Rent[i]++ }"],
  ["a.rs", "fn f() { let Some(rent) = due else { return; }; }"],
  ["a.c", "void f() { town->rent[i] = x; }"],
  ["a.cpp", "void f() { town.rent[i] = x; }"],
  ["A.java", "class A { static final int rent = 3; }"],
  ["A.cs", "class A { void F() { town.Rent.Add(x); } }"],
  ["a.lua", "town.rent[i] = x"],
] as const)("in %s, `%s` sets one name", ([path, text]) =>
  expect(linesOf(text, path).flatMap((line) => [...line.sets])).toEqual(["rent"]),
);

function tracedGo(body: string) {
  const [text, sites] = [`package a\nfunc step(g *Game) {\n${body}\n}`, [] as Site[]];
  const job = { path: "a.go", sites, isLeftOut: () => false };
  return { sites, ...reader.read(go, text, (syntax) => instrument(syntax, go, text, job)) };
}

test("a trace keeps a label on its loop", () => {
  const { text } = tracedGo("outer:\nfor _, unit := range g.units {\nif unit.hp < 0 { continue outer }\n}");
  expect(text).toMatch(/g\.units.*outer:\nfor /);
});

test("a condition has the source of what its `if` declares", () => {
  const { sites } = tracedGo('if mode := os.Getenv("MODE"); mode != "" {\ng.hard = true\n}');
  expect(sites.find(({ kind }) => kind === "test")?.noise).toBe("environment");
});
