import { NO_ALLOWANCES } from "../compare/compare-view.js";
import { HarnessError } from "../model/harness-error.js";
import type { Views } from "../model/observation.js";
import type { Finding } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan, Step } from "../model/step.js";
import { didYouMean, listSome } from "../model/words.js";
import { labelsOf, planOf } from "../play/plan.js";
import { readLock } from "../suite/lock.js";
import { ValuesReader } from "../suite/values-reader.js";
import { valuePaths } from "./judge/lock-entry.js";
import { Scorecard } from "./judge/scorecard.js";
import { Screenshots } from "./judge/screenshots.js";
import { liveSide, tapped } from "./judge/sides.js";
import { selectOne } from "./select.js";
import { Session, type SessionOptions } from "./session.js";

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
    if (save) yield { kind: "save", at: step.at };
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
    const side = tapped(liveSide(await session.oneEngine(), session.viewing), (seen) => {
      if (seen.kind === "checkpoint" && seen.label === label) shown.views = seen.raw;
      if (seen.kind === "save" && shown.views) shown.save = Buffer.from(seen.data, "base64");
      return undefined;
    });
    const parties = { actual: screenshots?.of(side, scenario.id) ?? side };
    const { findings } = await Scorecard.of({
      scenario,
      parties,
      allowances: NO_ALLOWANCES,
      plan: () => upTo(planOf(scenario), label, save),
    });
    return { ...shown, findings, warnings: screenshots?.warnings ?? [] };
  });
}
