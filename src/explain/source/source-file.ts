// Source in any language, read by its words and its indentation. That is enough to rank lines, and needs no parser.

export interface SourceLine {
  file: SourceFile;
  /** Counted from 1. */
  number: number;
  text: string;
  /** The text with no comments, and with its strings emptied. */
  code: string;
  /** The words of its strings, and its strings whole. */
  literals: string[];
  /** The line that it is indented under. */
  parent?: SourceLine;
  children: SourceLine[];
  /** The line that begins its function. Such a line is its own. */
  header?: SourceLine;
  /** The name of the function that it begins. */
  defines?: string;
}

export interface SourceFile {
  path: string;
  /** Only those that have code, by number. */
  lines: Map<number, SourceLine>;
  isKit: boolean;
}

/** Names compare alike in any case style. */
export const plainName = (name: string): string => name.replace(/[_\-$#]/g, "").toLowerCase();

const GRAMMAR = [
  "if|else|elif|elseif|then|end|do|for|foreach|while|in|of|as|pass|return|new|def|fn|func|function|self|this|math",
  "let|const|var|mut|local|auto|final|readonly|static|pub|public|private|export",
  String.raw`unsigned|u?int\d*t?|[iuf](8|16|32|64|size)|float\d*|double|long|char|number|str|string|bool|boolean|void`,
];
const GRAMMAR_WORD = new RegExp(`^(${GRAMMAR.join("|")})$`);

/** Whether a plain name says how a language spells a thing, and not what is done. */
export const isGrammar = (name: string): boolean => GRAMMAR_WORD.test(name);

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"`;
const SINGLE_QUOTED = String.raw`'(?:\\.|[^'\\\n])*'`;
const SLASHES = String.raw`\/\/.*|\/\*[^]*?\*\/`;

/** Comments and strings. Where `'` marks a lifetime or a character, it begins no string. */
function notCode(path: string): RegExp {
  const parts = /\.(py|gd|rb|pl|sh)$/.test(path)
    ? ['"""[^]*?"""', "'''[^]*?'''", "#.*", QUOTED, SINGLE_QUOTED]
    : /\.lua$/.test(path)
      ? [String.raw`--\[\[[^]*?\]\]`, "--.*", QUOTED, SINGLE_QUOTED]
      : [SLASHES, QUOTED, /\.([cm]?[jt]sx?|php|dart)$/.test(path) ? SINGLE_QUOTED : String.raw`'(?:\\.|[^'\\\n])'`];
  return new RegExp(parts.join("|"), "g");
}

const KEYWORD =
  /^(if|else|elif|for|foreach|while|do|switch|match|case|catch|try|return|throw|raise|new|with|await|yield|lock|using|assert|not|and|or|in|class|struct|impl|enum|func|function|go|defer)$/;

const HEADERS = [
  /(?:\b(?:def|fn|fun|function\*?|func)|^func\s*\([^)]*\))\s+(?:[\w.]+[.:])?([\w$]+)/,
  /([\w$]+)\s*(?::[^=]+)?[=:]\s*(?:async\s*)?(?:function\b|(?:<[^>]*>)?\([^)]*\)\s*(?::[^=]+)?=>|[\w$]+\s*=>)/,
];
/** A method, or a function in the manner of C: a name and its parameters, with at most types before it. */
const PLAIN_HEADER =
  /^\s*(?:[\w:<>,*&[\]?]+\s+)*[*&]*(?:\w+::)*([#~\w$]+)\s*(?:<[^()]*>)?\((?:.*\)[^;()=]*(?:\{.*|=>.*)?|[^)]*)$/;

function nameDefinedBy({ code, parent, file }: SourceLine): string | undefined {
  const [declared, assigned] = HEADERS.map((header) => header.exec(code)?.[1]);
  const first = /[\w$]+/.exec(code)?.[0] ?? "";
  if (declared || /\.(py|gd|rs|go|lua)$/.test(file.path)) return declared;
  if (assigned && (!parent?.header || /^(const|let|var)$/.test(first))) return assigned;
  const name = PLAIN_HEADER.exec(code)?.[1];
  const opensBody = /\)[^;()]*\{/.test(code) || (!parent?.header && !/[;,]\s*$/.test(code));
  return name && opensBody && !KEYWORD.test(first) && !KEYWORD.test(name) && !/\bfunction\b/.test(code)
    ? name
    : undefined;
}

/** A longer line is generated, and a pattern could take long on it. */
const MAX_CODE = 400;

export function parseSource(path: string, text: string): SourceFile {
  const texts = text.split(/\r?\n/);
  const file: SourceFile = { path, lines: new Map(), isKit: /engine-harness protocol loop/.test(texts[0] ?? "") };
  const isString = (found: string): boolean => /^(["'])(?!\1\1)/.test(found);
  const blank = (found: string): string => found.replace(/[^\n]+/g, "");
  const uncommented = texts.join("\n").replace(notCode(path), (found) => (isString(found) ? found : blank(found)));
  const open: { line: SourceLine; indent: number }[] = [];
  for (const [index, whole] of uncommented.split("\n").entries()) {
    const literals: string[] = [];
    const code = whole.slice(0, MAX_CODE).replace(notCode(path), (found) => {
      literals.push(found.slice(1, -1));
      return '""';
    });
    if (!/[\w"]/.test(code)) continue;
    const indent = code.search(/\S/);
    // The `) {` that ends a long list of parameters goes on with the line that began it.
    const goesOn = /^\s*\)/.test(code) && /[{:[(]\s*$/.test(code);
    while ((open.at(-1)?.indent ?? -1) >= indent + Number(goesOn)) open.pop();
    const parent = open.at(-1)?.line;
    const line: SourceLine = {
      file,
      number: index + 1,
      text: texts[index] as string,
      code,
      literals,
      parent,
      children: [],
    };
    line.defines = nameDefinedBy(line);
    line.header = line.defines ? line : parent?.header;
    parent?.children.push(line);
    if (!goesOn) open.push({ line, indent });
    file.lines.set(line.number, line);
  }
  return file;
}
