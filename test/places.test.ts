import { expect, test } from "vitest";
import type { EngineSpec } from "../src/model/engine-spec.js";
import { placesInLog } from "../src/trace/places.js";
import { Project } from "./support/harness.js";

test.for([
  ["Go", "main.step()\n\tFILE:7 +0x2bc"],
  ["Node", "    at step (FILE:7:12)"],
  ["C#", "   at Game.Step() in FILE:line 7"],
  ["Rust", "thread 'main' panicked at FILE:7:5:"],
  ["Python", '  File "FILE", line 7, in step'],
])("a frame of %s is found in a folder with a space and brackets", ([, frame = ""]) => {
  const project = new Project({ "my game (old)/step.src": "" });
  const path = project.path("my game (old)/step.src");
  expect(placesInLog({ cwd: project.dir } as EngineSpec, frame.replace("FILE", path))).toEqual([{ path, line: 7 }]);
});
