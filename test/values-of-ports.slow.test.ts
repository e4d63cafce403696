import { describe, expect, test } from "vitest";
import { explained, PAIR } from "./support/explained.js";
import { Project } from "./support/harness.js";
import { lineOf, starter } from "./support/starter.js";
import { TRACED_STARTERS } from "./support/starters.js";
import { afterStep, engine, inViews, suite, tick } from "./support/suites.js";
import { has } from "./support/toolchain.js";
import { towerSuite } from "./support/tower.js";

const python = has("Python", ["python3", "--version"]);

describe.skipIf(!python)("a port in each language, against the Python starter", () => {
  for (const { language, file, isInstalled } of TRACED_STARTERS.filter((one) => one.language !== "c"))
    test.skipIf(!isInstalled)(language, async () => {
      const [project, original] = [await starter(language), await starter()];
      const sound = project.read(file);
      const faulty = sound.replace(/(coins \+= .*)3(.* \*.*litres)/i, "$14$2");
      const reference = ["--engine", `python3 "${original.path("engine.py")}"`];
      project.write({ [file]: faulty });
      const { root } = await explained(project, ...reference, "--engine", language);
      const line = faulty.split("\n").findIndex((text, i) => text !== sound.split("\n")[i]) + 1;
      expect([root?.value, root?.untraced], JSON.stringify(root?.lacked)).toMatchObject([
        { expected: 6, actual: 8, actualAt: expect.arrayContaining([`${file}:${line}`]) },
        undefined,
      ]);
      expect(root?.suspects?.[0]).toMatchObject({
        file,
        line,
        beside: { line: lineOf(original, "engine.py", "3 * litres"), function: "command" },
      });
      expect(project.read(file)).toBe(faulty);
    });
});

// The C starter sells in a function of its own, and nothing pairs that with the Python one's at its first call.
test.skipIf(!has("GCC", ["gcc", "--version"]) || !has("CMake", ["cmake", "--version"]))("C is traced", async () => {
  const { stdout } = await (await starter("c")).ok("show", "starter", "--command", "2", "--in", "sell");
  expect(stdout).toContain("barrel->state.coins = 6");
});

describe.skipIf(!python)("the tower's Python port", () => {
  const withFault = () => towerSuite().replace("adapters/tower/python/lifts.py", "riders < SEATS", "riders <= SEATS");

  test("a suspect has the original's line beside it", async () => {
    const { root, stdout } = await explained(withFault(), "--engine", "python");
    const suspect = root?.suspects?.slice(0, 3).find(({ text }) => text.includes("riders <= SEATS"));
    expect(suspect?.beside?.expectedLines?.join()).toMatch(/riders < SEATS/);
    expect(stdout).toMatch(/next: harness show .* --in \w+/);
  });
});

