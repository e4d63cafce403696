import { isObject, type Json, type JsonObject } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import { schemaFile } from "../model/validators.js";
import type { SchemaCheck, SchemaCompiler } from "./compile-schema.js";
import { embedded, fragmentOf, mapParts, targetOf } from "./library-schemas.js";
import { reasonOf } from "./read-bytes.js";
import type { SuiteFolder } from "./suite-folder.js";

/** schema.json: what the engine takes and gives. A part that is left out checks nothing. */
export interface EngineSchema {
  document: JsonObject;
  newGame?: SchemaCheck;
  load?: SchemaCheck;
  input?: SchemaCheck;
  ops?: Map<string, SchemaCheck>;
  views?: Map<string, SchemaCheck>;
}

/** Compiles the part at a path, and says what is wrong with it. */
type Guard = (
  path: string[],
  compile: (place: () => string, warn: (text: string) => void) => SchemaCheck,
) => SchemaCheck;

const SECTIONS = ["newGame", "load", "input", "ops", "views"];

/** A schema that lists its fields refuses others, unless it says itself what to do with them. */
function closed(schema: Json | undefined, document: Json): Json | undefined {
  if (!isObject(schema) || "additionalProperties" in schema || "unevaluatedProperties" in schema) return schema;
  if (typeof schema.$ref === "string") {
    const target = targetOf(document, schema.$ref);
    const isOpen = isObject(target) && target.properties && !("additionalProperties" in target);
    return isOpen ? { ...schema, unevaluatedProperties: false } : schema;
  }
  return schema.properties ? { ...schema, unevaluatedProperties: false } : schema;
}

/** The checks of a document whose parts are all in draft 2020-12. */
export function checksOf(document: JsonObject, compiler: SchemaCompiler, guard: Guard): EngineSchema {
  const ops = Object.entries(document.ops ?? {}).map(([op, schema]) => [op, closed(schema, document)]);
  const [newGame, load] = [closed(document.newGame, document), closed(document.load, document)];
  compiler.add("schema.json", { ...document, newGame, load, ops: Object.fromEntries(ops) } as JsonObject, SECTIONS);
  const compile = (...path: string[]): SchemaCheck =>
    guard(path, (place, warn) => compiler.compile(`schema.json${fragmentOf(toPointer(path))}`, place, warn));
  const one = (section: string): SchemaCheck | undefined => (section in document ? compile(section) : undefined);
  const each = (section: string): Map<string, SchemaCheck> | undefined =>
    document[section] ? new Map(Object.keys(document[section]).map((key) => [key, compile(section, key)])) : undefined;
  return {
    document,
    newGame: one("newGame"),
    load: one("load"),
    input: one("input"),
    ops: each("ops"),
    views: each("views"),
  };
}

export async function readEngineSchema(folder: SuiteFolder, name: string): Promise<EngineSchema | undefined> {
  const file = folder.readValid(name, schemaFile);
  if (!file) return undefined;
  const { $schema: _dialect, ...written } = file.value as JsonObject;
  const guard: Guard = (path, compile) => {
    try {
      return compile(
        () => file.place(path),
        (text) => folder.problems.warnings.push(`${file.line(path)}: ${text}`),
      );
    } catch (error) {
      file.problem(path, `"${path.at(-1)}" is not a valid JSON Schema: ${reasonOf(error)}.`);
      return () => [];
    }
  };
  const compiler = new (await import("./compile-schema.js")).SchemaCompiler();
  try {
    return checksOf(mapParts(written, embedded), compiler, guard);
  } catch (error) {
    file.problem([], `this is not a valid JSON Schema: ${reasonOf(error)}.`);
    return undefined;
  }
}
