import { child, type Json, type JsonObject } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import { HarnessError } from "../model/harness-error.js";
import type { Command, Script, Start, TickCommand } from "../model/scenario.js";
import type { SchemaCheck } from "../suite/compile-schema.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { Dice } from "./dice.js";
import { Drawer } from "./drawer.js";
import type { Game, Guide } from "./guide.js";
import type { Limits } from "./limits.js";
import { nudged } from "./nudge.js";
import type { ViewContents } from "./view-contents.js";

/** How often a value is drawn again when the schema refuses it. */
const TRIES = 30;
/** The shares of runs that are only a start, that use only a few of the ops, and that have a burst of one. */
const [STARTS, FEW_OPS, BURSTS] = [0.2, 0.35, 0.2];
const MAX_BURST = 140;
/** With feedback, the share of runs that are a short step from one that reached new code. */
const NEAR = 0.55;

/** What one run draws from. */
interface Run {
  dice: Dice;
  ops: string[];
  contents?: ViewContents;
}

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

/** Draws scripts from the schema, from the suite's scenarios and from what the campaign has learned. Every one is valid under the schema. */
export class ScriptMaker {
  readonly drawer: Drawer;
  readonly #limits: Limits;
  readonly #schema: EngineSchema;
  readonly #guide: Guide;
  readonly #abilities: Abilities;
  readonly #starts: Start[];
  readonly #ticks: TickCommand[];
  readonly #args: Map<string, (dice: Dice) => Json>;
  readonly #newGame: ((dice: Dice) => Json) | undefined;
  /** With `--set`: a start that is known to fit, for when no draw does. */
  readonly #fittingOptions: JsonObject | undefined;
  readonly #input: ((dice: Dice) => Json) | undefined;

