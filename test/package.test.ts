import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import spawn from "cross-spawn";
import { beforeAll, describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const ENGINE = `import { serve } from "engine-harness/kit";
import { digest } from "engine-harness/canonical";
let n = 0;
await serve({ name: "e", version: "1", newGame() { n = 0; }, command() {}, tick() { n++; }, checkpoint: () => ({ views: { state: digest(n) } }) });
`;
const TYPED = `import { type Report, run } from "engine-harness";
import { digest } from "engine-harness/canonical";
import type { Engine } from "engine-harness/kit";
export const report: Report = await run({ engine: digest(1) });
export type Name = Engine["name"];
// @ts-expect-error
await run({ jobs: "many" });
`;

function succeed(cwd: string, program: string, ...args: string[]) {
  // The variables of the npm that runs the tests would point a nested one at this repository.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|npm_config_(local_)?prefix)/.test(name)),
  );
  const { status, stdout, stderr } = spawn.sync(program, args, { cwd, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

describe.skipIf(!has("a git checkout", ["git", "-C", ROOT, "rev-parse"]))("installed elsewhere", () => {
  // A copy, since packing rebuilds dist/ while other tests run from it.
  const source = new Project();

  beforeAll(() => {
    const listed = spawnSync("git", ["ls-files", "-zco", "--exclude-standard"], { cwd: ROOT, encoding: "utf8" }).stdout;
    source.copy(...listed.split("\0").filter((name) => name && existsSync(join(ROOT, name))));
    const git = (...args: string[]) =>
      succeed(
        source.dir,
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
        ...args,
      );
    git("init");
    git("add", "--all");
    git("commit", "--message", "Copy");
  });

  const tarball = () => {
    succeed(source.dir, "npm", "ci", "--prefer-offline");
    return source.path(succeed(source.dir, "npm", "pack", "--silent").trim());
  };

  test.each([
    ["a tarball, without node-pty", () => [tarball(), "--omit=optional"]],
    ["a git URL", () => [`git+${pathToFileURL(source.dir)}`, "--allow-git=root"]],
  ])("from %s, it runs a user's suite", (_, what) => {
    const user = new Project({
      "package.json": { private: true, type: "module" },
      "engine.js": ENGINE,
      "typed.ts": TYPED,
      "conformance/scenarios/a.json": { start: { newGame: {} }, commands: [{ op: "tick", dt: 1 }] },
    });
    succeed(user.dir, "npm", "install", "--prefer-offline", ...what());
    const harness = (...args: string[]) => succeed(user.dir, "npx", "--no-install", "harness", ...args);
    harness("update", "--engine", "node engine.js");
    expect(harness("run", "--engine", "node engine.js")).toContain("2 of 2 checkpoints agree");
    harness("init", "starter", "--lang", "rust");
    expect(
      ["kit.rs", ".gitignore", "expected/starter.views.br"].map((name) => existsSync(user.path(`starter/${name}`))),
    ).not.toContain(false);
    succeed(
      user.dir,
      process.execPath,
      join(ROOT, "node_modules/typescript/bin/tsc"),
      "--noEmit",
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2023",
      "typed.ts",
    );
  });
});
