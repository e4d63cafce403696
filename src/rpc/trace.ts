import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export type TraceLine = (direction: ">" | "<" | "!", text: string) => void;

/** The wire of every process in one file: `>` is sent, `<` is a reply, `!` is log. */
export class Trace {
  #file: number | undefined;
  #processes = 0;

  readonly #onError: (error: unknown) => void;

  /** A write that fails goes to `onError`, and is never thrown at the connection, which would blame the engine. */
  constructor(path: string, onError: (error: unknown) => void) {
    this.#onError = onError;
    mkdirSync(dirname(path), { recursive: true });
    this.#file = openSync(path, "w");
  }

  process(engine: string): TraceLine {
    const name = `[${engine} #${++this.#processes}]`;
    return (direction, text) => {
      const lines = text.trimEnd().split(/\r?\n/);
      // Written at once, so that the file is whole up to a hang or a kill.
      try {
        if (this.#file !== undefined)
          writeFileSync(this.#file, lines.map((line) => `${name} ${direction} ${line}\n`).join(""));
      } catch (error) {
        this.close();
        queueMicrotask(() => this.#onError(error));
      }
    };
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }
}
