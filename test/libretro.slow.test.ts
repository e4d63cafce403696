import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, inflateSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const ADAPTER = join(ROOT, "adapters/libretro");
const HEADERS = "-I/usr/include/libretro-common";

type Request = [method: string, params?: object];
const NEW_GAME: Request = ["newGame", { options: {} }];
const LOOK: Request = ["checkpoint"];
const SAVE: Request = ["save"];
const frames = (times: number, input?: unknown): Request => ["tick", { dt: 1, times, input }];
const load = (data: string, name = ""): Request => ["load", { data, name, options: {} }];
const tick = (times: number, input?: unknown) => ({ op: "tick", dt: 1, times, input });

/** Sends the requests to one adapter. Gives the errors, and the results that say more than "ok". */
function talk(project: Project, settings: object, ...requests: Request[]) {
  const input = requests.map(([method, params = {}], id) => `${JSON.stringify({ id, method, params })}\n`).join("");
  const { stdout, stderr, status } = spawnSync("python3", [join(ADAPTER, "engine.py"), JSON.stringify(settings)], {
    cwd: project.dir,
    env: { ...process.env, PYTHONDONTWRITEBYTECODE: "", HOME: project.dir, LIBRETRO_DIRECTORY: project.path("cores") },
    input,
    encoding: "utf8",
  });
  const replies = stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  return { said: replies.map(({ result, error }) => result ?? error.message).filter(({ ok }) => !ok), stderr, status };
}

function suite(project: Project, libretro: object, commands: unknown[]) {
  return project.write({
    "harness.json": { engines: { core: { libretro } } },
    "scenarios/a.json": { start: { newGame: {} }, commands },
  });
}

function pixelsOf(png: Buffer) {
  const chunks = new Map<string, Buffer>();
  expect(png.toString("latin1", 0, 8)).toBe("\x89PNG\r\n\x1a\n");
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    const chunk = png.subarray(at + 4, at + 8 + png.readUInt32BE(at));
    expect(png.readUInt32BE(at + 4 + chunk.length)).toBe(crc32(chunk));
    chunks.set(chunk.toString("latin1", 0, 4), chunk.subarray(4));
  }
  const [header, rows] = [chunks.get("IHDR") as Buffer, inflateSync(chunks.get("IDAT") as Buffer)];
  const row = 1 + 3 * header.readUInt32BE(0);
  return Buffer.concat(
    Array.from({ length: header.readUInt32BE(4) }, (_, y) => rows.subarray(y * row + 1, (y + 1) * row)),
  );
}

const digest = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex").slice(0, 16);
const python = has("Python", ["python3", "--version"]);
const header = has("libretro.h and a C compiler", ["cc", HEADERS, "-E", "-"], "#include <libretro.h>");