describe("two copies of one source", () => {
  const rules = (price: number, tax = 1) => `const PRICE = ${price};
function charge(amount) {
  const due = amount * PRICE;
  return due;
}
function levy(amount) {
  const owed = amount * ${tax} + 100;
  return owed;
}`;
  const source = (price: number, tax?: number) =>
    engine(
      "command(p) { game.state.total += p.op === 'buy' ? charge(p.args.n) : levy(p.args.n); return { ok: true }; }",
      rules(price, tax),
    );
  const inFolders = (port: string, scenarios: Record<string, unknown[]>) =>
    suite({
      scenarios,
      config: {
        engines: {
          ref: { command: "node old/game.mjs", coverage: { tool: "node", root: "old" } },
          port: { command: "node new/game.mjs", coverage: { tool: "node", root: "new" } },
        },
      },
      files: { "old/game.mjs": source(3), "new/game.mjs": port },
    });

  test("an edited line comes first, though it has no value of its own or ran only at import", async () => {
    const pair = (prelude: string, sound: string, faulty: string) => {
      const text = engine(afterStep("s.total += next();"), prelude);
      return suite({
        scenarios: { a: [tick(3)] },
        files: { "a/game.mjs": text, "b/game.mjs": text.replace(sound, faulty) },
        config: { engines: { ref: "node a/game.mjs", port: "node b/game.mjs" } },
      });
    };
    const queued =
      "const queue = [];\nfunction next() {\n  Array.prototype.push.call(queue, 5);\n  const item = queue.pop();\n  return item;\n}";
    const listed =
      "function read() {\n  const names = [3, 1, 2].sort();\n  return new WeakMap([[read, names]]);\n}\nconst all = read();\nfunction next() {\n  const item = all.get(read)[0];\n  return item;\n}";
    const firsts = [];
    for (const project of [pair(queued, "queue, 5", "queue, 6"), pair(listed, ".sort()", "")])
      firsts.push((await explained(project, ...PAIR)).root?.suspects?.[0]?.text);
    expect(firsts).toEqual(["Array.prototype.push.call(queue, 6);", "const names = [3, 1, 2];"]);
  });

  test("code that runs at import counts", async () => {
    const { root } = await explained(inFolders(source(4), { a: [{ op: "buy", n: 5 }] }), ...PAIR);
    expect([root?.value, root?.suspects?.[0]?.text]).toMatchObject([
      { name: "PRICE", expected: 3, actual: 4 },
      "const PRICE = 4;",
    ]);
  });

  test("show --in gives a function's calls from the first that differs, and knows no other", async () => {
    const project = inFolders(source(3, 2), { a: [{ op: "tax", n: 5 }] });
    const show = (name: string) => project.harness("show", "a", ...PAIR, "--command", "0", "--in", name);
    expect((await show("levy")).stdout).toMatch(/The first that differs is call 1[\s\S]*owed = 105 .*owed = 110/);
    expect(await show("levvy")).toMatchObject({ code: 2, stderr: expect.stringContaining('"levy"') });
  });
});

