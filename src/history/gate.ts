import { child, isObject, type Json, type JsonObject } from "../json/json.js";
import { fromPointer, toPointer } from "../json/pointer.js";
import { HarnessError } from "../model/harness-error.js";
import type { LockSummary } from "../model/lock-summary.js";
import { PathPattern } from "../model/path-pattern.js";
import { clip, listSome } from "../model/words.js";

/** `--only` and `--rename`, as they are typed. */
export interface GateOptions {
  only?: string[];
  rename?: string[];
}

interface Rename {
  from: string[];
  to: string[];
  values: number;
  /** How many could not move, since the new name was taken. */
  clashes: number;
}

function pointerOf(flag: string, typed: string): string {
  if (typed.startsWith("/") && typed.length > 1) return typed;
  throw new HarnessError(
    `${flag} takes paths that start with a channel, as in /state/units/*/hp, and not "${clip(typed, 100)}".`,
  );
}

function renameOf(typed: string): Rename {
  const [from = [], to = [], ...more] = typed.split(/=(?=\/)/).map((side) => fromPointer(pointerOf("--rename", side)));
  const [fromStars, toStars] = [from, to].map((path) => path.filter((step) => step === "*").length);
  if (
    to.length > 0 &&
    more.length === 0 &&
    fromStars === toStars &&
    ![...from, ...to].includes("**") &&
    ![from.at(-1), to.at(-1)].includes("*")
  )
    return { from, to, values: 0, clashes: 0 };
  throw new HarnessError(
    `--rename takes OLD=NEW with as many * in each and a name at each end, as in /state/units/*/hp=/state/units/*/health, and not "${clip(typed, 100)}".`,
  );
}

/** Takes out all that a pattern matches. Gives each value with the steps that the stars stood for. */
function takeOut(
  root: Json | undefined,
  [step = "", ...rest]: readonly string[],
  stars: string[] = [],
): [string[], Json][] {
  if (typeof root !== "object" || root === null) return [];
  if (step === "*") return Object.entries(root).flatMap(([key, member]) => takeOut(member, rest, [...stars, key]));
  const member = child(root, step);
  if (rest.length > 0 || member === undefined || !isObject(root))
    return takeOut(rest.length > 0 ? member : undefined, rest, stars);
  delete root[step];
  return [[stars, member]];
}

/** Says whether there was room. A value that is there already stays. */
function putIn(root: Json, [step = "", ...rest]: readonly string[], value: Json): boolean {
  const member = child(root, step);
  if (member !== undefined) return rest.length > 0 && putIn(member, rest, value);
  if (!isObject(root)) return false;
  const own = rest.reduceRight<Json>((inner, key) => ({ [key]: inner }), value);
  Object.defineProperty(root, step, { value: own, enumerable: true, writable: true, configurable: true });
  return true;
}

/** What a change of the lock is allowed to be. */
export class Gate {
  readonly #only: PathPattern[];
  readonly #renames: Rename[];
  readonly #renamed: PathPattern[];

  constructor({ only = [], rename = [] }: GateOptions) {
    this.#only = only.map((typed) => new PathPattern(pointerOf("--only", typed)));
    this.#renames = rename.map(renameOf);
    this.#renamed = this.#renames.flatMap(({ from, to }) => [from, to]).map((path) => new PathPattern(toPointer(path)));
  }

  get isSet(): boolean {
    return this.#only.length + this.#renames.length > 0;
  }

  get renames(): LockSummary["renames"] {
    const renames = this.#renames.map(({ from, to, values }) => ({ from: toPointer(from), to: toPointer(to), values }));
    return renames.length > 0 ? renames : undefined;
  }

  /** Whether a rename is about a channel. Such a one must be looked into even where its digest has not moved. */
  renamesIn(channel: string): boolean {
    return this.#renamed.some((pattern) => pattern.reaches([channel]));
  }

  /** The old views, by channel, as they would be under the new names. */
  renamed(views: JsonObject): JsonObject {
    const root = this.#renames.length > 0 ? structuredClone(views) : views;
    for (const rename of this.#renames) {
      for (const [stars, value] of takeOut(root, rename.from)) {
        const filled = (path: string[], left = [...stars]): string[] =>
          path.map((step) => (step === "*" ? (left.shift() as string) : step));
        if (putIn(root, filled(rename.to), value)) rename.values++;
        else {
          rename.clashes++;
          putIn(root, filled(rename.from), value);
        }
      }
    }
    return root;
  }

  /** Whether a pattern speaks of the items of an array by their index. */
  reachesInto(path: readonly string[]): boolean {
    return this.#only.some((pattern) => pattern.reaches(path) && !pattern.covers(path));
  }

  /** A rename must move no value, unless `--only` allows that. With no `--only`, all else may move. */
  allows(path: readonly string[]): boolean {
    if (this.#only.some((pattern) => pattern.covers(path))) return true;
    return this.#only.length === 0 && !this.#renamed.some((pattern) => pattern.reaches(path));
  }

  /** Why a change does not pass, a reason a line. */
  objections({ fields, omitted, unpaired, checkpoints, renames = [] }: LockSummary): string[] {
    if (!this.isSet) return [];
    const flag = this.#only.length > 0 ? "--only" : "--rename";
    const refused = fields.filter((field) => field.refused);
    return [
      ...refused.map(({ path, kind }) =>
        kind === "unknown"
          ? `${path} moved, and with no stored values ${flag} cannot tell where`
          : `${path} is ${kind}, which ${flag} does not allow`,
      ),
      ...(omitted && refused.length === fields.length ? [`and ${omitted} more patterns`] : []),
      ...unpaired.flatMap(({ scenario, change, labels }) =>
        change === "removed"
          ? `${scenario}${labels ? ` at ${listSome(labels)}` : ""} is no longer pinned, so nothing shows that it has not moved`
          : [],
      ),
      ...renames.flatMap(({ from, values }) =>
        values > 0 ? [] : `--rename found no ${from} that has moved, so it proves nothing`,
      ),
      ...this.#renames.flatMap(({ from, to, clashes }) =>
        clashes > 0 ? `${toPointer(to)} was there already beside ${toPointer(from)}, so that is no rename` : [],
      ),
      ...(checkpoints > 0 ? [] : ["the two locks have no checkpoint in common, so nothing was compared"]),
    ];
  }
}
