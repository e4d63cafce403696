import { compareChannel, differingChannels } from "../compare/compare-checkpoints.js";
import type { Allowances, ViewComparison } from "../compare/compare-view.js";
import type { Json } from "../json/json.js";
import { bySampleTime, type Sample } from "../judge/log-samples.js";
import { ruleOf } from "../model/channel-rules.js";
import type { DriftPoint } from "../model/evidence.js";
import type { Finding, ViewPair } from "../model/finding.js";
import type { Checkpoint } from "../model/observation.js";
import type { LookStep } from "../model/step.js";
import { count } from "../model/words.js";
import { lookAtLogged } from "../play/log-as-engine.js";
import { Viewer, type Viewing } from "../play/viewer.js";
import type { LogFile } from "../suite/log-file.js";
import { driftPoint, rootPathOf } from "./drift.js";
import { withCauses } from "./with-causes.js";

/** After the first difference, this many more samples are followed. */
const SAMPLES_AFTER = 100;
const SAMPLES_BEFORE = 20;
/** The id that logs go by, for a tolerance's `scenarios` and in a report. */
export const LOGS = "logs";

export interface SampledLog {
  log: LogFile;
  samples: AsyncGenerator<Sample>;
}

interface Pair {
  sample: Sample;
  expected: Checkpoint;
  actual: Checkpoint;
}

export interface LogComparison {
  findings: Finding[];
  /** Of the samples that both logs have, up to the first that differs. */
  compared: number;
  agreed: number;
  tolerated: number;
  lastAgreed?: number;
  firstDiffers?: number;
  notVerified: string[];
}

/** Walks two logs side by side, and gives the moments that both have. A stream's items between those are joined. */
class Aligner {
  /** For each log, how many of its samples the other lacks. */
  readonly unpaired = [0, 0];
  /** Streams that could not be compared at the first pair, since the logs begin apart. */
  readonly cutStreams = new Set<string>();
  readonly #sides: [SampledLog, SampledLog];
  readonly #viewing: Viewing;

  constructor(sides: [SampledLog, SampledLog], viewing: Viewing) {
    this.#sides = sides;
    this.#viewing = viewing;
  }

