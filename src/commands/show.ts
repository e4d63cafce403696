import { locateFailures } from "../explain/locate-failures.js";
import { failureFindings } from "../judge/failure-findings.js";
import type { Finding } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Views } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan, Step } from "../model/step.js";
import { didYouMean, listSome } from "../model/words.js";
import { labelsOf, planOf } from "../play/plan.js";
import { playAlone } from "../play/play-alone.js";
import { Screenshots } from "../play/screenshots.js";
import { Session, type SessionOptions } from "../play/session.js";
import { readLock } from "../suite/lock.js";
import { selectOne } from "../suite/select.js";
import { ValuesReader, valuePaths } from "../suite/values-reader.js";

export interface ShowOptions extends SessionOptions {
  id: string;
  /** The default is `final`. */
  label?: string;
  save?: boolean;
  screenshots?: string;
}

export interface Shown {
  /** Nothing, where the play failed before the checkpoint. */
  views?: Views;
  save?: Buffer;
  findings: Finding[];
  warnings: string[];
}

function* upTo(plan: Plan, label: string, save: boolean): Generator<Step> {
  for (const step of plan) {
    yield step;
    if (step.kind !== "look" || step.purpose !== "checkpoint" || step.label !== label) continue;
    if (save) yield { kind: "save", at: step.at, shown: true };
    return;
  }
}

async function storedViews({ suite }: Session, { id, input }: Scenario, label: string): Promise<Views | undefined> {
  const entry = readLock(suite.folder, suite.config).entries.get(id);
  const index = entry?.rows.findIndex((row) => row.label === label) ?? -1;
  const row = entry?.rows[index];
  if (!row || (entry.input ?? input) !== input) return undefined;
  const values = new ValuesReader(valuePaths(suite, id));
  const views = await values.views(index, row);
  await values.close();
  return views.size === row.digests.size ? views : undefined;
}

/** The views at one checkpoint, from an engine; with none at hand, from the stored values. */
export function show(options: ShowOptions): Promise<Shown> {
  return Session.run(options, { lock: false }, async (session) => {
    const { label = "final", save = false } = options;
    const scenario = selectOne(session.suite, options.id);
    const labels = labelsOf(scenario);
    if (!labels.includes(label)) {
      const hint =
        labels.length > 0 ? `Its labels are ${listSome(labels, 30)}.` : "Its start is refused, so it has none.";
      throw new HarnessError(`"${scenario.id}" has no checkpoint "${label}".${didYouMean(label, labels)} ${hint}`);
    }
    const needsEngine = session.mainEngine !== undefined || save || options.screenshots !== undefined;
    const stored = needsEngine ? undefined : await storedViews(session, scenario, label);
    if (stored)
      return { views: stored, findings: [], warnings: ["No engine is named, so these are the lock's stored values."] };
    const shown: Shown = { findings: [], warnings: [] };
    const screenshots = options.screenshots === undefined ? undefined : new Screenshots(options.screenshots);
    const engine = await session.oneEngine();
    const played = await playAlone(
      screenshots?.of(engine, scenario.id) ?? engine,
      upTo(planOf(scenario), label, save),
      (seen) => {
        if (seen.kind === "checkpoint" && seen.label === label) shown.views = seen.values().raw;
        if (seen.kind === "save") shown.save = Buffer.from(seen.data, "base64");
      },
    );
    const findings = await locateFailures(
      { scenario, engines: { actual: engine } },
      failureFindings(scenario, engine.name, played),
    );
    return { ...shown, findings, warnings: screenshots?.warnings ?? [] };
  });
}
