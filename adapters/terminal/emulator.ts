import { type IBufferLine, Terminal } from "@xterm/headless";
import type { CursorLine } from "./capture.js";
import type { Settings } from "./settings.js";
import { useEmojiWidths } from "./widths.js";

export interface Row {
  text: string;
  /** Whether it continues the row above, which ran past the right edge. */
  wrapped: boolean;
}

/** Told of text just before it leaves the screen. */
export interface Watcher {
  scrollingOff(row: Row): void;
  clearing(): void;
  /** Called once the other of the terminal's two screens is showing. */
  switched(): void;
}

/** xterm.js has no public way to parse at once, nor to see a row before it scrolls away. Its version is pinned. */
interface Internals {
  writeSync(data: string): void;
  _bufferService: { buffer: { scrollTop: number }; scroll(...args: unknown[]): void };
}

const ALTERNATE_SCREEN_MODES: unknown[] = [47, 1047, 1049];

/** The screen that a person would see. */
export class Emulator {
  readonly terminal: Terminal;
  readonly #internals: Internals;
  readonly #body: Settings["body"];

  constructor({ columns, rows, body }: Settings) {
    this.terminal = new Terminal({ cols: columns, rows, scrollback: 0, allowProposedApi: true, logLevel: "off" });
    useEmojiWidths(this.terminal);
    this.#internals = (this.terminal as unknown as { _core: Internals })._core;
    this.#body = body;
  }

  /** Parsing at once holds a fast program back, where a queue would grow without end. */
  write(data: string): void {
    this.#internals.writeSync(data);
  }

  #line(y: number): IBufferLine {
    return this.terminal.buffer.active.getLine(y) as IBufferLine;
  }

  #row(y: number): Row {
    const line = this.#line(y);
    return { text: line.translateToString(true), wrapped: line.isWrapped };
  }

  #rows(from: number, end: number): Row[] {
    return Array.from({ length: end - from }, (_, index) => this.#row(from + index));
  }

  screen(): string[] {
    return this.#rows(0, this.terminal.rows).map(({ text }) => text.trimEnd());
  }

  /** The screen less its status rows. */
  body(): Row[] {
    return this.#rows(this.#body.top, this.#body.end);
  }

  /** The cursor's row, counted from the body's first. It may lie outside the body. */
  get cursorRow(): number {
    return this.terminal.buffer.active.cursorY - this.#body.top;
  }

  cursorRowText(): CursorLine {
    const { cursorX, cursorY } = this.terminal.buffer.active;
    const line = this.#line(cursorY);
    const left = line.translateToString(false, 0, cursorX);
    return { text: left + line.translateToString(true, cursorX).trimEnd(), cursor: left.length };
  }

  /** The cursor's row, after any rows that wrapped into it. */
  cursorLine(): CursorLine {
    let above = "";
    for (let y = this.terminal.buffer.active.cursorY; y > 0 && this.#line(y).isWrapped; y--) {
      above = this.#row(y - 1).text + above;
    }
    const { text, cursor } = this.cursorRowText();
    return { text: above + text, cursor: above.length + cursor };
  }

  watch(watcher: Watcher): void {
    const { parser, buffer } = this.terminal;
    const { top, end } = this.#body;
    const service = this.#internals._bufferService;
    const scrollOff = (from: number, count: unknown): void => {
      const first = Math.max(from, top);
      for (const row of this.#rows(first, Math.min(first + (Number(count) || 1), end))) watcher.scrollingOff(row);
    };
    const before = (id: { prefix?: string; final: string }, action: (params: unknown[]) => void): void => {
      parser.registerCsiHandler(id, (params) => {
        action(params);
        return false;
      });
    };

    const scroll = service.scroll.bind(service);
    service.scroll = (...args) => {
      scrollOff(service.buffer.scrollTop, 1);
      scroll(...args);
    };
    before({ final: "S" }, ([count]) => scrollOff(service.buffer.scrollTop, count));
    // Curses scrolls by deleting the first rows.
    before({ final: "M" }, ([count]) => this.cursorRow <= 0 && scrollOff(top, count));
    before({ final: "J" }, ([part]) => {
      if (part === 2 || (part === 0 && this.cursorRow <= 0 && buffer.active.cursorX === 0)) watcher.clearing();
    });
    for (const final of ["h", "l"]) {
      before({ prefix: "?", final }, (modes) => {
        const switches = (final === "h") === (buffer.active.type === "normal");
        if (switches && modes.some((mode) => ALTERNATE_SCREEN_MODES.includes(mode))) watcher.clearing();
      });
    }
    parser.registerEscHandler({ final: "c" }, () => {
      watcher.clearing();
      return false;
    });
    buffer.onBufferChange(() => watcher.switched());
  }
}
