import type { Site } from "../source/instrument.js";
import { Events, type Frame, shownValue } from "./events.js";
import type { Segment } from "./recorder.js";

/** Each takes 14 bytes here. */
const MAX_VALUES = 4_000_000;
/** Of one site in one step, so that a hot loop leaves room for what comes after it. */
const MAX_OF_SITE = 200_000;
/** Deeper calls count as their caller's. */
const MAX_DEPTH = 48;

export type ValueType = "number" | "truth" | "text" | "list" | "null" | "other";
export const VALUE_TYPES: ValueType[] = ["number", "truth", "text", "list", "null", "other"];

/** A chain of calls. All calls that came the same way share one. */
export interface Chain {
  /** The position of its caller's chain. The first chain is that of no call. */
  caller: number;
  site: number;
  from: number;
}

/** All the values of an engine's recorded steps, in the order that they were taken. A position in it is a time. */
export interface ValueTable {
  sites: readonly Site[];
  length: number;
  site: Int32Array;
  chain: Int32Array;
  hash: Int32Array;
  /** How hard the value is to guess, and its position in `VALUE_TYPES`. */
  bits: Uint8Array;
  type: Uint8Array;
  chains: Chain[];
  /** The time at which each segment begins, and whether it is there whole. */
  starts: number[];
  isWhole: boolean[];
  /** Whether some site had more values than are kept. */
  isThinned: boolean;
  /** How often each function was entered in each segment, by its site. */
  entered: Map<number, number>[];
}

/** Languages write large and small numbers each in their own way. */
export function inOneSpelling(value: string): string {
  if (value === "-0") return "0";
  if (value[0] === '"' || !/\de|\d{16}|0\.0000/.test(value)) return value;
  return value.replace(/\d[\d.]*(e[-+]?\d+)?/g, (number) => String(Number(number)));
}

/** A condition only has to go the same way, whatever stands for that. An empty collection holds in JavaScript alone. */
export function truthOf({ value, site }: Events): string {
  if (value === "?" || value === "unordered") return value;
  const isEmpty = value === "[]" || value === "{}";
  return String(isEmpty ? !site.path.endsWith(".py") : !/^(false|-?0|""|null|undefined|NaN)$/.test(value));
}

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash;
}

function typeOf(value: string): ValueType {
  const [first] = value;
  if (first === '"') return "text";
  if (first === "t" || first === "f") return "truth";
  if (first === "[") return value.includes("?") ? "other" : "list";
  if (first === "{" || first === "?" || first === "u") return "other";
  return first === "n" ? "null" : "number";
}

function bitsOf(value: string, type: ValueType): number {
  if (type === "truth" || type === "null" || type === "other") return 0;
  if (type !== "number") return Math.min(24, 2 * (value.length - 2));
  return value.length === 1 ? Number(value > "2") + 1 : Math.min(24, 2 * value.length);
}

/** Counts one more value of a site. */
const isKept = (taken: Int32Array, { id }: Site): boolean => (taken[id] as number)++ < MAX_OF_SITE;

export function readTable(segments: readonly Segment[], sites: readonly Site[]): ValueTable {
  const room = Math.min(MAX_VALUES, Math.ceil(segments.reduce((sum, { start, end }) => sum + end - start, 0) / 4));
  const [site, chain, hash] = [new Int32Array(room), new Int32Array(room), new Int32Array(room)];
  const table: ValueTable = {
    ...{ sites, length: 0, site, chain, hash, bits: new Uint8Array(room), type: new Uint8Array(room) },
    ...{ chains: [{ caller: 0, site: 0, from: 0 }], starts: [], isWhole: [], isThinned: false, entered: [] },
  };
  const latest = new Float64Array(sites.length).fill(Number.NaN);
  const known = new Map<number, number>();
  const chainOf = (caller: number, { site: { id }, from, depth }: Frame): number => {
    const key = (caller * sites.length + from.id) * sites.length + id;
    if (depth <= MAX_DEPTH && !known.has(key))
      known.set(key, table.chains.push({ caller, site: id, from: from.id }) - 1);
    return known.get(key) ?? caller;
  };
  for (const segment of segments) {
    const [events, open, entered] = [new Events(segment, sites), [0], new Map<number, number>()];
    const taken = new Int32Array(sites.length);
    table.starts.push(table.length);
    while (table.length < room && events.next()) {
      if (events.kind === "leave") open.pop();
      else if (events.kind === "enter") {
        open.push(chainOf(open.at(-1) as number, events.frame as Frame));
        entered.set(events.site.id, (entered.get(events.site.id) ?? 0) + 1);
      } else if (!isKept(taken, events.site)) table.isThinned = true;
      else {
        const [time, value] = [
          table.length++,
          events.site.kind === "test" ? truthOf(events) : inOneSpelling(events.value),
        ];
        const type = typeOf(value);
        site[time] = events.site.id;
        chain[time] = open.at(-1) as number;
        table.type[time] = VALUE_TYPES.indexOf(type);
        // A counter's next value is easy to guess, however large it is.
        const number = type === "number" ? Number(value) : Number.NaN;
        // One language holds 32 bits signed and another unsigned. Where that matters, it shows in what is made from them.
        hash[time] = hashOf(number >= 2 ** 31 && number >>> 0 === number ? String(number | 0) : value);
        const isCounted = Number.isInteger(number) && Math.abs(number - (latest[events.site.id] as number)) <= 1;
        table.bits[time] = isCounted ? 0 : bitsOf(value, type);
        latest[events.site.id] = number;
      }
    }
    table.isWhole.push(events.kind === "end" && !events.wasCut && table.length < MAX_VALUES);
    table.entered.push(entered);
  }
  return table;
}

/** The sites that were running at a time, innermost first. */
export function stackAt({ sites, site, chain, chains }: ValueTable, time: number): Site[] {
  const stack = [site[time] as number];
  for (let at = chains[chain[time] as number] as Chain; at.caller !== 0; at = chains[at.caller] as Chain)
    stack.push(at.from);
  return stack.flatMap((id) => (id === 0 ? [] : (sites[id] as Site)));
}

/** The text of the values at some times, which the table does not keep. */
export function valuesAt(
  table: ValueTable,
  segments: readonly Segment[],
  times: readonly number[],
): Map<number, string> {
  const [found, wanted] = [new Map<number, string>(), new Set(times)];
  for (const [i, segment] of segments.entries()) {
    let time = table.starts[i] as number;
    const last = Math.max(...times.filter((one) => one < (table.starts[i + 1] ?? table.length)));
    const taken = new Int32Array(table.sites.length);
    for (const events = new Events(segment, table.sites); time <= last && events.next(); )
      if (events.kind === "value" && isKept(taken, events.site) && wanted.has(time++))
        found.set(time - 1, shownValue(events.value));
  }
  return found;
}
