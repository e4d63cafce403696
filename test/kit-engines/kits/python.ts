import { PYTHON } from "../../../src/transport/platform.js";
import { has } from "../../support/toolchain.js";
import type { Kit } from "../kit.js";

export const python: Kit = {
  language: "python",
  stacks: true,
  installed: has("Python", [PYTHON, "--version"]),
  fields: [{ _private: 1, nothing: null }, { side: 2 }, [1, 2], 1, { a: 1 }, { a: 1 }, { a: 1 }, { a: 1 }],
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
  unwritable: {
    set: /\/views\/extra: a set has no fixed order/,
    postInit: /\/views\/extra: the attribute gold of this Late would be lost/,
    subclass: /the attribute gold of this Rich/,
    slot: /the attribute gold of this Rich/,
    dictAttribute: /the attribute gold of this Rich/,
    listAttribute: /the attribute gold of this Rich/,
    strAttribute: /the attribute gold of this Rich/,
    mappingAttribute: /the attribute gold of this Rich/,
    sameKeys: /two keys are both written "1"/,
  },
};
