// Reads a port beside its reference, as its author would: function by function, for the small places where they part.

import { counterpartsOf } from "../source/counterparts.js";
import { type Departure, departuresOf } from "../source/departures.js";
import { oddEntriesOf } from "../source/odd-entries.js";
import { otherSettings } from "../source/settings.js";
import type { SourceLine } from "../source/source-file.js";
import { packageOf } from "../source/sources.js";
import { tablesIn } from "../source/tables.js";

/** For each line that departs from the reference: how, and how many times likelier that makes it the faulty one. */
export type Departures = Map<SourceLine, { odds: number; why: string }>;

/**
 * Set on the tuning half in bench/: the share of faults that show as a departure, and a power that tempers the odds. A
 * departure that may be mere idiom is tempered more.
 */
const [VISIBLE, POWER] = [0.7, 0.7];
/** The odds of a number that breaks its table's pattern, or is another than its namesake. Sound code seldom has one. */
const LONE_NUMBER = 40;

/** The port's libraries are no part of the port, and differ harmlessly between versions. But a port may be one package. */
function withoutLibraries(lines: readonly SourceLine[]): readonly SourceLine[] {
  const packages = new Map([...new Set(lines.map(({ file }) => file))].map((file) => [file, packageOf(file.path)]));
  return new Set(packages.values()).size === 1 ? lines : lines.filter(({ file }) => !packages.get(file));
}

/**
 * The port's lines that depart from the reference's. The fewer do, the more that says of each. A table that the reference
 * has no counterpart of is read against itself, and a setting against its namesake.
 */
export function compareSource(
  reference: readonly SourceLine[],
  port: readonly SourceLine[],
  ranInReference: (line: SourceLine) => boolean,
): Departures {
  const own = withoutLibraries(port);
  const { pairs, compared } = counterpartsOf(reference, own);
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
    if (!compared.has(line)) departures.set(line, { odds: LONE_NUMBER, why });
  for (const { line, why } of otherSettings(reference, own))
    if (!departures.has(line)) departures.set(line, { odds: LONE_NUMBER, why });
  return departures;
}
