import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PYTHON } from "../src/transport/platform.js";
import { DRAWS, linesAt, NOTES_OFF, NOTES_ON, type Note } from "./kit-engines/notes.js";
import { type Request, talkOnStdio } from "./kit-engines/wire.js";
import { Project, ROOT } from "./support/harness.js";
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

test.skipIf(!has("Python", [PYTHON, "--version"]))(
  "a game typed into the Python tower replays on the reference",
  () => {
    const project = new Project();
    const mistakes = "dance\nbuild castle 1 1\nwait\n";
    const input = mistakes + readFileSync(join(ROOT, "adapters/tower/python/session.txt"), "utf8");
    const words = ["adapters/tower/python/play.py", project.path("play.jsonl")];
    expect(execFileSync(PYTHON, words, { cwd: ROOT, input, encoding: "utf8" })).toContain("refused: space taken");
    const lines = project.read("play.jsonl").trimEnd().split("\n");
    const log = lines.map((line) => JSON.parse(line));
    const requests = log.map(({ method, params }): Request => [method, params]);
    const { replies } = talkOnStdio({ argv: [process.execPath, "dist/tower.js"], cwd: ROOT }, requests);
    expect(replies.map(({ result }) => result)).toEqual(log.map(({ result }) => result ?? { ok: true }));
    expect(log.at(-1).result.views.state).toMatchObject({ name: "Corner House", clock: 525 });
  },
);

test.skipIf(!has("Rust", ["cargo", "--version"]))("the Rust tower notes the same draws", () => {
  const crate = join(ROOT, "adapters/tower/rust");
  execFileSync("cargo", ["build", "--quiet", "--release", "--target-dir", "target"], { cwd: crate });
  expect(draws([join(crate, "target/release/tower")], crate)).toEqual(reference());
});
