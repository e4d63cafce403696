// One-line edits of a file: the mutants of `audit`, and the slips of porting that `explain --fix` tries to undo.
import type { Node } from "web-tree-sitter";
import type { Language } from "./language.js";
import { Outline } from "./outline.js";
import type { Syntax } from "./syntax.js";

export interface Edit {
  /** Both count from 1. */
  line: number;
  column: number;
  from: string;
  to: string;
  /** Where `from` begins in the file's text. */
  start: number;
  function?: string;
  /** The expression that it changes, where that is on one line and a condition could choose between its two forms. */
  expression?: [start: number, end: number];
}

const pairs = (text: string): [string, string][] => text.split(", ").map((pair) => pair.split(" ") as [string, string]);

const OPERATORS = pairs(
  "< <=, <= <, > >=, >= >, == !=, != ==, === !==, !== ===, ~= ==, + -, - +, * /, / *, // *, % *, && ||, || &&, and or, or and, += -=, -= +=, *= /=, ++ --, -- ++, << >>, >> <<, & |, | &",
);
const WORDS = pairs("true false, false true, True False, False True, min max, max min, Min Max, Max Min");
/** A port's slips also turn a comparison round. */
const TURNED = pairs("< >, > <, <= >=, >= <=, == ===, === ==");
/** Only a constant can stand in these. */
const NEEDS_CONSTANT = /pattern|type|case|field_expression|pair|enum|const_|static_/;

class EditFinder {
  readonly edits = new Map<string, Edit>();
  readonly #outline: Outline;
  readonly #functions: Map<number, string>;

  constructor(outline: Outline) {
    this.#outline = outline;
    this.#functions = new Map(outline.functions.map(({ node, name }) => [node.id, name]));
  }

  add(node: Node, to: string, expression: Node = node): void {
    let inside: string | undefined;
    for (let at: Node | null = node; at; at = at.parent) {
      if (this.#outline.is("prose", at.id)) return;
      inside ??= this.#functions.get(at.id);
    }
    const isOnOneLine = ({ startPosition, endPosition }: Node): boolean => startPosition.row === endPosition.row;
    if (!isOnOneLine(node) || to === node.text) return;
    const canChoose = isOnOneLine(expression) && !NEEDS_CONSTANT.test(expression.parent?.type ?? "");
    this.edits.set(`${node.startIndex} ${node.endIndex} ${to}`, {
      line: node.startPosition.row + 1,
      column: node.startPosition.column + 1,
      from: node.text,
      to,
      start: node.startIndex,
      function: inside,
      expression: canChoose ? [expression.startIndex, expression.endIndex] : undefined,
    });
  }

  swap(token: Node, table: readonly (readonly [string, string])[], expression: Node): void {
    for (const [from, to] of table) if (token.text === from) this.add(token, to, expression);
  }
}

const tokensOf = (node: Node): Node[] => (node.isNamed ? node.children.filter(({ isNamed }) => !isNamed) : [node]);
const isNumber = (node: Node): boolean => node.childCount === 0 && /^\d[\d_]*(\.\d+)?$/.test(node.text);

function addMutants(finder: EditFinder, { root }: Syntax, outline: Outline): void {
  for (const node of outline.all("computes")) {
    const whole = node.isNamed ? node : (node.parent as Node);
    const number = Number(node.text.replaceAll("_", ""));
    if (isNumber(node) && whole.parent?.type !== "field_expression")
      finder.add(
        node,
        node.text.includes(".")
          ? number === 0
            ? "1.0"
            : `${number * 2}${Number.isInteger(number * 2) ? ".0" : ""}`
          : String(number + 1),
      );
    for (const token of tokensOf(node)) {
      const isPrefix = token.startIndex === whole.startIndex;
      if (isPrefix && /^(!|not|-)$/.test(token.text)) finder.add(token, "", whole);
      else if (!isPrefix || /^(\+\+|--)$/.test(token.text)) finder.swap(token, OPERATORS, whole);
    }
  }
  for (const node of root.descendantsOfType(["true", "false"]))
    finder.swap(node, WORDS, node.parent?.type === "boolean_literal" ? node.parent : node);
  for (const { node, isCall } of outline.words) if (isCall) finder.swap(node, WORDS, root);
}

function addSlips(finder: EditFinder, outline: Outline, { slips }: Language): void {
  for (const node of outline.all("computes")) {
    if (isNumber(node) && /^[1-9]\d*$/.test(node.text)) finder.add(node, String(Number(node.text) - 1));
    const [[left, right, third], [operator]] = [node.namedChildren, tokensOf(node)];
    if (!left || !right || third || !operator) continue;
    finder.swap(operator, TURNED, node);
    const filled = (form: string): string => form.replace(/\b[AB]\b/g, (part) => (part === "A" ? left : right).text);
    for (const [sign, form] of slips?.operations ?? []) if (sign === operator.text) finder.add(node, filled(form));
    // A bound that is off by one, and one that was put right in vain.
    if (/^([<>]=?|\.\.=?)$/.test(operator.text) && !isNumber(right))
      for (const by of ["+", "-"]) finder.add(right, `${right.text} ${by} 1`);
    if (/^[-+]$/.test(operator.text) && right.text === "1") finder.add(node, left.text);
    // Floats do not regroup.
    const [[a, b], [first]] = [left.namedChildren, tokensOf(left)];
    if (a && b && first && left.type === node.type && /^(\+[-+]|\*[*/]|\/\*)$/.test(first.text + operator.text)) {
      if (first.text !== "/") finder.add(node, `${a.text} ${first.text} (${b.text} ${operator.text} ${right.text})`);
      finder.add(node, `${a.text} ${operator.text} ${right.text} ${first.text} ${b.text}`);
    }
    const inner = [left, right].find(({ type }) => type === "parenthesized_expression");
    if (inner) finder.add(inner, inner.text.slice(1, -1));
  }
}

/** It is made in its line, since a pattern may look at what is around it. */
function replacement(line: string, index: number, length: number, pattern: RegExp, to: string): string {
  const whole = line.replace(Object.assign(new RegExp(pattern, "y"), { lastIndex: index }), to);
  return whole.slice(index, whole.length - (line.length - index - length));
}

/** Slips that are a matter of one line's text, as a function that rounds otherwise. */
function textualSlips(text: string, { slips }: Language): Edit[] {
  let offset = 0;
  return text.split("\n").flatMap((line, row) => {
    const start = offset;
    offset += line.length + 1;
    return (slips?.calls ?? []).flatMap(([pattern, to]) =>
      Array.from(line.matchAll(new RegExp(pattern, "g")), ({ 0: from, index }) => ({
        line: row + 1,
        column: index + 1,
        from,
        to: replacement(line, index, from.length, pattern, to),
        start: start + index,
      })),
    );
  });
}

export function editsOf(syntax: Syntax, language: Language, text: string, { withSlips = false } = {}): Edit[] {
  const outline = new Outline(syntax, language);
  const finder = new EditFinder(outline);
  if (withSlips) addSlips(finder, outline, language);
  addMutants(finder, syntax, outline);
  const edits = [...(withSlips ? textualSlips(text, language) : []), ...finder.edits.values()];
  return withSlips ? edits : edits.sort((a, b) => a.start - b.start);
}

export const applied = (text: string, { start, from, to }: Pick<Edit, "start" | "from" | "to">): string =>
  text.slice(0, start) + to + text.slice(start + from.length);
