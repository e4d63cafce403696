import { getLocation, printParseErrorCode, visit } from "jsonc-parser";
import { MAX_DEPTH } from "./json.js";
import { JsonError } from "./json-error.js";

const NON_FINITE_REMEDY = 'write it as the string "NaN", "Infinity" or "-Infinity"';

export function faultAt(text: string, offset: number, problem: string, remedy: string): JsonError {
  const path = getLocation(text, offset).path;
  return new JsonError(problem, remedy, path.at(-1) === "" ? path.slice(0, -1) : path, offset);
}

function syntaxFault(text: string, offset: number, code: string): JsonError {
  const nonFinite = /^[-+]?(nan|inf(inity)?)\b/i.exec(text.slice(offset, offset + 10));
  if (nonFinite) return faultAt(text, offset, `${nonFinite[0]} is not JSON`, NON_FINITE_REMEDY);
  const found = offset < text.length ? `found ${JSON.stringify(text.slice(offset, offset + 16))}` : "the text ends";
  const words = code.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
  const trailingComma = /^[\]}]/.test(text.charAt(offset)) && text.slice(0, offset).trimEnd().endsWith(",");
  if (trailingComma) return faultAt(text, offset, "invalid JSON", "remove the comma before this bracket");
  return faultAt(text, offset, "invalid JSON", `${words} (${found})`);
}

/** The slow reading of a suspect text. Throws its first fault, if it has one. */
export function throwFirstFault(text: string): void {
  const keysOfOpenValues: Set<string>[] = [];
  const open = (offset: number): void => {
    if (keysOfOpenValues.push(new Set()) <= MAX_DEPTH) return;
    throw faultAt(text, offset, `nesting deeper than the limit of ${MAX_DEPTH} levels`, "flatten the value");
  };
  const close = (): void => void keysOfOpenValues.pop();
  visit(
    text,
    {
      onObjectBegin: open,
      onArrayBegin: open,
      onObjectEnd: close,
      onArrayEnd: close,
      onObjectProperty(key, offset, _length, _line, _column, path) {
        const keys = keysOfOpenValues.at(-1);
        if (keys?.has(key)) throw new JsonError("duplicate key", "write each key once", [...path(), key], offset);
        keys?.add(key);
      },
      onLiteralValue(value: unknown, offset, length, _line, _column, path) {
        if (typeof value !== "number" || Math.abs(value) < 2 ** 53) return;
        const token = text.slice(offset, offset + length);
        const shown = token.slice(0, 40);
        if (/^-?\d+$/.test(token) && String(value) !== token) {
          const problem = `${shown} is past 2^53, where two integers can read as one number`;
          const asDouble = Number.isFinite(value) ? `, and a double with an exponent, as ${value.toExponential()}` : "";
          throw new JsonError(problem, `write 64-bit integers as strings${asDouble}`, path(), offset);
        }
        if (!Number.isFinite(value)) throw new JsonError(`${shown} is infinite`, NON_FINITE_REMEDY, path(), offset);
      },
      onError(code, offset) {
        throw syntaxFault(text, offset, printParseErrorCode(code));
      },
    },
    { disallowComments: true },
  );
}
