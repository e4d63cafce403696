import type { EnginePool, Wish } from "../engines/engine-pool.js";
import type { Failure, Observation, Outcome } from "../model/observation.js";
import type { Picture } from "../model/report.js";
import type { Plan, Step } from "../model/step.js";
import { type CheckpointResult, EngineClient } from "../rpc/engine-client.js";
import { EngineFault } from "../rpc/engine-fault.js";
import { observeOutcome, outcomeText, requestName } from "./outcomes.js";
import { Pipeline } from "./pipeline.js";
import { Viewer, type Viewing } from "./viewer.js";

export interface Manner extends Wish {
  /** Send nothing ahead, whatever the engine allows. */
  oneAtATime?: boolean;
}

function faultFailure(fault: EngineFault, step: Step, request = requestName(step)): Failure {
  const { kind: finding, code, declined, breaks } = fault;
  const message = declined
    ? `the scenario needs ${request}, which the engine declined: it ${fault.message}`
    : `on ${request}, the engine ${fault.message}`;
  return {
    kind: "failure",
    finding,
    at: step.at,
    fatal: true,
    message,
    answered: code !== undefined,
    declined,
    breaks,
  };
}

/** What a reply shows. */
function observe(step: Step, reply: unknown, viewer: Viewer): Observation[] {
  const { at } = step;
  if (reply instanceof EngineFault) {
    // Pictures are for people, so an engine that will not give one has failed nothing.
    return step.kind === "screenshot" && reply.code !== undefined ? [] : [faultFailure(reply, step)];
  }
  if (step.kind === "look") return viewer.look(step, reply as CheckpointResult);
  if (step.kind === "save") return [{ kind: "save", at, data: (reply as { data: string }).data }];
  if (step.kind === "screenshot") {
    const { mediaType, data } = reply as Picture;
    return [{ ...step, picture: { mediaType, data } }];
  }
  const outcome = reply as Outcome;
  if (step.kind === "request") return observeOutcome(step, outcome);
  const message = `${requestName(step)} was ${outcomeText(outcome)}`;
  return outcome.ok ? [] : [{ kind: "failure", finding: "reload", at, fatal: true, message }];
}

/**
 * Plays a plan on one of an engine's processes. It ends early after a fatal failure, and a process that faulted is not
 * used again.
 */
export async function* play(
  pool: EnginePool,
  plan: Plan,
  viewing: Viewing,
  manner: Manner = {},
): AsyncGenerator<Observation> {
  const viewer = new Viewer(viewing, pool.spec);
  const steps = plan[Symbol.iterator]();
  let next = steps.next();
  let saved = "";
  for (let restarted = false; !next.done; restarted = true) {
    const client = await pool.lease(restarted ? { ...manner, fresh: true } : manner);
    if (!(client instanceof EngineClient)) {
      yield { ...faultFailure(client.fault, next.value, "initialize"), log: client.log };
      return;
    }
    const pipeline = new Pipeline(client, manner.oneAtATime);
    try {
      if (restarted) next = steps.next();
      for (;;) {
        for (; !next.done && next.value.kind !== "restart" && pipeline.hasRoomFor(next.value); next = steps.next()) {
          pipeline.send(next.value, saved);
        }
        const sent = pipeline.takeOldest();
        if (!sent) break;
        const reply = await sent.reply;
        pool.signal.throwIfAborted();
        for (const observation of observe(sent.step, reply, viewer)) {
          if (observation.kind === "failure") observation.step = sent.step;
          if (observation.kind === "save") saved = observation.data;
          if (observation.kind !== "failure" || !observation.fatal) {
            yield observation;
            continue;
          }
          if (reply instanceof EngineFault) observation.log = await client.connection.lastWords();
          yield observation;
          return;
        }
      }
    } finally {
      await pipeline.abandon();
      await pool.release(client);
    }
  }
}
