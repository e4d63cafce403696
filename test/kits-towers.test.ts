import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PYTHON } from "../src/transport/platform.js";
import { DRAWS, linesAt, NOTES_OFF, NOTES_ON, type Note } from "./kit-engines/notes.js";
import { type Request, talkOnStdio } from "./kit-engines/wire.js";
import { ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

/** Gives what a tower draws in two hours, having checked that each note leads to the line that asked for it. */
function draws(argv: string[], sources = ROOT) {
  const requests: Request[] = [NOTES_ON, ["tick", { dt: 1, times: 120 }], NOTES_OFF];
  const notes: Note[] = talkOnStdio({ argv, cwd: ROOT }, requests).replies[2].result.notes;
  for (const note of notes) expect(linesAt(note, sources).join("\n")).toMatch(/random\(tower\d*\)|rng\.draw\(\)/);
  return notes.map(({ name, value }) => ({ name, value }));
}

const reference = () => draws([process.execPath, "dist/tower.js"]);

test("the reference tower notes the generator's raw outputs", () => {
  expect(reference().slice(0, DRAWS.length)).toEqual(DRAWS.map((value) => ({ name: "draw", value })));
});

test.skipIf(!has("Python", [PYTHON, "--version"]))("the Python tower notes the same draws", () => {
  expect(draws([PYTHON, "adapters/tower/python/main.py"])).toEqual(reference());
});

test.skipIf(!has("Rust", ["cargo", "--version"]))("the Rust tower notes the same draws", () => {
  const crate = join(ROOT, "adapters/tower/rust");
  execFileSync("cargo", ["build", "--quiet", "--release", "--target-dir", "target"], { cwd: crate });
  expect(draws([join(crate, "target/release/tower")], crate)).toEqual(reference());
});
