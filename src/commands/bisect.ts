import { Repository } from "../engines/repository.js";
import { checkScenario } from "../explain/check-scenario.js";
import { Bisector } from "../history/bisect.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { lockFinding } from "../judge/lock-findings.js";
import { isOpen } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session, SessionOptions } from "../play/session.js";
import { select } from "../suite/select.js";
import { withTemporaryFolder } from "../transport/temporary-folder.js";
import { NEEDS_OF_RUN } from "./run.js";
import { withSession } from "./with-session.js";

export interface BisectOptions extends SessionOptions {
  good: string;
  bad?: string;
}

async function bisectIn(session: Session, options: BisectOptions, cache: string): Promise<Report> {
  const { suite, mainEngine: name } = session;
  if (name === undefined || !suite.config.engines.has(name))
    throw new HarnessError("bisect builds each commit by its own harness.json. Give --engine with a name from that.");
  const repository = Repository.neededFor("bisect", suite.folder.root);
  const [goodName, badName] = [options.good, options.bad ?? "HEAD"];
  const [good, bad] = [repository.commitOf(goodName), repository.commitOf(badName)];
  if (good === bad || repository.ask(["merge-base", "--is-ancestor", good, bad]) === undefined)
    throw new HarnessError(
      `--good ${goodName} must be an earlier commit in the history of ${badName}.${repository.shallowHint}`,
    );
  const selected = select(suite, options);
  const stale = selected.find((scenario) => lockFinding(session, scenario, name));
  if (stale)
    throw new HarnessError(
      `"${stale.id}" has no current lock entry, so no commit can be judged by it. Pin it from a good engine, or name the other scenarios.`,
    );

  const bisector = new Bisector(session, repository, name, cache);
  const report = draftReport(session, "bisect", [name]);
  const atBad = await bisector.try(bad, selected, true);
  if ("skipped" in atBad)
    throw new HarnessError(`${badName} cannot be judged, so give another --bad. ${atBad.skipped}`);
  if (atBad.failing.length === 0)
    return adding(
      { ...report, bisect: { skipped: [] } },
      { notVerified: ["changes that are not committed: `harness explain` looks at those"] },
    );
  const atGood = await bisector.try(good, atBad.failing, true);
  if ("skipped" in atGood)
    throw new HarnessError(`${goodName} cannot be judged, so give another --good. ${atGood.skipped}`);
  const scenarios = atBad.failing.filter((scenario) => !atGood.failing.includes(scenario));
  if (scenarios.length === 0)
    throw new HarnessError(
      `--good ${goodName} fails today's lock too. Name a commit that passes it, such as the one that last pinned it.`,
    );

  const { range, ...ends } = await bisector.narrow(scenarios, atGood.engine, atBad.engine);
  const verdicts = await inParallel(scenarios, session.jobs([ends.good, ends.bad]), (scenario) =>
    checkScenario(session, scenario, { actual: ends.bad, reference: ends.good }),
  );
  const [newest = bad] = range;
  const repro = (scenario: string): string =>
    session.commandLine(
      ["explain", scenario],
      [ends.good, ends.bad].map(({ pool }) => `${name}@${pool.spec.revision?.commit.slice(0, 10)}`),
    );
  const findings = verdicts
    .flatMap((verdict) => verdict.findings)
    .map((finding) => ({ ...finding, repro: repro(finding.scenario) }));
  if (!findings.some(isOpen))
    throw new HarnessError(
      `${newest} failed once and now passes, so the engine does not repeat itself. Run \`harness selftest\`.`,
    );
  const found = range.length === 1 ? { firstBad: newest, subject: bisector.subjectOf(newest) } : { range };
  const notVerified = atGood.failing.map(({ id }) => `${id}: it fails at ${goodName} too`);
  return adding({ ...report, bisect: { ...found, skipped: [...bisector.skipped.keys()] } }, { findings, notVerified });
}

/** Finds the first commit whose engine fails today's scenarios and lock. It keeps none of its checkouts. */
export function bisect(options: BisectOptions): Promise<Report> {
  return withTemporaryFolder((cache) =>
    withSession(options, NEEDS_OF_RUN, (session) => bisectIn(session, options, cache)),
  );
}
