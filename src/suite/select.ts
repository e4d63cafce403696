import { glob } from "../model/glob.js";
import { HarnessError } from "../model/harness-error.js";
import type { Options } from "../model/options.js";
import type { Shard } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { clip, didYouMean, listSome } from "../model/words.js";
import type { Suite } from "./suite.js";

function noSuch(what: string, typed: string, names: string[]): HarnessError {
  const hint = didYouMean(typed, names) || (names.length > 0 ? ` There are: ${listSome(names)}.` : "");
  return new HarnessError(`No scenario ${what} "${clip(typed, 200)}".${hint}`);
}

/** An id or a glob. A folder, or the file's path as a shell completes it, does as well. */
function matching({ scenarios }: Suite, typed: string): Scenario[] {
  const asPath = typed.replaceAll("\\", "/").replace(/^(.*\/)?scenarios\/|\.json$|\/$/g, "");
  for (const matches of [typed, asPath, `${asPath}/**`].map((pattern) => glob(pattern.normalize()))) {
    const found = scenarios.filter(({ id }) => matches(id));
    if (found.length > 0) return found;
  }
  throw noSuch(
    "matches",
    typed,
    scenarios.map(({ id }) => id),
  );
}

function citing({ scenarios }: Suite, rule: string): Scenario[] {
  const found = scenarios.filter(({ rules }) => rules.includes(rule));
  if (found.length > 0) return found;
  throw noSuch("cites the rule", rule, [...new Set(scenarios.flatMap(({ rules }) => rules))]);
}

/** The scenarios that the filters leave, in the order of their ids. Each filter must match something. */
export function select(suite: Suite, { scenarios: ids = [], rule: rules = [] }: Options): Scenario[] {
  if (suite.scenarios.length === 0) {
    const folder = suite.folder.shown("scenarios/");
    throw new HarnessError(
      `There is no scenario in ${folder}. Name a suite with --suite, or make one with \`harness init\`.`,
    );
  }
  const byId = new Set(ids.flatMap((id) => matching(suite, id)));
  const byRule = new Set(rules.flatMap((rule) => citing(suite, rule)));
  const selected = suite.scenarios.filter(
    (s) => (byId.size === 0 || byId.has(s)) && (byRule.size === 0 || byRule.has(s)),
  );
  if (selected.length === 0) throw noSuch(`that matches ${listSome(ids)} cites the rule`, rules.join(", "), []);
  return selected;
}

export function selectOne(suite: Suite, id: string): Scenario {
  const selected = select(suite, { scenarios: [id] });
  if (selected.length === 1) return selected[0] as Scenario;
  throw new HarnessError(`"${id}" matches ${listSome(selected.map((scenario) => scenario.id))}. Name one of them.`);
}

/** Items are dealt out in turn, so every machine agrees on the split and shards differ by one item at most. */
export function inShard(position: number, shard: Shard | undefined): boolean {
  return !shard || position % shard.count === shard.index - 1;
}
