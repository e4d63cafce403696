// Answers one line at a time. The first word picks what it does.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { ask, numbered, print, sleep } from "./io.js";

const json = (value) => print(`${JSON.stringify(value)}\n`);
const verbs = {
  args: () => json(process.argv.slice(2)),
  env: (...names) => json(names.map((name) => process.env[name] ?? null)),
  files: () => json(readdirSync(".")),
  write: (name) => writeFileSync(name, ""),
  cat: () => print(readFileSync(process.argv[2])),
  lines: (count) => print(numbered(Number(count)).join("")),
  wide: () => print(`a${"日本語".repeat(20)} é 😀\n`),
  // As curses changes one digit: by its column.
  gold: (emoji) => print(`${emoji} gold: 15\x1b[10G2\n`),
  latin: () => print(Buffer.from("caf\xe9\n", "latin1")),
  wipe: () => print("before\n\x1b[2J\x1b[Hafter\n"),
  bar: () => print("10%\r\x1b[K\x1b[1m100%\x1b[m\x1b]0;title\x07\n"),
  slow() {
    print("thinking\n");
    sleep(600);
    print("done\n");
  },
  bye(count, code) {
    verbs.lines(count);
    process.exit(Number(code));
  },
  die: () => process.kill(process.pid, "SIGKILL"),
  stuck: () => ask("Password: "),
  flood() {
    for (;;) print("flood ".repeat(5000) + "\n".repeat(50));
  },
  stubborn() {
    process.on("SIGHUP", () => {});
    const options = { stdio: "ignore", detached: process.platform === "linux" };
    json([process.pid, spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"], options).pid]);
    print("> ");
    sleep(60_000);
  },
};

print("Welcome.\n");
for (;;) {
  const line = ask();
  const [verb, ...words] = line.split(" ");
  if (Object.hasOwn(verbs, verb)) verbs[verb](...words);
  else print(`You said "${line}".\n`);
}
