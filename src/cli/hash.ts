import type { Argv } from "yargs";
import { canonicalJson } from "../json/canonical-json.js";
import { digestOfText } from "../json/node-digest.js";
import { plainText } from "../report/plain-text.js";
import { JsonFile } from "../suite/json-file.js";
import { Problems } from "../suite/problems.js";

export function hashCommand(cli: Argv): void {
  cli.command(
    "hash <file>",
    "Print a JSON file's canonical text, then its digest",
    (command) => command.positional("file", { type: "string", demandOption: true }),
    async ({ file }) => {
      const problems = new Problems();
      const value = JsonFile.read(file, file, problems)?.value ?? null;
      problems.throwIfAny("The file");
      const text = canonicalJson(value);
      // A pipe gets the very bytes that were hashed.
      console.log(`${process.stdout.isTTY ? plainText(text) : text}\n${digestOfText(text)}`);
    },
  );
}