describe.skipIf(!python || !header || process.platform !== "linux")("a core built against libretro.h", () => {
  let library: Buffer;
  beforeAll(() => {
    const built = new Project().path("probe.so");
    execFileSync("cc", [
      HEADERS,
      "-shared",
      "-fPIC",
      "-Wall",
      "-Werror",
      "-o",
      built,
      join(ROOT, "test/libretro-core/probe.c"),
    ]);
    library = readFileSync(built);
  });
  const folder = (files = {}) => new Project({ "cores/probe_libretro.so": library, "game.bin": "rom", ...files });
  const probe = (probe_habit = "none", more = {}) => ({
    core: "cores/probe_libretro",
    rom: "game.bin",
    options: { probe_habit },
    ...more,
  });
  const ask = (habit: string, ...requests: Request[]) => talk(folder(), probe(habit), NEW_GAME, ...requests).said;

  const five = (value: number) => ((value & 31) << 3) | ((value & 31) >> 2);
  const six = (value: number) => ((value & 63) << 2) | ((value & 63) >> 4);
  test.each<[string, (pixel: number) => number[]]>([
    ["xrgb1555", (pixel) => [five(pixel >> 10), five(pixel >> 5), five(pixel)]],
    ["rgb565", (pixel) => [five(pixel >> 11), six(pixel >> 5), five(pixel)]],
    ["xrgb8888", (pixel) => [pixel >> 16, pixel >> 8, pixel]],
  ])("a picture in %s is its colours alone, and stays through a duplicated frame", (probe_format, colours) => {
    const drawn = (frame: number) =>
      Buffer.from(Array.from({ length: 65536 }, (_, index) => colours(Math.imul(index + frame, 0x01234567))).flat());
    const steps = [frames(1), LOOK, frames(1), LOOK, frames(1), LOOK];
    const settings = probe("none", { options: { probe_format } });
    const { said } = talk(folder(), settings, NEW_GAME, LOOK, ...steps, ["screenshot"]);
    const screenshot = said.pop();
    expect(said.map(({ views }) => views.picture)).toEqual([
      null,
      ...[1, 1, 3].map((frame) => ({ width: 256, height: 256, hash: digest(drawn(frame)) })),
    ]);
    expect(digest(pixelsOf(Buffer.from(screenshot.data, "base64")))).toBe(digest(drawn(3)));
  });

  test("both pads reach the core for their tick only, and so do the reset button and the frame's time", () => {
    const pads = { p1: ["b", "right", "r3"], p2: ["start", "a"] };
    const reset: Request = ["command", { op: "reset", args: {} }];
    const [down, up] = ask("none", frames(2, pads), LOOK, reset, frames(1), LOOK).map(({ views }) => views.ram);
    expect(down).toMatchObject({ "0x0000": 2, "0x0001": 0x81, "0x0002": 0x80, "0x0003": 8, "0x0004": 1, "0x0005": 0 });
    expect(up).toMatchObject({ "0x0001": 0, "0x0002": 0, "0x0003": 0, "0x0004": 0, "0x0005": 1, "0x000b": 200 });
  });

  test("a new game has nothing of the last, and the user's files are left alone", () => {
    const project = folder({ "bios/bios.bin": "bios" });
    const files = () => readdirSync(project.dir, { recursive: true }).sort();
    const before = files();
    const { said } = talk(project, probe("bios", { system: "bios" }), NEW_GAME, LOOK, frames(3), NEW_GAME, LOOK);
    // The games that it has counted, the litter that it found, and the sizes of the ROM and the BIOS.
    expect(said[0].views.ram).toMatchObject({ "0x0006": 1, "0x0008": 0, "0x0009": 3, "0x000a": 4 });
    expect(said[1]).toEqual(said[0]);
    expect([files(), project.read("game.bin"), project.read("bios/bios.bin")]).toEqual([before, "rom", "bios"]);
    expect(readdirSync(ADAPTER)).not.toContain("__pycache__");
  });

  test("a disc comes with the files that its sheets name", () => {
    const project = folder({
      "a.m3u": "a.m3u tracks/disc.cue\r\n",
      "a.m3u tracks/disc.cue": 'FILE "track 1.bin" BINARY\n',
      "a.m3u tracks/track 1.bin": "track",
    });
    expect(talk(project, probe("none", { rom: "a.m3u" }), NEW_GAME, LOOK).said[0].views.ram["0x0009"]).toBe(5);
    expect(project.read("a.m3u tracks/track 1.bin")).toBe("track");
  });

  test("a load brings back the picture, in the same process and in another", () => {
    const [saved, { data }, duplicated] = ask("none", frames(1), LOOK, SAVE, frames(1), LOOK);
    expect(ask("none", frames(5), load(data), LOOK, frames(1), LOOK)).toEqual([saved, duplicated]);
    expect(talk(folder(), probe(), load(data), LOOK).said).toEqual([saved]);
  });

  test("a bare state loads with no picture, and a damaged save is refused", () => {
    const save = Buffer.from(ask("none", frames(1), SAVE)[0].data, "base64");
    const parts = [save.subarray(-12), save.subarray(0, 100), save.subarray(0, -1)];
    const [bare, ...damaged] = parts.map((part) => load(part.toString("base64")));
    const [{ views }, ...refusals] = ask("none", frames(5), bare as Request, LOOK, ...damaged);
    expect(views).toMatchObject({ ram: { "0x0000": 1 }, picture: null });
    expect(refusals.map(({ reason }) => reason)).toEqual([
      "the save's picture is damaged",
      "the core does not take this as a save state",
    ]);
  });

  test("what a state leaves out outlives a reload, but not the load of a fixture", () => {
    const [{ data }] = ask("forgets", SAVE);
    const said = ask("forgets", frames(5), load(data), frames(1), LOOK, load(data, "a.state"), frames(1), LOOK);
    expect(said.map(({ views }) => views.ram["0x0005"])).toEqual([6, 1]);
  });

  test("a core that must run before it can load is given the frames", () => {
    const [early, { data }] = ask("late", SAVE, frames(7), SAVE);
    expect(early).toContain("cannot save yet");
    expect(ask("late", load(data), LOOK)).toMatchObject([
      { views: { ram: { "0x0000": 7 } }, caveats: ["the core says that its save states are incomplete"] },
    ]);
  });

  test.each([44, 87])("a core may tell of its states' quirks by the number %i", (number) => {
    const [{ data }] = ask(`quirks${number}`, SAVE);
    expect(ask(`quirks${number}`, load(data), LOOK)[0].caveats).toEqual([expect.stringContaining("are incomplete")]);
  });

  test("large memory is in rows, and a memory map stands in for RAM", () => {
    const { videoRam } = ask("large", LOOK)[0].views;
    expect([Object.keys(videoRam).length, videoRam["0x12340"][5]]).toEqual([0x2000, 7]);
    const mapped = { "0xc000": 1, "0xc001": 2, "1:0xc000": 3, "1:0xc001": 4, "S:0x0000": 0 };
    expect(ask("mapped", LOOK)[0].views).toEqual({ mapped, saveRam: { "0x0000": 1, "0x0001": 2 }, picture: null });
  });

  test("beside RAM, a map adds each byte that no region has, once", () => {
    const [{ views, caveats }] = ask("both", LOOK);
    expect(views.saveRam).toEqual({ "0x0000": 13, "0x0001": 14 });
    expect(views.mapped).toEqual({ "0x0200": 10, "0x0201": 11, "0x0202": 12, "0x0205": 15 });
    expect(caveats).toBeUndefined();
  });

  test("an entry of length 0 is as large as its masks and its address space make it", () => {
    const [{ views, caveats }] = ask("masks", LOOK);
    const named = { "S:0x0000": 14, "S:0x0001": 15 };
    expect(views.mapped).toEqual({ "0x0010": 10, "0x0011": 11, "0x0020": 12, "0x0021": 13, ...named });
    expect(caveats).toBeUndefined();
  });

  test.each([
    ["unsized", ["how large the part at 0x0010 is", "how large the part at S:0x0100 is"]],
    ["clock", ["the cartridge's clock is not compared"]],
  ])("memory that is left out is a caveat: %s", (habit, texts) => {
    const [{ views, caveats }] = ask(habit, LOOK);
    expect(Object.keys(views)).toEqual(["ram", "picture"]);
    expect(caveats).toEqual(texts.map((text) => expect.stringContaining(text)));
  });

  test("a state that is larger than the memory shown is a caveat at the start of each game", () => {
    const partial = [expect.stringContaining("only part of its memory: 12 bytes, where a save state has 18")];
    const said = ask("secretive", LOOK, frames(1), LOOK, NEW_GAME, LOOK);
    expect(said.map(({ caveats }) => caveats)).toEqual([partial, undefined, partial]);
  });

  test("a core is found by its name, and may need no ROM", () => {
    const { said } = talk(folder(), { core: "probe", options: { probe_habit: "romless" } }, ["initialize"]);
    expect(said).toMatchObject([{ name: "Probe", version: "1.0" }]);
  });

  test.each<[object, string]>([
    [{ core: "absent" }, 'no core named "absent" is installed'],
    [{ core: "cores/absent.so" }, "cores/absent.so was not found"],
    [{ core: "./game.bin" }, "the core cannot be loaded"],
    [{ rom: undefined }, 'needs a ROM. Name one as "rom". It takes these kinds of file: bin, m3u.'],
    [{ rom: "absent.bin" }, "absent.bin was not found"],
    [{ system: "absent" }, 'absent was not found. Correct "system"'],
    [{ options: { probe_fromat: "rgb565" } }, 'no option "probe_fromat". It has probe_format, probe_habit.'],
    [{ options: { probe_format: "rgb" } }, 'cannot be "rgb". Its values are "xrgb1555", "xrgb8888", "rgb565".'],
    [{ options: { probe_habit: "gpu" } }, "needs OpenGL"],
  ])("the settings %j stop it from starting", (settings, message) => {
    const { status, said, stderr } = talk(folder(), probe("none", settings), ["initialize"]);
    expect([status, said]).toEqual([1, []]);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain("Traceback");
  });

  test("a wrong button, input or field is an error", () => {
    const wrong = [frames(1, { p1: ["jump"] }), frames(1, { p3: [] }), frames(1, ["a"]), frames(1, { p1: "a" })];
    expect(ask("none", ...wrong, ["newGame", { options: { rom: "b.bin" } }])).toEqual(
      ['p1 has no button "jump". It has b, y,', ...Array(3).fill("is not the pads"), 'takes no field "rom"'].map(
        (text) => expect.stringContaining(text),
      ),
    );
  });

  test("a core that shows nothing, or shuts down, gives an error", () => {
    expect(ask("blind", frames(2), LOOK)).toEqual([expect.stringContaining("there is nothing to compare")]);
    expect(ask("quits", frames(1))).toEqual([expect.stringContaining("asked to shut down")]);
  });

  test("an error in the core's log is a caveat", () => {
    expect(ask("complains", LOOK)[0].caveats).toEqual([
      "the core logged an error: bios.bin lacks -4 bytes, 100% at 00ff, by %.1f %s",
    ]);
  });

  test("a core's crash is the engine's", () => {
    const { status, said, stderr } = talk(folder(), probe("fragile"), load("AAAA"), LOOK);
    expect([status, said]).toEqual([1, []]);
    expect(stderr).toContain("the core crashed (Aborted) during unserialize");
  });

  test("a missing BIOS stops a run, in the core's own words", async () => {
    const { code, out } = await suite(folder(), probe("bios"), [tick(1)]).harness("selftest");
    expect(code).toBe(2);
    expect(out).toMatch(
      /bios.bin lacks -4 bytes.*Looked for bios.bin.*If it needs a BIOS, name the folder that has it as "system"/s,
    );
  });

  test("a run says that RAM was not seen", async () => {
    const project = suite(folder(), probe("closed"), [tick(1), { op: "reload" }, tick(2)]);
    await project.ok("update", "--engine", "core");
    expect((await project.ok("run")).stdout).toMatch(/Not verified:.*does not expose its RAM/s);
  });

  test("fuzz needs no schema.json", async () => {
    const { stdout } = await suite(folder(), probe(), [tick(1)]).ok("fuzz", "--seed", "1", "--runs", "2");
    expect(stdout).toMatch(/^reset +\d/m);
  });
});

