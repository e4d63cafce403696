import type { ChannelRule } from "../../model/channel-rules.js";
import { PathPattern } from "../../model/path-pattern.js";
import type { Scenario } from "../../model/scenario.js";
import { type Place, type Plan, START, type Step } from "../../model/step.js";
import { count } from "../../model/words.js";
import { type Engine, edited, type LiveEngine, withOptions } from "../../play/engine.js";
import { cutAlike, withHarmlessChanges } from "../../play/harmless-changes.js";
import { planOf } from "../../play/plan.js";
import { ascending, endingAt, flatMapSteps, insertAt, spread, ticksOf } from "../../play/plan-edits.js";
import type { PlayOptions } from "../../play/player.js";
import type { Viewing } from "../../play/viewing.js";
import { type ForeignLocale, foreignLocale } from "../../transport/platform.js";
import { type Baseline, lawPlan } from "./baseline.js";
import type { CheckId } from "./requirements.js";

/** Two ways to play one scenario that must give the same views. */
export interface Trial {
  /** How the second way differs from the first. */
  how: string;
  expected: Engine;
  actual: Engine;
  plan?: () => Plan;
  /** Where it joins several trials to save time: those, one by one. */
  parts?: () => Trial[];
}

export interface Subject {
  engine: LiveEngine;
  viewing: Viewing;
  /** Something else to play first, in a process that is meant to be used. */
  neighbour?: (scenario: Scenario) => Scenario;
  /** Whether it has been seen to decline an unknown method, and to live on. */
  takesNoise?: boolean;
  /** Whether it has been seen to save, and to load that. */
  hasSaves?: boolean;
}

/** Gives no trial where the scenario has nothing for the law to try. */
export type Law = (subject: Subject, baseline: Baseline) => Trial[];

const MAX_SINGLE_TICKS = 20_000;
const MAX_EXTRA_LOOKS = 100;
/** Games are cut short after this many commands, within this many steps, and the next game is played this far. */
const [MAX_CUTS, MAX_CUT_MOVES, MOVES_AFTER_CUT] = [16, 500, 60];
/** A state that a save leaves out is often short-lived, as contacts are while things still fall. */
const EARLY_TICKS = [1, 5, 20];

/** How many steps a game goes on before it is rewound. What is short-lived shows only after few. */
const REWOUND = [200, 7, 40, 2];

const playing = ({ engine, viewing }: Subject, own?: Partial<PlayOptions>): Engine =>
  withOptions(engine, { viewing, ...own });
const glance = (at: Place): Step => ({ kind: "look", purpose: "glance", at });

/** The scenario's plan with more checkpoints, for both plays. */
function watched({ scenario }: Pick<Baseline, "scenario">, moves: number[], label: string): () => Plan {
  return () => insertAt(lawPlan(scenario), moves, (at) => [{ kind: "look", purpose: "checkpoint", label, at }]);
}

/** `variant` counts from 1. */
export function repeatTrial(subject: Subject, { moves }: Pick<Baseline, "moves">, variant: number): Trial {
  return {
    how: "the scenario, to two fresh processes, the second with a larger environment, a stirred heap and pauses",
    expected: cutAlike(playing(subject), moves),
    actual: withHarmlessChanges(playing(subject), moves, variant),
  };
}

const repeatable: Law = (subject, baseline) => {
  const fresh = playing(subject, { fresh: true });
  if (subject.takesNoise) return [repeatTrial(subject, baseline, 1)];
  return [{ how: "the scenario, to two fresh processes", expected: fresh, actual: fresh }];
};

/** The requests of a game that is only played to leave something behind. With no checkpoint, it also leaves output undrained. */
function* unwatched(plan: Plan): Plan {
  for (const step of plan) if (step.kind === "request") yield { ...step, at: START, wanted: "ignored" };
}

/** The same engine, which plays something else before each plan. */
function after(engine: Engine, earlier: () => Plan): Engine {
  return edited(engine, function* (plan) {
    yield* earlier();
    yield* plan;
  });
}

