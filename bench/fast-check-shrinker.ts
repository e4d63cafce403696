import fc from "fast-check";
import type { JsonObject } from "../src/json/json.js";
import { fromPointer, valueAt } from "../src/json/pointer.js";
import type { Command } from "../src/model/scenario.js";

const MAX_REPLAYS = 4000;

/** The plain arbitrary that a user of fast-check would write for a field of the tower's schema. */
function field(written: JsonObject, document: JsonObject): fc.Arbitrary<unknown> {
  const schema =
    typeof written.$ref === "string" ? (valueAt(document, fromPointer(written.$ref)) as JsonObject) : written;
  const range = { min: schema.minimum as number, max: schema.maximum as number };
  if (Array.isArray(schema.enum)) return fc.constantFrom(...schema.enum);
  if (schema.type === "string") return fc.string({ unit: "binary", maxLength: schema.maxLength as number });
  return schema.type === "integer" ? fc.integer(range) : fc.double({ ...range, noNaN: true });
}

/** With `withArguments`, fields shrink too; without, commands can only be dropped. */
function commandArbitrary(commands: Command[], document: JsonObject, withArguments: boolean): fc.Arbitrary<unknown> {
  if (!withArguments) return fc.noShrink(fc.constantFrom(...commands));
  const ops = Object.entries(document.ops as Record<string, JsonObject>).map(([op, { properties = {} }]) => {
    const args = Object.entries(properties as Record<string, JsonObject>).map(([key, schema]) => [
      key,
      field(schema, document),
    ]);
    return fc.record({ kind: fc.constant("engine"), op: fc.constant(op), args: fc.record(Object.fromEntries(args)) });
  });
  const steps = commands.flatMap((command) => (command.kind === "tick" ? command.dt : []));
  const tick = fc.record({
    kind: fc.constant("tick"),
    dt: fc.constantFrom(1, ...steps),
    times: fc.integer({ min: 1, max: 1e6 }),
  });
  return fc.oneof(...ops, tick, fc.record({ kind: fc.constant("reload") }));
}

/** How fast-check's own shrinker does on a failing list. Its first run, which only confirms the failure, is not counted. */
export async function shrinkWithFastCheck(
  failing: Command[],
  document: JsonObject,
  withArguments: boolean,
  fails: (commands: Command[]) => Promise<boolean>,
): Promise<{ replays: number; commands: number }> {
  if (failing.length === 0) return { replays: 0, commands: 0 };
  const commands: Command[] = JSON.parse(
    JSON.stringify(failing.map((command) => ({ ...command, refusal: undefined }))),
  );
  const list = fc.array(commandArbitrary(commands, document, withArguments), { maxLength: 10_000 });
  if (!list.canShrinkWithoutContext(commands)) throw new Error(`fast-check cannot shrink ${JSON.stringify(commands)}`);
  let replays = -1;
  const property = fc.asyncProperty(list, async (candidate) => {
    if (replays === MAX_REPLAYS) return true;
    replays++;
    return !(await fails(candidate as Command[]));
  });
  const { counterexample } = await fc.check(property, { examples: [[commands]], numRuns: 1 });
  return { replays, commands: counterexample?.[0].length ?? Number.NaN };
}
