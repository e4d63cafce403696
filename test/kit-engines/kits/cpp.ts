import { expect } from "vitest";
import { has } from "../../support/toolchain.js";
import type { Kit } from "../kit.js";

const NEEDS_TO_JSON = { impossible: "it does not compile without a to_json, as kits-cpp.test.ts shows" };

export const cpp: Kit = {
  language: "cpp",
  stacks: false,
  installed:
    has("CMake", ["cmake", "--version"]) &&
    has("a C++ compiler with nlohmann/json", ["c++", "-E", "-x", "c++", "-"], "#include <nlohmann/json_fwd.hpp>"),
  fields: {
    first: 1,
    second: 2,
    bytes: [3],
    pairs: [[4, 5]],
    hen: { legs: 2 },
    bird: { legs: 2, wings: 3 },
    kept: [{ sides: 3 }, { sides: 3, size: 4 }, [5], {}, { steps: [], cost: 2 }, [1], [2], { b: 1 }, { a: 1 }],
    wide: [0.5, expect.stringMatching(/^1\.0000000000000000008[67]/), 2 ** -60],
  },
  values: {
    privateField: { impossible: "KIT_FIELDS does not compile while a field is left out" },
    inheritedField: "written",
    hiddenMember: { impossible: "KIT_FIELDS does not compile while a field is left out" },
    symbolKey: { impossible: "a map whose keys are not strings is a list of pairs" },
    computedMember: "written",
    listWithField: NEEDS_TO_JSON,
    mapWithField: NEEDS_TO_JSON,
    collectionWithField: NEEDS_TO_JSON,
    collectionWithPrivateField: NEEDS_TO_JSON,
    nestedNonFinite: "written",
    nestedIntegers: "written",
    sharedTwice: "written",
    deep: "written",
    cycle: { refused: /this is a cycle/ },
    listCycle: { impossible: "a list holds copies, and a pointer has no JSON form" },
    sameKeys: { refused: /this multimap has a key twice/ },
    function: { impossible: "a function has no to_json" },
  },
  unwritable: {
    notUtf8: /\/views\/extra\/name: this is invalid UTF-8/,
    throughBase: /\/views\/extra\/0: this object would be written as its base type/,
    subtype: /\/views\/extra: the subtype of these bytes would be lost/,
    wideInteger: /\/views\/extra: this integer has over 64 bits/,
  },
};
