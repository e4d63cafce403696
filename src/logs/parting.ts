// From the pairing of two logs to what an expert would say of it.

import { driftValues } from "../check/drift.js";
import { withCauses } from "../check/with-causes.js";
import { DifferenceList, reportedDifference } from "../compare/difference-list.js";
import { child, type Json } from "../json/json.js";
import { toPointer, valueAt } from "../json/pointer.js";
import type { FieldDifference, Finding, ViewPair } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import type { FirstDifference, Parting, ShownLine } from "../model/log-rows.js";
import { clip, count } from "../model/words.js";
import { plainName } from "./counter.js";
import { type Compared, type DifferingField, noiseOf, type Spot } from "./differing-fields.js";
import { decoded } from "./log-file.js";
import type { ExtraRows, Pairing } from "./pair-rows.js";
import type { Reading } from "./reading.js";
import type { Row } from "./row-cursor.js";
import { LOGS } from "./row-rules.js";

const [LINES_BEFORE, PLOTTED_BEFORE, MAX_LINE_LENGTH] = [3, 20, 240];
const FLAGS_NAME = /flag|mask|status|bits|^(p|f|sr|psw|ccr|cpsr)$/;

export interface Told {
  findings: Finding[];
  fields: FirstDifference[];
  parting?: Parting;
  lastAgreed?: number;
  firstDiffers?: number;
}

/** A checksum that is all that differs is no noise: it is the only sign that there is. */
function noiseAmong(
  fields: readonly DifferingField[],
  hasExtras: boolean,
): Map<DifferingField, ReturnType<typeof noiseOf>> {
  const noise = new Map(fields.map((field) => [field, noiseOf(field)]));
  const hasPlain = hasExtras || [...noise.values()].includes(undefined);
  return hasPlain ? noise : new Map([...noise].map(([field, kind]) => [field, kind === "checksum" ? undefined : kind]));
}

function bitsOf({ rules }: Reading, { path, expected, actual }: FieldDifference): Parting["bits"] {
  const name = path.at(-1) ?? "";
  const isFlags = FLAGS_NAME.test(plainName(name));
  const integerOf = (value: Json | undefined): bigint | undefined => {
    const [, prefix, digits] = /^(0x|\$|0b|%)?([\da-f]{1,64})$/i.exec(String(value)) ?? [];
    if (digits === undefined) return undefined;
    if ((prefix === "0b" || prefix === "%" || digits.length >= 8) && /^[01]+$/.test(digits) && prefix !== "0x")
      return BigInt(`0b${digits}`);
    // Beside a register in hex, two digits are hex too.
    return prefix || rules.hexFields.has(name) || (rules.hexFields.size > 0 && digits.length === 2)
      ? BigInt(`0x${digits}`)
      : /^\d+$/.test(digits) && typeof value === "number"
        ? BigInt(digits)
        : BigInt(`0x${digits}`);
  };
  const [a, b] = [integerOf(expected), integerOf(actual)];
  if (a === undefined || b === undefined) return undefined;
  const setIn = (value: bigint): number[] =>
    [...value.toString(2)].reverse().flatMap((bit, i) => (bit === "1" ? i : []));
  const bits = { path: toPointer(path), onlyExpected: setIn(a & ~b), onlyActual: setIn(b & ~a) };
  // Any register that is one bit off is worth the remark; a sum or an address that is far off is not.
  const isOneBitOfHex = rules.hexFields.has(name) && setIn(a ^ b).length === 1;
  return isFlags || isOneBitOfHex ? bits : undefined;
}

function courseOf({ first, spot, times, lastIndex, lastLine }: DifferingField, pairing: Pairing): string | undefined {
  const after = pairing.pairs - 1 - lastIndex;
  const lastSeen = spot.following.findLast((pair) => valueAt(pair.actual, first.path) !== undefined);
  // The other rows of one tick are of other things, and no later state of this one.
  const { tick } = spot.pair.rows[1];
  const agreesLater = ({ rows: [, row], actual }: Compared): boolean =>
    row.line > lastLine && (tick === undefined || row.tick !== tick) && valueAt(actual, first.path) !== undefined;
  const end = pairing.stoppedAt === undefined ? "the end" : `line ${pairing.stoppedAt}`;
  if (after > 0 && spot.following.some(agreesLater))
    return `it heals: it differs in ${count(times, "row")}, up to line ${lastLine}, and agrees from there to ${end}`;
  if (!lastSeen) return undefined;
  const gapAt = ({ expected, actual }: Compared): number => {
    const [a, b] = [valueAt(expected, first.path), valueAt(actual, first.path)];
    return typeof a === "number" && typeof b === "number" ? Number(Math.abs(a - b).toPrecision(6)) : Number.NaN;
  };
  const [from, to, line] = [gapAt(spot.pair), gapAt(lastSeen), lastSeen.rows[1].line];
  const extent = `differs in ${count(times, "row")}, the last at line ${lastLine}`;
  if (to > from) return `it grows, from a gap of ${from} to ${to} at line ${line}, and ${extent}`;
  return to === from ? `it stays, with the same gap of ${from} at line ${line}, and ${extent}` : `it ${extent}`;
}

