import { addToBlank, type Blank, blankChannels, blankProblem } from "../compare/blank.js";
import type { Row } from "../model/observation.js";
import type { Suite } from "../suite/suite.js";

/** `rows` are all those of a suite. A channel that `presence` makes the same in every one of them checks nothing. */
export function checkPresenceLeavesSomething({ config }: Suite, rows: readonly Row[]): void {
  const blank: Blank = new Map();
  for (const { digests } of rows) addToBlank(blank, config.channels, digests);
  for (const channel of blankChannels(blank))
    config.file?.problem(["channels", channel, "presence"], `${blankProblem(channel)}.`);
}
