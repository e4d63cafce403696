import { canonicalJson } from "../json/canonical-json.js";
import { equalJson } from "../json/json.js";
import type { Note, NoteDifference } from "../model/evidence.js";
import { type Place, START, type Step } from "../model/step.js";
import { clip } from "../model/words.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { insertAt, type PlanEdit } from "../play/plan-edits.js";
import { playAlone } from "../play/play-alone.js";
import { planUpTo, type Stretch } from "../play/stretch.js";
import { NoEvidence } from "../trace/no-evidence.js";

const [SHOWN_BEFORE, MAX_VALUE_LENGTH] = [3, 200];

interface Taken {
  notes: Note[];
  dropped?: number;
}

/** Nothing, where the engine has no notes to give. */
async function takeNotes(engine: LiveEngine, { scenario, from, to }: Stretch): Promise<Taken | undefined> {
  const on = (at: Place): Step[] => [{ kind: "notes", at, on: true }];
  const switchingOn: PlanEdit = function* (plan) {
    if (from < 0) yield* on(START);
    yield* insertAt(plan, from < 0 ? [] : [from], on);
  };
  let taken: Taken | undefined;
  const plan = switchingOn(planUpTo(scenario, to, (at) => [{ kind: "notes", at, on: false }]));
  await playAlone(withOptions(engine, { fresh: true }), plan, (seen) => {
    if (seen.kind === "notes") taken = seen;
  });
  return taken;
}

function clipped(note: Note | undefined): Note | undefined {
  const text = note && canonicalJson(note.value);
  return (
    note && {
      name: note.name,
      value: text && text.length > MAX_VALUE_LENGTH ? clip(text, MAX_VALUE_LENGTH) : note.value,
      at: note.at,
    }
  );
}

const namesOf = ({ notes }: Taken): Set<string> => new Set(notes.map(({ name }) => name));

function firstDifference(taken: [Taken, Taken], isShared: (name: string) => boolean): NoteDifference | undefined {
  const [expected = [], actual = []] = taken.map(({ notes }) => notes.filter(({ name }) => isShared(name)));
  let index = 0;
  const agree = (a?: Note, b?: Note): boolean => a !== undefined && a.name === b?.name && equalJson(a.value, b.value);
  while (agree(expected[index], actual[index])) index++;
  const [a, b] = [expected[index], actual[index]];
  // A list that was cut has not ended.
  if ((!a && !b) || (!a && taken[0].dropped) || (!b && taken[1].dropped)) return undefined;
  const before = actual.slice(Math.max(0, index - SHOWN_BEFORE), index).map((note) => clipped(note) as Note);
  return { index, expected: clipped(a), actual: clipped(b), before };
}

/** The first note of a step in which two engines differ. Nothing, where all agree or neither takes any. */
export async function compareNotes(
  engines: [LiveEngine, LiveEngine],
  stretch: Stretch,
): Promise<NoteDifference | undefined> {
  const takeBoth = async (part: Stretch): Promise<[Taken, Taken]> => [
    (await takeNotes(engines[0], part)) ?? { notes: [] },
    (await takeNotes(engines[1], part)) ?? { notes: [] },
  ];
  const [expected, actual] = await takeBoth(stretch);
  const names = [namesOf(expected), namesOf(actual)];
  const isShared = (name: string): boolean => names.every((own) => own.has(name));
  // A side may know a name and only not take it in this step, which the steps before it can show.
  if (stretch.from >= 0 && !names.every((own) => [...own].every(isShared))) {
    for (const [side, taken] of (await takeBoth({ ...stretch, from: -1, to: stretch.from })).entries())
      for (const name of namesOf(taken)) names[side]?.add(name);
  }
  const difference = firstDifference([expected, actual], isShared);
  const dropped = Math.max(expected.dropped ?? 0, actual.dropped ?? 0);
  const compared = actual.notes.filter(({ name }) => isShared(name)).length;
  if (difference) return difference;
  if (dropped > 0)
    throw new NoEvidence(`the first ${compared} agree, and ${dropped} more were cut. Take fewer notes in this step.`);
  if (compared === 0 && expected.notes.length + actual.notes.length > 0)
    throw new NoEvidence(
      "in this step the engines take none under the same name. Call the kit's note(name, value) alike in both.",
    );
  return undefined;
}
