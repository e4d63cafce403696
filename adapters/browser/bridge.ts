// Passes requests to the page and its replies back, as text, so that no number is rounded on the way.
import type { WebSocket } from "ws";

function parsed(line: string): { id?: unknown; method?: unknown; error?: { code?: unknown } } {
  try {
    return JSON.parse(line);
  } catch {
    return {};
  }
}

export class Bridge {
  readonly #reply: (line: string) => void;
  readonly #picture: () => Promise<string>;
  #page: WebSocket | undefined;
  #held: string[] = [];
  #unanswered = 0;
  /** The last request sent is `screenshot`. No other follows until it is answered, or the picture would be of a later step. */
  #isPosing = false;
  #onIdle: (() => void) | undefined;

  constructor(reply: (line: string) => void, picture: () => Promise<string>) {
    this.#reply = reply;
    this.#picture = picture;
  }

  get hasPage(): boolean {
    return this.#page !== undefined;
  }

  attach(page: WebSocket): void {
    this.#page = page;
    page.on("message", async (data) => {
      const line = String(data);
      const isOfPicture = this.#isPosing && this.#unanswered === 1;
      this.#reply(isOfPicture ? await this.#withPicture(line) : line);
      this.#unanswered--;
      if (isOfPicture) this.#isPosing = false;
      this.#advance();
    });
    this.#advance();
  }

  request(line: string): void {
    if (!line.startsWith("{")) return;
    this.#held.push(line);
    this.#advance();
  }

  /** Settles once every request has been answered. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      this.#advance();
    });
  }

  #advance(): void {
    while (this.#page && !this.#isPosing) {
      const line = this.#held.shift();
      if (line === undefined) break;
      this.#isPosing = line.includes('"screenshot"') && parsed(line).method === "screenshot";
      this.#unanswered++;
      this.#page.send(line);
    }
    if (this.#unanswered === 0 && this.#held.length === 0) this.#onIdle?.();
  }

  async #withPicture(line: string): Promise<string> {
    const { id, error } = parsed(line);
    if (error?.code !== -32601) return line;
    const body = await this.#picture().then(
      (data) => ({ result: { mediaType: "image/png", data } }),
      (fault) => ({ error: { code: -32603, message: String(fault) } }),
    );
    return JSON.stringify({ jsonrpc: "2.0", id, ...body });
  }
}
