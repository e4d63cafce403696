// The runtime of a value trace; see ../README.md.
const { openSync, readFileSync, writeSync } = require("node:fs");
const { types } = require("node:util");
const { threadId } = require("node:worker_threads");

const [ITEMS, MAX_KEYS] = [8, 64];
const folder = process.env.HARNESS_TRACE;
const now = performance.now.bind(performance);
/** Listing an object's keys takes as long as it has keys. */
const large = new WeakSet();
/** @type {Set<number> | undefined} */
const seen = process.env.HARNESS_ONCE ? new Set() : undefined;
let [mark, budget, checked, latest, pending, file] = ["", 0, -1, 0, "", -1];

function flush() {
  if (pending === "" || !folder) return;
  if (file < 0) file = openSync(`${folder}/${process.pid}-${threadId}.trace`, "a");
  writeSync(file, pending);
  pending = "";
}

/** @returns {boolean} */
function isOn() {
  if (!folder || now() - checked < 1) return budget > 0;
  checked = now();
  const [next, bytes] = readFileSync(`${folder}/control`, "latin1").split(" ");
  if (bytes && next !== mark) [mark, budget, pending] = [String(next), Number(bytes), `${pending}#${next}\n`];
  if (budget === 0) seen?.clear();
  flush();
  return budget > 0;
}

/** @type {(site: number, value: unknown) => boolean} */
const isNew = (site, value) => !seen || seen.size < seen.add(2 * site + Number(Boolean(value))).size;

/** @param {string} line */
function write(line) {
  budget -= line.length;
  pending += budget > 0 ? line : "!\n";
}

/** @type {(items: string[], size: number) => string} */
const listed = (items, size) => (size > items.length ? [...items, `+${size - items.length}`] : items).join();

/** @type {(value: object, items: number) => string} */
function lookInto(value, items) {
  if (types.isProxy(value) || large.has(value)) return "?";
  if (types.isDate(value)) return String(Date.prototype.getTime.call(value));
  const shown = [];
  if (Array.isArray(value) || types.isTypedArray(value)) {
    for (let i = 0; i < Math.min(items, value.length); i++) shown.push(look(value[i], 0));
    return `[${listed(shown, value.length)}]`;
  }
  if (types.isMap(value) || types.isSet(value)) {
    const own = types.isMap(value) ? Map.prototype : Set.prototype;
    for (const [key, item] of own.entries.call(value)) {
      if (shown.length >= items) break;
      shown.push(own === Map.prototype ? `${look(key, 0)}:${look(item, 0)}` : look(key, 0));
    }
    return `{${listed(shown, Reflect.get(own, "size", value))}}`;
  }
  if (items === 0 || types.isModuleNamespaceObject(value)) return "?";
  const keys = Object.keys(value);
  if (keys.length > MAX_KEYS) large.add(value);
  for (const key of keys.slice(0, items))
    shown.push(`${look(key, 0)}:${look(Object.getOwnPropertyDescriptor(value, key)?.value, 0)}`);
  return keys.length > MAX_KEYS ? "?" : `{${listed(shown, keys.length)}}`;
}

/** @type {(value: unknown, items: number) => string} */
function look(value, items) {
  if (value === null || value === undefined) return "null";
  if (typeof value === "object") return lookInto(value, items);
  if (typeof value === "function" || typeof value === "symbol") return "?";
  if (typeof value !== "string") return String(value);
  const text = value.length > 64 ? `${value.slice(0, 48)}…${value.slice(-16)}…${value.length}` : value;
  return `"${text.replaceAll("\n", "\\n")}"`;
}

Object.defineProperty(globalThis, "$harness", {
  value: {
    /** @type {<T>(site: number, value: T, step?: number) => T} */
    value(site, value, step) {
      latest = site;
      if (isOn() && isNew(site, value)) write(`${site} ${look(step ? Number(value) + step : value, ITEMS)}\n`);
      return value;
    },
    /** @param {number} site */
    at(site) {
      latest = site;
      if (seen && isOn() && isNew(site, null)) write(`${site} ?\n`);
    },
    /** @type {(site: number) => number} */
    enter(site) {
      if (isOn() && isNew(site, null)) write(seen ? `${site} ?\n` : `>${site} ${latest}\n`);
      return latest;
    },
    /** @param {number} from */
    leave(from) {
      latest = from;
      if (budget > 0 && !seen) write("<\n");
    },
  },
});
process.on("exit", flush);

const pinned = process.env.HARNESS_PIN ?? "";
if (pinned.includes("random")) {
  let state = 1;
  Math.random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
if (pinned.includes("clock")) {
  let time = 0;
  performance.now = () => ++time;
  Date.now = () => 1e12 + ++time;
  globalThis.Date = new Proxy(Date, {
    construct: (real, given, target) => Reflect.construct(real, given.length > 0 ? given : [Date.now()], target),
  });
}
