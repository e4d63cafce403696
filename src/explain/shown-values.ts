import type { Json } from "../json/json.js";
import type { Suspect } from "../model/evidence.js";
import { clip } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import type { Site } from "../source/instrument.js";
import type { Suite } from "../suite/suite.js";
import { type CodePlace, originalPlace, shownPath } from "../trace/places.js";
import { Sources } from "../trace/sources.js";

const MAX_FRAMES = 6;

/** A traced value as JSON, or as its text where JSON has nothing like it. */
export function asJson(value: string | undefined): Json | undefined {
  if (value?.[0] === '"') return value.slice(1, -1).replaceAll("\\n", "\n");
  const isExact =
    value !== undefined && /^(true|false|null|-?\d{1,15}|-?\d+(\.\d+)?e[-+]?\d{1,2}|-?\d+\.\d+)$/.test(value);
  return isExact ? JSON.parse(value) : value && { $seen: clip(value, 200) };
}

/** Tells the places in one engine's sources as the user would type them. */
export class Places {
  readonly #suite: Suite;
  readonly #engine: LiveEngine;
  readonly #sources = new Sources();

  constructor(suite: Suite, engine: LiveEngine) {
    this.#suite = suite;
    this.#engine = engine;
  }

  file(path: string): string {
    return shownPath(this.#suite, this.#engine, path);
  }

  stack(sites: readonly Site[]): string[] {
    const places = sites
      .filter(({ id }) => id !== 0)
      .slice(0, MAX_FRAMES)
      .map((site) => originalPlace(site));
    return places.map(({ path, line }) => `${this.file(path)}:${line}`).filter((at, i, all) => at !== all[i - 1]);
  }

  async line(place: CodePlace): Promise<Omit<Suspect, "why">> {
    const { path, line } = originalPlace(place);
    await this.#sources.load([path]);
    const source = this.#sources.of(path)?.lines.get(line);
    return {
      file: this.file(path),
      line,
      function: source?.header?.defines,
      text: clip(source?.text.trim() ?? "", 160),
    };
  }

  /** The lines that have code around one, within its function. */
  async around(place: CodePlace, reach: number): Promise<[line: number, text: string][]> {
    const { path, line } = originalPlace(place);
    await this.#sources.load([path]);
    const lines = this.#sources.of(path)?.lines;
    const near = Array.from({ length: 2 * reach + 1 }, (_, i) => lines?.get(line - reach + i) ?? [])
      .flat()
      .filter(({ header }) => header === lines?.get(line)?.header);
    const indent = Math.min(...near.map(({ text }) => text.search(/\S/)));
    return near.map(({ number, text }) => [number, clip(text.slice(indent).replaceAll("\t", "  ").trimEnd(), 160)]);
  }
}
