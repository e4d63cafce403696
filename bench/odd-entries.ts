// npm run bench:odd-entries -- FOLDER: how often sound tables seem to have an odd entry, and how often a slip in one is seen.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MIN_KEEPING, oddEntriesOf } from "../src/explain/source/odd-entries.js";
import { parseSource } from "../src/explain/source/source-file.js";
import { type Entry, type Table, tablesIn } from "../src/explain/source/tables.js";
import { sha256 } from "./mutants/generate.js";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("name a folder of sound source");

/** By their numbers, since generated files repeat one table many times. */
const tables = new Map<string, Table>();
for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
  if (!/\.(c|h|cpp|cs|go|java|js|lua|py|rs|ts)$/.test(name) || /test/i.test(name)) continue;
  const { lines } = parseSource(name, readFileSync(join(folder, name), "utf8"));
  for (const table of tablesIn([...lines.values()])) {
    const values = table.flat().map(({ value }) => value);
    if (values.length > MIN_KEEPING) tables.set(sha256(String(values)), table);
  }
}

let [falselyTold, seen] = [0, 0];
for (const [hash, table] of tables) {
  const [odd] = oddEntriesOf(table);
  if (odd) {
    falselyTold++;
    console.log(`${odd.line.file.path}:${odd.line.number} ${odd.why}`);
    continue;
  }
  const entries = table.flat();
  const slip = entries[Number.parseInt(hash.slice(0, 8), 16) % entries.length] as Entry;
  slip.value++;
  seen += Number(oddEntriesOf(table).some(({ line }) => line === slip.line));
}
console.log(
  `Of ${tables.size} tables, ${falselyTold} seem to have an odd entry. One added to an entry is seen in ${seen}.`,
);
