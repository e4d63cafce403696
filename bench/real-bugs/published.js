// Scores `explain` on bugs that were published in ports, and fixed in a later version.
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { prepare } from "./published/prepare.js";
import { OPTIONS, printSorts, score } from "./score.js";
import { here } from "./suite.js";

const { values } = parseArgs({ options: OPTIONS });
const folder = resolve(values.folder ?? join(tmpdir(), "published-suites"));
const pairs = readdirSync(here("published"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
const all = [];
for (const { name } of pairs) all.push(...(await prepare(name, folder)));
const bugs = all.filter(({ name }) => values.only?.some((word) => name.includes(word)) ?? true);
printSorts("Published bugs", bugs);
if (!values.prepare) await score(bugs, folder, values);
