import { groupFaults } from "../check/faults.js";
import type { FirstPlace } from "../model/evidence.js";
import type { Finding } from "../model/finding.js";
import type { Draft, Fault } from "../model/report.js";
import type { Session } from "../play/session.js";
import type { Tracer } from "../trace/tracer.js";
import { Counting } from "./counted-steps.js";
import { type Expectation, Inspector, type Tools } from "./inspector.js";

const MAX_FAULTS = 3;

export const faultsAtSteps = (report: Draft): Fault[] =>
  groupFaults(report).filter(({ findings: [lead = 0] }) => report.findings[lead]?.at);

/** The report, with its findings grouped by their origins, and what is inside the step at which each of its first faults begins. */
export async function lookInside<R extends Draft>(
  session: Session,
  tracer: Tracer,
  given: R,
  expectationOf: (root: Finding) => Expectation,
  skipped: number,
): Promise<R> {
  const tools: Tools = { tracer, counting: new Counting(session), values: new Map(), saves: new Map() };
  const inspectorOf = (report: Draft, { engine, findings: [lead = 0] }: Fault): Inspector =>
    new Inspector(session, report, tools, session.engine(engine), expectationOf(report.findings[lead] as Finding));

  const [alike, origins] = [faultsAtSteps(given), new Map<Finding, FirstPlace>()];
  for (const fault of alike.slice(0, MAX_FAULTS))
    for (const [root, origin] of await inspectorOf(given, fault).origins(fault)) origins.set(root, origin);
  const withOrigin = (one: Finding): Finding =>
    origins.has(one) ? Object.assign({ ...one }, { origin: origins.get(one) }) : one;
  const report = { ...given, findings: given.findings.map(withOrigin) };

  const [faults, findings] = [faultsAtSteps(report).slice(skipped, skipped + MAX_FAULTS), [...report.findings]];
  for (const [done, fault] of faults.entries()) {
    session.progress({ kind: "step", doing: "looking inside the step", done, total: faults.length, alsoInPipe: true });
    const lead = fault.findings[0] as number;
    const inside = await inspectorOf(report, fault).inside(fault);
    // Advice on saves and notes is of the engines, so it is given once.
    const lacked = inside.lacked?.filter(
      ({ evidence }) => done === 0 || (evidence !== "hidden" && evidence !== "note"),
    );
    findings[lead] = Object.assign({ ...(findings[lead] as Finding) }, inside, {
      lacked: lacked?.length ? lacked : undefined,
    });
  }
  return { ...report, findings };
}
