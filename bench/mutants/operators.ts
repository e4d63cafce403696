// The mutation operators. They read one line of formatted code, where a binary operator has a space on each side.
// The stored list names a mutant by its place among an operator's results: screen again after changing one.

export interface Line {
  file: string;
  text: string;
  /** `text`, masked. */
  code: string;
  /** The code of the line before, which tells whether this one begins a statement. */
  before: string;
}

/** Gives each mutated text of a line. */
type Mutate = (line: Line) => string[];

const splice = (text: string, from: number, to: number, insert: string): string =>
  text.slice(0, from) + insert + text.slice(to);

function replacing(pattern: RegExp, replacements: (found: string, line: Line) => string[]): Mutate {
  return (line) =>
    [...line.code.matchAll(pattern)].flatMap(({ 0: found, index }) =>
      replacements(found, line).map((other) => splice(line.text, index, index + found.length, other)),
    );
}

function swapping(pattern: RegExp, table: Record<string, string>): Mutate {
  const swaps = new Map(Object.entries(table));
  return replacing(pattern, (found) => swaps.get(found)?.split(",") ?? []);
}

const SPACED = /(?<= )(is not|not in|\S+)(?= |$)/g;
const CALLED = /\w+(?=\()|(?<= )\/\/(?= )/g;
const NUMBER = /(?<!\w|[^.]\.)(0x[\da-f_]+|\d[\d_]*(\.\d+)?)/gi;

/** Adds one to the last digit that counts: 7.3 gives 7.4, and 40.0 gives 41.0. */
function nextNumber(literal: string): string {
  const [whole = "", fraction = ""] = literal.replaceAll("_", "").split(".");
  if (/^0x/i.test(whole)) return `0x${(BigInt(whole) + 1n).toString(16)}`;
  if (Number(fraction) === 0) return `${BigInt(whole) + 1n}${fraction && `.${fraction}`}`;
  return (Number(`${whole}.${fraction}`) + 10 ** -fraction.length).toFixed(fraction.length);
}

/** The places of the bracket at `open`, its own commas and its partner. Empty if it does not close on the line. */
function separators(code: string, open: number): number[] {
  const places = [open];
  for (let at = open + 1, depth = 0; at < code.length; at++) {
    const character = code.charAt(at);
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character) && depth-- === 0) return [...places, at];
    else if (character === "," && depth === 0) places.push(at);
  }
  return [];
}

function negateCondition({ file, text, code }: Line): string[] {
  const from = /^[ }]*(else )?(if|elif|while) (?!let )/.exec(code)?.[0].length;
  if (from === undefined) return [];
  const wrap = (to: number, before: string, after: string): string[] =>
    to > from ? [splice(text, from, to, before + text.slice(from, to) + after)] : [];
  if (file.endsWith(".py")) return wrap(code.search(/: *$/), "not (", ")");
  if (file.endsWith(".rs")) return wrap(code.search(/ \{/), "!(", ")");
  return wrap((separators(code, from).at(-1) ?? 0) + 1, "(!", ")");
}

/** Declarations stay: with one gone, the engine would only fail on an unknown name. */
function dropStatement({ file, text, code, before }: Line): string[] {
  const statement = code.trim();
  const indent = text.slice(0, text.search(/\S/));
  if (separators(`(${statement})`, 0).at(-1) !== statement.length + 1) return [];
  if (file.endsWith(".py")) {
    const acts = /^((return|raise|break|continue)\b|\w+[.[(]|\w+ \S+= )/.test(statement);
    return acts && !/[,:]$/.test(statement) && !/[,([] *$/.test(before) ? [`${indent}pass`] : [];
  }
  const declares = /^(const|let|var|import|export|type|use|mod|pub|static)\b|^[\w ]+\??:/.test(statement);
  const begins = /(^|[;{}:)]|else) *$/.test(before) && /^[\w*]/.test(statement);
  return statement.endsWith(";") && begins && !declares ? [`${indent};`] : [];
}

function swapArguments({ text, code }: Line): string[] {
  // These declare parameters: a function, or a method.
  if (/\b(def|fn|function) |^ *(\w+ )?[\w$]+\(.*\)(: .*)? \{ *$/.test(code) && !/^ *(if|match) /.test(code)) return [];
  return [...code.matchAll(/(?<=\w)\(/g)].flatMap(({ index }) => {
    const places = separators(code, index);
    return places.slice(2).map((end, at) => {
      const [start = 0, comma = 0] = places.slice(at);
      const swapped = `${text.slice(comma + 1, end).trim()}, ${text.slice(start + 1, comma).trim()}`;
      return splice(text, start + 1, end, at === 0 ? swapped : ` ${swapped}`);
    });
  });
}

export const OPERATORS = {
  relational: swapping(SPACED, {
    ...{ "<": "<=,>=", "<=": "<,>", ">": ">=,<=", ">=": ">,<" },
    ...{ "==": "!=", "!=": "==", "===": "!==", "!==": "===", is: "is not", "is not": "is", "not in": "in" },
  }),
  arithmetic: swapping(SPACED, {
    ...{ "+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "//": "*", "**": "*" },
    ...{ "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=" },
  }),
  bitwise: swapping(SPACED, {
    ...{ "&": "|", "|": "&", "^": "&", "<<": ">>", ">>": "<<", ">>>": "<<" },
    ...{ "&=": "|=", "|=": "&=", "^=": "&=" },
  }),
  "and-or": swapping(SPACED, { "&&": "||", "||": "&&", and: "or", or: "and" }),
  "negated-condition": negateCondition,
  constant: replacing(NUMBER, (found) => [nextNumber(found)]),
  "dropped-statement": dropStatement,
  "min-max": swapping(CALLED, { min: "max", max: "min", min_by_key: "max_by_key", max_by_key: "min_by_key" }),
  rounding: replacing(CALLED, (found, { file }) => {
    if (found === "//") return ["/"];
    // Python's `round` is not in `math`.
    const names = file.endsWith(".py") ? ["floor", "ceil"] : ["floor", "ceil", "round"];
    return names.includes(found) ? names.filter((name) => name !== found) : [];
  }),
  "swapped-arguments": swapArguments,
} satisfies Record<string, Mutate>;

export type Operator = keyof typeof OPERATORS;
