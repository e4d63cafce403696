// A browser takes seconds to start, so each start is asked as much as it can be.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { createServer, get } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { findBrowser } from "../adapters/browser/platform.js";
import { openSite } from "../adapters/browser/site.js";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const hasChromium = has("Chromium", ["chromium", "--version"]);
const hasFirefox = has("Firefox", ["firefox-esr", "--version"]);
const soon = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 100 });

const PROBE = `import { note, record, Refusal, serve } from "./kit.js";
const nest = (depth) => (depth === 0 ? note("deep", 1) : [0].forEach(() => nest(depth - 1)));
let state = {};
const engine = {
  name: "probe",
  version: "1",
  newGame() { state = { bytes: new Uint8Array(40), big: 2n ** 60n, isSecure: isSecureContext }; },
  load(data) { state = data; },
  save: () => state,
  checkpoint: () => ({ views: { state } }),
  async command(op, { text }) {
    if (op === "refuse") throw new Refusal("no");
    if (op === "nest") return nest(12);
    if (op === "record") {
      const game = record({ ...engine, tick() {} }, "play.jsonl", { every: 0 });
      game.tick(1, "left");
      state = await game.blob().text();
    } else await (0, eval)(text);
  },
};
await serve(engine);`;

async function probe() {
  const project = new Project();
  await project.ok("init", ".", "--lang", "browser");
  mkdirSync(project.path("scratch"));
  return project.write({
    "probe.js": PROBE,
    "a page.html": '<script type="module" src="/probe.js"></script>',
    "worker.html": '<script>new Worker("probe.js", { type: "module" })</script>',
  });
}

/** The processes whose command lines name a profile in this folder. */
const browsersIn = (project: Project) => spawnSync("pgrep", ["-f", project.dir]).stdout.toString();

function startAdapter(project: Project, settings: object) {
  const child = spawn(process.execPath, [join(ROOT, "dist/browser.js"), JSON.stringify({ timeout: 60, ...settings })], {
    cwd: project.dir,
    env: { ...process.env, HARNESS_SCRATCH: project.path("scratch") },
  });
  onTestFinished(() => void child.kill());
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const adapter = {
    child,
    log: "",
    exit: once(child, "close").then(([code]) => code),
    async ask(method: string, params = {}) {
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
      const { value } = await replies.next();
      const { result, error } = JSON.parse(value ?? "{}");
      return error ?? result;
    },
    run: (text: string) => adapter.ask("command", { op: "eval", args: { text } }),
  };
  child.stderr.on("data", (text) => {
    adapter.log += text;
  });
  return adapter;
}

async function expectKitWorks({ ask }: ReturnType<typeof startAdapter>) {
  await ask("newGame", { options: {} });
  const state = { bytes: Array(40).fill(0), big: "1152921504606846976", isSecure: true };
  expect(await ask("checkpoint")).toEqual({ views: { state } });
  expect(await ask("command", { op: "refuse", args: {} })).toEqual({ ok: false, reason: "no" });
  await ask("notes", { on: true });
  await ask("command", { op: "nest", args: {} });
  expect((await ask("notes", { on: false })).notes).toEqual([
    { name: "deep", value: 1, at: Array(8).fill("probe.js:2") },
  ]);
  const data = Buffer.alloc(5e6, "ff00c3", "hex").toString("base64");
  await ask("load", { data, name: "", options: {} });
  expect((await ask("save")).data === data).toBe(true);
  await ask("command", { op: "record", args: {} });
  expect((await ask("checkpoint")).views.state).toBe('{"method":"tick","params":{"dt":1,"times":1,"input":"left"}}\n');
}

test("the kit bundles for a browser", () => {
  const entryPoints = [join(ROOT, "adapters/kits/typescript/kit.ts")];
  expect(buildSync({ entryPoints, bundle: true, platform: "browser", write: false }).warnings).toEqual([]);
});

