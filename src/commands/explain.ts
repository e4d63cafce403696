import { type Counterpart, lookInside } from "../explain/inside/look-inside.js";
import type { Finding } from "../model/finding.js";
import type { Report } from "../model/report.js";
import type { Session } from "../play/session.js";
import { diffIn } from "./diff.js";
import { type CheckOptions, NEEDS_OF_RUN, runIn } from "./run.js";
import { withSession } from "./with-session.js";

/** The engine that a finding's own is held against, where there is one that can be trusted. */
function counterpartOf(session: Session, { against, engines }: Report, { engine, kind, tick }: Finding): Counterpart {
  const name = against === undefined ? session.suite.config.reference : against === engine ? engines[0] : against;
  if (name === undefined || name === engine)
    return { lacking: 'there is no second engine. Set "reference" in harness.json, or give two --engine.' };
  if (kind === "view" && tick === undefined && against === undefined)
    return { lacking: `${name} could not be held to the lock, as the warning says. Mend that first.` };
  return { engine: session.engine(name) };
}

/** Plays as `run` does, or as `diff` does with two engines. Then it looks inside the step where each fault begins. */
export function explain(options: CheckOptions): Promise<Report> {
  const isDiff = [options.engine ?? []].flat().length > 1 || options.every !== undefined;
  return withSession(options, isDiff ? { lock: false } : NEEDS_OF_RUN, async (session) => {
    const report = await (isDiff ? diffIn : runIn)(session, options);
    return lookInside(session, { ...report, explain: undefined }, async (root) => counterpartOf(session, report, root));
  });
}
