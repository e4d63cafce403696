import type { Language } from "../../src/source/language.js";
import { languageOf } from "../../src/source/languages.js";
import { Outline } from "../../src/source/outline.js";
import { reader } from "./reader.js";

/** The source with `_` over its strings and spaces over its comments, so that no operator is looked for there. */
export function mask(file: string, source: string): string {
  const [language, characters] = [languageOf(file) as Language, source.split("")];
  reader.read(language, source, (syntax) => {
    const comments = syntax.root.descendantsOfType(["comment", "line_comment", "block_comment"]);
    for (const [nodes, filler] of [
      [new Outline(syntax, language).all("string"), "_"],
      [comments, " "],
    ] as const)
      for (const { startIndex, endIndex } of nodes)
        for (let at = startIndex; at < endIndex; at++) if (characters[at] !== "\n") characters[at] = filler;
  });
  return characters.join("");
}