  constructor(schema: EngineSchema, scenarios: readonly Script[], guide: Guide, abilities: Abilities, limits: Limits) {
    this.drawer = new Drawer(schema.document);
    this.#limits = limits;
    this.#schema = schema;
    this.#guide = guide;
    this.#abilities = abilities;
    this.#starts = scenarios.map(({ start }) => start).filter(({ refusal }) => !refusal);
    this.#ticks = scenarios.flatMap(({ commands }) => commands.filter((command) => command.kind === "tick"));
    this.#args = new Map([...guide.ops.keys()].map((op) => [op, this.drawer.of("ops", op)]));
    this.#newGame = schema.newGame && this.drawer.of("newGame");
    this.#input = schema.input && this.drawer.of("input");
    this.#fittingOptions = this.#assertSettingsFit(schema.newGame, this.#newGame, "newGame") as JsonObject | undefined;
    this.#assertSettingsFit(schema.input, this.#input, "input");
    for (const [op, draw] of this.#args) this.#assertSettingsFit(schema.ops?.get(op), draw, "ops", op);
  }

  #assertSettingsFit(
    check: SchemaCheck | undefined,
    draw: ((dice: Dice) => Json) | undefined,
    ...part: string[]
  ): Json | undefined {
    if (!this.#limits.sets(...part)) return undefined;
    const drawn = (attempt: number): Json => this.#limits.settled(draw?.(new Dice(attempt)) ?? {}, ...part);
    const fitting = valid(check, drawn);
    if (fitting !== undefined) return fitting;
    throw new HarnessError(
      `With --set, ${toPointer(part)} no longer fits schema.json: ${check?.(drawn(0), "it")[0]?.message}`,
    );
  }

  /** `anew` is for a start that is the whole run, which the suite's own have been already. */
  start(dice: Dice, anew = false): Start {
    const [draw, known] = [this.#newGame, dice.pick(this.#starts)];
    const drawn = (): JsonObject => this.#limits.settled(draw?.(dice) as JsonObject, "newGame");
    const options = draw && !(known && !anew && dice.chance(0.2)) ? valid(this.#schema.newGame, drawn) : undefined;
    return options ? { options } : (known ?? { options: this.#fittingOptions ?? {} });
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
    const sources = [this.#guide.acceptedArgs.get(op) ?? [], recent, contents?.records ?? [], contents?.records ?? []];
    const source = dice.pick(sources) ?? [];
    const candidates = Array.from({ length: 12 }, () => dice.pick(source) ?? {});
    const model = dice.weighted(candidates, (record) => shared(record) ** 2) ?? {};
    const field = (key: string, blind: Json): Json => {
      const compared = this.#guide.compared.filter((value) => typeof value === typeof blind);
      if (compared.length > 0 && dice.chance(0.15)) return dice.pick(compared) as Json;
      const like = child(model, key);
      const seen =
        typeof blind === "number" ? contents?.numbers : typeof blind === "string" ? contents?.strings : undefined;
      const fallback = dice.chance(0.4) ? (dice.pick<Json>(seen ?? []) ?? blind) : blind;
      const value = like !== undefined && dice.chance(0.8) ? like : fallback;
      return typeof value === "number" && dice.chance(0.2) ? value + (dice.pick([-1, 1, -2, 2]) as number) : value;
    };
    return Object.fromEntries(Object.entries(drawn).map(([key, blind]) => [key, field(key, blind)]));
  }

  #engineCommand({ dice, ops, contents }: Run, earlier: readonly Command[], wanted?: string): Command | undefined {
    const seldomAccepted = (op: string): number => {
      const { accepted = 0, refused = 0 } = this.#guide.ops.get(op) ?? {};
      return Math.min(4, Math.sqrt((accepted + refused + 1) / (accepted + 1)));
    };
    const op = wanted ?? dice.weighted(ops, seldomAccepted) ?? "";
    const draw = this.#args.get(op);
    if (!draw) return undefined;
    const recent = earlier.slice(-8).flatMap((command) => (command.kind === "engine" ? [command.args] : []));
    const steers = dice.chance(0.7);
    const args = valid(this.#schema.ops?.get(op), (attempt) => {
      const drawn = draw(dice) as JsonObject;
      return this.#limits.settled(
        steers && attempt < TRIES / 2 ? this.#steered(drawn, op, dice, recent, contents) : drawn,
        "ops",
        op,
      );
    });
    return args && { kind: "engine", op, args };
  }

  /** Steps are of the sizes that the suite uses, since no schema says which an engine takes. */
  #tick(dice: Dice): TickCommand {
    const [model, draw] = [dice.pick(this.#ticks), this.#input];
    const drawn =
      draw && dice.chance(0.85)
        ? valid(this.#schema.input, () => this.#limits.settled(draw(dice), "input"))
        : undefined;
    const times = dice.scale(Math.min(2000, Math.max(100, 2 * (model?.times ?? 0))));
    return { kind: "tick", dt: model?.dt ?? 1, times, input: drawn === undefined ? model?.input : drawn };
  }

  #command(run: Run, earlier: readonly Command[]): Command | undefined {
    const [{ dice }, { ticks, reloads }] = [run, this.#abilities];
    const tickShare = this.#args.size === 0 ? 0.95 : this.#starts.length > 0 && this.#ticks.length === 0 ? 0.02 : 0.2;
    if (ticks && dice.chance(tickShare)) return this.#tick(dice);
    if (reloads && dice.chance(0.03)) return { kind: "reload" };
    const last = earlier.at(-1);
    return this.#engineCommand(run, earlier, last?.kind === "engine" && dice.chance(0.25) ? last.op : undefined);
  }

  /** The same op again and again finds the limits of what can be had. */
  #burst(run: Run, earlier: readonly Command[]): Command[] {
    const [{ dice }, first] = [run, this.#engineCommand(run, earlier)];
    if (first?.kind !== "engine") return [];
    const repeats = dice.chance(0.5);
    return Array.from({ length: dice.between(10, dice.chance(0.7) ? 40 : MAX_BURST) }, () =>
      repeats ? first : (this.#engineCommand(run, [], first.op) ?? first),
    );
  }

  #mutated(script: Script, run: Run): Script {
    const { dice } = run;
    const commands = script.commands.slice(0, dice.chance(0.5) ? undefined : dice.between(0, script.commands.length));
    for (let edits = dice.between(1, 5); edits > 0 && commands.length > 0; edits--) {
      const at = dice.between(0, commands.length - 1);
      const old = commands[at] as Command;
      const earlier = commands.slice(0, at + 1);
      const redrawn = old.kind === "engine" ? this.#engineCommand(run, earlier, old.op) : this.#command(run, earlier);
      const added = this.#command(run, earlier);
      const replacement = dice.pick([[], [old, old], [redrawn], [redrawn], [old, added], [old, added]]) ?? [];
      commands.splice(at, 1, ...replacement.filter((command) => command !== undefined));
    }
    const reseeds = !script.start.fixture && dice.chance(0.3);
    return { ...script, start: reseeds ? this.start(dice) : script.start, commands };
  }

  #nudged<T extends Json>(value: T, dice: Dice, check: SchemaCheck | undefined, ...part: string[]): T {
    const draw = (): Json => this.#limits.settled(nudged(value, dice, this.#guide.compared), ...part);
    return ((check && valid(check, draw)) ?? value) as T;
  }

  /** The same script with a few values a little changed: of its start, or of its commands, the latest most often. */
  #neighbour(script: Script, dice: Dice): Script {
    const { newGame, ops, input } = this.#schema;
    let { start, commands } = script;
    const isOfStart = !start.fixture && (commands.length === 0 || dice.chance(0.4));
    for (let edits = dice.scale(4); edits > 0; edits--) {
      const at = commands.length - dice.scale(Math.max(1, commands.length));
      const old = commands[at];
      if (isOfStart) start = { options: this.#nudged(start.options, dice, newGame, "newGame") };
      else if (old?.kind === "engine")
        commands = commands.with(at, { ...old, args: this.#nudged(old.args, dice, ops?.get(old.op), "ops", old.op) });
      else if (old?.kind === "tick" && old.input !== undefined)
        commands = commands.with(at, { ...old, input: this.#nudged(old.input, dice, input, "input") });
    }
    return { ...script, start, commands };
  }

  /** A short step from a game that reached new code. What its last views hold is true only for the next few commands. */
  #nearFavoured(dice: Dice): Script {
    const { favoured } = this.#guide;
    const { script, contents } = dice.pick(favoured.slice(-dice.between(1, favoured.length))) as Game;
    return this.continued(
      dice.chance(0.6) ? this.#neighbour(script, dice) : script,
      dice,
      contents,
      dice.between(1, 6),
    );
  }

  startOnly(dice: Dice): Script {
    return { start: this.start(dice, true), commands: [], checkpointEvery: "command" };
  }

  /** A script that goes on from this one. The ops that lead to a fault which is found already are left out ever more often. */
  continued(base: Script, dice: Dice, contents?: ViewContents, wanted?: number): Script {
    const avoided = this.#guide.avoided(dice);
    const all = [...this.#args.keys()].filter((op) => !avoided.has(op));
    const ops = dice.chance(FEW_OPS)
      ? Array.from({ length: dice.between(1, 3) }, () => dice.pick(all) ?? []).flat()
      : all;
    const [run, commands] = [{ dice, ops, contents }, [...base.commands]];
    const length = wanted ?? dice.between(4, 40);
    const burstAt = !wanted && dice.chance(BURSTS) ? dice.between(0, length - 1) : -1;
    for (let added = 0; added < length; added++)
      commands.push(...(added === burstAt ? this.#burst(run, commands) : [this.#command(run, commands) ?? []].flat()));
    const kept = commands.filter((command) => !avoided.has(command.kind === "engine" ? command.op : command.kind));
    return { start: base.start, requires: base.requires, commands: kept, checkpointEvery: "command" };
  }

  make(dice: Dice): Script {
    const { suiteGames, favoured } = this.#guide;
    if (favoured.length > 0 && dice.chance(NEAR)) return this.#nearFavoured(dice);
    if (this.#newGame && dice.chance(STARTS)) return this.startOnly(dice);
    // The latest games that reached new code are the likeliest to lead further.
    const drawnGames =
      favoured.length > 0 && dice.chance(0.8)
        ? favoured.slice(-dice.between(1, favoured.length))
        : this.#guide.drawnGames;
    const game = dice.chance(0.25)
      ? undefined
      : (dice.pick(dice.chance(favoured.length > 0 ? 0.1 : 0.5) ? suiteGames : drawnGames) ?? dice.pick(suiteGames));
    const contents = (game ?? dice.pick(drawnGames) ?? dice.pick(suiteGames))?.contents;
    if (!game) return this.continued({ start: this.start(dice), commands: [] }, dice, contents);
    return this.continued(
      dice.chance(0.5) ? game.script : this.#mutated(game.script, { dice, ops: [...this.#args.keys()], contents }),
      dice,
      contents,
    );
  }
}
