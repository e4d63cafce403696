// What every kit's recorder must do. Given `LOG [EVERY]`, an awkward engine is served through one. For these tests:
// - `emit` adds `args.text` to two streams: the list `events` and the string `transcript`. Every checkpoint has both,
//   and drains them. An accepted newGame or load empties them. The view `title` is always "awkward".
// - A load whose name is "refuse" is refused.
// - `looks` is refused, with the number of checkpoints that the engine has given as its reason.
// - `hang`, and a step whose input is "hang", never return. After `hangInCheckpoint`, a checkpoint never does.
// - Given `LOG 0 odd`, it serves nothing. It makes the calls of `oddCalls` on the recorder, closes it and exits.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { NUMBERS } from "./cases.js";
import type { Kit } from "./kit.js";
import { afterNewGame, command, type Launch, type Request, runToEnd, talkOnStdio } from "./wire.js";

const LOG = "play.jsonl";
const OK = { ok: true };
const NEW_GAME = { method: "newGame", params: { options: { seed: 1 } }, result: OK };

const tick = (input?: unknown, times = 1): Request => ["tick", { dt: 0.5, times, input }];
const line = ([method, params = {}]: Request, result?: object) => ({ method, params, result });
const emit = (text: string) => command("emit", { text });
const steps = (count: number) => Array(count).fill(line(tick()));

const CHECKPOINT: Request = ["checkpoint"];

/** What JSON.parse would round or reject is read as `{ bare: its text }`. */
const bare = (token: string) => ({ bare: token });
const parseLine = (text: string) =>
  JSON.parse(text.replace(/(?<=[:,[])(NaN|-?Infinity|-?\d{16,})(?=[,\]}])/g, '{"bare":"$1"}'));

const oddCalls = (given: (token: string) => unknown) => [
  line(["newGame", { options: { seed: 1 } }], OK),
  line(command("scribble", { text: [given("NaN"), given("Infinity"), given("-Infinity"), "NaN"] }), OK),
  line(["tick", { dt: bare("NaN"), times: 1, input: [given("-Infinity")] }]),
];

/** The views that all awkward engines share. */
function views(inputs: unknown[]) {
  return line(["checkpoint"], { views: expect.objectContaining({ numbers: NUMBERS, inputs }), caveats: ["awkward"] });
}

