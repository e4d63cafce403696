import type { ChannelRules } from "../model/channel-rules.js";
import type { Digests } from "../model/observation.js";

/** For each channel that a `presence` rule covers whole: the one digest that it has had, or null once it has had two. */
export type Blank = Map<string, string | null>;

/** The digest of null. A view that is always null has been compared: the rule lets nothing else pass for it. */
const NULL_DIGEST = "74234e98afe7498f";

export function addDigest(blank: Blank, channel: string, digest: string | null): void {
  const isSame = digest !== NULL_DIGEST && (!blank.has(channel) || blank.get(channel) === digest);
  blank.set(channel, isSame ? digest : null);
}

export function addToBlank(blank: Blank, rules: ChannelRules, digests: Digests): void {
  for (const [channel, { presence }] of rules) {
    // A view that comes and goes tells as much as one that is sometimes null.
    if (presence.some(({ coversAll }) => coversAll)) addDigest(blank, channel, digests.get(channel) ?? null);
  }
}

export function blankChannels(blank: Iterable<[string, string | null]>): string[] {
  return [...blank].filter(([, digest]) => digest !== null).map(([channel]) => channel);
}

export function blankProblem(channel: string): string {
  return `"presence" covers the whole of "${channel}", and makes it the same at every checkpoint, so any engine would pass. Name only the fields whose wording may differ, or add a scenario in which the view is null`;
}
