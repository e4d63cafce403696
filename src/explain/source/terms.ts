// A line as the terms that a port keeps, whatever its language: names, numbers and operators.
import { isGrammar, plainName, type SourceLine } from "./source-file.js";

export interface Term {
  /** Equal for terms that mean the same. */
  key: string;
  /** A slip puts one term in the place of another of its kind. */
  kind:
    | "name"
    | "callee"
    | "text"
    | "number"
    | "comparison"
    | "arithmetic"
    | "bits"
    | "logic"
    | "sign"
    | "rounding"
    | "extreme";
  /** As the line has it. */
  text: string;
  line: SourceLine;
  /** Where it ends in the line's code. */
  end: number;
}

export const keysOf = (terms: readonly Term[]): string[] => terms.map(({ key }) => key);

const SYNONYMS = new Map(
  Object.entries({
    ...{ "===": "==", is: "==", "!==": "!=", "~=": "!=", "is not": "!=", and: "&&", or: "||", not: "!", ">>>": ">>" },
    ...{ none: "null", nil: "null", nullptr: "null", undefined: "null", len: "length", size: "length", append: "push" },
    ...{ raise: "throw", fmin: "min", fmax: "max", fabs: "abs", ceiling: "ceil" },
  }),
);

/** A function is matched with its bracket, since `floor` may as well be a storey. */
const KINDS: [Term["kind"], RegExp][] = [
  ["comparison", /^([<>]=?|[=!]=)\(?$/],
  ["arithmetic", /^([-+*/%]|\*\*|\/\/)\(?$/],
  ["bits", /^([&|^]|<<|>>)\(?$/],
  ["logic", /^(&&|\|\|)\(?$/],
  ["sign", /^(!\(?|abs\()$/],
  ["rounding", /^(floor|ceil|round|trunc)\($/],
  ["extreme", /^(min|max)(by|bykey)?\($/],
  ["callee", /\($|^length$/],
];

/** Generics, and JavaScript's way to say that a number is unsigned. */
const ONLY_TYPES = /(?<=[\w:])<[\w\s,.:&'?[\]<>]*>|>>> 0\b/g;
/** One side may have it worked out. */
const POWER_OF_TWO = /(?<![\w$.])(?:2 ?\*\*|1 ?<<) ?(\d+)\b/;
const TERM = new RegExp(
  [
    '""',
    POWER_OF_TWO.source,
    String.raw`(?<![\w$])(?:0x[\da-f_]+|\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+)?)`,
    String.raw`\bis not\b|[a-z_$][\w$]*`,
    String.raw`=>|->|\+\+|--|&&|\|\||[=!]==?|~=|(?:<<|>>>?|//)=?|[<>]=?|[-+/%^]=?`,
    // A pointer, a reference, a spread, a closure's bar and a macro's mark are no operators.
    String.raw`(?<=[\w)\]])(?:\*\*|[*&])=?(?=[\w(])|(?<= )(?:\*\*|[*&|])=?(?= |$)|(?<![\w)\]])!`,
  ].join("|"),
  "gi",
);

function termOf(text: string, line: SourceLine, end: number): Term[] {
  if (/^\d/.test(text)) {
    const power = POWER_OF_TWO.exec(text)?.[1];
    const value = power ? 2 ** Number(power) : Number(text.replaceAll("_", ""));
    return [{ key: String(value), kind: "number", text, line, end }];
  }
  if (text === "++" || text === "--") return [text.charAt(0), "1"].flatMap((part) => termOf(part, line, end));
  const word = /\w/.test(text) ? plainName(text) : text.replace(/(?<=[-+*/%&|^]|<<|>>)=$/, "");
  const key = SYNONYMS.get(word) ?? word;
  const kind = KINDS.find(([, pattern]) => pattern.test(line.code[end] === "(" ? `${key}(` : key))?.[0] ?? "name";
  return isGrammar(key) || /^([-=]>)?$/.test(key) ? [] : [{ key, kind, text, line, end }];
}

export function termsOf(line: SourceLine): Term[] {
  const [code, literals] = [line.code.replace(ONLY_TYPES, ({ length }) => " ".repeat(length)), [...line.literals]];
  return Array.from(code.matchAll(TERM)).flatMap(({ 0: text, index }): Term[] => {
    const end = index + text.length;
    if (text !== '""') return termOf(text, line, end);
    const literal = literals.shift() ?? "";
    // One language has a key or a tag in quotes where another has a name.
    const isName = /^[A-Za-z_]\w*$/.test(literal);
    return [
      {
        key: isName ? plainName(literal) : literal,
        kind: isName ? "name" : "text",
        text: JSON.stringify(literal),
        line,
        end,
      },
    ];
  });
}
