import { type Activity, activityOf } from "./activity.js";
import { ByteCapture } from "./byte-capture.js";
import type { Capture, Input } from "./capture.js";
import { Emulator } from "./emulator.js";
import { findWait, type Waiting } from "./find-wait.js";
import { encodeKeys, type Key, typedText } from "./keys.js";
import { LineLimit } from "./line-limit.js";
import { EXIT_SEQUENCE, editsLines, type Launch, openPty, type Pty, type PtyLibrary } from "./platform.js";
import { Progress } from "./progress.js";
import { isAtRest } from "./rest.js";
import { ScreenCapture } from "./screen-capture.js";
import type { Settings } from "./settings.js";

/** One run of the program: what it is sent, and what it shows. */
export class Program {
  readonly emulator: Emulator;
  readonly capture: Capture;
  exit: number | null = null;
  /** How many times output has come. */
  reads = 0;
  /** What it was left doing at its last prompt. */
  lastActivity: Activity = "timed";
  /** Called on output, and on the exit. */
  onChange = (): void => {};
  readonly #patterns: Settings["patterns"];
  readonly #progress = new Progress();
  readonly #lineLimit = new LineLimit();
  readonly #pty: Pty;
  readonly #mark: string;
  readonly #readsScreen: boolean;
  #answeredRow = Number.NEGATIVE_INFINITY;
  #kill: (() => void) | undefined;

  constructor(library: PtyLibrary, launch: Launch, settings: Settings, caveat: (caveat: string) => void) {
    this.#patterns = settings.patterns;
    this.emulator = new Emulator(settings);
    this.#readsScreen = settings.capture === "screen";
    this.capture = this.#readsScreen ? new ScreenCapture(this.emulator, caveat) : new ByteCapture();
    ({ pty: this.#pty, mark: this.#mark, kill: this.#kill } = openPty(library, launch));
    const { terminal } = this.emulator;
    // A program may ask its terminal a question, such as where the cursor is.
    terminal.onData((reply) => this.#pty.write(reply));
    terminal.parser.registerOscHandler(EXIT_SEQUENCE, (code) => {
      // What it has left running may still print, so that is not killed yet.
      this.#exited(Number(code));
      return true;
    });
    this.#pty.onExit(({ exitCode, signal }) => {
      this.stop();
      this.#exited(signal ? 128 + signal : exitCode);
    });
    this.#pty.onData((data) => {
      if (!this.#kill) return;
      this.emulator.write(data);
      this.capture.write(data);
      this.#progress.write(data);
      this.reads++;
      this.onChange();
    });
  }

  #exited(code: number): void {
    this.exit ??= code;
    this.onChange();
  }

  send(keys: Key[], kind: Input["kind"]): void {
    this.#lineLimit.admit(keys, () => editsLines(this.#pty));
    const typed = typedText(keys);
    this.#progress.restart(this.capture.cursorLine(), typed);
    this.#answeredRow = this.emulator.cursorRow;
    this.capture.expect({ typed, kind });
    if (keys.length === 0) return;
    const data = encodeKeys(keys, this.emulator.terminal.modes.applicationCursorKeysMode);
    console.error(`sent ${JSON.stringify(data)}${kind === "pager" ? " to the pager" : ""}`);
    this.#pty.write(data);
  }

  activity(): Activity {
    return activityOf(this.#pty.pid);
  }

  /** Whether it is certain to print nothing more by itself. */
  isAtRest(): boolean {
    return !this.#kill || isAtRest(this.#pty, this.#mark, this.exit !== null);
  }

  /** The prompt or pager that has come since the last keys. */
  waiting(): Waiting | undefined {
    const line = this.capture.cursorLine();
    const waiting = this.reads > 0 && this.#progress.isNew(line) ? findWait(line, this.#patterns) : undefined;
    return waiting && { ...waiting, doubtful: this.#readsScreen && this.#mayBeRepainting() };
  }

  /** Curses repaints from the top down and flushes at each move, so a read can end on an old prompt higher up. */
  #mayBeRepainting(): boolean {
    const { cursorRow } = this.emulator;
    if (cursorRow >= this.#answeredRow) return false;
    return this.emulator.body().some(({ text }, row) => row > cursorRow && text.trim() !== "");
  }

  stop(): void {
    this.#kill?.();
    this.#kill = undefined;
  }
}
