import type { EngineSpec } from "../model/engine-spec.js";
import { EnginePool } from "./engine-pool.js";

/** The builds and the processes that suites are played on. They may serve one run after another. */
export class EnginePools {
  readonly #pools = new Map<string, EnginePool>();

  /** Nothing is built or started until it is needed. An engine whose settings have changed is another engine. */
  of(spec: EngineSpec): EnginePool {
    const key = JSON.stringify(spec);
    const pool = this.#pools.get(key) ?? new EnginePool(spec);
    this.#pools.set(key, pool);
    return pool;
  }

  async kill(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.kill()));
  }
}
