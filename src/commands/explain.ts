import { Repository } from "../engines/repository.js";
import { type Counterpart, lookInside } from "../explain/look-inside.js";
import { isPinningEngine, pinningRevision } from "../history/pinning-commit.js";
import type { Finding } from "../model/finding.js";
import type { Draft, Report } from "../model/report.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { diffIn } from "./diff.js";
import { type CheckOptions, NEEDS_OF_RUN, runIn } from "./run.js";
import { withSession } from "./with-session.js";

/** An engine that is held against its own past is suspected first in the lines that have changed since. */
function withChanges({ suite }: Session, engine: LiveEngine, faulty: LiveEngine): Counterpart {
  const [before, now] = [engine, faulty].map(({ pool }) => pool.spec.revision);
  const hasChanged = before && Repository.neededFor("explain", suite.folder.root).changesSince(before.commit, now);
  return { engine, changed: hasChanged && (({ file, number }) => hasChanged(file.path, number)) };
}

/** The engine that a finding's own is held against, where there is one that can be trusted. */
function counterpartOf(
  session: Session,
  { against, engines }: Draft,
  { engine, scenario, kind, tick }: Finding,
): Counterpart {
  const name = against === undefined ? session.suite.config.reference : against === engine ? engines[0] : against;
  const isOwnLock = against === undefined && isPinningEngine(session.suite, engine);
  const other = isOwnLock
    ? pinningRevision(session, engine, { id: scenario })
    : name !== undefined && session.engine(name);
  if (typeof other === "string") return { lacking: "there is no second engine, as the warning says." };
  if (!other) return { lacking: 'there is no second engine. Set "reference" in harness.json, or give two --engine.' };
  const counterpart = withChanges(session, other, session.engine(engine));
  if (kind !== "view" || tick !== undefined || against !== undefined) return counterpart;
  return {
    changed: counterpart.changed,
    lacking: `${other.name} could not be held to the lock, as the warning says. Mend that first.`,
  };
}

/** Plays as `run` does, or as `diff` does with two engines. Then it looks inside the step where each fault begins. */
export function explain(options: CheckOptions): Promise<Report> {
  const isDiff = [options.engine ?? []].flat().length > 1 || options.every !== undefined;
  return withSession(options, isDiff ? { lock: false } : NEEDS_OF_RUN, async (session) => {
    const report = await (isDiff ? diffIn(session, options) : runIn(session, options, pinningRevision));
    return lookInside(session, { ...report, explain: undefined }, async (root) => counterpartOf(session, report, root));
  });
}
