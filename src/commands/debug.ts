import type { ChildProcess } from "node:child_process";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import splitWords from "string-argv";
import type { JsonObject } from "../json/json.js";
import { requestJson } from "../json/wide-integer.js";
import { failureFindings } from "../judge/failure-findings.js";
import type { EngineSpec } from "../model/engine-spec.js";
import type { Finding } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan } from "../model/step.js";
import { withOptions } from "../play/engine.js";
import { mainEngine, oneEngine } from "../play/engine-choice.js";
import { moveOfStep, type StepName } from "../play/find-step.js";
import { flatMapSteps, insertAt, type PlanEdit, probe } from "../play/plan-edits.js";
import { playAlone } from "../play/play-alone.js";
import { Session, type SessionOptions } from "../play/session.js";
import { planUpTo } from "../play/stretch.js";
import { selectOne } from "../suite/select.js";
import { connectsWhenAsked, onTerminal, type SocketVariables, startedElsewhere } from "../transport/on-terminal.js";
import { CAN_INTERRUPT } from "../transport/platform.js";
import { openStdio } from "../transport/stdio.js";
import type { OpenTransport } from "../transport/transport.js";

export interface DebugOptions extends SessionOptions, StepName {
  id: string;
  /** The debugger's command line, which the engine's is put after. */
  under?: string;
  /** Start no engine, and wait for one to connect. */
  wait?: boolean;
}

/** The person at the terminal. */
export interface Debugging {
  say(line: string): void;
  /** Settles when they press Enter. */
  goAhead(): Promise<void>;
}

/** The longest that a timer can wait: over three weeks. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
/** Debuggers that take commands on the terminal, and that stop their program at Ctrl-C. */
const INTERRUPTIBLE = /\b(gdb|lldb|dlv|i?pdb)\b/;
const INTERRUPT_MS = 500;

/** `python3 -m pdb` and `node --inspect-brk` stand in place of the engine's own `python3` or `node`. */
function commandUnder(under: string, command: readonly string[]): string[] {
  const launcher = splitWords(under);
  const family = (program = ""): string => basename(program).replace(/[\d.]*(\.exe)?$/, "");
  return [...launcher, ...command.slice(family(launcher[0]) === family(command[0]) ? 1 : 0)];
}

function stepOf(session: Session, options: DebugOptions): { scenario: Scenario; move: number; name: string } {
  if (options.tick === undefined && options.command === undefined)
    throw new HarnessError("Name the step to stop before: --tick N, or --command N.");
  const scenario = selectOne(session.suite, options.id);
  const name = options.tick === undefined ? `command ${options.command}` : `tick ${options.tick}`;
  return { scenario, move: moveOfStep(scenario, options), name };
}

/** The requests up to and including a step, as lines. An engine is started only where a reload needs its save. */
export function requestsUpTo(options: DebugOptions): Promise<string> {
  return Session.run(options, { lock: false }, async (session) => {
    const { scenario, move } = stepOf(session, options);
    const plan = (): Plan =>
      planUpTo(
        scenario,
        move,
        () => [],
        (steps) => insertAt(steps, move > 0 ? [move - 1] : [], () => []),
      );
    const saves: string[] = [];
    const reloads = [...plan()].filter(({ kind }) => kind === "restore").length;
    const showingSaves = flatMapSteps(plan(), (step) => [step.kind === "save" ? { ...step, shown: true } : step]);
    if (reloads > 0)
      await playAlone(await oneEngine(session), showingSaves, (seen) => seen.kind === "save" && saves.push(seen.data));
    if (saves.length < reloads)
      throw new HarnessError(
        `"${scenario.id}" reloads before that step, and the engine gave no save there. Run \`harness run\` to see why.`,
      );
    const requests = Array.from(plan(), (step): [string, JsonObject] => {
      if (step.kind === "request") return [step.method, step.params];
      if (step.kind === "restore") return ["load", { data: saves.shift() as string, name: "", options: {} }];
      return [step.kind === "look" ? "checkpoint" : step.kind, {}];
    });
    return [["initialize", { protocol: 1 }], ...requests]
      .map(([method, params], id) => `${requestJson({ jsonrpc: "2.0", id, method, params })}\n`)
      .join("");
  });
}