/** What is short-lived, as a timer that a command starts, leaks only from a game that ends just then. */
function cutShort(subject: Subject, { scenario, moves }: Baseline): Trial[] {
  const commands: number[] = [];
  for (const step of planOf(scenario))
    if (step.kind === "request" && step.method === "command") commands.push(step.at.move);
  const reach = Math.min(moves, MAX_CUT_MOVES);
  const cuts = ascending([...commands.slice(0, MAX_CUTS), ...spread(0, reach, MAX_CUTS / 2)]).filter(
    (move) => move <= reach,
  );
  const games = function* (withEarlier: boolean): Plan {
    for (const cut of cuts) {
      if (withEarlier) yield* unwatched(endingAt(planOf(scenario), cut, () => []));
      const label = `the game after one that was cut short after ${count(cut, "step")}`;
      const opening = endingAt(lawPlan(scenario), Math.min(moves, MOVES_AFTER_CUT), (at) => [
        { kind: "look", purpose: "checkpoint", label, at },
      ]);
      yield* flatMapSteps(opening, (step) => ["label" in step ? { ...step, label } : step]);
    }
  };
  const how = `the start of the scenario, after each of ${count(cuts.length, "game")} that were cut short`;
  const actual = edited(playing(subject), () => games(true));
  const parts = (): Trial[] =>
    cuts.map((cut) => ({
      how: `the scenario, after a game that was cut short after ${count(cut, "step")}`,
      expected: playing(subject, { fresh: true }),
      actual: after(playing(subject, { fresh: true }), () => unwatched(endingAt(planOf(scenario), cut, () => []))),
      plan: watched({ scenario }, [Math.min(moves, MOVES_AFTER_CUT)], "the start of the next game"),
    }));
  const expected = playing(subject, { fresh: true });
  return cuts.length > 0 ? [{ how, plan: () => games(false), expected, actual, parts }] : [];
}

const newGame: Law = (subject, baseline) => {
  const { scenario, moves } = baseline;
  function* others(): Plan {
    for (const earlier of new Set([subject.neighbour?.(scenario) ?? scenario, scenario]))
      yield* unwatched(planOf(earlier));
  }
  function* loaded(): Plan {
    yield* unwatched(endingAt(planOf(scenario), Math.min(moves, MAX_CUT_MOVES), () => []));
    yield* [
      { kind: "save", at: START },
      { kind: "restore", at: START },
    ];
  }
  const trial = (how: string, earlier: () => Plan): Trial => ({
    how: `the scenario, to a process that had ${how}`,
    expected: playing(subject, { fresh: true }),
    actual: after(playing(subject), earlier),
  });
  return [
    trial("played other games", others),
    ...cutShort(subject, baseline),
    ...(subject.hasSaves ? [trial("just loaded a save", loaded)] : []),
  ];
};

const pipelining: Law = (subject) => {
  const [expected, actual] = [playing(subject, { oneAtATime: true }), playing(subject, { oneAtATime: false })];
  return subject.engine.pool.info?.pipelining
    ? [{ how: "the scenario, with requests sent ahead of their replies", expected, actual }]
    : [];
};

let foreign: ForeignLocale | undefined;
export function triedLocale(): ForeignLocale {
  foreign ??= foreignLocale();
  return foreign;
}

const locale: Law = (subject) => {
  const { name, env: own } = triedLocale();
  const env = { ...own, LC_ALL: name, LANG: name, LANGUAGE: name.slice(0, 5), TZ: "Pacific/Chatham" };
  return [
    {
      how: `the scenario, with LC_ALL=${name} and TZ=${env.TZ}`,
      expected: playing(subject),
      actual: playing(subject, { env }),
    },
  ];
};

