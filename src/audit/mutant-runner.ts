import { readFileSync } from "node:fs";
import type { EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import { indexBy } from "../model/index-by.js";
import { clip } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { applied } from "../source/edits.js";
import { withInsertions } from "../source/insertions.js";
import { languageOf } from "../source/languages.js";
import { isFileNamed, placesInBuildLog } from "../trace/build-log.js";
import { EditedCopy } from "./edited-copy.js";
import type { PossibleMutant } from "./mutant-sites.js";

const MAX_SHARED_BUILDS = 6;

/** A file's text with each mutant beside the sound expression, for `$HARNESS_MUTANT` to choose. */
function withChoices(
  path: string,
  mutants: readonly PossibleMutant[],
  ids: ReadonlyMap<PossibleMutant, number>,
): string {
  const [text, choosing] = [readFileSync(path, "utf8"), languageOf(path)?.choosing];
  const insertions = mutants.flatMap((mutant, depth) => {
    const [start = 0, end = 0] = mutant.expression ?? [];
    const changed = applied(text.slice(start, end), { ...mutant, start: mutant.start - start });
    return choosing ? { start, end, depth, wrapping: choosing.between(ids.get(mutant) ?? 0, changed) } : [];
  });
  return choosing?.finish(withInsertions(text, insertions), path) ?? text;
}

/** Runs mutants: from one build that holds many where the language allows, and otherwise each from its own. */
export class MutantRunner {
  readonly #session: Session;
  readonly #spec: EngineSpec;
  readonly #folder: string;
  readonly #idle: EditedCopy[] = [];
  #shared: { copy: EditedCopy; spec: EngineSpec; ids: Map<PossibleMutant, number> } | undefined;
  /** Seconds a request. A mutant that takes much longer than the engine is taken to hang. */
  timeout: number;

  constructor(session: Session, spec: EngineSpec, folder: string) {
    this.#session = session;
    this.#spec = spec;
    this.#folder = folder;
    this.timeout = spec.timeout;
  }

  async withCopy<T>(work: (copy: EditedCopy) => Promise<T>): Promise<T> {
    const copy = this.#idle.pop() ?? new EditedCopy(this.#session, this.#spec, this.#folder);
    try {
      return await work(copy);
    } finally {
      this.#idle.push(copy);
    }
  }

  /** Plays a copy with these texts. Nothing, where it does not build. */
  withTexts<T>(texts: ReadonlyMap<string, string>, work: (engine: LiveEngine) => Promise<T>): Promise<T | undefined> {
    return this.withCopy(async (copy) => {
      const built = await copy.build(texts);
      if (!("output" in built)) return copy.playing({ ...built, timeout: this.timeout }, work);
      if (texts.size > 0) return undefined;
      throw new HarnessError(
        `A copy of ${this.#spec.name} does not build, with no edit at all:\n${clip(built.output.slice(-1000), 1000)}`,
      );
    });
  }

  /** Builds once for as many as it can. `isSound` holds that build, with no mutant chosen, to the suite. */
  async share(mutants: readonly PossibleMutant[], isSound: (engine: LiveEngine) => Promise<boolean>): Promise<void> {
    let left = mutants.filter(
      (one) => one.expression && (one.function || !one.path.endsWith(".rs")) && languageOf(one.path)?.choosing,
    );
    if (this.#spec.build === undefined || left.length < 3) return;
    const copy = this.#idle.pop() ?? new EditedCopy(this.#session, this.#spec, this.#folder);
    for (let builds = 0; builds < MAX_SHARED_BUILDS && left.length > 0; builds++) {
      const ids = new Map(left.map((mutant, i) => [mutant, i + 1]));
      const byFile = indexBy(left, ({ path }) => [path]);
      const built = await copy.build(new Map(Array.from(byFile, ([path, own]) => [path, withChoices(path, own, ids)])));
      if (!("output" in built)) {
        if (await copy.playing(built, isSound)) this.#shared = { copy, spec: built, ids };
        break;
      }
      const refused = placesInBuildLog(built.output);
      const before = left.length;
      left = left.filter(
        ({ path, line }) => !refused.some((place) => place.line === line && isFileNamed(path, place.path)),
      );
      if (left.length === before) break;
    }
    if (!this.#shared) this.#idle.push(copy);
  }

  isShared(mutant: PossibleMutant): boolean {
    return this.#shared?.ids.has(mutant) ?? false;
  }

  /** Nothing, where the mutant does not build. */
  play<T>(mutant: PossibleMutant, work: (engine: LiveEngine) => Promise<T>): Promise<T | undefined> {
    const id = this.#shared?.ids.get(mutant);
    if (!this.#shared || id === undefined)
      return this.withTexts(new Map([[mutant.path, applied(readFileSync(mutant.path, "utf8"), mutant)]]), work);
    const { copy, spec } = this.#shared;
    return copy.playing({ ...spec, timeout: this.timeout, env: { ...spec.env, HARNESS_MUTANT: String(id) } }, work);
  }

  /** Whether the engine runs the copy's own version of a file. One that starts from a bundle which no build renews does not. */
  async reaches(path: string): Promise<boolean> {
    const broken = new Map([[path, `)( ${readFileSync(path, "utf8")}`]]);
    const answers = async (engine: LiveEngine): Promise<boolean> => {
      await engine.describe().catch(() => undefined);
      return engine.pool.answered;
    };
    return (await this.withTexts(broken, answers)) !== true;
  }
}
