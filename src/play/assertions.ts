// What a scenario asserts of the views, whatever they are compared with.

import { applyRules, lessGrowth, without } from "../compare/apply-rules.js";
import { compareView, NO_ALLOWANCES } from "../compare/compare-view.js";
import { DifferenceList } from "../compare/difference-list.js";
import { canonicalJson } from "../json/canonical-json.js";
import { equalJson, type Json } from "../json/json.js";
import { fromPointer, valueAt } from "../json/pointer.js";
import { ruleOf } from "../model/channel-rules.js";
import type { Failure, Views } from "../model/observation.js";
import { PathPattern } from "../model/path-pattern.js";
import type { ExpectCommand } from "../model/scenario.js";
import type { Place } from "../model/step.js";
import { clip } from "../model/words.js";
import type { Viewing } from "./viewing.js";

/** How a view's value breaks an `expect` op, if it does. */
export function expectFailure(
  { path, equals, tolerance, violation }: ExpectCommand,
  at: Place,
  view: Json | undefined,
): Failure | undefined {
  const steps = fromPointer(path);
  const actual = valueAt(view, steps.slice(1));
  const failure = { kind: "failure", finding: "expect", at, fatal: false, channel: steps[0] ?? "" } as const;
  if (actual === undefined) return { ...failure, message: `the views have nothing at ${path}` };
  if (violation) {
    const broken = violation(actual);
    return broken
      ? { ...failure, message: `${path} does not fit the schema: ${broken} It is ${clip(canonicalJson(actual), 200)}` }
      : undefined;
  }
  const tolerances = tolerance ? [{ ...tolerance, path: new PathPattern(""), appliesTo: () => true }] : [];
  const { unexcused } = compareView("", equals, actual, { ...NO_ALLOWANCES, tolerances: () => tolerances });
  if (unexcused.total === 0) return undefined;
  return {
    ...failure,
    message: `${path} is not what the scenario expects`,
    ...unexcused.report(steps),
  };
}

/** The channels that a save and a load have changed, in more than their `reload` rule allows. */
export function reloadFailures(before: Views, after: Views, at: Place, { rules, matched }: Viewing): Failure[] {
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((channel) => {
    const rule = ruleOf(rules, channel);
    const { reload, grows } = rule;
    if (!reload) return [];
    const [expected, loaded] = [before, after].map((views) => {
      const view = views.get(channel);
      return view === undefined ? view : without(applyRules(view, rule, matched), reload, matched);
    });
    const actual = expected && loaded ? lessGrowth(expected, loaded, grows, matched) : loaded;
    if (equalJson(expected, actual)) return [];
    const message = `${channel} did not come back the same after save and load. If a load is meant to change it, give the channel a "reload" rule`;
    const fields = DifferenceList.between(expected, actual).report([channel]);
    return { kind: "failure", finding: "reload", at, fatal: false, channel, message, ...fields };
  });
}
