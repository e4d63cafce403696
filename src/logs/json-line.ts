// JSON as games log it. Every scan here is one pass with no regular expression, so a long line costs only its length.
import type { Json } from "../json/json.js";
import { parseJson } from "../json/parse-json.js";
import type { Bytes, FindEnd } from "./log-file.js";

const [QUOTE, COMMA, COLON, OPEN_ARRAY, BACKSLASH, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [
  34, 44, 58, 91, 92, 93, 123, 125,
];

/** The index of the quote that closes the string which opens at `start`, or the text's length. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let slashes = 0;
    while (text.charCodeAt(end - 1 - slashes) === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return end;
  }
  return text.length;
}

/** How many brackets are open at the end. A string that is not closed counts as one. */
export function openAtEnd(text: string): number {
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code === QUOTE) {
      i = endOfString(text, i);
      if (i === text.length) return depth + 1;
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++;
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--;
  }
  return depth;
}

/** What a token that strict JSON cannot hold is read as. `token` is the digits, "NaN", "Infinity" or "-Infinity". */
export type ReadLoose = (token: string) => Json;

function looseToken(word: string): string | undefined {
  if (/^[-+]?nan$/i.test(word)) return "NaN";
  if (/^[-+]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? "-Infinity" : "Infinity";
  return /^-?\d{16,}$/.test(word) && !Number.isSafeInteger(Number(word)) ? word : undefined;
}

/** Parses JSON that may have a 64-bit integer, NaN or an infinity. By default those are read as strings. */
export function parseLoosely(text: string, read: ReadLoose = String): Json {
  let [strict, copied] = ["", 0];
  const mayBeLoose = /\d{16}|nan|inf/i.test(text);
  for (let start = 0; mayBeLoose && start < text.length; ) {
    const quote = text.indexOf('"', start);
    const end = quote < 0 ? text.length : quote;
    for (const { 0: word, index } of end - start > 3 ? text.slice(start, end).matchAll(/[-+\w.]{3,}/g) : []) {
      const token = looseToken(word);
      if (token === undefined) continue;
      strict += text.slice(copied, start + index) + JSON.stringify(read(token));
      copied = start + index + word.length;
    }
    start = endOfString(text, end) + 1;
  }
  return parseJson(strict + text.slice(copied));
}

/** Ends each item of an array whose opening bracket has been read. */
export function findItemEnd(): FindEnd {
  let [depth, isInString, isEscaped] = [0, false, false];
  return (block, from) => {
    for (let i = from; i < block.length; i++) {
      const code = block.charCodeAt(i);
      if (isEscaped) isEscaped = false;
      else if (code === QUOTE) isInString = !isInString;
      else if (isInString) isEscaped = code === BACKSLASH;
      else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++;
      else if (depth === 0 && (code === COMMA || code === CLOSE_ARRAY)) return i;
      else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) depth--;
    }
    return -1;
  };
}

/** A field of a record: its JSON Pointer, and where its value ends. */
export interface FieldSpan {
  path: string;
  end: number;
}

/** The number, word or string of a record that lies at an offset, or ends just before it. */
export function jsonFieldAt(bytes: Bytes, offset: number): FieldSpan | undefined {
  // For each open bracket: the index of an array's item, or for an object minus the offset of its current key.
  const steps: number[] = [];
  let isValue = false;
  for (let i = 0; i <= offset; i++) {
    const code = bytes.charCodeAt(i);
    if (code === COLON) isValue = true;
    else if (code === COMMA) {
      isValue = (steps.at(-1) as number) >= 0;
      if (isValue) (steps[steps.length - 1] as number)++;
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      isValue = code === OPEN_ARRAY;
      steps.push(isValue ? 0 : -1);
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      steps.pop();
      if (steps.length === 0) return undefined;
    } else if (code > 32 && steps.length > 0) {
      let end = code === QUOTE ? endOfString(bytes, i) + 1 : i + 1;
      if (code !== QUOTE) while (isWordCode(bytes.charCodeAt(end))) end++;
      if (isValue && end + Number(code !== QUOTE) > offset) return { path: pathOf(bytes, steps), end };
      if (!isValue) steps[steps.length - 1] = -i;
      i = end - 1;
    }
  }
  return undefined;
}

/** Of a number, `true` or `NaN`: a digit, a letter, a sign or a point. */
const isWordCode = (code: number): boolean =>
  (code >= 43 && code <= 57 && code !== COMMA && code !== 47) || ((code | 32) >= 97 && (code | 32) <= 122);

/** A key that needs escaping gives a path that no field has, so its row is parsed in full. */
function pathOf(bytes: Bytes, steps: readonly number[]): string {
  let path = "";
  for (const step of steps) {
    const key = step >= 0 ? String(step) : bytes.slice(1 - step, endOfString(bytes, -step));
    if (key.includes("/")) return "";
    path += `/${key}`;
  }
  return path;
}
