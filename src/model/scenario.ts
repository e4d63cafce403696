import type { Json, JsonObject } from "../json/json.js";
import type { Tolerance } from "./channel-rules.js";

/** That a request must be refused, and with exactly which reason if one is given. */
export interface Refusal {
  reason?: string;
}

export interface Fixture {
  /** As the scenario writes it. */
  path: string;
  name: string;
  base64(): string;
}

export interface Start {
  fixture?: Fixture;
  options: JsonObject;
  refusal?: Refusal;
}

export interface EngineCommand {
  kind: "engine";
  op: string;
  args: JsonObject;
  refusal?: Refusal;
}

export interface TickCommand {
  kind: "tick";
  dt: number;
  times: number;
  input?: Json;
  checkpointEvery?: number;
  refusal?: Refusal;
}

export interface ExpectCommand {
  kind: "expect";
  path: string;
  equals?: Json;
  tolerance?: Pick<Tolerance, "relative" | "absolute">;
  /** Says how a value breaks the op's `schema`, if it does. */
  violation?: (value: Json) => string | undefined;
}

export type Command =
  EngineCommand | TickCommand | ExpectCommand | { kind: "checkpoint"; label: string } | { kind: "reload" };

/** What the planner needs: a scenario less its name and its file. */
export interface Script {
  start: Start;
  commands: Command[];
  checkpointEvery?: number | "command";
  /** Its commands' outcomes go on a stream, and are asserted only where a command must be refused. */
  outcomes?: "locked";
  /** The features that an engine must have to play it. */
  requires?: string[];
  /** In a suite of functions: each command is a call that stands by itself, with a checkpoint of its own. */
  isOfCalls?: boolean;
}

export interface Scenario extends Script {
  id: string;
  rules: string[];
  requires: string[];
  /** False where the scenario is judged by its `expect` ops and refusals alone. */
  locked: boolean;
  /** The digest of everything that decides the scenario's rows, other than the engine. */
  input: string;
  /** `file:line` of a command, or of the start when there is no such command. */
  source(command: number): string;
}

export const MAX_CHECKPOINTS = 1_000_000;

/** A scenario that the harness made up, and that no file holds. */
export function unfiled(id: string, { start, commands, checkpointEvery, outcomes }: Script): Scenario {
  return {
    id,
    start,
    commands,
    checkpointEvery,
    outcomes,
    rules: [],
    requires: [],
    locked: true,
    input: "",
    source: () => id,
  };
}
