import { expect, test } from "vitest";
import { compareSource } from "../src/explain/inside/compare-source.js";
import { parseSource } from "../src/explain/source/source-file.js";

const REFERENCE = `const MAX_DEPTH = 12;
function digRoom(map, x, y) {
  const width = Math.floor(map.size / 2) + 1;
  if (x < width && y >= MAX_DEPTH) return null;
  for (const cell of map.cells) {
    if (cell.wall !== 0) continue;
    map.dug++;
  }
  carve(map, x, y);
  return width - y;
}`;

const PORT = `const maxDepth = 12
func (m *Map) DigRoom(x, y int) *int {
	width := int(math.Floor(m.size/2)) + 1
	if x < width && y >= maxDepth {
		return nil
	}
	for _, cell := range m.cells {
		if cell.wall == 0 {
			m.dug += 1
		}
	}
	m.carve(x, y)
	return width - y
}`;

const linesOf = (path: string, text: string) => [...parseSource(path, text).lines.values()];

function departures(port: string, ranInReference = true) {
  const found = compareSource(linesOf("dig.js", REFERENCE), linesOf("dig.go", port), () => ranInReference);
  return [...found].map(([line, { why }]) => `${line.number} ${why}`);
}

test("a faithful port in another idiom departs nowhere", () => {
  expect(departures(PORT)).toEqual([]);
});

