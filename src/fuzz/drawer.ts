import type fc from "fast-check";
import { child, isObject, type Json, type JsonObject } from "../json/json.js";
import { toPointer, valueAt } from "../json/pointer.js";
import { HarnessError } from "../model/harness-error.js";
import { mapParts, mapSchemas, targetOf } from "../suite/library-schemas.js";
import type { Dice } from "./dice.js";
import { FORMATTED, numeric } from "./formats.js";
import { numbers, strings } from "./scalars.js";

const DRAWN_FROM = new Set(
  `type enum const examples default minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern
   items prefixItems minItems maxItems uniqueItems properties required additionalProperties unevaluatedProperties
   oneOf anyOf allOf $ref $defs definitions $id $schema $comment title description deprecated readOnly writeOnly`.split(
    /\s+/,
  ),
);

/** Below this depth, a value is as small as its schema allows. Past the second, a schema is taken to have no end. */
const [FREE_DEPTH, MAX_DEPTH_DRAWN] = [6, 40];
/** In values: the most that a schema may demand, and the most that is drawn beyond what it demands. */
const [MAX_SIZE, MAX_SPARE] = [100_000, 100];
const EXTRA_KEYS = ["a", "b", "key", "10", "9"];
const ANYTHING: JsonObject = {};

const list = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const members = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

function merged(a: JsonObject, b: Json | undefined): JsonObject {
  const [ours, theirs] = [members(a.properties), members(members(b).properties)];
  const shared = Object.keys(theirs)
    .filter((key) => key in ours)
    .map((key) => [key, merged(members(ours[key]), theirs[key])]);
  const both = { ...a, ...members(b) };
  if (!both.properties) return both;
  return {
    ...both,
    properties: { ...ours, ...theirs, ...Object.fromEntries(shared) },
    required: [...list(a.required), ...list(members(b).required)],
  };
}

function impliedTypes(schema: JsonObject): Json[] {
  if (schema.type !== undefined) return [schema.type].flat();
  const has = (pattern: RegExp): boolean => Object.keys(schema).some((keyword) => pattern.test(keyword));
  if (has(/roperties$|^required$/)) return ["object"];
  if (has(/tems$/)) return ["array"];
  if (has(/imum$|^multipleOf$/)) return ["number"];
  return has(/Length$|^pattern$/) ? ["string"] : ["integer", "number", "string", "boolean", "null"];
}

const choicesOf = (schema: JsonObject): Json[] =>
  schema.const !== undefined && !members(schema.const).$data ? [schema.const] : list(schema.enum);
const requiredOf = (schema: JsonObject): string[] => [...new Set(list(schema.required) as string[])];
const fieldOf = (schema: JsonObject, key: string): Json =>
  child(schema.properties, key) ?? schema.additionalProperties ?? ANYTHING;
const itemOf = (schema: JsonObject, index: number): Json => list(schema.prefixItems)[index] ?? schema.items ?? ANYTHING;

/** What one draw may still spend, in values beyond those that the schema demands. */
interface Drawing {
  dice: Dice;
  spare: number;
}

/** Draws values from parts of schema.json, looking at a schema only as far as the value goes. The caller validates them. */
export class Drawer {
  /** Each keyword that values are not drawn from, with where it stands. */
  readonly unsupported = new Set<string>();
  readonly #document: JsonObject;
  readonly #alternatives = new WeakMap<JsonObject, JsonObject[]>();
  readonly #leastSizes = new WeakMap<JsonObject, number[]>();
  readonly #scalars = new WeakMap<JsonObject, fc.Arbitrary<Json>>();

