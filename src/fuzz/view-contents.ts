import { isObject, type Json, type JsonObject } from "../json/json.js";
import type { Views } from "../model/observation.js";

/** Views can be huge, so only this many of their values are read. */
const MAX_VALUES = 3000;

/** What a game's views held at one moment: things that a command might name. */
export class ViewContents {
  /** The plain members of each object, which belong together as a unit's floor and column do. */
  readonly records: JsonObject[] = [];
  readonly numbers: number[] = [];
  readonly strings: string[] = [];
  /** The shapes and short words that were there, to tell a new kind of state from one seen before. */
  readonly traits = new Set<string>();
  #left = MAX_VALUES;

  constructor(views: Views) {
    for (const [channel, view] of views) this.#read(view, channel);
  }

  #read(value: Json, path: string): void {
    if (this.#left-- <= 0) return;
    if (typeof value === "number") {
      this.numbers.push(value);
      this.traits.add(`${path} ${Math.sign(value) * Math.ceil(Math.log10(Math.abs(value) + 1))}`);
    } else if (typeof value === "string") {
      if (value.length <= 100) this.strings.push(value);
      this.traits.add(`${path} ${/^[A-Za-z_-]{1,20}$/.test(value) ? value : ""}`);
    } else if (Array.isArray(value)) {
      this.traits.add(`${path} ×${Math.ceil(Math.log2(value.length + 1))}`);
      for (const item of value) this.#read(item, `${path}/*`);
    } else if (isObject(value)) {
      const members = Object.entries(value);
      this.records.push(Object.fromEntries(members.filter(([, member]) => typeof member !== "object")));
      for (const [key, member] of members) this.#read(member, `${path}/${key.replace(/\d+/g, "*")}`);
    } else this.traits.add(`${path} ${value}`);
  }
}
