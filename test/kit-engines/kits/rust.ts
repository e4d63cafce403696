import { has } from "../../support/toolchain.js";
import type { Kit } from "../kit.js";

export const rust: Kit = {
  language: "rust",
  stacks: false,
  installed: has("Rust", ["cargo", "--version"]),
  fields: { none: null, some: "NaN" },
  values: {
    privateField: "written",
    inheritedField: "written",
    hiddenMember: "written",
    symbolKey: "written",
    computedMember: "written",
    listWithField: "written",
    mapWithField: "written",
    collectionWithField: "written",
    collectionWithPrivateField: "written",
    nestedNonFinite: "written",
    nestedIntegers: "written",
    sharedTwice: "written",
    deep: "written",
    cycle: "written",
    listCycle: "written",
    sameKeys: "written",
    function: "written",
  },
  unwritable: { pairKeys: /extra: key must be a string/ },
};
