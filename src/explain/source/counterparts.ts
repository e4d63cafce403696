// Which function or declaration of the reference each of the port's stands for.
import { indexBy } from "../../model/index-by.js";
import { factsOf } from "./line-facts.js";
import { plainName, type SourceLine } from "./source-file.js";
import { keysOf, type Term, termsOf } from "./terms.js";

/** The terms of a function or a declaration, in the reference and in the port. */
export interface Counterparts {
  wanted: Term[];
  given: Term[];
}

interface Part {
  name: string;
  terms: Term[];
  keys: Set<string>;
}

/** The share of their terms that two parts must have in common: if they have one name, and if not. */
const LIKENESS = { named: 0.3, renamed: 0.5 };
/** A part of fewer kinds of term is like many others by chance. */
const MIN_KEYS = 6;
/** Where less of the shorter source has a counterpart, neither is a port of the other, and all likeness is chance. */
const MIN_COMPARED = 0.25;
/** A name or a term that more parts have, such as `init`, tells too little to pair them by. */
const MAX_ALIKE = 30;

/** The function, or the declaration outside any, that a line belongs to. */
function ownerOf(line: SourceLine): SourceLine {
  const isOwn = !line.parent || factsOf(line).declares.size > 0;
  return line.header ?? (isOwn ? line : ownerOf(line.parent as SourceLine));
}

/** In `const int size = fit(limit=3)`, that is `size`. */
function declaredName(line: SourceLine): string | undefined {
  const target = line.code.split("=")[0]?.match(/[\w$]+/g) ?? [];
  return target.map(plainName).findLast((name) => factsOf(line).declares.has(name));
}

function partsOf(lines: readonly SourceLine[]): Omit<Part, "keys">[] {
  return [...indexBy(lines, (line) => [ownerOf(line)])].flatMap(([owner, own]) => {
    const name = owner.defines ? plainName(owner.defines) : declaredName(owner);
    return name ? { name, terms: own.flatMap(termsOf) } : [];
  });
}

/** A name that only one side has anywhere is of its language or its library. */
function withSharedNames(parts: Omit<Part, "keys">[], others: Omit<Part, "keys">[]): Part[] {
  const known = new Set(others.flatMap(({ terms }) => keysOf(terms)));
  return parts.map(({ name, terms: all }) => {
    const terms = all.filter(({ kind, key }) => !/name|callee/.test(kind) || known.has(key));
    return { name, terms, keys: new Set(keysOf(terms)) };
  });
}

function likeness(a: Part, b: Part): number {
  const shared = [...a.keys].filter((key) => b.keys.has(key)).length;
  return shared / (a.keys.size + b.keys.size - shared);
}

function mostLike(part: Part, others: Iterable<Part>, least: number): Part | undefined {
  const [best] = Array.from(others, (other) => ({ other, share: likeness(part, other) })).sort(
    (a, b) => b.share - a.share,
  );
  return best && best.share >= least ? best.other : undefined;
}

/** Finds, among these parts, the one that another seems to be under a new name. */
function finderAmong(parts: Part[]): (part: Part) => Part | undefined {
  const byKey = indexBy(parts, ({ keys }) => (keys.size < MIN_KEYS ? [] : keys));
  return (part) => {
    const alike = [...part.keys].map((key) => byKey.get(key) ?? []).filter(({ length }) => length <= MAX_ALIKE);
    return mostLike(part, new Set(alike.flat()), LIKENESS.renamed);
  };
}

/** A parameter or a variable of one function's own that the other has no term for has only been given another name. */
function withoutRenamed({ terms }: Part, other: Part): Term[] {
  const isOwn = ({ key, line }: Term): boolean =>
    line.header !== undefined && (line.defines ? line.children.length > 0 : factsOf(line).declares.has(key));
  const renamed = new Set(
    keysOf(terms.filter((term) => term.kind === "name" && !other.keys.has(term.key) && isOwn(term))),
  );
  return terms.filter(({ key }) => !renamed.has(key));
}

/** The pairs, and the port's lines that are in them. None, where neither is a port of the other. */
export function counterpartsOf(
  reference: readonly SourceLine[],
  port: readonly SourceLine[],
): { pairs: Counterparts[]; compared: Set<SourceLine> } {
  const [wanted, given] = [partsOf(reference), partsOf(port)];
  const [theirs, ours] = [withSharedNames(wanted, given), withSharedNames(given, wanted)];
  const byName = indexBy(theirs, ({ name }) => [name]);
  const pairs = new Map<Part, Part>();
  for (const part of ours) {
    const namesakes = byName.get(part.name) ?? [];
    const best = mostLike(part, namesakes.length > MAX_ALIKE ? [] : namesakes, LIKENESS.named);
    if (best) pairs.set(part, best);
  }
  const taken = new Set(pairs.values());
  const left = ours.filter((part) => !pairs.has(part));
  const [inReference, inPort] = [finderAmong(theirs.filter((part) => !taken.has(part))), finderAmong(left)];
  for (const part of left) {
    const best = inReference(part);
    if (best && inPort(best) === part) pairs.set(part, best);
  }
  const all = [...pairs].map(([own, other]) => ({
    wanted: withoutRenamed(other, own),
    given: withoutRenamed(own, other),
  }));
  const compared = new Set(all.flatMap((pair) => pair.given.map(({ line }) => line)));
  if (compared.size < MIN_COMPARED * Math.min(port.length, reference.length)) return { pairs: [], compared: new Set() };
  return { pairs: all, compared };
}
