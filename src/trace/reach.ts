import { mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Plan, START } from "../model/step.js";
import type { LiveEngine } from "../play/engine.js";
import { playAlone } from "../play/play-alone.js";
import type { Session } from "../play/session.js";
import type { Site } from "../source/instrument.js";
import { Events, shownValue } from "./events.js";
import { marksIn, PAUSE_MS, type Segment } from "./recorder.js";
import type { TracedEngine } from "./traced-engine.js";
import { truthOf } from "./value-table.js";

/** Tells which sites and branches each play reaches, from one process that goes on living. */
export class ReachMeter {
  readonly sites: readonly Site[];
  /** The numbers and strings that the engine's conditions were seen to compare with. */
  readonly compared = new Set<number | string>();
  readonly #engine: LiveEngine;
  readonly #folder: string;
  /** How far each process's file has been read. */
  readonly #read = new Map<string, number>();
  readonly #inConditions: Set<string>;
  #mark = 0;

  constructor(session: Session, { engine, sites }: TracedEngine, within: string) {
    this.sites = sites;
    this.#folder = mkdtempSync(join(within, "reach-"));
    this.#inConditions = new Set(sites.flatMap(({ kind, reads }) => (kind === "test" ? reads : [])));
    const { spec } = engine.pool;
    const env = { ...spec.env, HARNESS_TRACE: this.#folder, HARNESS_ONCE: "1" };
    this.#engine = session.engineOf({ ...spec, build: undefined, env, jobs: 1 }, { judged: false });
  }

  async #control(bytes: number): Promise<void> {
    writeFileSync(join(this.#folder, "control"), `${++this.#mark} ${bytes}`);
    await sleep(PAUSE_MS);
  }

  #learn({ site, value }: Events): void {
    const isConstant = site.function === undefined && site.sets.some((name) => this.#inConditions.has(name));
    const text = site.kind === "test" ? site.name : isConstant ? shownValue(value) : "";
    for (const [, number, quoted] of text.matchAll(/(?<![\w.])(0x[\dA-Fa-f]+|-?\d+(?:\.\d+)?)\b|["']([^"']*)["']/g))
      this.compared.add(quoted ?? Number(number));
  }

  /** What was written between a mark and the next, by each process that has come that far. */
  #segmentsOf(mark: number): Segment[] {
    return readdirSync(this.#folder).flatMap((name) => {
      const path = join(this.#folder, name);
      const marks = name.endsWith(".trace") ? [...marksIn(path, this.#read.get(path))] : [];
      if (marks.length > 0) this.#read.set(path, (marks.at(-1) as [number, number])[1]);
      const index = marks.findIndex(([one]) => one === mark);
      const [start, end] = [marks[index]?.[1], marks[index + 1]?.[1]];
      return start === undefined || end === undefined ? [] : { path, start, end };
    });
  }

  /** Twice a site's id, and one more for a condition that held. */
  async of(plan: () => Plan): Promise<Set<number>> {
    await this.#control(1e9);
    const mark = this.#mark;
    await playAlone(this.#engine, plan());
    await this.#control(0);
    // A runtime writes what it has when it next runs.
    await playAlone(this.#engine, [{ kind: "look", purpose: "glance", at: START }]);
    let segments = this.#segmentsOf(mark);
    // A look at a library runs none of its code.
    if (segments.length === 0) {
      await playAlone(this.#engine, plan());
      segments = this.#segmentsOf(mark);
    }
    const reached = new Set<number>();
    for (const segment of segments) {
      for (const events = new Events(segment, this.sites); events.next(); ) {
        reached.add(2 * events.site.id + Number(events.site.kind === "test" && truthOf(events) === "true"));
        if (events.kind === "value") this.#learn(events);
      }
    }
    return reached;
  }
}
