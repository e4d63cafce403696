import type { Json, JsonObject } from "./json.js";

interface KeyOrder {
  given: string[];
  sorted: string[];
  alreadySorted: boolean;
  /** An ordinary object would move integer-like keys to the front, and lose `__proto__`. */
  irregular: boolean;
}

/** A view is mostly many objects of a few shapes, so each shape is sorted once. Indexed by its first key. */
type KeyOrders = Map<string | undefined, KeyOrder>;

function sameKeys(a: string[], b: string[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function keyOrder(value: JsonObject, orders: KeyOrders): KeyOrder {
  const given = Object.keys(value);
  const seen = orders.get(given[0]);
  if (seen && sameKeys(seen.given, given)) return seen;
  const sorted = given.toSorted();
  const irregular = /^\d/.test(given[0] ?? "") || given.includes("__proto__");
  const order = { given, sorted, irregular, alreadySorted: sameKeys(given, sorted) };
  orders.set(given[0], order);
  return order;
}

function sortArray(value: Json[], orders: KeyOrders): Json[] {
  let copy = value;
  for (let i = 0; i < value.length; i++) {
    const item = sortKeys(value[i] as Json, orders);
    if (item === value[i]) continue;
    if (copy === value) copy = value.slice();
    copy[i] = item;
  }
  return copy;
}

function sortObject(value: JsonObject, orders: KeyOrders): JsonObject {
  const { sorted, alreadySorted, irregular } = keyOrder(value, orders);
  const copy: JsonObject = irregular ? Object.create(null) : {};
  let unchanged = alreadySorted;
  for (const key of sorted) {
    const member = value[key];
    if (member === undefined) continue;
    const sortedMember = sortKeys(member, orders);
    copy[key] = sortedMember;
    if (sortedMember !== member) unchanged = false;
  }
  if (unchanged) return value;
  return irregular ? new Proxy(copy, { ownKeys: () => sorted }) : copy;
}

function sortKeys(value: Json, orders: KeyOrders): Json {
  if (typeof value === "string" || Number.isFinite(value) || typeof value === "boolean" || value === null) return value;
  if (Array.isArray(value)) return sortArray(value, orders);
  if (typeof value === "object") {
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null) {
      return sortObject(value, orders);
    }
  }
  throw new TypeError(`${String(value)} has no canonical JSON: use plain objects, arrays, strings and finite numbers`);
}

/** RFC 8785 text, with a lone surrogate written as `\udxxx`. */
export function canonicalJson(value: Json): string {
  return JSON.stringify(sortKeys(value, new Map()));
}
