import type { KnownUse } from "../model/report.js";
import { partlyExcused, type TallyPart } from "../model/tally.js";
import { listSome } from "../model/words.js";
import type { Config } from "../suite/config.js";

/** The fields that the rules of harness.json keep from being compared exactly. */
export function excusedByRules({ written }: Config, { withTolerances = true } = {}): TallyPart[] {
  return Object.entries(written).flatMap(([channel, { ignore = [], presence = [], tolerance = [], words }]) => {
    const fields = (paths: string[]): string => listSome(paths.map((path) => `/${channel}${path}`));
    const tolerant = [...new Set(tolerance.map(({ path }) => path))];
    return [
      ignore.length > 0 && `${fields(ignore)}, which harness.json ignores`,
      presence.length > 0 && `the values of ${fields(presence)}, of which harness.json asks only the presence`,
      withTolerances && tolerant.length > 0 && `${fields(tolerant)} within the tolerance of harness.json`,
      words === true && `the spacing of /${channel}, which harness.json compares by its words`,
    ].map((line) => line !== false && partlyExcused(line));
  });
}

/** An entry with `from` is told for each scenario, with the play. */
export function excusedByKnown(uses: readonly KnownUse[]): TallyPart[] {
  return uses.map(
    ({ entry: { engine, scenario, path, kind, from }, matched }) =>
      matched &&
      from === undefined &&
      partlyExcused(`${scenario} on ${engine}: ${path ?? `findings of the kind "${kind}"`}, as known.json says`),
  );
}
