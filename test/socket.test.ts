import { describe, test } from "vitest";
import { afterStep, ENGINES, pinned } from "./support/suites.js";

const config = { engines: { ...ENGINES, port: { command: ENGINES.port, socket: true } }, reference: "ref" };
const prelude = `import net from "node:net"; import readline from "node:readline"; let wire;
  const dial = () => net.connect({ host: process.env.HARNESS_CONNECT.split(":")[0], port: process.env.HARNESS_CONNECT.split(":")[1], noDelay: true });
  const join = (engine) => { wire = dial(); wire.write(process.env.HARNESS_TOKEN + "\\r\\n"); readline.createInterface({ input: wire }).on("line", (text) => engine.line(text)); };`;
const onSocket = (listen = "join(this)") =>
  `send(reply) { write("chatter"); wire.write(JSON.stringify(reply) + "\\n"); }, listen() { ${listen}; }`;
const PORT = ["--engine", "port"];

describe.concurrent("an engine on a socket", () => {
  test("passes the lock and the self-test, whatever it prints", async ({ expect }) => {
    const project = await pinned({ config, prelude, port: onSocket() });
    await project.ok("run", ...PORT);
    const { report } = await project.report("selftest", ...PORT);
    expect(report.checks?.filter(({ status }) => status === "fail" || status === "warn")).toEqual([]);
  });

  test("is pinpointed, and its crash is told with its output", async ({ expect }) => {
    const project = await pinned({
      config,
      prelude,
      port: `${onSocket()}, ${afterStep("if (s.ticks === 7) s.total++; if (s.ticks === 23) process.exit(4);")}`,
    });
    const { findings, stdout } = await project.report("run", ...PORT);
    expect(findings.filter(({ rank }) => rank !== "downstream")).toMatchObject([
      { tick: 7 },
      { kind: "crash", tick: 23, message: expect.stringContaining("code 4") },
    ]);
    expect(stdout).toContain("| chatter");
  });

  test("is let in after a connection with the wrong token was dropped unanswered", async () => {
    const stranger = `const other = dial(); other.write("x".repeat(32) + "\\n"); other.on("data", () => process.exit(9)).on("error", () => {}).on("close", () => join(this))`;
    await (await pinned({ config, prelude, port: onSocket(stranger) })).ok("run", ...PORT);
  });

  test("that never connects is told how to", async ({ expect }) => {
    const { code, out } = await (await pinned({ config })).harness("run", ...PORT, "--timeout", "2");
    expect([code, out]).toEqual([1, expect.stringContaining("must connect to HARNESS_CONNECT")]);
  });

  test("is the only kind that finds HARNESS_CONNECT", async ({ expect }) => {
    const project = await pinned({
      prelude: "if (process.env.HARNESS_CONNECT || process.env.HARNESS_TOKEN) process.exit(1);",
    });
    expect(
      (await project.start(["run", ...PORT], { HARNESS_CONNECT: "127.0.0.1:1", HARNESS_TOKEN: "x" }).done).code,
    ).toBe(0);
  });
});
