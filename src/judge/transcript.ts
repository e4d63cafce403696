import { excerpts } from "../compare/difference-list.js";
import { canonicalJson } from "../json/canonical-json.js";
import type { Json } from "../json/json.js";
import type { Turn } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { clip } from "../model/words.js";
import { checkpointsIn, planOf } from "../play/plan.js";

const TURNS_BEFORE = 100;
const TURNS_AFTER = 100;
const MAX_TURN_LENGTH = 8000;

/** What the scenario asked for before each of its checkpoints, by label. */
function typedBefore(scenario: Scenario, labels: ReadonlySet<string>): Map<string, string> {
  const typed = new Map<string, string>();
  let next = 0;
  for (const { label, at } of checkpointsIn(planOf(scenario))) {
    const lines = scenario.commands.slice(next, labels.has(label) ? at.command + 1 : 0).flatMap((command) => {
      if (command.kind !== "engine") return [];
      const [only, ...more] = Object.values(command.args);
      return typeof only === "string" && more.length === 0 ? only : `${command.op} ${canonicalJson(command.args)}`;
    });
    if (lines.length > 0) typed.set(label, clip(lines.join("\n"), 400));
    next = at.command + 1;
  }
  return typed;
}

export function withTyped(scenario: Scenario, turns: readonly Turn[]): Turn[] {
  const typed = typedBefore(scenario, new Set(turns.map(({ label }) => label)));
  return turns.map((turn) => ({ ...turn, typed: typed.get(turn.label) }));
}

/** The raw text of a scenario's text channels, for the turns around their first difference. */
export class Transcript {
  readonly #channels = new Map<string, { turns: Turn[]; differs: boolean }>();

  add(label: string, channel: string, expected: Json | undefined, actual: Json | undefined, differs: boolean): void {
    if (typeof actual !== "string") return;
    const record = this.#channels.get(channel) ?? { turns: [], differs: false };
    this.#channels.set(channel, record);
    record.differs ||= differs;
    if (!record.differs && record.turns.length >= TURNS_BEFORE) record.turns.shift();
    if (record.turns.length >= TURNS_BEFORE + TURNS_AFTER) return;
    const isStored = typeof expected === "string";
    const [wanted, given] = excerpts(differs && isStored ? expected : "", actual, MAX_TURN_LENGTH);
    const agreeing = isStored ? excerpts(expected, "", MAX_TURN_LENGTH)[0] : undefined;
    record.turns.push({
      label,
      channel,
      differs: differs || undefined,
      expected: differs && isStored ? wanted : agreeing,
      actual: given,
    });
  }

  /** Only of the channels that differ. */
  get turns(): Turn[] | undefined {
    const turns = [...this.#channels.values()].flatMap(({ turns, differs }) => (differs ? turns : []));
    return turns.length > 0 ? turns : undefined;
  }
}
