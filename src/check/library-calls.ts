// In a suite of functions, each command is a call that stands by itself, with a checkpoint of its own.
import { canonicalJson } from "../json/canonical-json.js";
import { stepFields } from "../judge/failure-findings.js";
import { type Finding, isOpen } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";
import type { ScenarioResult } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { clip } from "../model/words.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { planOf } from "../play/plan.js";
import { recordingOutcomes } from "../play/plan-edits.js";
import { type Play, playAlone } from "../play/play-alone.js";

/** The first failing call of so many functions is made once more, for what it logs. */
const MAX_LOGGED = 8;

/** A difference at a call's checkpoint is that call's own, so it needs no pinpointing. */
function atItsCall(scenario: Scenario, finding: Finding): Finding {
  const command = scenario.commands[finding.at?.command ?? -1];
  if (finding.kind !== "view" || !finding.at || command?.kind !== "engine") return finding;
  const sent = `${command.op} ${clip(canonicalJson(command.args), 300)}`;
  return { ...finding, ...stepFields(scenario, finding.at), sent, isCall: true, rank: "primary" };
}

/** What an engine logs of a call that throws or gives an error. Earlier ones that do are left out, for their output. */
async function logOf(engine: LiveEngine, { start, commands }: Scenario, index: number): Promise<string | undefined> {
  const fresh = withOptions(engine, { fresh: true });
  const calls = commands.slice(0, index + 1).map((call) => ({ ...call, refusal: undefined }));
  const refused = new Set<number>();
  const earlier = recordingOutcomes(planOf({ start, commands: calls.slice(0, -1), isOfCalls: true }));
  const { failedCommands } = await playAlone(fresh, earlier, (seen) => {
    if (seen.kind === "outcome" && !seen.outcome.ok) refused.add(seen.at.command);
  });
  const quiet = calls.filter((_, i) => !refused.has(i) && !failedCommands.has(i));
  const [failure] = (await playAlone(fresh, planOf({ start, commands: quiet }))).failures;
  return failure?.at.command === quiet.length - 1 ? failure.log : undefined;
}

/** The findings, each at its call, and with the text of what was thrown there. A call that gave an error has no other. */
export async function asCalls(scenario: Scenario, engine: LiveEngine, given: readonly Finding[]): Promise<Finding[]> {
  const errors = new Map(given.filter(({ kind }) => kind === "protocol").map((one) => [one.command, one]));
  const findings = given.flatMap((finding): Finding | [] => {
    const one = atItsCall(scenario, finding);
    const error = one.isCall && isOpen(one) ? errors.get(one.command) : undefined;
    if (!error) return one;
    return error.known ? Object.assign({ ...one }, { known: true, why: error.why, rank: undefined }) : [];
  });
  const mayHaveThrown = ({ kind, log, differences = [] }: Finding): boolean =>
    !log &&
    (kind === "protocol" || differences.some(({ path, actual }) => path.endsWith("/threw") && actual !== undefined));
  const byOp = indexBy(findings, (one) =>
    one.op && one.engine === engine.name && isOpen(one) && mayHaveThrown(one) ? [one.op] : [],
  );
  const logs = new Map<number | undefined, string | undefined>();
  for (const [first] of [...byOp.values()].slice(0, MAX_LOGGED))
    logs.set(first?.command, await logOf(engine, scenario, first?.command ?? 0));
  // Of a call's findings, the first has it.
  return findings.map((one) => {
    const log = one.engine === engine.name && logs.get(one.command);
    return log && logs.delete(one.command) ? Object.assign({ ...one }, { log }) : one;
  });
}

/** Whether a call was made, and agreed. The checkpoint after the start is the first call's. */
function agrees({ channels = {} }: ScenarioResult, index: number): boolean {
  const marks = Object.values(channels);
  return marks.length > 0 && marks.every((own) => /[=~]/.test(own[index + 1] ?? "-"));
}

/** For each function, how many of its calls agree, and how many it has. */
export function callsByFunction(
  scenario: Scenario,
  result: ScenarioResult,
  plays: readonly Play[],
): ScenarioResult["functions"] {
  if (Object.keys(result.channels ?? {}).length === 0) return undefined;
  const failed = new Set(plays.flatMap(({ failedCommands }) => [...failedCommands]));
  const calls = indexBy([...scenario.commands.entries()], ([, command]) =>
    command.kind === "engine" ? [command.op] : [],
  );
  return Object.fromEntries(
    Array.from(calls, ([op, own]) => [
      op,
      [own.filter(([i]) => agrees(result, i) && !failed.has(i)).length, own.length],
    ]),
  );
}

/** The scenario with only the calls that agreed. */
export function agreeingCalls(scenario: Scenario, result: ScenarioResult): Scenario {
  return {
    ...scenario,
    id: `${scenario.id} less what differs`,
    commands: scenario.commands.filter((_, i) => agrees(result, i)),
  };
}
