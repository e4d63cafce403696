// What only the Lua kit has: its own JSON, and its own count of lines. kits.test.ts has what all kits share.
import { isUtf8 } from "node:buffer";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseJson } from "../src/json/parse-json.js";
import { afterNewGame, command, runToEnd } from "./kit-engines/wire.js";
import { Project, ROOT } from "./support/harness.js";
import { LUAS } from "./support/lua.js";

const KIT = join(ROOT, "adapters/kits/lua");
const sample = <T>(arbitrary: fc.Arbitrary<T>, numRuns: number) => fc.sample(arbitrary, { numRuns, seed: 1 });

for (const { interpreter, installed } of LUAS) {
  describe.skipIf(!installed)(`the Lua kit on ${interpreter}`, () => {
    function echo(lines: (string | Buffer)[]) {
      const input = Buffer.concat(lines.flatMap((line) => [Buffer.from(line), Buffer.from("\n")]));
      const script = join(ROOT, "test/kit-engines/lua/echo.lua");
      const { stdout, stderr } = spawnSync(interpreter, [script], { cwd: KIT, input, encoding: "utf8" });
      expect(stderr).toBe("");
      return stdout.split(/\r?\n/).slice(0, -1);
    }

    async function starter() {
      const project = new Project();
      await project.ok("init", ".", "--lang", "lua");
      return project.replace("harness.json", "lua main.lua", `${interpreter} main.lua`);
    }

    test("its starter passes the shared lock", async () => {
      expect((await (await starter()).ok("run")).stdout).toContain("lua: 1 passed");
    });

    test("reads and writes every double exactly", () => {
      const anyBits = sample(fc.uint8Array({ minLength: 8, maxLength: 8 }), 5000);
      const powers = Array.from({ length: 2098 }, (_, index) => 2 ** (index - 1074));
      const doubles = [...anyBits.map((bytes) => Buffer.from(bytes).readDoubleLE()), ...powers, Number.MAX_VALUE];
      const finite = doubles.filter(Number.isFinite);
      expect(echo(finite.map((double) => double.toExponential())).map(parseJson)).toEqual(finite);
      expect(echo(["-0.0", "3.0", "1E+2"]).map(parseJson)).toEqual([-0, 3, 100]);
    });

    test("reads and writes any JSON", () => {
      // The tests below have the integers past 2^53.
      const hasNoBigInteger = (text: string) => !/[[:,]-?\d{16}/.test(text);
      const values = sample(fc.jsonValue({ stringUnit: "binary" }), 500);
      const texts = values.map((value) => JSON.stringify([value])).filter(hasNoBigInteger);
      const spaced = ' { "a" : [ 1 , "\\/\\b\\u0000\\u007f\\u0080\\u07ff\\u0800\\uFFFF\\ud83c\\udfe2" ] , "" : { } }\t';
      expect(texts.length).toBeGreaterThan(400);
      expect(echo([...texts, spaced]).map(parseJson)).toEqual([...texts, spaced].map(parseJson));
    });

    test("rounds no integer", () => {
      const digits = ["9007199254740993", "-9007199254740993", "9223372036854775807", "-9223372036854775807"];
      digits.push("9223372036854775809", "18446744073709551615", "18446744073709551617", "7".repeat(400));
      expect(echo(digits).map(parseJson)).toEqual(digits);
    });

    test("reads as a number a large double that the harness sends with no exponent", () => {
      // Below 2^63, a Lua with integers reads them as integers.
      const least = /5\.[34]/.test(interpreter) ? 63 : 53;
      const powers = Array.from({ length: 70 - least }, (_, index) => 2 ** (least + index));
      const doubles = [...powers, ...sample(fc.double({ min: 2 ** least, max: 1e21, noNaN: true }), 500)];
      expect(echo(doubles.map(String)).map(parseJson)).toEqual(doubles);
    });

    test("says where a text is not JSON", () => {
      const faultAt = { "": 1, "[1,]": 4, "[1 2]": 4, '{"a" 1}': 5, "{a:1}": 2, '{"a":1,}': 8, '"a': 3, '"\\x"': 2 };
      const more = { '"\t"': 2, "01": 2, "1.": 2, "-": 1, "1e999": 1, nul: 1, NaN: 1, "[]]": 3 };
      const cases = Object.entries({ ...faultAt, ...more });
      expect(echo(cases.map(([text]) => text))).toEqual(
        cases.map(([, at]) => expect.stringMatching(`^not JSON: expected .+ at byte ${at}$`)),
      );
    });

    test("writes a string only if it is UTF-8", () => {
      const edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc2];
      const tails = [[], [0x80], [0xbf, 0x80], [0x80, 0x41]];
      const strings = Array.from({ length: 128 }, (_, index) => 128 + index).flatMap((first) =>
        edges.flatMap((second) => tails.map((tail) => Buffer.of(0x22, first, second, ...tail, 0x22))),
      );
      const refusal = expect.stringContaining("not UTF-8");
      expect(echo(strings)).toEqual(strings.map((bytes) => (isUtf8(bytes) ? String(bytes) : refusal)));
    });

    test("says how to install LuaSocket where it is missing", () => {
      const argv = [interpreter, "-e", "package.path, package.cpath = './?.lua', ''", "main.lua"];
      const { status, stderr } = runToEnd({ argv, cwd: KIT }, "", { HARNESS_CONNECT: "127.0.0.1:0" });
      expect([status, stderr]).toEqual([1, expect.stringContaining("`luarocks install luasocket`")]);
    });

    test("names a method that the engine lacks", () => {
      const argv = [interpreter, "-e", "require('kit').serve({ newGame = print })"];
      expect(runToEnd({ argv, cwd: KIT }, "").stderr).toContain("the engine has no method new_game");
    });

    test("counts the lines of hot loops and coroutines, and knows those that never ran", () => {
      const project = new Project({
        "main.lua": `local kit = require("kit")
          local engine = { new_game = type, tick = type, checkpoint = type }
          local function never()
            return 1
          end
          function engine.command()
            local sum = 0
            coroutine.wrap(function()
              for count = 1, 5000 do
                sum = sum + count
              end
            end)()
            if sum < 0 then
              never()
            end
          end
          kit.serve(engine)`,
      });
      const env = { HARNESS_COVERAGE: project.dir, LUA_PATH: join(KIT, "?.lua") };
      runToEnd({ argv: [interpreter, "main.lua"], cwd: project.dir }, afterNewGame([command("a"), command("b")]), env);
      const counts = ["SF:main.lua", "DA:4,0", "DA:7,2", "DA:10,10000", "DA:14,0", "FNDA:0,at3", "FNDA:2,at6"];
      expect(project.read("lcov.info").split("\n")).toEqual(expect.arrayContaining(counts));
    });

    // One of each make is enough, as the test above holds the counts on all.
    test.runIf(/5\.4|jit/.test(interpreter))("lets explain name a faulty line", async () => {
      const project = (await starter()).replace("engine.lua", "rain * dt", "rain * dt * 2");
      const { findings } = await project.report("explain");
      const line = project.read("engine.lua").split("rain * dt")[0]?.split("\n").length;
      const planted = { file: "engine.lua", line, function: "tick" };
      // Counts alone cannot tell it from the draw that it uses.
      const best = findings.find(({ suspects }) => suspects)?.suspects?.slice(0, 2);
      expect(best).toContainEqual(expect.objectContaining(planted));
    });
  });
}
