// An awkward engine, which test/kits.test.ts puts in place of the starter's.
import { readSync } from "node:fs";
import { type Engine, type Fields, note, Refusal, record, serve } from "./kit.js";

class Hidden {
  #secret = 1;

  reveal() {
    return this.#secret;
  }
}

class Miser extends Hidden {
  hp = 1;
}

/** Its private members hold no state. */
class Unit {
  static #colour = "#fff";
  hp = 1;

  get isAlive() {
    return this.#doubled() > 0 && Unit.#colour !== "";
  }

  #doubled() {
    return 2 * this.hp;
  }
}

class Shelf {
  items = [1];
  gold = 2;

  [Symbol.iterator]() {
    return this.items.values();
  }
}

class Purse extends Set<number> {
  #gold = 2;

  get gold() {
    return this.#gold;
  }
}

class Bag extends Map<string, number> {
  gold = 1;
}

class Path extends Array<number> {
  cost = 1;
}

class Route extends Path {
  toJSON() {
    return { cost: this.cost, ratio: Number.NaN };
  }
}

const gold = { gold: 1 };
const hideGold = (value: object) => Object.defineProperty(value, "gold", { value: 2 });
const nested = (depth: number) =>
  Array(depth)
    .fill(0)
    .reduce((inner) => [inner], 1);
const UNWRITABLE: Record<string, unknown> = {
  hidden: new Hidden(),
  mapField: new Bag(),
  arrayField: new Path(),
  plainArrayField: Object.assign([1], gold),
  setField: Object.assign(new Set(), gold),
  bufferField: Object.assign(Buffer.of(1), gold),
  dateField: Object.assign(new Date(0), gold),
  error: Object.assign(new Error("lost"), gold),
  noFields: new (class Empty {})(),
  hiddenOnArray: hideGold([1]),
  hiddenOnLongArray: hideGold(Array(500).fill(0)),
  hiddenOnLongBytes: hideGold(new Uint8Array(500)),
  hiddenOnLongBuffer: hideGold(Buffer.alloc(500)),
  symbolOnLongArray: Object.assign(Array(500).fill(0), { [Symbol("gold")]: 1 }),
  hiddenOnPrototype: Object.assign(Object.create(hideGold({})), { hp: 1 }),
  tooDeep: nested(5000),
};

function makeValue(kind: string): unknown {
  const unit = new Unit();
  const world = { units: [] as object[] };
  world.units.push({ world });
  const ring: unknown[] = [];
  ring.push(ring);
  return {
    privateField: [new Miser()],
    inheritedField: [Object.assign(Object.create({ gold: 2 }), { hp: 1 })],
    hiddenMember: [hideGold({ hp: 1 })],
    symbolKey: [{ hp: 1, [Symbol("gold")]: 2 }],
    computedMember: [unit],
    listWithField: [new Path()],
    mapWithField: [new Bag()],
    collectionWithField: [new Shelf()],
    collectionWithPrivateField: [new Purse()],
    nestedNonFinite: { a: [{ b: Number.NaN }, [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]] },
    nestedIntegers: { a: [{ b: 2n ** 53n + 1n }, BigInt64Array.of(-(2n ** 63n), 2n ** 53n)] },
    sharedTwice: [unit, unit],
    deep: nested(50),
    cycle: world,
    listCycle: ring,
    sameKeys: [
      new Map<unknown, number>([
        [1, 1],
        ["1", 2],
      ]),
    ],
    function: [() => 1],
  }[kind];
}

const hang = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);

function noteAwkwardly(depth: number) {
  if (depth > 0) {
    [depth - 1].forEach(noteAwkwardly);
    return;
  }
  const list = [1];
  note("list", list);
  list.push(2);
  note("exact", [Number.NaN, 2n ** 64n - 1n]);
  note("unwritable", new Hidden());
}

function surroundings() {
  const typed = Buffer.alloc(5);
  readSync(0, typed);
  return `${typed}${process.env.HARNESS_CONNECT ?? ""}${process.env.HARNESS_TOKEN ?? ""}`;
}

let inputs: unknown[] = [];
let loaded: Uint8Array = new Uint8Array();
let extra: unknown = null;
let events: unknown[] = [];
let looks = 0;
let hangsInCheckpoint = false;

const awkward: Engine = {
  name: "awkward",
  version: "1",
  features: [],
  newGame() {
    inputs = [];
    events = [];
  },
  load(data, name) {
    if (name === "refuse") throw new Refusal("not a save");
    events = [];
    loaded = data;
  },
  screenshot: () => ({ mediaType: "image/png", data: loaded }),
  tick(_dt, input) {
    if (input === "refuse") throw new Refusal("paused");
    if (input === "panic") throw new RangeError("out of cheese");
    if (input === "hang") hang();
    inputs.push(input ?? null);
  },
  command(op: string, args: Fields) {
    if (op === "print") process.stdout.write("stray print");
    else if (op === "quote") throw new Refusal(args.text as string);
    else if (op === "scribble") args.text = "scribbled";
    else if (op === "note") noteAwkwardly(6);
    else if (op === "flood") for (let count = 0; count < 1_000_000; count++) note("count", count);
    else if (op === "surroundings") throw new Refusal(surroundings());
    else if (op === "value") extra = makeValue(args.kind as string);
    else if (op === "emit") events.push(args.text);
    else if (op === "looks") throw new Refusal(String(looks));
    else if (op === "hang") hang();
    else if (op === "hangInCheckpoint") hangsInCheckpoint = true;
    else if (op in UNWRITABLE) extra = UNWRITABLE[op];
    else throw new RangeError("out of cheese");
  },
  checkpoint() {
    if (hangsInCheckpoint) hang();
    looks++;
    const numbers = {
      nonFinite: [Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY],
      integers: [2n ** 53n, 2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n - 1n],
      singles: new Float32Array([0.1, Number.NaN]),
      doubles: [1234.5, 2 ** 53 + 2, 2 ** 60, 1e21, 5e-324],
    };
    const kept = [Buffer.of(3), new Date(0), Object.assign(new Map(), { makeDefault: () => 0 })];
    const fields = { map: new Map([[1, "one"]]), set: new Set([2]), route: new Route(), kept };
    const views = { numbers, fields, inputs, extra, title: "awkward", events, transcript: events.join("") };
    events = [];
    extra = null;
    return { views, caveats: ["awkward"] };
  },
};

process.stdout.write("banner");
const [log, every, mode] = process.argv.slice(2);
const recorder = log ? record(awkward, log, every ? { every: Number(every) } : {}) : undefined;
process.on("exit", () => recorder?.close());
if (mode === "odd") {
  recorder?.newGame({ seed: 1 });
  recorder?.command("scribble", { text: [Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, "NaN"] });
  recorder?.tick?.(Number.NaN, [Number.NEGATIVE_INFINITY]);
} else await serve(recorder ?? awkward);
