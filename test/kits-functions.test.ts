// Tables of functions, in the eight kits whose languages cannot be served by a module's name alone.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { KITS } from "./kit-engines/cases.js";
import { CALLS, type Call, STARTER_CALLS } from "./kit-engines/functions/calls.js";
import { command, type Request, talkOnStdio } from "./kit-engines/wire.js";
import { Project, ROOT } from "./support/harness.js";

const requestOf = ({ op, args }: Call): Request => [
  "command",
  `{"op":"${op}","args":{${args ? `"args":${args}` : ""}}}`,
];

function replyTo({ gives }: Call) {
  if (gives instanceof RegExp) return { error: expect.stringMatching(gives) };
  return "threw" in gives ? { ok: false, reason: "threw" } : { ok: true };
}

for (const { language, interpreter, installed, relay = [] } of KITS) {
  if (language === "typescript" || language === "python") continue;
  describe.skipIf(!installed)(`functions in ${interpreter ?? language}`, () => {
    const project = new Project();
    const isAmong = (names: string[]) => names.some((name) => name === language || name === interpreter);

    function talk(...requests: Request[]) {
      const argv = [...relay, ...project.json("harness.json").engines[language].command.split(" ")];
      return talkOnStdio({ argv, cwd: project.dir }, requests);
    }

    /** Lays a folder over the project, and builds it by playing the commands. Gives their events. */
    async function layOver(folder: string, commands: object[]) {
      cpSync(join(ROOT, folder), project.dir, { recursive: true });
      project.write({ "scenarios/starter.json": { start: { newGame: {} }, commands } });
      return JSON.parse((await project.ok("show", "starter", "final")).stdout).events;
    }

    /** Gives the log. */
    function check(table: Call[]) {
      const calls = table.filter(({ only = [language], except = [] }) => isAmong(only) && !isAmong(except));
      const { replies, stderr } = talk(...calls.map(requestOf), ["checkpoint"], ["checkpoint"]);
      const labelled = (outcomes: unknown[]) => calls.map(({ op, args }, index) => [op, args, outcomes[index]]);
      const outcomes = replies.map(({ result, error }) => result ?? { error: error.message });
      expect(labelled(outcomes), stderr).toEqual(labelled(calls.map(replyTo)));
      const events = calls.flatMap(({ op, gives }) => (gives instanceof RegExp ? [] : { op, ...gives }));
      expect(outcomes.slice(-2)).toEqual([{ views: { events } }, { views: { events: [] } }]);
      return stderr;
    }

    describe("the starter", () => {
      let events: unknown;

      beforeAll(async () => {
        for (const folder of ["starter", language]) {
          const from = join(ROOT, "adapters/kits", folder);
          cpSync(from, project.dir, { recursive: true, filter: (path) => path !== join(from, "functions") });
        }
        project.write({ "schema.json": {} });
        if (interpreter) project.replace("harness.json", `"command": "${language} `, `"command": "${interpreter} `);
        events = await layOver(`adapters/kits/${language}/functions`, [
          { op: "add", args: [1, 2] },
          { op: "tick", dt: 1, times: 3 },
          { op: "words", args: [""], reason: "threw" },
        ]);
      });

      test("plays a scenario", () => {
        expect(events).toEqual([
          { op: "add", result: 3 },
          { op: "words", threw: true },
        ]);
      });

      test("answers each call, and logs why one threw", () => {
        expect(check(STARTER_CALLS)).toContain("the text is empty");
      });

      test("keeps no call from the last game, and has no saves", () => {
        const { replies } = talk(
          command("add", { args: [1, 2] }),
          ["newGame", { options: {} }],
          ["checkpoint"],
          ["save"],
          ["load", { data: "", name: "", options: {} }],
        );
        expect(replies[2].result).toEqual({ views: { events: [] } });
        expect(replies.slice(3).map((reply) => reply.error.code)).toEqual([-32601, -32601]);
      });
    });

    test("awkward functions answer each call", async () => {
      await layOver(`test/kit-engines/functions/${language}`, [{ op: "doNothing" }]);
      expect(check(CALLS)).toContain("a negative filling");
    });
  });
}