describe.skipIf(!python)("a library with one output", () => {
  const ORIGINAL = `def shorten(text):
    kept = text[:5]
    return kept


def widen(text):
    padded = text.rjust(9, "#")
    return padded


def fit(text):
    if len(text) > 6:
        return shorten(text)
    return widen(text)
`;
  const port = (keep: number, width: number) => `function shorten(text) {
  const kept = text.slice(0, ${keep});
  return kept;
}
function widen(text) {
  const padded = text.padStart(${width}, "#");
  return padded;
}
exports.fit = function fit(text) {
  if (text.length > 6) return shorten(text);
  return widen(text);
};
`;
  const library = (text: string) =>
    new Project({
      "harness.json": {
        engines: { ref: { functions: { python: "fit.py" } }, port: { functions: { node: "./fit.cjs" } } },
      },
      "fit.py": ORIGINAL,
      "fit.cjs": text,
      "scenarios/a.json": {
        start: { newGame: {} },
        checkpointEvery: "command",
        outcomes: "locked",
        commands: ["porcupine", "owl", "armadillo", "newt"].map((word) => ({ op: "fit", args: [word] })),
      },
    });

  test("diff hides no call's own difference, and claims no common cause", async () => {
    const { stdout, report } = await library(port(4, 8)).report("diff", ...PAIR);
    expect(report.faults).toHaveLength(1);
    for (const text of ["not proved to share the cause", '"porc"', '"#####owl"', '"arma"', '"####newt"'])
      expect(stdout).toContain(text);
  });

  test("--fix mends each of two faults of one scenario, and --fault picks one", async () => {
    const fixes = async (...flags: string[]) =>
      (await explained(library(port(4, 8)), ...PAIR, "--fix", ...flags)).report.findings.flatMap(
        ({ fix }) => fix ?? [],
      );
    expect([await fixes(), await fixes("--fault", "2")]).toMatchObject([[{ to: "5" }, { to: "9" }], [{ to: "9" }]]);
  });

  test("what cannot be seen in a value is escaped, and a line with no partner has only one near it", async () => {
    const text = port(5, 9).replace(
      "const kept = text.slice(0, 5);",
      'const mark = "\\ufeff";\n  const kept = mark + text.slice(0, 5);',
    );
    const { stdout, root } = await explained(library(text), ...PAIR);
    expect(stdout).toContain('kept is "porcu" there, and "\\ufeffporcu" here');
    const nearness = Object.fromEntries((root?.suspects ?? []).map(({ line, beside }) => [line, beside?.isNear]));
    expect([nearness[2], nearness[3]]).toEqual([true, undefined]);
  });

  test("with no schema, --fix prints no edit that only fits the scenario", async () => {
    // `size >= 9` would agree on these four words, and not on one of eight letters.
    const project = library(port(5, 9).replace("text.length > 6", "text.length > 9"));
    const { root } = await explained(project, ...PAIR, "--fix");
    expect([root?.fix, root?.lacked?.at(-1)?.why]).toEqual([
      undefined,
      expect.stringContaining("none makes all agree"),
    ]);
  });

  test("a function that is not ported fails its own calls, and no others", async () => {
    const project = library(port(5, 8));
    const scenario = project.json("scenarios/a.json");
    scenario.commands.splice(1, 0, { op: "widen", args: ["ox"] });
    const { code, stdout, findings } = await project.write({ "scenarios/a.json": scenario }).report("diff", ...PAIR);
    expect([code, findings.map(({ kind, command }) => `${kind} ${command}`).sort()]).toEqual([
      1,
      ["protocol 1", "view 2", "view 4"],
    ]);
    for (const line of ["widen: 0 of 1 call agree", "fit: 2 of 4 calls agree"]) expect(stdout).toContain(line);
    expect(findings.find(({ kind }) => kind === "protocol")?.message).toContain("widen");
  });

  test("the entry that a function which is not ported asks for excuses it, and errors on both sides never agree", async () => {
    const project = library(port(5, 9));
    const withCalls = (...ops: string[]) =>
      project.write({
        "scenarios/a.json": { ...project.json("scenarios/a.json"), commands: ops.map((op) => ({ op, args: ["ox"] })) },
      });
    await withCalls("widen", "fit")
      .write({ "known.json": [{ engine: "port", scenario: "a", kind: "protocol", why: "later" }] })
      .ok("diff", ...PAIR);
    const { code, stdout } = await withCalls(...Array(210).fill("nope"), "gone").report("diff", ...PAIR);
    expect([code, stdout]).toEqual([1, expect.stringContaining("gone: 0 of 1 call agree")]);
  });

  test("what a call threw is its own, though it needs an earlier call", async () => {
    const text = port(5, 9).replace(
      "  if (text.length",
      '  globalThis.calls = (globalThis.calls ?? 0) + 1;\n  if (text === "owl") throw new Error("call " + calls);\n  if (text.length',
    );
    expect((await library(text).report("diff", ...PAIR)).stdout).toContain("Error: call 2");
  });

  test("a call that should have thrown does not count as one that agrees", async () => {
    const project = library(port(5, 9));
    const commands = [
      { op: "fit", args: ["owl"] },
      { op: "fit", args: [["owl"]], reason: "threw" },
    ];
    project.replace("fit.cjs", "if (text.length", "text = String(text);\n  if (text.length");
    project.write({ "scenarios/a.json": { ...project.json("scenarios/a.json"), commands } });
    expect((await project.report("diff", ...PAIR)).stdout).toContain("fit: 1 of 2 calls agree");
  });

  test("a condition that holds or fails alike is no difference, whatever its value", async () => {
    const project = library(
      port(4, 9).replace("const kept", 'if (text.replace(/./g, "") !== "") return "";\n  const kept'),
    );
    project.replace("fit.py", "    kept =", '    if text[:0]:\n        return ""\n    kept =');
    expect((await explained(project, ...PAIR)).root?.value?.name).toBe("kept");
  });

  test("an error is led to the line where it arose, and what the step had left to do is no difference", async () => {
    const { root, stdout } = await explained(
      library(port(5, 9).replace("text.slice(0, 5)", "text.cut(0, 5)")),
      ...PAIR,
    );
    expect(stdout).toContain("text.cut is not a function");
    expect([root?.suspects?.[0]?.line, root?.value?.actualAt[0] ?? "fit.cjs:2"]).toEqual([2, "fit.cjs:2"]);
  });

  test("a closure's result is not told as that of the function around it", async () => {
    const text = port(5, 9).replace(
      "const kept = text.slice(0, 5);\n  return kept;",
      "return [...text].filter((_, i) => i < 4).join('');",
    );
    const { root } = await explained(library(text), ...PAIR);
    expect(root?.value).toMatchObject({ name: "the result of shorten", expected: "porcu", actual: "porc" });
  });

  test("an item that is added to is traced by its new value", async () => {
    const project = library(port(5, 9)).replace(
      "fit.py",
      "    kept =",
      '    seen = {"n": [40]}\n    seen["n"][0] += 2\n    kept =',
    );
    const { stdout } = await project.ok("show", "a", "--engine", "ref", "--command", "0", "--in", "shorten");
    expect(stdout).toContain('seen["n"][0] = 42');
  });

  test.each([
    [port(4, 8), ["shorten", "widen"]],
    [port(4, 9), ["shorten"]],
  ])("explain tells as many faults as there are places", async (text, functions) => {
    const { report } = await explained(library(text), ...PAIR);
    const leads = report.faults?.map(({ findings: [lead = 0] }) => report.findings[lead]);
    expect(leads?.map((lead) => lead?.suspects?.[0]?.function).sort()).toEqual(functions);
  });
});

