import type { EnginePool } from "../../engines/engine-pool.js";
import type { Report } from "../../model/report.js";
import type { Command, Scenario } from "../../model/scenario.js";
import { inParallel } from "../../play/in-parallel.js";
import { checkingViews } from "../check-views.js";
import { draftReport } from "../draft-report.js";
import { liveSide } from "../judge/sides.js";
import { missingFeatures } from "../judge/verdict.js";
import { select } from "../select.js";
import { Session, type SessionOptions } from "../session.js";
import { unfiled } from "../unfiled.js";
import { type Baseline, playBaseline } from "./baseline.js";
import { checkLaws } from "./check-laws.js";
import { checkBaselines, checkManners, checkWire } from "./check-protocol.js";
import { Checklist } from "./checklist.js";

/** Requests go one at a time, so that a fault in pipelining fails that check alone. */
const MANNER = { oneAtATime: true };

const builtIn = (commands: Command[]): Scenario => unfiled("built-in", { start: { options: { seed: 1 } }, commands });

async function playBaselines(
  session: Session,
  pool: EnginePool,
  scenarios: Scenario[],
  list: Checklist,
): Promise<Baseline[]> {
  const { viewing, suite } = session;
  const side = liveSide(pool, viewing, MANNER);
  const play = (scenario: Scenario): Promise<Baseline> =>
    playBaseline(scenario, checkingViews(side, suite.schema), viewing);
  if (scenarios.length === 0) {
    list.notVerified("its commands: with no suite, only newGame and ticks are played");
    const ticking = await play(builtIn([{ kind: "tick", dt: 1, times: 100, checkpointEvery: 20 }]));
    return [
      ticking.failures.some(({ declined, at }) => declined && at.command === 0) ? await play(builtIn([])) : ticking,
    ];
  }
  const played = await inParallel(scenarios, session.jobs([pool]), async (scenario) => {
    const lacking = await missingFeatures(scenario, [side]);
    if (lacking) list.notVerified(`${scenario.id}: skipped, as ${lacking}`);
    return lacking ? [] : [await play(scenario)];
  });
  return played.flat();
}

async function testEngine(session: Session, pool: EnginePool, scenarios: Scenario[], report: Report): Promise<void> {
  const list = new Checklist(pool.spec.name, report);
  const baselines = await playBaselines(session, pool, scenarios, list);
  if (baselines.length === 0) list.breach("answer", { message: "every scenario was skipped, so nothing was checked" });
  if (baselines.some(({ moves }) => moves > 0) && baselines.every(({ digests }) => digests.size === 0)) {
    list.breach("answer", {
      message: 'it gives none of the "channels" that harness.json limits it to, so no view was checked',
    });
    baselines.length = 0;
  }
  checkBaselines(session, baselines, list);
  const sound = baselines.filter(
    ({ scenario, failures }) => !scenario.start.refusal && !failures.some(({ fatal }) => fatal),
  );
  if (sound[0]) {
    await checkWire(pool, sound[0].scenario, list);
    const next = new Map(sound.map(({ scenario }, i) => [scenario, sound[i + 1]?.scenario ?? sound[0]?.scenario]));
    const neighbour = (scenario: Scenario): Scenario => next.get(scenario) ?? scenario;
    // A fault that the plain play has shown would fail every law.
    const clean = sound.filter(({ failures }) => !failures.some(({ finding }) => finding === "reload"));
    if (clean.length > 0)
      await checkLaws(session, { pool, viewing: session.viewing, manner: { ...MANNER }, neighbour }, clean, list);
    checkManners(pool, list);
  }
  const failed = report.findings.find(({ engine }) => engine === pool.spec.name)?.check;
  for (const result of list.close(
    failed
      ? `${list.status("repeatable") === "fail" ? "repeatable" : failed} failed first`
      : "no scenario starts a game",
  )) {
    report.checks?.push(result);
    session.progress({ kind: "check", result });
  }
}

/** Does an engine speak the protocol, and is it deterministic? It needs no lock and no reference. */
export function selftest(options: SessionOptions): Promise<Report> {
  return Session.run(options, { lock: false }, async (session) => {
    const hasSuite = session.suite.scenarios.length > 0 || options.scenarios?.length || options.rule?.length;
    const scenarios = hasSuite ? select(session.suite, options) : [];
    const pools = await session.engines(session.everyEngine);
    const report = { ...draftReport(session, "selftest", session.everyEngine), checks: [] };
    for (const pool of pools) {
      if (pools.length > 1) session.progress({ kind: "note", text: `${pool.spec.name}:` });
      await testEngine(session, pool, scenarios, report);
      await session.closeEngines();
    }
    for (const finding of report.findings) {
      const filter = scenarios.some(({ id }) => id === finding.scenario) ? [finding.scenario] : [];
      finding.repro = session.commandLine(["selftest", ...filter], [finding.engine]);
    }
    return session.finish(report);
  });
}
