// Rewrites a file so that it records its values. Text is only added, and never a line, so lines keep their numbers.
import type { Node } from "web-tree-sitter";
import type { NoiseSource } from "../model/evidence.js";
import { clip } from "../model/words.js";
import { type Insertion, withInsertions } from "./insertions.js";
import type { Language, Tracing, Wrapping } from "./language.js";
import { Outline, type OutlinedFunction, type Word } from "./outline.js";
import type { Match, Syntax } from "./syntax.js";

export type SiteKind = "function" | "parameter" | "assignment" | "round" | "test" | "result" | "read" | "call";

/** A place in the source that takes values, or from which a call is made. */
export interface Site {
  id: number;
  kind: SiteKind;
  path: string;
  line: number;
  /** The variable that takes the value, or else the expression. */
  name: string;
  function?: string;
  /** Plain names. A member's begins with a dot. */
  sets: string[];
  reads: string[];
  calls: string[];
  /** Those of `reads` that are no index and no argument, as the text spells them. */
  holders: Record<string, string>;
  /** Whether what it sets is a new variable of its function. */
  isLocal: boolean;
  /** For a result: whether it is that of a closure within its function. */
  isOfClosure?: boolean;
  noise?: NoiseSource;
}

const DEPTH = { frame: 0, opening: 1, statement: 2, expression: 3 };

const keyOf = ({ plain, isName }: Word): string => (isName ? plain : `.${plain}`);
const isWithin = (node: Node, around: Node): boolean =>
  around.startIndex <= node.startIndex && node.endIndex <= around.endIndex;
const hasParameters = (node: Node): boolean =>
  (node.childForFieldName("parameters") ?? node.childForFieldName("parameter")) !== null &&
  !node.type.endsWith("declarator");
const shown = (node: Node): string => clip(node.text.replace(/\s+/g, " "), 60);

export interface Instrumenting {
  path: string;
  /** New sites are added here, and numbered by their place in it. */
  sites: Site[];
  isLeftOut(line: number, kind: SiteKind): boolean;
}

class Instrumenter {
  readonly insertions: Insertion[] = [];
  /** For a runtime that finds the calls itself: each function's site, its parameters' by name, and all that lie in it. */
  readonly frames = new Map<number, [site: number, parameters: Record<string, number>, members: number[]]>();
  readonly #job: Instrumenting;
  readonly #tracing: Tracing;
  readonly #outline: Outline;
  readonly #functions: Map<number, OutlinedFunction>;
  readonly #untraced = new Set<number>();

