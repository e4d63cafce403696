import type { Capture, CursorLine, Input } from "./capture.js";
import { withoutEcho } from "./echo.js";
import { type Token, Tokenizer } from "./tokenizer.js";
import { Transcript } from "./transcript.js";

/** Of a longer line, only the end can still be overwritten or be a prompt. */
const MAX_LINE = 8192;

/** Reads text in the order that it was printed, as a teletype would. */
export class ByteCapture implements Capture {
  readonly #tokenizer = new Tokenizer();
  readonly #finished = new Transcript();
  #line = "";
  #column = 0;
  #saved = { length: 0, line: "", column: 0 };
  #lastPrompt = "";
  #typed: string | undefined;

  write(data: string): void {
    for (const token of this.#tokenizer.read(data)) this.#apply(token);
  }

  #print(text: string): void {
    const head = this.#line.slice(0, this.#column).padEnd(this.#column) + text;
    const excess = Math.max(0, head.length - MAX_LINE);
    const cut = /[\udc00-\udfff]/.test(head.charAt(excess)) ? excess + 1 : excess;
    if (cut > 0) this.#finished.add(head.slice(0, cut));
    this.#line = head.slice(cut) + this.#line.slice(head.length);
    this.#column = head.length - cut;
  }

  #endLine(): void {
    this.#finished.add(`${this.#line.trimEnd()}\n`);
    this.#line = "";
    this.#column = 0;
  }

  #apply(token: Token): void {
    switch (token.kind) {
      case "text":
        this.#print(token.text);
        break;
      case "newline":
        this.#endLine();
        break;
      case "jump":
        if (this.#line) this.#endLine();
        break;
      case "return":
        this.#column = 0;
        break;
      case "column":
      case "step":
        this.#column = Math.min(MAX_LINE, Math.max(0, token.by + (token.kind === "step" ? this.#column : 0)));
        break;
      case "erase":
        this.#line = token.whole ? "" : this.#line.slice(0, this.#column);
        break;
      case "save":
        this.#saved = { length: this.#finished.length, line: this.#line, column: this.#column };
        break;
      // What was printed since the save is a status line, or an echo that the program is about to replace.
      case "restore":
        ({ length: this.#finished.length, line: this.#line, column: this.#column } = this.#saved);
    }
  }

  cursorLine(): CursorLine {
    return { text: this.#line.trimEnd().padEnd(this.#column), cursor: this.#column };
  }

  expect({ typed }: Input): void {
    this.#typed = typed;
  }

  take(promptLength: number): string {
    const line = this.cursorLine().text;
    let text = this.#finished.take() + line.slice(0, line.length - promptLength);
    if (this.#typed !== undefined) {
      // A line editor may draw the prompt again, with the echo.
      const rest = withoutEcho(text, this.#typed);
      text = rest === text ? withoutEcho(text, this.#lastPrompt + this.#typed) : rest;
    }
    this.#lastPrompt = line || this.#lastPrompt;
    this.#typed = undefined;
    this.#line = "";
    this.#column = 0;
    this.#saved = { length: 0, line: "", column: 0 };
    return text;
  }
}
