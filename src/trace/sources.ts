import { statSync } from "node:fs";
import { byText } from "../model/words.js";
import { languageOf } from "../source/languages.js";
import { readSource, type SourceFile, type SourceLine } from "../source/source-file.js";
import { SyntaxReader } from "../source/syntax.js";
import { readBytes } from "../suite/read-bytes.js";
import { shipped } from "../transport/shipped.js";
import type { Counts } from "./counts/counts.js";

export const syntaxReader = new SyntaxReader((name) => shipped(`dist/grammars/${name}`));

/** An engine's source files, each read once. */
export class Sources {
  readonly #files = new Map<string, SourceFile>();

  /** Passes over what is no file, as the path of a source that was not published is. */
  async load(paths: Iterable<string>): Promise<void> {
    for (const path of paths) {
      const language = languageOf(path);
      if (language) await syntaxReader.load(language);
      if (!this.#files.has(path) && statSync(path, { throwIfNoEntry: false })?.isFile())
        this.#files.set(path, readSource(syntaxReader, path, readBytes(path).toString()));
    }
  }

  of(path: string): SourceFile | undefined {
    return this.#files.get(path);
  }

  /** Every line of the files that have counts. */
  linesOf(counts: Counts): SourceLine[] {
    return [...counts.keys()].sort(byText).flatMap((path) => [...(this.of(path)?.lines.values() ?? [])]);
  }
}

/** How often the function that a line begins was called. Python counts one with decorators at the first of them. */
export function timesCalled(counts: Counts, header: SourceLine): number {
  const file = counts.get(header.file.path);
  let first = header.number;
  while (!file?.calls.has(first) && first > (header.span?.[0] ?? first)) first--;
  const opening = header.children.find(({ number }) => file?.lines.has(number))?.number ?? 0;
  return (
    file?.calls.get(first) ??
    (file?.calls.size ? undefined : file?.lines.get(header.number)) ??
    file?.lines.get(opening) ??
    0
  );
}

/** How often a line ran. One that the tool does not count, such as the rest of a long call, runs with the code around it. */
export function timesRun(counts: Counts, line: SourceLine): number {
  if (line.defines) return timesCalled(counts, line);
  const lines = counts.get(line.file.path)?.lines;
  const own = lines?.get(line.number);
  if (own !== undefined) return own;
  const inside = line.does.has("else") ? line.children[0] : undefined;
  const around = inside ? lines?.get(inside.number) : undefined;
  return around ?? (line.parent ? timesRun(counts, line.parent) : 0);
}

/** How often a line's last part ran. */
export function timesFinished(counts: Counts, line: SourceLine): number {
  return counts.get(line.file.path)?.ends.get(line.number) ?? timesRun(counts, line);
}

/** The installed package that a file belongs to. Such a file is seldom the user's to mend. */
export const packageOf = (path: string): string | undefined =>
  /.*[\\/](?:node_modules|site-packages|dist-packages|vendor)[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(path)?.[1];
