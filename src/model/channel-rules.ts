import type { IdTest } from "./glob.js";
import type { PathPattern } from "./path-pattern.js";

export interface Tolerance {
  path: PathPattern;
  relative?: number;
  absolute?: number;
  appliesTo: IdTest;
}

export interface ChannelRule {
  stream: boolean;
  words: boolean;
  ignore: PathPattern[];
  presence: PathPattern[];
  tolerance: Tolerance[];
  /** False where a load restarts the channel; else the parts of it that a load may change. */
  reload: false | PathPattern[];
  /** Arrays that a load may append to. */
  grows: PathPattern[];
}

export type ChannelRules = ReadonlyMap<string, ChannelRule>;

const PLAIN: ChannelRule = {
  stream: false,
  words: false,
  ignore: [],
  presence: [],
  tolerance: [],
  reload: [],
  grows: [],
};
const STREAM: ChannelRule = { ...PLAIN, stream: true };

/** The stream of a scenario whose outcomes are locked. The harness makes it, and no engine may use its name. */
export const OUTCOMES = "$outcomes";

/** `events` is a stream unless it is set otherwise. */
export function ruleOf(rules: ChannelRules, channel: string): ChannelRule {
  return rules.get(channel) ?? (channel === "events" || channel === OUTCOMES ? STREAM : PLAIN);
}
