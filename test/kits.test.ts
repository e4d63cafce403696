import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { KITS, NUMBERS } from "./kit-engines/cases.js";
import { DRAWS, linesAt, NOTES_OFF, NOTES_ON, type Note } from "./kit-engines/notes.js";
import { describeRecorder } from "./kit-engines/recording.js";
import { describeValues } from "./kit-engines/values.js";
import { afterNewGame, command, connected, listen, type Request, runToEnd, talkOnStdio } from "./kit-engines/wire.js";
import { Project, ROOT } from "./support/harness.js";

// On x86-64 the compilers fuse a multiply and an add only when told that they may; on arm64 they need no telling.
const CAN_FUSE = existsSync("/proc/cpuinfo") && /\bfma\b.*\bavx2\b/.test(readFileSync("/proc/cpuinfo", "utf8"));
const BUILD_ENV: Record<string, string> = CAN_FUSE ? { GOAMD64: "v3", CFLAGS: "-mfma", CXXFLAGS: "-mfma" } : {};

const base64 = (text: string) => Buffer.from(text, "latin1").toString("base64");

for (const kit of KITS) {
  const { language, installed, interpreter, stacks, fields, unwritable } = kit;
  describe.skipIf(!installed)(`the ${language} kit${interpreter ? ` on ${interpreter}` : ""}`, () => {
    const project = new Project();

    async function harness(...args: string[]) {
      const result = await project.start(args, BUILD_ENV).done;
      expect(result.code, result.out).toBe(0);
      return result;
    }

    function launch(flags: string[] = []) {
      const entry = project.json("harness.json").engines[language];
      return { argv: [...(kit.relay ?? []), ...(entry.command ?? entry).split(" "), ...flags], cwd: project.dir };
    }

    const talk = (...requests: Request[]) => talkOnStdio(launch(), requests);
    const results = (...requests: Request[]) => talk(...requests).replies.map((reply) => reply.result);
    const withPlaces = (...requests: Request[]) =>
      talkOnStdio(launch(kit.placesFlags), requests).replies.map((reply) => reply.result);

    describe("its starter", () => {
      beforeAll(async () => {
        await harness("init", ".", "--lang", language);
        if (interpreter) project.replace("harness.json", `"command": "${language} `, `"command": "${interpreter} `);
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
        const outcomes = results(...loads, ["checkpoint"]);
        expect(outcomes.pop()).toEqual({ views: { state: { rng: 1, water: 0, coins: 0 }, events: [] } });
        expect(outcomes).toEqual(garbage.map(() => ({ ok: false, reason: "not a save" })));
      });

      test("gives an error for an unknown op", () => {
        expect(talk(command("dance")).replies[0].error.message).toContain("unknown op: dance");
      });

      test("notes each draw and who drew it, and changes no view", () => {
        const play: Request[] = [["tick", { dt: 1, times: 2 }], command("roll"), ["checkpoint"]];
        const [started, , , checkpoint, taken] = withPlaces(NOTES_ON, ...play, NOTES_OFF);
        expect(started).toBeNull();
        expect(checkpoint).toEqual(results(...play)[2]);
        expect(taken).toEqual({ notes: DRAWS.map((value) => ({ name: "draw", value, at: expect.any(Array) })) });
        const own = stacks ? [expect.stringMatching(/note\("draw"/i)] : [];
        const drawnFor = (name: string) => [...own, expect.stringContaining(`${name} `)];
        const places = taken.notes.map((note: Note) => linesAt(note, project.dir));
        expect(places).toEqual(["rain", "rain", "pips"].map(drawnFor));
      });

      test("keeps only the notes since they were last turned on", () => {
        const roll = command("roll");
        const all = results(roll, NOTES_OFF, NOTES_ON, roll, NOTES_ON, roll, NOTES_OFF, roll, NOTES_OFF);
        expect([all[1], all[6], all[8]]).toMatchObject([
          { notes: [] },
          { notes: [{ value: DRAWS[2] }] },
          { notes: [] },
        ]);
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

      // In one process, as some hosts take a second to start.
      test("a view that cannot be written is an error", () => {
        const cases = Object.entries(unwritable);
        const { replies } = talk(...cases.flatMap(([op]): Request[] => [command(op), ["checkpoint"], ["checkpoint"]]));
        for (const [op, message] of cases) {
          const [, failed, next] = replies.splice(0, 3);
          expect.soft(failed.error?.message, op).toEqual(expect.stringMatching(message));
          expect.soft(next.result?.caveats, op).toEqual(["awkward"]);
        }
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
      if (kit.wireIntegers !== "rounded")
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

      test("notes a value exactly and as it was, or says that it cannot", () => {
        const [, outcome, { notes }] = withPlaces(NOTES_ON, command("note"), NOTES_OFF);
        expect(outcome).toEqual({ ok: true });
        expect(notes).toMatchObject([
          { name: "list", value: [1] },
          { name: "exact", value: ["NaN", "18446744073709551615"] },
          { name: "unwritable", value: expect.stringMatching(/^unwritable: ./) },
        ]);
        const isWhole = language === "typescript";
        const callers = Array(isWhole ? 6 : stacks ? 3 : 0).fill(expect.stringContaining("depth - 1"));
        if (isWhole) callers.push(expect.stringContaining("noteAwkwardly(6)"));
        expect(linesAt(notes[0], project.dir)).toEqual([expect.stringContaining('"list"'), ...callers]);
      });

      test("keeps 100,000 of a million notes, and counts the rest", () => {
        const [, , { notes, dropped }, , next] = results(NOTES_ON, command("flood"), NOTES_OFF, NOTES_ON, NOTES_OFF);
        expect([notes.length, notes.at(-1).value, dropped]).toEqual([100_000, 99_999, 900_000]);
        expect(next).toEqual({ notes: [] });
      });

      test("speaks on a socket until it closes, leaves stdio alone, and unsets its variables", async () => {
        const { socket, talk, ended } = await connected(launch());
        const text = "é桑🏢".repeat(600_000);
        const [, quoted, surroundings] = await talk(
          command("print"),
          command("quote", { text }),
          command("surroundings"),
        );
        expect(quoted.result.reason === text).toBe(true);
        if (!kit.noSurroundings) expect(surroundings.result.reason).toMatch(kit.keepsVariables ? /^typed/ : /^typed$/);
        socket.end();
        expect(await ended).toEqual({ code: 0, stdout: expect.stringContaining("stray print"), stderr: "" });
      });

      test.for([0, 100])("ends quietly when its socket is reset with %i requests unanswered", async (count) => {
        const { socket, ended } = await connected(launch());
        if (count > 0) socket.write(afterNewGame(Array(count).fill(["checkpoint"])));
        socket.resetAndDestroy();
        expect(await ended).toMatchObject({ code: 0, stderr: "" });
      });

      test("says why it cannot connect", async () => {
        const { server, address: closed } = await listen();
        await new Promise((done) => server.close(done));
        for (const address of [closed, "no port"]) {
          const { status, stderr } = runToEnd(launch(), "", { HARNESS_CONNECT: address });
          expect(status).toBe(1);
          expect(stderr).toMatch(
            new RegExp(`^cannot connect to the harness at ${address} \\(HARNESS_CONNECT\\): .+\\s*$`),
          );
        }
      });

      describeValues(kit.values, launch);
      describeRecorder(kit, launch);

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
