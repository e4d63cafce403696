// JSON Schemas as zod, pydantic and schemars write them: each a document of its own, in any draft.
import { isObject, type Json, type JsonObject } from "../json/json.js";
import { fromPointer, toPointer, valueAt } from "../json/pointer.js";

const ONE = /^(items|additionalItems|contains|additionalProperties|propertyNames|unevaluated\w+|not|if|then|else)$/;
const LISTED = /^(allOf|anyOf|oneOf|prefixItems|items)$/;
const NAMED = /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;

type Change = (schema: JsonObject, where: string) => JsonObject;

/** A schema with `change` applied to each schema within it, innermost first. Names of fields and example values are left alone. */
export function mapSchemas(schema: Json, where: string, change: Change): Json {
  if (!isObject(schema)) return schema;
  const members = Object.entries(schema).map(([keyword, value]): [string, Json] => {
    const below = (inner: Json, ...steps: (string | number)[]): Json =>
      mapSchemas(inner, where + toPointer([keyword, ...steps]), change);
    if (Array.isArray(value)) return [keyword, LISTED.test(keyword) ? value.map((item, i) => below(item, i)) : value];
    if (NAMED.test(keyword) && isObject(value))
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, below(inner, name)]))];
    return [keyword, ONE.test(keyword) ? below(value) : value];
  });
  return change(Object.fromEntries(members), where);
}

/** schema.json with `change` applied to each of its parts. */
export function mapParts(document: JsonObject, change: (part: Json, where: string) => Json): JsonObject {
  const sections = Object.entries(document).map(([section, value]): [string, Json] => {
    if (/^(newGame|load|input)$/.test(section)) return [section, change(value, `/${section}`)];
    const named =
      isObject(value) && Object.entries(value).map(([name, part]) => [name, change(part, toPointer([section, name]))]);
    return [section, named ? Object.fromEntries(named) : value];
  });
  return Object.fromEntries(sections);
}

function inDraft2020(schema: JsonObject, refStandsAlone: boolean): JsonObject {
  // A discriminator only says how to find the one branch that fits.
  const { $schema: _dialect, discriminator: _hint, additionalItems, ...rest } = schema;
  if (refStandsAlone && rest.$ref !== undefined)
    return Object.fromEntries(
      Object.entries(rest).filter(([keyword]) => /^(\$ref|\$defs|definitions|default|examples)$/.test(keyword)),
    );
  if (Array.isArray(rest.items)) [rest.prefixItems, rest.items] = [rest.items, additionalItems ?? true];
  for (const [exclusive, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (rest[exclusive] === true && rest[bound] !== undefined) rest[exclusive] = rest[bound];
    else if (typeof rest[exclusive] === "boolean") delete rest[exclusive];
  }
  return rest;
}

export const fragmentOf = (pointer: string): string => `#${pointer.split("/").map(encodeURIComponent).join("/")}`;

/** What a `$ref` within a document leads to. */
export function targetOf(document: Json, reference: string): Json | undefined {
  return /^#(\/|$)/.test(reference) ? valueAt(document, fromPointer(unescape(reference.slice(1)))) : undefined;
}

/** A part of schema.json in draft 2020-12. A `$ref` means the part itself, or its own `$defs`, before those at the top. */
export function embedded(part: Json, where: string): Json {
  const isOld = isObject(part) && /draft-0[3-7]/.test(String(part.$schema));
  const isReferredTo =
    isObject(part) &&
    typeof part.$id === "string" &&
    JSON.stringify(part).includes(`"$ref":${JSON.stringify(part.$id).slice(0, -1)}`);
  return mapSchemas(part, where, (schema, at) => {
    const converted = inDraft2020(schema, isOld);
    const { $ref } = converted;
    if (at === where && !isReferredTo) delete converted.$id;
    const isOwn = typeof $ref === "string" && !isReferredTo && targetOf(part, $ref) !== undefined;
    return isOwn ? { ...converted, $ref: fragmentOf(where) + $ref.slice(1) } : converted;
  });
}

/** A pattern as Python or Rust would read it. Their needless escapes, such as `\-`, are errors under the `u` flag. */
export function patternOf(source: string): RegExp {
  const [, flags = "", body = ""] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(source) ?? [];
  const anchors: Record<string, string> = { A: "^", Z: "$", z: "$" };
  const translated = body.replace(/\\(.)|\(\?P</gsu, (found, escaped?: string) => {
    if (escaped === undefined) return "(?<";
    return /^[ -/:-@_`~]$/.test(escaped) ? `\\x${escaped.charCodeAt(0).toString(16)}` : (anchors[escaped] ?? found);
  });
  try {
    return new RegExp(translated, `${flags}u`);
  } catch {
    return new RegExp(translated, flags);
  }
}
