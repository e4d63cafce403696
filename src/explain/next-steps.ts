import type { Finding } from "../model/finding.js";
import type { Draft } from "../model/report.js";
import { commandLine } from "../play/command-line.js";
import { typedEngines } from "../play/engine-choice.js";
import type { Session } from "../play/session.js";
import { faultsAtSteps } from "./look-inside.js";

/** The findings, with each fault's next command leading further in: to its own `explain`, to the calls of its first suspect, or to a debugger. */
export function withNextSteps(session: Session, report: Draft): Finding[] {
  const { findings, against, engines } = report;
  const next = new Map<number | undefined, string>();
  for (const [position, fault] of faultsAtSteps(report).entries()) {
    const [lead] = fault.findings;
    const { scenario, engine, at, tick, command, suspects, value, source, lacked } = findings[lead ?? 0] as Finding;
    if (!at || !source) continue;
    const both =
      against === undefined ? [session.suite.config.reference ?? engine, engine] : [against, ...engines.slice(0, 1)];
    const step = [...(command === undefined ? [] : ["--command", String(command)]), "--tick", String(tick ?? at.tick)];
    const inside = (value ?? suspects?.[0]?.beside) && !value?.source ? suspects?.[0]?.function : undefined;
    const { scenarios = [], rule = [] } = session.options;
    const asBefore = [...[rule].flat().flatMap((id) => ["--rule", id]), "--fault", String(position + 1)];
    if (!suspects && !lacked)
      next.set(lead, commandLine(session, ["explain", ...[scenarios].flat()], typedEngines(session), asBefore));
    else if (value?.source) next.set(lead, commandLine(session, ["selftest"], [engine]));
    else if (inside)
      next.set(lead, commandLine(session, ["show", scenario], [...new Set(both)], [...step, "--in", inside]));
    else next.set(lead, commandLine(session, ["debug", scenario], [engine], step));
  }
  return findings.map((finding, index) => Object.assign({ ...finding }, next.has(index) && { repro: next.get(index) }));
}
