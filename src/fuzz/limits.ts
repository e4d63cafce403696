import { child, isObject, type Json } from "../json/json.js";
import { parseJson } from "../json/parse-json.js";
import { fromPointer, toPointer } from "../json/pointer.js";
import { HarnessError } from "../model/harness-error.js";
import type { Command, Script, Start } from "../model/scenario.js";
import { partlyExcused, type TallyPart } from "../model/tally.js";
import { clip, didYouMean, listSome } from "../model/words.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { whyCommandUnwritable } from "../suite/scenario-text.js";

export interface LimitOptions {
  withoutOp?: string[];
  /** Each as `POINTER=JSON`. */
  set?: string[];
}

function settingOf(typed: string, ops: readonly string[]): { path: string[]; value: Json } {
  const [, pointer = "", text = ""] = /^(\/[^=]*)=(.*)$/s.exec(typed) ?? [];
  const path = fromPointer(pointer);
  const usage = `--set takes POINTER=JSON, as in '/newGame/kind="cave"', /ops/sell/litres=3 or /input/jump=false, and not "${clip(typed, 100)}".`;
  const isPlace =
    path[0] === "ops"
      ? path.length > 2 && ops.includes(path[1] as string)
      : path[0] === "input" || (path[0] === "newGame" && path.length > 1);
  if (!isPlace) throw new HarnessError(usage);
  try {
    return { path, value: parseJson(text) };
  } catch {
    throw new HarnessError(`${usage} A text needs its double quotes, which a shell may have taken.`);
  }
}

function withValueAt(root: Json | undefined, [step, ...rest]: readonly string[], value: Json): Json {
  if (step === undefined) return value;
  const member = withValueAt(child(root, step), rest, value);
  return Array.isArray(root) && child(root, step) !== undefined
    ? root.with(Number(step), member)
    : { ...(isObject(root) && root), [step]: member };
}

/** What `--without-op` and `--set` keep a campaign to. */
export class Limits {
  readonly without: ReadonlySet<string>;
  readonly excuses: TallyPart[];
  readonly #schema: EngineSchema | undefined;
  readonly #settings: { path: string[]; value: Json }[];

  constructor({ withoutOp = [], set = [] }: LimitOptions, schema: EngineSchema | undefined) {
    const ops = [...(schema?.ops?.keys() ?? [])];
    const unknown = withoutOp.find((op) => ![...ops, "tick", "reload"].includes(op));
    if (unknown !== undefined)
      throw new HarnessError(
        `--without-op ${unknown}: schema.json has no such op.${didYouMean(unknown, ops) || ` It has ${listSome(ops)}.`}`,
      );
    this.without = new Set(withoutOp);
    this.#settings = set.map((typed) => settingOf(typed, ops));
    this.#schema = schema;
    this.excuses = [
      ...withoutOp.map((op) => `the op "${op}", which --without-op leaves out`),
      ...this.#settings.map(({ path }) => `any other value of ${toPointer(path)} than that of --set`),
    ].map(partlyExcused);
  }

  /** Whether a part of schema.json, such as `newGame`, has a value set. */
  sets(...part: string[]): boolean {
    return this.#settings.some(({ path }) => part.every((step, i) => path[i] === step));
  }

  /** A value of a part, with what is set for it. */
  settled<T extends Json | undefined>(value: T, ...part: string[]): T {
    const own = this.#settings.filter(({ path }) => part.every((step, i) => path[i] === step));
    return own.reduce<Json | undefined>(
      (root, setting) => withValueAt(root, setting.path.slice(part.length), setting.value),
      value,
    ) as T;
  }

  #settledCommand(command: Command): Command {
    if (command.kind === "engine") return { ...command, args: this.settled(command.args, "ops", command.op) };
    return command.kind === "tick" ? { ...command, input: this.settled(command.input, "input") } : command;
  }

  /** Whether a start still fits the schema with what is set, which in another branch of a `oneOf` it may not. */
  allows({ fixture, options }: Start): boolean {
    return !this.sets("newGame") || (!fixture && !this.#schema?.newGame?.(this.settled(options, "newGame"), "").length);
  }

  /** The script, kept within the limits. A command that does not fit the schema with what is set is left out. */
  applied(script: Script): Script {
    const commands = script.commands.flatMap((command): Command[] => {
      if (this.without.has(command.kind === "engine" ? command.op : command.kind)) return [];
      if (this.#settings.length === 0) return [command];
      const settled = this.#settledCommand(command);
      return whyCommandUnwritable(settled, this.#schema) ? [] : [settled];
    });
    const { start } = script;
    return {
      ...script,
      start: start.fixture ? start : { ...start, options: this.settled(start.options, "newGame") },
      commands,
    };
  }
}
