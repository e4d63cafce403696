import { throwFirstFault } from "./find-fault.js";
import { type Json, MAX_DEPTH } from "./json.js";

const [QUOTE, COLON, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [34, 58, 92, 91, 93, 123, 125];

/** The colons outside strings, or NaN when the text nests too deeply. */
function countKeysInText(text: string): number {
  let colons = 0;
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    let code = text.charCodeAt(i);
    if (code === QUOTE) {
      for (i++; i < text.length; i++) {
        code = text.charCodeAt(i);
        if (code === QUOTE) break;
        if (code === BACKSLASH) i++;
      }
    } else if (code < COLON) continue;
    else if (code === COLON) colons++;
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--;
    else if ((code === OPEN_OBJECT || code === OPEN_ARRAY) && ++depth > MAX_DEPTH) return Number.NaN;
  }
  return colons;
}

/** The keys that survived parsing, or NaN when a number is large enough to have lost digits. */
function countKeysInValue(value: Json): number {
  if (typeof value === "number") return Math.abs(value) < 2 ** 53 ? 0 : Number.NaN;
  if (typeof value !== "object" || value === null) return 0;
  let keys = 0;
  if (Array.isArray(value)) for (const item of value) keys += countKeysInValue(item);
  else for (const key in value) keys += 1 + countKeysInValue(value[key] as Json);
  return keys;
}

/**
 * Parses JSON, and throws a `JsonError` for whatever `JSON.parse` would blur: duplicate keys, integers that lose
 * digits, and infinities. Two cheap counts clear almost every text, so only a suspect one is read token by token.
 */
export function parseJson(text: string): Json {
  const keys = countKeysInText(text);
  if (Number.isNaN(keys)) throwFirstFault(text);
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throwFirstFault(text);
    throw error;
  }
  if (countKeysInValue(value) !== keys) throwFirstFault(text);
  return value;
}