  constructor(document: JsonObject) {
    this.#document = document;
    const { views: _views, load: _load, ...drawn } = document;
    mapParts(drawn, (part, where) => mapSchemas(part, where, (schema, at) => this.#survey(schema, at)));
  }

  #survey(schema: JsonObject, where: string): JsonObject {
    for (const [keyword, value] of Object.entries(schema)) {
      const isKnown = keyword === "format" ? String(value) in FORMATTED : DRAWN_FROM.has(keyword);
      if (!isKnown || (keyword === "$ref" && targetOf(this.#document, String(value)) === undefined))
        this.unsupported.add(`"${keyword}" at ${where}`);
      else if (isObject(value) && "$data" in value) this.unsupported.add(`"$data" in "${keyword}" at ${where}`);
    }
    try {
      if (schema.pattern !== undefined) strings(schema);
    } catch {
      this.unsupported.add(`"pattern" at ${where}`);
    }
    return schema;
  }

  /** A schema as the choice between plain ones, each of one type, with its `$ref`, `allOf` and `anyOf` followed. */
  #plain(written: JsonObject, depth: number): JsonObject[] {
    const { $ref, allOf, oneOf, anyOf, ...schema } = written;
    const next = (one: JsonObject): JsonObject[] => (depth < MAX_DEPTH_DRAWN ? this.#plain(one, depth + 1) : []);
    if (typeof $ref === "string") {
      const { $ref: _followed, ...rest } = written;
      return next(merged(rest, targetOf(this.#document, $ref)));
    }
    const [first, ...others] = list(allOf);
    if (first !== undefined) return next(merged({ ...written, allOf: others }, first));
    const branches = list(oneOf ?? anyOf).filter((branch) => branch !== false);
    // A choice that leads straight back to itself adds nothing, however often it is followed.
    if (branches.length > 0)
      return depth < FREE_DEPTH * 2 ? branches.flatMap((branch) => next(merged(schema, branch))).slice(0, 500) : [];
    return choicesOf(schema).length > 0 ? [schema] : impliedTypes(schema).map((type) => ({ ...schema, type }));
  }

  #alternativesOf(written: Json | undefined): JsonObject[] {
    if (written === false) return [];
    const schema = isObject(written) ? written : ANYTHING;
    const alternatives = this.#alternatives.get(schema) ?? this.#plain(schema, 0);
    this.#alternatives.set(schema, alternatives);
    return alternatives;
  }

  /** How many values the smallest thing that fits has, where it may nest `room` deep. */
  #least(written: Json | undefined, room: number): number {
    return Math.min(...this.#alternativesOf(written).map((plain) => this.#leastOfPlain(plain, room)));
  }

  #leastOfPlain(plain: JsonObject, room: number): number {
    if (room < 0) return Number.POSITIVE_INFINITY;
    const sizes = this.#leastSizes.get(plain) ?? [];
    this.#leastSizes.set(plain, sizes);
    sizes[room] ??= 1 + (choicesOf(plain).length > 0 ? 0 : this.#leastWithin(plain, room - 1));
    return sizes[room];
  }

  #leastWithin(plain: JsonObject, room: number): number {
    const sum = (parts: Json[]): number => parts.reduce<number>((total, part) => total + this.#least(part, room), 0);
    if (plain.type === "string") return Math.floor((numeric(plain.minLength) ?? 0) / 10);
    if (plain.type === "object") return sum(requiredOf(plain).map((key) => fieldOf(plain, key)));
    const length = plain.type === "array" ? (numeric(plain.minItems) ?? 0) : 0;
    const head = list(plain.prefixItems).slice(0, length);
    return (
      sum(head) + (length > head.length ? (length - head.length) * this.#least(itemOf(plain, head.length), room) : 0)
    );
  }

  /** Pays for something that the schema does not demand, if it can be afforded. */
  #affords(written: Json | undefined, drawing: Drawing, depth: number): boolean {
    const cost = depth < FREE_DEPTH ? this.#least(written, MAX_DEPTH_DRAWN - depth) : Number.POSITIVE_INFINITY;
    if (cost <= drawing.spare) drawing.spare -= cost;
    else return false;
    return true;
  }

  #value(written: Json | undefined, drawing: Drawing, depth: number): Json {
    const { dice } = drawing;
    const [room, least] = [MAX_DEPTH_DRAWN - depth, this.#least(written, MAX_DEPTH_DRAWN - depth)];
    const extra = (plain: JsonObject): number => this.#leastOfPlain(plain, room) - least;
    const plain = dice.pick(
      this.#alternativesOf(written).filter((one) => extra(one) <= (depth < FREE_DEPTH ? drawing.spare : 0)),
    );
    if (!plain) return null;
    drawing.spare -= extra(plain);
    if (choicesOf(plain).length > 0) return dice.pick(choicesOf(plain)) as Json;
    const examples = [...list(plain.examples), ...(plain.default === undefined ? [] : [plain.default])];
    const areWords = list(plain.examples).length > 1 && examples.every((example) => typeof example === "string");
    if (examples.length > 0 && dice.chance(areWords ? 0.5 : 1 / 3)) return dice.pick(examples) as Json;
    // A list of words makes phrases too.
    if (areWords && dice.chance(0.6))
      return Array.from({ length: dice.between(2, 3) }, () => dice.pick(examples)).join(" ");
    if (plain.type === "array") return this.#array(plain, drawing, depth + 1);
    if (plain.type === "object") return this.#object(plain, drawing, depth + 1);
    return plain.type === "boolean" ? dice.chance(0.5) : plain.type === "null" ? null : dice.draw(this.#scalar(plain));
  }

  #scalar(plain: JsonObject): fc.Arbitrary<Json> {
    let arbitrary = this.#scalars.get(plain);
    try {
      arbitrary ??= plain.type === "string" ? strings(plain) : numbers(plain, plain.type === "integer");
    } catch {
      arbitrary = strings({ ...plain, pattern: null });
    }
    this.#scalars.set(plain, arbitrary);
    return arbitrary;
  }

  #array(plain: JsonObject, drawing: Drawing, depth: number): Json[] {
    const [least, head] = [numeric(plain.minItems) ?? 0, list(plain.prefixItems).length];
    const wanted = Math.min(
      numeric(plain.maxItems) ?? Number.POSITIVE_INFINITY,
      Math.max(least, head) + drawing.dice.between(0, depth > 3 ? 2 : 8),
    );
    const items: Json[] = [];
    while (
      items.length < wanted &&
      (items.length < least || this.#affords(itemOf(plain, items.length), drawing, depth))
    )
      items.push(this.#value(itemOf(plain, items.length), drawing, depth));
    return plain.uniqueItems ? [...new Map(items.map((item) => [JSON.stringify(item), item])).values()] : items;
  }

  #object(plain: JsonObject, drawing: Drawing, depth: number): JsonObject {
    const [{ dice }, required] = [drawing, requiredOf(plain)];
    const extras = isObject(plain.additionalProperties) ? EXTRA_KEYS.filter(() => dice.chance(0.45)) : [];
    const keys = [...new Set([...Object.keys(members(plain.properties)), ...required, ...extras])].filter(
      (key) => required.includes(key) || (dice.chance(2 / 3) && this.#affords(fieldOf(plain, key), drawing, depth)),
    );
    return Object.fromEntries(keys.map((key) => [key, this.#value(fieldOf(plain, key), drawing, depth)]));
  }

  /** What draws the part at a path of schema.json. All but an `input` are objects. Throws where nothing small enough fits it. */
  of(...path: string[]): (dice: Dice) => Json {
    const written = valueAt(this.#document, path);
    const schema = path[0] === "input" ? written : { type: "object", ...members(written) };
    const least = this.#least(schema, MAX_DEPTH_DRAWN);
    if (least <= MAX_SIZE) return (dice) => this.#value(schema, { dice, spare: dice.between(10, MAX_SPARE) }, 0);
    const why = Number.isFinite(least)
      ? `the smallest value that fits has ${least} parts, past the limit of 100,000`
      : "no value of any size fits it";
    throw new HarnessError(
      `schema.json: nothing can be drawn for ${toPointer(path)}, as ${why}. Lower its "minItems" or "minLength", or give its "$ref" a way to end${path[0] === "ops" ? `; or leave it out with --without-op ${path[1]}` : ""}.`,
    );
  }
}
