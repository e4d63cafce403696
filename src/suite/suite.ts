import type { KnownDivergence } from "../compare/known.js";
import { ruleOf } from "../model/channel-rules.js";
import { type Config, readConfig } from "./config.js";
import { type EngineSchema, readEngineSchema } from "./engine-schema.js";
import { readKnown } from "./known-file.js";
import { readLock } from "./lock.js";
import { type FiledScenario, readScenarios } from "./read-scenarios.js";
import { type RuleBook, readRuleBook } from "./rule-book.js";
import { SuiteFolder } from "./suite-folder.js";

export interface Suite {
  folder: SuiteFolder;
  config: Config;
  schema?: EngineSchema;
  scenarios: FiledScenario[];
  ruleBook: RuleBook;
  known: KnownDivergence[];
}

/** A terminal engine that joins a suite must not change how the lock's own engine is read. */
function keepingTextAsPinned(config: Config, root: string): Config {
  if (!config.impliesTextStream) return config;
  // A folder of its own, since a command that needs no lock is not held up by a bad one.
  const { entries } = readLock(new SuiteFolder(root), { ...config, file: undefined });
  if (![...entries.values()].some(({ textIsStream }) => textIsStream === false)) return config;
  const text = { ...ruleOf(config.channels, "text"), stream: false };
  return { ...config, channels: new Map([...config.channels, ["text", text]]) };
}

/** Reads all but the lock. What is wrong is left in `folder.problems`, for the caller to add to and throw. */
export async function readSuite(typed: string | undefined): Promise<Suite> {
  const folder = new SuiteFolder(typed);
  const config = keepingTextAsPinned(readConfig(folder), folder.root);
  const schema = await readEngineSchema(folder, config.schemaFile);
  const isOfFunctions = [...config.engines.values()].some((entry) => entry.functions);
  const scenarios = await readScenarios(folder, schema, config.hashedRules, isOfFunctions);
  for (const one of isOfFunctions ? scenarios : [])
    one.isOfCalls = one.checkpointEvery === "command" && one.commands.every(({ kind }) => kind === "engine");
  const ruleBook = readRuleBook(folder, config.rulesFile, scenarios);
  return { folder, config, schema, scenarios, ruleBook, known: readKnown(folder) };
}
