import { withFaults } from "../check/with-faults.js";
import { conclude } from "../judge/conclude.js";
import { adding } from "../judge/draft-report.js";
import { lastWords } from "../judge/last-words.js";
import type { Draft, Report } from "../model/report.js";
import { didYouMean } from "../model/words.js";
import { type Needs, Session, type SessionOptions } from "../play/session.js";

function misspeltChannels({ usedPools, viewing }: Session): string[] {
  const seen = [...viewing.seenChannels];
  return [...usedPools].flatMap(({ spec: { name, channels = [] }, answered }) =>
    channels
      .filter((channel) => answered && seen.length > 0 && !seen.includes(channel))
      .map(
        (channel) =>
          `harness.json: "${channel}" in the "channels" of ${name} matched nothing.${didYouMean(channel, seen)}`,
      ),
  );
}

function identities({ usedPools }: Session): Record<string, string> {
  const answered = [...usedPools].filter((pool) => pool.answered);
  return Object.fromEntries(
    answered.map(({ spec, info }) => [spec.name, info ? `${info.name} ${info.version}` : "an engine with no name"]),
  );
}

/** Does a command's work on a suite. Then it ends the engines, and concludes the report with all that they have shown. */
export function withSession(
  options: SessionOptions,
  needs: Needs,
  work: (session: Session) => Promise<Draft>,
): Promise<Report> {
  return Session.run(options, needs, async (session) => {
    const draft = await work(session);
    const report = adding(draft, await lastWords(session), { warnings: draft.shard ? [] : misspeltChannels(session) });
    // A command that has the whole lock has told by that which channels are blank.
    const blank =
      needs.lock || session.viewing.blank.size === 0 ? undefined : Object.fromEntries(session.viewing.blank);
    const shard = report.shard && { ...report.shard, engines: identities(session) };
    return withFaults(conclude(adding({ ...report, blank, shard }, { tally: options.lastGaps?.() })));
  });
}