test("in Node, a note keeps eight of the game's frames past built-ins, a library and a recorder", async () => {
  const project = (await probe()).write({
    "package.json": { type: "module" },
    "node_modules/deep/index.js": "export const via = (n, f) => (n === 0 ? f() : [0].map(() => via(n - 1, f)));",
    "game.js": `import { note, record, serve } from "./kit.js"; import { via } from "deep";
      const inner = record({ command: () => via(40, () => note("n", 1)) }, "play.jsonl");
      const nest = (n) => (n === 0 ? inner.command("go") : [0].forEach(() => nest(n - 1)));
      await serve({ command: (n) => nest(n) });`,
  });
  const requests = [
    ["notes", { on: true }],
    ["command", { op: 0 }],
    ["command", { op: 9 }],
    ["notes", {}],
  ];
  const input = requests.map(([method, params], id) => `${JSON.stringify({ id, method, params })}\n`).join("");
  const { stdout } = spawnSync(process.execPath, ["game.js"], { cwd: project.dir, input, encoding: "utf8" });
  const { notes } = JSON.parse(stdout.trim().split("\n").at(-1) ?? "").result;
  const inner = ["game.js:2", "index.js:1", "game.js:2"];
  expect(notes.map(({ at }: { at: string[] }) => at.map((place) => place.split("/").at(-1)))).toEqual([
    [...inner, "game.js:3", "game.js:4"],
    [...inner, ...Array(6).fill("game.js:3")],
  ]);
});

test("the site gives nothing without the token, and nothing outside its folder", async () => {
  const project = new Project({
    "site/a.js": "inside",
    "site/..b": "inside",
    "site-2/secret": "outside",
    secret: "outside",
  });
  symlinkSync("../secret", project.path("site/link"));
  symlinkSync("../site-2", project.path("site/folder"));
  symlinkSync("a.js", project.path("site/near"));
  const { origin, port } = await openSite(realpathSync(project.path("site")), { log() {}, served() {} });
  const status = (path: string, host = new URL(origin).host) =>
    new Promise((resolve) =>
      get({ host: "127.0.0.1", port, path, headers: { host } }, (reply) => resolve(reply.resume().statusCode)).on(
        "error",
        () => resolve("dropped"),
      ),
    );
  for (const path of ["/a.js?v=1", "/..b", "/near"]) expect(await status(path), path).toBe(200);
  const ways = ["/../secret", "/%2e%2e/secret", "/..%2fsecret", "/..%5csecret", "/..%2fsite-2/secret", "/link"];
  for (const path of [
    ...ways,
    "/folder/secret",
    "/",
    "/%",
    "/a.js%00",
    `/${encodeURIComponent(project.path("secret"))}`,
  ])
    expect(await status(path), path).toBe(404);
  for (const host of [`127.0.0.1:${port}`, `${"0".repeat(32)}.engine-harness.localhost`])
    expect(await status("/a.js", host)).toBe("dropped");
  await expect(once(new WebSocket(`ws://127.0.0.1:${port}/.harness`), "open")).rejects.toThrow();
});

test.for([
  [{ page: "missing.html" }, "is not a file in the suite's folder"],
  [{ page: join(ROOT, "README.md") }, "is not a file in the suite's folder"],
  [{ page: "index.html", browser: "./none" }, "Found no program ./none"],
  [{ page: "index.html", browser: "false" }, "ended with code 1"],
] as const)("%j is refused", async ([settings, message]) => {
  const adapter = startAdapter(new Project({ "index.html": "", "scratch/.keep": "" }), settings);
  expect([await adapter.exit, adapter.log]).toEqual([1, expect.stringContaining(message)]);
});

