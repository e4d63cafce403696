import { setTimeout as sleep } from "node:timers/promises";
import type { EnginePool, ProcessOptions } from "../engines/engine-pool.js";
import { LazyView } from "../json/lazy-view.js";
import type { Note } from "../model/evidence.js";
import type { Picture } from "../model/finding.js";
import type { Failure, Observation, Outcome } from "../model/observation.js";
import type { Plan, Step } from "../model/step.js";
import { EngineClient } from "../rpc/engine-client.js";
import { EngineFault } from "../rpc/engine-fault.js";
import { collectGarbageIfHuge } from "../suite/collect-garbage.js";
import { observeOutcome, outcomeText, requestName, THREW } from "./outcomes.js";
import { Pipeline } from "./pipeline.js";
import { Viewer, type ViewOptions } from "./viewer.js";

export interface PlayOptions extends ProcessOptions, ViewOptions {
  /** Send nothing ahead, whatever the engine allows. */
  oneAtATime?: boolean;
  /** After an error, let the process exit by itself. Only then does it write its line counts. */
  mustExit?: boolean;
  /** Is waited for before each step is sent, and with no step before a process is let go. */
  beforeStep?: (step?: Step) => Promise<void> | undefined;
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
    fatal: !(step.kind === "request" && step.standsAlone && code !== undefined && request !== "initialize"),
    message,
    error: fault.message,
    answered: code !== undefined,
    declined,
    breaks,
  };
}

/** What a reply to anything but a look shows, or what a fault does. */
function observe(step: Step, reply: unknown): Observation[] {
  const { at } = step;
  if (reply instanceof EngineFault) {
    // Pictures and notes are for people, so an engine that will not give them has failed nothing.
    const mayDecline = step.kind === "screenshot" || step.kind === "noise" || (step.kind === "notes" && reply.declined);
    return mayDecline && reply.code !== undefined ? [] : [faultFailure(reply, step)];
  }
  if (step.kind === "noise") return [];
  if (step.kind === "notes") {
    const { notes, dropped } = (reply ?? {}) as { notes?: Note[]; dropped?: number };
    return notes ? [{ kind: "notes", at, notes, dropped }] : [];
  }
  if (step.kind === "save") return [{ kind: "save", at, data: (reply as { data: string }).data }];
  if (step.kind === "screenshot") {
    const { mediaType, data } = reply as Picture;
    return [{ ...step, picture: { mediaType, data } }];
  }
  const outcome = reply as Outcome;
  if (step.kind === "request") return observeOutcome(step, outcome);
  const message = `${requestName(step)} was ${outcomeText(outcome)}`;
  if (outcome.ok) return [];
  return [
    { kind: "failure", finding: "reload", at, fatal: true, message, refusals: { given: outcome.reason, wanted: null } },
  ];
}

/**
 * Plays a plan on one of an engine's processes. It ends early after a fatal failure, and a process that faulted is not
 * used again.
 */
export async function* play(pool: EnginePool, plan: Plan, options: PlayOptions): AsyncGenerator<Observation> {
  const viewer = new Viewer(options, pool.spec);
  const steps = plan[Symbol.iterator]();
  let next = steps.next();
  let saved = "";
  for (let restarted = false; !next.done; restarted = true) {
    const client = await pool.lease(restarted ? { ...options, fresh: true } : options);
    if (!(client instanceof EngineClient)) {
      yield { ...faultFailure(client.fault, next.value, "initialize"), log: client.log };
      return;
    }
    const pipeline = new Pipeline(client, (view) => client.valuesWanted || viewer.onArrival(view), options.oneAtATime);
    const onParse = (): void => {
      client.valuesWanted = true;
    };
    try {
      if (restarted) next = steps.next();
      for (;;) {
        for (; !next.done && next.value.kind !== "restart" && pipeline.hasRoomFor(next.value); next = steps.next()) {
          if (options.beforeStep) await options.beforeStep(next.value);
          pipeline.send(next.value, saved);
        }
        const sent = pipeline.takeOldest();
        if (!sent) break;
        const { step } = sent;
        let reply = await sent.reply;
        if (step.kind === "noise" && step.pauseMs) await sleep(step.pauseMs);
        options.signal.throwIfAborted();
        if (step.kind === "request" && step.locked && !(reply instanceof EngineFault))
          viewer.lockOutcome(step, reply as Outcome);
        if (step.kind === "look" && reply instanceof LazyView) {
          const { length } = reply;
          collectGarbageIfHuge(length);
          let known = viewer.knownDigests(reply);
          if (known instanceof Promise) {
            known = await known;
            if (!known) onParse();
          }
          const checkpoint = known && viewer.lookWithoutParsing(step, reply, known, onParse);
          reply = checkpoint ? [checkpoint] : viewer.look(step, reply);
          collectGarbageIfHuge(length);
        }
        for (const observation of Array.isArray(reply) ? (reply as Observation[]) : observe(step, reply)) {
          if (observation.kind === "failure") observation.step = step;
          if (observation.kind === "save") {
            saved = observation.data;
            // A save can be large, and one that is only for a reload is of use to nobody else.
            if (step.kind === "save" && !step.shown) continue;
          }
          if (observation.kind !== "failure" || !observation.fatal) {
            yield observation;
            continue;
          }
          const hasThrown = observation.refusals?.given === THREW;
          if (options.mustExit && (observation.answered || hasThrown)) {
            await options.beforeStep?.();
            await client.connection.close(pool.spec.exitGraceMs);
          }
          if (reply instanceof EngineFault || hasThrown) observation.log = await client.connection.lastWords();
          yield observation;
          return;
        }
      }
    } finally {
      await pipeline.abandon();
      await options.beforeStep?.();
      await pool.release(client);
    }
  }
}