const tickTimes: Law = (subject, { scenario, moves }) => {
  let batched = false;
  for (const step of planOf(scenario)) batched ||= ticksOf(step) > 1;
  const cuts = ascending([
    ...spread(0, Math.min(moves, MAX_SINGLE_TICKS), MAX_SINGLE_TICKS),
    ...spread(0, moves, MAX_SINGLE_TICKS),
  ]);
  const actual = edited(playing(subject), (plan) => insertAt(plan, cuts, () => []));
  return batched ? [{ how: "each tick on its own, with `times: 1`", expected: playing(subject), actual }] : [];
};

const checkpointPure: Law = (subject, { scenario, moves }) => {
  const looks = [0, ...spread(0, moves, MAX_EXTRA_LOOKS)];
  // Both plays have their ticks cut alike, so that only the looking differs.
  const plan = (): Plan => insertAt(lawPlan(scenario), looks, () => []);
  const actual = edited(playing(subject), (steps) => insertAt(steps, looks, (at) => [glance(at), glance(at)]));
  return [
    {
      how: "extra checkpoints, with what they drained joined to the next one",
      plan,
      expected: playing(subject),
      actual,
    },
  ];
};

const refusalPure: Law = (subject, baseline) => {
  const refused = new Set(baseline.refusals);
  const isRefused = (step: Step): boolean => step.kind === "request" && refused.has(step.at.move);
  const expected = edited(playing(subject), (plan) => flatMapSteps(plan, (step) => (isRefused(step) ? [] : [step])));
  const actual = edited(playing(subject), (plan) =>
    flatMapSteps(plan, (step) => [isRefused(step) ? ({ ...step, wanted: "ignored" } as Step) : step]),
  );
  const plan = watched(baseline, baseline.refusals, "the refusal");
  return refused.size > 0
    ? [{ how: "the scenario without its refused commands, and then with them", plan, expected, actual }]
    : [];
};

/** The channels that the suite says a load restarts, wholly or in part. */
export function restartedChannels({ rules }: Viewing): string[] {
  return [...rules].filter(([, rule]) => changedByLoad(rule).length > 0).map(([channel]) => channel);
}

function changedByLoad({ reload, grows }: ChannelRule): PathPattern[] {
  return reload ? [...reload, ...grows] : [new PathPattern("")];
}

/** The same engine, seen without the parts that a load may change. */
function lessWhatLoadsChange(subject: Subject): Subject {
  const rules = [...subject.viewing.rules].map(([channel, rule]): [string, ChannelRule] => [
    channel,
    { ...rule, ignore: [...rule.ignore, ...changedByLoad(rule)] },
  ]);
  return { ...subject, viewing: { ...subject.viewing, rules: new Map(rules), blank: new Map() } };
}

/**
 * A save and a load after each step, as rollback netcode has them. `next` gives the move after the one that was just
 * saved, so that the first play may choose them as its time allows. `saved` has those that it chose.
 */
export function rollbackTrial(
  subject: Subject,
  first: number,
  next: (move: number) => number,
): Trial & { saved: number[] } {
  const [saved, partly] = [[first], lessWhatLoadsChange(subject)];
  const reload = (at: Place): Step[] => {
    // `insertAt` reads each move only once it has made the steps of the one before.
    if (at.move === saved.at(-1)) saved.push(next(at.move));
    return [glance(at), { kind: "save", at }, { kind: "restore", at }];
  };
  const actual = edited(playing(partly), (plan) => insertAt(plan, saved, reload));
  return {
    how: "a save and a load after step upon step, against uninterrupted play",
    expected: playing(partly),
    actual,
    saved,
  };
}

function savePoints({ scenario, moves }: Baseline): number[] {
  const early: number[] = [];
  for (const step of planOf(scenario)) {
    const { tick, move } = step.at;
    for (const wanted of EARLY_TICKS)
      if (wanted > tick - ticksOf(step) && wanted <= tick) early.push(move - (tick - wanted));
  }
  return ascending([0, 1, ...early, ...spread(0, moves, 5)]).filter((move) => move <= moves);
}

