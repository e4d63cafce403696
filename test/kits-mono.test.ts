// The C# kit as Unity takes it: built as C# 9 for .NET Standard 2.1, and run on Mono.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { csharp } from "./kit-engines/kits/csharp.js";
import { describeValues } from "./kit-engines/values.js";
import { command, type Request, talkOnStdio } from "./kit-engines/wire.js";
import { Project, ROOT } from "./support/harness.js";
import { has } from "./support/toolchain.js";

const DOTNET = process.env.DOTNET_8 ?? "dotnet-8";
const installed =
  has("the .NET 8 SDK (set DOTNET_8 to its dotnet)", [DOTNET, "--version"]) &&
  has("Mono (apt install mono-devel)", ["test", "-f", "/usr/lib/mono/4.5/Facades/netstandard.dll"]);

describe.skipIf(!installed)("the C# kit on Mono", () => {
  const project = new Project();

  function build(folder: string, ...sources: string[]) {
    for (const source of sources)
      project.write({ [`${folder}/${source.split("/").at(-1)}`]: readFileSync(join(ROOT, source)) });
    const args = ["build", "--output", "bin", "--disable-build-servers"];
    const { status, stdout } = spawnSync(DOTNET, args, { cwd: project.path(folder), encoding: "utf8" });
    expect(status, stdout).toBe(0);
  }
  const buildEngine = (folder: string, source: string) =>
    build(folder, source, "test/unity/mono.csproj", "test/unity/Missing.cs");

  beforeAll(() => build("kit", "adapters/kits/csharp/Kit.cs", "test/unity/kit.csproj"));

  test("the starter passes the shared lock, over the socket", async () => {
    await project.ok("init", ".", "--lang", "csharp");
    buildEngine("starter", "adapters/kits/csharp/Barrel.cs");
    const engines = { mono: { command: "mono starter/bin/mono.exe", socket: true } };
    project.write({ "harness.json": { ...project.json("harness.json"), engines, reference: "mono" } });
    expect((await project.ok("run")).stdout).toContain("mono: 1 passed");
  });

  // Unity has System.Text.Json 8, for which the kit checks collections in another way.
  describe("and on .NET 8", () => {
    const kit = ["adapters/kits/csharp/Kit.cs", "adapters/kits/csharp/engine.csproj"];
    const launch = () => ({ argv: [DOTNET, "awkward/bin/engine.dll"], cwd: project.dir });
    beforeAll(() => build("awkward", ...kit, "test/kit-engines/csharp/Barrel.cs"));

    describeValues(csharp.values, launch);

    test("no field is lost", () => {
      expect(talkOnStdio(launch(), [["checkpoint"]]).replies[0].result.views.fields).toEqual(csharp.fields);
    });
  });

  test("Unity's structs go by their fields, in arguments, views and saves", () => {
    buildEngine("structs", "test/unity/Structs.cs");
    build("structs8", "adapters/kits/csharp/Kit.cs", "adapters/kits/csharp/engine.csproj", "test/unity/Structs.cs");
    const xyz = (x: number | string, y: number, z: number) => ({ x, y, z });
    const sent = {
      position: xyz(Math.fround(0.1), 2, 3),
      path: [xyz("NaN", 0, 0)],
      target: null,
      aim: xyz(1, 0, 0),
      tint: { r: 1, g: 0.5, b: 0, a: 1 },
      pixel: { r: 1, g: 2, b: 3, a: 255 },
      cell: { x: 4, y: -5 },
      area: { xMin: 1, yMin: 2, width: 3, height: 4 },
      box: { center: xyz(1, 2, 3), extents: xyz(4, 5, 6) },
      random: { s0: 1, s1: 2, s2: 3, s3: -4 },
      velocity: xyz(7, 8, 9),
      space: 1,
    };
    const onMono = { argv: ["mono", "structs/bin/mono.exe"], cwd: project.dir };
    const onDotnet = { argv: [DOTNET, "structs8/bin/engine.dll"], cwd: project.dir };
    for (const launch of [onMono, onDotnet]) {
      const { replies } = talkOnStdio(launch, [
        command("keep", sent),
        ["checkpoint"],
        command("keep", { area: { x: 1 } }),
      ]);
      expect(replies[1].result?.views, replies[1].error?.message).toEqual({ sent, reloaded: sent });
      expect(replies[2].error.message).toContain("Rect has no field x; it has xMin, yMin, width, height");
    }
    const [, refused] = talkOnStdio(onDotnet, [command("component"), ["checkpoint"]]).replies;
    expect(refused.error.message).toContain("/views/sent: The field CachedPtr of Component is not public");
  });

  test("it serves a table of functions", () => {
    buildEngine("table", "adapters/kits/csharp/functions/Barrel.cs");
    const { replies } = talkOnStdio({ argv: ["mono", "table/bin/mono.exe"], cwd: project.dir }, [
      command("add", { args: [1, 2] }),
      command("words", { args: [""] }),
      ["checkpoint"],
    ]);
    expect(replies[2].result.views.events).toEqual([
      { op: "add", result: 3 },
      { op: "words", threw: true },
    ]);
  });

  test("numbers are exact both ways", () => {
    buildEngine("echo", "test/unity/Echo.cs");
    const misreadByMono = [7200.946745794457, -479.8383825121293, 4.738481253342428e-6];
    const spread = Array.from({ length: 20_000 }, (_, n) => Math.sin(n) * 10 ** ((n % 600) - 300));
    const doubles = [...misreadByMono, ...spread, Number.MIN_VALUE, Number.MAX_VALUE, "NaN", "-Infinity"];
    const decimals = [0, -19.99, 1e16, 0.6270739405881613, 0.30000000000000004, "9007199254740993"];
    const sent = { doubles, decimals, single: Math.fround(0.1), long: "9007199254740993" };
    const { replies } = talkOnStdio({ argv: ["mono", "echo/bin/mono.exe"], cwd: project.dir }, [
      ...misreadByMono.map((dt): Request => ["tick", { dt, times: 1 }]),
      command("keep", sent),
      ["checkpoint"],
    ]);
    expect(replies.at(-1).result.views).toEqual({ steps: misreadByMono, sent });
  });
});
