// Runs the code of docs/porting.md. To add a recipe, add its case to test/porting/LANGUAGE.ts.
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { c, cpp } from "./porting/cpp.js";
import { csharp } from "./porting/csharp.js";
import { go } from "./porting/go.js";
import { java } from "./porting/java.js";
import { javascript } from "./porting/javascript.js";
import { casesOf, type Language, sourceOf, withoutCase } from "./porting/language.js";
import { luas } from "./porting/lua.js";
import { NAMES_ONLY, PAGE, SECTIONS, SNIPPETS } from "./porting/page.js";
import { python } from "./porting/python.js";
import { rust } from "./porting/rust.js";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const LANGUAGES = [javascript, rust, python, go, c, cpp, csharp, java, ...luas];

/** What each call of the program showed. */
function run(language: Language): unknown[][] {
  const project = new Project();
  if (language.kit)
    cpSync(join(ROOT, "adapters/kits", language.kit), project.dir, {
      recursive: true,
      filter: (path) => !path.endsWith("functions"),
    });
  project.write({ [language.file]: sourceOf(language) });
  const { status, stdout, stderr } = spawnSync(language.run, { cwd: project.dir, shell: true, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  // As in a view, -0 is 0.
  const parse = (line: string) => JSON.parse(line, (_, value) => (value === 0 ? 0 : value));
  const [, ...calls] = stdout.split("#\n");
  return calls.map((lines) => lines.split("\n").filter(Boolean).map(parse));
}

test("all code on the page belongs to a language that is run", () => {
  const known = LANGUAGES.flatMap(({ owners }) => owners);
  expect(SNIPPETS.filter(({ owner }) => !known.includes(owner))).toEqual([]);
});

test("each cause has a section, and each section a link", () => {
  const files = readdirSync(join(ROOT, "src/check/causes")).map((name) => name.replace(".ts", ""));
  const causes = files.filter((name) => !["evidence", "find-cause"].includes(name));
  expect(SECTIONS.toSorted()).toEqual([...causes, NAMES_ONLY, "Mulberry32"].sort());
  for (const section of SECTIONS)
    expect(PAGE).toContain(`[${section}](#${section.toLowerCase().replaceAll(" ", "-")})`);
});

for (const language of LANGUAGES) {
  describe(language.name, () => {
    test("every recipe has a case", () => {
      expect(withoutCase(language)).toEqual([]);
    });

    describe.skipIf(process.platform === "win32" || !has(language.name, language.probe))("against JavaScript", () => {
      let shown: unknown[][];
      beforeAll(() => {
        shown = run(language);
      });

      let calls = 0;
      for (const { section, check, statements, quoted } of casesOf(language)) {
        const first = calls;
        calls += check.inputs.length;
        test(`${section}: ${statements.replace(/\s+/g, " ").slice(0, 100)}`, () => {
          expect(shown).toHaveLength(calls);
          check.verify(shown.slice(first, first + check.inputs.length), quoted);
        });
      }
    });
  });
}
