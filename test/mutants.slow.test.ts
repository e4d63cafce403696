import { readdirSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Mutant } from "../src/model/mutant.js";
import { explained } from "./support/explained.js";
import { Project } from "./support/harness.js";
import { commit, git, lineOf, starter } from "./support/starter.js";
import { TRACED_STARTERS } from "./support/starters.js";
import { has } from "./support/toolchain.js";

const python = has("Python", ["python3", "--version"]);

function edit(project: Project, { file, line, column, from, to }: Omit<Mutant, "status">) {
  const lines = project.read(file).split("\n");
  const text = lines[line - 1] as string;
  expect(text.slice(column - 1, column - 1 + from.length)).toBe(from);
  project.write({
    [file]: lines.with(line - 1, text.slice(0, column - 1) + to + text.slice(column - 1 + from.length)).join("\n"),
  });
}

describe("each status is what `run` gives with that edit made by hand", () => {
  for (const { language, file, isInstalled } of TRACED_STARTERS.slice(0, 4))
    test.skipIf(!isInstalled)(language, async () => {
      const project = await starter(language);
      const sound = project.read(file);
      const { code, report } = await project.report("audit", "--mutants");
      const mutants = report.mutants ?? [];
      expect([code, project.read(file), [...new Set(mutants.map((one) => one.file))]]).toEqual([1, sound, [file]]);
      const [caught = [], survived = []] = ["caught", "survived"].map((status) =>
        mutants.filter((one) => one.status === status),
      );
      expect([caught.length > 15, survived.length > 1]).toEqual([true, true]);
      for (const mutant of [...survived.slice(0, 2), ...caught.slice(-2)]) {
        edit(project, mutant);
        expect((await project.harness("run")).code === 0, JSON.stringify(mutant)).toBe(mutant.status === "survived");
        project.write({ [file]: sound });
      }
    });
});

describe.skipIf(!python)("audit --mutants", () => {
  const SPARE = '        elif op == "spill":\n            self.state.water -= 2\n        else:\n';
  const withSpareOp = (project: Project) => project.replace("engine.py", "        else:\n", SPARE);

  test("tells what never ran from what moved no view, and catches a hang", async () => {
    const project = withSpareOp(await starter());
    project.replace(
      "engine.py",
      "        rain = self",
      "        left = 2\n        while left != 0:\n            left -= 1\n        rain = self",
    );
    const { report } = await project.report("audit", "--mutants", "--report", "r.html");
    const statusOf = (text: string, to: string) =>
      report.mutants?.find((one) => one.line === lineOf(project, "engine.py", text) && one.to === to)?.status;
    expect([statusOf("water -= 2", "3"), statusOf("left = 2", "3"), statusOf("left -= 1", "+=")]).toEqual([
      "not-run",
      "survived",
      "caught",
    ]);
    expect(project.read("r.html")).toContain("left = 3");
  });

  test("a suite that fails already catches nothing, and one that known.json excuses does not seem to", async () => {
    const project = (await starter()).replace("engine.py", "3 * litres", "4 * litres");
    expect(await project.harness("audit", "--mutants")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("with no edit"),
    });
    project.write({ "known.json": [{ engine: "python", scenario: "*", path: "/state/coins", why: "Not yet." }] });
    const { report } = await project.report("audit", "--mutants");
    expect(
      report.mutants?.find(({ from, line }) => from === "4" && line === lineOf(project, "engine.py", "4 * litres"))
        ?.status,
    ).toBe("survived");
  });

  test("shards add up to the whole, and one that is missing fails the merge", async () => {
    const project = await starter();
    const whole = await project.report("audit", "--mutants");
    for (const part of [1, 2])
      await project.harness("audit", "--mutants", "--shard", `${part}/2`, "--report", `${part}.json`);
    const merged = await project.report("report", "1.json", "2.json");
    expect([merged.code, merged.report.mutants]).toEqual([1, whole.report.mutants]);
    expect((await project.harness("report", "1.json")).code).not.toBe(0);
  });

  test("--changed is not misled by a line like a diff's header, nor by a file that no scenario loads", async () => {
    const project = await starter();
    commit(project, "Start");
    const changed = async (flag: string) => (await project.harness("audit", flag, "--changed", "HEAD")).code;
    project.replace("engine.py", "UINT32 = ", '"""\n++ plus\n"""\nUINT32 = ');
    project.replace("engine.py", "unknown op", "no such op");
    expect(await changed("--lines")).toBe(1);
    project.replace(
      "engine.py",
      '            raise ValueError(f"no such op',
      '            import spare\n            raise ValueError(f"unknown op',
    );
    commit(project, "Spare");
    project.write({ "spare.py": "LIMIT = 3\n" });
    expect([await changed("--lines"), await changed("--mutants")]).toEqual([1, 1]);
  });

  test("a source that is not UTF-8 is unchecked", async () => {
    const project = await starter();
    project.write({ "engine.py": Buffer.from(`# coding: latin-1\n# caf\xe9\n${project.read("engine.py")}`, "latin1") });
    const { code, report } = await project.report("audit", "--mutants");
    expect([code, report.notVerified]).toEqual([1, [expect.stringContaining("engine.py: not UTF-8")]]);
  });

  test("--changed looks only at changed lines, and fails one that never runs", async () => {
    const project = await starter();
    commit(project, "Start");
    project.replace("engine.py", "3 * litres", "litres * 3");
    const changed = (flag: string) => project.report("audit", flag, "--changed", "HEAD");
    expect([(await changed("--lines")).code, (await changed("--mutants")).code]).toEqual([0, 0]);
    withSpareOp(project);
    const [lines, mutants, line] = [
      await changed("--lines"),
      await changed("--mutants"),
      lineOf(project, "engine.py", "water -= 2"),
    ];
    expect([lines.code, lines.report.lines?.unrun[0]?.lines, mutants.code]).toEqual([1, [[line - 1, line]], 1]);
  });
});

