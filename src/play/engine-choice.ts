// Which engines a command plays, from `--engine` and harness.json.
import { HarnessError } from "../model/harness-error.js";
import { listSome } from "../model/words.js";
import { shellWord } from "../transport/platform.js";
import type { LiveEngine } from "./engine.js";
import type { Session } from "./session.js";

export function typedEngines(session: Session): string[] {
  return [session.options.engine ?? []].flat();
}

/** The engines of a comparison: as typed, where the reference stands in for a first one that is left out. */
export function comparedEngines(session: Session, most: 2 | 3): string[] {
  const { reference, engines } = session.suite.config;
  const given = typedEngines(session);
  const typed = given.length > 0 ? given : [...engines.keys()].filter((name) => name !== reference);
  const names = reference !== undefined && given.length <= 1 ? [reference, ...typed] : typed;
  if (given.length === 1 && given[0] === reference)
    throw new HarnessError(
      `${reference} is the reference, so it would only be held against itself. Name the expectation too, as in --engine ${shellWord(`${reference}@HEAD`)} --engine ${shellWord(reference ?? "")}.`,
    );
  if (names.length === 2 || (names.length === most && given.length > 0)) return names;
  const third = most === 3 ? " A third --engine says which of the two stands alone." : "";
  throw new HarnessError(`Name two engines: --engine A --engine B, where A is the expectation.${third}`);
}

function noEngine(session: Session): HarnessError {
  const names = [...session.suite.config.engines.keys()];
  if (names.length > 0)
    return new HarnessError(`Which engine? Give --engine (${listSome(names)}), or set "reference" in harness.json.`);
  return new HarnessError(
    'There is no engine. Give --engine with a path or a command line, or list "engines" in harness.json.',
  );
}

/** Those of `--engine`, else all of harness.json. */
export function everyEngine(session: Session): string[] {
  const names = typedEngines(session).length > 0 ? typedEngines(session) : session.suite.config.engines.keys();
  const distinct = [...new Set(names)];
  if (distinct.length === 0) throw noEngine(session);
  return distinct;
}

/** That of `--engine`, else the reference, else the only one in harness.json. */
export function mainEngine(session: Session): string | undefined {
  const { reference, engines } = session.suite.config;
  if (typedEngines(session).length > 1) throw new HarnessError("This command takes one --engine.");
  return typedEngines(session)[0] ?? reference ?? (engines.size === 1 ? [...engines.keys()][0] : undefined);
}

export async function oneEngine(session: Session): Promise<LiveEngine> {
  const name = mainEngine(session);
  if (name === undefined) throw noEngine(session);
  return (await session.engines([name]))[0] as LiveEngine;
}