for (const [browser, isInstalled] of [
  ["chromium", hasChromium],
  ["firefox", hasFirefox],
] as const) {
  describe.skipIf(!isInstalled)(browser, () => {
    test("a page serves, logs, is pictured and is offline, and a throw is a crash", async () => {
      const project = await probe();
      const adapter = startAdapter(project, { page: "a page.html?level=1", browser });
      const { ask, run } = adapter;
      await expectKitWorks(adapter);

      const paint = (colour: string) => run(`void (document.body.style.background = "${colour}")`);
      const pipelined = [
        paint("red"),
        ask("screenshot"),
        paint("blue"),
        ask("screenshot"),
        paint("red"),
        ask("screenshot"),
      ];
      const [, red, , blue, , redAgain] = await Promise.all(pipelined);
      expect(red).toEqual({ mediaType: "image/png", data: expect.stringMatching(/^iVBOR/) });
      expect([red.data === blue.data, red.data === redAgain.data]).toEqual([false, true]);

      const neighbour = vi.fn();
      const server = createServer().on("connection", neighbour).listen(0, "127.0.0.1").unref();
      await once(server, "listening");
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
      await run(
        `console.log("hello", { a: 1 }, [2]); alert("wait"); fetch("gone.png"); fetch("${url}").catch(() => {})`,
      );
      expect(await run('throw new Error("in a call")')).toMatchObject({ code: -32603, message: "Error: in a call" });
      const lines = [
        "hello {a: 1} [2]",
        "Dismissed alert: wait",
        'no file "/gone.png"',
        `not load ${url}`,
        "in a call",
      ];
      for (const line of lines) await soon(() => expect(adapter.log).toContain(line));
      expect(neighbour).not.toHaveBeenCalled();

      await run('void Promise.reject(new Error("outside a call"))');
      await soon(() => expect(adapter.log).toMatch(/The page threw .*outside a call/));
      expect(await adapter.exit).toBe(1);
      expect(adapter.log).not.toContain("engine-harness.localhost");
      await soon(() => expect(browsersIn(project)).toBe(""));
    });

    test("a worker serves and logs, and its throw is a crash", async () => {
      const project = await probe();
      const adapter = startAdapter(project, { page: "worker.html", browser });
      await expectKitWorks(adapter);
      await adapter.run('console.log("from the worker")');
      await soon(() => expect(adapter.log).toContain("from the worker"));
      await adapter.run('setTimeout(() => { throw new Error("in a timer"); })');
      await soon(() => expect(adapter.log).toMatch(/The page threw .*in a timer/));
      expect(await adapter.exit).toBe(1);
    });
  });
}

describe.skipIf(!hasChromium || !hasFirefox)("the starter", () => {
  test("diff finds where two browsers part, and agrees until then", async () => {
    const project = await probe();
    project.replace(
      "engine.js",
      "3 * litres",
      '(litres === 5 && navigator.userAgent.includes("Firefox") ? 4 : 3) * litres',
    );
    const firefox = '"engines": { "firefox": { "browser": { "page": "index.html", "browser": "firefox" } },';
    project.replace("harness.json", '"engines": {', firefox);
    const { code, findings } = await project.report("diff", "--engine", "firefox", "--every", "1");
    expect([code, JSON.stringify(findings)]).toEqual([1, expect.stringContaining("/state/coins")]);
  });

  test("a hang is a timeout at its own command, and the kill leaves no browser", async () => {
    const project = await probe();
    project.replace("engine.js", "const pips", 'console.log("stuck"); for (;;);\nconst pips');
    const args = ["run", "--engine", "page", "--timeout", "12"];
    const { code, out } = await project.start(args, { TMPDIR: project.path("scratch") }).done;
    expect([code, out]).toEqual([1, expect.stringMatching(/roll.*stuck/s)]);
    await soon(() => expect(browsersIn(project)).toBe(""));
    expect(readdirSync(project.path("scratch"))).toEqual([]);
  });

  test("a person can play it, and the saved recording replays", async () => {
    const project = await probe();
    const player = await chromium.launch({ executablePath: findBrowser("chromium").program });
    try {
      const page = await player.newPage();
      await page.route("**", (route) => route.fulfill({ path: project.path(new URL(route.request().url()).pathname) }));
      await page.goto("http://localhost/index.html");
      await page.getByText(/^[1-9]\.\d litres|^0\.[3-9] litres/).waitFor();
      await page.click("#roll");
      await page
        .getByText(/rolled \d|[1-6] coins/)
        .first()
        .waitFor();
      const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
      await download.saveAs(project.path(download.suggestedFilename()));
    } finally {
      await player.close();
    }
    await project.ok("import", "play.jsonl", "--id", "played");
    expect(project.read("scenarios/played.json")).toContain("roll");
  });
});
