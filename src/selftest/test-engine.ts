import { type Baseline, playBaseline, withoutReloads } from "../check/laws/baseline.js";
import { ShortNumbers } from "../check/laws/short-numbers.js";
import type { DraftOf } from "../model/report.js";
import { type Command, type Scenario, unfiled } from "../model/scenario.js";
import { excused, unclaimed } from "../model/tally.js";
import { checkingViews } from "../play/check-views.js";
import { type LiveEngine, missingFeatures, withOptions } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { playAlone } from "../play/play-alone.js";
import type { Session } from "../play/session.js";
import { planUpTo } from "../play/stretch.js";
import { Budget } from "./budget.js";
import { type BrokenLaw, LawChecker, SHARES } from "./check-laws.js";
import { breachesOf, checkBaselines, checkStdout, checkWire } from "./check-protocol.js";
import { saveBytesWarning } from "./check-save-bytes.js";
import { Checklist } from "./checklist.js";
import { playFirst } from "./first-play.js";

const builtIn = (commands: Command[]): Scenario => unfiled("built-in", { start: { options: { seed: 1 } }, commands });

async function playBaselines(
  session: Session,
  engine: LiveEngine,
  scenarios: Scenario[],
  numbers: ShortNumbers,
  list: Checklist,
): Promise<Baseline[]> {
  const { viewing, suite } = session;

  const play = (scenario: Scenario): Promise<Baseline> =>
    playBaseline(scenario, checkingViews(engine, suite.schema), viewing, numbers);
  if (scenarios.length === 0) {
    list.count(unclaimed(list.about("its commands: with no suite, only newGame and ticks are played")));
    const ticking = await play(builtIn([{ kind: "tick", dt: 1, times: 100, checkpointEvery: 20 }]));
    return [
      ticking.failures.some(({ declined, at }) => declined && at.command === 0) ? await play(builtIn([])) : ticking,
    ];
  }
  const played = await inParallel(scenarios, session.jobs([engine]), async (scenario) => {
    const lacking = await missingFeatures(scenario, [engine]);
    if (lacking) list.count(excused(1, list.about(`${scenario.id}: skipped, as ${lacking}`)));
    return lacking ? [] : [await play(scenario)];
  });
  return played.flat();
}

/** Adds one engine's checks and findings to the report, and gives the laws that it broke. */
export async function testEngine(
  session: Session,
  given: LiveEngine,
  scenarios: Scenario[],
  report: DraftOf<"selftest">,
  seconds: number | undefined,
): Promise<BrokenLaw[]> {
  const [budget, numbers] = [new Budget(seconds, SHARES), new ShortNumbers()];
  // Requests go one at a time, so that a fault in pipelining fails that check alone.
  const engine = withOptions(given, { oneAtATime: true });
  const { pool } = engine;
  const list = new Checklist(
    pool.spec.name,
    report,
    session.suite.known.filter(({ entry }) => entry.check && entry.engine === pool.spec.name),
  );
  const broken: BrokenLaw[] = [];
  // The laws compare outcomes themselves, and some of them leave commands out.
  const played = scenarios.map((scenario) => ({ ...scenario, outcomes: undefined, isOfCalls: undefined }));
  const opening = played.find(({ requires, start }) => requires.length === 0 && !start.refusal);
  const first = opening && (await playFirst(engine, opening, session.suite.folder.root));
  const baselines = await playBaselines(session, engine, played, numbers, list);
  if (baselines.length === 0) list.breach("answer", { message: "every scenario was skipped, so nothing was checked" });
  if (baselines.some(({ moves }) => moves > 0) && baselines.every(({ digests }) => digests.size === 0)) {
    list.breach("answer", {
      message: 'it gives none of the "channels" that harness.json limits it to, so no view was checked',
    });
    baselines.length = 0;
  }
  checkBaselines(session, baselines, numbers, list);
  const reloadBreach = baselines.flatMap(breachesOf).find(([id]) => id === "save-continue")?.[1];
  const sound = baselines.filter(
    ({ scenario, failures }) => !scenario.start.refusal && !failures.some(({ fatal }) => fatal),
  );
  if (sound[0]) {
    await checkWire(session, pool, sound[0].scenario, list);
    const next = new Map(sound.map(({ scenario }, i) => [scenario, sound[i + 1]?.scenario ?? sound[0]?.scenario]));
    const neighbour = (scenario: Scenario): Scenario => next.get(scenario) ?? scenario;
    // A reload that the plain play has shown to fail would fail every law.
    const clean = await inParallel(sound, 1, async (baseline) =>
      baseline.failures.some(({ finding }) => finding === "reload")
        ? playBaseline(withoutReloads(baseline.scenario), engine, session.viewing)
        : baseline,
    );
    const saving = planUpTo(sound[0].scenario, 0, (at) => [
      { kind: "save", at },
      { kind: "restore", at },
    ]);
    const hasSaves = (await playAlone(engine, saving)).failures.length === 0;
    const laws = new LawChecker(
      session,
      { engine, viewing: session.viewing, neighbour, hasSaves },
      clean,
      list,
      budget,
    );
    await laws.checkAll(reloadBreach, first);
    broken.push(...laws.broken);
    const isSteady = list.status("repeatable") === "pass" && list.status("save-continue") === "pass";
    const warning =
      isSteady &&
      (await saveBytesWarning(
        engine,
        clean.map(({ scenario }) => scenario),
      ));
    if (warning) report.warnings.push(list.about(warning));
    checkStdout(pool, list);
  } else if (reloadBreach) list.breach("save-continue", reloadBreach);
  const failed = report.findings.find(({ engine }) => engine === pool.spec.name)?.check;
  for (const result of list.close(
    failed
      ? `${list.status("repeatable") === "fail" ? "repeatable" : failed} failed first`
      : "no scenario starts a game",
  )) {
    report.checks?.push(result);
    session.progress({ kind: "check", result });
  }
  return broken;
}
