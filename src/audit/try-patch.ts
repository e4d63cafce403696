// Holds an edited engine to more than the scenarios, since an edit may only happen to fit those.
import { patternsOf } from "../check/faults.js";
import { type Attempt, Attempter, bare } from "../fuzz/attempt.js";
import { Dice } from "../fuzz/dice.js";
import { schemaToDrawFrom } from "../fuzz/draw-from.js";
import { Guide } from "../fuzz/guide.js";
import { Limits } from "../fuzz/limits.js";
import { nudged } from "../fuzz/nudge.js";
import { ScriptMaker } from "../fuzz/script-maker.js";
import type { JsonObject } from "../json/json.js";
import type { Finding } from "../model/finding.js";
import type { Command, Scenario, Script } from "../model/scenario.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import type { EngineSchema } from "../suite/engine-schema.js";

const RUNS = 150;
const [MAX_VARIED_COMMANDS, MAX_LEFT] = [40, 0.1];

export const fieldsOf = (finding: Finding): string[] =>
  finding.kind === "view" ? patternsOf(finding) : [finding.kind];

/** Each plays the reference against the engine: as it is, and as edited. */
interface Both {
  before: Attempter;
  after: Attempter;
}

const moveOf = ({ divergence }: Attempt): number =>
  divergence?.finding.at?.move ?? (divergence ? 0 : Number.POSITIVE_INFINITY);

/** Whether drawn scripts part the edited engine from the reference anew, or still in one of the fields that the edit was to mend. */
async function drawnFindMore(
  { before, after }: Both,
  scenarios: readonly Scenario[],
  schema: EngineSchema,
  ownFields: ReadonlySet<string>,
): Promise<boolean> {
  const guide = new Guide([...(schema.ops?.keys() ?? [])], false);
  const ticks = scenarios.some(({ commands }) => commands.some(({ kind }) => kind === "tick"));
  const maker = new ScriptMaker(schema, scenarios, guide, { ticks, reloads: false }, new Limits({}, schema));
  for (let run = 1; run <= RUNS; run++) {
    const dice = new Dice(1, run);
    const attempt = await after.attempt(maker.make(dice));
    guide.learn(attempt, dice, false);
    const is = attempt.divergence?.finding;
    if (!is) continue;
    if (fieldsOf(is).some((field) => ownFields.has(field))) return true;
    // A difference that was there before, and no later, is another fault's.
    const earlier = await before.attempt(attempt.script);
    if (moveOf(earlier) > moveOf(attempt)) return true;
    // An edit that moves a step and leaves it wrong has not been proved by anything.
    const was = earlier.divergence?.finding;
    if (moveOf(earlier) === moveOf(attempt) && JSON.stringify(was?.differences) !== JSON.stringify(is.differences))
      return true;
  }
  return false;
}

/** The start of a scenario, with small changes to its commands' arguments. */
function varied(scenario: Scenario, dice: Dice): Script {
  const script = bare(scenario);
  const commands = script.commands.slice(0, MAX_VARIED_COMMANDS).map((command): Command => {
    if (command.kind !== "engine" || (script.commands.length > 1 && dice.chance(0.7))) return command;
    let { args } = command;
    for (let changes = dice.scale(4); changes > 0; changes--) args = nudged(args, dice, []) as JsonObject;
    return { ...command, args, refusal: undefined };
  });
  return { ...script, commands };
}

/**
 * With no schema, a varied scenario may be one that neither engine is meant for, so some may still differ. But the edit must
 * spoil none, and mend nearly all of those that differ.
 */
async function variedFindMore(
  { before, after }: Both,
  scenarios: readonly Scenario[],
  ownFields: ReadonlySet<string>,
): Promise<boolean> {
  let [differed, left] = [0, 0];
  for (let run = 1; run <= RUNS; run++) {
    const dice = new Dice(1, run);
    const script = varied(dice.pick(scenarios) as Scenario, dice);
    const was = await before.attempt(script);
    if (was.divergence?.finding.kind === "timeout") break;
    if (was.sharedError || was.plays.expected.failures.length > 0) continue;
    const is = await after.attempt(script);
    if (moveOf(is) < moveOf(was)) return true;
    if (was.divergence) differed++;
    if (is.divergence && fieldsOf(is.divergence.finding).some((field) => ownFields.has(field))) left++;
  }
  return left > MAX_LEFT * differed;
}

/** `isDrawn` says whether there was a schema to draw from. */
export async function tryPatch(
  session: Session,
  [reference, sound, edited]: [LiveEngine, LiveEngine, LiveEngine],
  ownFields: ReadonlySet<string>,
  scenarios: readonly Scenario[],
): Promise<{ holds: boolean; isDrawn: boolean }> {
  const both = { before: new Attempter(session, reference, sound), after: new Attempter(session, reference, edited) };
  const schema = await schemaToDrawFrom(session, reference);
  const findsMore = await (schema
    ? drawnFindMore(both, session.suite.scenarios, schema, ownFields)
    : variedFindMore(both, scenarios, ownFields));
  return { holds: !findsMore, isDrawn: schema !== undefined };
}
