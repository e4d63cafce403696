import { equalJson, type Json, type JsonObject } from "../json/json.js";
import { digestOfText } from "../json/node-digest.js";
import type { Command, Script } from "../model/scenario.js";
import type { SchemaCheck } from "../suite/compile-schema.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import type { Attempt } from "./attempt.js";
import { keyOfKind, mainKind } from "./divergence.js";
import { dropRuns, dropRunsOf, type Shortening } from "./drop-runs.js";
import { asJsonSave, startFromSave } from "./saves.js";
import { lower, simplify, simplifyItems } from "./simplify.js";

export const DEFAULT_MAX_TESTS = 4000;

/** A save is shrunk for this many replays, since most of a large one is needed to load at all. */
const MAX_SAVE_TESTS = 600;

/** Thrown through the passes when no more replays may be made. */
class OutOfTests extends Error {}

const isRefused = (command: Command): boolean => "refusal" in command && command.refusal !== undefined;

/** Refusals follow from the rest, so they are no part of what tells two candidates apart. */
const keyOf = ({ start, commands }: Script): string =>
  digestOfText(
    JSON.stringify([
      start.options,
      start.fixture?.path === "" && start.fixture.base64(),
      commands.map((command) => ({ ...command, refusal: undefined })),
    ]),
  );

/** Makes a find small, keeping a candidate only if it diverges in the same way. */
export class Shrinker {
  /** The smallest so far. It is a find at every moment, so an interrupted shrinking loses nothing. */
  best: Attempt;
  replays = 0;
  /** Whether it ran to its end, where dropping any one command loses the find. */
  minimal = false;
  readonly #kind: string | undefined;
  readonly #replay: (script: Script) => Promise<Attempt>;
  readonly #schema: EngineSchema | undefined;
  readonly #mayGoOn: (replays: number) => boolean;
  readonly #tried = new Set<string>();

  constructor(
    found: Attempt,
    replay: (script: Script) => Promise<Attempt>,
    schema: EngineSchema | undefined,
    mayGoOn: (replays: number) => boolean,
  ) {
    this.best = found;
    this.#kind = found.divergence && keyOfKind(mainKind(found.divergence));
    this.#replay = replay;
    this.#schema = schema;
    this.#mayGoOn = mayGoOn;
  }

  get #commands(): Command[] {
    return this.best.script.commands;
  }

  async #offer(change: Partial<Script>): Promise<boolean> {
    const script = { ...this.best.script, ...change };
    const key = keyOf(script);
    if (this.#tried.has(key) || key === keyOf(this.best.script)) return false;
    if (!this.#mayGoOn(this.replays)) throw new OutOfTests();
    this.#tried.add(key);
    this.replays++;
    const attempt = await this.#replay(script);
    if (attempt.divergence?.kinds.has(this.#kind ?? "")) this.best = attempt;
    return this.best === attempt;
  }

  /** The last command is where the find shows, so the guesses that often pay all keep it. */
  async #dropMost(): Promise<void> {
    const keeping = (keep: (command: Command) => boolean): Promise<boolean> =>
      this.#offer({ commands: this.#commands.filter((command, i, all) => i === all.length - 1 || keep(command)) });
    if (await keeping(() => false)) return;
    await keeping((command) => !isRefused(command));
    await keeping(({ kind }) => kind !== "tick" && kind !== "reload");
  }

  get #shortening(): Shortening<Command> {
    return { items: () => this.#commands, offer: (commands) => this.#offer({ commands }), spared: 1 };
  }

  async #joinTicks(): Promise<void> {
    for (let index = this.#commands.length - 1; index > 0; index--) {
      const [a, b] = [this.#commands[index - 1], this.#commands[index]];
      if (a?.kind !== "tick" || b?.kind !== "tick" || a.dt !== b.dt || !equalJson(a.input, b.input)) continue;
      await this.#offer({ commands: this.#commands.toSpliced(index - 1, 2, { ...a, times: a.times + b.times }) });
    }
  }

  #simplify(
    value: Json,
    check: SchemaCheck | undefined,
    place: (simpler: Json) => Partial<Script> | undefined,
  ): Promise<void> {
    const allowed = (candidate: Json): boolean => !check?.(candidate, "").length;
    const offer = async (candidate: Json): Promise<boolean> => {
      const change = allowed(candidate) && place(candidate);
      return change ? this.#offer(change) : false;
    };
    return simplify(value, offer, allowed);
  }

  async #simplifyCommand(index: number): Promise<void> {
    const command = this.#commands[index];
    // A kept candidate may diverge sooner, and so have lost this command.
    const place = (change: object): Partial<Script> | undefined =>
      index < this.#commands.length
        ? { commands: this.#commands.with(index, { ...(this.#commands[index] as Command), ...change }) }
        : undefined;
    if (command?.kind === "engine")
      await this.#simplify(command.args, this.#schema?.ops?.get(command.op), (args) => place({ args }));
    if (command?.kind !== "tick") return;
    await lower(command.times, 1, (times) => this.#offer(place({ times }) ?? {}));
    if (command.input !== undefined)
      await this.#simplify(command.input, this.#schema?.input, (input) => place({ input }));
  }

  /** Only of a save that the campaign made. */
  async #shrinkSave(): Promise<void> {
    const { fixture, options } = this.best.script.start;
    if (fixture?.path !== "") return;
    const [bytes, last] = [Buffer.from(fixture.base64(), "base64"), this.replays + MAX_SAVE_TESTS];
    const offer = async (save: () => Buffer): Promise<boolean> =>
      this.replays < last && this.#offer({ start: startFromSave(save(), fixture.name, options) });
    const json = asJsonSave(bytes);
    if (json)
      return simplify(
        json.value,
        (value) => offer(() => json.write(value)),
        () => this.replays < last,
        false,
      );
    const blocks = Array.from({ length: Math.min(256, bytes.length) }, (_, i) => i).map((i, _, { length }) =>
      bytes.subarray(Math.floor((i * bytes.length) / length), Math.floor(((i + 1) * bytes.length) / length)),
    );
    await simplifyItems(blocks, (kept) => offer(() => Buffer.concat(kept)));
  }

  async #dropUntilMinimal(): Promise<void> {
    for (let before: Attempt | undefined; before !== this.best; ) {
      before = this.best;
      await dropRunsOf(1, this.#shortening);
      await this.#joinTicks();
    }
  }

  async run(): Promise<void> {
    try {
      await this.#dropMost();
      await dropRuns(this.#shortening);
      await this.#dropUntilMinimal();
      for (let index = this.#commands.length - 1; index >= 0; index--) await this.#simplifyCommand(index);
      await this.#shrinkSave();
      const { start } = this.best.script;
      const check = start.fixture ? this.#schema?.load : this.#schema?.newGame;
      await this.#simplify(start.options, check, (options) => ({
        start: { ...start, options: options as JsonObject },
      }));
      await this.#dropUntilMinimal();
      this.minimal = true;
    } catch (error) {
      if (!(error instanceof OutOfTests)) throw error;
    }
  }
}
