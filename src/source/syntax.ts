import type { Language as Grammar, Node, Query, Tree } from "web-tree-sitter";
import type { Language } from "./language.js";

/** The nodes of one match of a query, by the names of their captures. */
export type Match = Partial<Record<string, Node>>;

export interface Syntax {
  root: Node;
  matches(query: string): Match[];
}

type TreeSitter = typeof import("web-tree-sitter");

/** Parses source. Nothing of tree-sitter is loaded until a language is. */
export class SyntaxReader {
  readonly #fileOf: (name: string) => string;
  readonly #grammars = new Map<string, Grammar>();
  readonly #queries = new Map<string, Query>();
  #started: Promise<TreeSitter> | undefined;
  #treeSitter: TreeSitter | undefined;

  /** `fileOf` gives the path of a file of dist/grammars/. */
  constructor(fileOf: (name: string) => string) {
    this.#fileOf = fileOf;
  }

  async load({ grammar: name }: Language): Promise<void> {
    this.#started ??= import("web-tree-sitter").then(async (loaded) => {
      await loaded.Parser.init({ locateFile: () => this.#fileOf("web-tree-sitter.wasm") });
      return loaded;
    });
    this.#treeSitter = await this.#started;
    if (this.#grammars.has(name)) return;
    const grammar = await this.#treeSitter.Language.load(this.#fileOf(`tree-sitter-${name}.wasm`));
    if (!this.#grammars.has(name)) this.#grammars.set(name, grammar);
  }

  /** The language must have been loaded. The tree lives only as long as `use` runs. */
  read<T>({ grammar: name }: Language, text: string, use: (syntax: Syntax) => T): T {
    const { Parser, Query } = this.#treeSitter as TreeSitter;
    const grammar = this.#grammars.get(name) as Grammar;
    const parser = new Parser().setLanguage(grammar);
    const tree = parser.parse(text) as Tree;
    const matches = (source: string): Match[] => {
      const query = this.#queries.get(name + source) ?? new Query(grammar, source);
      this.#queries.set(name + source, query);
      return query
        .matches(tree.rootNode)
        .map(({ captures }) => Object.fromEntries(captures.map((capture) => [capture.name, capture.node])));
    };
    try {
      return use({ root: tree.rootNode, matches });
    } finally {
      tree.delete();
      parser.delete();
    }
  }
}
