import type { PathPattern } from "../model/path-pattern.js";
import type { Session } from "./session.js";

/** The channels and patterns of harness.json that nothing has matched in this session: likely misspelt, or outdated. */
export function unmatchedRules({ suite, viewing }: Session): string[] {
  return Object.keys(suite.config.written).flatMap((channel) => {
    const rule = viewing.rules.get(channel);
    const unmatched = (kind: string, patterns: readonly PathPattern[] = []): string[] =>
      patterns
        .filter((pattern) => !viewing.matched.has(pattern))
        .map(({ text }) => `the ${kind} pattern "${text}" of the channel "${channel}"`);
    return [
      ...(viewing.seenChannels.has(channel) ? [] : [`the channel "${channel}"`]),
      ...unmatched("ignore", rule?.ignore),
      ...unmatched("presence", rule?.presence),
      ...unmatched(
        "tolerance",
        rule?.tolerance.map(({ path }) => path),
      ),
      ...unmatched("reload", [...(rule?.reload || []), ...(rule?.grows ?? [])]),
    ];
  });
}
