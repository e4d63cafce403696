import type { JsonObject } from "../json/json.js";
import type { Command, Script, Start, TickCommand } from "../model/scenario.js";
import { type Place, type Plan, type RequestStep, START, type Step } from "../model/step.js";

function startStep({ fixture, options, refusal }: Start, at: Place, locked: true | undefined): RequestStep {
  return {
    kind: "request",
    locked,
    at,
    method: fixture ? "load" : "newGame",
    wanted: refusal ?? "accepted",
    // A getter, so that listing a scenario's labels reads no fixture.
    get params(): JsonObject {
      return fixture ? { data: fixture.base64(), name: fixture.name, options } : { options };
    },
  };
}

function tickStep({ dt, input, refusal }: TickCommand, times: number, at: Place): RequestStep {
  const params: JsonObject = input === undefined ? { dt, times } : { dt, times, input };
  return { kind: "request", at, method: "tick", params, wanted: refusal ?? "accepted" };
}

const checkpoint = (label: string, at: Place): Step => ({ kind: "look", purpose: "checkpoint", label, at });

const untilNext = (done: number, every: number | undefined): number =>
  every ? every - (done % every) : Number.POSITIVE_INFINITY;

/** The steps of a scenario. Ticks go in batches that end only where a checkpoint is due. */
export function* planOf({ start, commands, checkpointEvery, outcomes, isOfCalls }: Script): Generator<Step> {
  let at = START;
  const locked = outcomes === "locked" || undefined;
  yield startStep(start, at, locked);
  if (start.refusal) return;
  yield checkpoint("start", at);
  const labelBySteps = commands.some(
    (command) => command.kind === "tick" && !(Number.isInteger(command.dt) && command.dt > 0),
  );
  const everyTicks = typeof checkpointEvery === "number" ? checkpointEvery : undefined;
  let elapsed = 0;
  let turns = 0;
  // A turn's checkpoint waits for the `expect` ops behind it, so that they see what the turn put on a stream.
  let turnEnd: Step | undefined;
  for (const [index, command] of commands.entries()) {
    if (turnEnd && command.kind !== "expect") {
      yield turnEnd;
      turnEnd = undefined;
    }
    const before = { ...at, command: index };
    const after = { command: index, tick: at.tick, move: at.move + 1 };
    at = command.kind === "checkpoint" || command.kind === "expect" ? before : after;
    if (command.kind === "checkpoint") yield checkpoint(command.label, at);
    else if (command.kind === "expect") yield { kind: "look", purpose: "expect", expect: command, at };
    else if (command.kind === "reload") {
      yield { kind: "look", purpose: "before-reload", at: before };
      yield { kind: "save", at: before };
      yield { kind: "restore", at };
      yield { kind: "look", purpose: "after-reload", at };
    } else if (command.kind === "engine") {
      const { op, args, refusal } = command;
      yield {
        kind: "request",
        at,
        method: "command",
        params: { op, args },
        wanted: refusal ?? (locked ? "ignored" : "accepted"),
        locked,
        standsAlone: isOfCalls,
      };
      if (checkpointEvery === "command") turnEnd = checkpoint(`#${++turns}`, at);
    } else if (command.refusal) yield tickStep(command, command.times, at);
    else {
      at = before;
      for (let done = 0; done < command.times; ) {
        const due = Math.min(untilNext(done, command.checkpointEvery), untilNext(at.tick, everyTicks));
        const times = Math.min(due, command.times - done);
        done += times;
        elapsed += times * command.dt;
        at = { command: index, tick: at.tick + times, move: at.move + times };
        yield tickStep(command, times, at);
        if (times === due) yield checkpoint(labelBySteps ? `s+${at.tick}` : `t+${elapsed}`, at);
      }
    }
  }
  if (turnEnd) yield turnEnd;
  yield checkpoint("final", at);
}

/** The checkpoints that a plan records. */
export function* checkpointsIn(plan: Plan): Generator<{ label: string; at: Place }> {
  for (const step of plan) if (step.kind === "look" && step.purpose === "checkpoint") yield step;
}

/** How many steps a scenario has after its start. */
export function movesOf({ start, commands }: Script): number {
  const moves = (command: Command): number => {
    if (command.kind === "tick" && !command.refusal) return command.times;
    return Number(command.kind !== "checkpoint" && command.kind !== "expect");
  };
  return start.refusal ? 0 : commands.reduce((sum, command) => sum + moves(command), 0);
}

const labelsByScript = new WeakMap<Script, string[]>();

export function labelsOf(script: Script): string[] {
  const labels = labelsByScript.get(script) ?? Array.from(checkpointsIn(planOf(script)), ({ label }) => label);
  labelsByScript.set(script, labels);
  return labels;
}