  constructor(syntax: Syntax, language: Language, job: Instrumenting) {
    this.#job = job;
    this.#tracing = language.tracing as Tracing;
    this.#outline = new Outline(syntax, language);
    this.#functions = new Map(this.#outline.functions.map((one) => [one.node.id, one]));
    const matches = syntax.matches(this.#tracing.sites);
    for (const { untraced } of matches) if (untraced) this.#untraced.add(untraced.id);
    const bodies = new Map<number, Node>();
    for (const { frame } of matches) if (frame && this.#frame(frame)) bodies.set(frame.parent?.id ?? 0, frame);
    for (const match of matches) this.#add(match, bodies);
  }

  #site(kind: SiteKind, node: Node, name: string, sets: Word[] = [], read: Node[] = [node]): number | undefined {
    const { path, sites, isLeftOut } = this.#job;
    const line = node.startPosition.row + 1;
    let [inside, frame]: [OutlinedFunction | undefined, number[] | undefined] = [undefined, undefined];
    for (let at: Node | null = node; at; at = at.parent) {
      if (this.#untraced.has(at.id)) return undefined;
      inside ??= this.#functions.get(at.id);
      frame ??= this.frames.get(at.id)?.[2];
    }
    if (isLeftOut(line, kind)) return undefined;
    const words = read.flatMap((one) => this.#outline.wordsIn(one)).slice(0, 40);
    // What an `if` declares before its condition has no site of its own.
    const declared = kind === "test" ? node.parent?.childForFieldName("initializer") : undefined;
    const code = [...read, declared].map((one) => one?.text.slice(0, 500)).join(" ");
    frame?.push(sites.length);
    return (
      sites.push({
        id: sites.length,
        kind,
        path,
        line,
        name,
        function: inside?.name,
        sets: sets.map(keyOf),
        reads: words.filter(({ isCall }) => !isCall).map(keyOf),
        holders: Object.fromEntries(
          words
            .filter((word) => !word.isCall && !this.#isAside(word, read))
            .map((word) => [keyOf(word), word.spelling]),
        ),
        calls: words.filter(({ isCall }) => isCall).map(({ plain }) => plain),
        isLocal: kind === "parameter" || sets.some(({ node: set }) => this.#outline.isLocal(set)),
        noise: Object.entries(this.#tracing.noise).find(([, pattern]) => pattern.test(code))?.[0] as NoiseSource,
      }) - 1
    );
  }

  #isAside({ node }: Word, within: readonly Node[]): boolean {
    for (let at: Node | null = node; at && !within.some(({ id }) => id === at?.id); at = at.parent) {
      const isOfMethod = at.type.includes("argument") && at.previousNamedSibling?.namedChildCount;
      if (isOfMethod || this.#outline.is("index", at.id)) return true;
    }
    return false;
  }

  #insert({ startIndex: start, endIndex: end }: Node, wrapping: Wrapping | undefined, depth: number): void {
    if (wrapping) this.insertions.push({ start, end, wrapping, depth });
  }

  #inside({ startIndex, endIndex }: Node, wrapping: Wrapping, depth: number): void {
    this.insertions.push({ start: startIndex + 1, end: endIndex - 1, wrapping, depth });
  }

  /** A function has its name from itself, or from what it is assigned to. A closure has none. */
  #nameOf({ id, parent }: Node): string {
    return (
      [id, parent?.id, parent?.parent?.id]
        .map((one) => this.#functions.get(one ?? 0))
        .find((one, depth) => one && (depth === 0 || !one.node.childForFieldName("body")))?.name ?? ""
    );
  }

  #frame(body: Node): boolean {
    const owner = body.parent as Node;
    const id = body.namedChildCount > 0 ? this.#site("function", owner, this.#nameOf(owner), [], []) : undefined;
    if (id === undefined) return false;
    this.frames.set(owner.id, [id, {}, []]);
    const wrapping = this.#tracing.frame?.(id);
    if (wrapping) this.#inside(body, wrapping, DEPTH.frame);
    return true;
  }

  /** The variables that a pattern makes, less what is only named in it: a default, a type, a constructor. */
  #variablesIn(pattern: Node): Word[] {
    const own =
      pattern.childForFieldName("pattern") ?? pattern.childForFieldName("left") ?? pattern.childForFieldName("name");
    return this.#outline.targetsIn(own ?? pattern).filter(({ isName, spelling }) => isName && !/^[A-Z]/.test(spelling));
  }

  #seeAtStart(kind: SiteKind, pattern: Node, body: Node, source: Node[]): void {
    for (const word of this.#variablesIn(pattern)) {
      const id = this.#site(kind, word.node, word.spelling, [word], source);
      if (id === undefined) continue;
      if (this.#tracing.frame) this.#inside(body, [this.#tracing.see(id, word.spelling), ""], DEPTH.opening);
      else Object.assign(this.frames.get(body.parent?.id ?? 0)?.[1] ?? {}, { [word.spelling]: id });
    }
  }

  #wrap(kind: SiteKind, capture: string, node: Node, into?: Node, type?: string): boolean {
    if (!this.#tracing.wrap(0, capture, type)) return false;
    // Where a whole assignment is wrapped, its target is not read.
    const right = node.child(1)?.type === "=" ? node.childForFieldName("right") : null;
    const id = this.#site(kind, node, shown(into ?? node), into && this.#outline.targetsIn(into), [right ?? node]);
    const owner = kind === "result" && id !== undefined && this.#functionAround(node);
    if (owner && !this.#nameOf(owner)) (this.#job.sites[id] as Site).isOfClosure = true;
    if (id !== undefined) this.#insert(node, this.#tracing.wrap(id, capture, type), DEPTH.expression);
    return true;
  }

  #assignment(assigned: Node, into: Node, stored: Node | undefined): void {
    const targets = this.#outline.targetsIn(into);
    const plain = this.#tracing.plain.test(into.text) && targets.length > 0 ? [{ text: into.text, sets: targets }] : [];
    const variables = this.#outline.isLocal(into) ? this.#variablesIn(into) : [];
    const seen = plain.length > 0 ? plain : variables.map((word) => ({ text: word.spelling, sets: [word] }));
    const isCompound = /^\s*([^\s:=]+=|\+\+|--)/.test(stored?.text.slice(into.endIndex - stored.startIndex) ?? "");
    // What is only added to a target is not its value.
    if (seen.length === 0 && isCompound && !isWithin(into, assigned)) return;
    if (!stored || seen.length === 0) return void this.#wrap("assignment", "assigned", assigned, into, assigned.text);
    for (const { text, sets } of seen) {
      const id = this.#site("assignment", stored, text, sets, isCompound ? [stored] : [assigned]);
      if (id !== undefined) this.#insert(stored, ["", this.#tracing.see(id, text)], DEPTH.statement);
    }
  }

  /** Where wrapping could change a type or the order of evaluation, a field is read once more before its statement. */
  #read(node: Node): void {
    if (this.#wrap("read", "read", node) || !this.#tracing.plain.test(node.text)) return;
    let statement = node;
    // Nothing may come between a label and its loop.
    const isBlock = ({ id, type }: Node): boolean => this.#outline.is("block", id) && type !== "labeled_statement";
    while (statement.parent && !isBlock(statement.parent)) statement = statement.parent;
    let owner: Node | null = statement;
    while (owner && !this.frames.has(owner.id)) owner = owner.parent;
    const earlier = owner ? this.#outline.wordsIn(owner).filter(({ start }) => start < statement.startIndex) : [];
    const isInScope = this.#outline
      .wordsIn(node)
      .every(({ isName, spelling }) => !isName || earlier.some((word) => word.isName && word.spelling === spelling));
    const id = owner && isInScope && !statement.type.endsWith("arm") ? this.#site("read", node, node.text) : undefined;
    if (id !== undefined) this.#insert(statement, [this.#tracing.see(id, node.text), ""], DEPTH.statement);
  }

  #calling(node: Node): void {
    const { at, wrap } = this.#tracing;
    if (at && !this.#outline.wordsIn(node).some(({ isCall }) => isCall)) return;
    const id = this.#site("call", node, "", [], [at ? node : (node.parent as Node)]);
    if (id !== undefined)
      this.#insert(node, at ? [at(id), ""] : wrap(id, "calling"), at ? DEPTH.statement : DEPTH.expression);
  }

  #functionAround({ parent }: Node): Node | null {
    const isFunction = (node: Node): boolean =>
      hasParameters(node) || this.frames.has(node.id) || this.#functions.has(node.id);
    while (parent && !isFunction(parent)) parent = parent.parent;
    return parent;
  }

  /** The type that a function declares for one of the results of a `return`. */
  #typeOf(result: Node): string | undefined {
    const owner = this.#functionAround(result);
    const declared =
      owner?.childForFieldName("result") ?? owner?.childForFieldName("returns") ?? owner?.childForFieldName("type");
    // In C, a star or an ampersand belongs to the name.
    if (/^[*&]/.test(owner?.childForFieldName("declarator")?.text ?? "")) return undefined;
    const types =
      declared?.type === "parameter_list"
        ? declared.namedChildren.flatMap((one) =>
            Array(one.childrenForFieldName("name").length || 1).fill(one.childForFieldName("type")?.text),
          )
        : [declared?.text];
    const given = result.parent?.namedChildren ?? [];
    const type: string | undefined = types[given.findIndex(({ id }) => id === result.id)];
    return given.length === types.length && !type?.includes("\n") ? type : undefined;
  }

