// The values that all ten kits are held to. Each is written whole, or refused with its path and how to write it.
// An awkward engine's op `value` makes the value of `args.kind`, and its next checkpoint has that as the view `extra`.
import { describe, expect, test } from "vitest";
import { command, type Launch, talkOnStdio } from "./wire.js";

interface Row {
  /** Its JSON, where a kit writes it. With none, it has to be refused. */
  whole?: unknown;
  /** Where a refusal points, under /views/extra. */
  at?: string;
}

const nested = (depth: number): unknown => (depth === 0 ? 1 : [nested(depth - 1)]);

/** The odd value is item 0 of a list wherever `at` is "/0", so that a refusal has a path to get right. */
export const VALUES = {
  /** A public field `hp` beside a private one, `gold`. */
  privateField: { whole: [{ hp: 1, gold: 2 }], at: "/0" },
  /** `gold` comes from a base class, a prototype or an `__index`. */
  inheritedField: { whole: [{ hp: 1, gold: 2 }], at: "/0" },
  /** `gold` is stored, but the usual listing passes over it: it is not enumerable, or not a declared field. */
  hiddenMember: { whole: [{ hp: 1, gold: 2 }], at: "/0" },
  /** A member whose key is a symbol, or another thing with no text of its own. */
  symbolKey: { at: "/0" },
  /** An instance with the field `hp`, and methods that compute from it. */
  computedMember: { whole: [{ hp: 1 }] },
  /** A standard list, or a subclass of one, with the field `gold`. */
  listWithField: { at: "/0" },
  /** The same, of a map. */
  mapWithField: { at: "/0" },
  /** A collection written from scratch, with its `items` and the field `gold`. */
  collectionWithField: { whole: [{ items: [1], gold: 2 }], at: "/0" },
  /** The same, where `gold` is private. */
  collectionWithPrivateField: { whole: [{ items: [1], gold: 2 }], at: "/0" },
  /** Built in the language's usual way for loose JSON. */
  nestedNonFinite: { whole: { a: [{ b: "NaN" }, ["Infinity", "-Infinity"]] } },
  nestedIntegers: { whole: { a: [{ b: "9007199254740993" }, ["-9223372036854775808", 2 ** 53]] } },
  /** One object in two places, which is no cycle. */
  sharedTwice: { whole: [{ hp: 1 }, { hp: 1 }] },
  /** Nor is this. */
  deep: { whole: nested(50) },
  /** An object whose `units` is a list of one object, whose `world` is the first. */
  cycle: { at: "/units/0/world" },
  /** A list that is its own item 0. */
  listCycle: { at: "/0" },
  /** A map with the keys 1 and "1". */
  sameKeys: { at: "/0" },
  /** A function or a closure. */
  function: { at: "/0" },
} satisfies Record<string, Row>;

export type Kind = keyof typeof VALUES;

export type Fate =
  | "written"
  /** Written whole, in a form of the language's own, such as `_gold` for `gold`. */
  | { writtenAs: unknown }
  /** What the error says after its path. `at` takes the place of the row's. */
  | { refused: RegExp; at?: string }
  /** Why no such value can reach the kit: the language has none, or it does not compile. */
  | { impossible: string }
  /** Why the language does not let the kit know. docs/kits.md must own up to it. */
  | { undetectable: string };

export function describeValues(fates: Record<Kind, Fate>, launch: () => Launch) {
  const cases = Object.entries(fates).filter(
    ([, fate]) => fate === "written" || "writtenAs" in fate || "refused" in fate,
  );

  describe("the shared table of values", () => {
    // In one process, as some hosts take a second to start.
    test("each is written whole, or refused with its path and a way to write it, and the engine goes on", () => {
      const { replies } = talkOnStdio(
        launch(),
        cases.flatMap(([kind]) => [command("value", { kind }), ["checkpoint"], ["checkpoint"]]),
      );
      for (const [kind, fate] of cases) {
        const row: Row = VALUES[kind as Kind];
        const [made, { result, error }, next] = replies.splice(0, 3);
        expect.soft(made.result, kind).toEqual({ ok: true });
        if (fate !== "written" && "refused" in fate) {
          // The form is "PATH: what is wrong; what to do".
          const form = new RegExp(`/views/extra${fate.at ?? row.at}: .+; \\w+ \\S`);
          expect.soft(error?.message ?? JSON.stringify(result.views.extra), kind).toMatch(form);
          expect.soft(error?.message ?? "", kind).toMatch(fate.refused);
        } else {
          const whole = fate !== "written" && "writtenAs" in fate ? fate.writtenAs : row.whole;
          expect.soft(whole, `${kind} has no JSON form`).toBeDefined();
          expect.soft(error ?? result.views.extra, kind).toEqual(whole);
        }
        expect.soft(next.result?.caveats, kind).toEqual(["awkward"]);
      }
    });
  });
}
