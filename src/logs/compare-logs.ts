import { toPointer } from "../json/pointer.js";
import type { ChannelRules } from "../model/channel-rules.js";
import type { Finding } from "../model/finding.js";
import type { LogRows } from "../model/log-rows.js";
import type { SavedReport } from "../model/report.js";
import {
  account,
  agreed,
  differing,
  partlyExcused,
  sumOf,
  type Tally,
  type TallyPart,
  unchecked,
  unclaimed,
  unclaimedOf,
} from "../model/tally.js";
import { clip, count } from "../model/words.js";
import { compareInputs, type InputComparison } from "./compare-inputs.js";
import { SIDES } from "./extra-rows.js";
import { decoded, type LogFile } from "./log-file.js";
import { type Pairing, RowPairer } from "./pair-rows.js";
import { tellParting } from "./parting.js";
import { type Reading, type ReadingOptions, readingOf } from "./reading.js";
import { LOGS } from "./row-rules.js";

export interface LogComparison {
  findings: Finding[];
  warnings: string[];
  tally: Tally;
  logs: NonNullable<SavedReport["logs"]>;
  rows: Omit<LogRows, "next">;
  isPlay: boolean;
  agreed: number;
  tolerated: number;
}

function readText({ logs, shapes, counter, isPlay }: Reading): string {
  const [first, second] = shapes;
  const what =
    first.name === second.name
      ? `${logs[0].path} and ${logs[1].path} as ${first.name}`
      : `${logs[0].path} as ${first.name}, and ${logs[1].path} as ${second.name}`;
  const name = counter && (counter.length === 1 ? counter[0] : toPointer(counter));
  const by = name ? `by ${name}` : isPlay ? "by the ticks since the start" : "by their order, as no field counts up";
  return `Read ${what}; rows are paired ${by}`;
}

function tallyOfRows(reading: Reading, pairing: Pairing): Tally {
  const { logs, shapes, cursors, skipped, isPlay, counter, passedOver } = reading;
  const paths = [logs[0].path, logs[1].path] as const;
  const { pairs, stoppedAt } = pairing;
  const hasSubstance = pairing.hasSubstance || reading.hasSubstance;
  const same = 2 * (skipped + pairing.agreed) + pairing.repeats;
  const ofLog = SIDES.flatMap((side): TallyPart[] => {
    const [outside = 0, stray = 0, path] = [pairing.outside[side], pairing.stray[side], paths[side]];
    const [{ titleLines }, { otherLines }] = [shapes[side], passedOver[side]];
    return [
      unclaimedOf(outside, `${count(outside, "row")} of ${path} from before the other log starts or after it ends`),
      unchecked(stray, `${count(stray, "row")} of ${path} with no tick, which the other log lacks`),
      titleLines > 0 && unclaimed(`the title of ${path}, in ${count(titleLines, "line")}`),
      otherLines > 0 && unclaimed(`other output on ${count(otherLines, "line")} of ${path}`),
    ];
  });
  return sumOf([
    account(
      { amount: 2 * skipped + cursors[0].taken + cursors[1].taken, noun: "row" },
      hasSubstance ? agreed(same) : unchecked(same, "anything: the rows have nothing left to compare but their ticks"),
      differing(2 * (pairs - pairing.agreed) + pairing.extra),
      ...pairing.meetings.tally(paths, isPlay && !counter),
      ...ofLog,
    ),
    pairs + skipped === 0 &&
      unchecked(
        1,
        isPlay ? "the views: the logs have none at the same step" : "anything: the logs have no tick in common",
      ),
    stoppedAt !== undefined &&
      !pairing.extras.at(-1)?.isAtEnd &&
      unchecked(
        1,
        `all after line ${stoppedAt} of ${paths[1]}, as the comparison ends some 100,000 rows after a difference`,
      ),
    ...[...pairing.cutStreams].map((name) =>
      unclaimed(`the stream "${name}" up to the first tick in common, since the logs begin apart`),
    ),
  ]);
}

/** A play log whose game goes on while its views stop has not ended: it has lost them. */
function tallyOfLostViews({ cursors, beats, logs }: Reading, { lastTick }: InputComparison): TallyPart {
  const beat = Math.max(...beats.map((one) => one ?? 0));
  return sumOf(
    SIDES.map((side) => {
      const [own = 0, other = 0] = [cursors[side].lastTick, cursors[side === 0 ? 1 : 0].lastTick];
      const isLost = beat > 0 && Math.min(other, lastTick) - own > 2 * beat;
      return (
        isLost &&
        unchecked(
          1,
          `the views after tick ${own}: ${logs[side].path} has none, though its game goes on to tick ${lastTick}`,
        )
      );
    }),
  );
}

