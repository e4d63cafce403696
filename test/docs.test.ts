import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, Project, ROOT } from "./support/harness.js";
import { GIT_ENV } from "./support/starter.js";
import { has } from "./support/toolchain.js";
import { towerSuite } from "./support/tower.js";

const read = (page: string) => readFileSync(join(ROOT, page), "utf8");
const blocks = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map((match) => match[1] as string);
const below = (folder: string) => readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}`);

const MANUAL = below("docs").filter((name) => name.endsWith(".md"));
const EXAMPLES = below("examples").map((folder) => `${folder}/README.md`);
const PAGES = ["README.md", "CHANGELOG.md", "spec.md", ...MANUAL, ...EXAMPLES];
const python = has("Python", ["python3", "--version"]);

describe.skipIf(!python || process.platform === "win32")("the commands run as they stand", () => {
  // Those that wait for a person are run by guarding.slow.test.ts and debug.slow.test.ts.
  // kits.test.ts runs those of kits.md and godot.md in every language, and package.test.ts those that install.
  const isRun = (line: string) =>
    /^(harness|cd|sed|git|mv|printf|python3) /.test(line) &&
    !/--watch|--under|--wait/.test(line) &&
    !line.includes("engine-harness");
  const commandsOf = (page: string) => blocks(page, "sh").flatMap((block) => block.split("\n").filter(isRun));
  const pages = ["README.md", ...MANUAL].filter((page) => !/kits|godot/.test(page) && commandsOf(page).length > 0);

  test.each(pages)("%s", (page) => {
    const project = towerSuite().write({ "bin/harness": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
    chmodSync(project.path("bin/harness"), 0o755);
    const env = {
      ...process.env,
      ...GIT_ENV,
      HARNESS_CACHE: project.path("cache"),
      PATH: project.path("bin") + delimiter + process.env.PATH,
    };
    let [cwd, printed] = [project.dir, ""];
    for (const line of commandsOf(page)) {
      const { status, stdout, stderr } = spawnSync(line, { cwd, env, shell: true, encoding: "utf8" });
      expect(status, `${line}\n${stdout}${stderr}`).toBe(Number(/# exits (\d)/.exec(line)?.[1] ?? 0));
      if (line.startsWith("cd ")) cwd = join(cwd, line.slice(3));
      printed += stdout;
    }
    const quoted = /first-port|guarding|logs/.test(page) ? blocks(page, "text") : [];
    for (const line of quoted.join("").split("\n")) for (const part of line.split("…")) expect(printed).toContain(part);
  });
});

test.skipIf(!python)("the engine that opens spec.md passes the self-test, and a lock", async () => {
  const commands = [
    { op: "spend", amount: 30 },
    { op: "spend", amount: 99, reason: "Not enough money." },
    { op: "tick", dt: 1, times: 9 },
  ];
  const project = new Project({ "engine.py": blocks("spec.md", "python")[0] });
  await project.ok("selftest", "--engine", "python3 engine.py");
  project.write({ "scenarios/a.json": { start: { newGame: { seed: 1 } }, commands } });
  for (const command of ["selftest", "update", "run"]) await project.ok(command, "--engine", "python3 engine.py");
});

test.skipIf(!python)("the manual's five lines write a log that imports", async () => {
  const game = `import sys; sys.dont_write_bytecode = True
from engine import Barrel
from dataclasses import asdict
${blocks("docs/recording.md", "python")[0]}
game = Barrel(); game.new_game({"seed": 1}); record("newGame", {"options": {"seed": 1}})
for _ in range(5): game.tick(1, None); record("tick", {"dt": 1})
record("checkpoint", {}, {"views": {"state": asdict(game.state)}})`;
  const project = new Project({ "game.py": game });
  await project.ok("init", ".", "--lang", "python");
  spawnSync("python3", ["game.py"], { cwd: project.dir });
  expect((await project.ok("import", "play.jsonl", "--id", "played")).stdout).toContain("2 of 2 checkpoints agree");
});

test("the manual's scenario plays on the tower", async () => {
  const project = towerSuite().write({ "scenarios/office.json": blocks("docs/scenarios.md", "json")[0] });
  await project.ok("update", "office");
});

test("the manual's suite files are valid", async () => {
  const [config, lock, schema, rules] = blocks("docs/suites.md", "json");
  const files = { "harness.json": config, "expected/old.json": lock, "schema.json": schema, "rules.json": rules };
  const scenario = { rules: ["credit"], start: { newGame: { seed: 1 } }, commands: [{ op: "sell", litres: 1 }] };
  const project = new Project({
    ...files,
    "known.json": blocks("docs/comparing.md", "json")[0],
    "scenarios/a.json": scenario,
  });
  const { findings } = await project.report("validate");
  expect(findings.map(({ scenario, kind }) => `${scenario} ${kind}`)).toEqual(["a lock", "old lock"]);
});

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const anchor = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .trim()
      .replaceAll(" ", "-");
  const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, "");
  for (const [, path, fragment] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    expect(existsSync(join(ROOT, target)), target).toBe(true);
    if (fragment)
      expect(
        read(target)
          .match(/^#+ .*/gm)
          ?.map(anchor),
        target,
      ).toContain(fragment);
  }
});
