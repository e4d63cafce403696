import { isGrammar, plainName, type SourceLine } from "./source-file.js";

/** What a line does with names, each in its plain form. */
export interface LineFacts {
  /** What it assigns to or changes in place, and the keys that it gives values. */
  sets: Set<string>;
  /** Those of them that are variables or constants, and no member of anything. */
  declares: Set<string>;
  /** The names that stand alone, and those that are members of something. */
  names: Set<string>;
  members: Set<string>;
  calls: Set<string>;
  /** Each name as the line spells it. */
  spellings: Map<string, string>;
  isCondition: boolean;
  isLoop: boolean;
  /** Whether it leaves its function or its loop. */
  exits: boolean;
  /** Whether it makes a variable of its function, which is no field of the same name. */
  makesLocal: boolean;
  /** Whether it goes on with the expression of the line before. */
  goesOn: boolean;
}

const NAME = String.raw`[A-Za-z_$][\w$]*`;
const INDEXES = String.raw`(?:\[[^\]]*\])*`;
const ASSIGNS = String.raw`\s*(?:(?:[-+*/%|&^:]|\*\*|//|<<|>>>?|\?\?|\|\||&&)?=(?![=>])|\+\+|--)`;
const CHANGES =
  "(?:push|append|add|insert|remove|pop|splice|shift|unshift|clear|extend|retain|sort|reverse|delete|erase|emplace|set|put|fill|swap|drain|take|update|discard)";

/** Between them, these tell that one expression runs on over the end of a line. */
const [ENDS_OPEN, BEGINS_OPEN] = [
  /(?:\s(?:[-+*/%&|^?=]|&&|\|\||=>)|\b(?:and|or))\s*$/,
  /^\s*(?:\??\.\w|(?:[-+*/%&|^?:]|&&|\|\||and|or)\s)/,
];

const SETTERS = [
  `(${NAME})${INDEXES}${ASSIGNS}`,
  `(${NAME})${INDEXES}(?:\\.|->)${CHANGES}\\w*\\(`,
  `(?:\\+\\+|--|\\bdel(?:ete)? )(?:[\\w$]+(?:\\.|->))*(${NAME})`,
  `(?:^\\s*|[{,(]\\s*)(${NAME})\\s*:(?!:)\\s*\\S`,
  `[{,]\\s*(${NAME})\\s*(?=,[^()]*\\}|\\})`,
  `^\\s*(${NAME}),\\s*$`,
  `\\b[sS]et_?(${NAME})\\(`,
].map((source) => new RegExp(source, "g"));

const plainMatches = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, name = ""]) => plainName(name)).filter(Boolean);

const variables = (text: string, pattern: RegExp): string[] =>
  plainMatches(text, pattern).filter((name) => !isGrammar(name));

/** In `} else if let Some(room) = …`, that is `let`. */
const firstWordOf = (code: string): string => /^\W*(?:(?:else|if|while)\s+)*(\w*)/.exec(code)?.[1] ?? "";

/** Python's `f(key=1)`, of which the line may have only a part. */
const NAMED_ARGUMENT = /(?<=[(,]\s*)(\w+)=(?!=)|(?<=^\s*)(\w+)=(?!=)(?=.*,\s*$)/g;

/** The code with `x["key"]` written as `x.key`, and `"key":` and a named argument as `key:`. */
function withKeysAsNames({ code, literals, file }: SourceLine): string {
  let next = 0;
  return (file.path.endsWith(".py") ? code.replace(NAMED_ARGUMENT, "$1$2: ") : code).replace(
    /(\[)?""(\]|\s*:)?/g,
    (found, opening, closing) => {
      const literal = literals[next++] ?? "";
      if (!/^[A-Za-z_]\w*$/.test(literal) || !closing) return found;
      return closing === "]" ? (opening ? `.${literal}` : found) : `${opening ?? ""}${literal}:`;
    },
  );
}

function readFacts(line: SourceLine): LineFacts {
  const code = withKeysAsNames(line)
    .replace(/^(\s*)local\s/, "$1")
    .replace(
      /^(\s*(?:(?:pub|export|const|let|var|mut|static|readonly)\s+)*(?!else|try)[\w.]+)\s*:\s(?:[^=(){}]|(?<![\w)])\([^=()]*\))+=(?![=>])/,
      "$1 =",
    );
  // All that stands left of an `=` or of a loop's `in`: `a, b = …`, `const { a, b } = …`, `let a: T = …`.
  const left = /^([^=]*?)(?:[-+*/%|&^:]?=(?![=>])|(?<=\bfor\b.*)\s(?:in|of)\s)/.exec(code)?.[1] ?? "";
  const isPattern = firstWordOf(left) === "let";
  const isTarget = !line.defines && (isPattern || !/[<>!]$|\w\(/.test(left.replace(/^\s*for\b/, "")));
  const targets = isTarget ? left.replace(/(?<=[\w\]])\[[^\]]*\]|:\s[^,)}]*$/g, "") : "";
  const unqualified = new RegExp(`(?<![\\w$]|[^.]\\.|->)(${NAME})`, "g");
  const exits = /\b(return|raise|throw|continue|break|panic!?|yield)\b|\?;/.test(code);
  return {
    sets: new Set([
      ...plainMatches(targets, new RegExp(`(${NAME})\\s*(?=[,)\\]}]|$)`, "g")),
      ...(line.defines && line.children.length > 0 ? [] : SETTERS.flatMap((setter) => plainMatches(code, setter))),
    ]),
    declares: new Set([
      ...variables(targets, new RegExp(`${unqualified.source}(?![\\w$.(]|->)`, "g")),
      ...(line.defines
        ? []
        : plainMatches(code, new RegExp(`${unqualified.source}(?:${INDEXES}${ASSIGNS}|\\.${CHANGES}\\w*\\()`, "g"))),
    ]),
    names: new Set(variables(code, unqualified)),
    members: new Set(plainMatches(code, new RegExp(`(?:(?<!\\.)\\.|->)(${NAME})(?![\\w$(])`, "g"))),
    calls: new Set(
      plainMatches(code, new RegExp(`(${NAME})!?\\(`, "g")).filter((name) => name !== plainName(line.defines ?? "")),
    ),
    spellings: new Map(
      line.code
        .match(/[\w$]+/g)
        ?.reverse()
        .map((word) => [plainName(word), word]),
    ),
    isCondition: /^\W*(if|elif|elseif|else|while|switch|match|case|when|guard)\b/.test(code),
    isLoop: /^\W*(for|foreach|while|loop|do)\b/.test(code),
    exits,
    makesLocal:
      line.header !== undefined &&
      (/^(let|const|var|local|auto|for|foreach)$/.test(firstWordOf(line.code)) || line.code.includes(":=")),
    goesOn: BEGINS_OPEN.test(code) || ENDS_OPEN.test(line.file.lines.get(line.number - 1)?.code ?? ""),
  };
}

const known = new WeakMap<SourceLine, LineFacts>();

export function factsOf(line: SourceLine): LineFacts {
  const facts = known.get(line) ?? readFacts(line);
  known.set(line, facts);
  return facts;
}
