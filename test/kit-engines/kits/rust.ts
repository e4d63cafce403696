import { has } from "../../support/toolchain.js";
import type { Kit } from "../kit.js";

export const rust: Kit = {
  language: "rust",
  stacks: false,
  quotesNonFinite: true,
  installed: has("Rust", ["cargo", "--version"]),
  fields: {
    none: null,
    some: "NaN",
    loose: {
      none: null,
      empty: [[], {}],
      key1: [-1, 2, null, Math.fround(0.1), String(2n ** 128n - 1n)],
      awkward: true,
    },
    seed: "18446744073709551615",
  },
  values: {
    privateField: "written",
    inheritedField: "written",
    hiddenMember: { impossible: "a derived Serialize has every field that is not marked #[serde(skip)]" },
    symbolKey: { refused: /key must be a string/ },
    computedMember: "written",
    listWithField: { impossible: "a Vec has no subclass" },
    mapWithField: { impossible: "a map has no subclass" },
    collectionWithField: "written",
    collectionWithPrivateField: "written",
    nestedNonFinite: "written",
    nestedIntegers: "written",
    sharedTwice: "written",
    deep: "written",
    cycle: { refused: /this is a cycle/ },
    listCycle: { refused: /this is a cycle/ },
    sameKeys: { refused: /two keys are both written "1"/ },
    function: { impossible: "a closure is not Serialize" },
  },
  unwritable: {
    someNone: /\/views\/extra\/7\/Follow\/leader: this Some would be written as null/,
    someUnit: /\/views\/extra\/1: this Some would be written as null/,
    someNoneInMacro: /in json!, vec!.*\/0: this Some would be written as null/,
    keyTwiceInMacro: /json! has the key "a" twice/,
    newtypeCycle: /\/views\/extra: this is a cycle/,
  },
};
