import { gunzipSync, gzipSync } from "node:zlib";
import { decodeUtf8 } from "../json/decode-utf8.js";
import { type Json, type JsonObject, MAX_BYTES } from "../json/json.js";
import { parseJson } from "../json/parse-json.js";
import type { Start } from "../model/scenario.js";
import type { Dice } from "./dice.js";

/** A save that is JSON, and how to write another like it. */
interface JsonSave {
  value: Json;
  write(value: Json): Buffer;
}

const NUMBERS = [0, -1, 1, 0.5, -0.5, 255, 65_536, 2 ** 31, 2 ** 32, 2 ** 53 - 1, -(2 ** 31), 1e300];
const STRANGERS: Json[] = [null, true, "", "x", [], {}, 0];

export function asJsonSave(bytes: Buffer): JsonSave | undefined {
  const isZipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const write = (value: Json): Buffer =>
    isZipped ? gzipSync(JSON.stringify(value)) : Buffer.from(JSON.stringify(value));
  try {
    return {
      value: parseJson(decodeUtf8(isZipped ? gunzipSync(bytes, { maxOutputLength: MAX_BYTES }) : bytes)),
      write,
    };
  } catch {
    return undefined;
  }
}

/** One place in a value, changed. Each field is as likely as another, however many items a list has. */
function mutatedValue(value: Json, dice: Dice, depth = 0): Json {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  const chosen = dice.pick(entries);
  if (chosen && (depth === 0 || dice.chance(0.85))) {
    const [key, member] = chosen;
    const changed: [string, Json][] = dice.chance(0.12) ? [] : [[key, mutatedValue(member, dice, depth + 1)]];
    const all = entries.flatMap((entry) => (entry === chosen ? changed : [entry]));
    return Array.isArray(value) ? all.map(([, item]) => item) : Object.fromEntries(all);
  }
  if (dice.chance(0.2)) return dice.pick(STRANGERS) as Json;
  if (typeof value === "number")
    return (
      dice.chance(0.5)
        ? dice.pick(NUMBERS)
        : dice.pick([
            value + 1,
            value - 1,
            -value,
            value + 0.5,
            Math.min(value * 100, 1e300),
            value + dice.between(2, 40),
          ])
    ) as number;
  if (typeof value === "string")
    return dice.pick([
      value.slice(0, -1),
      `${value}x`,
      value.toUpperCase(),
      value.repeat(40).slice(0, 5000),
      "é😀",
    ]) as string;
  if (Array.isArray(value))
    return dice.pick([value.slice(0, value.length >> 1), [...value, ...value], value.toReversed(), []]) as Json;
  return typeof value === "boolean" ? !value : (dice.pick(STRANGERS) as Json);
}

function mutatedBytes(bytes: Buffer, dice: Dice): Buffer {
  // Headers, with their lengths and counts, come first.
  const at = dice.chance(0.5) ? dice.scale(bytes.length) - 1 : dice.between(0, Math.max(0, bytes.length - 1));
  const [head, byte] = [bytes.subarray(0, Math.max(0, at)), bytes[at] ?? 0];
  const other = dice.pick([0, 0xff, 0x7f, 0x80, byte + 1, byte - 1, byte ^ (1 << dice.between(0, 7))]) as number;
  const tails = [
    [],
    [Buffer.of(other), bytes.subarray(at + 1)],
    [Buffer.of(other), bytes.subarray(at + 1)],
    [Buffer.of(other), bytes.subarray(at)],
    [bytes.subarray(at + dice.scale(16))],
  ];
  return Buffer.concat([head, ...(dice.pick(tails) ?? [])]);
}

/** A save with a fault or two: in its structure where it is JSON, gzipped or not, and now and then in its bytes. */
export function mutatedSave(bytes: Buffer, dice: Dice): Buffer {
  const json = dice.chance(0.92) ? asJsonSave(bytes) : undefined;
  const once = json ? json.write(mutatedValue(json.value, dice)) : mutatedBytes(bytes, dice);
  return dice.chance(0.15) ? mutatedSave(once, dice) : once;
}

/** A start from a save that no file holds yet. Its `path` is given when a find is written. */
export function startFromSave(bytes: Buffer, name: string, options: JsonObject): Start {
  const data = bytes.toString("base64");
  return { fixture: { path: "", name, base64: () => data }, options };
}
