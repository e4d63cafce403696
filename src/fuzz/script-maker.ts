import type fc from "fast-check";
import { child, type Json, type JsonObject } from "../json/json.js";
import type { Command, Script, Start, TickCommand } from "../model/scenario.js";
import type { SchemaCheck } from "../suite/compile-schema.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { Arbitraries } from "./arbitraries.js";
import type { Dice } from "./dice.js";
import type { Experience, Game } from "./experience.js";
import type { ViewContents } from "./view-contents.js";

/** How often a value is drawn again when the schema refuses it. */
const TRIES = 30;

export interface Abilities {
  ticks: boolean;
  reloads: boolean;
}

function valid<T extends Json>(check: SchemaCheck | undefined, draw: (attempt: number) => T): T | undefined {
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const value = draw(attempt);
    if (!check?.(value, "").length) return value;
  }
  return undefined;
}

/** Draws scripts from the schema, from the suite's scenarios and from experience. Every one is valid under the schema. */
export class ScriptMaker {
  readonly arbitraries: Arbitraries;
  readonly #schema: EngineSchema;
  readonly #experience: Experience;
  readonly #abilities: Abilities;
  readonly #starts: Start[];
  readonly #ticks: TickCommand[];
  readonly #args: Map<string, fc.Arbitrary<JsonObject>>;
  readonly #newGame: fc.Arbitrary<JsonObject> | undefined;
  readonly #input: fc.Arbitrary<Json> | undefined;

  constructor(schema: EngineSchema, scenarios: readonly Script[], experience: Experience, abilities: Abilities) {
    this.arbitraries = new Arbitraries(schema.document);
    this.#schema = schema;
    this.#experience = experience;
    this.#abilities = abilities;
    this.#starts = scenarios.map(({ start }) => start).filter(({ refusal }) => !refusal);
    this.#ticks = scenarios.flatMap(({ commands }) => commands.filter((command) => command.kind === "tick"));
    this.#args = new Map([...(schema.ops?.keys() ?? [])].map((op) => [op, this.arbitraries.object("ops", op)]));
    this.#newGame = schema.newGame && this.arbitraries.object("newGame");
    this.#input = schema.input && this.arbitraries.value("input");
  }

