// The calls that every kit's table of functions must answer alike. Their functions are in the folders beside this file.

export interface Call {
  op: string;
  /** As JSON text, or left out of the request. */
  args?: string;
  /** The call's event, but for its op; or the JSON-RPC error that it is instead. */
  gives: { result: unknown; args?: unknown[] } | { threw: true; args?: unknown[] } | RegExp;
  /** Languages or interpreters, where it is not for all. */
  only?: string[];
  except?: string[];
}

const THREW = { threw: true } as const;

/** On the starter's `add` and `words`. */
export const STARTER_CALLS: Call[] = [
  { op: "add", args: "[1,2]", gives: { result: 3 } },
  { op: "ADD", args: "[0.1,0.2]", gives: { result: 0.30000000000000004 } },
  { op: "add", args: "[16777217,0]", gives: { result: 16777217 } },
  { op: "add", args: "[1e308,1e308]", gives: { result: "Infinity" } },
  { op: "add", args: "[1e20,0.5]", gives: { result: 1e20 } },
  { op: "words", args: '["to be"]', gives: { result: ["to", "be"] } },
  { op: "words", args: '[" é\\n  \\"🎲 "]', gives: { result: ["", "é\n", "", '"🎲', ""] } },
  { op: "words", args: '[""]', gives: THREW },
  { op: "words", args: "[1]", gives: THREW },
  { op: "words", args: "[null]", gives: THREW },
  { op: "add", gives: THREW },
  { op: "add", args: "[1]", gives: THREW },
  { op: "add", args: "[1,2,3]", gives: THREW, except: ["lua5.1"] },
  { op: "add", args: '[1,"two"]', gives: THREW },
  { op: "add", args: '[1,"2"]', gives: THREW, except: ["lua"] },
  { op: "add", args: "[1,null]", gives: THREW },
  { op: "add", args: "[1,true]", gives: THREW },
  { op: "add", args: "[1,[2]]", gives: THREW },
  { op: "add", args: "7", gives: /args must be a list/ },
  { op: "add", args: '{"a":1}', gives: /args must be a list/ },
  { op: "dance", args: "[]", gives: /unknown op: dance/ },
  { op: "main", args: "[[]]", gives: /unknown op: main/ },
];

export const CALLS: Call[] = [
  ...["do_nothing", "doNothing", "DoNothing", "do-nothing"].map((op) => ({ op, gives: { result: null } })),
  { op: "do_nothing", args: "[]", gives: { result: null } },
  { op: "to_do", gives: { result: 1 } },
  { op: "todo", gives: { result: 2 } },
  { op: "ToDo", gives: /ToDo names several functions/ },
  { op: "sameInteger", args: "[-9007199254740993]", gives: { result: "-9007199254740993" } },
  { op: "sameInteger", args: "[1.5]", gives: THREW, except: ["lua"] },
  { op: "sameInteger", args: "[9223372036854775809]", gives: THREW, except: ["lua"] },
  { op: "halve", args: '["NaN"]', gives: { result: "NaN" }, except: ["lua"] },
  { op: "halve", args: '["-Infinity"]', gives: { result: "-Infinity" }, except: ["lua"] },
  { op: "fill", args: "[[1,2],7]", gives: { result: null, args: [[7, 7], 7] } },
  { op: "fill", args: "[[7,7],7]", gives: { result: null } },
  { op: "fill", args: "[[],9007199254740993]", gives: { result: null } },
  { op: "fill", args: "[[1,2],-1]", gives: { threw: true, args: [[-1, 2], -1] } },
  ...["1.5", "null", "4294967296"].map((item) => ({
    op: "fill",
    args: `[[${item}],7]`,
    gives: THREW,
    except: ["lua", "gdscript"],
  })),
  { op: "unwritable", gives: /\/result/ },
  // It gives the same list each time, with one more in it.
  { op: "tally", gives: { result: [1] }, except: ["rust", "c"] },
  { op: "tally", gives: { result: [2] }, except: ["rust", "c"] },

  { op: "divide", args: "[7,2]", gives: { result: [3, 1] }, only: ["go"] },
  { op: "count", args: '["x",1,2,3]', gives: { result: 3 }, only: ["go"] },
  { op: "count", args: '["x"]', gives: { result: 0 }, only: ["go"] },
  { op: "distinct", args: '["x",[2,1,2]]', gives: { result: 2 }, only: ["cpp"] },
  { op: "size", args: "[[1,2]]", gives: { result: 2 }, only: ["csharp", "java"] },
  { op: "size", args: '["abcd"]', gives: { result: 4 }, only: ["java"] },
  { op: "size", args: '["abcd"]', gives: { result: 5 }, only: ["csharp"] },
  { op: "size", args: "[null]", gives: /names several functions/, only: ["csharp", "java"] },
  { op: "square", args: "[4294967296]", gives: { result: null, args: ["18446744073709551616"] }, only: ["csharp"] },
  { op: "shares", args: "[6,[2,3]]", gives: { result: [3, 2] }, only: ["csharp"] },
  { op: "shares", args: "[6,[2,0]]", gives: THREW, only: ["csharp"] },
  { op: "same", args: "[false]", gives: { result: false }, only: ["lua", "gdscript"] },
  { op: "same", args: '[{"error":{}}]', gives: { result: { error: {} } }, only: ["lua", "gdscript"] },
  { op: "same", args: "[1,null,{}]", gives: { result: [1, null, {}] }, only: ["lua"] },
  { op: "same", gives: { result: "default" }, only: ["gdscript"] },
  { op: "version", gives: /unknown op/, only: ["lua"] },
  { op: "_die", gives: /unknown op/, only: ["gdscript"] },
];
