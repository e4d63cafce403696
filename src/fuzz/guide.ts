import type { JsonObject } from "../json/json.js";
import type { Campaign } from "../model/report.js";
import type { Command, Script } from "../model/scenario.js";
import type { Attempt } from "./attempt.js";
import type { Dice } from "./dice.js";
import { ViewContents } from "./view-contents.js";

const MAX_GAMES = 200;
const MAX_ARGS = 100;
const MAX_TRAITS = 100_000;
/** A longer game costs more to replay than its depth is worth. */
const MAX_COMMANDS = 300;

/** A script that both engines play alike, and what its last views held. */
export interface Game {
  script: Script;
  contents: ViewContents;
}

/** What the campaign has learned so far, which steers what it draws next. */
export class Guide {
  readonly ops: Map<string, Campaign["ops"][string]>;
  readonly acceptedArgs = new Map<string, JsonObject[]>();
  /** The suite's own scenarios, and drawn games that reached something new. */
  readonly suiteGames: Game[] = [];
  readonly drawnGames: Game[] = [];
  /** With feedback: the games that reached new code, and the values that the engine compares with. */
  readonly favoured: Game[] = [];
  compared: (number | string)[] = [];
  /** For each op, how many runs it has led into a fault that was found already. */
  readonly #wasted = new Map<string, number>();
  #runs = 0;
  readonly #traits = new Set<string>();
  readonly #keepsRefusals: boolean;

  constructor(ops: string[], refusalsChangeState: boolean) {
    this.ops = new Map(ops.map((op) => [op, { accepted: 0, refused: 0 }]));
    this.#keepsRefusals = refusalsChangeState;
  }

  static #keep<T>(items: T[], item: T, most: number, dice: Dice): void {
    items[items.length < most ? items.length : dice.between(0, most - 1)] = item;
  }

  #withoutRefused(commands: readonly Command[]): Command[] {
    return commands.filter((command) => this.#keepsRefusals || !("refusal" in command && command.refusal));
  }

  favour({ script, views }: Attempt): void {
    // The last may be a near miss, which a small change turns into a hit.
    const commands = [...this.#withoutRefused(script.commands.slice(0, -1)), ...script.commands.slice(-1)];
    if (commands.length <= MAX_COMMANDS)
      this.favoured.push({ script: { ...script, commands }, contents: new ViewContents(views) });
  }

  /** A run has only met a fault again, which needs these ops. */
  wasted(ops: readonly string[]): void {
    for (const op of ops) this.#wasted.set(op, (this.#wasted.get(op) ?? 0) + 1);
  }

  /** The ops to leave out of a run. A play ends at its first fault, which would hide all that lies behind it. */
  avoided(dice: Dice): Set<string> {
    const share = (wasted: number): number => Math.min(0.9, (10 * wasted) / (this.#runs + 1));
    return new Set([...this.#wasted].filter(([, wasted]) => dice.chance(share(wasted))).map(([op]) => op));
  }

  learn({ script, views, divergence }: Attempt, dice: Dice, fromSuite: boolean): void {
    this.#runs++;
    const contents = new ViewContents(views);
    const traits = new Set(contents.traits);
    for (const command of script.commands) {
      if (command.kind !== "engine") continue;
      const tally = this.ops.get(command.op);
      // The suite's own commands are no runs, unless one is a find.
      if (tally && (!fromSuite || divergence)) tally[command.refusal ? "refused" : "accepted"]++;
      traits.add(`${command.op} ${command.refusal?.reason?.replace(/[\d.]+/g, "").slice(0, 60)}`);
      if (command.refusal) continue;
      const seen = this.acceptedArgs.get(command.op) ?? [];
      this.acceptedArgs.set(command.op, seen);
      Guide.#keep(seen, command.args, MAX_ARGS, dice);
    }
    const before = this.#traits.size;
    for (const trait of traits) if (this.#traits.size < MAX_TRAITS) this.#traits.add(trait);
    if (divergence || script.start.refusal) return;
    const commands = this.#withoutRefused(script.commands);
    const game = { script: { ...script, commands }, contents };
    if (fromSuite) this.suiteGames.push(game);
    else if (commands.length <= MAX_COMMANDS && (this.#traits.size > before || dice.chance(0.1)))
      Guide.#keep(this.drawnGames, game, MAX_GAMES, dice);
  }
}
