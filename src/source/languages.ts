import type { Language } from "./language.js";
import { c, cpp } from "./languages/c.js";
import { csharp } from "./languages/csharp.js";
import { go } from "./languages/go.js";
import { java } from "./languages/java.js";
import { javascript, tsx, typescript } from "./languages/javascript.js";
import { lua } from "./languages/lua.js";
import { python } from "./languages/python.js";
import { rust } from "./languages/rust.js";

export const LANGUAGES: readonly Language[] = [
  javascript,
  typescript,
  tsx,
  python,
  go,
  rust,
  c,
  cpp,
  csharp,
  java,
  lua,
];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));
