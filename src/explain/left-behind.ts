// A law's second play has steps that the first has not: an earlier game, a look, a save and its load. When the plays then
// differ in what a line reads, one of those steps wrote it, or should have.
import type { CheckId } from "../check/laws/requirements.js";
import type { Step } from "../model/step.js";
import type { Site } from "../source/instrument.js";
import { plainName } from "../source/outline.js";
import { Events, stackOf } from "../trace/events.js";
import type { Origin } from "../trace/origins.js";
import { isAside, type Segment } from "../trace/recorder.js";

export interface Blamed {
  site: Site;
  why: string;
}

/** What ran in one step, as far as it bears on some state. */
interface Handling {
  step: Step;
  /** The first function that it called. */
  entry?: Site;
  /** The stacks of its last write of that state, and of its last other use. */
  write?: Site[];
  use?: Site[];
  /** The stack of its last write of any member, which may be that state under another name. */
  anyWrite?: Site[];
  /** Those of each function's last such write. */
  writes: Map<string | undefined, Site[]>;
}

/** `name` is plain, so `_map` and `map` are told apart by their spelling, where a site has that. */
function handlingIn(segment: Segment, sites: readonly Site[], [name, spelling] = ["", ""]): Handling {
  const handling: Handling = { step: segment.step as Step, writes: new Map() };
  const reads = (site: Site | undefined): boolean =>
    site?.reads.includes(name) === true && (site.holders[name] ?? spelling) === spelling;
  const sets = (site: Site): boolean =>
    site.sets.includes(name) && (site.name.match(/[\w$#]+/g)?.includes(spelling) ?? true);
  for (const events = new Events(segment, sites); events.next(); ) {
    const { kind, site, frame } = events;
    if (kind === "enter" && site.function) handling.entry ??= site;
    if (kind === "enter" && reads(frame?.from)) handling.use = stackOf(events.moment).slice(1);
    if (kind !== "value") continue;
    // A key of a new object has no owner before it.
    if (site.sets.some((name) => name[0] === ".") && /\W/.test(site.name)) {
      handling.anyWrite = stackOf(events.moment);
      handling.writes.set(site.function, handling.anyWrite);
    }
    if (!site.isLocal && sets(site)) handling.write = stackOf(events.moment);
    else if (reads(site)) handling.use = stackOf(events.moment);
  }
  return handling;
}

function doing({ step }: Handling, law: CheckId): string {
  if (step.kind === "save") return "in the save";
  if (step.kind === "restore") return "in the load";
  if (step.kind === "look") return "in a checkpoint";
  return law === "refusal-pure" ? "in the refused command" : law === "rewind" ? "after the save" : "in an earlier game";
}

/** Where two objects were seen to differ in one member alone: its key. With more, they may be two objects. */
function differingKey({ expected, actual }: Origin): string | undefined {
  const [a = [], b = []] = [expected, actual].map(({ value = "" }) =>
    value[0] === "{" ? [...value.matchAll(/"(\w+)":([^,}]*)/g)] : [],
  );
  const [first, second] = a.filter(([field], i) => field !== b[i]?.[0]);
  return !second && a.every(([, key], i) => key === b[i]?.[1]) ? first?.[1] : undefined;
}

/** The names that a site may have its value from and that outlive a call, the likeliest first, each with its spelling. */
function stateOf(origin: Origin, site: Site, sites: readonly Site[]): [name: string, spelling: string][] {
  const isLocal = (name: string): boolean =>
    sites.some(
      (one) =>
        one.isLocal &&
        one.function &&
        one.function === site.function &&
        one.path === site.path &&
        one.sets.includes(name),
    );
  // A library, a constant or a variable of a pattern is never set so.
  const isSet = (name: string): boolean =>
    sites.some((one) => one.sets.includes(name) && !(one.isLocal && one.function));
  const key = differingKey(origin);
  // The last name of a field's path is the field, and those before it only hold it.
  const held = Object.entries(site.holders)
    .filter(([name]) => !isLocal(name) && name !== ".length" && isSet(name))
    .reverse();
  return key ? [[`.${plainName(key)}`, key]] : held.slice(0, 4);
}

/** The functions that run as the game is played. */
function ordinaryFunctions(segments: readonly Segment[], sites: readonly Site[]): Set<string | undefined> {
  const names = new Set<string | undefined>();
  for (const segment of segments.filter(({ step }) => step?.kind === "request" && !isAside(step)))
    for (const events = new Events(segment, sites); events.next(); ) names.add(events.site.function);
  return names;
}

/** The suspects of a difference, best first, and the state that it is about. `own` is the line of the difference itself. */
export function leftBehind(
  origin: Origin,
  own: Blamed,
  law: CheckId,
  segments: readonly Segment[],
  where: Segment,
  sites: readonly Site[],
): { suspects: Blamed[]; state?: string } {
  if (law === "repeatable" || law === "locale") return { suspects: [own] };
  const earlier = segments.slice(0, segments.indexOf(where));
  const asides = earlier.filter(({ step }) => isAside(step)).slice(-200);
  const isOfLaw = ({ step }: Handling): boolean =>
    step.kind !== "look" || law === "checkpoint-pure" || law === "stream-drain";
  const tried = stateOf(origin, own.site, sites).map(([name, state]) => ({
    state,
    steps: asides.map((one) => handlingIn(one, sites, [name, state])).filter(isOfLaw),
  }));
  const isLoaded = asides.some(({ step }) => step?.kind === "restore") && law !== "new-game";
  const inSaves = ({ steps }: (typeof tried)[number]): boolean =>
    steps.some(({ step, write, use }) => step.kind === "save" && (write ?? use));
  const best = (isLoaded
    ? tried.find((one) => !inSaves(one))
    : tried.find(({ steps }) => steps.some(({ write }) => write))) ??
    tried[0] ?? { state: undefined, steps: asides.map((one) => handlingIn(one, sites)).filter(isOfLaw) };
  const { state } = best;
  const last = best.steps.findLast(({ write }) => write) ?? best.steps.findLast(({ use }) => use);
  const stack = last?.write ?? last?.use ?? [];
  const did = last && `${last.write ? "wrote" : "used"} ${state} ${doing(last, law)}`;
  const ordinary = ordinaryFunctions(segments, sites);
  // The game's own functions do what they are for. The fault is in whoever calls one from a checkpoint or a save.
  const outsider = last?.step.kind === "request" ? undefined : stack.find((site) => !ordinary.has(site.function));
  const writers = [...new Set([outsider ?? [], stack.slice(0, 2)].flat())].map((site) => ({
    site,
    why: site === stack[0] ? `${did}` : `led to the line that ${did}`,
  }));
  const unmentioned = (kind: Step["kind"], what: string): Blamed[] => {
    const handling = best.steps.findLast(({ step }) => step.kind === kind);
    const site = handling?.write?.[0] ?? handling?.use?.[0] ?? handling?.entry;
    return site
      ? [
          {
            site,
            why:
              site === handling?.entry
                ? `is the ${what}${state ? `, and no line that ran in it names ${state}` : ""}`
                : `has ${state} in the ${what}`,
          },
        ]
      : [];
  };
  const start = earlier
    .concat(where)
    .findLast(({ step }) => step?.kind === "request" && step.at.move === 0 && !isAside(step));
  const entry = start && handlingIn(start, sites).entry;
  const verb = origin.actual.site.sets.length > 0 || own.site.kind !== "read" ? "used" : "read";
  const reader = state ? { ...own, why: `next ${verb} ${state}, and ${own.why}` } : own;
  if (law === "new-game")
    return {
      state,
      suspects: [
        ...writers.slice(0, 1),
        ...(entry ? [{ site: entry, why: "starts the next game" }] : []),
        reader,
        ...writers.slice(1),
      ],
    };
  if (!isLoaded) {
    // These steps should write nothing at all.
    const stray = last?.write ? undefined : best.steps.findLast(({ anyWrite }) => anyWrite);
    // They build their own results, so a write by one of the game's functions is the likelier.
    const written = [...(stray?.writes ?? [])].find(([name]) => ordinary.has(name))?.[1] ?? stray?.anyWrite ?? [];
    const caller = stray?.step.kind === "request" ? undefined : written.find((site) => !ordinary.has(site.function));
    const strays = [...new Set([caller ?? [], written.slice(0, 2)].flat())].map((site) => ({
      site,
      why: `${site === written[0] ? "" : "led to the line that "}wrote ${written[0]?.name} ${doing(stray as Handling, law)}`,
    }));
    return { state, suspects: [...strays, ...writers, reader] };
  }
  const [saving, loading] = [unmentioned("save", "save"), unmentioned("restore", "load")];
  return {
    state,
    suspects: law === "rewind" ? [...loading, ...writers.slice(0, 1), reader] : [...saving, ...loading, reader],
  };
}
