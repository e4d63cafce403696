import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, inflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

/** The Pythons of examples/gymnasium, whose README says how to make them. */
const pythonOf = (name: string) => join(ROOT, "examples/gymnasium/.venv", name, "bin/python");
const [OLD, NEW] = [pythonOf("old"), pythonOf("new")];
const installed = [OLD, NEW].every((python) =>
  has("Gymnasium in examples/gymnasium", [python, "-c", "import gymnasium"]),
);

const ECHO = "envs:Echo-v0";
const tick = (more = {}) => ({ op: "tick", dt: 1, ...more });
const shows = (path: string, equals: unknown) => ({ op: "expect", path, equals });
/** A scenario that its own `expect` ops and refusals judge. */
const asserting = (commands: unknown[], newGame = {}) => ({ lock: false, start: { newGame }, commands });

function suiteOf(
  gymnasium: object,
  scenarios: Record<string, unknown> = { a: asserting([shows("/episode/steps", 0)]) },
) {
  return new Project({
    "harness.json": { engines: { env: { gymnasium: { id: ECHO, python: NEW, ...gymnasium } } } },
    "envs.py": readFileSync(join(ROOT, "test/support/gymnasium_envs.py")),
    ...Object.fromEntries(Object.entries(scenarios).map(([id, scenario]) => [`scenarios/${id}.json`, scenario])),
  });
}

const ACTION = {
  gear: -1,
  pad: [
    [6, 1],
    [[1], [0]],
  ],
  stick: [0.7, -1e9],
};
const refused = (change: object, reason: string) => tick({ input: { ...ACTION, ...change }, reason });
const IDLE = { gear: "int64 0 scalar", pad: ["int64 [5, 0]", "int8 [[0], [0]]"], stick: "float32 [0.25, 0.0]" };
const step = (n: number) => ({ reward: n, info: { step: n, action: IDLE } });
const EPISODE = [step(1), step(2), { ...step(3), terminated: true }];

const SCENARIOS = {
  action: asserting([
    tick({ input: ACTION }),
    shows("/info/action", {
      gear: "int64 -1 scalar",
      pad: ["int64 [6, 1]", "int8 [[1], [0]]"],
      stick: "float32 [0.699999988079071, -1000000000.0]",
    }),
  ]),
  "bad-actions": asserting([
    refused({ gear: 2 }, "input/gear must be an integer from -1 to 1, not 2"),
    refused({ gear: 0.5 }, "input/gear must be an integer from -1 to 1, not 0.5"),
    refused({ gear: true }, "input/gear must be an integer from -1 to 1, not true"),
    refused(
      {
        pad: [
          [4, 0],
          [[0], [0]],
        ],
      },
      "input/pad/0/0 must be an integer from 5 to 6, not 4",
    ),
    refused(
      {
        pad: [
          [5, 0],
          [0, 0],
        ],
      },
      "input/pad/1/0 must be a list of 1, not 0",
    ),
    refused({ pad: [] }, "input/pad must be a list of 2, not []"),
    refused({ stick: [0.71, 0] }, "input/stick/0 must be a float32 from 0.25 to 0.7, not 0.71"),
    refused({ stick: [0.5, 1e300] }, "input/stick/1 must be a float32 from -inf to inf, not 1e+300"),
    tick({ input: { gear: 0 }, reason: 'input must be an object with just gear, pad, stick, not {"gear": 0}' }),
    { op: "reset", sead: 1, reason: 'a reset takes "seed" and "options", not "sead"' },
    { op: "reset", seed: -1, reason: '"seed" must be an integer, 0 or more' },
    shows("/episode/steps", 0),
  ]),
  episodes: asserting(
    [
      tick({ times: 7 }),
      shows("/events", [...EPISODE, { episode: 2, info: {} }, ...EPISODE]),
      shows("/episode", { number: 2, steps: 3, reward: 3, total: 6, terminated: true, truncated: false }),
      shows("/observation", 3),
      shows("/state", [2, { level: 2 }]),
      { op: "reset" },
      shows("/state", [3, null]),
    ],
    { options: { level: 2 } },
  ),
  // The state of numpy.random.default_rng(0).
  "no-seed": asserting([shows("/random/state/state", "35399562948360463058890781895381311971")]),
};

