// What Chromium's DevTools protocol and Firefox's WebDriver BiDi have in common.
import type { ChildProcess, StdioOptions } from "node:child_process";

export const WINDOW = { width: 1024, height: 768 };

/** What a driver is given. */
export interface Launch {
  /** An empty folder. */
  profile: string;
  /** The port of the site, which is the proxy for everything. */
  port: number;
  start(args: string[], stdio: StdioOptions, env?: Record<string, string>): ChildProcess;
  log(line: string): void;
  /** The page threw, or died. */
  crashed(why: string): void;
}

/** A browser with one blank page. */
export interface Browser {
  /** Settles once the page has loaded. */
  open(url: string): Promise<void>;
  /** A PNG, in base64. */
  picture(): Promise<string>;
}

interface Message {
  id?: number;
  result?: unknown;
  error?: string | { message: string };
  message?: string;
  method?: string;
  params?: unknown;
  sessionId?: string;
}

/** Numbered calls and named events, as JSON. */
export class Remote {
  readonly #send: (text: string) => void;
  readonly #waiting = new Map<number, (reply: Message) => void>();
  readonly #handlers = new Map<string, (params: never, sessionId?: string) => void>();
  #calls = 0;

  constructor(send: (text: string) => void) {
    this.#send = send;
  }

  call<Result>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    const id = ++this.#calls;
    this.#send(JSON.stringify({ id, method, params, sessionId }));
    return new Promise((resolve, reject) =>
      this.#waiting.set(id, ({ result, error, message }) => {
        if (error === undefined) resolve(result as Result);
        else reject(new Error(`The browser refused ${method}: ${typeof error === "string" ? message : error.message}`));
      }),
    );
  }

  /** A call that may fail, as its target may be gone. */
  tell(method: string, params: object = {}, sessionId?: string): void {
    this.call(method, params, sessionId).catch(() => {});
  }

  on<Params>(event: string, handler: (params: Params, sessionId?: string) => void): void {
    this.#handlers.set(event, handler);
  }

  receive(text: string): void {
    const message: Message = JSON.parse(text);
    if (message.id === undefined)
      this.#handlers.get(message.method ?? "")?.(message.params as never, message.sessionId);
    else {
      this.#waiting.get(message.id)?.(message);
      this.#waiting.delete(message.id);
    }
  }
}

/** Both protocols count lines from 0. */
export interface StackTrace {
  callFrames: { url: string; lineNumber: number }[];
}

export function withStack(text: string, stack: StackTrace | undefined): string {
  const frames = stack?.callFrames.slice(0, 8).map(({ url, lineNumber }) => `    at ${url}:${lineNumber + 1}`);
  return [text, ...(frames ?? [])].join("\n");
}

export const offline = (url: string): string => `The page is offline, and could not load ${url}`;
