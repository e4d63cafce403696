// Part of the engine-harness protocol loop: makes an engine of a table of functions.

type Fields = Record<string, unknown>;

export interface Settings {
  name?: string;
  /** How much of an error is compared. */
  errors?: "presence" | "type" | "message";
  /** For an op, the function's own name. */
  names?: Record<string, string>;
}

/** An op names a function of `table` in any case style, and each call is an item of `events`. `Refusal` is the kit's. */
export function functionsEngine(table: object, Refusal: new (reason: string) => Error, settings: Settings = {}) {
  const names = new Map(Object.entries(settings.names ?? {}));
  let events: Fields[] = [];
  return {
    name: settings.name ?? "functions",
    version: "0.0.0",
    newGame(): void {
      events = [];
    },
    tick(): void {},
    checkpoint: () => ({ views: { events: events.splice(0) } }),
    async command(op: string, { args = [], kwargs = {}, ...others }: Fields): Promise<void> {
      const call = functionNamed(table, names.get(op) ?? op);
      if (!Array.isArray(args) || !isObject(kwargs) || Array.isArray(kwargs) || Object.keys(others).length > 0)
        throw new TypeError('a call has only "args", which is a list, and "kwargs", which is an object');
      const [listed, named] = [args.map(readValue), readFields(kwargs)];
      const given = () => ({ args: writeValue(listed, "args"), kwargs: writeValue(named, "kwargs") });
      const before = given();
      const event: Fields = { op };
      try {
        const result = await call(Object.keys(named).length > 0 ? [...listed, named] : listed);
        event.result = writeValue(await drained(result), `the result of ${op}`);
      } catch (error) {
        if (error instanceof NoForm) throw error;
        const message = isObject(error) && "message" in error ? String(error.message) : textOf(error);
        const frames = error instanceof Error ? (String(error.stack).match(/\n\s+at .*/g) ?? []) : [];
        console.error(`${op} threw ${typeName(error)}: ${message}${frames.join("")}`);
        event.threw = { presence: true, type: typeName(error), message }[settings.errors ?? "presence"];
      }
      const after = given();
      for (const key of ["args", "kwargs"] as const) if (order(before[key], after[key]) !== 0) event[key] = after[key];
      events.push(event);
      if ("threw" in event) throw new Refusal("threw");
    },
  };
}

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const textOf = (value: unknown): string => (isObject(value) ? Object.prototype.toString.call(value) : String(value));
const typeName = (value: unknown): string =>
  (isObject(value) && Object.getPrototypeOf(value)?.constructor?.name) || tagOf(value);
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** A private name is not another style of a public one. */
const folded = (name: string): string => name.replace(/(?!^_)[_-]/g, "").toLowerCase();

/** Its own and its classes', and none that every object or function has. */
export function memberNames(holder: unknown): string[] {
  if (Object(holder) !== holder || holder === Object.prototype || holder === Function.prototype) return [];
  const common = typeof holder === "function" ? /^(arguments|caller|prototype|constructor)$/ : /^constructor$/;
  const own = Object.getOwnPropertyNames(holder).filter((name) => !common.test(name));
  return [...new Set([...own, ...memberNames(Object.getPrototypeOf(holder))])];
}

function functionNamed(table: object, name: string): (args: unknown[]) => unknown {
  const parts = Object.hasOwn(table, name) ? [name] : name.split(".");
  let [holder, found] = [table as Fields, table as unknown];
  for (const [depth, part] of parts.entries()) {
    holder = found as Fields;
    const fits = (key: string) => (depth < parts.length - 1 ? holder[key] != null : typeof holder[key] === "function");
    const alike = memberNames(holder).filter((key) => folded(key) === folded(part) && fits(key));
    const [first, ...others] = alike.includes(part) ? [part] : alike;
    if (first === undefined) throw new Error(`there is no function "${name}"`);
    found = holder[first];
    if (others.some((key) => holder[key] !== found))
      throw new Error(`"${name}" could be ${alike.join(" or ")}; say which in "names"`);
  }
  const callee = found as new (...args: unknown[]) => unknown;
  const isClass = /^class\b/.test(Function.prototype.toString.call(callee));
  return (args) => (isClass ? new callee(...args) : Reflect.apply(callee, holder, args));
}

const MAX_ITEMS = 100_000;
const MAX_LEVELS = 100;

/** A value cannot be written, which is no throw of the function's. */
class NoForm extends TypeError {}

async function drained(result: unknown): Promise<unknown> {
  if (!isObject(result) || !(Symbol.asyncIterator in result)) return result;
  const items: unknown[] = [];
  for await (const item of result as AsyncIterable<unknown>) if (items.push(item) > MAX_ITEMS) break;
  return items.values();
}

const readFields = (fields: object): Fields =>
  Object.fromEntries(Object.entries(fields).map(([key, member]) => [key, readValue(member)]));

function matching(text: unknown, pattern: RegExp): string {
  if (typeof text === "string" && pattern.test(text)) return text;
  throw new TypeError(`${JSON.stringify(text)} does not match ${pattern}`);
}

const READERS = new Map<string, (inner: never) => unknown>([
  ["$bytes", (hex) => Buffer.from(Uint8Array.from(Buffer.from(matching(hex, /^([\da-f]{2})*$/i), "hex")).buffer)],
  ["$set", (items: unknown[]) => new Set(items.map(readValue))],
  ["$map", (pairs: unknown[]) => new Map(pairs.map(readValue) as [unknown, unknown][])],
  ["$int", (digits) => BigInt(matching(digits, /^-?\d+$/))],
  ["$float", (text) => Number(matching(text, /^(NaN|-?Infinity|-?\d+(\.\d*)?(e[+-]?\d+)?)$/))],
  ["$date", (text) => new Date(matching(text, /^[+-]?\d+-\d\d-\d\dT/))],
  ["$tuple", (items: unknown[]) => items.map(readValue)],
  ["$object", readFields],
  ["$undefined", () => undefined],
]);