function shownLines({ isPlay }: Reading, { pair, earlier, headings }: Spot): ShownLine[] {
  if (isPlay) return [];
  const shown = ({ bytes, line }: Row, log?: ShownLine["log"]): ShownLine => ({
    line,
    text: clip(decoded(bytes.slice(0, 4 * MAX_LINE_LENGTH)).replace(/\s*\n\s*/g, " "), MAX_LINE_LENGTH),
    log,
  });
  const before = earlier[1].slice(-LINES_BEFORE);
  const heading = headings[1];
  const above = heading?.line && !before.includes(heading) && !pair.rows[1].hasOwnTick ? [heading] : [];
  const own = pair.rows.flatMap((row, side) => (row.bytes === "" ? [] : shown(row, side === 0 ? "a" : "b")));
  return [...[...above, ...before].map((row) => shown(row)), ...own];
}

/** The pairs of rows that came before a spot, as far as both logs had them at the same ticks. */
function pairsBefore({ cursors, rules }: Reading, { earlier }: Spot): Compared[] {
  const [first = [], second = []] = earlier.map((rows, side) =>
    rows.map((row) => (cursors[side] ?? cursors[0]).parse(row)),
  );
  const pairs: Compared[] = [];
  for (let [a, b] = [first.pop(), second.pop()]; a && b && pairs.length < PLOTTED_BEFORE; ) {
    const order =
      a.tick === undefined || b.tick === undefined ? 0 : a.tick - b.tick || (a.commands ?? 0) - (b.commands ?? 0);
    if (order === 0) pairs.unshift({ ...rules.compare(a.fields, b.fields), rows: [a, b] });
    if (order >= 0) a = first.pop();
    if (order <= 0) b = second.pop();
  }
  return pairs;
}

function placeText({ logs }: Reading, { rows: [a, b] }: Compared): string {
  const lines =
    a.line === b.line
      ? `line ${a.line} of both`
      : `line ${a.line} of ${logs[0].path} and line ${b.line} of ${logs[1].path}`;
  return a.tick === undefined ? `at ${lines}` : `at tick ${a.tick}, ${lines}`;
}

const labelOf = ({ rows: [a, b] }: Compared): string => (a.tick === undefined ? `line ${b.line}` : `tick ${a.tick}`);

function findingsAt(
  reading: Reading,
  spot: Spot,
  differences: readonly FieldDifference[],
  before: Compared[],
): Finding[] {
  const { pair, following } = spot;
  const { path } = reading.logs[1];
  const { tick = Number.NaN } = pair.rows[0];
  const atTick = (wanted: number): Compared | undefined =>
    [...before, ...following].findLast(({ rows }) => rows[0].tick === wanted);
  const findings = [...indexBy(differences, (one) => one.path.slice(0, 1))].map(([channel, own]): Finding => {
    const list = new DifferenceList();
    for (const difference of own) list.add({ ...difference, path: difference.path.slice(1) });
    const viewsOf = (one: Compared | undefined): ViewPair | undefined =>
      one && { expected: child(one.expected, channel), actual: child(one.actual, channel) };
    const { expected, actual } = viewsOf(pair) as ViewPair;
    // A checksum or a register in hex says nothing of why it differs.
    const isOpaque =
      reading.rules.hexFields.has(channel) || noiseOf({ first: own[0], spot } as DifferingField) === "checksum";
    const around = {
      before: viewsOf(atTick(tick - 1)),
      earlier: viewsOf(atTick(tick - 2)),
      following: [tick + 1, tick + 2].flatMap((next) => viewsOf(atTick(next)) ?? []),
    };
    return {
      scenario: LOGS,
      engine: path,
      kind: "view",
      message: `${channel} differs ${placeText(reading, pair)}`,
      label: labelOf(pair),
      channel,
      rank: "primary",
      source: `${path}:${pair.rows[1].line}`,
      ...list.report([channel]),
      mismatch:
        isOpaque || expected === undefined || actual === undefined
          ? undefined
          : { differences: list.kept, expected, actual, ...around, bytes: 0 },
    };
  });
  const root =
    differences.find((one) => typeof one.expected === "number" && one.path[0] !== "events") ??
    (differences[0] as FieldDifference);
  const plotted = [...before, pair, ...following].filter(
    (one) => one === pair || valueAt(one.actual, root.path) !== undefined,
  );
  const points = plotted.map((one) => ({
    label: labelOf(one),
    tick: one.rows[0].tick ?? one.rows[1].line,
    ...driftValues(valueAt(one.expected, root.path), valueAt(one.actual, root.path)),
    differing: one.differences.length,
  }));
  const drift = { path: toPointer(root.path), points, of: points.length };
  return withCauses(findings).map((finding) => ({ ...finding, mismatch: undefined, drift }) as Finding);
}