describe.skipIf(!python)("fuzz --grow", () => {
  async function withLock() {
    const project = await starter();
    project.replace(
      "engine.py",
      "        else:\n",
      '        elif op == "unlock":\n            if args["code"] == 4711:\n                self.events.append("opened")\n        else:\n',
    );
    const schema = project.json("schema.json");
    schema.ops.unlock = {
      type: "object",
      properties: { code: { type: "integer", minimum: 0, maximum: 99999 } },
      required: ["code"],
    };
    return project.write({ "schema.json": schema });
  }
  const grow = (project: Project) => project.ok("fuzz", "--grow", "--seed", "1", "--runs", "80");
  const grown = (project: Project) =>
    readdirSync(project.path("scenarios/grown")).map((name) => project.read(`scenarios/grown/${name}`));

  test("opens a lock, gives one suite for one seed, and adds nothing twice", async () => {
    const [project, twin] = [await withLock(), await withLock()];
    await Promise.all([grow(project), grow(twin)]);
    const first = grown(project);
    expect([first.join(), first]).toEqual([expect.stringContaining('"code":4711'), grown(twin)]);
    await grow(project);
    expect(grown(project)).toEqual(first);
    await project.ok("update");
    await project.ok("run");
  });

  test("opens a lock deep in a start, and writes where --out says", async () => {
    const project = (await starter()).replace(
      "engine.py",
      "        self.state = State(rng=",
      '        if options["door"]["code"] == 4711:\n            options["seed"] += 1\n        self.state = State(rng=',
    );
    const schema = project.json("schema.json");
    const code = { type: "integer", minimum: 0, maximum: 99999 };
    schema.newGame.properties.door = { type: "object", properties: { code }, required: ["code"] };
    schema.newGame.required = ["seed", "door"];
    rmSync(project.path("scenarios"), { recursive: true });
    project.write({ "scenarios/idle.json": { start: { newGame: { seed: 1, door: { code: 0 } } }, commands: [] } });
    await project.write({ "schema.json": schema }).ok("fuzz", "--grow", "--seed", "1", "--runs", "400", "--out", "new");
    expect(
      readdirSync(project.path("new"))
        .map((name) => project.read(`new/${name}`))
        .join(),
    ).toMatch(/"code": ?4711/);
  });

  test("adds nothing to a library's suite that reaches all", async () => {
    const args = { items: { type: "integer", minimum: 0, maximum: 9 }, minItems: 1, maxItems: 1 };
    const project = new Project({
      "harness.json": { engines: { ref: { functions: { python: "lib.py" } } } },
      "lib.py": "def size(word):\n    if word:\n        return 'some'\n    return 'none'\n",
      "schema.json": { ops: { size: { properties: { args }, required: ["args"] } } },
      "scenarios/a.json": {
        start: { newGame: {} },
        checkpointEvery: "command",
        commands: [0, 1].map((n) => ({ op: "size", args: [n] })),
      },
    });
    expect((await project.report("fuzz", "--grow", "--seed", "1", "--runs", "20")).report.grown).toEqual([]);
  });

  test("a crash is still a find", async () => {
    const project = (await withLock()).replace("engine.py", 'self.events.append("opened")', "raise SystemExit(3)");
    const { code, findings } = await project.report("fuzz", "--grow", "--seed", "1", "--runs", "80");
    expect([code, findings[0]?.kind]).toEqual([1, "crash"]);
  });
});

describe.skipIf(!python)("explain --fix", () => {
  async function fixOf(sound: string, faulty: string) {
    const project = await starter();
    project.write({ "port.py": project.read("engine.py") }).replace("port.py", sound, faulty);
    const text = project.read("port.py");
    const { code, root, stdout } = await explained(project, "--fix", "--engine", "python3 port.py");
    expect([code, project.read("port.py")]).toEqual([1, text]);
    return { project, root, stdout };
  }

  test("prints the edit that undoes a slip, and writes nothing", async () => {
    const { project, stdout } = await fixOf("1 + int(self", "1 + round(self");
    const patch = /^ {4}--- .*\n( {4}.*\n)+/m.exec(stdout)?.[0].replace(/^ {4}/gm, "");
    git(project.write({ "fix.patch": patch }), "apply", "fix.patch");
    await project.ok("run", "--engine", "python3 port.py");
  });

  test("prints no edit that only fits the scenarios", async () => {
    // Sales of 2 and 5 litres would agree with `litres > 5`, which a larger sale shows to be wrong.
    const { root } = await fixOf("3 * litres", "3 * litres + (litres > 4)");
    expect([root?.fix, root?.lacked?.at(-1)?.why]).toEqual([
      undefined,
      expect.stringContaining("none makes all agree"),
    ]);
  });
});
