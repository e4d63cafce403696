import { applyRules, type MatchedPatterns, without } from "../compare/apply-rules.js";
import { type Allowances, compareView } from "../compare/compare-view.js";
import { child, equalJson, isObject, type Json, type JsonObject } from "../json/json.js";
import { fromPointer, toPointer } from "../json/pointer.js";
import { type ChannelRule, type ChannelRules, ruleOf } from "../model/channel-rules.js";
import type { FieldDifference } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import { PathPattern } from "../model/path-pattern.js";
import { plainName } from "./counter.js";

/** The id that logs go by, for a tolerance's `scenarios` and in a report. */
export const LOGS = "logs";

/** Digits that a double holds exactly. With a leading zero, or a bare `E`, they are more likely hex. */
const DECIMAL = /^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)((?<=\.\d*)[eE][-+]?\d{1,3}|[eE][-+]\d{1,3})?$/;

function numberOf(text: Json | undefined): number | undefined {
  if (typeof text !== "string" || text.length > 40 || !DECIMAL.test(text)) return undefined;
  const digits = text.replace(/[eE].*|\D/g, "").replace(/^0+|0+$/g, "").length;
  const value = Number(text);
  return (/[.eE]/.test(text) ? digits <= 17 && Number.isFinite(value) : Number.isSafeInteger(value))
    ? value
    : undefined;
}

const HEX = /^(0x|\$)[\da-f]+$|^(?=.*[a-f]|0\d)[\da-f]{2,}$/i;

/** The fields that some rows show to be hex, and those that always have as many digits as one of them, as registers do. */
function hexFieldsOf(rows: readonly JsonObject[]): Set<string> {
  const texts = rows.flatMap(Object.entries).filter((entry): entry is [string, string] => typeof entry[1] === "string");
  const plain = texts.filter(([, value]) => HEX.test(value) && numberOf(value) === undefined);
  const widths = new Set(plain.filter(([, value]) => /[a-f]/i.test(value)).map(([, value]) => value.length));
  const alike = [...indexBy(texts, ([name]) => [name])].filter(([, values]) => {
    const width = values[0]?.[1].length ?? 0;
    return (
      widths.has(width) && widths.size < 4 && values.every(([, value]) => value.length === width && /^\d+$/.test(value))
    );
  });
  const isTrace = new Set(plain.map(([name]) => name)).size > 1;
  return new Set([...plain, ...(isTrace ? alike : [])].map(([name]) => name));
}

/** Two rows as they are compared: after the rules, and with text read as numbers where both sides spell one. */
export interface RowPair {
  expected: JsonObject;
  actual: JsonObject;
  differences: FieldDifference[];
  tolerated: number;
}

/** Holds two rows to the suite's channel rules and to `--ignore`. Each field at the top of a row is a channel. */
export class RowRules {
  readonly matched: MatchedPatterns = new Set();
  /** The fields that are written in hex, by what the first rows show. */
  readonly hexFields: Set<string>;
  readonly #rules: ChannelRules;
  readonly #byPlainName: Map<string, ChannelRule>;
  readonly #ignored: PathPattern[];
  readonly #isTyped: boolean;
  readonly #allowances: Allowances;
  readonly #isIgnored = new Map<string, boolean>();

