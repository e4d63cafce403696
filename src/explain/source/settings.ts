// A number that each source gives to one name, such as a default or a limit, can be compared wherever it stands.
import { indexBy } from "../../model/index-by.js";
import { placeOf } from "./departures.js";
import { factsOf } from "./line-facts.js";
import { plainName, type SourceLine } from "./source-file.js";

interface Setting {
  name: string;
  /** As the line has it. */
  number: string;
  line: SourceLine;
}

/** Only a name of several words, since unrelated things are each called `width`. */
const SETTING = /\b(_*[A-Za-z]\w*?(?:_[A-Za-z]|[a-z][A-Z])\w*)(?:: \w+)?\s*[:=]\s*(-?\d[\d.]*)\s*(?=[,;)}]|$)/g;

function settingsIn(lines: readonly SourceLine[]): Map<string, Setting> {
  const all = lines.flatMap((line) =>
    Array.from(line.code.matchAll(SETTING), ([, name = "", number = ""]) => ({ name, number, line })),
  );
  const setters = indexBy(lines, (line) => factsOf(line).sets);
  // A name that is set in several places is a variable, or two things.
  const byName = [...indexBy(all, ({ name }) => [plainName(name)])];
  return new Map(
    byName.flatMap(([name, [only, another]]) =>
      only && !another && setters.get(name)?.length === 1 ? [[name, only]] : [],
    ),
  );
}

export function otherSettings(
  reference: readonly SourceLine[],
  port: readonly SourceLine[],
): { line: SourceLine; why: string }[] {
  const wanted = settingsIn(reference);
  return [...settingsIn(port)].flatMap(([name, ours]) => {
    const theirs = wanted.get(name);
    if (!theirs || Number(theirs.number) === Number(ours.number)) return [];
    return {
      line: ours.line,
      why: `gives ${ours.name} ${ours.number}, and ${placeOf(theirs)} gives it ${theirs.number}`,
    };
  });
}
