// Small changes to a value that reached new code, whose neighbours are likelier than a fresh draw to reach more.
import { isObject, type Json } from "../json/json.js";
import type { Dice } from "./dice.js";

type Compared = readonly (number | string)[];

function nudgedNumber(value: number, dice: Dice, compared: Compared): number {
  const known = dice.pick(compared.filter((one) => typeof one === "number"));
  const from = known !== undefined && dice.chance(0.5) ? known : value;
  return dice.pick([from + 1, from - 1, from === value ? 2 * from : from, from === value ? -from : from]) as number;
}

function nudgedText(value: string, dice: Dice, compared: Compared): string {
  // A parser may compare the codes of characters.
  const known = dice.pick(compared.filter((one) => typeof one === "string" || (one >= 9 && one < 127))) ?? "";
  const [letters, word] = [[...value], typeof known === "string" ? known : String.fromCharCode(known)];
  const at = dice.between(0, Math.max(0, letters.length - 1));
  const [here = "", other] = [letters[at], dice.between(0, Math.max(0, letters.length - 1))];
  const choice = dice.between(0, 6);
  if (choice === 0) return word;
  if (choice <= 2) [letters[at], letters[other]] = [letters[other] ?? "", here];
  else letters[at] = [dice.pick(letters) ?? "", word, "", here + (word || here)][choice - 3] as string;
  return letters.join("");
}

/** The value with one of its parts changed. `compared` are the values that the engine's conditions compare with. */
export function nudged(value: Json, dice: Dice, compared: Compared): Json {
  if (typeof value === "number") return nudgedNumber(value, dice, compared);
  if (typeof value === "string") return nudgedText(value, dice, compared);
  if (typeof value === "boolean") return !value;
  if (Array.isArray(value) && value.length > 0) {
    const at = dice.between(0, value.length - 1);
    const item = value[at] as Json;
    const others = dice.chance(0.8) ? [nudged(item, dice, compared)] : dice.chance(0.5) ? [] : [item, item];
    return value.toSpliced(at, 1, ...others);
  }
  const [key, member] = (isObject(value) && dice.pick(Object.entries(value))) || [];
  return key === undefined ? value : { ...(value as object), [key]: nudged(member as Json, dice, compared) };
}
