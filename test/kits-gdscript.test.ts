// What only the GDScript kit needs: its own decimals, script errors that do not throw, and a twin for Godot 4.
import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { GODOT_RELAY, hasGodot3 } from "./kit-engines/godot.js";
import { afterNewGame, command, type Request, runToEnd, talkOnStdio } from "./kit-engines/wire.js";
import { Project, ROOT } from "./support/harness.js";

const fromBits = (bits: bigint) => new Float64Array(BigUint64Array.of(bits).buffer)[0] ?? Number.NaN;
const randomBits = (index: number) => createHash("sha256").update(String(index)).digest().readBigUInt64LE();
const base64Of = (numbers: number[]) => Buffer.from(Float64Array.from(numbers).buffer).toString("base64");

/** Doubles of any size, subnormal ones, those of a game's size, and the neighbours of round ones. */
function doubles(count: number) {
  const random = Array.from({ length: count }, (_, index) => randomBits(index));
  const round = [
    ...Array.from({ length: 60 }, (_, index) => Number(`1e${index - 30}`)),
    ...Array.from({ length: 140 }, (_, index) => 2 ** (index - 70)),
    ...[Number.MIN_VALUE, 2 ** -1022, Number.MAX_VALUE],
  ];
  const roundBits = [...new BigUint64Array(Float64Array.from(round).buffer)];
  return [
    ...random.map(fromBits),
    ...random.map((bits, index) => fromBits(bits >> BigInt(12 + (index % 52)))),
    ...random.map((bits, index) => (Number(bits) / 2 ** 64) * 10 ** ((index % 24) - 6)),
    ...roundBits.flatMap((bits) => [bits - 1n, bits, bits + 1n].map(fromBits)),
  ].filter(Number.isFinite);
}

describe.skipIf(!hasGodot3())("the GDScript kit on Godot 3", () => {
  const project = new Project();
  const launch = (line = "sh godot3.sh -s engine.gd") => ({
    argv: [...GODOT_RELAY, ...line.split(" ")],
    cwd: project.dir,
  });
  const talk = (...requests: Request[]) => talkOnStdio(launch(), requests).replies;

  beforeAll(() => {
    for (const from of ["adapters/kits/gdscript", "test/kit-engines/gdscript"])
      cpSync(join(ROOT, from), project.dir, { recursive: true });
  });

  function convert(texts: string[], numbers: number[]) {
    const params = `{"op":"doubles","args":{"numbers":[${texts}],"bytes":"${base64Of(numbers)}"}}`;
    const { read, written } = talk(["command", params], ["checkpoint"])[1].result.views.extra;
    const bytes = Buffer.from(read, "base64");
    return { read: Array.from({ length: bytes.length / 8 }, (_, index) => bytes.readDoubleLE(8 * index)), written };
  }

  test("reads and writes doubles exactly", () => {
    const numbers = doubles(Number(process.env.GDSCRIPT_DOUBLES ?? 200));
    const texts = numbers.map((number) => number.toExponential());
    expect(convert(texts, numbers)).toEqual({ read: numbers, written: numbers });
  });

  test("rounds a tie to even, and keeps the ends of the range", () => {
    const texts = [
      ...["9007199254740993.0", "9007199254740995.0", "9007199254740993.00000000000000000001"],
      ...["2.4703282292062327e-324", "2.4703282292062328e-324", "1e-400", "-0.0"],
      ...["1.7976931348623158e308", "1.7976931348623159e308", "1E+400", "9223372036854775808"],
    ];
    expect(convert(texts, [-0, 0])).toEqual({ read: texts.map(Number), written: [-0, 0] });
  });

  test("hands over the ends of 64-bit integers", () => {
    const ends = ["9223372036854775807", "-9223372036854775808"];
    const replies = talk(...ends.map((n): Request => ["command", `{"op":"integer","args":{"n":${n}}}`]));
    expect(replies.map((reply) => reply.result.reason)).toEqual(ends);
  });

  test("undoes every escape, and gives an error for what a String cannot hold", () => {
    const quote = (text: string): Request => ["command", `{"op":"quote","args":{"text":"${text}"}}`];
    const escapes = String.raw`\\\"\/\b\f\n\r\t\u0001\u00e9\ud83c\udfe2\\n\\`;
    const [quoted, ...failed] = talk(...[escapes, "\\u0000", "\\ud800"].map(quote));
    expect(quoted.result.reason).toBe(JSON.parse(`"${escapes}"`));
    expect(failed.map((reply) => reply.error.message)).toEqual([
      expect.stringContaining("cannot hold \\u0000"),
      expect.stringContaining("cannot hold \\ud800"),
    ]);
  });

  test("gives an error for a request that is malformed or incomplete, and goes on", () => {
    const broken = ["[1,]", "[1 2]", '{"a" 1}', "01", "1.", "-", "tru", '"open', "[".repeat(600), "{}"];
    const replies = talk(...broken.map((params): Request => ["command", params]), command("print"));
    expect(replies.map((reply) => reply.error?.code)).toEqual([...Array(9).fill(-32700), -32603, undefined]);
  });

  test.for<[string, Request[]]>([
    ["a command", [command("helperDies")]],
    ["a step", [["tick", { dt: 1, times: 1, input: "helperDies" }]]],
    ["a checkpoint", [command("viewDies"), ["checkpoint"]]],
  ])("a helper that dies inside %s is an error at its line, and only once", ([, requests]) => {
    const [died, next] = talk(...requests, command("print")).slice(-2);
    const line = project.read("engine.gd").split("\n").indexOf("\t\treturn inputs[inputs.size()]") + 1;
    expect(died.error.message).toMatch(new RegExp(`Invalid get index.* res://engine.gd:${line}\\b`));
    expect(next.result).toEqual({ ok: true });
  });

  test("cuts a long tick short once a helper has died", () => {
    const [died, { result }] = talk(["tick", { dt: 1, times: 5000, input: "helperDies" }], ["checkpoint"]);
    expect(died.error.code).toBe(-32603);
    expect(result.views.inputs.length).toBeLessThan(100);
  });

  test("a method that gives no outcome is an error", () => {
    expect(talk(command("noOutcome"))[0].error.message).toContain("command() did not give Kit.accept()");
  });

  test("does not serve where script errors would go unseen", () => {
    const bare = runToEnd(launch("godot3-server -s engine.gd"), afterNewGame([]));
    expect([bare.status, bare.stdout.trim()]).toEqual([1, ""]);
    expect(bare.stderr).toContain("Script errors would go unseen");
  });

  test("names a missing Godot, and how to install it", () => {
    const { status, stderr } = runToEnd({ argv: ["sh", "godot3.sh"], cwd: project.dir }, "", { GODOT: "./absent" });
    expect(status).toBe(127);
    expect(stderr).toMatch(/absent was not found.*apt install godot3-server/);
  });
});

