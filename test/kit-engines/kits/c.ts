import { has } from "../../support/toolchain.js";
import type { Kit } from "../kit.js";

const BY_HAND = { undetectable: "the kit sees only what is put in the writer, and never a struct" };

export const c: Kit = {
  language: "c",
  stacks: false,
  installed: has("CMake", ["cmake", "--version"]) && has("a C compiler", ["cc", "--version"]),
  fields: {
    carry: 1,
    offset: -2,
    text: "a\0\x1f\\",
    bytes: [0, 255],
    ram: { "0fff0": "30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66", "10000": "00 ff" },
    none: {},
    inner: { carry: true, inner: null },
  },
  values: {
    privateField: BY_HAND,
    inheritedField: BY_HAND,
    hiddenMember: BY_HAND,
    symbolKey: { refused: /a member of an object needs a key/ },
    computedMember: "written",
    listWithField: BY_HAND,
    mapWithField: BY_HAND,
    collectionWithField: BY_HAND,
    collectionWithPrivateField: BY_HAND,
    nestedNonFinite: "written",
    nestedIntegers: "written",
    sharedTwice: "written",
    deep: "written",
    cycle: { refused: /this is a cycle/ },
    listCycle: { refused: /this is a cycle/ },
    sameKeys: { refused: /the key "1" is written twice/ },
    function: { impossible: "no kit_put_ function takes one" },
  },
  unwritable: {
    notUtf8: /\/views\/extra\/1: this string is not UTF-8 at byte 3/,
    keyNotUtf8: /\/views\/extra\/1\/.+: this key is not UTF-8/,
    nullString: /\/views\/extra\/1: this pointer is NULL/,
    sameKeys: /\/views\/extra\/1: the key "hp" is written twice/,
    sameViews: /\/views: the key "numbers" is written twice/,
    keyInArray: /\/views\/extra: an item of an array has the key "hp"/,
    noKey: /\/views\/extra\/1: a member of an object needs a key/,
    wrongEnd: /\/views\/extra\/1: this object is ended by kit_end_array/,
    noEnd: /\/views\/extra: this array has no kit_end_array/,
    extraEnd: /\/views: kit_end_object has no kit_begin_object/,
  },
};
