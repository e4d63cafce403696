// Serves a folder to one browser. It is also that browser's proxy, and forwards nothing, so the browser is offline.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createReadStream, realpathSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, isAbsolute, join, relative, sep } from "node:path";
import { pipeline } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";

const MAX_MESSAGE = 256 * 2 ** 20;

/** Those that a browser insists on. It tells pictures, sounds and fonts by their bytes. */
const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".htm": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".mjs": "text/javascript; charset=utf-8",
  ".cjs": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".json": "application/json",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
  ".xml": "application/xml",
  ".xhtml": "application/xhtml+xml",
};

/** The real path of a file in `root`, which is itself a real path. A folder stands for its index.html. */
export function fileWithin(root: string, name: string): string | undefined {
  try {
    const isFolder = statSync(join(root, name)).isDirectory();
    const file = realpathSync(join(root, name, isFolder ? "index.html" : ""));
    const path = relative(root, file);
    return !isAbsolute(path) && path.split(sep)[0] !== ".." && statSync(file).isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}

export interface SiteListener {
  /** The page, or a worker of its, has called `serve`. */
  served(socket: WebSocket): void;
  log(line: string): void;
}

export interface Site {
  /** The token is in the host's name, so that it comes with every request, whatever the path and from a worker too. */
  origin: string;
  port: number;
}

export async function openSite(root: string, listener: SiteListener): Promise<Site> {
  const host = `${randomBytes(16).toString("hex")}.engine-harness.localhost`;
  const origin = `http://${host}`;

  function hasToken({ headers }: IncomingMessage): boolean {
    const given = Buffer.from(headers.host?.replace(/:80$/, "") ?? "");
    return given.length === host.length && timingSafeEqual(given, Buffer.from(host));
  }

  function nameIn({ url = "" }: IncomingMessage): string | undefined {
    try {
      return decodeURIComponent(new URL(url, origin).pathname);
    } catch {
      return undefined;
    }
  }

  function answer(request: IncomingMessage, response: ServerResponse): void {
    // With no answer at all, the browser takes the network to be down.
    if (!hasToken(request)) return void request.socket.destroy();
    if (request.method !== "GET" && request.method !== "HEAD") return void response.writeHead(405).end();
    const name = nameIn(request);
    const file = name && fileWithin(root, name);
    if (!name || !file) {
      if (name !== "/favicon.ico")
        listener.log(`The suite's folder has no file ${JSON.stringify(name ?? request.url)}.`);
      return void response.writeHead(404).end();
    }
    const type = MEDIA_TYPES[extname(name).toLowerCase()] ?? MEDIA_TYPES[extname(file).toLowerCase()];
    response.writeHead(200, { "Content-Type": type ?? "application/octet-stream" });
    pipeline(createReadStream(file), response, () => {});
  }

  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE });
  const server = createServer(answer);
  // A WebSocket reaches a proxy as a tunnel, which here leads back to this server.
  server.on("connect", (request, socket) => {
    socket.on("error", () => {});
    if (!hasToken(request)) return socket.destroy();
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  server.on("upgrade", (request, socket, head) => {
    if (!hasToken(request) || nameIn(request) !== "/.harness") return socket.destroy();
    sockets.handleUpgrade(request, socket, head, listener.served);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin, port: (server.address() as AddressInfo).port };
}
