// An engine on stdio that is a page in a browser. Its one argument is the "browser" entry of harness.json, with a timeout.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Bridge } from "./bridge.js";
import { startChromium } from "./chromium.js";
import { startFirefox } from "./firefox.js";
import { browserEnvironment, findBrowser } from "./platform.js";
import type { Browser, Launch } from "./remote.js";
import { fileWithin, openSite } from "./site.js";
import { onPieces } from "./split.js";

/** The console comes by another way than replies do, so its last lines may be behind. */
const LAST_LINES_MS = 200;
const SERVE_HINT_MS = 1000;

const settings: { page: string; browser?: string; timeout: number } = JSON.parse(process.argv[2] ?? "");
let child: ChildProcess | undefined;
let scratch: string | undefined;
let isEnding = false;

/** With the site's name gone, a log has paths in the suite's folder, and no token. */
function log(line: string): void {
  process.stderr.write(`${line.replace(/(\w+:\/\/)?\w+\.engine-harness\.localhost\/?/g, "")}\n`);
}

async function end(code: number, why?: string): Promise<void> {
  if (isEnding) return;
  isEnding = true;
  if (why !== undefined) {
    if (child) await sleep(LAST_LINES_MS);
    log(why);
  }
  // Nothing in the profile is worth an orderly exit. The browser's other processes end when this one does.
  if (child?.pid !== undefined && child.kill("SIGKILL")) await once(child, "exit");
  await Promise.all([process.stdout, process.stderr].map((out) => new Promise((flushed) => out.write("", flushed))));
  process.exit(code);
}

const crashed = (why: string): void => void end(1, why);

process.on("exit", () => {
  child?.kill("SIGKILL");
  try {
    if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A dying process is still writing there. The harness removes the folder around it.
  }
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => end(1));
for (const out of [process.stdout, process.stderr]) out.on("error", () => end(1));

/** The browser stays in this process's group, so that whatever kills the group kills it too. */
function starter(program: string, home: string): Launch["start"] {
  return (args, stdio, env) => {
    let said = "";
    child = spawn(program, args, { stdio, env: { ...browserEnvironment(home), ...env }, windowsHide: true });
    child.stderr?.on("data", (chunk) => {
      said = (said + chunk).slice(-2000);
    });
    child.on("error", (error) => crashed(`${program} did not start: ${error.message}`));
    child.on("exit", (code, signal) => crashed(`${said}${program} ended with ${signal ?? `code ${code}`}.`));
    return child;
  };
}

/** The page's place on the site. It may have a query or a fragment. */
function pageAddress(root: string): string {
  const [, file = "", rest = ""] = /^([^?#]*)(.*)$/s.exec(settings.page) ?? [];
  const path = relative(root, resolve(root, file));
  if (path.split(sep)[0] === ".." || !fileWithin(root, path))
    throw new Error(`The page ${file} is not a file in the suite's folder, and nothing outside that is served.`);
  return `/${path.split(sep).map(encodeURIComponent).join("/")}${rest}`;
}

async function main(): Promise<void> {
  const root = realpathSync(".");
  const address = pageAddress(root);
  const { family, program } = findBrowser(settings.browser);
  let browser: Browser;

  const bridge = new Bridge(
    (line) => isEnding || process.stdout.write(`${line}\n`),
    () => browser.picture(),
  );
  onPieces(process.stdin, "\n", (line) => bridge.request(line));
  process.stdin.on("end", () => Promise.race([bridge.idle(), sleep(settings.timeout * 1000)]).then(() => end(0)));

  const { origin, port } = await openSite(root, {
    log,
    served(socket) {
      socket.on("error", (error) => crashed(`The page's reply could not be read: ${error.message}`));
      if (bridge.hasPage) return crashed("The page called serve twice. Only one page or worker can be the engine.");
      socket.on("close", () => crashed("The page went away: it reloaded, left or died, or its worker ended."));
      bridge.attach(socket);
    },
  });

  scratch = mkdtempSync(join(process.env.HARNESS_SCRATCH ?? tmpdir(), "b-"));
  const profile = join(scratch, "profile");
  mkdirSync(profile);
  const launch = { profile, port, start: starter(program, scratch), log, crashed };
  browser = await (family === "firefox" ? startFirefox(launch) : startChromium(launch));
  await browser.open(origin + address);
  await sleep(SERVE_HINT_MS);
  if (!bridge.hasPage) log(`${settings.page} has loaded, and has not yet called the kit's serve.`);
}

main().catch((error) => crashed(error instanceof Error ? error.message : String(error)));
