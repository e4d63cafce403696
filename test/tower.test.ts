import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { has } from "./support/toolchain.js";
import { towerSuite } from "./support/tower.js";

test("the bundled suite is valid, passes, and passes its audit and the self-test", async () => {
  const project = towerSuite();
  await project.ok("validate");
  for (const command of ["run", "audit", "selftest"]) {
    const { code, report } = await project.report(command, "--engine", "ts");
    // Only CI is sure to have a second locale.
    const gaps = report.notVerified.filter(
      (gap) =>
        !/between checkpoints|save-continue (after every step|at \d+ more)/.test(gap) &&
        (process.env.HARNESS_TEST_ALL || !gap.includes("another locale")),
    );
    expect([code, gaps], command).toEqual([0, []]);
  }
});

describe.skipIf(!has("Python", ["python3", "--version"]))("the Python port", () => {
  test("passes the same lock", async () => {
    await towerSuite().ok("run", "--engine", "python3 adapters/tower/python/main.py");
  });

  test("fails it after a change of one character, with the field and both pictures", async () => {
    const project = towerSuite().replace("adapters/tower/python/step.py", "FLOOR = 7.3", "FLOOR = 7.4");
    const { code, findings } = await project.report("run", "starter", "--engine", "python");
    const picture = { mediaType: "image/svg+xml" };
    expect(code).toBe(1);
    expect(findings.find(({ channel }) => channel === "state")).toMatchObject({
      tick: 60,
      differences: [{ path: "/state/money" }],
      pictures: { expected: picture, actual: picture },
    });
  });
});

test("every message on the wire fits the OpenRPC document", async () => {
  const protocol = new Project().copy("protocol");
  const ajv = new Ajv2020({ strict: false }).addSchema(
    protocol.json("protocol/messages.schema.json"),
    "messages.schema.json",
  );
  const methods = new Map<string, { params: object; result: object }>();
  for (const { name, params, result } of protocol.json("protocol/openrpc.json").methods) {
    const list: { name: string; schema: object; required?: boolean }[] = params;
    const properties = Object.fromEntries(list.map((param) => [param.name, param.schema]));
    const required = list.filter((param) => param.required).map((param) => param.name);
    methods.set(name, { params: { properties, required, additionalProperties: false }, result: result.schema });
  }
  const project = towerSuite();
  await project.ok("run", "--engine", "ts", "--jobs", "1", "--trace", "wire.txt", "--screenshots", "pictures");
  // Only `explain` asks for notes, and only of a step that differs.
  project.write({ "odd.js": project.read("dist/tower.js").replace("FLOOR = 7.3", "FLOOR = 7.4") });
  await project.harness("explain", "starter", "--engine", "node odd.js", "--jobs", "1", "--trace", "inside.txt");
  // To tell the protocol loop from the game, `explain` asks for a method that no engine has.
  const unknown = new Set<string>();
  const asked = new Map<string, string>();
  const lines = ["wire.txt", "inside.txt"].flatMap((file) =>
    Array.from(project.read(file).matchAll(/^\[(ts #\d+)\] [<>] (.*)/gm), ([, process, json = ""]) => ({
      from: file + process,
      json,
    })),
  );
  for (const { from, json } of lines) {
    const message = JSON.parse(json);
    const id = `${from} ${message.id}`;
    if (message.method === "noSuchMethod") unknown.add(id);
    if (unknown.has(id)) continue;
    if (message.method) asked.set(id, message.method);
    const [part, envelope] = message.method ? (["params", "request"] as const) : (["result", "response"] as const);
    expect(ajv.validate(`messages.schema.json#/$defs/${envelope}`, message), json).toBe(true);
    expect(ajv.validate(methods.get(asked.get(id) ?? "")?.[part] ?? false, message[part]), json).toBe(true);
  }
  expect(new Set(asked.values())).toEqual(new Set(methods.keys()));
});
