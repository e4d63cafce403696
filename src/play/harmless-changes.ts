import { type Place, START, type Step } from "../model/step.js";
import { type Engine, edited, withOptions } from "./engine.js";
import { insertAt, type PlanEdit, spread } from "./plan-edits.js";

const STIRS = 12;

/**
 * The same engine, in a fresh process with another size of environment, a stirred heap and pauses. None of that may
 * change a game, but each moves addresses and clocks. `variant` counts from 1.
 */
export function withHarmlessChanges<E extends Engine>(engine: E, moves: number, variant: number): E {
  const padding = Array.from({ length: 7 * variant }, (_, i) => [`HARNESS_PADDING_${i}`, "x".repeat(53 * variant + i)]);
  const stir = (at: Place): Step[] => [
    { kind: "noise", at, size: 3 + ((at.move * 7 + variant * 31) % 90), pauseMs: 2 },
  ];
  const stirring: PlanEdit = function* (plan) {
    yield* stir(START);
    yield* insertAt(plan, [0, ...spread(0, moves, STIRS)], stir);
  };
  return withOptions(edited(engine, stirring), { env: Object.fromEntries(padding) });
}

/** The same engine, with its ticks cut where `withHarmlessChanges` cuts them, so that the cuts are no difference. */
export function cutAlike<E extends Engine>(engine: E, moves: number): E {
  return withOptions(
    edited(engine, (plan) => insertAt(plan, spread(0, moves, STIRS), () => [])),
    { fresh: true },
  );
}
