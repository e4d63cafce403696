import type { ErrorObject } from "ajv";
import { fromPointer } from "../json/pointer.js";
import { clip, didYouMean, listSome } from "./words.js";

export interface Violation {
  path: string[];
  message: string;
}

/** These only say that a subschema failed, and that subschema says why. */
const WRAPPERS = new Set(["if", "propertyNames"]);

function unknownField(error: ErrorObject, field: string): string {
  const fields = Object.keys(error.parentSchema?.properties ?? {});
  const allowed = fields.length > 0 ? ` The fields here are ${listSome(fields, 14)}.` : "";
  return `unknown field "${field}".${didYouMean(field, fields) || allowed}`;
}

function wanted(error: ErrorObject): string {
  // Our own schemas say in a `$comment` what a pattern or a choice of fields is for.
  const comment = error.parentSchema?.$comment;
  if (comment && ["pattern", "not", "oneOf", "anyOf"].includes(error.keyword)) return comment;
  if (error.keyword === "const") return `must be ${JSON.stringify(error.params.allowedValue)}`;
  if (error.keyword === "type") return `must be of type ${[error.params.type].flat().join(" or ")}`;
  if (error.keyword !== "enum") return error.message ?? `breaks "${error.keyword}"`;
  const allowed: unknown[] = error.params.allowedValues;
  return `must be one of ${listSome(allowed.map((value) => JSON.stringify(value)))}`;
}

function violation(error: ErrorObject, subject: string): Violation {
  const path = fromPointer(error.instancePath);
  const extra = error.params.additionalProperty ?? error.params.unevaluatedProperty;
  if (extra !== undefined) return { path: [...path, extra], message: unknownField(error, extra) };
  if (error.keyword === "required") {
    return { path, message: `the field "${error.params.missingProperty}" is missing.` };
  }
  if (error.propertyName !== undefined) {
    return { path: [...path, error.propertyName], message: `the name "${error.propertyName}" ${wanted(error)}.` };
  }
  const last = path.at(-1);
  const name = last === undefined ? subject : /^\d+$/.test(last) ? `item ${last}` : `"${last}"`;
  const isScalar = typeof error.data !== "object" || error.data === null;
  const found = isScalar && error.data !== undefined ? `, not ${clip(JSON.stringify(error.data), 60)}` : "";
  const names = error.keyword === "enum" ? error.params.allowedValues.map(String) : [];
  const hint = typeof error.data === "string" ? didYouMean(error.data, names) : "";
  return { path, message: `${name} ${wanted(error)}${found}.${hint}` };
}

/** Words ajv's errors. `subject` names the value as a whole. */
export function violations(errors: ErrorObject[] | null | undefined, subject: string): Violation[] {
  const all = errors ?? [];
  const choices = new Set(all.filter((error) => /^(one|any)Of$/.test(error.keyword)).map((error) => error.schemaPath));
  const isBranch = (error: ErrorObject): boolean =>
    [...choices].some((path) => error.schemaPath.startsWith(`${path}/`));
  return all.filter((error) => !WRAPPERS.has(error.keyword) && !isBranch(error)).map((e) => violation(e, subject));
}
