import { equalJson, type Json, type JsonObject } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import { type Compared, type DifferingField, DifferingFields, noiseOf, type Spot } from "./differing-fields.js";
import { RowMatcher, SIDES, type Side, type Surplus } from "./extra-rows.js";
import type { Bytes } from "./log-file.js";
import type { Reading } from "./reading.js";
import type { ParsedRow, Row, RowCursor } from "./row-cursor.js";
import { Meetings } from "./sampling.js";

/** Once the logs have parted in earnest, this many more rows are looked at, for the other fields and for whether it heals. */
const ROWS_AFTER = 100_000;
const MAX_EXTRA_RUNS = 20;
/** With more fields that differ, a row is parsed sooner than it is scanned for each. */
const MAX_QUICK_FIELDS = 8;

/** Rows that only one log has. */
export interface ExtraRows extends Surplus {
  spot: Spot;
  /** Whether the other log has ended. */
  isAtEnd: boolean;
}

/** What became of the rows of two logs. Each count is of rows, and for `outside` and `stray` by log. */
export class Pairing {
  readonly fields = new DifferingFields();
  readonly extras: ExtraRows[] = [];
  readonly meetings = new Meetings();
  pairs = 0;
  agreed = 0;
  extra = 0;
  tolerated = 0;
  /** Rows from before the other log's first tick, or after its last. */
  readonly outside = [0, 0];
  /** Rows with no tick that have no partner, in logs that are sampled at different rates. */
  readonly stray = [0, 0];
  /** Second looks at one moment that show the same. */
  repeats = 0;
  /** Streams that could not be compared at the first pair, since the logs begin apart. */
  readonly cutStreams = new Set<string>();
  hasSubstance = false;
  lastPair: Row | undefined;
  /** The line of a last row that a crash has cut short, by log. */
  readonly cutLines: (number | undefined)[] = [];
  /** The line of the second log at which the work ended early. */
  stoppedAt: number | undefined;
}

const otherOf = (side: Side): Side => (side === 0 ? 1 : 0);

const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** Whether one digit stands for another, up to the end of a value and the character after it. The value then ends there in both. */
function differInDigits(a: Bytes, b: Bytes, from: number, end: number): boolean {
  for (let at = from; at < end; at++) {
    const own = a.charCodeAt(at);
    const other = b.charCodeAt(at);
    if (own !== other && !(isDigit(own) && isDigit(other))) return false;
  }
  return end > from && (end === a.length ? end === b.length : a.charCodeAt(end) === b.charCodeAt(end));
}

/** Walks two logs side by side. Rows are paired in order, and the counter says where that goes wrong. */
export class RowPairer {
  readonly #reading: Reading;
  readonly #cursors: readonly [RowCursor, RowCursor];
  readonly #result = new Pairing();
  readonly #matcher: RowMatcher;
  readonly #counter: string | undefined;
  /** What the streams of each log's unpaired rows have given since the last pair. */
  readonly #carried: [Map<string, Json>, Map<string, Json>] = [new Map(), new Map()];
  readonly #tickless: [ParsedRow[], ParsedRow[]] = [[], []];
  /** It stops being used once it is itself what differs. */
  #usesTicks: boolean;
  #hasStarted: boolean;
  #partedAt: number | undefined;

