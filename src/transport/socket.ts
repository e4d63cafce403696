import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type Ending, ProcessTree } from "./process-tree.js";
import type { OpenTransport, TransportListener } from "./transport.js";

/** How long replies may still arrive after the process has ended. */
const LAST_REPLIES_MS = 250;

/** A loopback port that lets in one connection: the first whose first line is the token. */
export class EngineSocket {
  /** What the engine must find in its environment. */
  readonly variables: Promise<{ HARNESS_CONNECT: string; HARNESS_TOKEN: string }>;
  /** Settles when the engine's connection closes. */
  readonly closed: Promise<void>;
  readonly #token = randomBytes(16).toString("hex");
  readonly #server = createServer({ noDelay: true }, (socket) => this.#admit(socket));
  readonly #strangers = new Set<Socket>();
  readonly #listener: TransportListener;
  readonly #unsent: (string | Buffer)[] = [];
  #socket: Socket | undefined;
  #onClosed: () => void = () => {};

  constructor(listener: TransportListener) {
    this.#listener = listener;
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.variables = once(this.#server.listen(0, "127.0.0.1"), "listening").then(() => ({
      HARNESS_CONNECT: `127.0.0.1:${(this.#server.address() as AddressInfo).port}`,
      HARNESS_TOKEN: this.#token,
    }));
  }

  get connected(): boolean {
    return this.#socket !== undefined;
  }

  #admit(socket: Socket): void {
    let head = Buffer.alloc(0);
    const readToken = (chunk: Buffer): void => {
      head = Buffer.concat([head, chunk]);
      const end = head.indexOf("\n");
      if (end < 0 && head.length <= this.#token.length + 1) return;
      const [line, token] = [
        Buffer.from(head.toString("latin1", 0, Math.max(0, end)).trimEnd()),
        Buffer.from(this.#token),
      ];
      socket.off("data", readToken);
      if (!this.#socket && line.length === token.length && timingSafeEqual(line, token))
        this.#accept(socket, head.subarray(end + 1));
      else socket.destroy();
    };
    this.#strangers.add(socket);
    // A reset ends in "close", which is what gets reported.
    socket
      .on("error", () => {})
      .on("close", () => this.#strangers.delete(socket))
      .on("data", readToken);
  }

  #accept(socket: Socket, rest: Buffer): void {
    this.#socket = socket;
    this.#strangers.delete(socket);
    this.#stopListening();
    socket.on("data", this.#listener.wire).on("close", () => {
      this.#listener.closed("its connection");
      this.#onClosed();
    });
    for (const data of this.#unsent.splice(0)) socket.write(data);
    if (rest.length > 0) this.#listener.wire(rest);
  }

  #stopListening(): void {
    this.#server.close();
    for (const stranger of this.#strangers) stranger.destroy();
  }

  write(data: string | Buffer): void {
    if (this.#socket) this.#socket.write(data);
    else this.#unsent.push(data);
  }

  end(): void {
    this.#socket?.end();
  }

  destroy(): void {
    this.#stopListening();
    this.#socket?.destroy();
    this.#onClosed();
  }
}

/** Starts an engine that connects back to the harness. Its stdout is log, as its stderr is. */
export const openSocket: OpenTransport = (spec, listener) => {
  const socket = new EngineSocket(listener);
  const started = socket.variables.then((variables) => {
    const tree = new ProcessTree(spec.command, spec.cwd, { ...spec.env, ...variables });
    for (const stream of [tree.child.stdout, tree.child.stderr]) stream.on("data", listener.log);
    return tree;
  });
  const ended = started.then(
    async (tree) => {
      const ending = await tree.ended;
      if (socket.connected) await Promise.race([socket.closed, sleep(LAST_REPLIES_MS, undefined, { ref: false })]);
      return ending;
    },
    (spawnError): Ending => ({ how: "did not start", clean: false, spawnError }),
  );
  return {
    write: (data) => socket.write(data),
    end: () => socket.end(),
    async kill() {
      await started.then(
        (tree) => tree.kill(),
        () => {},
      );
      await ended;
      socket.destroy();
    },
    ended,
    unreachable: () =>
      socket.connected
        ? undefined
        : 'With "socket": true, an engine must connect to HARNESS_CONNECT, and send HARNESS_TOKEN as its first line. This one has not',
  };
};
