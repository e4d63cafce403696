import type { Digests } from "../model/observation.js";
import type { LazyCheckpoint } from "../rpc/engine-client.js";
import type { StoredReplies } from "../suite/reply-digests.js";

/** In `diff`, one engine is never further ahead of the other than this many replies. */
const MAX_LEARNED = 2048;

/** An engine none of whose first replies is known writes other bytes, and hashing them would only slow it down. */
const MAX_FIRST_MISSES = 32;

/** The digests of a reply's views, or the promise of another thread to work them out. */
export type KnownDigests = Digests | Promise<Digests | undefined>;

/** Replies that need no parsing, by the digest of their bytes. */
export class KnownReplies {
  readonly #learned = new Map<string, KnownDigests>();
  readonly #stored: StoredReplies | undefined;
  #hasHit = false;
  #misses = 0;

  /** With no `stored` replies it learns those that it is shown, so that two engines' equal bytes are parsed once. */
  constructor(stored?: StoredReplies) {
    this.#stored = stored;
  }

  get isOfUse(): boolean {
    return this.#hasHit || this.#misses < MAX_FIRST_MISSES;
  }

  get(view: LazyCheckpoint): KnownDigests | undefined {
    const digest = this.isOfUse ? view.digest : undefined;
    const known = digest === undefined ? undefined : (this.#stored ?? this.#learned).get(digest);
    if (known) this.#hasHit = true;
    else this.#misses++;
    return known;
  }

  learn({ digest }: LazyCheckpoint, digests: KnownDigests): void {
    if (this.#stored || digest === undefined) return;
    if (this.#learned.size >= MAX_LEARNED) this.#learned.clear();
    this.#learned.set(digest, digests);
  }
}
