import { basename } from "node:path";
import { onExit } from "signal-exit";
import type { Engine, Fields } from "../kits/typescript/kit.js";
import { Game } from "./game.js";
import { launchOf } from "./launch.js";
import { fill, placeholdersIn } from "./placeholders.js";
import { findProgram, type PtyLibrary } from "./platform.js";
import { readTurn } from "./read-turn.js";
import { Scratch } from "./scratch.js";
import type { Settings } from "./settings.js";

declare const HARNESS_VERSION: string;

/** The engine. It has no `tick`, since it cannot step the program's clock, and no `save`. */
export class Bridge implements Engine {
  readonly name: string;
  readonly version = HARNESS_VERSION;
  /** Only where the entry has a place for the file. */
  readonly load?: Engine["load"];
  readonly #settings: Settings;
  readonly #library: PtyLibrary;
  readonly #scratch: Scratch;
  #game: Game | undefined;

  constructor(settings: Settings, library: PtyLibrary) {
    const { command, env } = settings;
    const [program = ""] = command;
    // Where no scenario has a say in the program, its absence is known now.
    if ([program, env.PATH ?? ""].flatMap(placeholdersIn).every((name) => name === "suite")) {
      const fields = { suite: process.cwd() };
      findProgram(fill(program, fields), env.PATH && fill(env.PATH, fields));
    }
    this.name = `terminal: ${basename(program)}`;
    this.#settings = settings;
    this.#library = library;
    this.#scratch = new Scratch();
    if ([...command, ...Object.values(env)].flatMap(placeholdersIn).includes("fixture")) {
      this.load = (data, name, options) => this.#start(options, { name, data });
    }
    onExit(() => {
      this.#game?.stop();
      this.#scratch.remove();
    });
  }

  #start(options: Fields, file?: { name: string; data: Uint8Array }): Promise<void> {
    this.#game?.stop();
    this.#game = undefined;
    this.#scratch.empty();
    const fixture = file && this.#scratch.write(file.name, file.data);
    const launch = launchOf(this.#settings, { ...options, fixture, scratch: this.#scratch.path, suite: process.cwd() });
    console.error(`started ${JSON.stringify([launch.program, ...launch.args])}`);
    this.#game = new Game(this.#library, launch, this.#settings);
    return this.#game.begin();
  }

  get #started(): Game {
    if (!this.#game) throw new Error("No program is running: send newGame first.");
    return this.#game;
  }

  newGame(options: Fields): Promise<void> {
    return this.#start(options);
  }

  command(op: string, args: Fields): Promise<void> {
    const turn = readTurn(op, args);
    const game = this.#started;
    return "line" in turn ? game.type(turn.line, turn.allowTimeout) : game.press(turn.keys, turn.allowTimeout);
  }

  checkpoint(params: Fields = {}): ReturnType<Game["checkpoint"]> {
    return this.#started.checkpoint(params.final === true);
  }
}