describe.skipIf(!hasGodot3())("the GDScript starter in a real project", () => {
  /** The price is right only if both the autoload and a node that the game adds have had their `_ready`. */
  async function withAutoload() {
    const project = new Project();
    await project.ok("init", ".", "--lang", "gdscript");
    const classes = '[{"base": "Node", "class": "Stall", "language": "GDScript", "path": "res://stall.gd"}]';
    project.replace("project.godot", "[application]", `_global_script_classes=${classes}\n[application]`);
    project.write({
      "project.godot": `${project.read("project.godot")}\n[autoload]\nPrices="*res://prices.gd"\n`,
      "prices.gd": "extends Node\nvar price = 0\nfunc _ready():\n\tprice = 3\nfunc _process(_dt):\n\tprice = 4\n",
      "stall.gd": "class_name Stall\nextends Node\nonready var price = Prices.price\n",
    });
    const sale = "var stall := Stall.new()\n\t\t\tPrices.add_child(stall)\n\t\t\tstate.coins += stall.price * litres";
    project.replace("barrel.gd", "state.coins += 3 * litres", sale);
    return project;
  }

  test("has its autoloads, its class names and `_ready`, and no frame", async () => {
    expect((await (await withAutoload()).ok("run")).stdout).toContain("gdscript: 1 passed");
  });

  // Godot 3's `_init` comes before the root is in the tree, as Godot 4's `_initialize` does.
  test("has them too when it waits for the root, as the starter for Godot 4 does", async () => {
    const project = await withAutoload();
    const start = project
      .read("godot4/engine.gd")
      .replace("_initialize", "_init")
      .replace("is_node_ready", "is_inside_tree")
      .replace("await root.ready", 'yield(root, "ready")');
    project.write({ "engine.gd": start });
    expect((await project.ok("run")).stdout).toContain("gdscript: 1 passed");
  });

  test("fails with Godot's message when the game does not compile", async () => {
    const project = await withAutoload();
    project.replace("barrel.gd", "Prices.", "Costs.");
    const { code, out } = await project.start(["run"]).done;
    expect(code).toBe(2);
    expect(out).toContain(`"Costs" isn't declared`);
  });
});

describe("the GDScript kit for Godot 4, which no test runs", () => {
  test("imports the project before it starts, since class names are not in a fresh checkout", () => {
    const config = readFileSync(join(ROOT, "adapters/kits/gdscript/godot4/harness.json"), "utf8");
    expect(config).toContain('"build": "godot --headless --import"');
  });

  const RENAMED: [RegExp, string][] = [
    [/PoolStringArray\((\w+)\)\.join\((".*?")\)/g, "$2.join(PackedStringArray($1))"],
    [/PoolStringArray/g, "PackedStringArray"],
    [/PoolByteArray/g, "PackedByteArray"],
    [/\bReference\b/g, "RefCounted"],
    [/TYPE_REAL/g, "TYPE_FLOAT"],
    [/ord_at/g, "unicode_at"],
    [/to_utf8\(/g, "to_utf8_buffer("],
    [/not key is String:/g, "not (key is String or key is StringName):"],
    [/# warning-ignore:(\w+)/g, '@warning_ignore("$1")'],
  ];
  /** A class, less its tables of Godot's types. */
  function classIn(file: string, name: string) {
    const source = readFileSync(join(ROOT, "adapters/kits/gdscript", file), "utf8");
    const [body = ""] = new RegExp(`^class ${name}:\\n(\\t.*\\n|\\n)+`, "m").exec(source) ?? [];
    return body.replace(/\t\tTYPE_\w+: .*\n|\tconst TEXTS.*\n/g, "");
  }

  test.for([
    "_Decimal",
    "_Writer",
    "_Reader",
    "_Notes",
    "_Calls",
    "_Functions",
    "_Server",
    "_PlayLog",
    "_Streams",
    "Recorder",
  ])("has the %s that is run on Godot 3, but for renamed types and methods", (name) => {
    const renamed = RENAMED.reduce((text, [old, now]) => text.replace(old, now), classIn("kit.gd", name));
    expect(renamed).toContain("func ");
    expect(classIn("godot4/kit.gd", name)).toBe(renamed);
  });
});