test.for([
  ["= 12", "= 13", "1 has `13` where the reference's dig.js:1 has `12`"],
  ["Floor", "Round", "3 has `Round` where the reference's dig.js:3 has `floor`"],
  [")) + 1", "))", "3 lacks the `+ 1` of the reference's dig.js:3"],
  ["x < width", "x <= width", "4 has `<=` where the reference's dig.js:4 has `<`"],
  ["&&", "||", "4 has `||` where the reference's dig.js:4 has `&&`"],
  ["carve(x, y)", "carve(y, x)", "12 gives carve `y` before `x`, unlike the reference's dig.js:9"],
  ["width - y", "y - width", expect.stringMatching(/^13 has `.+` in another place than the reference's dig.js:10/)],
  ["m.dug += 1", "", "8 is where the reference's dig.js:7 goes on with `map.dug++;`"],
] as const)("%s written as %s is the one departure", ([sound, faulty, told]) => {
  const port = `${PORT.replace(sound, faulty)}\nvar dug int`;
  expect(departures(port)).toEqual([told]);
});

test("a library of the port's is not compared, unless it is the whole port", () => {
  const library = linesOf("/app/vendor/maps/dig.go", PORT.replace("x < width", "x <= width"));
  const compared = (port: typeof library) => compareSource(linesOf("dig.js", REFERENCE), port, () => true).size;
  expect([compared([...library, ...linesOf("/app/main.go", "var dug int")]), compared(library)]).toEqual([0, 1]);
});

test("two constants are not paired by a keyword argument", () => {
  const [reference, port] = [linesOf("a.py", "SLOW = Speed(limit=3)"), linesOf("b.py", "FAST = Speed(limit=9)")];
  expect(compareSource(reference, port, () => true).size).toBe(0);
});

test("a statement that the reference did not run is not missed", () => {
  expect(departures(`${PORT.replace("m.dug += 1", "")}\nvar dug int`, false)).toEqual([]);
});

test("engines that were written apart depart nowhere, though one function is alike", () => {
  const apart = (name: string) => Array.from({ length: 50 }, (_, i) => `\nvar ${name}${i} = ${i}`).join("");
  const port = linesOf("dig.go", PORT.replace("x < width", "x <= width") + apart("ours"));
  const compared = (reference: string) => compareSource(linesOf("dig.js", reference), port, () => true).size;
  expect([compared(REFERENCE + apart("theirs")), compared(REFERENCE)]).toEqual([0, 1]);
});

/** The lines at which one function in JavaScript departs from another. */
function departing(reference: string, port: string) {
  const found = compareSource(linesOf("a.js", reference), linesOf("b.js", port), () => true);
  return [...found.keys()].map(({ text }) => text.trim());
}

const WALK = `function approach(from, to, distance) {
  return Math.min(to, from + distance);
}
function walk(person, goal, minutes) {
  if (person.bags.length === 0) return;
  person.x = approach(person.x, goal, person.speed * minutes);
}`;

test("arguments that hold arithmetic are seen to be swapped", () => {
  const swapped = "person.x = approach(person.x, person.speed * minutes, goal);";
  expect(departing(WALK, WALK.replace(/person.x = .*/, swapped))).toEqual([swapped]);
});

test.for([
  [
    "parameters in another order",
    WALK.replace("to, distance)", "distance, to)").replace(
      "goal, person.speed * minutes",
      "person.speed * minutes, goal",
    ),
  ],
  ["parameters under other names", `${WALK.replaceAll("from", "person")}\nlet from = 0;`],
  ["a first line in another order", WALK.replace("walk(person, goal,", "walk(goal, person,")],
  ["a test of emptiness in another idiom", WALK.replace("person.bags.length === 0", "!person.bags")],
])("no departure: %s", ([, port = ""]) => expect(departing(WALK, port)).toEqual([]));

test.for([
  ["b.py", 'PLANS = {\n    "cafe": Plan(width=6, cost=31),\n}'],
  ["b.rs", "const PLANS: [(Kind, Plan); 1] = [\n    (Cafe, Plan { width: 6, cost: 31 }),\n];"],
])("an entry of a table in %s is held against the reference's", ([path = "", port = ""]) => {
  const reference = linesOf("a.js", "const PLANS = {\n  cafe: { width: 6, cost: 30 },\n};");
  expect([...compareSource(reference, linesOf(path, port), () => true).values()].map(({ why }) => why)).toEqual([
    "has `31` where the reference's a.js:2 has `30`",
  ]);
});

const oddOnes = (table: string, reference = "") =>
  [...compareSource(linesOf("a.js", reference), linesOf("b.js", table), () => true)].map(
    ([line, { why }]) => `${line.number} ${why}`,
  );
const tableOf = (...rows: string[]) => `const TABLE = [\n${rows.map((row) => `  ${row},\n`).join("")}];`;

test.for([
  [["1", "2", "4", "8", "61", "32", "64"], ["6 has 61 where the numbers around it lead to 16"]],
  [["0.1, 0.2, 0.3, 0.4, 0.6, 0.6, 0.7"], ["2 has 0.6 where the numbers around it lead to 0.5"]],
  [["7, 1", "3, 17", "9, 34", "2, 49", "8, 65", "1, 81", "5, 97"], ["4 has 34 where the numbers around it lead to 33"]],
  [
    ["5, 0, 9, 2", "7, 40, 7", "2, 9, 1, 5"],
    [
      "2 has 0 opposite 1 in a table that is otherwise symmetric",
      "4 has 1 opposite 0 in a table that is otherwise symmetric",
    ],
  ],
  [
    ["-17, -16, -15, 1", "17, 16, 14, -1"],
    [
      "2 has -15 and no 15, where the other numbers come in pairs",
      "3 has 14 and no -14, where the other numbers come in pairs",
    ],
  ],
])("in %j, one entry breaks the pattern", ([rows = [], told]) => expect(oddOnes(tableOf(...rows))).toEqual(told));

test.for([
  ["a whole pattern", "1, 2, 4, 8, 16, 32, 64"],
  ["a last value apart", "0, 1, 2, 3, 4, 5, 6, 255"],
  ["a first value apart", "-9, 1, 2, 3, 4, 5, 6, 7"],
  ["a short run", "1, 2, 3, 5, 5, 6"],
  ["two entries out", "1, 2, 3, 9, 5, 6, 0, 8, 9, 10"],
  ["one among zeros", "0, 0, 0, 7, 0, 0, 0, 0, 0"],
  ["a mask", "1, 1, 0, 1, 1, 1, 1, 1, 1, 1"],
  ["arithmetic", "1 + 2 + 3 + 9 + 5 + 6 + 7 + 8"],
])("no odd entry: %s", ([, row = ""]) => expect(oddOnes(tableOf(row))).toEqual([]));

test("an odd entry that the reference has too is meant", () => {
  const table = tableOf("10, 20, 30, 45, 50, 60, 70");
  expect([oddOnes(table).length, oddOnes(table, table).length]).toEqual([1, 0]);
});

const DRAW = `function random(tower) {
  tower.seed = (tower.seed * 1103515245 + 12345) % 2 ** 31;
  return tower.seed / 65536;
}`;

test("a function under another name is known by what it does", () => {
  const port = DRAW.replace("random", "nextDraw").replace("2 ** 31", "2147483648");
  expect([departing(DRAW, port), departing(DRAW, port.replace("12345", "12354"))]).toEqual([
    [],
    ["tower.seed = (tower.seed * 1103515245 + 12354) % 2147483648;"],
  ]);
});

test("a second function that is much like one of the reference's is not held against it", () => {
  const second = DRAW.replace("random", "shuffled").replace("12345", "54321");
  expect([
    departing(DRAW, `${DRAW}\n${second}`),
    departing(DRAW, `${DRAW.replace("random", "next")}\n${second}`),
  ]).toEqual([[], []]);
});

test("in a function that was rewritten, a gap with little in common around it is no departure", () => {
  const padding = (mark: string) => `  x ${mark} y;\n`.repeat(12).replaceAll("x", mark === "*" ? "b" : "a");
  const body = (mark: string, sign: string) => `function f(a, b, y) {\n${mark}  return 7 ${sign} 9;\n}`;
  expect([
    departing(body("", "+"), body("", "-")),
    departing(body(padding("*"), "+"), body(padding("%"), "-")).filter((text) => text.includes("return")),
  ]).toEqual([["return 7 - 9;"], []]);
});

test.for([
  ["DugShare: 0.2,", "dugShare: 0.1,", ["2 gives DugShare 0.2, and the reference's a.js:2 gives it 0.1"]],
  ["DugShare: 0.10,", "dugShare: 0.1,", []],
  ["Width: 2,", "width: 1,", []],
  ["maxTries = 20;", "maxTries = 0;\n  maxTries++;", []],
] as const)("a setting in code that is otherwise unlike: %s against %j", ([ours, theirs, told]) =>
  expect(
    oddOnes(
      `function defaults() {\n  ${ours}\n}`,
      `function dig(a, b, c) {\n  ${theirs}\n  return a * b + c > 4 || !a;\n}`,
    ),
  ).toEqual(told),
);
