import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { KITS, NUMBERS } from "./kit-engines/cases.js";
import { Project, ROOT } from "./support/harness.js";

// On x86-64 the compilers fuse a multiply and an add only when told that they may; on arm64 they need no telling.
const CAN_FUSE = existsSync("/proc/cpuinfo") && /\bfma\b.*\bavx2\b/.test(readFileSync("/proc/cpuinfo", "utf8"));
const BUILD_ENV: Record<string, string> = CAN_FUSE ? { GOAMD64: "v3", CXXFLAGS: "-mfma" } : {};

/** A method and its params, which may be given as JSON text. */
type Request = [method: string, params?: object | string];

const command = (op: string, args: object = {}): Request => ["command", { op, args }];
const base64 = (text: string) => Buffer.from(text, "latin1").toString("base64");

for (const { language, installed, fields, unwritable } of KITS) {
  describe.skipIf(!installed)(`the ${language} kit`, () => {
    const project = new Project();

    async function harness(...args: string[]) {
      const result = await project.start(args, BUILD_ENV).done;
      expect(result.code, result.out).toBe(0);
      return result;
    }

    /** Sends a newGame and then the requests, all at once. Gives the replies to the requests. */
    function talk(...requests: Request[]) {
      const lines = [["newGame", { options: { seed: 1 } }], ...requests].map(([method, params = {}], id) => {
        const text = typeof params === "string" ? params : JSON.stringify(params);
        return `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${text}}\n`;
      });
      const entry = project.json("harness.json").engines[language];
      const [program, ...args] = (entry.command ?? entry).split(" ");
      const { status, stdout, stderr } = spawnSync(program, args, {
        cwd: project.dir,
        input: `Content-Length: ${lines[0]?.length}\r\n\r\n${lines.join("")}`,
        encoding: "utf8",
        maxBuffer: 2 ** 26,
      });
      expect(status, stderr).toBe(0);
      // The awkward engines print a banner, with no line end, before the kit takes over.
      const wire = stdout.split(/\r?\n/).filter((line) => line !== "" && line !== "banner");
      const replies = wire.map((line) => JSON.parse(line));
      expect(replies.map((reply) => reply.id)).toEqual([...lines.keys()]);
      return { replies: replies.slice(1), stderr };
    }

    describe("its starter", () => {
      beforeAll(async () => {
        await harness("init", ".", "--lang", language);
      });

      test("passes the shared lock with no edit", async () => {
        const lock = readFileSync(join(ROOT, "adapters/kits/starter/expected/starter.json"), "utf8");
        expect(project.read("expected/starter.json")).toBe(lock);
        expect((await harness("run")).stdout).toContain(`${language}: 1 passed`);
      });

      test("passes the self-test with no edit", async () => {
        await harness("selftest");
      });

      test("refuses what is not a save, and keeps its game", () => {
        const garbage = ["", "\xff\x00", "null", "[]", "{}", '{"rng":1,"water":2', '{"rng":1,"water":"x","coins":3}'];
        const loads = garbage.map((text): Request => ["load", { data: base64(text), name: "", options: {} }]);
        const results = talk(...loads, ["checkpoint"]).replies.map((reply) => reply.result);
        expect(results.pop()).toEqual({ views: { state: { rng: 1, water: 0, coins: 0 }, events: [] } });
        expect(results).toEqual(garbage.map(() => ({ ok: false, reason: "not a save" })));
      });

      test("gives an error for an unknown op", () => {
        expect(talk(command("dance")).replies[0].error.message).toContain("unknown op: dance");
      });
    });

    describe("under an awkward engine", () => {
      let shown: string;

      // In the starter's folder, so that only the engine is compiled again.
      beforeAll(async () => {
        cpSync(join(ROOT, "test/kit-engines", language), project.dir, { recursive: true });
        project.write({
          "schema.json": {},
          "scenarios/starter.json": { start: { newGame: {} }, commands: [{ op: "print" }] },
        });
        shown = (await harness("show", "starter", "final")).stdout;
      });

      test("every number reaches the harness exactly", () => {
        expect(JSON.parse(shown).numbers).toEqual(NUMBERS);
      });

      test("no field is lost", () => {
        expect(JSON.parse(shown).fields).toEqual(fields);
      });

      test.for(Object.entries(unwritable))("a view that cannot be written is an error: %s", ([op, message]) => {
        const [, failed, next] = talk(command(op), ["checkpoint"], ["checkpoint"]).replies;
        expect(failed.error.message).toMatch(message);
        expect(next.result.caveats).toEqual(["awkward"]);
      });

      test("claims pipelining, and tells no features from all", () => {
        const about = { protocol: 1, name: "awkward", version: "1", features: [], pipelining: true };
        expect(talk(["initialize", { protocol: 1 }]).replies[0].result).toEqual(about);
      });

      test("declines unknown and absent methods", () => {
        expect(talk(["dance"], ["save"]).replies.map((reply) => reply.error.code)).toEqual([-32601, -32601]);
      });

      test("sends a stray print to stderr", () => {
        expect(talk(command("print")).stderr).toContain("stray print");
      });

      test("survives a panic or an exception", () => {
        const [panicked, other, next] = talk(command("panic"), command("other"), ["checkpoint"]).replies;
        expect(panicked.error).toEqual({ code: -32603, message: expect.stringContaining("out of cheese") });
        expect(other.error.code).toBe(-32603);
        expect(next.result.views.numbers).toEqual(NUMBERS);
      });

      test("gives each step its input", () => {
        const input = { aim: 0.30000000000000004 };
        const { replies } = talk(["tick", { dt: 0.5, times: 2, input }], ["tick", { dt: 1, times: 1 }], ["checkpoint"]);
        expect(replies[2].result.views.inputs).toEqual([input, input, null]);
      });

      // JavaScript's numbers are the harness's own, so it can be sent none that it would round.
      if (language !== "typescript")
        test("does not round a big integer that it is sent", () => {
          const { replies } = talk(
            ["command", '{"op":"integer","args":{"n":9007199254740993}}'],
            ["tick", '{"dt":1,"times":1,"input":{"n":[9007199254740993]}}'],
            ["checkpoint"],
          );
          expect(replies[0].result.reason).toBe("9007199254740993");
          expect(replies[2].result.views.inputs).toEqual([{ n: ["9007199254740993"] }]);
        });

      test("carries 5 MB of text both ways", () => {
        const text = 'é桑🏢\u2028"\n'.repeat(350_000);
        const { result } = talk(command("quote", { text })).replies[0];
        expect(result.ok).toBe(false);
        expect(result.reason === text).toBe(true);
      });

      test("carries any bytes both ways", () => {
        const everyByte = String.fromCharCode(...Array(256).keys());
        const saves = ["", everyByte, everyByte.slice(1), everyByte.slice(2)].map(base64);
        const requests = saves.flatMap((data): Request[] => [
          ["load", { data, name: "", options: {} }],
          ["screenshot"],
        ]);
        const pictures = talk(...requests).replies.filter((_, index) => index % 2 === 1);
        expect(pictures.map((reply) => reply.result)).toEqual(saves.map((data) => ({ mediaType: "image/png", data })));
      });

      if (language === "cpp") {
        test.for([
          ["KIT_FIELDS leaves out a field", "first, second, bytes", "first, bytes"],
          ["a derived struct would be written as its base", "Hen : Animal {}", "Hen : Animal { int eggs; }"],
        ] as const)("does not compile while %s", ([, sound, faulty]) => {
          project.write({ "faulty.cpp": project.read("engine.cpp") }).replace("faulty.cpp", sound, faulty);
          const options = { cwd: project.dir, encoding: "utf8" } as const;
          const { stderr } = spawnSync("c++", ["-std=c++17", "-fsyntax-only", "faulty.cpp"], options);
          expect(stderr).toMatch(/error: .*(structured binding|decompose|binds? )/);
        });
      }
    });
  });
}
