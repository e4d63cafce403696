import { resolve } from "node:path";
import { LANGUAGES } from "../../src/source/languages.js";
import { readSource } from "../../src/source/source-file.js";
import { SyntaxReader } from "../../src/source/syntax.js";

export const reader = new SyntaxReader((name) => resolve("dist/grammars", name));
for (const language of LANGUAGES) await reader.load(language);

export const linesOf = (text: string, path = "game.js") => [...readSource(reader, path, text).lines.values()];
