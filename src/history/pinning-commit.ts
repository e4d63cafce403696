import { Repository } from "../engines/repository.js";
import { HarnessError } from "../model/harness-error.js";
import type { Scenario } from "../model/scenario.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { lockFileOf, SINGLE_LOCK } from "../suite/lock.js";
import type { Suite } from "../suite/suite.js";

/** Whether an engine is the one that the lock is pinned from, so that only its own past can be held against it. */
export function isPinningEngine({ config: { reference, engines } }: Suite, name: string): boolean {
  return engines.has(name) && (reference === undefined ? engines.size === 1 : reference === name);
}

/** The engine as it was at the commit that last pinned a scenario, or why that cannot be had. */
export function pinningRevision(session: Session, name: string, { id }: Pick<Scenario, "id">): LiveEngine | string {
  const cannot = (why: string): string =>
    `${name} fails its own lock, and cannot be held against the commit that pinned it: ${why}`;
  const advice = "Commit the lock with the engine that it came from, or name a second --engine.";
  const repository = Repository.around(session.suite.folder.root);
  if (typeof repository === "string") return cannot(`${repository}. ${advice}`);
  const pinned = repository.lastChangeOf(lockFileOf({ single: session.suite.folder.has(SINGLE_LOCK) }, id));
  if (typeof pinned === "string") return cannot(`${pinned}. ${advice}`);
  // In a shallow clone, the oldest commit seems to have made every file.
  if (repository.shallowHint && repository.ask(["rev-parse", "--verify", "--quiet", `${pinned.commit}^`]) === undefined)
    return cannot(`it may be older than this clone.${repository.shallowHint}`);
  try {
    return session.engine(`${name}@${repository.ask(["rev-parse", "--short=10", pinned.commit])}`);
  } catch (error) {
    if (error instanceof HarnessError) return cannot(error.message);
    throw error;
  }
}
