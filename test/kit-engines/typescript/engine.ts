// An awkward engine, which test/kits.test.ts puts in place of the starter's.
import { readSync } from "node:fs";
import { type Engine, type Fields, note, Refusal, record, serve } from "./kit.js";

class Hidden {
  #secret = 1;

  reveal() {
    return this.#secret;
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
const UNWRITABLE: Record<string, unknown> = {
  hidden: new Hidden(),
  mapField: new Bag(),
  arrayField: new Path(),
  plainArrayField: Object.assign([1], gold),
  setField: Object.assign(new Set(), gold),
  bufferField: Object.assign(Buffer.of(1), gold),
  dateField: Object.assign(new Date(0), gold),
  error: Object.assign(new Error("lost"), gold),
};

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

const awkward: Engine = {
  name: "awkward",
  version: "1",
  features: [],
  newGame() {
    inputs = [];
  },
  load(data) {
    loaded = data;
  },
  screenshot: () => ({ mediaType: "image/png", data: loaded }),
  tick(_dt, input) {
    if (input === "refuse") throw new Refusal("paused");
    if (input === "panic") throw new RangeError("out of cheese");
    inputs.push(input ?? null);
  },
  command(op: string, args: Fields) {
    if (op === "print") process.stdout.write("stray print");
    else if (op === "quote") throw new Refusal(args.text as string);
    else if (op === "scribble") args.text = "scribbled";
    else if (op === "note") noteAwkwardly(6);
    else if (op === "flood") for (let count = 0; count < 1_000_000; count++) note("count", count);
    else if (op === "surroundings") throw new Refusal(surroundings());
    else if (op in UNWRITABLE) extra = UNWRITABLE[op];
    else throw new RangeError("out of cheese");
  },
  checkpoint() {
    const numbers = {
      nonFinite: [Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY],
      integers: [2n ** 53n, 2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n - 1n],
      singles: new Float32Array([0.1, Number.NaN]),
      doubles: [1234.5, 2 ** 53 + 2, 2 ** 60, 1e21, 5e-324],
    };
    const kept = [Buffer.of(3), new Date(0), Object.assign(new Map(), { makeDefault: () => 0 })];
    const fields = { map: new Map([[1, "one"]]), set: new Set([2]), route: new Route(), kept };
    const views = { numbers, fields, inputs, extra };
    extra = null;
    return { views, caveats: ["awkward"] };
  },
};

process.stdout.write("banner");
const [log, every] = process.argv.slice(2);
const recorder = log ? record(awkward, log, every ? { every: Number(every) } : {}) : undefined;
process.on("exit", () => recorder?.close());
await serve(recorder ?? awkward);