export function loadTrials(subject: Subject, baseline: Baseline, move: number): Trial[] {
  const reloading = (seen: Subject, restart: boolean): Engine =>
    edited(playing(seen), (plan) =>
      insertAt(plan, [move], (at) => [
        { kind: "look", purpose: "before-reload", at },
        { kind: "save", at },
        ...(restart ? [{ kind: "restart", at } as const] : []),
        { kind: "restore", at },
        { kind: "look", purpose: "after-reload", at },
      ]),
    );
  const how = `a save after ${count(move, "step")}, its load in a fresh process and the rest of the scenario, against`;
  const [plan, partly] = [watched(baseline, [move], "the load"), lessWhatLoadsChange(subject)];
  const trials = [
    { how: `${how} uninterrupted play`, plan, expected: playing(partly), actual: reloading(partly, true) },
  ];
  if (restartedChannels(subject.viewing).length === 0) return trials;
  const loaded = { expected: reloading(subject, false), actual: reloading(subject, true) };
  return [...trials, { how: `${how} a load in the same process`, plan, ...loaded }];
}

const saveContinue: Law = (subject, baseline) => {
  const points = savePoints(baseline);
  const saves = ascending([...points, ...spread(0, Math.min(baseline.moves, MAX_CUT_MOVES), MAX_EXTRA_LOOKS)]);
  const saving = {
    how: "the scenario with saves and no load, against the same without them",
    plan: () => insertAt(lawPlan(baseline.scenario), saves, () => []),
    expected: playing(subject),
    actual: edited(playing(subject), (plan) => insertAt(plan, saves, (at) => [{ kind: "save", at }])),
  };
  return [saving, ...points.flatMap((move) => loadTrials(subject, baseline, move))];
};

/** Rollback netcode loads an earlier save into a game that has moved on. */
const rewind: Law = (subject, baseline) => {
  const [{ scenario, moves }, partly] = [baseline, lessWhatLoadsChange(subject)];
  const points = savePoints(baseline).filter((move) => move < moves);
  return points.map((move, i) => {
    const end = Math.min(moves, move + (REWOUND[i % REWOUND.length] as number));
    function* onward(): Plan {
      for (const step of endingAt(
        insertAt(planOf(scenario), [move], () => []),
        end,
        () => [],
      ))
        if (step.at.move > move) yield step;
    }
    const rewinding = (at: Place): Step[] => [
      glance(at),
      { kind: "save", at },
      ...unwatched(onward()),
      { kind: "restore", at },
    ];
    return {
      how: `a save after ${count(move, "step")}, ${end - move} more, its load in the same process and the rest of the scenario, against uninterrupted play`,
      plan: watched(baseline, [move], "the load"),
      expected: playing(partly),
      actual: edited(playing(partly), (plan) => insertAt(plan, [move], rewinding)),
    };
  });
};

/** Each law with the reason to give where no scenario has a trial for it. A law assumes those before it. */
export const LAWS: { id: CheckId; trials: Law; idle: string }[] = [
  { id: "repeatable", trials: repeatable, idle: "" },
  { id: "new-game", trials: newGame, idle: "" },
  { id: "pipelining", trials: pipelining, idle: "it does not claim pipelining" },
  { id: "locale", trials: locale, idle: "" },
  { id: "tick-times", trials: tickTimes, idle: "no scenario runs several ticks at once" },
  { id: "checkpoint-pure", trials: checkpointPure, idle: "" },
  { id: "refusal-pure", trials: refusalPure, idle: "it refused no command" },
  { id: "save-continue", trials: saveContinue, idle: "" },
  { id: "rewind", trials: rewind, idle: "no scenario has a step to take back" },
];

/** The laws whose breach would break this one too, the most basic first. */
export function basicLawsOf(id: CheckId): CheckId[] {
  if (id === "repeatable") return [];
  return [
    "repeatable",
    ...(id === "new-game" ? [] : ["new-game" as const]),
    ...(id === "rewind" ? ["save-continue" as const] : []),
  ];
}

/** The other two laws are about how requests come, which a trace changes: it sends them one by one, a tick at a time. */
export const canBeTraced = (id: CheckId): boolean => id !== "pipelining" && id !== "tick-times";