function extraFinding(reading: Reading, { side, rows, spot, isAtEnd }: ExtraRows, wasStopped: boolean): Finding {
  const [own, other] = side === 0 ? reading.logs : [reading.logs[1], reading.logs[0]];
  const [row, facing] = side === 0 ? spot.pair.rows : [spot.pair.rows[1], spot.pair.rows[0]];
  const where = `${row.tick === undefined ? "" : `at tick ${row.tick}, `}${rows === 1 ? "at" : "from"} line ${row.line}`;
  const instead = isAtEnd ? `which ends at line ${facing.line}` : `which goes on at line ${facing.line}`;
  const list = new DifferenceList();
  for (const difference of isAtEnd ? [] : spot.pair.differences) list.add(difference);
  return {
    scenario: LOGS,
    engine: reading.logs[1].path,
    kind: "view",
    message: `${where}, ${own.path} has ${wasStopped ? "at least " : ""}${count(rows, "extra row")}, missing from ${other.path}, ${instead}`,
    label: labelOf(spot.pair),
    channel: "rows",
    rank: "primary",
    source: `${own.path}:${row.line}`,
    ...list.report([]),
    cause: null,
  };
}

export function tellParting(reading: Reading, pairing: Pairing): Told {
  const all = [...pairing.fields.all.values()];
  const noise = noiseAmong(all, pairing.extras.length > 0);
  const fields = all.map(
    (field): FirstDifference => ({
      ...reportedDifference([], field.first),
      lines: [field.spot.pair.rows[0].line, field.spot.pair.rows[1].line],
      tick: field.spot.pair.rows[0].tick,
      rows: field.times,
      noise: noise.get(field),
    }),
  );
  const [extra, plain] = [pairing.extras[0], all.find((field) => !noise.get(field))];
  const lead =
    extra && extra.spot.index <= (plain?.spot.index ?? Number.POSITIVE_INFINITY) ? undefined : (plain ?? all[0]);
  const spot = lead?.spot ?? extra?.spot;
  if (!spot)
    return { findings: [], fields, lastAgreed: pairing.lastPair && reading.cursors[1].parse(pairing.lastPair).tick };
  const isNoise = (difference: FieldDifference): boolean =>
    noise.get(pairing.fields.at(toPointer(difference.path)) as DifferingField) !== undefined;
  const differences = spot.pair.differences.filter((one) => !plain || !isNoise(one));
  const before = pairsBefore(reading, spot);
  const [a, b] = spot.pair.rows;
  const firstDiffers = lead ? a.tick : spot.pair.rows[extra?.side ?? 0].tick;
  const earlierTicks = before
    .map(({ rows }) => rows[0].tick)
    .filter((tick) => tick !== undefined && tick !== firstDiffers);
  const extras = pairing.extras.map((one) =>
    extraFinding(reading, one, one.isAtEnd && pairing.stoppedAt !== undefined),
  );
  return {
    findings: [
      ...(lead ? findingsAt(reading, spot, differences, before) : []),
      ...extras.map((one, i) => (lead || i > 0 ? ({ ...one, rank: "downstream" } as Finding) : one)),
    ],
    fields,
    parting: {
      lines: [a.line, b.line],
      shown: shownLines(reading, spot),
      bits: lead && differences.map((one) => bitsOf(reading, one)).find(Boolean),
      course: lead && courseOf(lead, pairing),
    },
    lastAgreed: earlierTicks.at(-1),
    firstDiffers,
  };
}
