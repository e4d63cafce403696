// In a suite of functions, each command is a call that stands by itself, with a checkpoint of its own.
import { canonicalJson } from "../json/canonical-json.js";
import { stepFields } from "../judge/failure-findings.js";
import type { Finding } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import type { ScenarioResult } from "../model/report.js";
import type { Command, Scenario } from "../model/scenario.js";
import { clip } from "../model/words.js";
import type { Suite } from "../suite/suite.js";

export function isOfCalls({ config }: Suite, { checkpointEvery, commands }: Scenario): boolean {
  const isOfFunctions = [...config.engines.values()].some(({ functions }) => functions);
  return isOfFunctions && checkpointEvery === "command" && commands.every(({ kind }) => kind === "engine");
}

/** A difference at a call's checkpoint is that call's own, so it needs no pinpointing. */
export function atItsCall(scenario: Scenario, finding: Finding): Finding {
  const command = scenario.commands[finding.at?.command ?? -1];
  if (finding.kind !== "view" || !finding.at || command?.kind !== "engine") return finding;
  const sent = `${command.op} ${clip(canonicalJson(command.args), 300)}`;
  return { ...finding, ...stepFields(scenario, finding.at), sent, isCall: true, rank: "primary" };
}

/** For each function, how many of its calls agree, and how many it has. The checkpoint after the start is the first call's. */
export function callsByFunction(scenario: Scenario, { channels = {} }: ScenarioResult): ScenarioResult["functions"] {
  const marks = Object.values(channels);
  if (marks.length === 0) return undefined;
  const isAt = (pattern: RegExp, [index]: [number, Command]): boolean =>
    marks.every((own) => pattern.test(own[index + 1] ?? "-"));
  const played = [...scenario.commands.entries()].filter((call) => !isAt(/-/, call));
  const calls = indexBy(played, ([, command]) => (command.kind === "engine" ? [command.op] : []));
  return Object.fromEntries(
    Array.from(calls, ([op, own]) => [op, [own.filter((call) => isAt(/[=~]/, call)).length, own.length]]),
  );
}
