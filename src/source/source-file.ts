import { languageOf } from "./languages.js";
import { Outline } from "./outline.js";
import type { Syntax, SyntaxReader } from "./syntax.js";

/** A line that has code, and what it does. Names are in their plain form. */
export interface SourceLine {
  file: SourceFile;
  /** Counted from 1. */
  number: number;
  text: string;
  /** The line that begins the statement or expression around it. */
  parent?: SourceLine;
  children: SourceLine[];
  /** The line that names its function. Such a line is its own. */
  header?: SourceLine;
  /** The function that it names, and that function's first and last line. Decorators come before the name. */
  defines?: string;
  span?: [first: number, last: number];
  /** What it assigns to or changes in place, and the keys that it gives values. */
  sets: Set<string>;
  /** Those of them that are no member of anything. */
  declares: Set<string>;
  /** The names that stand alone, and those that are members of something. */
  names: Set<string>;
  members: Set<string>;
  calls: Set<string>;
  /** Each name as the line spells it. */
  spellings: Map<string, string>;
  strings: string[];
  /** Captures of the language's outline that begin here. `part` goes on with its parent's expression, and `else` begins with that word. */
  does: Set<(typeof DEEDS)[number] | "part" | "else">;
}

export interface SourceFile {
  path: string;
  /** Only those that have code, by number. */
  lines: Map<number, SourceLine>;
  isKit: boolean;
}

const DEEDS = ["condition", "loop", "exit", "yields", "local", "computes"] as const;

export const isKit = (text: string): boolean => /^.*engine-harness protocol loop/.test(text);

function addLine(file: SourceFile, row: number, text: string, parent?: SourceLine): SourceLine {
  const line: SourceLine = {
    file,
    number: row + 1,
    text,
    parent,
    children: [],
    sets: new Set(),
    declares: new Set(),
    names: new Set(),
    members: new Set(),
    calls: new Set(),
    spellings: new Map(),
    strings: [],
    does: new Set(),
  };
  parent?.children.push(line);
  file.lines.set(line.number, line);
  return line;
}

/** Adds each line on which a word or a string begins, below the line of the nearest node that began earlier. */
function addLines(file: SourceFile, texts: string[], { root }: Syntax, outline: Outline): void {
  const functions = new Map(outline.functions.map((one) => [one.node.id, one]));
  const around: { row: number; isBlock: boolean }[] = [{ row: 0, isBlock: true }];
  const cursor = root.walk();
  for (let isInTree = cursor.gotoFirstChild(); isInTree; ) {
    const { nodeId: id, startPosition } = cursor;
    const row = functions.get(id)?.row ?? startPosition.row;
    const isCode = !outline.is("prose", id) && !cursor.nodeType.includes("comment");
    const isString = outline.is("string", id);
    if (isCode && !isString && cursor.gotoFirstChild()) {
      around.push({ row, isBlock: outline.is("block", id) });
      continue;
    }
    if (isCode && !file.lines.has(row + 1) && (isString || /\w/.test(cursor.nodeText))) {
      const index = around.findLastIndex((one) => !one.isBlock && one.row < row && file.lines.has(one.row + 1));
      const line = addLine(file, row, texts[row] as string, file.lines.get((around[index]?.row ?? -1) + 1));
      if (cursor.nodeText === "else") line.does.add("else");
      else if (line.parent && !around.slice(index).some(({ isBlock }) => isBlock)) line.does.add("part");
    }
    while (isInTree && !cursor.gotoNextSibling()) isInTree = cursor.gotoParent() && around.pop() !== undefined;
  }
  cursor.delete();
}

function addFacts({ lines }: SourceFile, outline: Outline): void {
  // Outer functions first, so that an inner one takes its own lines from them.
  for (const { name, node, row } of outline.functions.toSorted((a, b) => a.node.startIndex - b.node.startIndex)) {
    const header = lines.get(row + 1);
    if (!header || header.defines) continue;
    header.defines = name;
    header.span = [node.startPosition.row + 1, node.endPosition.row + 1];
    for (let number = header.number; number <= header.span[1]; number++) {
      const line = lines.get(number);
      if (line) line.header = header;
    }
  }
  for (const { node, plain, spelling, isName, isMember, isCall } of outline.words) {
    const line = lines.get(node.startPosition.row + 1);
    if (!line || outline.is("defines", node.id)) continue;
    if (!line.spellings.has(plain)) line.spellings.set(plain, spelling);
    if (isCall) line.calls.add(plain);
    else if (isMember) line.members.add(plain);
    if (isName) line.names.add(plain);
  }
  for (const { node, plain, isName } of outline.all("target").flatMap((target) => outline.targetsIn(target))) {
    const line = lines.get(node.startPosition.row + 1);
    line?.sets.add(plain);
    if (isName && !node.type.endsWith("property_identifier")) line?.declares.add(plain);
  }
  for (const node of outline.all("string"))
    lines.get(node.startPosition.row + 1)?.strings.push(node.text.replace(/^\w*["'`]+|["'`]+$/g, ""));
  for (const deed of DEEDS) for (const node of outline.all(deed)) lines.get(node.startPosition.row + 1)?.does.add(deed);
  for (const line of lines.values()) {
    if (line.does.has("condition") || line.defines) line.does.delete("part");
    if (!line.header) line.does.delete("local");
  }
}

/** In a language that has no grammar, every line with a word is code, and nothing more is known of it. */
export function readSource(reader: SyntaxReader, path: string, text: string): SourceFile {
  const [texts, language] = [text.split(/\r?\n/), languageOf(path)];
  const file: SourceFile = { path, lines: new Map(), isKit: isKit(text) };
  if (file.isKit) return file;
  if (language) {
    reader.read(language, text, (syntax) => {
      const outline = new Outline(syntax, language);
      addLines(file, texts, syntax, outline);
      addFacts(file, outline);
    });
  } else for (const [row, line] of texts.entries()) if (/\w/.test(line)) addLine(file, row, line);
  return file;
}
