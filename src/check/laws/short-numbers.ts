import type { Json } from "../../json/json.js";
import { significantDigits } from "../causes/evidence.js";

/** So many distinct numbers that end at the very same place do not do so by chance. */
const TELLING = 5;
/** How many values are looked at. */
const MAX_VALUES = 200_000;

/** Notices a JSON library that prints doubles with too few digits. */
export class ShortNumbers {
  readonly #fractions = new Set<number>();
  #values = 0;

  get wantsMore(): boolean {
    return this.#values < MAX_VALUES;
  }

  add(value: Json): void {
    this.#values++;
    if (typeof value === "number" && !Number.isInteger(value)) this.#fractions.add(value);
    if (typeof value === "object" && value !== null && this.wantsMore)
      for (const member of Object.values(value)) this.add(member);
  }

  get warning(): string | undefined {
    const decimals = (value: number): number =>
      significantDigits(value) - 1 - Number(value.toExponential().split("e")[1]);
    const endsAt = (lengthOf: (value: number) => number, most: number): boolean => {
      const lengths = Array.from(this.#fractions, lengthOf);
      return lengths.every((length) => length <= most) && lengths.filter((length) => length === most).length >= TELLING;
    };
    const digits = [14, 15].find((most) => endsAt(significantDigits, most));
    const limit = endsAt(decimals, 6) ? "6 decimals" : digits && `${digits} digits`;
    return limit
      ? `no number has more than ${limit}, so the views may be rounded as they are printed, which hides small differences`
      : undefined;
  }
}
