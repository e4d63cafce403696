import { ratchetable } from "../compare/known.js";
import { adding } from "../judge/draft-report.js";
import { HarnessError } from "../model/harness-error.js";
import type { Draft, KnownEntry } from "../model/report.js";
import { byText, count } from "../model/words.js";
import type { Session } from "../play/session.js";
import { writeKnown } from "../suite/known-file.js";

const RECORDED_WHY = "Recorded with --record-known.";

/**
 * Judges once with no `from` entries, writes one for each scenario that differs, and judges again by them.
 * Other kinds of entry stay, and so do those of engines and scenarios that were not played.
 */
export async function recordingKnown<R extends Draft>(session: Session, check: () => Promise<R>): Promise<R> {
  const { suite, options } = session;
  if (options.shard)
    throw new HarnessError("--record-known writes one file for the whole suite. Run it without --shard.");
  const all = suite.known;
  suite.known = all.filter(({ entry }) => entry.from === undefined);
  const first = await check();
  const recorded: KnownEntry[] = [];
  const settled = new Set<string>();
  const setbacks: string[] = [];
  for (const { id, engine, status, labels = [] } of first.scenarios) {
    const findings = first.findings.filter(
      (finding) =>
        finding.scenario === id && !finding.known && (finding.engine === engine || finding.engine === first.against),
    );
    if (status === "skip" || findings.some(({ kind }) => ["crash", "timeout", "flaky", "lock"].includes(kind)))
      continue;
    const from = ratchetable(findings, engine)[0]?.label;
    const old = all.find(
      ({ entry, covers }) => entry.from !== undefined && entry.engine === engine && covers(id),
    )?.entry;
    if (from !== undefined) recorded.push({ engine, scenario: id, from, why: old?.why ?? RECORDED_WHY });
    if (from !== undefined && old?.from !== undefined && labels.indexOf(from) < labels.indexOf(old.from)) {
      setbacks.push(`${id} on ${engine}: its entry moved back, from ${old.from} to ${from}. Has it lost ground?`);
    }
    settled.add(JSON.stringify([engine, id]));
  }
  const isReplaced = ({ entry, covers }: (typeof all)[number]): boolean =>
    entry.from !== undefined &&
    first.engines.includes(entry.engine) &&
    suite.scenarios.every(({ id }) => !covers(id) || settled.has(JSON.stringify([entry.engine, id])));
  const kept = all.filter((known) => !isReplaced(known)).map(({ entry }) => entry);
  const ratchets = [...kept.filter(({ from }) => from !== undefined), ...recorded];
  ratchets.sort((a, b) => byText(a.engine, b.engine) || byText(a.scenario, b.scenario));
  suite.known = await writeKnown(suite.folder, [...kept.filter(({ from }) => from === undefined), ...ratchets]);
  session.progress({
    kind: "note",
    text: `recorded ${count(recorded.length, "entry", "entries")} in ${suite.folder.shown("known.json")}; judging again by them`,
  });
  return adding(await check(), { warnings: setbacks });
}
