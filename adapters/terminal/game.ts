import { Refusal } from "../kits/typescript/kit.js";
import type { Waiting } from "./find-wait.js";
import { ENTER, type Key } from "./keys.js";
import type { Launch, PtyLibrary } from "./platform.js";
import { Program } from "./program.js";
import type { Settings } from "./settings.js";
import { Transcript } from "./transcript.js";
import { TurnClock } from "./turn-clock.js";

const CAVEATS = {
  quiet: "The turn ended when the program fell quiet, which is a guess: its text may be cut short.",
  doubtful: "The cursor went up to a prompt and stayed there. That the program had finished painting is a guess.",
  late: "The turn ended with no prompt, when its time ran out.",
  allowTimeout: "The turn has allowTimeout, so its text may depend on the clock.",
  afterPrompt: "The program went on after its prompt, so which checkpoint shows that may depend on the clock.",
  restless:
    'The program may have had more to print when the scenario ended, and only "quiet" seconds were waited for it. ' +
    "End with the turn that quits it.",
  encoding: "The program printed bytes that are not UTF-8, and all such bytes compare alike.",
};

/** Plays turns on one run of the program, and keeps the views as the last turn left them. */
export class Game {
  readonly #settings: Settings;
  readonly #program: Program;
  readonly #text = new Transcript();
  readonly #caveats = new Set<string>();
  #views: { exit: number | null; screen?: string[] } = { exit: null };
  #wantsOneKey = false;
  /** The program's count of reads when its text was last taken. */
  #readsTaken = 0;
  #endedAtPrompt = false;
  #quietSince = 0;
  #checkpointsSinceTurn = 0;

  constructor(library: PtyLibrary, launch: Launch, settings: Settings) {
    this.#settings = settings;
    this.#program = new Program(library, launch, settings, (caveat) => this.#caveats.add(caveat));
  }

  /** Waits for the first prompt. */
  begin(): Promise<void> {
    return this.#readPages(new TurnClock(this.#program, this.#settings, false));
  }

  type(line: string, allowTimeout: boolean): Promise<void> {
    // As in the scripts that turns come from: type nothing, and let the program's own input time out.
    if (allowTimeout && line === "") return this.press([], true);
    const keys = [...line, ENTER];
    return this.press(this.#wantsOneKey ? keys.slice(0, 1) : keys, allowTimeout);
  }

  /** Sends no more at once than the program reads before it prompts again, or the turn would end at any of those prompts. */
  async press(keys: Key[], allowTimeout: boolean): Promise<void> {
    if (this.#views.exit !== null) throw new Refusal("the program has exited");
    if (allowTimeout) this.#caveats.add(CAVEATS.allowTimeout);
    const clock = new TurnClock(this.#program, this.#settings, allowTimeout);
    const unsent = [...keys];
    do {
      const batch = unsent.splice(0, this.#wantsOneKey ? 1 : unsent.indexOf(ENTER) + 1 || unsent.length);
      if (this.#program.exit === null) this.#program.send(batch, batch.includes(ENTER) ? "line" : "keys");
      await this.#readPages(clock);
    } while (unsent.length > 0 && this.#program.exit === null);
  }

  async #readPages(clock: TurnClock): Promise<void> {
    const program = this.#program;
    for (;;) {
      const stop = await clock.nextStop();
      const { wait, length = 0, doubtful }: Partial<Waiting> = typeof stop === "string" ? {} : stop;
      if (doubtful) this.#caveats.add(CAVEATS.doubtful);
      this.#record(program.capture.take(length));
      if (wait === "pager") {
        program.send(this.#settings.pagerKeys, "pager");
        continue;
      }
      if (stop === "quiet" || stop === "late") this.#caveats.add(CAVEATS[stop]);
      this.#wantsOneKey = wait === "keyPrompt";
      this.#endedAtPrompt = wait !== undefined;
      // A turn that fell quiet has had its quiet time.
      this.#quietSince = stop === "quiet" ? Number.NEGATIVE_INFINITY : performance.now();
      this.#checkpointsSinceTurn = 0;
      this.#keepViews();
      return;
    }
  }

  #keepViews(): void {
    const { exit, emulator, reads } = this.#program;
    this.#views = { exit, ...(this.#settings.screen && { screen: emulator.screen() }) };
    this.#readsTaken = reads;
  }

  /** To wait at the first checkpoint after a turn would slow each turn, and let timed input run out. */
  async #readBetweenTurns(): Promise<void> {
    const program = this.#program;
    if (this.#views.exit !== null) return;
    const waits = ++this.#checkpointsSinceTurn === 2;
    if (waits) {
      this.#awaitNewPrompt();
      if (this.#endedAtPrompt) await new TurnClock(program, this.#settings, false).linger();
    }
    if (waits || program.exit !== null) this.#takeLateOutput();
  }

  /** No later turn reads what follows the last one, so it is waited for here, or owned up to. */
  async #readToEnd(): Promise<void> {
    const clock = new TurnClock(this.#program, this.#settings, true);
    const since = this.#quietSince;
    this.#awaitNewPrompt();
    let end = await clock.watchToEnd(since);
    for (; end === "pager"; end = await clock.watchToEnd(since)) {
      this.#caveats.add(CAVEATS.afterPrompt);
      await this.#readPages(clock);
    }
    if (end === "restless") this.#caveats.add(CAVEATS.restless);
    this.#takeLateOutput();
  }

  #awaitNewPrompt(): void {
    // Output since the turn may hold a new prompt already, which this would make an old one.
    if (this.#program.reads === this.#readsTaken) this.#program.send([], "keys");
  }

  #takeLateOutput(): void {
    const program = this.#program;
    const hasJustExited = program.exit !== this.#views.exit;
    if (!hasJustExited && program.reads === this.#readsTaken) return;
    const waiting = program.exit === null ? program.waiting() : undefined;
    const text = program.capture.take(waiting?.length ?? 0);
    if (text.trim() || hasJustExited) this.#caveats.add(CAVEATS.afterPrompt);
    if (waiting) this.#wantsOneKey = waiting.wait === "keyPrompt";
    this.#record(text);
    this.#keepViews();
  }

  /** Ends the last line, so that joining turns does not join their words. */
  #record(text: string): void {
    const lineStart = text.lastIndexOf("\n") + 1;
    const lastLine = text.slice(lineStart).trimEnd();
    this.#text.add(text.slice(0, lineStart) + (lastLine && `${lastLine}\n`));
    if (text.includes("\ufffd")) this.#caveats.add(CAVEATS.encoding);
  }

  async checkpoint(isFinal: boolean): Promise<{ views: Record<string, unknown>; caveats?: string[] }> {
    await (isFinal ? this.#readToEnd() : this.#readBetweenTurns());
    const caveats = [...this.#caveats];
    this.#caveats.clear();
    return { views: { text: this.#text.take(), ...this.#views }, ...(caveats.length > 0 && { caveats }) };
  }

  stop(): void {
    this.#program.stop();
  }
}