function readerOf(fields: object): ((inner: never) => unknown) | undefined {
  const keys = Object.keys(fields);
  return keys.length === 1 ? READERS.get(keys[0] as string) : undefined;
}

function readValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(readValue);
  if (!isObject(value)) return value;
  const reader = readerOf(value);
  return reader ? reader(Object.values(value)[0] as never) : readFields(value);
}

const rankOf = (value: unknown): number =>
  value === null
    ? 0
    : Array.isArray(value)
      ? 4
      : ["", "boolean", "number", "string", "", "object"].indexOf(typeof value);

/** Sorts written values as kit.py does. */
function order(left: unknown, right: unknown): number {
  if (rankOf(left) !== rankOf(right)) return rankOf(left) - rankOf(right);
  if (!isObject(left) || !isObject(right)) return left === right ? 0 : (left as string) < (right as string) ? -1 : 1;
  const itemsOf = (value: object): unknown[] => (Array.isArray(value) ? value : Object.entries(value).sort(order));
  const [ours, theirs] = [itemsOf(left), itemsOf(right)];
  for (let index = 0; index < Math.min(ours.length, theirs.length); index++) {
    const difference = order(ours[index], theirs[index]);
    if (difference !== 0) return difference;
  }
  return ours.length - theirs.length;
}

const REBUILT = /^(Object|Array|Set|Map|Date|Buffer|Uint8Array)$/;

function hasPrivateFields(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  if (!prototype) return false;
  return /\bthis\.#[\w$]+(?![\w$(])|__privateGet|__classPrivateFieldGet/.test(String(prototype.constructor))
    ? true
    : hasPrivateFields(prototype);
}

/** Gives the form that all languages share. With `toReplay`, runs none of its code, and takes only what reads back. */
export function writeValue(value: unknown, path: string, toReplay = false, above: unknown[] = []): unknown {
  function refuse(why = "has no written form"): never {
    throw new NoForm(`${path}: a value of type ${typeName(value)} ${why}`);
  }
  const inner = (key: unknown, member: unknown): unknown =>
    writeValue(member, toReplay ? path : `${path}/${textOf(key)}`, toReplay, [...above, value]);
  function members(pairs: [unknown, unknown][]): unknown {
    const present = pairs.filter(([, member]) => member !== undefined);
    const written = Object.fromEntries(present.map(([key, member]) => [key, inner(key, member)]));
    return readerOf(written) ? { $object: written } : written;
  }

  if (value === undefined) return toReplay ? { $undefined: true } : null;
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") {
    if (toReplay && Object.is(value, -0)) return { $float: "-0" };
    return Number.isFinite(value) ? value : { $float: String(value) };
  }
  if (typeof value === "bigint")
    return !toReplay && Number.isSafeInteger(Number(value)) ? Number(value) : { $int: String(value) };
  if (!isObject(value) || (toReplay && !REBUILT.test(typeName(value)))) refuse();
  if (above.includes(value)) refuse("is inside itself");
  if (above.length > MAX_LEVELS) refuse(`lies over ${MAX_LEVELS} levels deep`);

  if (value instanceof ArrayBuffer) return { $bytes: Buffer.from(value).toString("hex") };
  if (value instanceof Uint8Array || value instanceof DataView)
    return { $bytes: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("hex") };
  if (ArrayBuffer.isView(value)) return inner("items", Array.from(value as unknown as number[]));
  if (value instanceof Date) return Number.isNaN(+value) ? refuse("is invalid") : { $date: value.toISOString() };

  const fields = Object.getOwnPropertyDescriptors(value);
  if (toReplay && Object.values(fields).some(({ get }) => get)) refuse("has a getter");
  if (!toReplay && typeof value.toJSON === "function") return inner("toJSON", value.toJSON());
  if (!toReplay && typeof value.next === "function" && Symbol.iterator in value) {
    const items: unknown[] = [];
    for (const item of value as Iterable<unknown>)
      if (items.push(item) > MAX_ITEMS) refuse(`gives over ${MAX_ITEMS} items`);
    return inner("items", items);
  }
  const isCollection = Array.isArray(value) || value instanceof Set || value instanceof Map;
  if (!isCollection && tagOf(value) !== "Object") refuse();
  const isWritten = (key: string | symbol): boolean =>
    typeof key === "string" &&
    (isCollection ? Array.isArray(value) && /^(\d+|length)$/.test(key) : fields[key]?.enumerable === true);
  const lost = Reflect.ownKeys(value).find(
    (key) => !isWritten(key) && typeof fields[key as string]?.value !== "function",
  );
  if (lost !== undefined) refuse(`would lose its field ${String(lost)}`);
  if (hasPrivateFields(value)) refuse("would lose its private fields");

  if (Array.isArray(value)) return Array.from(value, (item, index) => inner(index, item));
  const sorted = (items: unknown[]): unknown[] => (toReplay ? items : items.sort(order));
  if (value instanceof Set) return { $set: sorted(Array.from(value, (item) => inner("member", item))) };
  if (value instanceof Map) {
    const keys = [...value.keys()];
    const areNames = keys.every((key) => typeof key === "string" || typeof key === "bigint" || Number.isInteger(key));
    if (!toReplay && areNames && new Set(keys.map(String)).size === keys.length) return members([...value]);
    return { $map: sorted(Array.from(value, ([key, member]) => [inner("key", key), inner(key, member)])) };
  }
  if (typeName(value) !== "Object" && Object.keys(value).length === 0) refuse("has no public fields");
  return members(Object.entries(value));
}
