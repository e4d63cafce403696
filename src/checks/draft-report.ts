import { digestOfText } from "../json/node-digest.js";
import type { CommandName, Report } from "../model/report.js";
import type { Session } from "./session.js";

/** Covers all that decides a verdict but the engines, so that shards of different suites are never merged. */
function suiteDigest({ suite, lock }: Session): string {
  const scenarios = suite.scenarios.map(({ id, input, locked, rules, requires }) => [
    id,
    input,
    locked,
    rules,
    requires,
  ]);
  const pinned = [...lock.entries].map(([id, { input, rows }]) => [
    id,
    input,
    digestOfText(rows.map(({ digests }) => [...digests.values()]).join()),
  ]);
  const known = suite.known.map(({ entry }) => entry);
  return digestOfText(
    JSON.stringify([scenarios, pinned, known, suite.config.written, suite.config.version, suite.ruleBook.rules]),
  );
}

/** A report with nothing found yet. */
export function draftReport(session: Session, command: CommandName, engines: string[]): Report {
  const { suite, options } = session;
  const selection = [...(options.scenarios ?? []), ...(options.rule ?? []).map((id) => `--rule ${id}`)];
  const { rules, gaps } = suite.ruleBook;
  const judgesRules = rules.length > 0 && (command === "run" || command === "diff");
  return {
    format: 1,
    ok: false,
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
    notVerified: [],
  };
}
