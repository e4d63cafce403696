import { child, isObject, type Json } from "../json/json.js";
import type { ChannelRule } from "../model/channel-rules.js";
import type { PathPattern } from "../model/path-pattern.js";

/** Collects the names of the patterns that have matched something, so that the others can be warned of. */
export type MatchedPatterns = Set<string>;

/** A copy of `root` with what the pattern matches replaced. `undefined` drops a member and nulls an item. */
function rewrite(root: Json, pattern: PathPattern, replace: (value: Json) => Json | undefined): Json {
  const walk = (value: Json, cursor: number[]): Json | undefined => {
    if (cursor.length === 0) return value;
    if (pattern.matched(cursor)) return replace(value);
    if (Array.isArray(value)) return value.map((item, i) => walk(item, pattern.advance(cursor, String(i))) ?? null);
    if (!isObject(value)) return value;
    const members = Object.entries(value).map(([key, member]) => [key, walk(member, pattern.advance(cursor, key))]);
    return Object.fromEntries(members.filter(([, member]) => member !== undefined));
  };
  return walk(root, pattern.start) ?? null;
}

function rewriteAll(
  view: Json,
  patterns: readonly PathPattern[],
  matched: MatchedPatterns,
  replace: (value: Json) => Json | undefined,
): Json {
  let result = view;
  for (const pattern of patterns) {
    result = rewrite(result, pattern, (value) => {
      matched.add(pattern.name);
      return replace(value);
    });
  }
  return result;
}

function toWords(value: Json): Json {
  if (typeof value === "string") return (value.match(/[^ \t\n\v\f\r]+/g) ?? []).join(" ");
  if (Array.isArray(value)) return value.map(toWords);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, toWords(member)]));
}

export function without(view: Json, patterns: readonly PathPattern[], matched: MatchedPatterns): Json {
  return rewriteAll(view, patterns, matched, () => undefined);
}

/** The view after a load, less what the load appended to the arrays that may grow. */
export function lessGrowth(before: Json, after: Json, grows: readonly PathPattern[], matched: MatchedPatterns): Json {
  const trim = (pattern: PathPattern, was: Json | undefined, is: Json, cursor: number[]): Json => {
    if (cursor.length === 0 || typeof is !== "object" || is === null) return is;
    if (pattern.matched(cursor) && Array.isArray(was) && Array.isArray(is)) {
      matched.add(pattern.name);
      return is.slice(0, was.length);
    }
    const below = (step: string, member: Json): Json =>
      trim(pattern, child(was, step), member, pattern.advance(cursor, step));
    if (Array.isArray(is)) return is.map((item, i) => below(String(i), item));
    return Object.fromEntries(Object.entries(is).map(([key, member]) => [key, below(key, member)]));
  };
  return grows.reduce((view, pattern) => trim(pattern, before, view, pattern.start), after);
}

/** A view as it is hashed. The engine's own value is left as it was. */
export function applyRules(
  view: Json,
  rule: Pick<ChannelRule, "ignore" | "presence" | "words"> & { tolerance: { path: PathPattern }[] },
  matched: MatchedPatterns,
): Json {
  const kept = without(view, rule.ignore, matched);
  const present = rewriteAll(kept, rule.presence, matched, (value) => (value === null ? null : true));
  // A tolerance changes no view; it is walked until it first matches, only to know that it can.
  const untried = rule.tolerance.map(({ path }) => path).filter((path) => !matched.has(path.name));
  rewriteAll(present, untried, matched, (value) => value);
  return rule.words ? toWords(present) : present;
}

/** Whether a view's digest is all that a run which agrees needs of it. Text goes into transcripts, and caveats into reports. */
export function digestSaysAll(view: Json, isStream: boolean, caveats: readonly string[] = []): boolean {
  return caveats.length === 0 && (isStream ? Array.isArray(view) : typeof view !== "string");
}
