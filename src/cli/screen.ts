import type { Progress } from "../model/options.js";
import type { ScenarioResult } from "../model/report.js";
import { count } from "../model/words.js";
import { plainLine } from "../report/plain-text.js";
import { TerminalText } from "../report/terminal.js";

const REDRAW_MS = 100;
/** In a pipe, a long campaign says how it is doing this often. */
const PIPE_STATUS_MS = 10_000;

/** One mistake may fail thousands of scenarios, and its story names them. */
const MAX_FAIL_LINES = 12;

/** Standard output. A terminal also gets a status that is redrawn in place; a pipe gets only whole plain lines. */
export class Screen {
  readonly #out: NodeJS.WriteStream;
  readonly #live: boolean;
  readonly text: TerminalText;
  readonly #isSilent: boolean;
  #statusLines = 0;
  #failures = 0;
  #drawnAt: number;
  #unwritten = "";
  #flushing: NodeJS.Timeout | undefined;

  /** With `--json`, standard output is the object's alone, and only a terminal is shown the progress. */
  constructor(isForJson = false) {
    this.#out = isForJson ? process.stderr : process.stdout;
    this.#isSilent = isForJson && !this.#out.isTTY;
    this.#live = this.#out.isTTY && process.env.TERM !== "dumb";
    this.text = new TerminalText(
      !process.env.NO_COLOR && (this.#live || !["", "0"].includes(process.env.FORCE_COLOR ?? "")),
    );
    this.#drawnAt = this.#live ? Number.NEGATIVE_INFINITY : performance.now();
  }

  #clearStatus(): void {
    if (this.#statusLines > 0) this.#unwritten += `\x1b[${this.#statusLines}F\x1b[J`;
    this.#statusLines = 0;
  }

  /** Thousands of quick scenarios would otherwise cost a write each. */
  #write(text: string): void {
    this.#flushing ??= setTimeout(() => this.flush(), 20);
    this.#unwritten += text;
  }

  flush(): void {
    clearTimeout(this.#flushing);
    if (this.#unwritten && !this.#isSilent) this.#out.write(this.#unwritten);
    [this.#flushing, this.#unwritten] = [undefined, ""];
  }

  print(lines: readonly string[]): void {
    this.#clearStatus();
    this.#write(lines.map((line) => `${line}\n`).join(""));
  }

  #status(lines: string[], alsoInPipe = false): void {
    const due = performance.now() - this.#drawnAt >= (this.#live ? REDRAW_MS : PIPE_STATUS_MS);
    if (this.#live ? !due && this.#statusLines > 0 : !due || !alsoInPipe) return;
    this.#drawnAt = performance.now();
    const fitted = lines
      .slice(0, (this.#out.rows || 24) - 1)
      .map((line) => line.slice(0, (this.#out.columns || 80) - 1));
    this.print(this.#live ? fitted : lines.slice(0, 1));
    if (this.#live) this.#statusLines = fitted.length;
  }

  #scenario(result: ScenarioResult): void {
    if (result.status !== "fail" || ++this.#failures <= MAX_FAIL_LINES) this.print([this.text.scenario(result)]);
    else if (this.#failures === MAX_FAIL_LINES + 1) this.print(["More scenarios fail. They are counted below."]);
  }

  /** For a screen that shows one run after another. */
  reset(): void {
    this.#failures = 0;
  }

  readonly onProgress = (progress: Progress): void => {
    if (progress.kind === "note") this.print([plainLine(progress.text)]);
    else if (progress.kind === "scenario") this.#scenario(progress.result);
    else if (progress.kind === "check") this.print([this.text.check(progress.result)]);
    else if (progress.kind === "step")
      this.#status([`[${progress.done}/${progress.total}] ${plainLine(progress.doing)}`], progress.alsoInPipe);
    else {
      const { campaign, finds, seconds } = progress;
      const perSecond = campaign.runs / seconds;
      const rate = `${count(campaign.runs, "run")}, ${perSecond.toFixed(perSecond < 1 ? 1 : 0)} runs/s, ${count(finds, "find")}`;
      if (progress.last) this.print([rate]);
      else this.#status([rate, ...this.text.ops(campaign)], true);
    }
  };
}
