import { type Finding, isOpen } from "../model/finding.js";
import type { Scenario } from "../model/scenario.js";
import {
  account,
  agreed,
  differing,
  excused,
  partlyExcused,
  sumOf,
  type Tally,
  type TallyPart,
  unchecked,
  unclaimed,
} from "../model/tally.js";
import { count } from "../model/words.js";
import { labelsOf } from "../play/plan.js";
import type { Judgement } from "./judge.js";

/** The commands that assert something by themselves, by index. The start is -1. */
function assertingCommands({ start, commands }: Scenario): number[] {
  const own = commands.flatMap((command, index) =>
    command.kind === "expect" || command.kind === "reload" || ("refusal" in command && command.refusal) ? index : [],
  );
  return start.refusal ? [-1] : own;
}

/** How many things a scenario asks to have checked. */
export function itemsOf(scenario: Scenario, isCompared = scenario.locked): number {
  return assertingCommands(scenario).length + (isCompared ? labelsOf(scenario).length : 0);
}

/** `marks` has a text for each channel, as in a report's `channels`. */
function checkpointsTally(marks: readonly string[], reached: number, isAnyLeftOut: boolean): TallyPart[] {
  let [same, open, known, uncompared] = [0, 0, 0, 0];
  for (let index = 0; index < reached; index++) {
    let row = "";
    for (const channel of marks) row += channel[index];
    if (row.includes("x")) open++;
    else if (row.includes("k")) known++;
    else if (row.includes("=") || row.includes("~")) same++;
    else uncompared++;
  }
  return [agreed(same), differing(open), excused(known + (isAnyLeftOut ? uncompared : 0))];
}

/** The tally of one play. `labels` are the checkpoints that it was to compare, and `marks` say how each channel did at them. */
export function tallyOfPlay(
  { comparison: { scenario, engines }, views, plays, caveats, asserted }: Judgement,
  findings: readonly Finding[],
  labels: readonly string[],
  marks: readonly string[],
): Tally {
  const engine = engines.actual.name;
  const here = `${scenario.id} on ${engine}`;
  const reached = Math.min(plays.actual.rows.length, labels.length);
  // A play ends early at a fatal failure, or where the engines no longer play the same game.
  const ending = findings.findLast(({ kind }) => kind !== "view" && kind !== "expect" && kind !== "flaky");
  const unreached = (amount: number, noun: string, from = ""): TallyPart =>
    (ending?.known ? excused : unchecked)(amount, `${here}: ${count(amount, noun)} never reached${from}`);
  const failed = new Map(
    findings.filter(({ kind }) => kind !== "view").map((finding) => [finding.at?.command, isOpen(finding)]),
  );
  const assertions = assertingCommands(scenario);
  const checked = assertions.filter((index) => asserted.checked.has(index));
  const those = (isFailedOpen: boolean | undefined): number =>
    checked.filter((index) => failed.get(index) === isFailedOpen).length;
  const leftOut = asserted.leftOut.size;
  const unlisted = plays.expected.unlisted + plays.actual.unlisted;
  return sumOf([
    account(
      { amount: labels.length, noun: "checkpoint", of: here },
      ...checkpointsTally(marks, reached, views.leftOut.size > 0),
      unreached(labels.length - reached, "checkpoint", `, from ${labels[reached]} on`),
    ),
    account(
      { amount: assertions.length, noun: "assertion", of: here },
      agreed(those(undefined)),
      differing(those(true)),
      excused(those(false)),
      excused(leftOut, `${here}: ${count(leftOut, '"expect" op')} on channels that it takes no part in`),
      unreached(assertions.length - checked.length - leftOut, "assertion"),
    ),
    ...[...views.leftOut].map((channel) =>
      partlyExcused(`${engine}: the channel "${channel}", which an engine's "channels" leaves out`),
    ),
    ...[...caveats].map((caveat) => partlyExcused(`${here}: a checkpoint has the caveat "${caveat}"`)),
    unlisted > 0 && unclaimed(`${here}: ${count(unlisted, "more failure")}, which are not listed`),
  ]);
}
