import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";

const compared = (a: string | Buffer, b: string | Buffer, ...flags: string[]) =>
  new Project({ a, b }).report("compare", "a", "b", ...flags);
const lines = (length: number, line: (i: number) => string) =>
  Array.from({ length }, (_, i) => `${line(i)}\n`).join("");
const hex = (value: number, width = 2) => value.toString(16).toUpperCase().padStart(width, "0");

describe("where two logs part", () => {
  const trace = (flagsAt: (i: number) => number, late = 0) =>
    lines(
      60,
      (i) =>
        `${hex(0xc000 + 2 * i, 4)}  86 00  STX $00 = ${hex(i)}   A:${hex(i * 7)} P:${hex(flagsAt(i))} PPU:  0,${String(3 * i).padStart(3)} CYC:${7 + 3 * i + (i >= 20 ? late : 0)}`,
    );

  test("a CPU trace: the line, the bit, the instruction before, and that it heals", async () => {
    const { report, stdout } = await compared(
      trace(() => 0x24),
      trace((i) => (i === 30 || i === 31 ? 0x64 : 0x24)),
    );
    expect(report.findings).toMatchObject([
      { source: "b:31", differences: [{ path: "/P", expected: 24, actual: 64 }] },
    ]);
    expect(report.rows?.parting).toMatchObject({ lines: [31, 31], bits: { onlyExpected: [], onlyActual: [6] } });
    expect(stdout).toMatch(/paired by CYC.*30 {2}C03A.*it heals: it differs in 2 rows, up to line 32/s);
  });

  test("the tick itself may be what differs", async () => {
    const { report } = await compared(
      trace(() => 0x24),
      trace(() => 0x24, 3),
    );
    expect(report.rows?.fields).toMatchObject([{ path: "/CYC", lines: [21, 21], expected: 67, actual: 70 }]);
  });

  test("an extra row is one finding, with a counter or with none", async () => {
    for (const line of [
      (i: number) => `${i >> 2},${(i * 31) % 17},wolf`,
      (i: number) => `${(i * 7) % 5},${(i * 31) % 17},wolf`,
    ]) {
      const rows = lines(40, line).split("\n");
      const [a, b] = [rows, rows.toSpliced(21, 0, `${rows[21]?.split(",")[0]},99,tooltip`)].map(
        (all) => `turn,value,who\n${all.join("\n")}`,
      );
      const { report } = await compared(a as string, b as string);
      expect([report.findings.map(({ message }) => message), report.rows?.fields]).toEqual([
        [expect.stringContaining("line 23, b has 1 extra row")],
        [],
      ]);
    }
  });

  test("noise does not hide the real field, is never left out unasked, and the offered command leaves it out", async () => {
    const log = (player: string, second: number, bad: number) =>
      lines(
        30_000,
        (i) =>
          `12:00:${10 + second}.${i} frame=${i} player=${player} crc=${hex(i < bad ? i : i + 1, 8)} gold=${i < bad ? 5 : 6 + i - bad}`,
      );
    const { report, stdout } = await compared(log("ann", 0, 1e9), log("bob", 1, 29_000));
    expect(report.findings).toMatchObject([{ source: "b:29001", channel: "gold" }]);
    expect(report.rows?.fields.map(({ path, noise }) => `${path} ${noise}`)).toEqual([
      "/time clock",
      "/player name",
      "/crc checksum",
      "/gold undefined",
    ]);
    expect(stdout).toMatch(/it grows.*next: harness compare a b --ignore time --ignore player --ignore crc/s);
    expect((await compared(log("ann", 0, 1e9), log("bob", 1, 1e9))).code).toBe(1);
    expect(
      (await compared(log("ann", 0, 1e9), log("bob", 1, 1e9), "--ignore", "time", "--ignore", "Player")).code,
    ).toBe(0);
  });

  test("a table against its restart, with a cause, and then within a tolerance", async () => {
    const table = (from: number, energy: (step: number) => number) =>
      `Run of ${from}\n  Step   Temp   Total_Energy\n${lines(20 - from, (i) => `${String(10 * (from + i)).padStart(6)}   1.5   ${energy(from + i)}`)}`;
    const [a, b] = [table(0, (step) => step / 7 + 1), table(8, (step) => Math.fround(step / 7 + 1))];
    expect((await compared(a, b)).findings).toMatchObject([
      { channel: "Total_Energy", cause: { id: "float32" }, source: "b:3" },
    ]);
    const channels = { Total_Energy: { tolerance: [{ path: "", relative: 1e-6 }] } };
    await new Project({ a, b, "harness.json": { channels } }).ok("compare", "a", "b");
  });

  test("line numbers and ticks hold after megabytes that are equal", async () => {
    const blocks = (last: number) =>
      lines(100_000, (i) => (i % 50_000 === 0 ? `== turn ${i} ==` : `  unit${i % 9} hp: ${i === 99_999 ? last : i}`));
    const { report } = await compared(blocks(1), gzipSync(blocks(2)));
    expect([report.rows?.parting?.lines, report.logs?.firstDiffers]).toEqual([[100_000, 100_000], 50_000]);
    const step = '{"method":"tick","params":{"dt":1,"times":2}}\n'.repeat(50);
    const play = (last: number) =>
      `{"method":"newGame","params":{}}\n${lines(2000, (i) => `${step}{"method":"checkpoint","params":{},"result":{"views":{"state":{"x":${i < 1999 ? i : last}}}}}`)}`;
    expect((await compared(play(1), play(2))).report.logs).toMatchObject({
      lastAgreed: 199_900,
      firstDiffers: 200_000,
    });
  });
});

