// The kits' seeded generator and clock, in engines that read nothing but the global ones.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const JAVASCRIPT = `import { pinGlobals, serve } from "${pathToFileURL(join(ROOT, "dist/kit.js"))}";
const pins = pinGlobals();
class Later extends Date {}
let seen;
const read = () => ({
  draw: Math.random(),
  clocks: [Date.now(), +new Date(), +new Later(), Date.parse(Date()), performance.now()],
  dates: [new Date(), new Date(5), new Later() instanceof Later, new Date().constructor === Date],
});
await serve({
  name: "pinned",
  version: "1",
  newGame({ seed }) { pins.reset(seed); seen = read(); },
  command(op) { throw new Error(op); },
  tick(dt) { pins.advance(dt); seen = read(); },
  checkpoint: () => ({ views: { seen } }),
  save: () => JSON.stringify([seen, pins.state]),
  load(data) { [seen, pins.state] = JSON.parse(Buffer.from(data)); },
});`;

const PYTHON = `import json, sys
sys.dont_write_bytecode = True
sys.path.insert(0, ${JSON.stringify(join(ROOT, "adapters/kits/python"))})
from random import gauss, random
from kit import Engine, pin_globals, serve
pins = pin_globals()
from time import monotonic, monotonic_ns, perf_counter, perf_counter_ns, time, time_ns

class Pinned(Engine):
    def read(self):
        clocks = [time(), monotonic(), perf_counter(), time_ns() // 10**6, monotonic_ns(), perf_counter_ns()]
        # gauss draws two at a time, and keeps one for its next call.
        self.seen = {"draw": random(), "gauss": gauss(0, 1), "clocks": clocks}
    def new_game(self, options): pins.reset(options["seed"]); self.read()
    def command(self, op, args): raise ValueError(op)
    def tick(self, dt, _): pins.advance(dt); self.read()
    def checkpoint(self): return {"views": {"seen": self.seen}}
    def save(self): return json.dumps([self.seen, pins.state]).encode()
    def load(self, data, name, options): self.seen, pins.state = json.loads(data)

serve(Pinned())`;

const LATER = Date.UTC(2000, 0, 1, 0, 0, 3);
const KITS = [
  {
    name: "TypeScript",
    canRun: true,
    command: "node engine.mjs",
    files: { "engine.mjs": JAVASCRIPT },
    lossy: ["pins.state] =", "] ="] as const,
    draw: 0.6270739405881613,
    later: {
      clocks: [LATER, LATER, LATER, LATER, 3000],
      dates: ["2000-01-01T00:00:03.000Z", "1970-01-01T00:00:00.005Z", true, true],
    },
  },
  {
    name: "Python",
    canRun: has("Python", ["python3", "--version"]),
    command: "python3 engine.py",
    files: { "engine.py": PYTHON },
    lossy: ["pins.state =", "_ ="] as const,
    draw: 0.13436424411240122,
    later: { clocks: [LATER / 1000, 3, 3, LATER, 3e9, 3e9] },
  },
];

for (const { name, canRun, command, files, draw, later, lossy } of KITS) {
  describe.skipIf(!canRun)(name, () => {
    const suite = () =>
      new Project({
        ...files,
        "harness.json": { engines: { pinned: command } },
        "scenarios/a.json": {
          start: { newGame: { seed: 1 } },
          lock: false,
          commands: [
            { op: "expect", path: "/seen/draw", equals: draw },
            { op: "tick", dt: 0.5, times: 6, checkpointEvery: 1 },
            ...Object.entries(later).map(([field, equals]) => ({ op: "expect", path: `/seen/${field}`, equals })),
          ],
        },
      });

    test("the seed sets the draws, and the ticks set the clocks", async () => {
      await suite().ok("run");
    });

    test("the engine passes the self-test", async () => {
      await suite().ok("selftest");
    });

    test("but not if its load leaves the pins as they were", async () => {
      const project = suite();
      project.replace(Object.keys(files)[0] as string, ...lossy);
      const { findings } = await project.report("selftest");
      expect(findings[0]).toMatchObject({ check: "save-continue" });
    });
  });
}
