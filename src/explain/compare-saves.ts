import { probesBetween } from "../check/pinpoint.js";
import { diffValues } from "../compare/diff-values.js";
import { DifferenceList } from "../compare/difference-list.js";
import { decodeUtf8 } from "../json/decode-utf8.js";
import type { Json } from "../json/json.js";
import { parseJson } from "../json/parse-json.js";
import { fromPointer } from "../json/pointer.js";
import { stepFields } from "../judge/failure-findings.js";
import type { HiddenDifference } from "../model/evidence.js";
import type { Scenario } from "../model/scenario.js";
import type { Place } from "../model/step.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { ascending, insertAt, type PlanEdit } from "../play/plan-edits.js";
import { playAlone } from "../play/play-alone.js";
import { planUpTo, type Stretch } from "../play/stretch.js";
import type { Suite } from "../suite/suite.js";
import { NoEvidence } from "../trace/no-evidence.js";

type Saves = Map<number, { at: Place; data: string }>;

async function savesAt(engine: LiveEngine, scenario: Scenario, moves: number[]): Promise<Saves> {
  const saves: Saves = new Map();
  const saving: PlanEdit = (plan) => insertAt(plan, moves, (at) => [{ kind: "save", at, shown: true }]);
  const last = moves.at(-1) as number;
  const plan = saving(planUpTo(scenario, last, () => []));
  await playAlone(
    withOptions(engine, { fresh: true }),
    plan,
    (seen) => seen.kind === "save" && saves.set(seen.at.move, seen),
  );
  return saves;
}

function asJson(data: string): Json | undefined {
  try {
    return parseJson(decodeUtf8(Buffer.from(data, "base64")));
  } catch {
    return undefined;
  }
}

/** The fields in which two saves differ, none where they are no JSON, and nothing where they agree. */
function savesDiffer(a: string, b: string, excused: ReadonlySet<string>): DifferenceList | undefined {
  if (a === b) return undefined;
  const [expected, actual, list] = [asJson(a), asJson(b), new DifferenceList()];
  if (expected === undefined || actual === undefined) return list;
  diffValues(expected, actual, (difference) => {
    if (!difference.path.some((step) => excused.has(step))) list.add(difference);
  });
  return list.total > 0 ? list : undefined;
}

/** The names of the fields that may differ in the views. A save that differs only in those is not wrong either. */
export function excusedNames({ config, known }: Suite): Set<string> {
  const patterns = [...config.channels.values()].flatMap(({ ignore, presence, tolerance }) => [
    ...ignore,
    ...presence,
    ...tolerance.map(({ path }) => path),
  ]);
  const pointers = [...patterns.map(({ text }) => text), ...known.flatMap(({ entry }) => entry.path ?? [])];
  return new Set(pointers.flatMap((pointer) => fromPointer(pointer).findLast((step) => !step.startsWith("*")) ?? []));
}

/**
 * The step from which two engines' saves differ, where that is before `stretch`; or nothing,
 * where they agree until then.
 */
export async function compareSaves(
  [expected, actual]: [LiveEngine, LiveEngine],
  { scenario, from: last }: Stretch,
  excused: ReadonlySet<string>,
): Promise<{ hidden: HiddenDifference; move: number } | undefined> {
  let [from, to, bytes] = [0, last, 1];
  for (let moves = ascending([0, last]); last >= 0; moves = probesBetween(from, to, bytes)) {
    const [wanted, given] = [await savesAt(expected, scenario, moves), await savesAt(actual, scenario, moves)];
    if (wanted.size + given.size === 0) return undefined;
    if (Math.min(wanted.size, given.size) < moves.length) return undefined;
    const differences = (move: number): DifferenceList | undefined =>
      savesDiffer(wanted.get(move)?.data ?? "", given.get(move)?.data ?? "", excused);
    if (moves[0] === 0 && differences(0))
      throw new NoEvidence("the engines' saves differ from the start. Give both the same format, best of all JSON.");
    const found = differences(to);
    if (!found) return undefined;
    // A difference that has healed again is not what the views go on to show.
    from = moves.findLast((move) => !differences(move)) ?? from;
    to = moves.find((move) => move > from) as number;
    bytes = given.get(to)?.data.length ?? 1;
    if (to - from > 1) continue;
    const { command, tick = 0, op, source } = stepFields(scenario, given.get(to)?.at as Place);
    return { hidden: { command, tick, op, source, ...(differences(to) as DifferenceList).report([]) }, move: to };
  }
  return undefined;
}