/** With `--tick`, play logs may have different starts, and then their inputs cannot be paired. */
function tallyOfInputs(inputs: InputComparison, isExcused: boolean): TallyPart {
  const { parting, withoutOutcome } = inputs;
  if (isExcused)
    return partlyExcused("the inputs and their outcomes: the logs have different starts, which --tick allows");
  return sumOf([
    agreed(inputs.agreed),
    parting && differing(1),
    unchecked(withoutOutcome, `the outcome of ${count(withoutOutcome, "command")}, which only one of the logs has`),
  ]);
}

function warningsOf(
  { logs, passedOver, plays, rules, shapes, cursors, skipped }: Reading,
  pairing: Pairing,
  ignore: readonly string[],
): string[] {
  const titles = SIDES.map((side) =>
    decoded(logs[side].head.slice(0, shapes[side].start.offset))
      .trim()
      .split(/\s*\n\s*/)
      .slice(0, shapes[side].titleLines)
      .join(" "),
  );
  const shorter = SIDES.find(
    (side) =>
      (pairing.outside[1 - side] ?? 0) > skipped + pairing.pairs &&
      (cursors[side].lastTick ?? 0) < (cursors[1 - side]?.lastTick ?? 0),
  );
  return [
    ...(titles.every(Boolean) && titles[0] !== titles[1]
      ? [
          `The titles, which are not compared, differ: ${titles.map((title) => JSON.stringify(clip(title, 60))).join(" and ")}.`,
        ]
      : []),
    ...(shorter === undefined
      ? []
      : [
          `${logs[shorter].path} ends at line ${cursors[shorter].before.at(-1)?.line}, less than half way through the other log. If its program crashed, that is the difference.`,
        ]),
    ...SIDES.flatMap((side) => {
      const [{ path }, cutLine = pairing.cutLines[side]] = [logs[side], passedOver[side].cutLine];
      return (
        plays[side]?.remarks.warnings ??
        (cutLine ? `${path}:${cutLine}: the last line is cut off, as by a crash, and was passed over.` : [])
      );
    }),
    ...ignore.flatMap((typed) => (rules.matched.has(typed) ? [] : `--ignore ${typed} matched nothing.`)),
  ];
}

/** Finds where two logs part. It holds only a few thousand rows at a time. */
export async function compareLogs(
  logs: readonly [LogFile, LogFile],
  options: ReadingOptions,
  channels: ChannelRules,
): Promise<LogComparison> {
  const { ignore = [] } = options;
  const reading = await readingOf(logs, options, channels);
  const paths: [string, string] = [logs[0].path, logs[1].path];
  const inputs = reading.isPlay ? await compareInputs(reading.games(), paths, reading.skippedTicks) : undefined;
  const pairing = await new RowPairer(reading)
    .run()
    .finally(() => Promise.all(reading.cursors.map(({ rows }) => rows.close())));
  const { findings, fields, parting, ...ticks } = tellParting(reading, pairing);
  const startsApart = inputs?.parting?.of === "start" && reading.isCounterTyped;
  const ofInputs: Finding[] =
    inputs?.parting && !startsApart
      ? [
          {
            scenario: LOGS,
            engine: paths[1],
            kind: "outcome",
            message: inputs.parting.text.replace(/^T/, "t"),
            source: `${paths[1]}:${inputs.parting.lines[1]}`,
          },
        ]
      : [];
  const viewsPartFirst =
    (ticks.firstDiffers ?? Number.POSITIVE_INFINITY) < (inputs?.parting?.tick ?? 0) ||
    (parting !== undefined && parting.lines[1] < (inputs?.parting?.lines[1] ?? 0));
  return {
    findings: viewsPartFirst ? [...findings, ...ofInputs] : [...ofInputs, ...findings],
    warnings: warningsOf(reading, pairing, ignore),
    tally: sumOf([
      tallyOfRows(reading, pairing),
      inputs && tallyOfInputs(inputs, startsApart),
      inputs && !reading.counter && pairing.stoppedAt === undefined && tallyOfLostViews(reading, inputs),
      ...reading.plays.map((play) => play?.remarks.tally),
      ...ignore.map(
        (typed) => reading.rules.matched.has(typed) && partlyExcused(`${typed}, which --ignore leaves out`),
      ),
      options.game !== undefined && partlyExcused(`any game but number ${options.game}`),
    ]),
    logs: { inputs: inputs && { same: inputs.same, text: inputs.text }, ...ticks },
    rows: { read: readText(reading), pairs: reading.skipped + pairing.pairs, parting, fields },
    isPlay: reading.isPlay,
    agreed: reading.skipped + pairing.agreed,
    tolerated: pairing.tolerated,
  };
}
