import { resolve } from "node:path";
import { LANGUAGES } from "../../src/source/languages.js";
import { SyntaxReader } from "../../src/source/syntax.js";

export const reader = new SyntaxReader((name) => resolve("dist/grammars", name));
for (const language of LANGUAGES) await reader.load(language);
