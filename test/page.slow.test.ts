import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Project } from "./support/harness.js";
import { add, afterStep, inViews, pinned, scenario, suite, tick } from "./support/suites.js";
import { has } from "./support/toolchain.js";

const HOSTILE = '</td><script>document.title="run"</script><img src=x onerror="document.title=1">';
const picture = (x: number) =>
  Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40"><circle cx="${x}" cy="20" r="12"/><script>top.document.title="run"</script></svg>`,
  ).toString("base64");

/** An engine with a fault for each kind of scenario, where it is the port. */
function game(isPort: boolean) {
  const turn = `v.text = "\\n" + "=".repeat(80) + "\\n" + (s.long ? "a ".repeat(5000) : "") + (s.total > 3 && ${isPort} ? "You see a troll." : "You see a lamp.")`;
  const words = isPort
    ? `"x".repeat(400) + "no\\u00a0break cafe\\u0301 " + ${JSON.stringify(HOSTILE)}`
    : '"x".repeat(400) + "no break cafe\\u0301"';
  const views =
    inViews(`const s = v.state; if (s.talk) { ${turn}; delete s.total; } if (s.words) { s.words = ${words}; s.name = "caf${isPort ? "e\\u0301" : "\\u00e9"}"; }
    if (s.map) s.map = ["....", ${isPort} ? ".#.." : "....", "...."]`);
  const step = afterStep(
    isPort ? "if (s.crash) process.exit(3); if (s.hang) for (;;); if (s.ticks > 12) s.total += s.ticks;" : "",
  );
  const shot = `screenshot: () => ({ mediaType: "image/svg+xml", data: game.state.map ? "A".repeat(2_100_000) : "${picture(isPort ? 50 : 30)}" })`;
  return [
    views,
    step,
    shot,
    `initialize: () => ({ ...sound.initialize(), features: ${isPort ? "[]" : '["x"]'} })`,
  ].join(",\n");
}

const set = (fields: object) => ({ op: "set", ...fields });
const SCENARIOS = {
  drift: [tick(40, 4)],
  "drift-too": [add(1), tick(40, 4)],
  crash: [set({ crash: 1 }), tick(1)],
  hang: [set({ hang: 1 }), tick(1)],
  words: [{ op: "idle" }, set({ words: 1 })],
  fine: [add(1)],
  skipped: scenario([], { requires: ["x"] }),
};

