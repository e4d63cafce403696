import { canonicalJson } from "../json/canonical-json.js";
import { equalJson, type Json } from "../json/json.js";
import { digestOfText } from "../json/node-digest.js";
import { requestJson } from "../json/wide-integer.js";
import type { Outcome } from "../model/observation.js";
import { clip } from "../model/words.js";
import { outcomeText } from "../play/outcomes.js";
import { Lookahead } from "./lookahead.js";
import type { Played, Request } from "./play-log.js";

export interface InputComparison {
  same: boolean;
  text: string;
  /** How many requests were the same, a run of ticks counting as one. */
  agreed: number;
  /** The first request, or failing that the first outcome, that differs. */
  parting?: { of: "start" | "input" | "outcome"; text: string; tick: number; lines: [number, number] };
  /** Commands of which only one log has the outcome. */
  withoutOutcome: number;
  /** How far both games were played alike. */
  lastTick: number;
}

const shown = (value: Json): string => requestJson(JSON.parse(canonicalJson(value)));

function inputText(input: Request): string {
  if (input.kind === "command") return `${input.op} ${shown(input.args)}`;
  if (input.kind === "tick")
    return `a tick of ${input.dt}${input.input === undefined ? "" : ` with ${shown(input.input)}`}`;
  return `${input.save ? `a load of the save ${digestOfText(input.save.data)}` : "newGame"} ${shown(input.options)}`;
}

function isSameInput(a: Request, b: Request): boolean {
  if (a.kind === "tick" && b.kind === "tick") return Object.is(a.dt, b.dt) && equalJson(a.input, b.input);
  return a.kind === b.kind && inputText(a) === inputText(b);
}

const resultText = (outcome: Outcome): string =>
  outcomeText(outcome) +
  (outcome.value === undefined ? "" : ` with the value ${clip(canonicalJson(outcome.value), 60)}`);

const isSameOutcome = (a: Outcome, b: Outcome): boolean =>
  a.ok === b.ok && (a.ok || b.ok || a.reason === b.reason) && equalJson(a.value, b.value);

async function* requestsOf(game: AsyncGenerator<Played[]>): AsyncGenerator<{ line: number; what: Request }[]> {
  for await (const batch of game)
    yield batch.filter((played): played is Played & { what: Request } => played.what.kind !== "views");
}

/** Whether two games were asked the same and answered alike, as far as both go. Runs of ticks may be cut differently. */
export async function compareInputs(
  games: [AsyncGenerator<Played[]>, AsyncGenerator<Played[]>],
  paths: [string, string],
  fromTick: number,
): Promise<InputComparison> {
  const [first, second] = [new Lookahead(requestsOf(games[0])), new Lookahead(requestsOf(games[1]))];
  const result: Omit<InputComparison, "same" | "text"> = { agreed: 0, withoutOutcome: 0, lastTick: fromTick };
  // How many ticks of each side's current run have been paired.
  let [tick, doneA, doneB] = [fromTick, 0, 0];
  try {
    for (;;) {
      if (first.needsFilling || second.needsFilling) await Promise.all([first.fill(), second.fill()]);
      const [a, b] = [first.at(0), second.at(0)];
      if (!a || !b) {
        const text = `The inputs are the same${a || b ? `, up to tick ${tick}, where ${paths[a ? 1 : 0]} ends` : ""}`;
        return { ...result, same: true, text };
      }
      const parting = (of: "start" | "input" | "outcome", lead: string, told: (side: Request) => string) => {
        const sides = [a, b].map(({ line, what }, i) => `${paths[i]}:${line} has ${clip(told(what), 150)}`);
        return { of, tick, lines: [a.line, b.line] as [number, number], text: `${lead}: ${sides.join(", and ")}` };
      };
      if (!isSameInput(a.what, b.what)) {
        const isStart = a.what.kind === "start";
        const found = parting(
          isStart ? "start" : "input",
          `The inputs differ ${isStart ? "at the start" : `after tick ${tick}`}`,
          inputText,
        );
        return { ...result, same: false, text: found.text, parting: result.parting ?? found };
      }
      // A step that was accepted is logged with no result.
      const [theirs, ours] = [a, b].map(
        ({ what }) => what.outcome ?? (what.kind === "command" ? undefined : { ok: true as const }),
      );
      if (!a.what.error !== !b.what.error)
        result.parting ??= parting(
          "outcome",
          `The outcome of ${clip(inputText(a.what), 80)} differs after tick ${tick}`,
          ({ error }) => (error ? `the error ${error}` : "no error"),
        );
      else if (!theirs !== !ours) result.withoutOutcome++;
      else if (theirs && ours && !isSameOutcome(theirs, ours))
        result.parting ??= parting(
          "outcome",
          `The outcome of ${clip(inputText(a.what), 80)} differs after tick ${tick}`,
          (side) => resultText(side.outcome ?? { ok: true }),
        );
      else result.agreed++;
      const [leftA, leftB] = [
        a.what.kind === "tick" ? a.what.times - doneA : 0,
        b.what.kind === "tick" ? b.what.times - doneB : 0,
      ];
      const times = Math.min(leftA, leftB);
      if (theirs?.ok !== false) tick += times;
      result.lastTick = tick;
      [doneA, doneB] = [leftA > times ? doneA + times : 0, leftB > times ? doneB + times : 0];
      if (doneA === 0) first.take();
      if (doneB === 0) second.take();
    }
  } finally {
    await Promise.all([first.close(), second.close()]);
  }
}
