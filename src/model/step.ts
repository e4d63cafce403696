import type { JsonObject } from "../json/json.js";
import type { ExpectCommand, Refusal } from "./scenario.js";

/** How far a scenario has been played, once a step is done. */
export interface Place {
  /** The index of the scenario's command, or -1 for its start. */
  command: number;
  /** Single ticks run since the start. */
  tick: number;
  /** Engine commands, reloads and single ticks since the start: the axis that probes are placed on. */
  move: number;
}

/** What a request's outcome must be. `"any"` records it and asserts nothing; `"ignored"` does neither. */
export type Wanted = "accepted" | "any" | "ignored" | Refusal;

export interface RequestStep {
  kind: "request";
  at: Place;
  method: "newGame" | "load" | "command" | "tick";
  params: JsonObject;
  wanted: Wanted;
  /** A command's outcome then goes on the stream `$outcomes`, and a start opens that stream. */
  locked?: true;
  /** The play goes on though the engine answers it with an error, as for a function that is not ported yet. */
  standsAlone?: boolean;
}

export type LookStep = {
  kind: "look";
  at: Place;
} /** A `recent` probe shows only what a stream has given since the last look, so that many of them stay cheap. */ & (
  | { purpose: "checkpoint" | "probe"; label: string; recent?: true }
  | { purpose: "expect"; expect: ExpectCommand }
  | { purpose: "before-reload" | "after-reload" | "glance" }
);

export type Step =
  | RequestStep
  | LookStep
  /** A save is observed only where it is `shown`. */
  | { kind: "save"; at: Place; shown?: true }
  /** `restore` loads the latest `save`, and `restart` goes on in a new process. */
  | { kind: "restore" | "restart"; at: Place }
  | { kind: "screenshot"; at: Place; label: string }
  | { kind: "notes"; at: Place; on: boolean }
  /** A request that the engine must decline, after a pause. Reading it stirs the engine's heap, and nothing else. */
  | { kind: "noise"; at: Place; size: number; pauseMs?: number };

export const START: Place = { command: -1, tick: 0, move: 0 };

/** Steps are made as they are played, so a long scenario costs no memory. A plan can be played once. */
export type Plan = Iterable<Step>;
