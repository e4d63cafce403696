import type { Digests } from "../model/observation.js";
import type { LazyCheckpoint } from "../rpc/engine-client.js";

/** In `diff`, one engine is never further ahead of the other than this many replies. */
const MAX_LEARNED = 2048;

/** The digests of a reply's views, or the promise of another thread to work them out. */
export type KnownDigests = Digests | Promise<Digests | undefined>;

/** Replies that need no parsing, by the digest of their bytes. */
export class KnownReplies {
  readonly #digests: Map<string, KnownDigests>;
  readonly #learns: boolean;

  /** With no `pinned` replies it learns those that it is shown, so that two engines' equal bytes are parsed once. */
  constructor(pinned?: Map<string, Digests>) {
    this.#digests = pinned ?? new Map();
    this.#learns = !pinned;
  }

  get(view: LazyCheckpoint): KnownDigests | undefined {
    return this.#digests.get(view.digest ?? "");
  }

  learn({ digest }: LazyCheckpoint, digests: KnownDigests): void {
    if (!this.#learns || digest === undefined) return;
    if (this.#digests.size >= MAX_LEARNED) this.#digests.clear();
    this.#digests.set(digest, digests);
  }
}
