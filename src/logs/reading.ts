// Decides how two logs are read, and brings both to where their bytes first differ.

import type { JsonObject } from "../json/json.js";
import { toPointer, valueAt } from "../json/pointer.js";
import type { ChannelRules } from "../model/channel-rules.js";
import { HarnessError } from "../model/harness-error.js";
import { PathPattern } from "../model/path-pattern.js";
import { clip, didYouMean, listSome } from "../model/words.js";
import { commonPrefix, type Skim } from "./common-prefix.js";
import { findCounter, namesIn, pathsNamed, plainName, tickIn } from "./counter.js";
import { findShape, JSON_LINES } from "./find-shape.js";
import type { LogFile, LogPlace } from "./log-file.js";
import { isPlayLog, type Logged, PlayClock, type Played, PlayLog } from "./play-log.js";
import { type PassedOver, type Row, RowCursor, rowsOfPlay, rowsOfShape } from "./row-cursor.js";
import { RowRules } from "./row-rules.js";
import { Rate, ratesDiffer } from "./sampling.js";
import type { Shape } from "./shape.js";

export interface ReadingOptions {
  /** The counter, by its pointer or its plain name. */
  tick?: string;
  ignore?: string[];
  game?: number;
}

type Both<T> = readonly [T, T];

export interface Reading {
  logs: Both<LogFile>;
  shapes: Both<Shape>;
  cursors: Both<RowCursor>;
  rules: RowRules;
  counter: string[] | undefined;
  isCounterTyped: boolean;
  /** Whether both are play logs, whose rows are their views. */
  isPlay: boolean;
  /** Whether equal bytes are equal rows. */
  isAlike: boolean;
  /** Whether one log may lack ticks that the other has. */
  isSampled: boolean;
  beats: Both<number | undefined>;
  firstTicks: Both<number | undefined>;
  /** How many lines were the same bytes in both, and were passed over, and the tick that a play log had come to by then. */
  skipped: number;
  skippedTicks: number;
  /** Whether the first rows have anything to compare. */
  hasSubstance: boolean;
  passedOver: Both<PassedOver>;
  plays: Both<PlayLog | undefined>;
  /** A play log's game, from where the bytes differ. */
  games(): [AsyncGenerator<Played[]>, AsyncGenerator<Played[]>];
}

const SAMPLED_ROWS = 1000;
const PLAY_LOG: Shape = { ...JSON_LINES, name: "play logs", layout: "play" };

const both = <T>(make: (side: 0 | 1) => T): [T, T] => [make(0), make(1)];

/** One log, to be read as rows from any place. */
class RowSource {
  readonly log: LogFile;
  readonly shape: Shape;
  readonly play: PlayLog | undefined;
  readonly #game: number | undefined;
  /** The other log's spelling of each field whose name differs from it only in case. */
  renamed = new Map<string, string>();

  constructor(log: LogFile, { tick, game }: ReadingOptions) {
    this.log = log;
    this.play = isPlayLog(log) ? new PlayLog(log) : undefined;
    this.shape = this.play ? PLAY_LOG : findShape(log, tick?.split("/").at(-1));
    this.#game = game;
  }

