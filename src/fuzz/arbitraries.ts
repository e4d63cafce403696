import fc from "fast-check";
import { isObject, type Json, type JsonObject } from "../json/json.js";
import { fromPointer, toPointer, valueAt } from "../json/pointer.js";
import { mix, numbers, numeric, strings } from "./scalars.js";

const DRAWN_FROM = new Set(
  `type enum const examples default minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern
   items prefixItems minItems maxItems uniqueItems properties required additionalProperties unevaluatedProperties
   oneOf anyOf allOf $ref $defs $id $schema $comment title description deprecated readOnly writeOnly`.split(/\s+/),
);

/** How many references deep a recursive schema is followed. */
const MAX_REFERENCES = 6;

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

/** Turns parts of schema.json into generators. What they give is likely to be valid; the caller validates it. */
export class Arbitraries {
  /** Each keyword that values are not drawn from, with where it stands. */
  readonly unsupported = new Set<string>();
  readonly #document: JsonObject;

  constructor(document: JsonObject) {
    this.#document = document;
  }

  /** The generator of an object, at a path of schema.json. */
  object(...path: string[]): fc.Arbitrary<JsonObject> {
    const schema = { type: "object", ...members(valueAt(this.#document, path)) };
    return this.#of(schema, toPointer(path), 0) as fc.Arbitrary<JsonObject>;
  }

  value(...path: string[]): fc.Arbitrary<Json> {
    return this.#of(valueAt(this.#document, path), toPointer(path), 0);
  }

  #of(written: Json | undefined, where: string, depth: number): fc.Arbitrary<Json> {
    const { $ref, allOf, oneOf, anyOf, ...schema } = members(written);
    if (typeof $ref === "string") {
      const target = $ref.startsWith("#/")
        ? valueAt(this.#document, fromPointer(decodeURIComponent($ref.slice(1))))
        : undefined;
      if (target === undefined) this.unsupported.add(`"$ref" at ${where}`);
      const { $ref: _followed, ...rest } = members(written);
      return depth < MAX_REFERENCES ? this.#of(merged(rest, target), where, depth + 1) : fc.constant(null);
    }
    if (list(allOf).length > 0) {
      const [first, ...others] = list(allOf);
      return this.#of(merged({ ...members(written), allOf: others }, first), where, depth);
    }
    const branches = list(oneOf ?? anyOf);
    if (branches.length > 0)
      return fc.oneof(...branches.map((branch) => this.#of(merged(schema, branch), where, depth)));
    for (const [keyword, value] of Object.entries(schema)) {
      if (!DRAWN_FROM.has(keyword)) this.unsupported.add(`"${keyword}" at ${where}`);
      else if (isObject(value) && "$data" in value) this.unsupported.add(`"$data" in "${keyword}" at ${where}`);
    }
    if (schema.const !== undefined && !members(schema.const).$data) return fc.constant(schema.const);
    if (list(schema.enum).length > 0) return fc.constantFrom(...list(schema.enum));
    const drawn = fc.oneof(...impliedTypes(schema).map((type) => this.#ofType(type, schema, where, depth)));
    const examples = [...list(schema.examples), ...(schema.default === undefined ? [] : [schema.default])];
    if (examples.length === 0) return drawn;
    const example = fc.constantFrom(...examples);
    if (list(schema.examples).length < 2 || !examples.every((value) => typeof value === "string"))
      return mix([1, example], [2, drawn]);
    // A list of words makes phrases too.
    return mix(
      [5, example],
      [3, fc.array(example, { minLength: 2, maxLength: 3 }).map((words) => words.join(" "))],
      [2, drawn],
    );
  }

  #ofType(type: Json, schema: JsonObject, where: string, depth: number): fc.Arbitrary<Json> {
    if (type === "integer" || type === "number") return numbers(schema, type === "integer");
    if (type === "boolean") return fc.boolean();
    if (type === "array") return this.#array(schema, where, depth);
    if (type === "object") return this.#object(schema, where, depth);
    if (type !== "string") return fc.constant(null);
    try {
      return strings(schema);
    } catch {
      this.unsupported.add(`"pattern" at ${where}`);
      return strings({ ...schema, pattern: null });
    }
  }

  #array(schema: JsonObject, where: string, depth: number): fc.Arbitrary<Json> {
    const head = list(schema.prefixItems).map((item, i) => this.#of(item, `${where}/prefixItems/${i}`, depth));
    const minLength = Math.max(0, (numeric(schema.minItems) ?? 0) - head.length);
    const room = schema.items === false ? 0 : (numeric(schema.maxItems) ?? Number.POSITIVE_INFINITY) - head.length;
    const spare = depth >= MAX_REFERENCES ? 0 : depth > 1 ? 2 : 8;
    const maxLength = Math.max(minLength, Math.min(room, minLength + spare));
    const tail = fc.array(this.#of(schema.items, `${where}/items`, depth), { minLength, maxLength });
    const distinct = (items: Json[]): Json[] => [
      ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
    ];
    return fc
      .tuple(fc.tuple(...head), tail)
      .map(([first, rest]) => (schema.uniqueItems ? distinct([...first, ...rest]) : [...first, ...rest]));
  }

  #object(schema: JsonObject, where: string, depth: number): fc.Arbitrary<Json> {
    const requiredKeys = [...new Set(list(schema.required) as string[])];
    const properties = { ...Object.fromEntries(requiredKeys.map((key) => [key, true])), ...members(schema.properties) };
    const fields = Object.entries(properties)
      .filter(([, member]) => member !== false)
      .map(([key, member]) => {
        const value = this.#of(member, where + toPointer(["properties", key]), depth);
        return [key, requiredKeys.includes(key) ? value : fc.option(value, { nil: undefined, freq: 3 })] as const;
      });
    const { additionalProperties } = schema;
    const extras = isObject(additionalProperties)
      ? fc.dictionary(
          fc.constantFrom("a", "b", "key", "10", "9"),
          this.#of(additionalProperties, `${where}/additionalProperties`, depth),
          { maxKeys: 3 },
        )
      : fc.constant({});
    return fc.tuple(extras, ...fields.map(([, arbitrary]) => arbitrary)).map(([extra, ...values]) => {
      const drawn = fields.map(([key], i) => [key, values[i]]).filter(([, value]) => value !== undefined);
      return { ...extra, ...Object.fromEntries(drawn) };
    });
  }
}
