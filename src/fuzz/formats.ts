import { fullFormats } from "ajv-formats/dist/formats.js";
import fc from "fast-check";
import { isObject, type Json, type JsonObject } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import { SchemaCompiler } from "../suite/compile-schema.js";
import { checksOf, type EngineSchema } from "../suite/engine-schema.js";
import { mapParts, mapSchemas } from "../suite/library-schemas.js";

/** A keyword's number. One given by `$data` has none until the whole value is there. */
export function numeric(value: Json | undefined): number | undefined {
  return typeof value === "number" ? value : undefined;
}

const instants = fc
  .date({ min: new Date("1969-01-01"), max: new Date("2101-01-01"), noInvalidDate: true })
  .map((date) => date.toISOString());

/** The formats of text that are drawn. */
export const FORMATTED: Record<string, fc.Arbitrary<string>> = {
  uuid: fc.uuid({ version: 4 }),
  date: instants.map((instant) => instant.slice(0, 10)),
  time: instants.map((instant) => instant.slice(11)),
  "date-time": instants,
  duration: fc.nat(100_000).map((seconds) => `PT${seconds}S`),
  email: fc.emailAddress(),
  hostname: fc.domain(),
  uri: fc.webUrl(),
  ipv4: fc.ipV4(),
  ipv6: fc.ipV6(),
};

/** The range of `uint8`, `int32`, `float` and the like, as far as a double holds it exactly. */
function rangeOf(format: Json | undefined): [number, number] | undefined {
  if (format === "double") return [-Number.MAX_VALUE, Number.MAX_VALUE];
  if (format === "float") return [-3.4e38, 3.4e38];
  const [, unsigned, bits] = /^(u?)int(8|16|32|64|128)?$/.exec(String(format)) ?? [];
  if (unsigned === undefined) return undefined;
  const top = Math.min(2 ** (Number(bits ?? 64) - Number(!unsigned)), 2 ** 53);
  return [unsigned ? 0 : Math.max(-top, Number.MIN_SAFE_INTEGER), top - 1];
}

function withBounds(schema: JsonObject): JsonObject {
  const { format, ...rest } = schema;
  const range = rangeOf(format);
  if (!range) return format === "uuid4" ? { ...rest, format: "uuid" } : schema;
  // A float is drawn from its usual range, which both widths hold.
  if (range[1] > 2 ** 53) return rest;
  const has = (keyword: string): boolean => rest[keyword] !== undefined;
  return {
    ...rest,
    ...(!has("exclusiveMinimum") &&
      !isObject(rest.minimum) && { minimum: Math.max(range[0], numeric(rest.minimum) ?? range[0]) }),
    ...(!has("exclusiveMaximum") &&
      !isObject(rest.maximum) && { maximum: Math.min(range[1], numeric(rest.maximum) ?? range[1]) }),
  };
}

/** The same schema, held to its formats. A scenario may break one on purpose, but what is drawn or shrunk must not. */
export function heldToFormats(document: JsonObject): EngineSchema {
  const bounded = mapParts(document, (part, where) => mapSchemas(part, where, withBounds));
  const formats = Object.fromEntries(Object.entries(fullFormats).filter(([name]) => name in FORMATTED));
  const known = mapParts(bounded, (part, where) =>
    mapSchemas(part, where, ({ format, ...rest }) =>
      String(format) in FORMATTED ? { ...rest, format: format as string } : rest,
    ),
  );
  const checks = checksOf(known, new SchemaCompiler(formats), (path, compile) =>
    compile(
      () => `schema.json, at ${toPointer(path)}`,
      () => {},
    ),
  );
  return { ...checks, document: bounded };
}
