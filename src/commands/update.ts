import { compareVersions, validate as isVersion } from "compare-versions";
import { sameRow } from "../compare/compare-checkpoints.js";
import { type Planned, planChange } from "../history/changes.js";
import { commit } from "../history/commit.js";
import { Gate, type GateOptions } from "../history/gate.js";
import { type Pin, playTwice } from "../history/pin.js";
import { Spool } from "../history/spool.js";
import { storedIn, summarise } from "../history/summarise.js";
import { adding, draftReport, unmatchedRules } from "../judge/draft-report.js";
import { HarnessError } from "../model/harness-error.js";
import type { LockSummary } from "../model/lock-summary.js";
import type { DraftOf, Report } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { listSome } from "../model/words.js";
import { type Engine, type LiveEngine, missingFeatures } from "../play/engine.js";
import { oneEngine } from "../play/engine-choice.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session, SessionOptions } from "../play/session.js";
import { checkPresenceLeavesSomething } from "../suite/check-rules.js";
import { conflictingEntries, type LockEntry, lockFileOf, orphanIds, refuseConflicts } from "../suite/lock.js";
import { select } from "../suite/select.js";
import { withSession } from "./with-session.js";

export interface UpdateOptions extends SessionOptions, GateOptions {
  keepVersion?: boolean;
}

const refusal = (why: string): HarnessError => new HarnessError(`The update is refused: ${why}`);

async function assertCanPin(engine: LiveEngine, scenarios: readonly Scenario[]): Promise<void> {
  const { pool } = engine;
  if (pool.spec.channels)
    throw refusal(
      `"${pool.spec.name}" is limited to some channels, and a lock needs them all. Pin from another engine.`,
    );
  for (const scenario of scenarios) {
    const lacking = await missingFeatures(scenario, [engine]);
    if (lacking)
      throw refusal(
        `"${scenario.id}" would be skipped, as ${lacking}. Pin from another engine, or name the other scenarios.`,
      );
  }
}

function isRaised(old: string | undefined, current: string): boolean {
  if (old === undefined) return true;
  return isVersion(old) && isVersion(current) ? compareVersions(current, old) > 0 : current !== old;
}

/** The versions under which rows were pinned that a pin would move. A file in conflict is held to what both branches had. */
function movedVersions({ suite, lock }: Session, { pin, change }: Planned): (string | undefined)[] {
  const { id } = pin.scenario;
  if (!lock.conflicted.includes(lockFileOf(lock, id)))
    return change.change === "moved" ? [lock.entries.get(id)?.version] : [];
  const rows = new Map(pin.rows.map((row) => [row.label, row]));
  const moves = (entry: LockEntry): boolean =>
    entry.rows.some((old) => !sameRow(old, rows.get(old.label) ?? { label: "", digests: new Map() }));
  return (
    conflictingEntries(suite.folder, id)
      ?.filter(moves)
      .map(({ version }) => version) ?? [suite.config.version]
  );
}

function versionRefusal(session: Session, planned: readonly Planned[]): string | undefined {
  const { version, isUnversioned } = session.suite.config;
  const held = planned.flatMap((one) => {
    const { id } = one.pin.scenario;
    const unraised =
      version === undefined || isUnversioned(id)
        ? []
        : movedVersions(session, one).filter((old) => !isRaised(old, version));
    return unraised.length > 0 ? { id, pinnedAt: unraised[0] } : [];
  });
  if (!held[0]) return undefined;
  return `pinned rows of ${listSome(held.map(({ id }) => id))} would move, and the version is not raised above ${held[0].pinnedAt}. Raise "version" in harness.json, or pass --keep-version.`;
}

export function assertMayPin(): void {
  if (["", "0", "false"].includes(process.env.CI ?? "")) return;
  throw refusal(
    "CI is set, and a lock that CI rewrites checks nothing. Update on your own machine, and commit the result.",
  );
}

function gateRefusal({ lock }: Session, gate: Gate, summary: LockSummary): string | undefined {
  const unreadable = gate.isSet
    ? lock.conflicted.map((name) => `${name} is in conflict, so what it had cannot be compared`)
    : [];
  const objections = [...unreadable, ...gate.objections(summary)];
  return objections.length > 0 ? `${listSome(objections, 5).replaceAll(", /", "; /")}.` : undefined;
}

/** Writes pins into the lock, unless a guard objects. This is the lock's only writer. `whole` is for all the suite's pins. */
export async function writePins(
  session: Session,
  spool: Spool,
  { pins, whole, engine }: { pins: readonly Pin[]; whole: boolean; engine: Engine },
  options: UpdateOptions,
): Promise<Pick<DraftOf<"update">, "unmatched" | "changes" | "summary" | "refused">> {
  const [{ suite, lock }, gate] = [session, new Gate(options)];
  const locked = pins.filter(({ scenario }) => scenario.locked);
  const planned = (await inParallel(locked, 4, (pin) => planChange(session, pin, engine.name))).flatMap(
    (plan) => plan ?? [],
  );
  const orphans = whole ? orphanIds(suite.scenarios, lock) : undefined;
  if (orphans)
    checkPresenceLeavesSomething(
      suite,
      locked.flatMap(({ rows }) => rows),
    );
  // The other scenarios' entries are in that file too, and would be lost.
  if (lock.single && !whole) refuseConflicts(suite.folder, lock);
  suite.folder.problems.throwIfAny();
  const pairs = [
    ...locked.map(({ scenario: { id }, rows, valuesPath }) => ({
      scenario: id,
      was: storedIn(suite, lock, id),
      now: { rows, paths: [valuesPath] },
    })),
    ...(orphans ?? []).map((id) => ({ scenario: id, was: storedIn(suite, lock, id) })),
  ];
  const summary = await summarise(pairs, gate);
  const refused =
    gateRefusal(session, gate, summary) ?? (options.keepVersion ? undefined : versionRefusal(session, planned));
  session.playing.signal.throwIfAborted();
  if (refused === undefined) commit(session, spool, locked, planned, orphans, engine);
  return {
    unmatched: orphans && unmatchedRules(session),
    changes: [
      ...planned.map(({ change }) => change),
      ...(orphans ?? []).map((scenario) => ({ scenario, change: "removed" as const })),
    ],
    summary,
    refused,
  };
}

/** Pins the lock from an engine. */
export async function update(options: UpdateOptions): Promise<Report> {
  assertMayPin();
  // A mistake in --only or --rename is told before anything is played.
  new Gate(options);
  if (options.shard) throw refusal("--shard would pin only part of the suite. Name scenarios to pin some of them.");
  return withSession(options, { lock: true, pinsAnew: true }, async (session) => {
    const { suite } = session;
    const scenarios = select(suite, options);
    return Spool.hold(suite.folder, async (spool) => {
      const engine = await oneEngine(session);
      await assertCanPin(engine, scenarios);
      const { pins, scenarios: results, refused, ...told } = await playTwice(session, engine, scenarios, spool);
      const report = { ...adding(draftReport(session, "update", [engine.name]), told), scenarios: results, refused };
      return pins
        ? { ...report, ...(await writePins(session, spool, { pins, whole: !report.suite.selection, engine }, options)) }
        : report;
    });
  });
}
