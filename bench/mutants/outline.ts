// Which function a line is in. A closure counts as part of the function around it.
import { execFileSync } from "node:child_process";
import ts from "typescript";

/** Lines count from 1, and `last` is included. */
export interface Range {
  first: number;
  last: number;
}

function scriptRanges(file: string, source: string): Range[] {
  const tree = ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true);
  const lineAt = (position: number): number => tree.getLineAndCharacterOfPosition(position).line + 1;
  const nodes: ts.Node[] = [...tree.statements];
  function visit(node: ts.Node, inFunction: boolean): void {
    const isFunction = ts.isFunctionLike(node) && "body" in node && node.body !== undefined;
    const isClosure = inFunction && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
    if (isFunction && !isClosure) nodes.push(node);
    node.forEachChild((child) => visit(child, inFunction || isFunction));
  }
  visit(tree, false);
  return nodes.map((node) => ({ first: lineAt(node.getStart()), last: lineAt(node.end) }));
}

/** No parser is at hand, but rustfmt ends an item at the indentation where it began. */
function rustRanges(source: string): Range[] {
  const lines = source.split("\n");
  return lines.flatMap((line, index) => {
    const indent = /^( *)(?=(pub\S* )?(const )?fn )|^(?=[a-z])/.exec(line)?.[0];
    if (indent === undefined || line.startsWith("where")) return [];
    const end = new RegExp(`^${indent}(?! |//)(.*[;}])$`);
    return [{ first: index + 1, last: lines.findIndex((other, at) => at >= index && end.test(other)) + 1 }];
  });
}

/** The functions and the top-level statements of a file. */
export function outline(file: string, source: string): Range[] {
  if (file.endsWith(".rs")) return rustRanges(source);
  if (!file.endsWith(".py")) return scriptRanges(file, source);
  return JSON.parse(execFileSync("python3", ["bench/mutants/outline.py"], { input: source, encoding: "utf8" }));
}

export function holds({ first, last }: Range, line: number): boolean {
  return first <= line && line <= last;
}

/** The innermost range that holds a line, or else the line alone. */
export function enclosing(ranges: Range[], line: number): Range {
  const around = ranges.filter((range) => holds(range, line)).sort((a, b) => a.last - a.first - (b.last - b.first));
  return around[0] ?? { first: line, last: line };
}
