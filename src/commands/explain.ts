import { Fixer } from "../audit/fix.js";
import { canBeTraced } from "../check/laws/laws.js";
import { Repository } from "../engines/repository.js";
import { fieldsOf } from "../explain/clues.js";
import { type Expectation, insideOrLack } from "../explain/inspector.js";
import { lookInside } from "../explain/look-inside.js";
import { withNextSteps } from "../explain/next-steps.js";
import { explainTwoPlays } from "../explain/two-plays.js";
import { isPinningEngine, pinningRevision } from "../history/pinning-commit.js";
import type { Finding } from "../model/finding.js";
import type { Draft, Report } from "../model/report.js";
import { commandLine } from "../play/command-line.js";
import type { LiveEngine } from "../play/engine.js";
import { typedEngines } from "../play/engine-choice.js";
import { movesOf } from "../play/plan.js";
import type { Session } from "../play/session.js";
import { select } from "../suite/select.js";
import { Tracer } from "../trace/tracer.js";
import { diffIn } from "./diff.js";
import { type CheckOptions, NEEDS_OF_RUN, runIn } from "./run.js";
import { selftestIn } from "./selftest.js";
import { withSession } from "./with-session.js";

/** An engine that is held against its own past is suspected first in the lines that have changed since. */
function withChanges({ suite }: Session, engine: LiveEngine, faulty: LiveEngine): Expectation {
  const [before, now] = [engine, faulty].map(({ pool }) => pool.spec.revision);
  const hasChanged = before && Repository.neededFor("explain", suite.folder.root).changesSince(before.commit, now);
  return { engine: { found: engine }, changed: hasChanged && (({ file, number }) => hasChanged(file.path, number)) };
}

/** The engine that a finding's own is held against, where there is one that can be trusted. */
function expectationOf(
  session: Session,
  { against, engines }: Draft,
  { engine, scenario, kind, tick }: Finding,
): Expectation {
  const name = against === undefined ? session.suite.config.reference : against === engine ? engines[0] : against;
  const isOwnLock = against === undefined && isPinningEngine(session.suite, engine);
  const other = isOwnLock
    ? pinningRevision(session, engine, { id: scenario })
    : name !== undefined && session.engine(name);
  if (typeof other === "string") return { engine: { lack: "there is no second engine, as the warning says." } };
  if (!other)
    return { engine: { lack: 'there is no second engine. Set "reference" in harness.json, or give two --engine.' } };
  const expectation = withChanges(session, other, session.engine(engine));
  if (kind !== "view" || tick !== undefined || against !== undefined) return expectation;
  return {
    changed: expectation.changed,
    engine: { lack: `${other.name} could not be held to the lock, as the warning says. Mend that first.` },
  };
}

const FIX_SECONDS = 120;

export interface ExplainOptions extends CheckOptions {
  /** Run the self-test, and look inside the laws that fail. */
  selftest?: boolean;
  /** Try one-line edits on the suspects, for up to `time` seconds. */
  fix?: boolean;
  /** The first fault to look inside, from 1. */
  fault?: number;
  time?: number;
}

async function explainLaws(session: Session, tracer: Tracer, options: ExplainOptions): Promise<Draft> {
  const { report, broken } = await selftestIn(session, { ...options, time: undefined });
  const findings: Finding[] = [];
  for (const finding of report.findings) {
    const law = broken.find(
      ({ id, engine }) => id === finding.check && engine.name === finding.engine && canBeTraced(id),
    );
    if (!law || finding.known) {
      findings.push(finding);
      continue;
    }
    const plays = { ...law, law: law.id, move: finding.at?.move ?? movesOf(law.scenario), fields: fieldsOf(finding) };
    const inside = await insideOrLack(() => explainTwoPlays(session.suite, tracer, law.engine, plays));
    findings.push(
      Object.assign({ ...finding }, inside, { repro: commandLine(session, ["selftest"], [finding.engine]) }),
    );
  }
  return { ...report, findings, explained: true };
}

/** With one engine named and no lock to hold it to, the reference is the expectation, as in `diff`. */
function isAgainstReference(session: Session): boolean {
  const [[engine, second], { reference }] = [typedEngines(session), session.suite.config];
  if (second !== undefined || session.options.every !== undefined) return true;
  const isPinned = select(session.suite, session.options).every(
    ({ id, locked }) => !locked || session.lock.entries.has(id),
  );
  return !isPinned && engine !== undefined && reference !== undefined && engine !== reference;
}

/** Plays as `run` does, or as `diff` does with two engines. Then it looks inside the step where each fault begins. */
export function explain(options: ExplainOptions): Promise<Report> {
  const needsNoLock = [options.engine ?? []].flat().length > 1 || options.every !== undefined || options.selftest;
  return withSession(options, needsNoLock ? { lock: false } : NEEDS_OF_RUN, (session) =>
    Tracer.with(session, async (tracer) => {
      if (options.selftest) return explainLaws(session, tracer, options);
      const report = await (isAgainstReference(session)
        ? diffIn(session, options)
        : runIn(session, options, pinningRevision));
      const explained = await lookInside(
        session,
        tracer,
        report,
        (root) => expectationOf(session, report, root),
        (options.fault ?? 1) - 1,
      );
      const fixer = new Fixer(
        session,
        explained,
        tracer.folder,
        performance.now() + (options.time ?? FIX_SECONDS) * 1000,
      );
      const findings = options.fix
        ? await fixer.withFixes((root) => expectationOf(session, report, root).engine.found)
        : explained.findings;
      return {
        ...explained,
        explain: undefined,
        explained: true,
        findings: withNextSteps(session, { ...explained, findings }),
      };
    }),
  );
}
