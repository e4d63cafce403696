// A pass must be earned. Each property starts from a set-up that passes, and changes one thing that the command was
// given. The exit code may then be 0 only if something that the user wrote excuses exactly that thing.
import { cpSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { buy, LOOK, logOf, NEW, type Request, ticks } from "./support/play-logs.js";
import { commit } from "./support/starter.js";
import { add, engine, mark, scenario, suite, tick } from "./support/suites.js";

const RUNS = Number(process.env.HARNESS_PROPERTY_RUNS ?? 14);
const holds = <T>(drawn: fc.Arbitrary<T>, check: (value: T) => Promise<void>, runs = RUNS) =>
  fc.assert(fc.asyncProperty(drawn, check), { seed: 25, numRuns: runs, endOnFailure: true });
const maybe = <T>(value: T) => fc.constantFrom(undefined, value);

const IDS = ["a", "b", "c"] as const;
const FIELDS = ["/state/total", "/state/rng", "/extra/hp"] as const;
const WITH_EXTRA = `checkpoint() { const r = structuredClone(sound.checkpoint()); r.views.extra = { hp: game.state.ticks, mp: 1 }; spoil(r.views); return r; }`;
const SOUND = engine(WITH_EXTRA, "const spoil = () => {};");

/** An engine that is wrong in one way, in the scenario with this seed alone. */
function faulty(seed: number, fault: { field?: string; at?: number; refuses?: boolean }) {
  const [, channel, field] = fault.field?.split("/") ?? [];
  return engine(
    `${WITH_EXTRA},
     newGame(p) { here = p.options.seed === ${seed}; return sound.newGame(p); },
     command(p) { return here && ${fault.refuses === true} && p.args.n === 2 ? { ok: false, reason: "no" } : sound.command(p); }`,
    `let here; const spoil = (v) => { if (here && game.state.ticks === ${fault.at}) v.${channel ?? "state"}.${field ?? "x"} += 1; };`,
  );
}

const PLAY = [add(5), tick(20, 10), add(2), mark("late"), tick(5)];
const scenarios = Object.fromEntries(IDS.map((id, i) => [id, scenario(PLAY, { start: { newGame: { seed: i } } })]));
const RULES = {
  none: {},
  ignore: { extra: { ignore: ["/hp"] } },
  wide: { state: { tolerance: [{ path: "/total", absolute: 2 }] } },
  narrow: { state: { tolerance: [{ path: "/total", absolute: 0.5 }] } },
  elsewhere: { state: { tolerance: [{ path: "/total", absolute: 2, scenarios: "c" }] } },
};
const pinnedSuites = new Map<string, Project>();

beforeAll(async () => {
  for (const name of ["none", "ignore"] as const) {
    const project = suite({
      scenarios,
      config: { reference: "ref", channels: RULES[name] },
      files: { "ref.mjs": SOUND, "port.mjs": SOUND },
    });
    await project.ok("update");
    pinnedSuites.set(name, project);
  }
});

function copyOfSuite(rules: keyof typeof RULES, channels?: string[]) {
  const project = new Project();
  cpSync((pinnedSuites.get(rules === "ignore" ? rules : "none") as Project).dir, project.dir, { recursive: true });
  const engines = { ref: "node ref.mjs", port: { command: "node port.mjs", channels } };
  return project.write({ "harness.json": { engines, reference: "ref", channels: RULES[rules] } });
}

/** The exit code of a command, or with `shards` that of the merge of its parts. */
async function verdict(project: Project, words: string[], shards: number | undefined) {
  if (!shards) return (await project.harness(...words)).code;
  const files = Array.from({ length: shards }, (_, i) => `${i + 1}.json`);
  await Promise.all(
    files.map((file, i) => project.harness(...words, "--shard", `${i + 1}/${shards}`, "--report", file)),
  );
  return (await project.harness("report", ...files)).code;
}

const setUp = fc.record({
  victim: fc.constantFrom(...IDS),
  rules: fc.constantFrom(...(Object.keys(RULES) as (keyof typeof RULES)[])),
  filter: fc.constantFrom(undefined, undefined, ...IDS),
  shards: fc.constantFrom(undefined, undefined, 2),
  bail: maybe("--bail"),
});

test("a field of a view, or an outcome", () =>
  holds(
    fc.record({
      set: setUp,
      command: fc.constantFrom(["run"], ["diff"], ["diff", "--every", "7"], ["run", "--json"]),
      fault: fc.oneof(
        { weight: 3, arbitrary: fc.record({ field: fc.constantFrom(...FIELDS), at: fc.constantFrom(0, 10, 20, 25) }) },
        fc.constant({ refuses: true }),
      ),
      channels: fc.constantFrom(undefined, undefined, ["state", "events"]),
      known: fc.option(
        fc.record({
          engine: fc.constantFrom("port", "port", "Port"),
          scenario: fc.constantFrom(...IDS, "*"),
          path: fc.constantFrom(...FIELDS),
          // No field ever has this value, so an entry that is pinned to it excuses nothing.
          actual: fc.constantFrom(undefined, undefined, -1),
        }),
        { nil: undefined, freq: 2 },
      ),
    }),
    async ({ set: { victim, rules, filter, shards, bail }, command, fault, channels, known }) => {
      const project = copyOfSuite(rules, channels).write({ "port.mjs": faulty(IDS.indexOf(victim), fault) });
      if (known) project.write({ "known.json": [{ ...known, why: "Not yet." }] });
      const field = "field" in fault ? fault.field : undefined;
      const isKnown =
        known?.engine === "port" && [victim, "*"].includes(known.scenario) && known.path === field && !known.actual;
      const isExcused =
        (filter !== undefined && filter !== victim) ||
        isKnown ||
        (field === "/extra/hp" && (rules === "ignore" || channels !== undefined)) ||
        (field === "/state/total" && (rules === "wide" || (rules === "elsewhere" && victim === "c")));
      const code = await verdict(project, [...command, filter ?? [], bail ?? [], "--engine", "port"].flat(), shards);
      if (!isExcused) expect(code).toBe(1);
      // An entry of known.json that matches nothing fails a run too.
      else if (!known) expect(code).toBe(0);
    },
    2 * RUNS,
  ));

test("a row of a lock", () =>
  holds(
    fc.record({
      set: setUp,
      row: fc.nat(4),
      edit: fc.constantFrom("digest", "channel", "label", "drop", "repeat", "empty"),
      command: fc.constantFrom("run", "run", "changes"),
    }),
    async ({ set: { victim, rules, filter, shards, bail }, row, edit, command }) => {
      const project = copyOfSuite(rules);
      if (command === "changes") commit(project, "Pin");
      const lock = project.json(`expected/${victim}.json`);
      const rows = lock.checkpoints;
      const edits = {
        digest: () => Object.assign(rows[row], { state: "0123456789abcdef" }),
        channel: () => Reflect.deleteProperty(rows[row], "events"),
        label: () => Object.assign(rows[row], { label: "other" }),
        drop: () => rows.splice(row, 1),
        repeat: () => rows.splice(row, 0, { ...rows[row], state: "0123456789abcdef" }),
        empty: () => rows.splice(0),
      };
      edits[edit]();
      project.write({ [`expected/${victim}.json`]: lock });
      if (command === "changes") expect((await project.harness("changes", "--only", "/extra/mp")).code).not.toBe(0);
      else if ((filter ?? victim) === victim)
        expect(await verdict(project, ["run", filter ?? [], bail ?? [], "--engine", "port"].flat(), shards)).not.toBe(
          0,
        );
    },
  ));

const playOf = (every: number): Request[] => [
  NEW,
  LOOK,
  ...Array.from({ length: 12 }, (_, i) => [
    buy(i),
    ...ticks(1, { push: i % 3 }),
    ...((i + 1) % every ? [] : [LOOK]),
  ]).flat(),
];

const RECORD_EDITS = {
  drop: () => "",
  // Every digit is in a field, an argument, an input or a length of step.
  digit: (line: string) => line.replace(/\d(?=\D*$)/, (digit) => String((Number(digit) % 8) + 1)),
  refuse: (line: string) => line.replace(/"result":(\{"ok":true\}|null)/, '"result":{"ok":false,"reason":"no"}'),
  comma: (line: string) => line.replace(/\}$/, ",}"),
  misspell: (line: string) => line.replace(/"method":"(\w)/, (_, first) => `"method":"${first.toUpperCase()}`),
};

test("a record of a play log, for compare and for import", () =>
  holds(
    fc.record({
      at: fc.nat(),
      edit: fc.constantFrom(...(Object.keys(RECORD_EDITS) as (keyof typeof RECORD_EDITS)[])),
      prefix: fc.constantFrom("", "", "[info] saving... "),
      command: fc.constantFrom("compare", "swapped", "import"),
      every: fc.constantFrom(1, 3),
    }),
    async ({ at, edit, prefix, command, every }) => {
      const lines = logOf(playOf(every)).trimEnd().split("\n");
      // A log may start later and end sooner, so its first and its last views may go.
      const index = 2 + (at % (lines.length - 3));
      const [line, edited] = [lines[index] as string, RECORD_EDITS[edit](lines[index] as string)];
      // A replay has no second log to miss a look in, and a purchase of nothing leaves only its event.
      fc.pre(edited !== line && !(command === "import" && edit === "drop" && line.includes("checkpoint")));
      fc.pre(!(command === "import" && edit === "digit" && /"(dt|times)":1\}/.test(line)));
      const files = { a: `${lines.join("\n")}\n`, b: `${lines.with(index, edited && prefix + edited).join("\n")}\n` };
      const project = suite({ scenarios: {}, config: { reference: "ref" }, files });
      const words = {
        compare: ["compare", "a", "b"],
        swapped: ["compare", "b", "a"],
        import: ["import", "b", "--id", "x"],
      };
      expect((await project.harness(...words[command])).code, edited).not.toBe(0);
    },
    2 * RUNS,
  ));

type Cells = Record<"frame" | "time" | "x" | "who", string | number>;
const SHAPES: Record<string, { head?: string; row(cells: Cells): string; between?: string; end?: string }> = {
  json: { row: (cells) => JSON.stringify(cells) },
  array: { head: "[\n", row: (cells) => ` ${JSON.stringify(cells)}`, between: ",\n", end: "\n]\n" },
  csv: { head: "frame,time,x,who\n", row: (cells) => Object.values(cells).join() },
  columns: {
    head: "frame   time     x   who\n",
    row: (cells) =>
      Object.values(cells)
        .map((cell) => String(cell).padStart(6))
        .join(""),
  },
  pairs: {
    row: (cells) =>
      Object.entries(cells)
        .map((pair) => pair.join("="))
        .join(" "),
  },
  blocks: { row: ({ frame, time, x, who }) => `== frame ${frame}, time=${time} ==\n  x: ${x}\n  who: ${who}` },
};

test("a row of any log", () =>
  holds(
    fc.record({
      shape: fc.constantFrom(...Object.keys(SHAPES)),
      length: fc.constantFrom(6, 300, 40_000),
      at: fc.nat(),
      edit: fc.constantFrom("x", "who", "time", "frame", "drop", "twin"),
      ignore: fc.subarray(["time", "/who"]),
      tick: maybe(["--tick", "frame"]),
      isNoisy: fc.boolean(),
    }),
    async ({ shape, length, at, edit, ignore, tick: typed, isNoisy }) => {
      const rows = (clock: number): Cells[] =>
        Array.from({ length }, (_, i) => ({
          frame: 2 * i,
          time: (i + clock) % 977,
          x: (i * 37) % 101,
          who: `u${i % 7}`,
        }));
      const [a, b, index] = [rows(0), rows(isNoisy && ignore.includes("time") ? 5 : 0), 1 + (at % (length - 2))];
      const row = b[index] as Cells;
      if (edit === "drop") b.splice(index, 1);
      else if (edit === "twin") b.splice(index + 1, 0, { ...row, x: 500 });
      else b[index] = { ...row, [edit]: edit === "who" ? "zed" : Number(row[edit]) + 1 };
      const { head = "", row: write, between = "\n", end = "\n" } = SHAPES[shape] ?? { row: String };
      const project = new Project({
        a: head + a.map(write).join(between) + end,
        b: head + b.map(write).join(between) + end,
      });
      const { code, out } = await project.harness(
        "compare",
        "a",
        "b",
        ...(typed ?? []),
        ...ignore.flatMap((name) => ["--ignore", name]),
      );
      expect(code, out).toBe(ignore.some((name) => name.endsWith(edit)) ? 0 : 1);
    },
    3 * RUNS,
  ));