  rows(passed: PassedOver, from?: LogPlace, clock = new PlayClock()): AsyncGenerator<Row[]> {
    if (this.play) return rowsOfPlay(this.play.game(this.#game, from), clock);
    return rowsOfShape(this.log, this.shape, from ?? this.shape.start, passed);
  }

  readonly fieldsOf = ({ bytes, line }: Row): JsonObject => {
    const fields = this.play ? this.play.viewsAt(line, bytes) : this.shape.fieldsOf(bytes);
    if (this.renamed.size === 0) return fields;
    return Object.fromEntries(Object.entries(fields).map(([name, value]) => [this.renamed.get(name) ?? name, value]));
  };

  async sample(): Promise<JsonObject[]> {
    for await (const rows of this.rows({ otherLines: 0 }))
      if (rows.length > 0) return rows.slice(0, SAMPLED_ROWS).map(this.fieldsOf);
    return [];
  }
}

function typedCounter(typed: string, sources: Both<RowSource>, samples: Both<JsonObject[]>): string[] {
  const [path = [typed]] = pathsNamed(typed, samples.flat());
  for (const [side, rows] of samples.entries()) {
    const { path: file } = (sources[side] as RowSource).log;
    const value = rows.map((row) => valueAt(row, path)).find((one) => one !== undefined);
    const names = namesIn(rows);
    if (value === undefined)
      throw new HarnessError(
        `No line of ${file} has ${clip(typed, 100)}.${didYouMean(path.at(-1) ?? "", names)} Give --tick the name or the JSON Pointer of the tick. Its fields are ${listSome(names, 20)}.`,
      );
    if (rows.every((row) => tickIn(row, path) === undefined))
      throw new HarnessError(
        `In ${file}, ${typed} is ${clip(JSON.stringify(value), 40)}, and a tick is a number. Give --tick another field.`,
      );
  }
  return path;
}

function ignoredPatterns(ignore: readonly string[], rows: readonly JsonObject[]): PathPattern[] {
  return ignore.flatMap((typed) => {
    if (typed === "" || (typed.startsWith("/") && new PathPattern(typed).coversAll))
      throw new HarnessError(
        `--ignore takes a field's name or its JSON Pointer, as in time or /state/time, and not "${typed}".`,
      );
    const paths = pathsNamed(typed, rows);
    // A name that the first rows lack may be in an array, or come later.
    return (paths.length > 0 ? paths : [["**", typed]]).map((path) => new PathPattern(toPointer(path), typed));
  });
}

function assertPairable(sources: Both<RowSource>, samples: Both<JsonObject[]>, { tick }: ReadingOptions): void {
  const told = sources.map(({ log, shape }) => `${log.path} reads as ${shape.name}`).join(", and ");
  if (tick === undefined && !sources[0].play !== !sources[1].play)
    throw new HarnessError(`${told}. To pair their rows, say where both have their tick, as in --tick /frame.`);
  const [first = [], second = []] = samples.map((rows) => [...new Set(rows.flatMap(Object.keys))]);
  const known = new Map(first.map((name) => [plainName(name), name]));
  if (!sources[1].shape.isTyped)
    for (const name of second.filter((one) => !first.includes(one))) {
      const theirs = known.get(plainName(name));
      if (theirs !== undefined && !second.includes(theirs)) sources[1].renamed.set(name, theirs);
    }
  if (
    first.length > 0 &&
    second.length > 0 &&
    sources[0].shape.layout !== sources[1].shape.layout &&
    !second.some((name) => known.has(plainName(name)))
  )
    throw new HarnessError(
      `${told}. They have no field in common, so there is nothing to pair: one has ${listSome(first)}, and the other ${listSome(second)}.`,
    );
}

/** Follows a play log's clock over bytes that both logs have. It stops them at a second game, and at anything but the wanted one. */
function playSkimmer(play: PlayLog, clock: PlayClock): Skim {
  let line = 1;
  return (stretch) => {
    const text = stretch.toString("latin1");
    const ahead = Object.assign(new PlayClock(), clock);
    let last = "";
    let what: Logged | undefined;
    for (let start = 0, end = text.indexOf("\n"); end >= 0; start = end + 1, end = text.indexOf("\n", start)) {
      const bytes = text.slice(start, text[end - 1] === "\r" ? end - 1 : end);
      // Most lines repeat the step before.
      if (bytes !== last) what = bytes ? play.read({ bytes, line }) : undefined;
      last = bytes;
      if (what?.kind === "start" && ahead.tick + ahead.commands > 0) return false;
      if (what) ahead.advance(what);
      line++;
    }
    Object.assign(clock, ahead);
    return true;
  };
}

export async function readingOf(
  logs: Both<LogFile>,
  options: ReadingOptions,
  channels: ChannelRules,
): Promise<Reading> {
  const sources = both((side) => new RowSource(logs[side], options));
  const shapes = both((side) => sources[side].shape);
  const samples: [JsonObject[], JsonObject[]] = [await sources[0].sample(), await sources[1].sample()];
  assertPairable(sources, samples, options);
  if (sources[1].renamed.size > 0) samples[1] = await sources[1].sample();
  const isPlay = sources.every(({ play }) => play);
  const isTyped = shapes.every((shape) => shape.isTyped);
  const rules = new RowRules(channels, ignoredPatterns(options.ignore ?? [], samples.flat()), samples.flat(), isTyped);
  const kept = samples.map((rows) => rows.map((row) => rules.kept(row))) as typeof samples;
  const counter =
    options.tick !== undefined
      ? typedCounter(options.tick, sources, samples)
      : isPlay
        ? undefined
        : findCounter(...kept, namesIn(samples[0]).length > 1);
  const ticks = both((side) => samples[side].map((row) => counter && tickIn(row, counter)));
  const rates = both((side) => new Rate(ticks[side].filter((tick) => tick !== undefined)));
  const isAlike = shapes[0].layout === shapes[1].layout;
  const hasBlocks = !isTyped && counter && ticks[0].includes(undefined);
  const marker = hasBlocks && sources[0].log.head.includes(counter.at(-1) as string) ? counter.at(-1) : undefined;

  const [clock, { boundary, start }, { play }] = [new PlayClock(), shapes[0], sources[0]];
  let [heading, lines]: [Row | undefined, number] = [undefined, 0];
  const keepHeading: Skim = (stretch) => {
    const at = marker === undefined ? -1 : stretch.lastIndexOf(marker, undefined, "latin1");
    if (at < 0) return true;
    const bytes = stretch.toString("latin1", stretch.lastIndexOf("\n", at) + 1, stretch.indexOf("\n", at));
    heading = { bytes: bytes.trimEnd(), line: 0 };
    return true;
  };
  const maySkip = isAlike && boundary !== undefined && boundary === shapes[1].boundary && (options.game ?? 1) === 1;
  const skim = play ? playSkimmer(new PlayLog(logs[0]), clock) : keepHeading;
  const skipped = maySkip ? await commonPrefix(logs, [start, shapes[1].start], boundary, skim) : { bytes: 0, lines };
  // A game is entered only after its first step.
  lines = play && clock.tick + clock.commands === 0 ? 0 : skipped.lines;
  const from = (side: 0 | 1): LogPlace | undefined =>
    lines > 0
      ? { offset: shapes[side].start.offset + skipped.bytes, line: shapes[side].start.line + lines }
      : undefined;

  const passedOver = both((): PassedOver => ({ otherLines: 0 }));
  const cursors = both((side) => {
    const { fieldsOf } = sources[side];
    const rows = sources[side].rows(passedOver[side], from(side), Object.assign(new PlayClock(), clock));
    return new RowCursor(rows, {
      fieldsOf,
      counter,
      heading: marker === undefined ? undefined : { marker, before: heading },
    });
  });
  return {
    logs,
    shapes,
    cursors,
    rules,
    counter,
    isCounterTyped: options.tick !== undefined,
    isPlay,
    isAlike,
    isSampled: sources.some((source) => source.play) || ratesDiffer(...rates),
    beats: both((side) => rates[side].beat),
    firstTicks: both((side) => rates[side].first),
    skipped: lines,
    skippedTicks: clock.tick,
    hasSubstance: samples[0].some((row, i) => rules.leavesSomething(row, counter, ticks[0][i])),
    passedOver,
    plays: both((side) => sources[side].play),
    games: () => both((side) => new PlayLog(logs[side]).game(options.game, from(side))),
  };
}