  constructor(reading: Reading) {
    const { cursors, counter, rules, isPlay, skipped } = reading;
    this.#reading = reading;
    this.#cursors = cursors;
    this.#counter = counter && toPointer(counter);
    this.#usesTicks = isPlay || counter !== undefined;
    this.#hasStarted = skipped > 0;
    this.#matcher = new RowMatcher(
      cursors,
      (pointer) => pointer === this.#counter || rules.ignores(pointer) || this.#result.fields.at(pointer) !== undefined,
    );
  }

  /** Whether two rows differ only in fields that are ignored or have differed before, which are added to `met`. */
  #differOnlyAsKnown(a: Bytes, b: Bytes, met: DifferingField[]): boolean {
    const { shapes, rules } = this.#reading;
    for (let i = 0, j = 0, fields = 0; fields < MAX_QUICK_FIELDS; fields++) {
      if (fields > 0 && a.slice(i) === b.slice(j)) return true;
      const fromA = i;
      const fromB = j;
      for (; a.charCodeAt(i) === b.charCodeAt(j); j++) i++;
      const first = shapes[0].fieldAt(a, i);
      const second = first && i === j && differInDigits(a, b, i, first.end) ? first : shapes[1].fieldAt(b, j);
      if (!first || first.path !== second?.path || first.end <= fromA || second.end <= fromB) return false;
      if (!rules.ignores(first.path)) {
        const field = this.#result.fields.at(first.path);
        // Only a parse tells whether such a one is spaced or spelled otherwise, or within a tolerance.
        if (!field || field.lastIndex !== this.#result.pairs - 1 || rules.hasTolerance(field.first.path)) return false;
        met.push(field);
      }
      i = first.end;
      j = second.end;
    }
    return false;
  }

  /** Pairs rows without parsing them, for as long as their bytes say all. */
  #pairQuickly(): void {
    const [{ isPlay, isSampled, isAlike, counter }, [first, second], result] = [
      this.#reading,
      this.#cursors,
      this.#result,
    ];
    const needsTicks = isSampled && this.#usesTicks;
    const isCarrying = this.#carried[0].size + this.#carried[1].size > 0;
    if (
      !isAlike ||
      !this.#hasStarted ||
      isCarrying ||
      result.fields.isFollowing ||
      (needsTicks && (!isPlay || counter))
    )
      return;
    const met: DifferingField[] = [];
    while (!first.rows.needsFilling && !second.rows.needsFilling) {
      const a = first.rows.at(0);
      const b = second.rows.at(0);
      if (!a || !b || (isPlay && (a.tick !== b.tick || a.commands !== b.commands))) return;
      if (met.length > 0) met.length = 0;
      if (a.bytes !== b.bytes && (a.isUnended || b.isUnended || !this.#differOnlyAsKnown(a.bytes, b.bytes, met)))
        return;
      for (const field of met) result.fields.count(field, result.pairs, b.line);
      if (met.length === 0) result.agreed++;
      if (needsTicks) result.meetings.meet(a.tick as number);
      result.pairs++;
      result.lastPair = b;
      first.take();
      second.take();
    }
  }

  #spot(pair: Compared): Spot {
    const [a, b] = this.#cursors;
    return {
      index: this.#result.pairs,
      pair,
      earlier: [a.before, b.before],
      headings: [a.heading, b.heading],
      following: [],
    };
  }

  #streamsOf(fields: JsonObject): [string, Json[] | string][] {
    return Object.entries(fields).filter(
      (entry): entry is [string, Json[] | string] =>
        this.#reading.rules.ruleOf(entry[0]).stream &&
        (Array.isArray(entry[1]) || (this.#reading.isPlay && typeof entry[1] === "string")),
    );
  }

  /** A row's fields, with what its log's streams have given since the last pair. */
  #joined(side: Side, { fields }: ParsedRow): JsonObject {
    const carried = this.#carried[side];
    if (carried.size === 0) return fields;
    const joined = this.#streamsOf(fields).map(([name, items]) => {
      const earlier = carried.get(name);
      return [
        name,
        earlier !== undefined && Array.isArray(earlier) === Array.isArray(items)
          ? (earlier as Json[]).concat(items)
          : items,
      ];
    });
    return { ...Object.fromEntries(carried), ...fields, ...Object.fromEntries(joined) };
  }

  #carry(side: Side, row: ParsedRow): void {
    for (const [name, items] of this.#streamsOf(row.fields)) {
      const earlier = this.#carried[side].get(name);
      if (Array.isArray(earlier) && Array.isArray(items)) for (const item of items) earlier.push(item);
      else this.#carried[side].set(name, Array.isArray(items) ? [...items] : `${earlier ?? ""}${items}`);
    }
  }

  #compared(a: ParsedRow, b: ParsedRow): Compared {
    const { rules, isPlay, counter } = this.#reading;
    const beganApart = !this.#hasStarted && this.#result.outside.some(Boolean) && !(isPlay && !counter);
    const cut = beganApart ? [...this.#streamsOf(a.fields), ...this.#streamsOf(b.fields)].map(([name]) => name) : [];
    for (const name of cut) this.#result.cutStreams.add(name);
    const [first, second] = [this.#joined(0, a), this.#joined(1, b)].map((fields) =>
      cut.length > 0 ? Object.fromEntries(Object.entries(fields).filter(([name]) => !cut.includes(name))) : fields,
    ) as [JsonObject, JsonObject];
    return { ...rules.compare(first, second), rows: [a, b] };
  }

  #record(pair: Compared): void {
    const [result, { rules, counter }, [, b]] = [this.#result, this.#reading, pair.rows];
    result.fields.add(pair, result.pairs, () => this.#spot(pair));
    result.pairs++;
    result.tolerated += pair.tolerated;
    if (pair.differences.length === 0) result.agreed++;
    result.hasSubstance ||= pair.differences.length > 0 || rules.leavesSomething(b.fields, counter, b.tick);
  }

  #pair(pair: Compared): void {
    const [a, b] = pair.rows;
    this.#record(pair);
    if (a.tick !== b.tick) this.#usesTicks = false;
    if (this.#usesTicks && a.tick !== undefined) this.#result.meetings.meet(a.tick);
    // Rows above the first tick, such as a line of settings, do not show that the logs start together.
    this.#hasStarted ||= a.tick !== undefined || !this.#usesTicks;
    this.#result.lastPair = b;
    for (const side of SIDES) {
      this.#carried[side].clear();
      this.#cursors[side].take();
    }
  }

  #takeExtra({ side, rows }: Surplus): void {
    const [result, cursor, other] = [this.#result, this.#cursors[side], this.#cursors[otherOf(side)]];
    const last = result.extras.at(-1);
    if (last?.side === side && last.spot.index === result.pairs) last.rows += rows;
    else if (result.extras.length < MAX_EXTRA_RUNS) {
      const [own, facing] = [cursor.at(0) as ParsedRow, other.at(0)];
      const nothing = { bytes: "", line: other.before.at(-1)?.line ?? 0, fields: {} };
      const pair = side === 0 ? this.#compared(own, facing ?? nothing) : this.#compared(facing ?? nothing, own);
      result.extras.push({ side, rows, spot: this.#spot(pair), isAtEnd: !facing });
    }
    result.extra += rows;
    for (let i = 0; i < rows; i++) cursor.take();
  }

  #takeOutside(side: Side, row: ParsedRow): void {
    this.#result.outside[side] = (this.#result.outside[side] as number) + 1;
    if (row.tick !== undefined) this.#result.meetings.outside(side, row.tick);
    if (this.#reading.isPlay && !this.#reading.counter) this.#carry(side, row);
    this.#cursors[side].take();
  }

  /** In logs of different rates, rows with no tick cannot be placed, so they are paired among themselves. */
  #takeTickless(side: Side, row: ParsedRow): void {
    const waiting = this.#tickless[otherOf(side)].shift();
    const rows: Compared["rows"] | undefined = waiting && (side === 0 ? [row, waiting] : [waiting, row]);
    if (rows) this.#record({ ...this.#reading.rules.compare(rows[0].fields, rows[1].fields), rows });
    else if (this.#tickless[side].length < ROWS_AFTER) this.#tickless[side].push(row);
    else this.#result.stray[side] = (this.#result.stray[side] as number) + 1;
    this.#cursors[side].take();
  }

  /** Whether a play log's row is a second look at the moment of its last one. */
  #looksAgain(side: Side, row: ParsedRow): boolean {
    const last = this.#cursors[side].before.at(-1);
    return this.#reading.isPlay && last !== undefined && last.tick === row.tick && last.commands === row.commands;
  }

  /** A second look must show what the first did, but for the streams. */
  #takeRepeat(side: Side, row: ParsedRow): void {
    const cursor = this.#cursors[side];
    const state = ({ fields }: ParsedRow): JsonObject =>
      Object.fromEntries(
        Object.entries(this.#reading.rules.kept(fields)).filter(([name]) => !this.#reading.rules.ruleOf(name).stream),
      );
    if (!equalJson(state(row), state(cursor.parse(cursor.before.at(-1) as Row)))) this.#takeExtra({ side, rows: 1 });
    else {
      this.#result.repeats++;
      this.#carry(side, row);
      cursor.take();
    }
  }

  #assertRises(side: Side, row: ParsedRow): boolean {
    const { lastTick } = this.#cursors[side];
    const goesBack = lastTick !== undefined && row.tick !== undefined && row.tick < lastTick;
    if (goesBack && this.#reading.isCounterTyped)
      throw this.#reading.logs[side].problem(
        row.line,
        `the tick goes back from ${lastTick} to ${row.tick}. If a new game or a rollback starts here, split the log.`,
      );
    return !goesBack;
  }

  /** For two rows at different ticks, of which `row` is the earlier. Says whether it was taken; if not, the tick is what differs. */
  #takeEarlier(side: Side, row: ParsedRow, later: ParsedRow): boolean {
    const [cursor, other, { isSampled, isPlay, beats }] = [
      this.#cursors[side],
      this.#cursors[otherOf(side)],
      this.#reading,
    ];
    if (row.tick === undefined || later.tick === undefined) {
      // A log that starts later has none of the other's opening lines either.
      if (cursor.at(0) && this.#ticksApartAtStart()) this.#takeOutside(side, row);
      else this.#takeExtra({ side, rows: 1 });
      return true;
    }
    if (this.#looksAgain(side, row)) this.#takeRepeat(side, row);
    else if (!isPlay && this.#hasStarted && row.tick === other.lastTick && row.tick === cursor.lastTick)
      this.#takeExtra({ side, rows: 1 });
    else if (!this.#assertRises(side, row)) return false;
    else if (!isPlay && !isSampled && !this.#result.outside.some(Boolean) && this.#matcher.differOnlyInTicks)
      return false;
    else if (!this.#hasStarted && !other.before.some(({ tick }) => tick !== undefined)) this.#takeOutside(side, row);
    else if (isSampled || !this.#hasStarted) {
      this.#result.meetings.miss(side, row.tick);
      this.#carry(side, row);
      cursor.take();
    } else if (!cursor.rows.at(1) && row.tick - (cursor.lastTick ?? 0) < (beats[side] ?? 0))
      this.#takeOutside(side, row);
    else {
      const surplus = this.#matcher.surplusBefore(side, later.tick);
      if (surplus) this.#takeExtra(surplus);
      return surplus !== undefined;
    }
    return true;
  }

  #ticksApartAtStart(): boolean {
    const [a, b] = this.#reading.firstTicks;
    return !this.#hasStarted && a !== b;
  }

  /** A last line with no line end, which the other log has more of and goes on from. */
  #takeCut(a: ParsedRow, b: ParsedRow): boolean {
    const side = a.isUnended ? 0 : 1;
    const [own, whole] = side === 0 ? [a, b] : [b, a];
    const isCut =
      own.isUnended &&
      whole.bytes !== own.bytes &&
      whole.bytes.startsWith(own.bytes) &&
      this.#cursors[otherOf(side)].rows.at(1);
    if (!isCut) return false;
    this.#result.cutLines[side] = own.line;
    this.#cursors[side].rows.take();
    return true;
  }

  #step(a: ParsedRow, b: ParsedRow): void {
    const { isSampled, shapes, isPlay } = this.#reading;
    if (this.#takeCut(a, b)) return;
    if (this.#usesTicks && isSampled && shapes[0].isTyped && a.hasOwnTick !== b.hasOwnTick) {
      this.#takeTickless(a.hasOwnTick ? 1 : 0, a.hasOwnTick ? b : a);
      return;
    }
    const [first, second] = [a.tick ?? Number.NEGATIVE_INFINITY, b.tick ?? Number.NEGATIVE_INFINITY];
    const order = first === second ? (a.commands ?? 0) - (b.commands ?? 0) : first - second;
    if (this.#usesTicks && order !== 0 && (order < 0 ? this.#takeEarlier(0, a, b) : this.#takeEarlier(1, b, a))) return;
    const pair = this.#compared(a, b);
    const isNews =
      order === 0 || !this.#usesTicks ? pair.differences.some((one) => this.#result.fields.isNew(one)) : false;
    const surplus =
      isNews && !isPlay && this.#result.extras.length < MAX_EXTRA_RUNS
        ? this.#matcher.surplusWithin(this.#usesTicks ? a.tick : undefined)
        : undefined;
    if (!surplus) this.#pair(pair);
    // The later log may begin in the middle of its first tick.
    else if (!this.#hasStarted && this.#result.outside[surplus.side])
      this.#takeOutside(surplus.side, pair.rows[surplus.side]);
    else this.#takeExtra(surplus);
  }

  /** Takes the rows that are in view of a log that goes on after the other has ended. */
  #takeRest(side: Side): void {
    const [cursor, other, result] = [this.#cursors[side], this.#cursors[otherOf(side)], this.#result];
    const endTick = other.lastTick;
    const isCut = result.cutLines[otherOf(side)] !== undefined;
    const row = cursor.at(0) as ParsedRow;
    // Rows of the other's last tick are missing from it, unless it was cut off there, as a later tick here shows.
    const goesOn = (): boolean => {
      for (let ahead = 0; ahead < cursor.rows.size; ahead++)
        if ((cursor.at(ahead)?.tick ?? 0) > (endTick ?? 0)) return true;
      return isCut || !cursor.rows.isWhole;
    };
    if (this.#looksAgain(side, row) && row.tick === endTick) this.#takeRepeat(side, row);
    else if (this.#usesTicks && this.#tickless[otherOf(side)].length > 0 && !row.hasOwnTick)
      this.#takeTickless(side, row);
    else if (
      this.#usesTicks &&
      this.#assertRises(side, row) &&
      (this.#reading.isPlay || (cursor.lastTick ?? 0) > (endTick ?? 0) || !this.#hasStarted || goesOn())
    )
      this.#takeOutside(side, row);
    else this.#takeExtra({ side, rows: 1 });
  }

  #hasPartedInEarnest(): boolean {
    const { fields, extras } = this.#result;
    return extras.length > 0 || [...fields.all.values()].some((field) => !noiseOf(field));
  }

  async run(): Promise<Pairing> {
    const [[first, second], result] = [this.#cursors, this.#result];
    for (;;) {
      if (first.rows.needsFilling || second.rows.needsFilling) {
        await Promise.all([first.rows.fill(), second.rows.fill()]);
        const taken = Math.max(first.taken, second.taken);
        this.#partedAt = this.#hasPartedInEarnest() ? (this.#partedAt ?? taken) : undefined;
        if (taken > (this.#partedAt ?? taken) + ROWS_AFTER) {
          result.stoppedAt = second.before.at(-1)?.line;
          break;
        }
      }
      this.#pairQuickly();
      if (first.rows.needsFilling || second.rows.needsFilling) continue;
      const [a, b] = [first.at(0), second.at(0)];
      if (a && b) this.#step(a, b);
      else if (a || b) this.#takeRest(a ? 0 : 1);
      else break;
    }
    for (const side of SIDES) result.stray[side] = (result.stray[side] as number) + this.#tickless[side].length;
    return result;
  }
}
