import { type Place, START, type Step } from "../model/step.js";
import { type Engine, edited, withOptions } from "./engine.js";
import { insertAt, type PlanEdit, spread } from "./plan-edits.js";

const STIRS = 12;
/** One pause is longer than the frame that a game's own loop may wait for. */
const LONG_PAUSE_MS = 120;

/**
 * The same engine, in a fresh process with another size of environment, a stirred heap and pauses. None of that may
 * change a game, but each moves addresses and clocks. `variant` counts from 1.
 */
export function withHarmlessChanges<E extends Engine>(engine: E, moves: number, variant: number): E {
  const padding = Array.from({ length: 7 * variant }, (_, i) => [`HARNESS_PADDING_${i}`, "x".repeat(53 * variant + i)]);
  const stirs = [0, ...spread(0, moves, STIRS)];
  const middle = stirs[Math.ceil(stirs.length / (1 + variant)) - 1];
  const stir = (at: Place): Step[] => [
    {
      kind: "noise",
      at,
      size: 3 + ((at.move * 7 + variant * 31) % 90),
      pauseMs: at.move === middle ? LONG_PAUSE_MS : 2 * variant ** 2,
    },
  ];
  const stirring: PlanEdit = function* (plan) {
    yield* stir(START);
    yield* insertAt(plan, stirs, stir);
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
