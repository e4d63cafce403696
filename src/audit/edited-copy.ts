import { chmodSync, mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { type CopiedEngine, copySources } from "../engines/copy-sources.js";
import type { EngineSpec } from "../model/engine-spec.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { CannotStart } from "../rpc/engine-client.js";

/** A copy of an engine in which files are edited, one version after another. The user's own are never written. */
export class EditedCopy {
  readonly copied: CopiedEngine;
  readonly #session: Session;
  /** The sound text of each file that is edited now, by its original's path. */
  readonly #sound = new Map<string, string>();
  #builds = 0;

  constructor(session: Session, spec: EngineSpec, within: string) {
    this.#session = session;
    this.copied = copySources(spec, mkdtempSync(join(within, "copy-")));
  }

  #write(original: string, text: string): void {
    const path = join(this.copied.root.copy, relative(this.copied.root.original, original));
    chmodSync(path, statSync(path).mode | 0o200);
    writeFileSync(path, text);
  }

  /** Builds the copy with these texts, and all other files sound. Gives the build's output where it fails. */
  async build(texts: ReadonlyMap<string, string>): Promise<EngineSpec | { output: string }> {
    for (const [path, text] of this.#sound) if (!texts.has(path)) this.#write(path, text);
    this.#sound.clear();
    for (const [path, text] of texts) {
      this.#sound.set(path, readFileSync(path, "utf8"));
      this.#write(path, text);
    }
    const { spec } = this.copied;
    // Python would take its cache for an edit of the same length in the same second.
    const env = { ...spec.env, PYTHONDONTWRITEBYTECODE: "1", HARNESS_BUILD: String(++this.#builds) };
    // What a Python engine's build made has been copied. Run again, it might install the copy into the user's environment.
    const own = { ...spec, env, build: spec.coverage?.tool === "python" ? undefined : spec.build };
    try {
      await this.#session.engineOf(own, { judged: false }).pool.build(this.#session.playing.signal);
      return { ...own, build: undefined };
    } catch (error) {
      if (error instanceof CannotStart) return { output: error.output || error.message };
      throw error;
    }
  }

  /** The engine's processes end when `work` does. */
  async playing<T>(spec: EngineSpec, work: (engine: LiveEngine) => Promise<T>): Promise<T> {
    const engine = this.#session.engineOf(spec, { judged: false });
    try {
      return await work(engine);
    } finally {
      await engine.pool.kill();
    }
  }
}