  #add(match: Match, bodies: Map<number, Node>): void {
    const { parameter, assigned, into, stored, round, iterated, test, result, read, calling, pinnable } = match;
    if (parameter) {
      let owner = parameter.parent;
      while (owner && !hasParameters(owner) && !bodies.has(owner.id)) owner = owner.parent;
      const body = owner && bodies.get(owner.id);
      if (body) this.#seeAtStart("parameter", parameter, body, []);
    }
    if (assigned && into) this.#assignment(assigned, into, stored);
    if (round && into) {
      const head = round.parent?.namedChildren.filter((one) => !isWithin(round, one) && !isWithin(one, into));
      if (round.namedChildCount > 0) this.#seeAtStart("round", into, round, head ?? []);
    }
    if (iterated) this.#wrap("round", "iterated", iterated, into);
    if (test) this.#wrap("test", "test", test);
    if (result) this.#wrap("result", "result", result, undefined, this.#typeOf(result));
    if (read) this.#read(read);
    if (calling) this.#calling(calling);
    if (pinnable && this.#site("call", pinnable, "") !== undefined)
      this.#insert(pinnable, this.#tracing.wrap(0, "pinnable", match._name?.text), DEPTH.expression + 1);
  }
}

export type FrameSites = [site: number, parameters: Record<string, number>, members: number[]];

export function instrument(
  syntax: Syntax,
  language: Language,
  text: string,
  job: Instrumenting,
): { text: string; frames: FrameSites[] } {
  const { insertions, frames } = new Instrumenter(syntax, language, job);
  return { text: withInsertions(text, insertions), frames: [...frames.values()] };
}
