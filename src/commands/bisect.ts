import { checkScenario } from "../check/check-scenario.js";
import { Repository } from "../engines/repository.js";
import { Bisector, type Judged, type Tried } from "../history/bisect.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { lockFinding } from "../judge/lock-findings.js";
import { isOpen } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Draft, Report } from "../model/report.js";
import { sumOf, unchecked, unclaimed } from "../model/tally.js";
import { count } from "../model/words.js";
import { commandLine } from "../play/command-line.js";
import { mainEngine } from "../play/engine-choice.js";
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

function judgedEnd(tried: Tried, flag: string, typed: string): Judged {
  if (!("skipped" in tried)) return tried;
  throw new HarnessError(
    `${typed} cannot be judged, so give another ${flag}, or take what it lacks from the work tree with --with. ${tried.skipped}`,
  );
}

async function bisectIn(session: Session, options: BisectOptions, cache: string): Promise<Draft> {
  const [{ suite }, name] = [session, mainEngine(session)];
  if (name === undefined || !suite.config.engines.has(name))
    throw new HarnessError("bisect builds each commit by its own harness.json. Give --engine with a name from that.");
  const repository = Repository.neededFor("bisect", suite.folder.root);
  const [goodName, badName] = [options.good, options.bad ?? "HEAD"];
  const [good, bad] = [repository.commitOf(goodName), repository.commitOf(badName)];
  const precedes = (a: string, b: string): boolean =>
    a !== b && repository.ask(["merge-base", "--is-ancestor", a, b]) !== undefined;
  const wasMended = precedes(bad, good);
  if (!wasMended && !precedes(good, bad))
    throw new HarnessError(
      `--good ${goodName} must be an earlier commit in the history of ${badName}, or for the first commit that passes, a later one.${repository.shallowHint}`,
    );
  const selected = select(suite, options);
  const stale = selected.find((scenario) => lockFinding(session, scenario, name));
  if (stale)
    throw new HarnessError(
      `"${stale.id}" has no current lock entry, so no commit can be judged by it. Pin it from a good engine, or name the other scenarios.`,
    );

  const bisector = new Bisector(session, repository, name, cache);
  const report = draftReport(session, "bisect", [name]);
  const atBad = judgedEnd(await bisector.try(bad, selected, true), "--bad", badName);
  if (atBad.failing.length === 0 && wasMended)
    throw new HarnessError(`--bad ${badName} passes today's lock too. Name an older commit, which fails it.`);
  if (atBad.failing.length === 0)
    return adding(
      { ...report, bisect: { skipped: [] } },
      { tally: sumOf([atBad.tally, unclaimed("changes that are not committed: `harness explain` looks at those")]) },
    );
  const atGood = judgedEnd(await bisector.try(good, atBad.failing, true), "--good", goodName);
  const failing = atBad.failing.filter((scenario) => !atGood.failing.includes(scenario));
  if (failing.length === 0)
    throw new HarnessError(
      `--good ${goodName} fails today's lock too. Name a commit that passes it, such as the one that last pinned it.`,
    );

  const { range, earlier, later } = await (wasMended
    ? bisector.firstPassing(failing, atBad, atGood)
    : bisector.firstFailing(failing, atGood, atBad));
  const [passing, faulty] = wasMended ? [later, earlier] : [earlier, later];
  const [reference, actual] = [bisector.engineAt(passing.commit), bisector.engineAt(faulty.commit)];
  const verdicts = await inParallel(failing, session.jobs([reference, actual]), (scenario) =>
    checkScenario(session, scenario, { actual, reference }),
  );
  const revisions = [passing, faulty].map(({ commit }) => `${name}@${commit.slice(0, 10)}`);
  const findings = verdicts
    .flatMap((verdict) => verdict.findings)
    .map((finding) => ({ ...finding, repro: commandLine(session, ["explain", finding.scenario], revisions) }));
  if (!findings.some(isOpen))
    throw new HarnessError(
      `${faulty.commit} failed once and now passes, so the engine does not repeat itself. Run \`harness selftest\`.`,
    );
  const found =
    range.length > 1
      ? { range }
      : { [wasMended ? "firstGood" : "firstBad"]: later.commit, subject: bisector.subjectOf(later.commit) };
  const tally = sumOf([
    ...verdicts.map((verdict) => verdict.tally),
    ...atGood.failing.map(({ id }) => unchecked(1, `${id}: it fails at ${goodName} too`)),
    ...verdicts.map(
      ({ result: { id, status } }) =>
        status !== "fail" && !wasMended && unchecked(1, `${id}: a later commit broke it. Name it to find that one`),
    ),
    bisector.skipped.size > 0 && unclaimed(`${count(bisector.skipped.size, "commit")} that could not be judged`),
    passing.failing.length > 0 &&
      unclaimed(`${passing.commit.slice(0, 10)}, the commit before, fails too, in another way`),
  ]);
  const bisected = { ...found, wasMended: wasMended || undefined, skipped: [...bisector.skipped.keys()] };
  return adding({ ...report, bisect: bisected }, { findings, tally });
}

/** Finds the first commit whose engine fails today's scenarios and lock, or passes them. It keeps none of its checkouts. */
export function bisect(options: BisectOptions): Promise<Report> {
  return withTemporaryFolder((cache) =>
    withSession(options, NEEDS_OF_RUN, (session) => bisectIn(session, options, cache)),
  );
}
