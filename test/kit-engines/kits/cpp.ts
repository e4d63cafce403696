import { has } from "../../support/toolchain.js";
import type { Kit } from "../kit.js";

export const cpp: Kit = {
  language: "cpp",
  stacks: false,
  installed:
    has("CMake", ["cmake", "--version"]) &&
    has("a C++ compiler with nlohmann/json", ["c++", "-E", "-x", "c++", "-"], "#include <nlohmann/json_fwd.hpp>"),
  fields: { first: 1, second: 2, bytes: [3], pairs: [[4, 5]], hen: { legs: 2 }, bird: { legs: 2, wings: 3 } },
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
  unwritable: { notUtf8: /invalid UTF-8/ },
};