  constructor(rules: ChannelRules, ignored: PathPattern[], sample: readonly JsonObject[], isTyped: boolean) {
    this.#rules = rules;
    this.#byPlainName = new Map(
      [...rules].flatMap(([name, rule]) =>
        sample.some((row) => Object.hasOwn(row, name)) ? [] : [[plainName(name), rule]],
      ),
    );
    this.#ignored = ignored;
    this.#isTyped = isTyped;
    this.#allowances = {
      knownPaths: [],
      tolerances: (channel) => this.ruleOf(channel).tolerance.filter(({ appliesTo }) => appliesTo(LOGS)),
    };
    this.hexFields = hexFieldsOf(sample);
  }

  /** A column's name may have spaces, which a channel's cannot. */
  ruleOf(channel: string): ChannelRule {
    const loosely = this.#isTyped || this.#rules.size === 0 ? undefined : this.#byPlainName.get(plainName(channel));
    return loosely ?? ruleOf(this.#rules, channel);
  }

  /** Whether a field is left out, by its pointer. */
  ignores(pointer: string): boolean {
    let isIgnored = this.#isIgnored.get(pointer);
    if (isIgnored !== undefined) return isIgnored;
    const [channel = "", ...below] = fromPointer(pointer);
    const typed = this.#ignored.filter((pattern) => pattern.covers([channel, ...below]));
    for (const { name } of typed) this.matched.add(name);
    isIgnored = typed.length > 0 || this.ruleOf(channel).ignore.some((pattern) => pattern.covers(below));
    if (this.#isIgnored.size < 100_000) this.#isIgnored.set(structuredClone(pointer), isIgnored);
    return isIgnored;
  }

  hasTolerance([channel = "", ...below]: readonly string[]): boolean {
    return this.#allowances.tolerances(channel).some(({ path }) => path.covers(below));
  }

  /** A row's fields, less what is left out. */
  kept(fields: JsonObject): JsonObject {
    const typed = without(fields, this.#ignored, this.matched) as JsonObject;
    if (this.#rules.size === 0) return typed;
    return Object.fromEntries(
      Object.entries(typed).map(([name, value]) => [name, applyRules(value, this.ruleOf(name), this.matched)]),
    );
  }

  /** `value` with numbers for its texts, wherever `other` has a number too. */
  #read(value: Json, other: Json | undefined): Json {
    if (Array.isArray(value)) return value.map((item, i) => this.#read(item, child(other, String(i))));
    if (isObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, member]) => [key, this.#read(member, child(other, key))]),
      );
    const isNumber = other === undefined || typeof other === "number" || numberOf(other) !== undefined;
    return (isNumber ? numberOf(value) : undefined) ?? value;
  }

  #withNumbers(fields: JsonObject, other: JsonObject): JsonObject {
    if (this.#isTyped) return fields;
    const members = Object.entries(fields).map(([name, value]) => [
      name,
      this.hexFields.has(name) ? value : this.#read(value, child(other, name)),
    ]);
    return Object.fromEntries(members);
  }

  compare(first: JsonObject, second: JsonObject): RowPair {
    const [a, b] = [this.kept(first), this.kept(second)];
    const pair: RowPair = {
      expected: this.#withNumbers(a, b),
      actual: this.#withNumbers(b, a),
      differences: [],
      tolerated: 0,
    };
    for (const channel of new Set([...Object.keys(a), ...Object.keys(b)])) {
      const [expected, actual] = [child(pair.expected, channel), child(pair.actual, channel)];
      if (equalJson(expected, actual)) continue;
      const isHex =
        this.hexFields.has(channel) && typeof expected === "string" && typeof actual === "string" && !this.#isTyped;
      if (isHex && expected.toLowerCase() === actual.toLowerCase()) continue;
      const { unexcused, tolerated } = compareView(channel, expected, actual, this.#allowances);
      pair.tolerated += tolerated;
      for (const difference of unexcused.kept)
        pair.differences.push({ ...difference, path: [channel, ...difference.path] });
    }
    return pair;
  }

  /** Whether a row has anything to compare beside its tick. A field that only repeats the tick is nothing once some are ignored. */
  leavesSomething(fields: JsonObject, counter: readonly string[] | undefined, tick: number | undefined): boolean {
    const isCut = this.#ignored.length + this.#rules.size > 0;
    const hasLeaf = (value: Json): boolean => {
      if (typeof value !== "object" || value === null) return !isCut || Number(value) !== tick;
      return Object.values(value).some(hasLeaf) || (!isCut && Array.isArray(value));
    };
    return hasLeaf(without(this.kept(fields), counter ? [new PathPattern(toPointer(counter))] : [], new Set()));
  }
}