describe.skipIf(!installed)("the Gymnasium adapter", () => {
  describe.each([
    ["0.29", OLD],
    ["1.x", NEW],
  ])("on %s", (_, python) => {
    test("reads or refuses the actions of every space, and loses no step between episodes", async () => {
      const { out } = await suiteOf({ python }, SCENARIOS).ok("run");
      expect(out).toContain("4 passed");
    });
  });

  test("passes every check of the self-test that needs no save and no schema.json", async () => {
    const commands = [
      tick({ times: 9, input: ACTION, checkpointEvery: 3 }),
      { op: "reset", seed: -1, expectFail: true },
    ];
    const { code, report } = await suiteOf({}, { a: { start: { newGame: {} }, commands } }).report(
      "selftest",
      "--time",
      "300",
    );
    const unpassed = report.checks?.filter(({ id, status }) => status !== "pass" && id !== "locale");
    expect(code).toBe(0);
    expect(unpassed?.map(({ id }) => id)).toEqual(["bad-save", "views-fit", "save-continue", "rewind"]);
  });

  test("prints the action space as a schema, whatever else is printed", () => {
    const words = [join(ROOT, "adapters/gymnasium/engine.py"), JSON.stringify({ id: ECHO }), "--schema"];
    const { stdout } = spawnSync(OLD, words, { cwd: suiteOf({}).dir, encoding: "utf8" });
    const whole = (minimum: number, maximum: number) => ({ type: "integer", minimum, maximum });
    const list = (length: number, each: object) => ({ type: "array", minItems: length, maxItems: length, ...each });
    const pair = (...prefixItems: object[]) => list(2, { prefixItems });
    expect(JSON.parse(stdout).input).toEqual({
      type: "object",
      properties: {
        gear: whole(-1, 1),
        pad: pair(pair(whole(5, 6), whole(-1, 1)), list(2, { items: list(1, { items: whole(0, 1) }) })),
        stick: pair({ type: "number", minimum: 0.25, maximum: 0.7 }, { type: "number" }),
      },
      required: ["gear", "pad", "stick"],
      additionalProperties: false,
    });
  });

  test("fuzz finds a fault that only one action reaches, with no schema.json", async () => {
    const project = suiteOf({ options: { fault: "gear" } }, {});
    const { code, out } = await project.harness("fuzz", "--seed", "1", "--runs", "5", "--max-tests", "1");
    expect(code).toBe(1);
    expect(out).toContain("RuntimeError: the gear broke");
  });

  test("gives a screenshot where the environment renders to an array", async () => {
    const project = suiteOf({ options: { render_mode: "rgb_array" } });
    await project.ok("show", "a", "--screenshots", "shots");
    const [name = ""] = readdirSync(project.path("shots"), { recursive: true, encoding: "utf8" }).filter((file) =>
      file.endsWith(".png"),
    );
    const png = readFileSync(project.path(`shots/${name}`));
    expect([png.readUInt32BE(16), png.readUInt32BE(20), png.readUInt32BE(29)]).toEqual([
      3,
      2,
      crc32(png.subarray(12, 29)),
    ]);
    const rows = inflateSync(png.subarray(41, 41 + png.readUInt32BE(33)));
    expect([...rows]).toEqual([0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 9, 10, 11, 12, 13, 14, 15, 16, 17]);
  });

  test("says so when the environment's own state has no JSON form", async () => {
    await suiteOf({ options: { fault: "odd state" } }, { a: asserting([shows("/state", "not compared")]) }).ok("run");
  });

  test("fails on an info that has no JSON form", async () => {
    const scenarios = { a: asserting([tick(), shows("/episode/steps", 1)]) };
    const { code, out } = await suiteOf({ options: { fault: "odd info" } }, scenarios).harness("run");
    expect(code).toBe(1);
    expect(out).toMatch(/info\/handle: object has no JSON form.*Wrapper/);
  });

  test.each([
    [{ id: "Pendulm-v1" }, /cannot make Pendulm-v1: .*Did you mean: `Pendulum`.*Correct the id/s],
    [{ id: "maze:Maze-v0" }, /No module named 'maze'.*Install what is missing/s],
    [{ options: { colour: 1 } }, /unexpected keyword argument 'colour'.*Check "id" and "options"/s],
    [{ options: { fault: "text" } }, /have a Text space.*ActionWrapper/s],
  ])("does not start with %j, and gives the next step", async (settings, message) => {
    const { code, out } = await suiteOf(settings).harness("run");
    expect(code).toBe(2);
    expect(out).toMatch(message);
  });

  test("says how to install Gymnasium, even beside a folder of that name", async () => {
    const project = suiteOf({ python: "bare/bin/python" }).write({ "gymnasium/notes.txt": "" });
    expect(spawnSync(NEW, ["-m", "venv", "--without-pip", project.path("bare")]).status).toBe(0);
    const { code, out } = await project.harness("run");
    expect(code).toBe(2);
    expect(out).toMatch(/Gymnasium cannot be imported.*bare\/bin\/python" -m pip install gymnasium/s);
  });
});
