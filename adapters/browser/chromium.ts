// Drives Chromium through a pipe. It opens no port, and ends when the pipe does.
import type { Readable, Writable } from "node:stream";
import { CAN_SANDBOX } from "./platform.js";
import { type Browser, type Launch, offline, Remote, type StackTrace, WINDOW, withStack } from "./remote.js";
import { onPieces } from "./split.js";

const UNWANTED_FEATURES = [
  "Translate",
  "MediaRouter",
  "OptimizationHints",
  "SpareRendererForSitePerProcess",
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "InitialWebUI",
  "WebUIReloadButton",
];

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--no-default-browser-check",
  // Loopback goes through the proxy too, and no name is ever looked up.
  "--proxy-bypass-list=<-loopback>",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-sync",
  "--disable-breakpad",
  "--disable-field-trial-config",
  `--disable-features=${UNWANTED_FEATURES.join(",")}`,
  "--enable-features=NetworkServiceInProcess2",
  "--disable-background-timer-throttling",
  "--disable-renderer-backgrounding",
  "--disable-hang-monitor",
  "--disable-dev-shm-usage",
  // WebGL is then drawn in software, which starts only if the page asks for it.
  "--disable-gpu",
  "--enable-unsafe-swiftshader",
  "--password-store=basic",
  "--use-mock-keychain",
  "--autoplay-policy=no-user-gesture-required",
  "--mute-audio",
  "--hide-scrollbars",
];

interface Value {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  preview?: { overflow: boolean; properties: { name: string; value?: string }[] };
}

function textOf({ type, subtype, value, description, preview }: Value): string {
  if (!preview || (subtype && subtype !== "array")) return description ?? String(value === undefined ? type : value);
  const members = preview.properties.map(({ name, value }) => (subtype ? value : `${name}: ${value}`));
  const text = [...members, ...(preview.overflow ? ["..."] : [])].join(", ");
  return subtype ? `[${text}]` : `{${text}}`;
}

interface Thrown {
  text: string;
  url?: string;
  lineNumber: number;
  exception?: Value;
  stackTrace?: StackTrace;
}

function thrownText({ text, exception, stackTrace, url = "", lineNumber }: Thrown): string {
  const said = exception ? textOf(exception) : text;
  return /^\s+at /m.test(said) ? said : withStack(said, stackTrace ?? { callFrames: [{ url, lineNumber }] });
}

export async function startChromium({ profile, port, start, log, crashed }: Launch): Promise<Browser> {
  const own = [`--user-data-dir=${profile}`, `--proxy-server=127.0.0.1:${port}`];
  const { stdio } = start(
    [...FLAGS, ...own, ...(CAN_SANDBOX ? [] : ["--no-sandbox"])],
    ["ignore", "ignore", "pipe", "pipe", "pipe"],
  );
  const [calls, replies] = [stdio[3] as Writable, stdio[4] as Readable];
  // The browser's exit is what gets reported.
  for (const pipe of [calls, replies]) pipe.on("error", () => {});
  const remote = new Remote((text) => calls.write(`${text}\0`));
  onPieces(replies, "\0", (text) => remote.receive(text));

  /** Hears a page or a worker, and the workers that it starts. */
  function listenTo(session: string): void {
    remote.tell("Runtime.enable", {}, session);
    remote.tell("Log.enable", {}, session);
    remote.tell("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }, session);
    remote.tell("Runtime.runIfWaitingForDebugger", {}, session);
  }

  const { targetId } = await remote.call<{ targetId: string }>("Target.createTarget", { url: "about:blank" });
  const attached = await remote.call<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
  const page = attached.sessionId;

  remote.on<{ sessionId: string }>("Target.attachedToTarget", ({ sessionId }) => listenTo(sessionId));
  remote.on<{ args: Value[] }>("Runtime.consoleAPICalled", ({ args }) => log(args.map(textOf).join(" ")));
  remote.on<{ exceptionDetails: Thrown }>("Runtime.exceptionThrown", ({ exceptionDetails }) =>
    crashed(`The page threw ${thrownText(exceptionDetails)}`),
  );
  remote.on<{ entry: { source: string; level: string; text: string; url?: string } }>("Log.entryAdded", ({ entry }) => {
    const { source, level, text, url = "" } = entry;
    // The site tells of a missing file itself, and a worker's console is heard directly.
    if (level !== "error" || source === "worker" || text.includes("status of 404")) return;
    log(text.includes("net::ERR_") && url ? offline(url) : text);
  });
  remote.on("Inspector.targetCrashed", (_, session) => session === page && crashed("The page's process died."));
  remote.on<{ type: string; message: string }>("Page.javascriptDialogOpening", ({ type, message }, session) => {
    log(`Dismissed ${type}: ${message}`);
    remote.tell("Page.handleJavaScriptDialog", { accept: false }, session);
  });
  listenTo(page);
  remote.tell("Page.enable", {}, page);
  remote.tell("Emulation.setDeviceMetricsOverride", { ...WINDOW, deviceScaleFactor: 1, mobile: false }, page);

  return {
    async open(url) {
      const { errorText } = await remote.call<{ errorText?: string }>("Page.navigate", { url }, page);
      if (errorText) throw new Error(`The browser could not open the page: ${errorText}`);
      await new Promise((loaded) => remote.on("Page.loadEventFired", loaded));
    },
    picture: async () => (await remote.call<{ data: string }>("Page.captureScreenshot", {}, page)).data,
  };
}