/** At each frame, it counts at 0xc000, puts the directions at 0xc001, and makes their sum the palette. */
function gameBoyRom() {
  const program = [
    "f3 af ea00c0 3e01 e0ff", // di; [c000] = 0; wake on vblank
    "af e00f 76 00", // loop: halt until then
    "3e20 e000 f000 2f e60f ea01c0", // [c001] = the directions
    "2100c0 34 86 e047", // [c000] += 1; palette = [c000] + [c001]
    "18e6", // jr loop
  ];
  const rom = Buffer.alloc(0x8000);
  rom.write("00c35001", 0x100, "hex"); // jp 0150
  rom.write(program.join("").replaceAll(" ", ""), 0x150, "hex");
  return rom;
}

const FIND_GAMBATTE = `import sys; sys.path.append(sys.argv[1]); import find_core; find_core.find_core("gambatte")`;
const gambatte = python && has("libretro-gambatte", ["python3", "-B", "-c", FIND_GAMBATTE, ADAPTER]);

// examples/libretro does as much for Nestopia.
describe.skipIf(!gambatte)("Gambatte", () => {
  const settings = { core: "gambatte", rom: "count.gb" };
  const folder = () => new Project({ "count.gb": gameBoyRom() });

  test("it plays, draws, and goes on from a save in another process", () => {
    const onward = [LOOK, frames(1, { p1: ["up"] }), LOOK];
    const { said } = talk(folder(), settings, NEW_GAME, frames(9, { p1: ["right"] }), SAVE, ...onward);
    const [{ data }, { views: right }, { views: up }] = said;
    expect([right.ram["0x0001"], up.ram["0x0001"], up.ram["0x0000"] - right.ram["0x0000"]]).toEqual([1, 4, 1]);
    expect(up.picture).toMatchObject({ width: 160, height: 144 });
    expect(up.picture.hash).not.toBe(right.picture.hash);
    expect(talk(folder(), settings, load(data), ...onward).said).toEqual(said.slice(1));
  });

  test("its map adds video RAM, and it says that there is more", () => {
    const [{ views, caveats }] = talk(folder(), settings, NEW_GAME, LOOK).said;
    const addresses = Object.keys(views.mapped);
    expect([addresses.length, addresses[0], addresses.at(-1)]).toEqual([0x2000, "0x8000", "0x9fff"]);
    expect(caveats).toEqual([expect.stringContaining("only part of its memory")]);
  });

  test("its schema has a Game Boy's buttons, and any other is a caveat", () => {
    const command = [join(ADAPTER, "engine.py"), JSON.stringify(settings), "--schema"];
    const { input } = JSON.parse(execFileSync("python3", command, { cwd: folder().dir, stdio: "pipe" }).toString());
    expect(Object.keys(input.properties)).toEqual(["p1"]);
    expect(input.properties.p1.items.enum).toEqual(["b", "select", "start", "up", "down", "left", "right", "a"]);
    expect(talk(folder(), settings, NEW_GAME, LOOK, frames(1, { p2: ["a"] }), LOOK).said[1].caveats).toEqual([
      'the core does not list "a" of p2 as a button, so it may do nothing',
    ]);
  });
});
