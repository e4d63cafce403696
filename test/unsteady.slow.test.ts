import { describe, expect, test } from "vitest";
import { explained } from "./support/explained.js";
import { lineOf, starter } from "./support/starter.js";
import { TRACED_STARTERS } from "./support/starters.js";
import { has } from "./support/toolchain.js";

const python = has("Python", ["python3", "--version"]);

/** A starter with some texts replaced, and the first law that `explain --selftest` finds broken. */
async function brokenBy(language: string, ...edits: [sound: string, faulty: string][]) {
  const [project, file] = [
    await starter(language),
    TRACED_STARTERS.find((one) => one.language === language)?.file ?? "",
  ];
  for (const [sound, faulty] of edits) project.replace(file, sound, faulty);
  const { code, report, stdout } = await explained(project, "--selftest");
  const [law] = report.findings;
  expect(code, stdout).toBe(1);
  return { project, law, stdout, at: (text: string) => lineOf(project, file, text) };
}

describe("a source of noise is named, and confirmed by pinning it", () => {
  const CASES: [language: string, source: string, noisy: string, ...edits: [string, string][]][] = [
    ["typescript", "random", "Math.random()", ["rain * dt;", "rain * dt * Math.random();"]],
    ["typescript", "clock", "performance.now()", ["rain * dt;", "rain * dt + performance.now();"]],
    [
      "python",
      "hash-order",
      "for name in",
      ["rain * dt\n", 'rain * dt\n        for name in set("abcdefghijkl"):\n            self.events.append(name)\n'],
    ],
    [
      "go",
      "clock",
      "time.Now()",
      ['"log"', '"log"\n\t"time"'],
      ["float64(rain * dt)", "float64(rain*dt) + float64(time.Now().UnixNano()%1000)"],
    ],
    [
      "rust",
      "clock",
      "SystemTime::now()",
      [
        "self.state.water += rain * dt;",
        "let now = std::time::SystemTime::now().duration_since(std::time::UNIX_EPOCH).unwrap().subsec_nanos();\n        self.state.water += rain * dt + f64::from(now);",
      ],
    ],
  ];
  for (const [language, source, noisy, ...edits] of CASES)
    test.skipIf(!TRACED_STARTERS.find((one) => one.language === language)?.isInstalled)(
      `${source} in ${language}`,
      async () => {
        const { law, at, stdout } = await brokenBy(language, ...edits);
        expect(law, stdout).toMatchObject({ check: "repeatable", value: { source, pinned: [source] } });
        expect(law?.suspects?.[0]?.line).toBe(at(noisy));
        expect(stdout).toContain("pinned, the plays agree");
      },
    );
});

describe.skipIf(!python)("in Python", () => {
  const NOW: [string, string] = ["import json", "import json\nimport random\nimport time"];

  test("a clock that is read and not used is not blamed", async () => {
    const { law, at } = await brokenBy("python", NOW, [
      "self.state.water += rain * dt",
      "self.began = time.time()\n        self.state.water += rain * dt * random.random()",
    ]);
    expect([law?.value?.source, law?.suspects?.[0]?.line]).toEqual(["random", at("random.random()")]);
  });

  test("a leak names what outlived the game, and the line that wrote it", async () => {
    const { law, at } = await brokenBy(
      "python",
      ['    version = "0.1.0"', '    version = "0.1.0"\n    sales = 0'],
      ["self.state.coins += 3 * litres", "self.state.coins += 3 * litres + self.sales\n            self.sales += 1"],
    );
    expect([law?.check, law?.value?.state, law?.suspects?.[0]?.line]).toEqual([
      "new-game",
      "sales",
      at("self.sales += 1"),
    ]);
  });

  test("a bad save names the state that was lost, and the line that next read it", async () => {
    const { law, at } = await brokenBy(
      "python",
      ["self.events: list[str] = []", "self.events: list[str] = []\n        self.wear = 0"],
      ["self.state.water += rain * dt", "self.state.water += rain * dt + self.wear\n        self.wear += 1"],
      ["self.state, self.events = state, []", "self.state, self.events, self.wear = state, [], 0"],
    );
    expect([law?.check, law?.value?.state]).toEqual(["save-continue", "wear"]);
    expect(law?.suspects?.map(({ line }) => line)).toContain(at("rain * dt + self.wear"));
  });

  test("only `rewind` sees what a load leaves of the later game, and known.json excuses that check alone", async () => {
    const { law, project } = await brokenBy(
      "python",
      ["self.events: list[str] = []", "self.events: list[str] = []\n        self.seen: set[int] = set()"],
      [
        "self.state.water += rain * dt",
        "self.state.water += rain * dt + (self.state.rng in self.seen)\n        self.seen.add(self.state.rng)",
      ],
      [
        "self.state, self.events = state, []",
        'self.state, self.events = state, []\n        self.seen = getattr(self, "seen", set())',
      ],
    );
    expect([law?.check, law?.value?.state]).toEqual(["rewind", "seen"]);
    const withKnown = async (check: string) => {
      const entry = { engine: "python", scenario: "*", kind: "selftest", check, why: "Not yet." };
      return (await project.write({ "known.json": [entry] }).harness("selftest")).code;
    };
    expect([await withKnown("rewind"), await withKnown("save-continue")]).toEqual([0, 1]);
  });

  test("a game that reads what an earlier process wrote is caught", async () => {
    const { law, stdout } = await brokenBy(
      "python",
      ["import json", "import json\nimport os"],
      [
        "self.events: list[str] = []",
        'self.events: list[str] = []\n        self.state.coins = int(os.path.exists("played.txt"))\n        open("played.txt", "w").close()',
      ],
    );
    expect([law?.kind, stdout]).toEqual(["selftest", expect.stringContaining("played.txt")]);
  });

  test("a hang gets its line", async () => {
    const project = await starter();
    project.replace(
      "engine.py",
      "pips = 1 +",
      "while self.state.coins > 0:\n                self.state.coins += 1\n            pips = 1 +",
    );
    const { root } = await explained(project, "--timeout", "2");
    expect([root?.kind, root?.suspects?.[0]?.function]).toEqual(["timeout", "command"]);
  });
});
