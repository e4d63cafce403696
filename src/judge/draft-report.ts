import { digestOfText } from "../json/node-digest.js";
import { ruleOf } from "../model/channel-rules.js";
import type { Row } from "../model/observation.js";
import type { CommandName, Draft, DraftOf } from "../model/report.js";
import { sumOf, type TallyPart } from "../model/tally.js";
import type { Session } from "../play/session.js";

function digestOfRows(rows: readonly Row[]): string {
  const all: string[] = [];
  for (const { digests } of rows) for (const digest of digests.values()) all.push(digest);
  return digestOfText(all.join());
}

/** Covers all that decides a verdict but the engines, so that shards of different suites are never merged. */
function suiteDigest({ suite, lock }: Session): string {
  const scenarios = suite.scenarios.map(({ id, input, locked, rules, requires }) => [
    id,
    input,
    locked,
    rules,
    requires,
  ]);
  const pinned = [...lock.entries].map(([id, { input, rows }]) => [id, input, digestOfRows(rows)]);
  const known = suite.known.map(({ entry }) => entry);
  return digestOfText(
    JSON.stringify([scenarios, pinned, known, suite.config.written, suite.config.version, suite.ruleBook.rules]),
  );
}

/** A report with nothing found yet. */
export function draftReport<Command extends CommandName>(
  session: Session,
  command: Command,
  engines: string[],
): DraftOf<Command> {
  const { suite, options } = session;
  const selection = [...(options.scenarios ?? []), ...(options.rule ?? []).map((id) => `--rule ${id}`)];
  const { rules, gaps } = suite.ruleBook;
  const judgesRules = rules.length > 0 && (command === "run" || command === "diff");
  const derived = Object.keys(suite.config.written).filter((channel) => suite.config.written[channel]?.derived);
  return {
    derived: derived.length > 0 ? derived : undefined,
    format: 1,
    command,
    suite: {
      digest: suiteDigest(session),
      scenarios: suite.scenarios.length,
      selection: selection.length > 0 ? selection : undefined,
    },
    shard: options.shard && { index: options.shard.index, count: options.shard.count },
    engines,
    against: undefined,
    scenarios: [],
    findings: [],
    known: undefined,
    rules: judgesRules ? rules.map((rule) => ({ ...rule, engines: {} })) : undefined,
    unmatched: undefined,
    warnings: [...suite.folder.problems.warnings, ...gaps.map(({ place, message }) => `${place}: ${message}`)],
    tally: sumOf([]),
  } as DraftOf<Command>;
}

/** What one piece of work adds to a report. */
export type Addition = Partial<Pick<Draft, "findings" | "warnings">> & { tally?: TallyPart };

export function adding<D extends Draft>(draft: D, ...additions: (Addition | readonly Addition[])[]): D {
  const all = [draft, ...additions.flat()];
  return {
    ...draft,
    findings: all.flatMap(({ findings = [] }) => findings),
    warnings: all.flatMap(({ warnings = [] }) => warnings),
    tally: sumOf(all.map(({ tally }) => tally)),
  };
}

/** The channels and patterns of harness.json that nothing has matched in this session: likely misspelt, or outdated. */
export function unmatchedRules({ suite, viewing }: Session): string[] {
  return Object.keys(suite.config.written).flatMap((channel) => {
    const { ignore, presence, tolerance, reload, grows } = ruleOf(viewing.rules, channel);
    const patterns = [...ignore, ...presence, ...tolerance.map(({ path }) => path), ...(reload || []), ...grows];
    return [
      ...(viewing.seenChannels.has(channel) ? [] : [`the channel "${channel}"`]),
      ...patterns.map(({ name }) => name).filter((name) => !viewing.matched.has(name)),
    ];
  });
}
