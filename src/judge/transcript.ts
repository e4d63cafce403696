import type { Json } from "../json/json.js";
import type { Turn } from "../model/report.js";
import { clip } from "../model/words.js";

const TURNS_BEFORE = 100;
const TURNS_AFTER = 100;
const MAX_TURN_LENGTH = 8000;

/** A slice would keep the whole of a long text alive. */
const kept = (text: string): string =>
  text.length > MAX_TURN_LENGTH ? structuredClone(clip(text, MAX_TURN_LENGTH)) : text;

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
    const wanted = typeof expected === "string" ? kept(expected) : undefined;
    record.turns.push({ label, channel, expected: wanted, actual: kept(actual) });
  }

  /** Only of the channels that differ. */
  get turns(): Turn[] | undefined {
    const turns = [...this.#channels.values()].flatMap(({ turns, differs }) => (differs ? turns : []));
    return turns.length > 0 ? turns : undefined;
  }
}
