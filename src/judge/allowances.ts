import type { Allowances } from "../compare/compare-view.js";
import { knownPaths } from "../compare/known.js";
import { ruleOf } from "../model/channel-rules.js";
import type { KnownEntry } from "../model/report.js";
import type { ComparedEngines } from "../play/play-together.js";
import type { Suite } from "../suite/suite.js";

export function knownEntries({ known }: Suite, id: string, engine: string): KnownEntry[] {
  return known
    .filter(({ entry, covers }) => entry.engine === engine && !entry.check && covers(id))
    .map(({ entry }) => entry);
}

/** What may differ in one scenario. An engine that is compared with itself gets no tolerance. */
export function allowancesOf(
  { config }: Suite,
  id: string,
  { expected, actual }: ComparedEngines,
  entries: KnownEntry[],
): Allowances {
  const withItself = expected?.pool === actual.pool;
  return {
    knownPaths: knownPaths(entries),
    tolerances: (channel) =>
      withItself ? [] : ruleOf(config.channels, channel).tolerance.filter(({ appliesTo }) => appliesTo(id)),
  };
}
