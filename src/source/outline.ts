import type { Node } from "web-tree-sitter";
import { indexBy } from "../model/index-by.js";
import type { Language } from "./language.js";
import type { Syntax } from "./syntax.js";

/** Names compare alike in any case style. */
export const plainName = (name: string): string => name.replace(/[_\-$#]/g, "").toLowerCase();

export interface Word {
  node: Node;
  start: number;
  spelling: string;
  plain: string;
  isName: boolean;
  isMember: boolean;
  isCall: boolean;
}

export interface OutlinedFunction {
  name: string;
  node: Node;
  /** The row of its name. Rows count from 0. */
  row: number;
}

/** What a language's `outline` query finds in one file. */
export class Outline {
  readonly functions: OutlinedFunction[];
  /** In the order of the text. */
  readonly words: Word[];
  readonly #captured: Map<string, { name: string; node: Node }[]>;
  readonly #ids = new Map<string, Set<number>>();

  constructor(syntax: Syntax, { outline }: Language) {
    const matches = syntax.matches(outline);
    this.#captured = indexBy(
      matches.flatMap((match) => Object.entries(match).map(([name, node]) => ({ name, node: node as Node }))),
      ({ name }) => [name],
    );
    this.functions = matches.flatMap(({ function: node, defines }) =>
      node && defines ? { name: defines.text.replace(/^.*::/s, ""), node, row: defines.startPosition.row } : [],
    );
    const nodes = new Map(["name", "member", "call"].flatMap((name) => this.all(name).map((node) => [node.id, node])));
    this.words = Array.from(nodes.values(), (node): Word => {
      const [spelling, isMember, isCall] = [node.text, this.is("member", node.id), this.is("call", node.id)];
      const isName = !isMember || node.type.startsWith("shorthand");
      return { node, start: node.startIndex, spelling, plain: plainName(spelling), isName, isMember, isCall };
    }).sort((a, b) => a.start - b.start);
  }

  all(capture: string): Node[] {
    return this.#captured.get(capture)?.map(({ node }) => node) ?? [];
  }

  is(capture: string, id: number): boolean {
    const ids = this.#ids.get(capture) ?? new Set(this.all(capture).map((node) => node.id));
    this.#ids.set(capture, ids);
    return ids.has(id);
  }

  /** Whether a node lies in what makes a new variable. */
  isLocal(node: Node): boolean {
    for (let at: Node | null = node; at && at.startIndex >= node.startIndex - 200; at = at.parent)
      if (this.is("local", at.id)) return true;
    return false;
  }

  wordsIn({ startIndex, endIndex }: Node): Word[] {
    const firstFrom = (index: number): number => {
      let [low, high] = [0, this.words.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((this.words[middle] as Word).start < index) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    return this.words.slice(firstFrom(startIndex), firstFrom(endIndex));
  }

  /** What an assignment to a node changes: `hp` in `units[i].hp`, and both names of `(a, b)`. */
  targetsIn(target: Node): Word[] {
    const words = this.wordsIn(target);
    const passedOver = new Set<Word>();
    const visit = (node: Node): void => {
      for (const child of node.namedChildren) {
        const isAside = ["holder", "index", "prose"].some((capture) => this.is(capture, child.id));
        if (isAside) for (const word of this.wordsIn(child)) passedOver.add(word);
        else visit(child);
      }
    };
    if (words.length > 1) visit(target);
    return words.filter((word) => !passedOver.has(word) && !word.isCall && word.plain !== "");
  }
}
