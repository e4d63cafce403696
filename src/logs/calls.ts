// From the calls that a program made to a module, to a scenario and to hints for `fuzz`.
import { canonicalJson } from "../json/canonical-json.js";
import { isObject, type Json, type JsonObject } from "../json/json.js";
import { indexBy } from "../model/index-by.js";
import { spread } from "../play/plan-edits.js";

/** One line of what a hook of adapters/hooks/ writes. `skipped` says why a call cannot be made again. */
export type LoggedCall =
  { op: string; args: Json[]; kwargs?: JsonObject; skipped?: undefined } | { op: string; skipped: string };
export type KeptCall = LoggedCall & { skipped?: undefined };

const [MAX_EXAMPLES, MAX_EXAMPLE_LENGTH, MAX_DEPTH] = [24, 400, 3];

export function distinct<T>(values: readonly T[]): T[] {
  return [...new Map(values.map((value) => [canonicalJson(value as Json), value])).values()];
}

/** Values of the kinds that were seen, and near their sizes. */
function shapesOf(values: readonly Json[], depth: number): JsonObject[] {
  const numbers = values.filter((value) => typeof value === "number");
  const texts = values.filter((value) => typeof value === "string");
  const lists = values.filter((value) => Array.isArray(value));
  const longest = (all: readonly { length: number }[]): number =>
    all.reduce((most, { length }) => Math.max(most, length), 1);
  const [least, most] = [numbers.reduce((a, b) => Math.min(a, b), 0), numbers.reduce((a, b) => Math.max(a, b), 0)];
  const letters = [...new Set(texts.join("").slice(0, 100_000))].slice(0, 150);
  const alphabet = letters.map((letter) => `\\u{${letter.codePointAt(0)?.toString(16)}}`).join("");
  const items = lists.flat();
  const shapes: (JsonObject | false)[] = [
    numbers.length > 0 && {
      type: numbers.every(Number.isInteger) ? "integer" : "number",
      minimum: least,
      maximum: most + 2,
    },
    letters.length > 0 && { type: "string", pattern: `^[${alphabet}]{0,${Math.min(60, longest(texts))}}$` },
    items.length > 0 &&
      depth < MAX_DEPTH && {
        type: "array",
        items: hintOf(items, depth + 1),
        maxItems: Math.min(12, longest(lists) + 1),
      },
  ];
  return shapes.filter((shape) => shape !== false);
}

function hintOf(values: readonly Json[], depth = 0): JsonObject {
  const short = distinct(values).filter((value) => canonicalJson(value).length <= MAX_EXAMPLE_LENGTH);
  const examples = spread(0, short.length, MAX_EXAMPLES).map((position) => short[position - 1] as Json);
  const choices = [...(examples.length > 0 ? [{ enum: examples }] : []), ...shapesOf(values, depth)];
  return choices.length > 0 ? { anyOf: choices } : { enum: values.filter(isObject).slice(0, 1) };
}

/** For each function, arguments like those that it was given. */
export function hintsOf(calls: readonly KeptCall[]): JsonObject {
  const ops = Array.from(
    indexBy(calls, ({ op }) => [op]),
    ([op, own]) => {
      const forms = [
        ...indexBy(own, ({ args, kwargs = {} }) => [`${args.length} ${Object.keys(kwargs).sort()}`]).values(),
      ];
      const schemas = forms.slice(0, 6).map((alike) => {
        const { args, kwargs } = alike[0] as KeptCall;
        const prefixItems = args.map((_, i) => hintOf(alike.map((call) => call.args[i] as Json)));
        const named = Object.keys(kwargs ?? {}).map((key) => [
          key,
          hintOf(alike.map((call) => call.kwargs?.[key] as Json)),
        ]);
        const properties = {
          args:
            args.length > 0
              ? { type: "array", prefixItems, minItems: args.length, maxItems: args.length }
              : { const: [] },
          ...(kwargs && {
            kwargs: { type: "object", properties: Object.fromEntries(named), required: Object.keys(kwargs) },
          }),
        };
        return { type: "object", properties, required: Object.keys(properties) };
      });
      return [op, schemas.length > 1 ? { anyOf: schemas } : schemas[0]];
    },
  );
  return { ops: Object.fromEntries(ops) };
}
