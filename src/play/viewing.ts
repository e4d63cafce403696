import type { MatchedPatterns } from "../compare/apply-rules.js";
import type { Blank } from "../compare/blank.js";
import type { ChannelRules } from "../model/channel-rules.js";

/** The suite's channel rules, and what they have met so far in a run. */
export interface Viewing {
  rules: ChannelRules;
  seenChannels: Set<string>;
  matched: MatchedPatterns;
  blank: Blank;
}
