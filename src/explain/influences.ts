import { indexBy } from "../model/index-by.js";
import { plainName } from "../source/outline.js";
import type { SourceFile, SourceLine } from "../source/source-file.js";
import type { CodePlace } from "../trace/places.js";

/** A line that has a say in what another does, and how likely a fault there is to show in that other. */
export type Influence = [line: SourceLine, weight: number, how: string];

/** What is known of the step in question. */
export interface StepKnowledge {
  ran(line: SourceLine): boolean;
  /** Whether the views show a field of this name, and agree on it. */
  agrees(name: string): boolean;
}

/** How likely a fault in a line is to show in one that it has a say in, by the kind of that say. */
const WEIGHTS = {
  guard: 0.9,
  local: 0.9,
  result: 0.92,
  argument: 0.75,
  member: 0.6,
  agreeingMember: 0.15,
  constant: 0.75,
  part: 0.95,
};

function linesBelow(line: SourceLine): SourceLine[] {
  return line.children.flatMap((below) => [below, ...linesBelow(below)]);
}

const spelled = (name: string, line: SourceLine): string => line.spellings.get(name) ?? name;

const isLocal = (name: string, line: SourceLine): boolean => line.does.has("local") && line.declares.has(name);

const opensBlock = ({ defines, does }: SourceLine): boolean =>
  defines !== undefined || does.has("condition") || does.has("loop");

/** Which lines have a say in which, as far as their names and their nesting show. */
export class Influences {
  readonly lines: readonly SourceLine[];
  readonly #files: Map<string, SourceFile>;
  readonly #setters: Map<string, SourceLine[]>;
  readonly #callers: Map<string, SourceLine[]>;
  readonly #functions: Map<string, SourceLine[]>;
  readonly #constants: Map<string, SourceLine[]>;

  constructor(lines: readonly SourceLine[]) {
    this.lines = lines;
    this.#files = new Map(lines.map(({ file }) => [file.path, file]));
    this.#setters = indexBy(lines, (line) => line.sets);
    this.#callers = indexBy(lines, (line) => line.calls);
    this.#functions = indexBy(lines, ({ defines }) => (defines ? [plainName(defines)] : []));
    this.#constants = indexBy(lines, (line) => (line.header ? [] : line.declares));
  }

  lineAt({ path, line }: CodePlace): SourceLine | undefined {
    return this.#files.get(path)?.lines.get(line);
  }

  settersOf(name: string): SourceLine[] {
    return this.#setters.get(name) ?? [];
  }

  callersOf(name: string): SourceLine[] {
    return this.#callers.get(name) ?? [];
  }

  get functionNames(): string[] {
    return [...this.#functions.keys()];
  }

  functionsNamed(name: string): SourceLine[] {
    return this.#functions.get(name) ?? [];
  }

  /** What decides whether the line runs. */
  *#guards(line: SourceLine, step: StepKnowledge): Generator<Influence> {
    const { parent, header, defines } = line;
    if (defines) {
      for (const caller of step.ran(line) ? [] : this.callersOf(plainName(defines)))
        yield [caller, WEIGHTS.guard, `calls ${defines}`];
      return;
    }
    if (!parent || !header) return;
    if (line.does.has("part")) yield [parent, 1, "goes on in it"];
    else yield [parent, parent.defines ? 1 : WEIGHTS.guard, "decides whether it runs"];
    // Where the line was never reached, an exit that was taken is to blame.
    const earlier = step.ran(line) ? [] : parent.children.slice(0, parent.children.indexOf(line));
    for (const sibling of earlier.filter((one) => one.does.has("condition")))
      if ([sibling, ...linesBelow(sibling)].some((one) => one.does.has("exit") && step.ran(one)))
        yield [sibling, 1, "decides whether it runs"];
  }

  /** Where the values that it reads come from. */
  *#sources(line: SourceLine, step: StepKnowledge): Generator<Influence> {
    const { names, members, calls, sets } = line;
    const { header } = line;
    for (const part of line.children)
      if (part.does.has("part")) yield [part, WEIGHTS.part, "is part of it"];
      else if (!opensBlock(line)) yield [part, WEIGHTS.guard, "is part of it"];
    for (const name of header ? names : []) {
      const own = this.settersOf(name).filter((one) => one.header === header && one !== line && one.declares.has(name));
      for (const setter of own) yield [setter, WEIGHTS.local, `sets ${spelled(name, setter)}`];
      if (own.length > 0 || isLocal(name, line)) continue;
      const isParameter = header?.defines && header !== line && header.names.has(name);
      for (const caller of isParameter ? this.callersOf(plainName(header.defines as string)).filter(step.ran) : [])
        yield [caller, WEIGHTS.argument, `passes ${spelled(name, line)}`];
      for (const constant of isParameter ? [] : (this.#constants.get(name) ?? []))
        yield [constant, WEIGHTS.constant, `declares ${spelled(name, constant)}`];
    }
    for (const name of header ? members : []) {
      const weight = step.agrees(name) ? WEIGHTS.agreeingMember : WEIGHTS.member;
      for (const setter of sets.has(name) ? [] : this.settersOf(name))
        if (!isLocal(name, setter)) yield [setter, weight, `sets ${spelled(name, setter)}`];
    }
    for (const callee of [...calls, ...members].flatMap((name) => this.functionsNamed(name)).filter(step.ran)) {
      const body = [callee, ...linesBelow(callee)];
      for (const end of body.filter(({ does }) => does.has("exit") || does.has("yields"))) {
        yield [
          end,
          WEIGHTS.result,
          `${end.does.has("yields") ? "gives the result of" : "is a way out of"} ${callee.defines}`,
        ];
      }
    }
  }

  /** A line that did not run matters only for why it did not. */
  on(line: SourceLine, step: StepKnowledge): Influence[] {
    return [...this.#guards(line, step), ...(step.ran(line) || !line.header ? this.#sources(line, step) : [])];
  }
}
