import type { JsonObject } from "../json/json.js";
import type { Path } from "../json/pointer.js";
import { type ChannelRule, type ChannelRules, OUTCOMES } from "../model/channel-rules.js";
import type { CoverageSpec } from "../model/engine-spec.js";
import { glob, type IdTest } from "../model/glob.js";
import { PathPattern } from "../model/path-pattern.js";
import { configFile } from "../model/validators.js";
import { didYouMean } from "../model/words.js";
import type { JsonFile } from "./json-file.js";
import { reasonOf } from "./read-bytes.js";
import type { SuiteFolder } from "./suite-folder.js";

export type ValuesFormat = "compressed" | "text" | "none";

export type EngineEntry = {
  command?: string | string[];
  terminal?: JsonObject;
  gymnasium?: string | { id: string; python?: string };
  libretro?: { python?: string };
  functions?: { python?: string; node?: string; interpreter?: string };
  browser?: JsonObject;
  build?: string | string[];
  env?: Record<string, string>;
  jobs?: number;
  timeout?: number;
  channels?: string[];
  socket?: boolean;
  coverage?: Omit<CoverageSpec, "command"> & { command?: string | string[] };
};

type ChannelEntry = {
  stream?: boolean;
  words?: boolean;
  derived?: boolean;
  ignore?: string[];
  presence?: string[];
  tolerance?: { path: string; relative?: number; absolute?: number; scenarios?: string }[];
  reload?: boolean | { ignore?: string[]; grows?: string[] };
};

type ConfigFile = {
  engines?: Record<string, string | EngineEntry>;
  reference?: string;
  schema?: string;
  rules?: string;
  version?: string;
  unversioned?: string[];
  values?: ValuesFormat;
  refusalsChangeState?: boolean;
  channels?: Record<string, ChannelEntry>;
};

export interface Config {
  engines: Map<string, EngineEntry>;
  reference?: string;
  schemaFile: string;
  rulesFile: string;
  version?: string;
  /** Whether a scenario may move without a raised version. */
  isUnversioned: IdTest;
  values: ValuesFormat;
  refusalsChangeState: boolean;
  channels: ChannelRules;
  /** Whether `text` is a stream only because one of the engines is a terminal program. */
  impliesTextStream: boolean;
  /** The channels as harness.json writes them. */
  written: Record<string, ChannelEntry>;
  /** The rules that change a digest, for a lock's `input`. */
  hashedRules: JsonObject;
  file?: JsonFile;
}

function channelRule(name: string, entry: ChannelEntry, streams: string[]): ChannelRule {
  const pattern = (kind: string, text: string): PathPattern =>
    new PathPattern(text, `the ${kind} pattern "${text}" of the channel "${name}"`);
  const patterns = (kind: string, texts: string[] = []): PathPattern[] => texts.map((text) => pattern(kind, text));
  return {
    stream: entry.stream ?? streams.includes(name),
    words: entry.words ?? false,
    ignore: patterns("ignore", entry.ignore),
    presence: patterns("presence", entry.presence),
    tolerance: (entry.tolerance ?? []).map(({ path, scenarios = "**", ...limits }) => ({
      ...limits,
      path: pattern("tolerance", path),
      appliesTo: glob(scenarios),
    })),
    reload: typeof entry.reload === "object" ? patterns("reload", entry.reload.ignore) : entry.reload !== false && [],
    grows: typeof entry.reload === "object" ? patterns("reload", entry.reload.grows) : [],
  };
}

function hashedRules(channels: Record<string, ChannelEntry>): JsonObject {
  const rules = Object.entries(channels).map(([name, { stream, words, ignore, presence }]) => {
    const set = Object.entries({ stream, words, ignore, presence }).filter(([, rule]) => rule !== undefined);
    return [name, Object.fromEntries(set)] as const;
  });
  return Object.fromEntries(rules.filter(([, set]) => Object.keys(set).length > 0)) as JsonObject;
}

function checkMeaning(file: JsonFile, folder: SuiteFolder, config: Config, written: ConfigFile): void {
  const { reference, engines, values } = config;
  if (reference !== undefined && !engines.has(reference)) {
    file.problem(
      ["reference"],
      `"${reference}" is not one of the "engines".${didYouMean(reference, [...engines.keys()])}`,
    );
  }
  for (const field of ["schema", "rules"] as const) {
    try {
      if (written[field] !== undefined) folder.inside(written[field]);
    } catch (error) {
      file.problem([field], `cannot use "${written[field]}": ${reasonOf(error)}.`);
    }
  }
  for (const [name, rule] of config.channels) {
    const at = (...path: Path): Path => ["channels", name, ...path];
    rule.ignore.forEach(({ text, coversAll }, i) => {
      if (!coversAll) return;
      file.problem(
        at("ignore", i),
        `"${text}" ignores the whole view, so nothing would be checked. Name the fields to leave out, or limit an engine with its "channels".`,
      );
    });
    if (rule.tolerance.length > 0 && values === "none") {
      file.problem(
        at("tolerance"),
        'a tolerance compares values, and "values": "none" stores none. Set "values" to "compressed" or "text", then run `harness update`.',
      );
    }
  }
  for (const [name, { terminal }] of engines) {
    for (const [field, pattern] of Object.entries(terminal ?? {}).filter(([key]) => /^(pager|.*prompt)$/i.test(key))) {
      try {
        new RegExp(String(pattern));
      } catch (error) {
        file.problem(["engines", name, "terminal", field], `"${field}" must be a pattern. ${reasonOf(error)}.`);
      }
    }
  }
}

/** With `enginesOnly`, the files that it names need not be there. */
export function readConfig(folder: SuiteFolder, { enginesOnly = false } = {}): Config {
  const file = folder.readValid("harness.json", configFile);
  const written = (file?.value ?? {}) as ConfigFile;
  const entries = Object.entries(written.engines ?? {});
  const engines = new Map(
    entries.map(([name, entry]) => [name, typeof entry === "string" ? { command: entry } : entry]),
  );
  const hasTerminal = [...engines.values()].some((entry: EngineEntry) => entry.terminal);
  const streams = ["events", OUTCOMES, ...(hasTerminal ? ["text"] : [])];
  const unversioned = (written.unversioned ?? []).map(glob);
  const channels = Object.entries({ ...(hasTerminal && { text: {} }), ...written.channels });
  const nameOf = (path: string): string => path.replaceAll("\\", "/").replace(/^conformance\//, "");
  const config: Config = {
    engines,
    reference: written.reference,
    schemaFile: nameOf(written.schema ?? "schema.json"),
    rulesFile: nameOf(written.rules ?? "rules.json"),
    version: written.version,
    isUnversioned: (id) => unversioned.some((matches) => matches(id)),
    values: written.values ?? "compressed",
    refusalsChangeState: written.refusalsChangeState ?? false,
    channels: new Map(channels.map(([name, entry]) => [name, channelRule(name, entry, streams)])),
    impliesTextStream: hasTerminal && written.channels?.text?.stream === undefined,
    written: written.channels ?? {},
    hashedRules: hashedRules(written.channels ?? {}),
    file,
  };
  if (file && !enginesOnly) checkMeaning(file, folder, config, written);
  return config;
}
