// Drives Firefox through WebDriver BiDi, on a loopback port that takes one session.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { WebSocket } from "ws";
import { type Browser, type Launch, offline, Remote, type StackTrace, WINDOW, withStack } from "./remote.js";
import { onPieces } from "./split.js";

/** Firefox adds its own for automation, which turn off updates, telemetry and first-run pages. */
const preferences = (port: number) => ({
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": port,
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": port,
  "network.proxy.allow_hijacking_localhost": true,
  "network.proxy.testing_localhost_is_secure_when_hijacked": true,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "media.peerconnection.ice.proxy_only": true,
  "media.autoplay.default": 0,
  "media.volume_scale": "0.0",
  "dom.max_script_run_time": 0,
  // The rest saves work at the start.
  "browser.startup.page": 0,
  "browser.newtabpage.enabled": false,
  "browser.newtab.preload": false,
  "browser.cache.disk.enable": false,
  "browser.region.network.url": "",
  "browser.tabs.remote.separatePrivilegedContentProcess": false,
  "dom.ipc.processPrelaunch.enabled": false,
  "fission.autostart": false,
  "fission.webContentIsolationStrategy": 0,
  "network.process.enabled": false,
  "extensions.webextensions.remote": false,
  "extensions.enabledScopes": 1,
  "toolkit.storage.synchronous": 0,
});

interface Value {
  type: string;
  value?: unknown;
}

function textOf({ type, value }: Value): string {
  if (!Array.isArray(value)) return String(value ?? type);
  const members = value.map((member: Value | [string | Value, Value]) => {
    if (!Array.isArray(member)) return textOf(member);
    const [key, item] = member;
    return `${typeof key === "string" ? key : textOf(key)}: ${textOf(item)}`;
  });
  return type === "array" ? `[${members.join(", ")}]` : `{${members.join(", ")}}`;
}

interface Entry {
  type: string;
  level: string;
  text: string;
  args?: Value[];
  stackTrace?: StackTrace;
}

/** Firefox files its own complaints, such as of a blocked request, as errors too. They have no stack and no class. */
function isThrown(text: string, stack: StackTrace | undefined): boolean {
  return Boolean(stack?.callFrames.length) || /^(uncaught exception|\w*Error)\b/.test(text);
}

export async function startFirefox({ profile, port, start, log, crashed }: Launch): Promise<Browser> {
  const lines = Object.entries(preferences(port)).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`);
  writeFileSync(join(profile, "user.js"), lines.join(""));
  const { stderr } = start(
    ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank"],
    ["ignore", "ignore", "pipe"],
    { MOZ_CRASHREPORTER_DISABLE: "1" },
  );
  const address = await new Promise<string>((found) =>
    onPieces(stderr as Readable, "\n", (line) => {
      const [, address] = /^WebDriver BiDi listening on (ws:\S+)/.exec(line) ?? [];
      if (address) found(address);
    }),
  );
  const socket = new WebSocket(`${address}/session`, { perMessageDeflate: false });
  await once(socket, "open");
  const remote = new Remote((text) => socket.send(text));
  // The browser's exit is what gets reported.
  socket.on("error", () => {}).on("message", (data) => remote.receive(String(data)));

  remote.on<Entry>("log.entryAdded", ({ type, level, text, args, stackTrace }) => {
    if (type === "javascript" && level === "error" && isThrown(text, stackTrace))
      crashed(`The page threw ${withStack(text, stackTrace)}`);
    // An error comes with no value, and is only in the text.
    else log(args?.every((arg) => arg.type !== "error") ? args.map(textOf).join(" ") : text);
  });
  remote.on<{ type: string; message: string }>("browsingContext.userPromptOpened", ({ type, message }) =>
    log(`Dismissed ${type}: ${message}`),
  );
  remote.on<{ request: { url: string } }>("network.fetchError", ({ request: { url } }) => {
    if (!url.includes(".engine-harness.localhost/")) log(offline(url));
  });
  await remote.call("session.new", { capabilities: { alwaysMatch: { unhandledPromptBehavior: "dismiss" } } });
  const tree = await remote.call<{ contexts: { context: string }[] }>("browsingContext.getTree");
  const context = tree.contexts[0]?.context;
  const events = ["log.entryAdded", "browsingContext.userPromptOpened", "network.fetchError"];
  await Promise.all([
    remote.call("session.subscribe", { events }),
    remote.call("browsingContext.setViewport", { context, viewport: WINDOW }),
  ]);

  return {
    open: (url) => remote.call("browsingContext.navigate", { context, url, wait: "complete" }),
    picture: async () => (await remote.call<{ data: string }>("browsingContext.captureScreenshot", { context })).data,
  };
}
