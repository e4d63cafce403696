// Channel rules that can only be judged beside a lock.
import { existsSync } from "node:fs";
import { addToBlank, type Blank, blankChannels, blankProblem } from "../compare/blank.js";
import type { Row } from "../model/observation.js";
import type { Lock } from "./lock.js";
import type { Suite } from "./suite.js";
import { valuePaths } from "./values-reader.js";

/** `rows` are all those of a suite. A channel that `presence` makes the same in every one of them checks nothing. */
export function checkPresenceLeavesSomething({ config }: Suite, rows: readonly Row[]): void {
  const blank: Blank = new Map();
  for (const { digests } of rows) addToBlank(blank, config.channels, digests);
  for (const channel of blankChannels(blank))
    config.file?.problem(["channels", channel, "presence"], `${blankProblem(channel)}.`);
}

/** A tolerance compares values, so a pinned scenario that it applies to must have them. */
function checkToleranceHasValues(suite: Suite, lock: Lock): void {
  for (const [channel, { tolerance }] of suite.config.channels) {
    const lacking = suite.scenarios.find(
      ({ id }) =>
        tolerance.some(({ appliesTo }) => appliesTo(id)) &&
        lock.entries.get(id)?.rows.length &&
        !valuePaths(suite, id).some((path) => existsSync(path)),
    );
    if (!lacking || suite.config.values === "none") continue;
    const message = `a tolerance compares values, and "${lacking.id}" has no stored values. Run \`harness update\` to store them, and commit them.`;
    suite.config.file?.problem(["channels", channel, "tolerance"], message);
  }
}

/** Adds a problem for each channel rule that this lock cannot serve. */
export function checkRulesAgainstLock(suite: Suite, lock: Lock): void {
  checkToleranceHasValues(suite, lock);
  const pinned = suite.scenarios
    .filter(({ locked }) => locked)
    .map(({ id, input }) => ({ input, entry: lock.entries.get(id) }));
  // A lock that is behind says nothing of today's rules, and its scenarios fail anyway.
  if (pinned.every(({ input, entry }) => entry && (entry.input ?? input) === input))
    checkPresenceLeavesSomething(
      suite,
      pinned.flatMap(({ entry }) => entry?.rows ?? []),
    );
}
