import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import schema from "../protocol/brief.schema.json" with { type: "json" };
import { PAIR } from "./support/explained.js";
import type { Project } from "./support/harness.js";
import { add, afterStep, inViews, pinned, suite, tick } from "./support/suites.js";

const isValid = new Ajv2020({ strict: false }).compile(schema);

async function brief(project: Project, ...words: string[]) {
  const { code, stdout } = await project.harness(...words, "--json");
  const answer = JSON.parse(stdout);
  expect([isValid(answer), isValid.errors, answer.exit, answer.ok]).toEqual([true, null, code, code === 0]);
  return { ...answer, bytes: stdout.length };
}

test("--json is short for one fault in 200 scenarios, and says what it left out", async () => {
  const wide = (by: number) => inViews(`v.wide = Array.from({ length: 50 }, (_, i) => "x".repeat(300) + i * ${by})`);
  const scenarios = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`s${i}`, [add(i)]]));
  const answer = await brief(suite({ scenarios, ref: wide(1), port: wide(1000) }), "diff", ...PAIR, "--jobs", "2");
  expect(answer).toMatchObject({
    exit: 1,
    faults: [{ scenarios: 200 }],
    leftOut: { how: expect.stringContaining("--report") },
  });
  expect(answer.bytes).toBeLessThan(8000);
});

test("every command that reports gives JSON, and so does one that cannot run", async () => {
  const project = (await pinned({ config: { reference: "ref" } })).write({
    a: "t=1 x=1\nt=2 x=2\n",
    b: "t=1 x=1\nt=2 x=3\n",
  });
  const commands = [
    ["run"],
    ["diff", ...PAIR],
    ["validate"],
    ["update"],
    ["compare", "a", "b"],
    ["run", "nothing"],
    ["run", "--jobs", "many"],
  ];
  const exits = [];
  for (const words of commands) exits.push((await brief(project, ...words)).exit);
  expect(exits).toEqual([0, 0, 0, 0, 1, 2, 2]);
});

test("the entry that a finding shows excuses it, and only with those values", async () => {
  const project = await pinned({ ref: inViews("v.state.name = 'a'"), port: inViews("v.state.name = 'b'") });
  const run = () => brief(project, "run", "--engine", "port");
  const entry = (await run()).faults[0].excusedBy;
  expect(entry).toMatchObject({ path: "/state/name", expected: "a", actual: "b" });
  project.write({ "known.json": [entry] });
  expect((await run()).exit).toBe(0);
  project.replace("port.mjs", "'b'", "'c'");
  expect((await run()).faults[0].differences).toEqual([{ path: "/state/name", expected: "a", actual: "c" }]);
});

test("show --path prints only those fields, and refuses one that matches nothing", async () => {
  const project = await pinned();
  const show = (path: string) => project.harness("show", "a", "--engine", "ref", "--path", path);
  const { stdout } = await show("/state/ticks");
  expect([stdout.includes("35"), stdout.includes("rng")]).toEqual([true, false]);
  expect((await show("/state/tocks")).code).toBe(2);
});

test("update leads with the field that moved first", async () => {
  const views = (by: number) => afterStep(`s.zeal = ${by}; s.age = s.ticks > 15 ? ${by} : 0;`);
  const project = await pinned({ scenarios: { a: [tick(30, 10)] }, ref: views(1), port: views(2) });
  const { moved } = await brief(project, "update", "--engine", "port");
  expect(moved.map(({ path }: { path: string }) => path)).toEqual(["/state/zeal", "/state/age"]);
});
