// What the C kit has in place of a JSON library. The cases that it shares with the other kits are in kits.test.ts.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { command, type Request, runToEnd, talkOnStdio } from "./kit-engines/wire.js";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const KIT = join(ROOT, "adapters/kits/c");
const PROBE = join(ROOT, "test/kit-engines/c/probe.c");
const LIBRARY = process.platform === "win32" ? "-lws2_32" : "-lm";
const INSTALLED = has("a C compiler", ["cc", "--version"]) && has("a C++ compiler", ["c++", "--version"]);

describe.skipIf(!INSTALLED)("kit.h", () => {
  const project = new Project();
  const launch = (...words: string[]) => ({ argv: [project.path("probe"), ...words], cwd: project.dir });

  function compile(compiler: string, ...args: string[]) {
    const { status, stderr } = spawnSync(compiler, ["-I", KIT, ...args], { cwd: project.dir, encoding: "utf8" });
    return { status, stderr };
  }

  /** What the probe made of each request: the value that it read, or the error. */
  function readAll(requests: Request[]) {
    const { replies } = talkOnStdio(
      launch(),
      requests.flatMap((request): Request[] => [request, ["checkpoint"]]),
    );
    expect(replies.at(-1).result.views.roundsUp).toBe(true);
    return requests.map((_, index) => {
      const { error } = replies[2 * index];
      return error ? { error: error.message } : replies[2 * index + 1].result.views.read;
    });
  }

  const readAs = (type: string, items: string) =>
    readAll([["command", `{"op":"${type}","args":{"items":[${items}]}}`]])[0];
  const load = (text: string | Buffer): Request => [
    "load",
    { data: Buffer.from(text).toString("base64"), name: "", options: {} },
  ];

  beforeAll(() => {
    const kit = ["-std=c99", "-DKIT_IMPLEMENTATION", "-x", "c", "-c", join(KIT, "kit.h"), "-o", "kit.o"];
    expect(compile("cc", ...kit)).toEqual({ status: 0, stderr: "" });
    expect(compile("c++", "kit.o", "-x", "c++", PROBE, "-o", "probe", LIBRARY)).toEqual({ status: 0, stderr: "" });
  });

  test("reads and writes any double exactly, in the game's locale and rounding mode", () => {
    const anyBits = fc.uint8Array({ minLength: 8, maxLength: 8 }).map((bytes) => Buffer.from(bytes).readDoubleBE());
    const doubles = fc.sample(fc.oneof(anyBits, fc.double()), { numRuns: 20_000, seed: 1 }).filter(Number.isFinite);
    const spelled = doubles.map((number) => (Object.is(number, -0) ? "-0" : String(number)));
    const read = readAs("double", spelled.join());
    expect(doubles.find((number, index) => !Object.is(number, read[index]))).toBeUndefined();
  });

  test("parses what JSON.parse does, and nothing else", () => {
    const value = fc.jsonValue({ stringUnit: "binary" }).map((json) => JSON.stringify(json, null, " "));
    const escaped = value.map((text) =>
      text.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    );
    const damaged = fc
      .tuple(value, fc.nat(), fc.constantFrom("", ...'{}[],:"\\0-.e\0\nu'))
      .map(([text, at, mark]) => [...text].map((was, index, all) => (index === at % all.length ? mark : was)).join(""));
    const nearly = [
      "1.",
      ".5",
      "01",
      "+1",
      "-",
      "1e",
      "1e+-1",
      "NaN",
      "[1,]",
      '{"a":1,}',
      '"\\x"',
      '"\\u12"',
      '"\\',
      "1 2",
    ];
    const texts = [...nearly, ...fc.sample(fc.oneof(value, escaped, damaged), { numRuns: 3000, seed: 1 })];
    const expected = texts.map((text) => {
      try {
        return JSON.parse(JSON.stringify(JSON.parse(text))); // Here and below, -0 becomes 0.
      } catch {
        return { error: expect.stringMatching(/^not JSON/) };
      }
    });
    // The kit gives back an integer past 2^53 as its digits, where JSON.parse rounds it.
    const round = (_: string, json: unknown) => (typeof json === "string" && /^-?\d{16,}$/.test(json) ? +json : json);
    const read = JSON.parse(JSON.stringify(readAll(texts.map(load))), round);
    expect(read).toEqual(expected);
  });

  test("parses no text that is not UTF-8, and none that would overflow the stack", () => {
    const strings = ["80", "c0af", "c3", "e080af", "eda080", "f08080af", "f4908080", "f5808080"];
    const texts = [...strings.map((hex) => Buffer.from(`22${hex}22`, "hex")), "[".repeat(1_000_000)];
    expect(readAll(texts.map(load))).toEqual(texts.map(() => ({ error: expect.stringMatching(/^not JSON/) })));
  });

  test.for<[string, string, unknown[]]>([
    ["int", '-9223372036854775808,"9223372036854775807"', ["-9223372036854775808", "9223372036854775807"]],
    ["int", "-0,-1.0,1e3,2500E-2", [0, -1, 1000, 25]],
    ["uint", '18446744073709551615,"9007199254740993"', ["18446744073709551615", "9007199254740993"]],
    ["double", '"NaN","Infinity","-Infinity","18014398509481984"', ["NaN", "Infinity", "-Infinity", 2 ** 54]],
    ["double", "0.5e-99999999999999999999,1.25E+2", [0, 125]],
    ["bool", "true,false", [true, false]],
    ["text", '"a\\u0000b","\\/\\b\\f\\r\\t"', ["a\0b", "/\b\f\r\t"]],
    ["key", '{"a":1,"b":2}', ["b"]],
  ])("reads as %s: %s", ([type, items, read]) => {
    expect(readAs(type, items)).toEqual(read);
  });

  test.for<[string, string, RegExp]>([
    ["pips", '{"pips":6},{"pips":7}', /^\/params\/args\/items\/1\/pips: expected an integer from 1 to 6, but found 7$/],
    ["pips", '{"pips":0},{"pips":7}', /0\/pips: .* but found 0$/],
    ["pips", '{"pip":1}', /0\/pips: .* but found nothing$/],
    ["int", "9223372036854775808", /expected an integer/],
    ["int", "-9223372036854775809", /expected an integer/],
    ["int", "1.5", /expected an integer/],
    ["int", "9007199254740993.0", /expected an integer/],
    ["int", '"12"', /expected an integer .* but found "12"/],
    ["uint", "18446744073709551616", /expected an integer/],
    ["uint", "-1", /expected an integer/],
    ["double", "1e999", /expected a number that a double can hold/],
    ["bool", "[1,2]", /expected true or false, but found an array of 2/],
    ["string", '"a\\u0000b"', /no NUL inside/],
    ["text", '"\\ud800"', /no lone surrogate/],
    ["key", '{"a":1}', /expected an item at index 1/],
    ["key", '{"a":1,"b\\u0000":2}', /no NUL inside/],
  ])("does not read as %s: %s", ([type, items, message]) => {
    expect(readAs(type, items)).toEqual({ error: expect.stringMatching(message) });
  });

  test.for([
    ["refuseUnread", /\/params\/args\/pips: expected an integer/],
    ["refuseAndGoOn", /command went on after it refused/],
    ["refuseLatin1", /\/reason: this string is not UTF-8/],
  ] as const)("does not take a fault for a refusal: %s", ([op, message]) => {
    expect(readAll([command(op)])).toEqual([{ error: expect.stringMatching(message) }]);
  });

  test("records a game's own calls, even if it exits without closing, and passes on none with a mistake", () => {
    expect(runToEnd(launch("play.jsonl"), "").stdout.split(/\r?\n/)).toEqual([
      "ok",
      "ok",
      "2 is too few",
      'the key "pips" is written twice; rename one',
      "expected an object, but found null",
      expect.stringMatching(/^a second value follows the first/),
      "ok",
      "ok",
      "4",
      "ok",
      "ok",
      "",
    ]);
    const pips = (count: number) => ({ pips: count, next: count + 1 });
    const lines = project.read("play.jsonl").trimEnd().split("\n");
    expect(lines.splice(-2, 1)[0]).toContain('"args":{"items":[18446744073709551615]}');
    expect(lines.map((line) => JSON.parse(line))).toEqual([
      { method: "newGame", params: { options: {} }, result: { ok: true } },
      { method: "load", params: { data: btoa("[1]"), name: "", options: pips(1) }, result: { ok: true } },
      {
        method: "command",
        params: { op: "refuseUnread", args: pips(2) },
        result: { ok: false, reason: "2 is too few" },
      },
      { method: "tick", params: { dt: 0.5, times: 1, input: pips(4) } },
      { method: "checkpoint", params: {}, result: { views: { read: pips(4), roundsUp: true } } },
      { method: "tick", params: { dt: 0.5, times: 1 } },
    ]);
  });

  test.for([
    ["double", 0],
    ["const char*", 1],
    ["double _Complex", 1],
    ["__int128", 1],
  ] as const)("compiles kit_put_number only for a number that it can write whole: %s", ([type, status]) => {
    project.write({
      "put.c": `#include "kit.h"\nvoid put(kit_writer* out, ${type} x) { kit_put_number(out, "x", x); }`,
    });
    expect(compile("cc", "-fsyntax-only", "put.c").status).toBe(status);
  });

  test("says so when it is asked to connect but was built with KIT_NO_SOCKET", () => {
    expect(compile("cc", "-DKIT_NO_SOCKET", join(KIT, "engine.c"), "-o", "offline", LIBRARY).status).toBe(0);
    const offline = { argv: [project.path("offline")], cwd: project.dir };
    const { status, stderr } = runToEnd(offline, "", { HARNESS_CONNECT: "no port" });
    expect([status, stderr]).toEqual([1, expect.stringContaining("built with KIT_NO_SOCKET")]);
  });
});
