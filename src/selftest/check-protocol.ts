import type { Baseline } from "../check/laws/baseline.js";
import type { CheckId } from "../check/laws/requirements.js";
import type { ShortNumbers } from "../check/laws/short-numbers.js";
import type { Breach } from "../check/laws/try-law.js";
import { type EnginePool, transportOf } from "../engines/engine-pool.js";
import { stepFields } from "../judge/failure-findings.js";
import type { Failure } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { RequestStep } from "../model/step.js";
import { clip, listSome } from "../model/words.js";
import { planOf } from "../play/plan.js";
import type { Session } from "../play/session.js";
import { EngineClient } from "../rpc/engine-client.js";
import { breachOf, type Checklist } from "./checklist.js";
import { inPieces, WIRE_CHECKS, Wire, WireBreach } from "./wire-checks.js";

function requirementOf({ breaks, finding, fatal, answered, step }: Failure): CheckId {
  if (breaks) return breaks;
  if (answered && !step) return "unknown-method";
  if (finding === "reload") return "save-continue";
  return fatal ? "answer" : "views-fit";
}

export function breachesOf({ scenario, failures }: Baseline): [CheckId, Breach][] {
  return failures.map((failure) => [
    requirementOf(failure),
    {
      ...breachOf(failure),
      scenario: scenario.id,
      source: scenario.source(failure.at.command),
      ...(failure.finding === "reload" && stepFields(scenario, failure.at)),
    },
  ]);
}

/** What the plain plays show: their faults, and whether the views fit and move. */
export function checkBaselines(
  { suite }: Session,
  baselines: readonly Baseline[],
  numbers: ShortNumbers,
  list: Checklist,
): void {
  // A reload also fails where a checkpoint changes the game, so it is blamed only once that has been tried.
  for (const [id, breach] of baselines.flatMap(breachesOf)) if (id !== "save-continue") list.breach(id, breach);
  if (numbers.warning)
    list.warn(
      "exact-json",
      numbers.warning,
      "print doubles with 17 digits, or as the shortest text that reads back the same",
    );
  const whole = baselines.filter(({ failures }) => !failures.some(({ fatal }) => fatal));
  if (whole.length === 0) return;
  for (const id of ["framing", "flush", "result-shape", "exact-json"] as const) list.pass(id);
  if (whole.length === baselines.length) list.pass("answer");
  const channels = [...new Set(whole.flatMap(({ digests }) => [...digests.keys()]))];
  if (channels.some((channel) => suite.schema?.views?.has(channel))) list.pass("views-fit");
  else list.skip("views-fit", "idle", 'no schema.json describes its "views"');
  const still = channels.filter(
    (channel) => new Set(whole.flatMap(({ digests }) => [...(digests.get(channel) ?? [])])).size === 1,
  );
  if (still.length > 0)
    list.breach("views-change", {
      message: `${listSome(still)} never changed, so the other checks prove little of ${still.length > 1 ? "them" : "it"}`,
    });
  if (channels.length > 0) list.pass("views-change");
}

/** Runs each wire check on a process of its own, in which the scenario's game has been started. */
export async function checkWire(
  { playing }: Session,
  pool: EnginePool,
  scenario: Scenario,
  list: Checklist,
): Promise<void> {
  const [start] = planOf(scenario);
  for (const [id, check] of WIRE_CHECKS) {
    const client = await pool.lease({
      ...playing,
      fresh: true,
      open: id === "split-request" ? inPieces(transportOf(pool.spec)) : undefined,
    });
    if (!(client instanceof EngineClient)) return;
    client.used = true;
    try {
      const wire = new Wire(client, start as RequestStep);
      await wire.newGame();
      const result = await check(wire);
      if (result && "skip" in result) list.skip(id, "excused", result.skip);
      else if (result) list.warn(id, result.warn);
      else list.pass(id);
    } catch (error) {
      playing.signal.throwIfAborted();
      if (!(error instanceof WireBreach)) throw error;
      list.breach(id, { ...error.breach, log: await client.connection.lastWords() });
    } finally {
      // An engine that stays when stdin closes would cost every check 2 seconds.
      await client.connection.kill();
      await pool.release(client);
    }
  }
}

/** What the engine's processes have shown in passing. */
export function checkStdout({ strayLine }: EnginePool, list: Checklist): void {
  if (strayLine !== undefined)
    list.breach("clean-stdout", { message: `it printed ${JSON.stringify(clip(strayLine, 80))} to stdout` });
  list.pass("clean-stdout");
}