test("looking at a value runs none of the game's code, and moves no iterator", async () => {
  const prelude = `let looks = 0;
function* counting() { for (let i = 0; ; i++) yield i; }
const numbers = counting();
const watched = { get size() { return ++looks; }, toString() { return String(++looks); }, toJSON: () => ++looks };
const trapped = new Proxy({}, { ownKeys() { looks++; return []; }, get() { looks++; } });
function take(source, one, other) { const held = [source, one, other].filter(item => item !== null); return source.next().value + held.length; }`;
  const step = (more: string) => afterStep(`s.total += take(numbers, watched, trapped) + looks; ${more}`);
  const files = {
    "ref.mjs": engine(step(""), prelude),
    "port.mjs": engine(step("if (s.ticks === 5) s.total += 1000;"), prelude),
  };
  const { root } = await explained(suite({ scenarios: { a: [tick(9)] }, files }), ...PAIR);
  expect([root?.tick, root?.lacked?.filter(({ why }) => why.includes("differently"))]).toEqual([
    5,
    expect.toBeOneOf([[], undefined]),
  ]);
  expect(root?.suspects?.[0]?.text).toContain("1000");
});

test("a string has a mark where it differs, a bare number its cause, and a changed array no absent item", async () => {
  const views = (text: string, number: number, list: number[]) =>
    inViews(`v.text = "${text}"; v.number = ${number}; v.list = [${list}]`);
  const project = suite({
    scenarios: { a: [] },
    ref: views("a lamp is here", 0.1, [1, 2, 3, 4, 5]),
    port: views("a lump is here", Math.fround(0.1), [0, 1, 2, 3, 4]),
  });
  const { stdout, findings } = await project.report("diff", ...PAIR);
  expect(stdout).toContain('actual   "a lump is here"\n                   ^');
  expect(stdout).not.toContain("absent");
  expect(findings.find(({ channel }) => channel === "number")?.cause?.id).toBe("float32");
});

test.skipIf(!python)("a hot loop leaves room for the value after it", async () => {
  const project = new Project({
    "harness.json": {
      engines: { ref: { functions: { python: "sums.py" } }, port: { functions: { node: "./sums.cjs" } } },
    },
    "sums.py":
      "def total(n):\n    s = 0\n    for i in range(n):\n        s = (s * 31 + i) % 1000003\n    extra = 17 if n > 9 else 0\n    return s + extra\n",
    "sums.cjs":
      "exports.total = function total(n) {\n  let s = 0;\n  for (let i = 0; i < n; i++) {\n    s = (s * 31 + i) % 1000003;\n  }\n  const extra = n > 9 ? 18 : 0;\n  return s + extra;\n};",
    "scenarios/a.json": {
      start: { newGame: {} },
      checkpointEvery: "command",
      commands: [{ op: "total", args: [2_100_000] }],
    },
  });
  expect((await explained(project, ...PAIR)).root?.value).toMatchObject({ name: "extra", expected: 17, actual: 18 });
});
