export type CoverageToolName = "python" | "node" | "go" | "gcc" | "llvm" | "lcov";

/** How to count the lines that an engine runs. `build` and `command` default to the engine's own. */
export interface CoverageSpec {
  tool: CoverageToolName;
  root?: string;
  build?: string | string[];
  command?: string[];
  report?: string | string[];
}

/** A checkout of a commit. */
export interface Revision {
  commit: string;
  /** The top of the user's work tree, and the names below that which are taken from there and not from the commit. */
  top: string;
  taken: string[];
  /** Where the checkout and its suite lie. */
  tree: string;
  suite: string;
  /** Whether it is still there when the command has ended. */
  isKept: boolean;
}

/** How to start an engine. */
export interface EngineSpec {
  /** Its name in harness.json, else its command line as typed. */
  name: string;
  command: string[];
  cwd: string;
  /** A line for the shell, or a program and its arguments. */
  build?: string | string[];
  env?: Record<string, string>;
  /** More for its build alone. */
  buildEnv?: Record<string, string>;
  /** Whether it connects to the harness, and keeps stdin and stdout for itself. */
  socket?: boolean;
  /** The most processes of it that may run at once. */
  jobs?: number;
  /** Seconds a request. */
  timeout: number;
  /** How long it may take to exit, where that is longer than the protocol allows. */
  exitGraceMs?: number;
  /** The only channels that it takes part in. */
  channels?: string[];
  /** Channels that are streams on this engine, whatever they are on the others. */
  streams?: string[];
  /** As harness.json has it, or as its command line shows. */
  coverage?: CoverageSpec;
  revision?: Revision;
  /** For an adapter of ours: prints what `fuzz` draws from where the suite has no schema.json. */
  schemaCommand?: string[];
  /** For an adapter of ours: prints the folder or the file of the sources, where `coverage` names none. */
  rootCommand?: string[];
  /** For an adapter of ours: a scenario's last `checkpoint` request has the param `final`. */
  isToldOfFinal?: boolean;
  /** What to add when its program is not found. */
  notFoundHint?: string;
}

/** What an engine says of itself in `initialize`. */
export interface EngineInfo {
  name: string;
  version: string;
  implements?: string;
  features?: string[];
  pipelining?: boolean;
}
