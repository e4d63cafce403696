import { excuse } from "../compare/known.js";
import { allowancesOf, knownEntries } from "../judge/allowances.js";
import { judge } from "../judge/judge.js";
import type { Verdict } from "../judge/verdict.js";
import { HarnessError } from "../model/harness-error.js";
import type { KnownEntry, KnownUse } from "../model/report.js";
import { MAX_CHECKPOINTS, type Scenario } from "../model/scenario.js";
import { didYouMean } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { movesOf } from "../play/plan.js";
import { spread } from "../play/plan-edits.js";
import type { Session } from "../play/session.js";
import type { Suite } from "../suite/suite.js";
import type { CheckedEngines } from "./check-scenario.js";

/** Whether an entry matches when the engines are compared after every step, as `diff --every 1` does. */
async function matchesBetween(
  { suite }: Session,
  entry: KnownEntry,
  scenario: Scenario,
  engines: { expected: LiveEngine; actual: LiveEngine },
): Promise<boolean> {
  const entries = knownEntries(suite, scenario.id, engines.actual.name);
  const allowances = allowancesOf(suite, scenario.id, engines, entries);
  const between = spread(0, movesOf(scenario), MAX_CHECKPOINTS);
  const { findings, views } = await judge({ scenario, engines, allowances, between });
  return views.matchedEntries.has(entry) || excuse(findings, entries).excusing.includes(entry);
}

/** An engine that `diff` could have held this one against. */
function counterpartOf(session: Session, { expected, reference, actual }: CheckedEngines): LiveEngine | undefined {
  const [other, ...more] = [...session.suite.config.engines.keys()].filter((name) => name !== actual.name);
  const engine =
    expected ?? reference ?? (other !== undefined && more.length === 0 ? session.engine(other) : undefined);
  return engine?.pool === actual.pool ? undefined : engine;
}

/**
 * What one engine's plays showed of its entries in known.json. An entry that matched at no checkpoint may be about a
 * difference between them, so that is looked for before the entry can be called stale.
 */
export async function knownUses(
  session: Session,
  checked: CheckedEngines,
  verdicts: readonly Verdict[],
): Promise<KnownUse[]> {
  const [{ suite }, { actual }] = [session, checked];
  const uses: KnownUse[] = [];
  for (const { entry, source, covers } of suite.known.filter(
    ({ entry }) => entry.engine === actual.name && !entry.check,
  )) {
    const own = verdicts.filter(({ result }) => covers(result.id));
    let played = own.filter(({ matched, undecided }) => matched && !undecided?.has(entry)).length;
    let matched = own.some((verdict) => verdict.matched?.has(entry));
    const mayLieBetween = !matched && played === own.length && (entry.kind ?? "view") === "view";
    const expected = mayLieBetween ? counterpartOf(session, checked) : undefined;
    for (const { result } of expected ? own : []) {
      const scenario = suite.scenarios.find(({ id }) => id === result.id);
      if (matched || !expected || !scenario || result.steps?.compared === result.steps?.total) continue;
      matched = await matchesBetween(session, entry, scenario, { expected, actual }).catch((error: unknown) => {
        if (!(error instanceof HarnessError)) throw error;
        // An engine that cannot be started leaves the entry undecided.
        played--;
        return false;
      });
    }
    uses.push({ entry, source, covers: suite.scenarios.filter(({ id }) => covers(id)).length, played, matched });
  }
  return uses;
}

/** An entry for an engine that is neither in harness.json nor typed excuses nothing. */
export function strayEntryWarnings({ known, config }: Suite, typed: readonly string[]): string[] {
  const names = [...config.engines.keys(), ...typed];
  return known
    .filter(({ entry }) => !names.includes(entry.engine))
    .map(
      ({ entry, source }) =>
        `${source}: harness.json has no engine "${entry.engine}", so this entry counts only when --engine is typed just so.${didYouMean(entry.engine, names)}`,
    );
}
