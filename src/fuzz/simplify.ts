import { isObject, type Json } from "../json/json.js";
import { dropRuns } from "./drop-runs.js";

const MAX_LIFTS = 24;

/** Tries a value in the place of the one being simplified. Says whether it was kept. */
export type Offer<T> = (value: T) => Promise<boolean>;

/** The whole number nearest to `goal` that is kept, assuming that those kept lie together. */
export async function lower(value: number, goal: number, offer: Offer<number>): Promise<void> {
  if (value === goal || (await offer(goal))) return;
  // Most values that matter must be just what they are, which one try tells.
  let [kept, refused] = [value - Math.sign(value - goal), goal];
  if (kept === goal || !(await offer(kept))) return;
  while (Math.abs(kept - refused) > 1) {
    const middle = Math.trunc((kept + refused) / 2);
    if (await offer(middle)) kept = middle;
    else refused = middle;
  }
}

async function simplifyNumber(value: number, offer: Offer<Json>, allowed: (value: Json) => boolean): Promise<void> {
  let whole = value;
  if (!Number.isSafeInteger(value)) {
    whole = Math.trunc(value);
    if (!Number.isSafeInteger(whole) || !(await offer(whole))) {
      for (const short of [0, Number(value.toPrecision(2)), Number(value.toPrecision(4))])
        if (short === value || (await offer(short))) break;
      return;
    }
  }
  // The schema's own limit is found first, which costs no replay.
  let goal = whole;
  await lower(whole, 0, async (candidate) => {
    if (allowed(candidate)) goal = candidate;
    return goal === candidate;
  });
  await lower(whole, goal, offer);
}

export async function simplifyItems<T>(items: T[], offer: Offer<T[]>): Promise<T[]> {
  let kept = items;
  if (kept.length > 0 && (await offer([]))) return [];
  const keep = async (candidate: T[]): Promise<boolean> => {
    if (await offer(candidate)) kept = candidate;
    return kept === candidate;
  };
  await dropRuns({ items: () => kept, offer: keep });
  return kept;
}

/** The parts of a value, down to three levels: the operands of an expression may lie in a list in an object. */
function partsOf(value: Json, depth = 3): Json[] {
  const members = typeof value === "object" && value !== null && depth > 0 ? Object.values(value) : [];
  return [...members, ...members.flatMap((member) => partsOf(member, depth - 1))];
}

/** Puts a part of a nested value in its place, for as long as one is kept. Gives what is left. */
async function lifted(value: Json, offer: Offer<Json>, allowed: (value: Json) => boolean): Promise<Json> {
  for (const part of partsOf(value).slice(0, MAX_LIFTS))
    if (allowed(part) && (await offer(part))) return lifted(part, offer, allowed);
  return value;
}

/** Offers simpler versions of a value: fewer members and items, a part for the whole, shorter text, numbers nearer to zero. */
export async function simplify(
  value: Json,
  offer: Offer<Json>,
  allowed: (value: Json) => boolean,
  lifts = true,
): Promise<void> {
  if (typeof value === "number") await simplifyNumber(value, offer, allowed);
  else if (typeof value === "string") await simplifyItems([...value], (characters) => offer(characters.join("")));
  else if (value === true) await offer(false);
  else if (Array.isArray(value) || isObject(value)) {
    const build = (members: [string, Json][]): Json =>
      Array.isArray(value) ? members.map(([, item]) => item) : Object.fromEntries(members);
    let members = await simplifyItems(Object.entries(value), (fewer) => offer(build(fewer)));
    for (const [index, [key, member]] of members.entries()) {
      const withMember = (simpler: Json): [string, Json][] => members.with(index, [key, simpler]);
      const offerMember = async (simpler: Json): Promise<boolean> => {
        const candidate = withMember(simpler);
        if (await offer(build(candidate))) members = candidate;
        return members === candidate;
      };
      const allowsMember = (simpler: Json): boolean => allowed(build(withMember(simpler)));
      await simplify(
        lifts ? await lifted(member, offerMember, allowsMember) : member,
        offerMember,
        allowsMember,
        lifts,
      );
    }
  }
}
