// Reads a port beside its reference, as its author would: function by function, for the small places where they part.
import { type Departure, departuresOf, keysOf } from "../source/departures.js";
import { factsOf } from "../source/line-facts.js";
import { oddEntriesOf } from "../source/odd-entries.js";
import { plainName, type SourceLine } from "../source/source-file.js";
import { packageOf } from "../source/sources.js";
import { tablesIn } from "../source/tables.js";
import { type Counterparts, type Term, termsOf } from "../source/terms.js";

/** For each line that departs from the reference: how, and how many times likelier that makes it the faulty one. */
export type Departures = Map<SourceLine, { odds: number; why: string }>;

/**
 * Set on the tuning half in bench/: the share of faults that show as a departure, and a power that tempers the odds. A
 * departure that may be mere idiom is tempered more.
 */
const [VISIBLE, POWER] = [0.7, 0.7];
/** The odds of a line that breaks its table's pattern. Sound tables seldom do. */
const ODD_ENTRY = 40;
/** Two functions that share less of their terms have only their name in common. */
const MIN_LIKENESS = 0.3;
/** Where less of the shorter source has a counterpart, neither is a port of the other, and all departures are chance. */
const MIN_COMPARED = 0.25;
/** A name that more have, such as `init`, tells too little to pair them by. */
const MAX_NAMESAKES = 30;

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

/** The port's libraries are no part of the port, and differ harmlessly between versions. But a port may be one package. */
function withoutLibraries(lines: readonly SourceLine[]): readonly SourceLine[] {
  const packages = new Map([...new Set(lines.map(({ file }) => file))].map((file) => [file, packageOf(file.path)]));
  return new Set(packages.values()).size === 1 ? lines : lines.filter(({ file }) => !packages.get(file));
}

/** The terms of each function and declaration, by its name. Several may have one name. */
function partsOf(lines: readonly SourceLine[]): Map<string, Term[][]> {
  const byOwner = new Map<SourceLine, Term[]>();
  for (const line of lines) {
    const [owner, terms] = [ownerOf(line), termsOf(line)];
    if (byOwner.get(owner)?.push(...terms) === undefined) byOwner.set(owner, terms);
  }
  const parts = new Map<string, Term[][]>();
  for (const [owner, terms] of byOwner) {
    const name = owner.defines ? plainName(owner.defines) : declaredName(owner);
    if (name && !parts.get(name)?.push(terms)) parts.set(name, [terms]);
  }
  return parts;
}

function likeness(a: Term[], b: Term[]): number {
  const [first, second] = [new Set(keysOf(a)), new Set(keysOf(b))];
  const shared = [...first].filter((key) => second.has(key)).length;
  return shared / (first.size + second.size - shared);
}

/** A parameter or a variable of one function's own that the other has no term for has only been given another name. */
function withoutRenamed(terms: Term[], others: Term[]): Term[] {
  const known = new Set(keysOf(others));
  const isOwn = ({ key, line }: Term): boolean =>
    line.header !== undefined && (line.defines ? line.children.length > 0 : factsOf(line).declares.has(key));
  const renamed = new Set(keysOf(terms.filter((term) => term.kind === "name" && !known.has(term.key) && isOwn(term))));
  return terms.filter(({ key }) => !renamed.has(key));
}

const linesIn = (pairs: readonly Counterparts[]): Set<SourceLine> =>
  new Set(pairs.flatMap(({ given }) => given.map(({ line }) => line)));

/** The functions and declarations that both have. None, where neither is a port of the other. */
function counterpartsOf(reference: readonly SourceLine[], own: readonly SourceLine[]): Counterparts[] {
  const [theirs, ours] = [partsOf(reference), partsOf(own)];
  const [theirWords, ourWords] = [theirs, ours].map((parts) => new Set(keysOf([...parts.values()].flat(2))));
  // A name that only one side has anywhere is of its language or its library.
  const shared = (terms: Term[]): Term[] =>
    terms.filter(({ kind, key }) => !/name|callee/.test(kind) || (theirWords?.has(key) && ourWords?.has(key)));
  const pairs = [...ours].flatMap(([name, parts]) => {
    const namesakes = theirs.get(name)?.map(shared) ?? [];
    return (namesakes.length > 0 && namesakes.length <= MAX_NAMESAKES ? parts.map(shared) : []).flatMap((part) => {
      const best = namesakes.reduce((a, b) => (likeness(b, part) > likeness(a, part) ? b : a));
      return likeness(best, part) < MIN_LIKENESS
        ? []
        : { wanted: withoutRenamed(best, part), given: withoutRenamed(part, best) };
    });
  });
  return linesIn(pairs).size < MIN_COMPARED * Math.min(own.length, reference.length) ? [] : pairs;
}

/**
 * The port's lines that depart from the reference's. The fewer do, the more that says of each. A table that the reference
 * has no counterpart of is read against itself.
 */
export function compareSource(
  reference: readonly SourceLine[],
  port: readonly SourceLine[],
  ranInReference: (line: SourceLine) => boolean,
): Departures {
  const own = withoutLibraries(port);
  const pairs = counterpartsOf(reference, own);
  const compared = linesIn(pairs);
  const found = new Map<SourceLine, Departure>();
  for (const one of departuresOf(pairs)) {
    const matters = !one.missing || ranInReference(one.missing);
    if (matters && one.weight > (found.get(one.line)?.weight ?? 0)) found.set(one.line, one);
  }
  const share = [...found.values()].reduce((sum, { weight }) => sum + weight, 0) / compared.size;
  const departures: Departures = new Map();
  for (const [line, { weight, why }] of found)
    departures.set(line, { odds: (1 + (VISIBLE * weight) / share) ** (POWER * Math.sqrt(weight)), why });
  for (const { line, why } of tablesIn(own).flatMap(oddEntriesOf))
    if (!compared.has(line)) departures.set(line, { odds: ODD_ENTRY, why });
  return departures;
}
