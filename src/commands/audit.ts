import { opWarnings, StillFields } from "../audit/audit-warnings.js";
import { type AuditedCommand, tryWithout } from "../audit/survivors.js";
import { findFlakiness } from "../check/flaky.js";
import { NO_ALLOWANCES } from "../compare/compare-view.js";
import { child, type Json } from "../json/json.js";
import { digestOfText } from "../json/node-digest.js";
import { type Addition, adding, draftReport } from "../judge/draft-report.js";
import { failureFindings } from "../judge/failure-findings.js";
import { judge } from "../judge/judge.js";
import { OUTCOMES } from "../model/channel-rules.js";
import type { Report } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { account, agreed, excused, sumOf, unchecked } from "../model/tally.js";
import { byText, count } from "../model/words.js";
import { type LiveEngine, lockAsEngine, missingFeatures } from "../play/engine.js";
import { oneEngine } from "../play/engine-choice.js";
import { inParallel } from "../play/in-parallel.js";
import { planOf } from "../play/plan.js";
import { playAlone } from "../play/play-alone.js";
import type { SessionOptions } from "../play/session.js";
import { select } from "../suite/select.js";
import { withSession } from "./with-session.js";

export interface AuditOptions extends SessionOptions {
  /** Seconds, after which no more commands are tried. */
  time?: number;
}

type Prepared = Addition & { commands?: AuditedCommand[] };

/** Plays a scenario unchanged, twice: an engine that fails or varies by itself would seem to notice everything. */
async function prepare(scenario: Scenario, engine: LiveEngine, fields: StillFields): Promise<Prepared> {
  const lacking = await missingFeatures(scenario, [engine]);
  if (lacking) return { tally: excused(1, `${scenario.id}: skipped, as ${lacking}`) };
  const tally = unchecked(1, `${scenario.id}: not audited, as it does not play cleanly`);
  const outcomes: Json[] = [];
  const first = await playAlone(engine, planOf(scenario), (seen) => {
    if (seen.kind !== "checkpoint") return;
    const { views, raw } = seen.values();
    fields.add(new Map([...views].filter(([channel]) => channel !== OUTCOMES)));
    for (const outcome of (raw.get(OUTCOMES) ?? []) as Json[]) outcomes.push(outcome);
  });
  const engineCommands = scenario.commands.filter(({ kind }) => kind === "engine");
  const refused = new Set(engineCommands.filter((_, i) => child(outcomes[i], "ok") === false));
  if (first.failures.length > 0) return { findings: failureFindings(scenario, engine.name, first), tally };
  const engines = { expected: scenario.locked ? lockAsEngine(first.rows, []) : undefined, actual: engine };
  const second = await judge({ scenario, engines, allowances: NO_ALLOWANCES });
  if (second.findings.length > 0) {
    const flaky = await findFlakiness(second);
    return { findings: flaky ? [flaky.finding] : second.findings, tally };
  }
  const commands = scenario.commands.flatMap((command, index) =>
    (command.kind === "engine" || command.kind === "tick") && !command.refusal && !refused.has(command)
      ? { scenario, rows: first.rows, index }
      : [],
  );
  return { commands, tally: agreed(1) };
}

/** Would this suite notice an engine that ignored one of its commands? */
export function audit(options: AuditOptions): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => {
    const scenarios = select(session.suite, options);
    const engine = await oneEngine(session);
    const deadline = performance.now() + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    const [jobs, fields] = [session.jobs([engine, engine]), new StillFields()];
    const prepared = await inParallel(scenarios, jobs, (scenario) => prepare(scenario, engine, fields));
    // In this order, whatever the time allows is a fair sample of the whole suite.
    const shuffled = prepared
      .flatMap(({ commands = [] }) => commands)
      .map((command) => ({ command, key: digestOfText(`${command.scenario.id} ${command.index}`) }))
      .sort((a, b) => byText(a.key, b.key));
    const total = shuffled.length;
    let tried = 0;
    const results = await inParallel(shuffled, jobs, async ({ command }): Promise<Addition> => {
      if (tried > 0 && performance.now() > deadline) return {};
      session.progress({ kind: "step", doing: "audit", done: tried++, total });
      return tryWithout(session, command, engine);
    });
    const tally = sumOf([
      account({ amount: scenarios.length, noun: "scenario" }, sumOf(prepared.map((one) => one.tally))),
      account(
        { amount: total, noun: "command" },
        sumOf(results.map((one) => one.tally)),
        options.time !== undefined &&
          excused(total - tried, `${count(total - tried, "command")}: --time allowed a sample of ${tried}`),
      ),
      prepared.every(({ commands, findings }) => !commands && !findings) &&
        unchecked(1, `${engine.name}: every scenario was skipped, so nothing was audited`),
    ]);
    const report = adding(
      draftReport(session, "audit", [engine.name]),
      [...prepared, ...results].map(({ findings, warnings }) => ({ findings, warnings })),
      { tally, warnings: opWarnings(scenarios, session.suite.schema).concat(fields.warnings) },
    );
    return {
      ...report,
      findings: report.findings.toSorted((a, b) => (a.command ?? 0) - (b.command ?? 0)),
      audit: { tried, total },
    };
  });
}