export function describeRecorder({ unwritable, wireIntegers, quotesNonFinite }: Kit, launch: () => Launch) {
  const recording = (...words: string[]) => ({ ...launch(), argv: [...launch().argv, ...words] });
  const inProject = (path: string) => join(launch().cwd, path);
  const read = (path: string) => readFileSync(inProject(path), "utf8");

  function write(path: string, text: string) {
    mkdirSync(dirname(inProject(path)), { recursive: true });
    writeFileSync(inProject(path), text);
  }

  function logged(path = LOG, parse: (text: string) => ReturnType<typeof JSON.parse> = JSON.parse) {
    const lines = read(path).split("\n");
    expect(lines.pop()).toBe("");
    return lines.map((text) => parse(text));
  }

  const streamsOf = (results: { views?: { events: string[]; transcript: string } }[]) =>
    results.flatMap((result) => (result?.views ? [[result.views.events, result.views.transcript]] : []));

  /** Gives the streams that the game got and those that were logged. The game must get what it would unrecorded. */
  function playWithStreams(every: string, requests: Request[]) {
    const { replies } = talkOnStdio(recording(LOG, every), requests);
    expect(replies).toEqual(talkOnStdio(launch(), requests).replies);
    const [got, written] = [replies, logged()].map((lines) => streamsOf(lines.map(({ result }) => result)));
    return { got, written };
  }

  /** Runs the check until it passes, while the engine still waits for more, and then kills the engine. */
  async function whileRunning(every: string, requests: Request[], check: () => void) {
    const { argv, cwd } = recording(LOG, every);
    // As a group, so that an engine behind a relay is killed too.
    const detached = process.platform !== "win32";
    const child = spawn(argv[0] ?? "", argv.slice(1), { cwd, detached, stdio: ["pipe", "ignore", "ignore"] });
    const ended = once(child, "exit");
    try {
      child.stdin.write(afterNewGame(requests));
      await vi.waitFor(check, { timeout: 20_000, interval: 20 });
    } finally {
      if (child.exitCode === null) process.kill((detached ? -1 : 1) * Number(child.pid), "SIGKILL");
      await ended;
    }
  }

  describe("its recorder", () => {
    beforeEach(() => {
      for (const path of [LOG, "logs.d"]) rmSync(inProject(path), { recursive: true, force: true });
    });

    const aim = { aim: 0.30000000000000004 };
    const scribble = command("scribble", { text: "as it was" });
    const quote = command("quote", { text: 'é🏢"\n' });
    const load: Request = ["load", { data: "AP8Q", name: "slot.sav", options: { money: 5 } }];
    const game = [
      scribble,
      tick(aim),
      quote,
      tick("refuse"),
      tick(undefined, 2),
      load,
      command("panic"),
      tick("panic"),
    ];

    test("writes each call, and the views after a start, every few steps and on closing", () => {
      talkOnStdio(recording(LOG, "2"), [...game, tick()]);
      expect(logged()).toEqual([
        NEW_GAME,
        views([]),
        line(scribble, OK),
        line(tick(aim)),
        line(quote, { ok: false, reason: 'é🏢"\n' }),
        line(tick("refuse"), { ok: false, reason: "paused" }),
        line(tick()),
        views([aim, null]),
        line(tick()),
        line(load, OK),
        views([aim, null, null]),
        line(command("panic")),
        line(tick("panic")),
        line(tick()),
        views([aim, null, null, null]),
      ]);
    });

    test("answers as the engine itself does", () => {
      const requests: Request[] = [["initialize", { protocol: 1 }], ...game, ["checkpoint"], ["save"], ["screenshot"]];
      expect(talkOnStdio(recording(LOG, "2"), requests).replies).toEqual(talkOnStdio(launch(), requests).replies);
    });

    test("writes the views every 60 steps unless told, and not again on closing", () => {
      talkOnStdio(recording(LOG), [tick(undefined, 60)]);
      expect(logged()).toEqual([NEW_GAME, views([]), ...steps(60), views(Array(60).fill(null))]);
    });

    test("with an interval of 0, writes only the views that the game asks for", () => {
      talkOnStdio(recording(LOG, "0"), [tick(), ["checkpoint"], tick()]);
      expect(logged()).toEqual([NEW_GAME, ...steps(1), views([null]), ...steps(1)]);
    });

    test("writes the views of a start on closing, if nothing came between", () => {
      talkOnStdio(recording(LOG), []);
      expect(logged()).toEqual([NEW_GAME, views([])]);
    });

    test("lets the game's own checkpoint stand for a look that is due", () => {
      const requests = [CHECKPOINT, emit("a"), tick(), CHECKPOINT, emit("b"), tick(), CHECKPOINT];
      const { got, written } = playWithStreams("1", requests);
      expect(written).toEqual(got);
      expect(got).toEqual([
        [[], ""],
        [["a"], "a"],
        [["b"], "b"],
      ]);
    });

    test("hands the game what its own looks drained, in order and once, and logs each item once", () => {
      const play = [emit("a"), tick(), emit("é"), emit("c"), tick(), tick(), emit("d"), CHECKPOINT, CHECKPOINT];
      const { got, written } = playWithStreams("1", [...play, emit("e"), tick(), scribble, CHECKPOINT]);
      expect(got).toEqual([
        [["a", "é", "c", "d"], "aécd"],
        [[], ""],
        [["e"], "e"],
      ]);
      expect(written?.map(([, transcript]) => transcript)).toEqual(["", "a", "éc", "", "d", "", "e", ""]);
      expect(written?.flatMap(([events]) => events)).toEqual(["a", "é", "c", "d", "e"]);
    });

    test.for<[string, Request, string[]]>([
      ["drops what it holds at a new game", ["newGame", { options: { seed: 2 } }], []],
      ["drops what it holds at a load", load, []],
      ["keeps what it holds at a refused load", ["load", { data: "", name: "refuse", options: {} }], ["a"]],
    ])("%s", ([, start, kept]) => {
      const { got, written } = playWithStreams("1", [emit("a"), tick(), start, CHECKPOINT]);
      expect(got).toEqual([[kept, kept.join("")]]);
      expect(written?.[1]).toEqual([["a"], "a"]);
    });

    test("looks twice only when a channel first has items", () => {
      const round = [emit("a"), tick()];
      const { replies } = talkOnStdio(recording(LOG, "1"), [...round, ...round, ...round, command("looks")]);
      // Four looks. The first finds `title` filled, and the second `inputs` and the streams.
      expect(replies.at(-1).result.reason).toBe("6");
    });

    test("still hands over what it holds once it has stopped", () => {
      const [op = ""] = Object.keys(unwritable);
      const requests = [emit("a"), tick(), command(op), tick(), emit("b"), CHECKPOINT];
      const { replies, stderr } = talkOnStdio(recording(LOG, "1"), requests);
      expect(stderr).toContain("stopped recording");
      expect(streamsOf([replies.at(-1).result])).toEqual([[["a", "b"], "ab"]]);
    });

    test("sets an earlier log aside under the first free number", () => {
      const earlier = { "play.jsonl": "last", "play.1.jsonl": "first", "play.2.jsonl": "", "play.5.jsonl": "fifth" };
      for (const [name, text] of Object.entries(earlier)) write(`logs.d/${name}`, text);
      mkdirSync(inProject("logs.d/play.3.jsonl"));
      talkOnStdio(recording("logs.d/play.jsonl", "0"), []);
      expect([1, 2, 4, 5].map((number) => read(`logs.d/play.${number}.jsonl`))).toEqual(["first", "", "last", "fifth"]);
      expect(logged("logs.d/play.jsonl")).toEqual([NEW_GAME]);
    });

    test.for([
      ["play", "play.1"],
      [".play", ".play.1"],
      ["play.v2.jsonl", "play.v2.1.jsonl"],
    ])("sets %s aside as %s", ([name, aside]) => {
      write(`logs.d/${name}`, "last");
      talkOnStdio(recording(`logs.d/${name}`, "0"), []);
      expect(read(`logs.d/${aside}`)).toBe("last");
    });

    test("writes into an empty file", () => {
      write("logs.d/play.jsonl", "");
      talkOnStdio(recording("logs.d/play.jsonl", "0"), []);
      expect(readdirSync(inProject("logs.d"))).toEqual(["play.jsonl"]);
      expect(logged("logs.d/play.jsonl")).toEqual([NEW_GAME]);
    });

    test.skipIf(process.platform === "win32")("does not record if it cannot set an earlier log aside", () => {
      // A number would make the name longer than a file's may be.
      const path = `logs.d/${"p".repeat(249)}.jsonl`;
      write(path, "last");
      const { replies, stderr } = talkOnStdio(recording(path), [tick()]);
      expect(replies[0].result).toEqual(OK);
      expect(stderr.match(/stopped recording to /g)).toHaveLength(1);
      expect(read(path)).toBe("last");
    });

    test.for<[string, string, Request[], Request]>([
      ["a command", "0", [command("hang")], command("hang")],
      ["a step", "0", [tick("hang")], tick("hang")],
      ["the game's checkpoint", "0", [command("hangInCheckpoint"), CHECKPOINT], CHECKPOINT],
      ["its own look", "4", [command("hangInCheckpoint"), tick(), scribble], CHECKPOINT],
    ])("has %s on disk, unclosed, before the engine gets it", async ([, every, requests, last]) => {
      await whileRunning(every, [tick(undefined, 3), ...requests], () => {
        const lines = read(LOG).split("\n");
        expect(JSON.parse(`${lines.pop()}}`)).toEqual(line(last));
        expect(lines.map((text) => JSON.parse(text)).filter(({ method }) => method === "tick")).toEqual(
          steps(every === "0" ? 3 : 4),
        );
      });
    });

    test("has a step's whole line on disk as soon as the step is over", async () => {
      await whileRunning("0", [tick(undefined, 3)], () => expect(logged()).toEqual([NEW_GAME, ...steps(3)]));
    });

    if (wireIntegers !== "rounded")
      test("writes a big integer in params as the engine got it, and in views as a string", () => {
        const digits = ["9007199254740993", "-9223372036854775807"];
        const n = wireIntegers === "strings" ? digits : digits.map(bare);
        talkOnStdio(recording(LOG, "0"), [
          ["newGame", `{"options":{"n":[${digits}]}}`],
          ["load", `{"data":"","name":"","options":{"n":[${digits}]}}`],
          ["command", `{"op":"scribble","args":{"n":[${digits}]}}`],
          ["tick", `{"dt":0.5,"times":1,"input":[${digits}]}`],
          CHECKPOINT,
        ]);
        expect(logged(LOG, parseLine).slice(1)).toMatchObject([
          { params: { options: { n } } },
          { params: { options: { n } } },
          { params: { args: { n } } },
          { params: { input: n } },
          { result: { views: { inputs: [digits] } } },
        ]);
      });

    test("writes NaN and the infinities in params as bare tokens", () => {
      const { status, stderr } = runToEnd(recording(LOG, "0", "odd"), "");
      expect(status, stderr).toBe(0);
      expect(logged(LOG, parseLine)).toEqual(oddCalls(quotesNonFinite ? String : bare));
    });

    test("writes a dt of 0, or a negative one, as it is", () => {
      const ticks = [0, -0.25].map((dt): Request => ["tick", { dt, times: 1 }]);
      talkOnStdio(recording(LOG, "0"), ticks);
      expect(logged()).toEqual([NEW_GAME, ...ticks.map((request) => line(request))]);
    });

    test("stops at a view that cannot be written, says so once, and lets the game go on", () => {
      const [op = "", message = /^$/] = Object.entries(unwritable)[0] ?? [];
      const { replies, stderr } = talkOnStdio(recording(LOG, "1"), [command(op), tick(), command(op), tick()]);
      expect(replies.map((reply) => reply.result)).toEqual([OK, OK, OK, OK]);
      expect(stderr.match(/stopped recording to play\.jsonl: .*/g)).toEqual([expect.stringMatching(message)]);
      expect(logged()).toEqual([NEW_GAME, views([]), line(command(op), OK), line(tick()), line(["checkpoint"])]);
    });

    const unwritableLogs = ["no such folder/play.jsonl", ...(existsSync("/dev/full") ? ["/dev/full"] : [])];
    test.for(unwritableLogs)("says once that it cannot write to %s, and lets the game go on", (path) => {
      const { replies, stderr } = talkOnStdio(recording(path, "2"), [tick(undefined, 3), quote]);
      expect(replies.map((reply) => reply.result.ok)).toEqual([true, false]);
      expect(stderr.match(/stopped recording to .*?: \S/g)).toEqual([expect.stringContaining(` to ${path}: `)]);
    });
  });
}