  async *pairs(startTogether: boolean): AsyncGenerator<Pair> {
    const viewers = this.#sides.map(() => new Viewer({ viewing: this.#viewing }, {}));
    const next = async (side: number): Promise<Sample | undefined> => (await this.#sides[side]?.samples.next())?.value;
    let [a, b] = [await next(0), await next(1)];
    let isAligned = startTogether || (a !== undefined && b !== undefined && bySampleTime(a, b) === 0);
    const look = (side: number, { views, tick, line }: Sample, isPaired: boolean): Checkpoint => {
      const streams = isAligned
        ? []
        : Object.keys(views).filter((channel) => ruleOf(this.#viewing.rules, channel).stream);
      for (const channel of streams) this.cutStreams.add(channel);
      const kept =
        streams.length > 0
          ? Object.fromEntries(Object.entries(views).filter(([channel]) => !streams.includes(channel)))
          : views;
      const at = { command: -1, tick, move: 0 };
      const step: LookStep = isPaired
        ? { kind: "look", purpose: "checkpoint", label: `tick ${tick}`, at }
        : { kind: "look", purpose: "glance", at };
      const [seen] = lookAtLogged(viewers[side] as Viewer, step, kept);
      if (seen?.kind === "failure") throw this.#sides[side]?.log.problem(line, `${seen.message}.`);
      return seen as Checkpoint;
    };
    while (a || b) {
      const order = a && b ? bySampleTime(a, b) : a ? -1 : 1;
      if (order === 0 && a && b) {
        yield { sample: b, expected: look(0, a, true), actual: look(1, b, true) };
        isAligned = true;
      } else {
        const side = Number(order > 0);
        (this.unpaired[side] as number)++;
        if (a && b) look(side, order > 0 ? b : a, false);
      }
      if (order <= 0) a = await next(0);
      if (order >= 0) b = await next(1);
    }
  }
}

async function differencesOf(
  { expected, actual }: Pair,
  allowances: Allowances,
): Promise<[string, ViewComparison & ViewPair][]> {
  const found: [string, ViewComparison & ViewPair][] = [];
  for (const channel of differingChannels(expected, actual))
    found.push([channel, (await compareChannel(channel, expected, actual, allowances)) as ViewComparison & ViewPair]);
  return found;
}

function findingsOf(
  pair: Pair,
  differing: [string, ViewComparison & ViewPair][],
  before: Pair | undefined,
  { path }: LogFile,
): Finding[] {
  const { tick, line } = pair.sample;
  const since = before ? `after tick ${before.sample.tick}, which agrees` : "the first that both logs have";
  const findings = differing.map(([channel, { unexcused, expected, actual }]): Finding => {
    const viewOf = (checkpoint: Checkpoint): Json | undefined => checkpoint.values().views.get(channel);
    const oneStepEarlier =
      before?.sample.tick === tick - 1
        ? { expected: viewOf(before.expected), actual: viewOf(before.actual) }
        : undefined;
    return {
      scenario: LOGS,
      engine: path,
      kind: "view",
      message: `${channel} differs at tick ${tick}, ${since}`,
      label: pair.actual.label,
      channel,
      rank: "primary",
      source: `${path}:${line}`,
      ...unexcused.report([channel]),
      // A bare checksum says nothing of why it differs.
      mismatch:
        typeof expected === "object" && typeof actual === "object"
          ? { differences: unexcused.kept, expected, actual, before: oneStepEarlier, bytes: 0 }
          : undefined,
    };
  });
  return withCauses(findings).map((finding) => ({ ...finding, mismatch: undefined }) as Finding);
}

/** Finds where two logs part. It holds only a few samples at a time. `startTogether` is for logs of the same start. */
export async function compareLogs(
  sides: [SampledLog, SampledLog],
  viewing: Viewing,
  startTogether: boolean,
  signal: AbortSignal,
): Promise<LogComparison> {
  const aligner = new Aligner(sides, viewing);
  const allowances: Allowances = {
    knownPaths: [],
    tolerances: (channel) => ruleOf(viewing.rules, channel).tolerance.filter(({ appliesTo }) => appliesTo(LOGS)),
  };
  const result: LogComparison = { findings: [], compared: 0, agreed: 0, tolerated: 0, notVerified: [] };
  const points: DriftPoint[] = [];
  let [before, path]: [Pair[], string | undefined] = [[], undefined];
  const pointOf = ({ expected, actual }: Pair, differing: number): DriftPoint =>
    driftPoint(path ?? "", expected.values().views, actual, differing);
  for await (const pair of aligner.pairs(startTogether)) {
    signal.throwIfAborted();
    if (pair.expected.digests.size + pair.actual.digests.size === 0) continue;
    const compared = await differencesOf(pair, allowances);
    const differing = compared.filter(([, { unexcused }]) => unexcused.total > 0);
    if (result.firstDiffers === undefined) {
      result.compared++;
      result.tolerated += compared.reduce((sum, [, { tolerated }]) => sum + tolerated, 0);
      if (differing.length === 0) {
        [result.agreed, result.lastAgreed] = [result.compared, pair.sample.tick];
        before = [...before.slice(1 - SAMPLES_BEFORE), pair];
        continue;
      }
      [result.firstDiffers, result.findings] = [
        pair.sample.tick,
        findingsOf(pair, differing, before.at(-1), sides[1].log),
      ];
      path = rootPathOf(result.findings.find(({ channel }) => channel !== "events") ?? (result.findings[0] as Finding));
      points.push(...before.map((earlier) => pointOf(earlier, 0)));
    }
    if (
      points.push(
        pointOf(
          pair,
          differing.reduce((sum, [, { unexcused }]) => sum + unexcused.total, 0),
        ),
      ) >
      SAMPLES_BEFORE + SAMPLES_AFTER
    )
      break;
  }
  await Promise.all(sides.map(({ samples }) => samples.return(undefined)));
  const drift = path === undefined ? undefined : { path, points, of: points.length };
  return {
    ...result,
    findings: result.findings.map((finding) => ({ ...finding, drift }) as Finding),
    notVerified: [
      ...sides.flatMap(({ log }, side) =>
        aligner.unpaired[side] && !drift
          ? `${count(aligner.unpaired[side], "sample")} of ${log.path} that the other log lacks`
          : [],
      ),
      ...[...aligner.cutStreams].map(
        (channel) => `the stream "${channel}" up to the first tick in common, since the logs begin apart`,
      ),
      ...(drift ? [`all after tick ${result.firstDiffers}`] : []),
    ],
  };
}
