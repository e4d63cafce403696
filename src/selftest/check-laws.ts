import { listSome } from "../model/words.js";
import { withOptions } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";
import type { Baseline } from "./baseline.js";
import type { Checklist } from "./checklist.js";
import { LAWS, restartedChannels, type Subject, triedLocale } from "./laws.js";
import { type Broken, locate, tryTrial } from "./try-law.js";

async function record(session: Session, broken: Broken, list: Checklist): Promise<void> {
  const [{ id }, finding] = [broken, await locate(broken)];
  if (id === "refusal-pure" && session.suite.config.refusalsChangeState) {
    list.warn(id, `${finding.source}: a refused command changes the game, as "refusalsChangeState" allows`);
  } else if (id === "locale" && finding.kind === "crash" && !triedLocale().installed) {
    list.skip(id, `it ends under ${triedLocale().name}, a locale that this machine lacks`);
  } else list.breach(id, finding);
}

/** Tries each determinism law on every scenario, up to the law's first failure. */
export async function checkLaws(
  session: Session,
  given: Subject,
  baselines: readonly Baseline[],
  list: Checklist,
): Promise<void> {
  let subject = given;
  for (const { id, trials, idle } of LAWS) {
    const work = baselines.flatMap((baseline) =>
      trials(subject, baseline).map((trial) => ({ scenario: baseline.scenario, trial })),
    );
    if (work.length === 0) list.skip(id, idle);
    // A reload looks at the views twice more than plain play does.
    const looksDisturb = (["checkpoint-pure", "stream-drain"] as const).find((law) => list.status(law) === "fail");
    if (id === "save-continue" && looksDisturb) list.skip(id, `${looksDisturb} failed first`);
    if (list.status(id)) continue;
    let done = 0;
    const results = await inParallel(
      work,
      session.jobs([subject.engine, subject.engine]),
      ({ scenario, trial }) => tryTrial(id, scenario, trial, session.viewing),
      {
        each: () => session.progress({ kind: "step", doing: id, done: ++done, total: work.length }),
        stopAt: Boolean,
      },
    );
    const last = results.at(-1);
    if (last === "declined") list.skip(id, "it declines save or load");
    else if (last) await record(session, last, list);
    if (last && last !== "declined" && last.id !== id) list.skip(id, `${last.id} failed first`);
    list.pass(id);
    // Every later law would fail for the same reason.
    if (id === "repeatable" && last) return;
    if (id === "new-game" && last) subject = { ...subject, engine: withOptions(subject.engine, { fresh: true }) };
  }
  if (list.status("checkpoint-pure") === "fail") list.skip("stream-drain", "checkpoint-pure failed first");
  if (!baselines.some(({ streamed }) => streamed)) list.skip("stream-drain", "no stream gave anything");
  list.pass("stream-drain");
  if (list.status("locale") === "pass" && !triedLocale().installed) {
    list.notVerified(`formatting by the C library under another locale: this machine lacks ${triedLocale().name}`);
  }
  const restarted = restartedChannels(session.viewing);
  if (list.status("save-continue") === "pass" && restarted.length > 0) {
    list.notVerified(
      `that what the "reload" rule of ${listSome(restarted)} covers goes on as in uninterrupted play: for that, two loaded games were compared`,
    );
  }
}