interface Launch {
  spec: EngineSpec;
  open: OpenTransport;
  /** Holds the play until the debugger is ready for the step. */
  stop(name: string): Promise<void>;
}

async function launchOf(session: Session, { under, wait }: DebugOptions, person: Debugging): Promise<Launch> {
  let [pid, child]: [number | undefined, ChildProcess | undefined] = [undefined, undefined];
  const stop = async (name: string): Promise<void> => {
    const attach = under === undefined && pid !== undefined ? ` Attach a debugger to process ${pid}, and set` : " Set";
    if (!child || !CAN_INTERRUPT || !INTERRUPTIBLE.test(under ?? "")) {
      person.say(`Stopped before ${name}.${attach} your breakpoints. Then press Enter.`);
      return person.goAhead();
    }
    person.say(`Stopped before ${name}. Set your breakpoints, and continue.`);
    child.kill("SIGINT");
    await sleep(INTERRUPT_MS);
  };
  if (wait || (mainEngine(session) === undefined && session.suite.config.engines.size === 0)) {
    const tell = (variables: SocketVariables): void =>
      [`Start the game with these two variables:`, ...Object.entries(variables).map((pair) => pair.join("="))].forEach(
        person.say,
      );
    return { spec: { name: "the game", command: [], cwd: ".", timeout: 0 }, open: startedElsewhere(tell), stop };
  }
  const { spec } = (await oneEngine(session)).pool;
  if (spec.socket || (await connectsWhenAsked(spec, session.playing.signal))) {
    const open = onTerminal((started) => {
      [child, pid] = [started, started.pid];
    });
    if (under !== undefined)
      person.say("Start or continue the program in the debugger. It is then played up to the step.");
    return {
      spec: { ...spec, command: under === undefined ? spec.command : commandUnder(under, spec.command) },
      open,
      stop,
    };
  }
  if (under !== undefined)
    throw new HarnessError(
      `${spec.name} does not connect to HARNESS_CONNECT, so its stdin is the wire and a debugger cannot have it. Leave --under out and attach by process id, or feed it the file that --requests FILE writes.`,
    );
  const open: OpenTransport = (own, listener) => {
    const transport = openStdio(own, { ...listener, log: (chunk) => person.say(chunk.toString().trimEnd()) });
    pid = transport.pid;
    return transport;
  };
  return { spec, open, stop };
}

/** Plays a scenario up to a step, waits for a debugger, and then plays that step. Gives what went wrong on the way. */
export function debug(options: DebugOptions, person: Debugging): Promise<Finding[]> {
  return Session.run(options, { lock: false }, async (session) => {
    const { scenario, move, name } = stepOf(session, options);
    const { spec, open, stop } = await launchOf(session, options, person);
    const patient = session.engineOf({ ...spec, build: undefined, timeout: NO_TIMEOUT_MS, exitGraceMs: NO_TIMEOUT_MS });
    // Requests go one at a time, so the play waits while an observation is being handled.
    const beforeStep: PlanEdit = (plan) => (move > 0 ? insertAt(plan, [move - 1], (at) => [probe(at)]) : plan);
    const played = await playAlone(
      withOptions(patient, { open, oneAtATime: true, mustExit: true }),
      planUpTo(scenario, move, (at) => [probe(at)], beforeStep),
      async (seen) => {
        if (seen.kind !== "checkpoint" || !seen.probe) return;
        if (seen.at.move < move) await stop(name);
        else
          person.say(
            `Played ${name}. The engine now exits${options.under === undefined ? "" : ", and you can leave the debugger"}.`,
          );
      },
    );
    return failureFindings(scenario, spec.name, played);
  });
}
