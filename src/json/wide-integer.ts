// An integer past 2^53 in a request, such as a 64-bit seed. No number holds it, so it is `{"$integer": "<digits>"}`
// in a scenario and in memory, and bare digits on the wire.
import { isObject, type Json } from "./json.js";

export const WIDE_INTEGER = "$integer";

const isWide = (digits: Json | undefined): digits is string =>
  typeof digits === "string" && /^-?[1-9]\d{15,}$/.test(digits) && !Number.isSafeInteger(Number(digits));

/** A request's JSON. Inside a string every quote is escaped, so only a real member can match. */
export function requestJson(request: unknown): string {
  const json = JSON.stringify(request);
  if (!json.includes(WIDE_INTEGER)) return json;
  return json.replace(/\{"\$integer":"(-?\d+)"\}/g, (written, digits) => (isWide(digits) ? digits : written));
}

/** The value with the nearest number for each wide integer, which is what a schema can judge. */
export function withNearestNumbers(value: Json): Json {
  if (Array.isArray(value)) return value.map(withNearestNumbers);
  if (!isObject(value)) return value;
  const members = Object.entries(value);
  if (members.length === 1 && isWide(value[WIDE_INTEGER])) return Number(value[WIDE_INTEGER]);
  return Object.fromEntries(members.map(([key, member]) => [key, withNearestNumbers(member)]));
}
