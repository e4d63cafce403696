import type { Argv } from "yargs";
import { init } from "../commands/init.js";
import { plainLine } from "../report/plain-text.js";
import { shellWord } from "../transport/platform.js";
import { switchFlag, textFlag } from "./flags.js";

const lang = {
  ...textFlag("The engine's language"),
  choices: ["typescript", "python", "rust", "go", "cpp", "csharp", "java", "lua", "c", "gdscript", "browser"],
  demandOption: true,
} as const;

export function initCommand(cli: Argv): void {
  cli.command(
    "init <dir>",
    "Write a working engine and suite to start from",
    (command) =>
      command
        .positional("dir", { type: "string", demandOption: true, describe: "A folder to write into" })
        .options({ lang, functions: switchFlag("functions", "For a library: serve a table of functions") }),
    async (args) => {
      const files = init(args.dir, args.lang, args.functions).map((name) => `  ${name}`);
      const next = [`cd ${shellWord(args.dir)}`, "harness selftest", "harness run"].map((line) => `  ${line}`);
      console.log([`Wrote to ${args.dir}:`, ...files, "", "Next:", ...next].map(plainLine).join("\n"));
    },
  );
}