describe("a file as it is really saved reads as a clean one", () => {
  const table = (bad: number) => `turn,who,gold\n${lines(9, (i) => `${i},"José, ${i}",${i === 6 ? bad : 1.5}`)}`;
  test.each<[string, (text: string) => string | Buffer]>([
    ["UTF-16", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
    ["gzip with a BOM", (text) => gzipSync(`\ufeff${text}`)],
    ["Latin-1", (text) => Buffer.from(text, "latin1")],
    ["a title and empty rows", (text) => `Exported on Monday,,\n\n${text.replace("\n3", "\n,,\n3")}`],
    ["semicolons and decimal commas", (text) => text.replace(/,(?! )/g, ";").replaceAll(".5", ",5")],
    [
      "tabs and another case",
      (text) =>
        text
          .replace(/,(?! )/g, "\t")
          .replace("turn", "Turn")
          .replace("gold", "GOLD"),
    ],
  ])("%s", async (_name, saved) => {
    expect((await compared(table(1.5), saved(table(1.5)))).code).toBe(0);
    expect((await compared(table(1.5), saved(table(2.5)))).findings).toMatchObject([
      { differences: [{ path: "/gold", actual: 2.5 }] },
    ]);
  });
});

describe("what is not compared does not pass", () => {
  const frames = (ticks: number[], more = "") =>
    ticks.map((frame) => `{"frame":${frame},"x":${frame < 0 ? 0 : 1}}\n`).join("") + more;
  const every = (step: number, slip = 0) =>
    Array.from({ length: 120 / step + 1 }, (_, i) => i * step + (i * step > 60 ? slip : 0));

  test.each<[string, string, string, number]>([
    ["different rates", frames(every(2)), frames(every(3)), 0],
    ["a closing sample", frames(every(10)), frames([0, 10, 20, 25]), 0],
    ["a last line that is cut", frames([1, 2, 3]), frames([1, 2], '{"frame":3,"x'), 0],
    ["a clock that slips", frames(every(10)), frames(every(10, 1)), 1],
    ["a clock that slips at another rate", frames(every(2)), frames(every(4, 1)), 1],
    ["a lost sample at another rate", frames(every(1)), frames(every(10).toSpliced(4, 1)), 1],
    ["a line with no tick", frames([1, 2], '{"gold":1}\n'), frames([1, 2], '{"gold":2}\n'), 1],
    ["one at different rates", frames(every(2), '{"gold":1}\n'), frames(every(3), '{"gold":2}\n'), 1],
    ["a second record of a tick", frames([1, 2]), frames([1, 2], '{"frame":2,"x":9}\n'), 1],
    ["a record after other text", frames([1, 2, 3]), frames([1, 2], 'saving... {"frame":3,"x":9}\n'), 1],
    ["a whole last line with no line end", frames([1, 2]), frames([1], '{"frame":2,"x":nan}'), 1],
    ["a shorter last value", "frame=1 x=5\nframe=2 x=12\n", "frame=1 x=5\nframe=2 x=1", 1],
    ["plain lines that end sooner", "north\neast\nsouth\n", "north\neast\n", 1],
    ["hex that would read as one number", "v=1E02 w=AB\n", "v=0100 w=AB\n", 1],
  ])("%s", async (_name, a, b, code) => {
    expect((await compared(a, b)).code).toBe(code);
  });

  test("nor does a log of which --ignore leaves only the tick", async () => {
    const log = lines(5, (i) => JSON.stringify({ state: { clock: i, x: i * i } }));
    expect((await compared(log, log, "--tick", "clock", "--ignore", "x")).report.tally).toMatchObject({
      agreed: 0,
      unchecked: 10,
    });
  });

  test.each<[string | Buffer, string]>([
    [Buffer.from([1, 0, 0, 0, 2, 0, 0, 0, 7]), "b is no text"],
    ["\n\n", "b is empty"],
    ["name,size\nx,1\ny,2\n", "no field in common"],
  ])("two logs with nothing to pair get a message that names the cause: %#", async (b, message) => {
    expect(await new Project({ a: frames([1, 2]), b }).harness("compare", "a", "b")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test("a line of many megabytes is read, whole or cut", async () => {
    const state = JSON.stringify(Array.from({ length: 400_000 }, (_, i) => `k${i}`));
    const long = JSON.stringify({ frame: 3, state });
    expect((await compared(frames([1, 2], `${long}\n`), frames([1, 2], long.slice(0, -20)))).code).toBe(0);
    expect(
      (await compared(`x=${"y".repeat(5e6)} ${"1 ".repeat(1e6)}\n`, `x=${"y".repeat(5e6)} ${"1 ".repeat(1e6)}2\n`))
        .code,
    ).toBe(1);
  });
});

test.each([
  [(i: number) => (i ? `${i},5,1,1` : "frame,t,x,y"), '301,910",5,7",1,1', '301,910",5,8",1,1'],
  [(i: number) => `{"frame":${i},"t":5,"hp":5}`, '{"frame":301,"t":5}{"t":1}', '{"frame":301,"t":5}{"t":2}'],
  [(i: number) => `{"frame":${i},"t":5,"hp":5}`, '{"frame":301,"t":5,"hp":5}', '{"frame":301,"t":5;hp=9,"hp":5}'],
])("--ignore hides nothing in a row that is malformed: %#", async (row, first, second) => {
  const log = (odd: string) => Array.from({ length: 400 }, (_, i) => `${i === 301 ? odd : row(i)}\n`).join("");
  const project = new Project({ a: log(first), b: log(second) });
  expect((await project.report("compare", "a", "b", "--ignore", "t")).code).toBe(1);
});
