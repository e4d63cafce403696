import { locateFailures } from "../check/locate-failures.js";
import { withCauses } from "../check/with-causes.js";
import { allowancesOf } from "../judge/allowances.js";
import { stepFields } from "../judge/failure-findings.js";
import { AT_FIRST_FINDING, judge } from "../judge/judge.js";
import { type Verdict, verdictOf } from "../judge/verdict.js";
import { OUTCOMES } from "../model/channel-rules.js";
import type { Finding } from "../model/finding.js";
import type { Checkpoint } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan } from "../model/step.js";
import { sumOf, unclaimed } from "../model/tally.js";
import { count } from "../model/words.js";
import { type Engine, type LiveEngine, tapped } from "../play/engine.js";
import { KnownReplies } from "../play/known-replies.js";
import { planOf } from "../play/plan.js";
import { flatMapSteps } from "../play/plan-edits.js";
import type { Suite } from "../suite/suite.js";
import type { LoggedScript } from "./script-of-log.js";

/** The scenario's plan with no look at the start unless the log has one, and with no outcome where the log lacks it. */
function planOfLog(scenario: Scenario, { hasStartViews, withoutResult }: LoggedScript): Plan {
  let commands = 0;
  return flatMapSteps(planOf(scenario), (step) => {
    if (step.kind === "request" && step.method === "command")
      return [withoutResult.has(commands++) ? { ...step, locked: undefined } : step];
    return !hasStartViews && "label" in step && step.label === "start" ? [] : [step];
  });
}

/** The same engine, with only some channels in each checkpoint. */
function narrowed<E extends Engine>(engine: E, keeps: (channel: string, checkpoint: Checkpoint) => boolean): E {
  return {
    ...engine,
    async *play(plan, options) {
      for await (const seen of engine.play(plan, options))
        yield seen.kind === "checkpoint"
          ? { ...seen, digests: new Map([...seen.digests].filter(([channel]) => keeps(channel, seen))) }
          : seen;
    },
  };
}

function withLiveGameNamed(scenario: Scenario, finding: Finding): Finding {
  const { at, after = 0 } = finding;
  if (finding.kind !== "view" || !at) return finding;
  const left =
    "the replay leaves the live game, which must have read something that is not in its log, or was another build";
  const when = at.move - after > 1 ? `in one of the ${at.move - after} steps up to tick ${at.tick}, ` : "";
  return { ...finding, ...(!when && stepFields(scenario, at)), message: `${finding.message}: ${when}${left}` };
}

/**
 * Replays all of a log's scenario, and compares the engine with the game that wrote the log. A log may hold only some of
 * the channels, unless it is to be `pinned`.
 */
export async function replayLog(
  suite: Suite,
  scenario: Scenario,
  logged: LoggedScript,
  { game, engine, pinned }: { game: Engine; engine: LiveEngine; pinned: boolean },
): Promise<Verdict> {
  const [inLog, unlogged] = [new Set([OUTCOMES]), new Set<string>()];
  // After the log's last views, it has only outcomes.
  const isViewed = (channel: string, { at }: Checkpoint): boolean =>
    channel === OUTCOMES || (logged.hasViews && at.move <= logged.viewedMoves);
  const expected = tapped(narrowed(game, isViewed), (seen) => {
    if (seen.kind === "checkpoint") for (const channel of seen.digests.keys()) inLog.add(channel);
    return undefined;
  });
  const actual = narrowed(engine, (channel, checkpoint) => {
    if (!isViewed(channel, checkpoint)) return false;
    if (!pinned && !inLog.has(channel)) unlogged.add(channel);
    return pinned || inLog.has(channel);
  });
  const engines = { expected, actual };
  const allowances = allowancesOf(suite, scenario.id, engines, []);
  const judgement = await judge(
    { scenario, engines, allowances, plan: () => planOfLog(scenario, logged) },
    { ...AT_FIRST_FINDING, knownReplies: new KnownReplies() },
  );
  const findings = withCauses(await locateFailures(judgement.comparison, judgement.findings));
  const { result, tally, ...verdict } = verdictOf(
    judgement,
    findings.map((finding) => withLiveGameNamed(scenario, finding)),
  );
  const [firstLine] = logged.withoutResult.values();
  return {
    ...verdict,
    result: { ...result, labels: undefined, channels: undefined, steps: undefined },
    tally: sumOf([
      tally,
      ...[...unlogged].map((channel) => unclaimed(`the channel "${channel}", where the log does not have it`)),
      firstLine !== undefined &&
        unclaimed(
          `the outcome of ${count(logged.withoutResult.size, "command")} with no "result" in the log, from line ${firstLine} on`,
        ),
    ]),
  };
}