  start(dice: Dice): Start {
    const [arbitrary, known] = [this.#newGame, dice.pick(this.#starts)];
    const options =
      arbitrary && !(known && dice.chance(0.2)) ? valid(this.#schema.newGame, () => dice.draw(arbitrary)) : undefined;
    return options ? { options } : (known ?? { options: {} });
  }

  /** Blind draws are mostly refused, so some fields take values that belong together in a view or in an accepted command. */
  #steered(
    drawn: JsonObject,
    op: string,
    dice: Dice,
    recent: JsonObject[],
    contents: ViewContents | undefined,
  ): JsonObject {
    const keys = Object.keys(drawn);
    const shared = (record: JsonObject): number =>
      keys.filter((key) => typeof child(record, key) === typeof drawn[key]).length;
    const sources = [
      this.#experience.acceptedArgs.get(op) ?? [],
      recent,
      contents?.records ?? [],
      contents?.records ?? [],
    ];
    const source = dice.pick(sources) ?? [];
    const candidates = Array.from({ length: 12 }, () => dice.pick(source) ?? {});
    const model = dice.weighted(candidates, (record) => shared(record) ** 2) ?? {};
    const field = (key: string, blind: Json): Json => {
      const like = child(model, key);
      const seen =
        typeof blind === "number" ? contents?.numbers : typeof blind === "string" ? contents?.strings : undefined;
      const fallback = dice.chance(0.4) ? (dice.pick<Json>(seen ?? []) ?? blind) : blind;
      const value = like !== undefined && dice.chance(0.8) ? like : fallback;
      return typeof value === "number" && dice.chance(0.2) ? value + (dice.pick([-1, 1, -2, 2]) as number) : value;
    };
    return Object.fromEntries(Object.entries(drawn).map(([key, blind]) => [key, field(key, blind)]));
  }

  #engineCommand(
    dice: Dice,
    earlier: readonly Command[],
    contents: ViewContents | undefined,
    wanted?: string,
  ): Command | undefined {
    const seldomAccepted = ([, { accepted, refused }]: [string, { accepted: number; refused: number }]): number =>
      Math.min(4, Math.sqrt((accepted + refused + 1) / (accepted + 1)));
    const op = wanted ?? dice.weighted([...this.#experience.ops], seldomAccepted)?.[0] ?? "";
    const arbitrary = this.#args.get(op);
    if (!arbitrary) return undefined;
    const recent = earlier.slice(-8).flatMap((command) => (command.kind === "engine" ? [command.args] : []));
    const steers = dice.chance(0.7);
    const args = valid(this.#schema.ops?.get(op), (attempt) => {
      const drawn = dice.draw(arbitrary);
      return steers && attempt < TRIES / 2 ? this.#steered(drawn, op, dice, recent, contents) : drawn;
    });
    return args && { kind: "engine", op, args };
  }

  /** Steps are of the sizes that the suite uses, since no schema says which an engine takes. */
  #tick(dice: Dice): TickCommand {
    const [model, arbitrary] = [dice.pick(this.#ticks), this.#input];
    const drawn = arbitrary && dice.chance(0.85) ? valid(this.#schema.input, () => dice.draw(arbitrary)) : undefined;
    const times = dice.scale(Math.min(2000, Math.max(100, 2 * (model?.times ?? 0))));
    return { kind: "tick", dt: model?.dt ?? 1, times, input: drawn === undefined ? model?.input : drawn };
  }

  #command(dice: Dice, earlier: readonly Command[], contents: ViewContents | undefined): Command | undefined {
    const { ticks, reloads } = this.#abilities;
    const tickShare = this.#args.size === 0 ? 0.95 : this.#starts.length > 0 && this.#ticks.length === 0 ? 0.02 : 0.2;
    if (ticks && dice.chance(tickShare)) return this.#tick(dice);
    if (reloads && dice.chance(0.03)) return { kind: "reload" };
    // The same op again and again finds the limits of what can be had.
    const last = earlier.at(-1);
    return this.#engineCommand(
      dice,
      earlier,
      contents,
      last?.kind === "engine" && dice.chance(0.25) ? last.op : undefined,
    );
  }

  #mutated({ script, contents }: Game, dice: Dice): Script {
    const commands = script.commands.slice(0, dice.chance(0.5) ? undefined : dice.between(0, script.commands.length));
    for (let edits = dice.between(1, 5); edits > 0 && commands.length > 0; edits--) {
      const at = dice.between(0, commands.length - 1);
      const old = commands[at] as Command;
      const earlier = commands.slice(0, at + 1);
      const redrawn =
        old.kind === "engine"
          ? this.#engineCommand(dice, earlier, contents, old.op)
          : this.#command(dice, earlier, contents);
      const added = this.#command(dice, earlier, contents);
      const replacement = dice.pick([[], [old, old], [redrawn], [redrawn], [old, added], [old, added]]) ?? [];
      commands.splice(at, 1, ...replacement.filter((command) => command !== undefined));
    }
    const reseeds = !script.start.fixture && dice.chance(0.3);
    return { ...script, start: reseeds ? this.start(dice) : script.start, commands };
  }

  make(dice: Dice): Script {
    const { suiteGames, drawnGames } = this.#experience;
    const game = dice.chance(0.25)
      ? undefined
      : (dice.pick(dice.chance(0.5) ? suiteGames : drawnGames) ?? dice.pick(suiteGames));
    const base = game
      ? dice.chance(0.5)
        ? game.script
        : this.#mutated(game, dice)
      : { start: this.start(dice), commands: [] };
    const contents = (game ?? dice.pick(drawnGames) ?? dice.pick(suiteGames))?.contents;
    const commands = [...base.commands];
    for (let more = dice.between(4, 40); more > 0; more--) {
      const command = this.#command(dice, commands, contents);
      if (command) commands.push(command);
    }
    return { start: base.start, commands, checkpointEvery: "command" };
  }
}