describe.skipIf(!has("Chromium", ["chromium", "--version"]))("the report page", () => {
  let [browser, project]: [Browser, Project] = [undefined as never, undefined as never];

  async function open(name: string, options: BrowserContextOptions = {}, from = project) {
    const page = await (
      await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options })
    ).newPage();
    const loaded: string[] = [];
    page.on("request", (request) => loaded.push(request.url().slice(0, 5)));
    page.on("pageerror", (error) => loaded.push(error.message));
    await page.goto(pathToFileURL(from.path(name)).href);
    return {
      page,
      loaded,
      story: (text: string) => page.locator(".story", { has: page.locator("> summary", { hasText: text }) }),
    };
  }

  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: spawnSync("which", ["chromium"], { encoding: "utf8" }).stdout.trim(),
    });
    const talk = scenario([set({ talk: 1, long: 1 }), add(1), add(1), add(5), ...Array(210).fill(add(1))], {
      checkpointEvery: "command",
    });
    project = await pinned({
      scenarios: { ...SCENARIOS, "more/talk": talk, "more/map": [set({ map: 1 })] },
      ref: game(false),
      port: game(true),
      config: { reference: "ref" },
    });
    await project.harness(
      "explain",
      ...Object.keys(SCENARIOS),
      "--engine",
      "port",
      "--timeout",
      "8",
      "--report",
      "r.html",
    );
    for (const name of ["talk", "map"])
      await project.harness("run", `more/${name}`, "--engine", "port", "--report", `${name}.html`);
  });
  afterAll(() => browser?.close());

  describe.each([
    [400, "light"],
    [400, "dark"],
    [1280, "light"],
    [1280, "dark"],
  ] as const)("at %i px, %s", (width, colorScheme) => {
    const options = { viewport: { width, height: 800 }, colorScheme };

    test("the first screen has the verdict, the filter and every fault, and nothing runs, loads or sticks out", async () => {
      const { page, loaded } = await open("r.html", options);
      const faults = page.locator(".story > summary");
      expect(await faults.allTextContents()).toEqual([
        expect.stringMatching(/\/state\/total.*tick 13 2 scenarios/),
        ...Array(3).fill(expect.any(String)),
      ]);
      expect((await faults.last().boundingBox())?.y).toBeLessThan(760);
      expect(await page.locator("p", { has: page.locator('[href="#not-verified"]') }).innerText()).toMatch(
        /Not verified: \d+ things · filtered to/,
      );
      for (const fault of await faults.all()) await fault.click();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      expect([await page.title(), loaded.filter((url) => url !== "data:")]).toEqual([
        "harness explain: failed",
        ["file:"],
      ]);
      if (process.env.PAGE_PICTURES)
        await page.screenshot({ path: `${process.env.PAGE_PICTURES}/r-${width}-${colorScheme}.png`, fullPage: true });
    });

    test("a fault opens from the grid to its suspects, its drift and its pictures, and leads back", async () => {
      const { page, story } = await open("r.html", options);
      const fault = story("/state/total");
      await page.locator("#grid tr", { hasText: "drift-too" }).getByRole("link", { name: "differs" }).click();
      expect(await fault.locator(".suspects li").first().innerText()).toContain("s.total +=");
      await fault.getByRole("button", { name: "Copy" }).click();
      await fault.getByRole("button", { name: "Copied" }).waitFor();
      expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
        /^harness (show|debug) drift .*--tick 13/,
      );
      expect(await fault.locator(".drift output").innerText()).toMatch(
        /^t\+16, tick 16: expected \d+, actual \d+; fields that differ: 1/,
      );
      await fault.getByRole("slider").press("ArrowRight");
      expect(await fault.locator(".drift output").innerText()).toMatch(/^t\+20/);
      await fault.locator(".values svg").hover({ position: { x: 2, y: 20 } });
      expect(await fault.locator(".drift output").innerText()).toMatch(/^start/);
      const images = fault.locator("img");
      const [small, other] = [await images.first().boundingBox(), await images.last().boundingBox()];
      expect(small).not.toEqual(other);
      expect(
        await images.first().evaluate((image) => [image.loading, getComputedStyle(image).backgroundColor]),
      ).toEqual(["lazy", "rgb(255, 255, 255)"]);
      await fault.getByLabel("overlaid").check();
      expect(await images.first().boundingBox()).toEqual(await images.last().boundingBox());
      await images.last().click();
      expect((await images.last().boundingBox())?.width).toBeGreaterThanOrEqual(
        width > 400 ? 1000 : (small?.width ?? 0),
      );
      await fault.getByLabel("the reference").check();
      expect([await images.first().isVisible(), await images.last().isVisible()]).toEqual([true, false]);
      await page.getByLabel("Filter by name").fill("nothing");
      await fault.locator("h3 a").click();
      expect(await page.locator("tr:target th").innerText()).toBe("drift");
    });

    test("the grid tells failures apart, filters, and has no dead end", async () => {
      const { page, story } = await open("r.html", options);
      const rows = async () =>
        (await page.locator("#grid tbody tr:visible").allInnerTexts()).map((row) => row.replace(/\s+/g, " ").trim());
      expect(await rows()).toEqual(
        expect.arrayContaining([
          "crash crash 1 of 2 agree",
          "hang timeout 1 of 2 agree",
          "skipped skip it requires x, which port lacks",
        ]),
      );
      await page.getByLabel("Filter by status").selectOption("differs");
      await page.getByLabel("Filter by name").fill("TOO");
      expect(await rows()).toEqual(["drift-too differs 4 of 12 agree"]);
      expect(
        await page
          .locator("#grid thead th")
          .first()
          .evaluate((cell) => getComputedStyle(cell).position),
      ).toBe("sticky");
      expect(await story("crash:").textContent()).toMatch(/harness \w+ crash .*--engine port .*--trace wire.log/);
    });

    test("differences can be seen", async () => {
      const { story } = await open("r.html", options);
      const fault = story("/state/name");
      await fault.locator("> summary").click();
      const marks = await fault.locator("dd.actual mark").allTextContents();
      expect(marks.join("|")).toMatch(/e\\u0301\|\\u00a0/);
      expect(await fault.locator("dd.actual code").last().innerText()).toMatch(/^…x+no\\u00a0break.*<script>/);
      expect((await fault.locator("dt").last().boundingBox())?.height).toBeLessThan(30);
      const map = (await open("map.html", options)).page;
      expect(await map.locator(".map .moved").allTextContents()).toEqual([".#"]);
      expect(await map.locator(".pictures").innerText()).toContain("too large");
    });

    test("a transcript shows what was typed, and the turns that differ", async () => {
      const { page } = await open("talk.html", options);
      const first = page.locator(".turn.differing").first();
      expect([await first.locator("kbd").innerText(), await first.locator(".word").allTextContents()]).toEqual([
        'add {"n":5}',
        ["lamp", "troll"],
      ]);
      const folded = page.locator(".transcript details");
      expect([await folded.locator("summary").innerText(), await folded.locator("pre").first().isVisible()]).toEqual([
        "3 turns that agree",
        false,
      ]);
      expect(
        await folded
          .locator("pre")
          .first()
          .evaluate((pre) => [pre.textContent?.slice(0, 2), getComputedStyle(pre).whiteSpace]),
      ).toEqual(["\n=", "pre-wrap"]);
      expect(await page.locator(".transcript > p").innerText()).toMatch(/^15 turns further .* left out/);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    });
  });

  test("two transcripts share a top edge at 1280 px, with the first mark in view", async () => {
    const { page } = await open("talk.html", { viewport: { width: 1280, height: 800 } });
    const turn = page.locator(".turn.differing").first();
    const [left, right] = await Promise.all([".expected", ".actual"].map((side) => turn.locator(side).boundingBox()));
    const mark = await turn.locator(".actual .word").first().boundingBox();
    expect([left?.y, (right?.x ?? 0) > 500, (mark?.x ?? 2000) < 1280]).toEqual([right?.y, true, true]);
  });

  test("a plot begins where its data does, with exact labels and the difference", async () => {
    const log = (drift: number) =>
      Array.from({ length: 40 }, (_, i) => `tick=${4981 + i} cash=${1000001 + (i % 3) + (i > 20 ? drift : 0)}\n`).join(
        "",
      );
    const logs = new Project({ "host.log": log(0), "guest.log": log(0.25) });
    await logs.harness("compare", "host.log", "guest.log", "--report", "r.html");
    const { page } = await open("r.html", {}, logs);
    const texts = (selector: string) => page.locator(selector).allTextContents();
    const [plot, slider] = [
      await page.locator(".values svg").boundingBox(),
      await page.getByRole("slider").boundingBox(),
    ];
    expect([
      (await texts(".axis span"))[0],
      await texts(".values .scale span"),
      await texts(".gap .scale span"),
    ]).toEqual([expect.stringMatching(/^tick (498|499|500)\d$/), ["1000003.25", "1000001"], ["0.25", "0"]]);
    expect(Math.abs((plot?.x ?? 0) - (slider?.x ?? 99))).toBeLessThan(12);
    const text = await page.locator("body").innerText();
    expect([text.includes("host.log"), /scenario|`/.test(text)]).toEqual([true, false]);
  });

  test("at 375 px long names leave the statuses in view, and the filter `pass` wants every engine", async () => {
    const name = "a-very-long-name-".repeat(5);
    const long = await pinned({
      scenarios: { [name]: [tick(20)], fine: [add(1)] },
      ref: game(false),
      port: game(true),
    });
    await long.harness("run", "--report", "r.html");
    const { page } = await open("r.html", { viewport: { width: 375, height: 800 } }, long);
    const status = await page.locator("#grid").getByRole("link", { name: "differs" }).boundingBox();
    expect((status?.x ?? 999) + (status?.width ?? 0)).toBeLessThan(375);
    await page.getByLabel("Filter by status").selectOption("pass");
    expect(await page.locator("#grid tbody tr:visible th").allInnerTexts()).toEqual(["fine"]);
  });

  test("Copy selects the command where the clipboard is denied", async () => {
    const { page, loaded } = await open("talk.html", { permissions: [] });
    await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
    await page.getByRole("button", { name: "Copy" }).first().click();
    expect([await page.evaluate(() => String(getSelection())), loaded]).toEqual([
      expect.stringMatching(/^harness /),
      ["file:"],
    ]);
  });

  test("it reads with no script", async () => {
    const { page, story } = await open("r.html", { javaScriptEnabled: false });
    await story("/state/total").locator("> summary").click();
    expect([await page.locator(".values svg").isVisible(), await page.locator(".scripted:visible").count()]).toEqual([
      true,
      0,
    ]);
  });

  test("a crash of the first engine of a diff leads to that crash", async () => {
    await project.harness("diff", "crash", "--engine", "port", "--engine", "ref", "--report", "first.html");
    const { page } = await open("first.html");
    await page.getByRole("link", { name: "crash of port" }).click();
    expect(await page.locator(":target h4").first().innerText()).toContain("exited with code 3");
  });

  test("200 scenarios on 3 engines with one fault make a short, small page", async () => {
    const small = suite({ scenarios: { s0: [tick(40, 2)] }, ref: game(false), port: game(true) });
    const { report } = await small.report("diff", "--engine", "ref", "--engine", "port");
    const pairs = ["a", "b", "c"].flatMap((engine) => Array.from({ length: 200 }, (_, i) => ({ engine, id: `s${i}` })));
    const scenarios = pairs.map((pair) => ({ ...report.scenarios[0], ...pair }));
    const findings = pairs.flatMap(({ engine, id }) =>
      report.findings.map((finding) => ({ ...finding, engine, scenario: id })),
    );
    small.write({ "big.json": { ...report, engines: ["a", "b", "c"], scenarios, findings, faults: undefined } });
    await small.harness("report", "big.json", "--report", "big.html");
    const { page } = await open("big.html", {}, small);
    expect([await page.locator(".story").count(), await page.locator("#grid td").count()]).toEqual([3, 600]);
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBeLessThan(8000);
    expect(statSync(small.path("big.html")).size).toBeLessThan(2e6);
  });
});
