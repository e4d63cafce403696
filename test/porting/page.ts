// The code of docs/porting.md.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/harness.js";

/** A code span or a fenced block. */
export interface Snippet {
  section: string;
  /** One of its row's labels, or its fence's tag, or "prose" for running text and the heads of tables. */
  owner: string;
  code: string;
  /** The rest of its line. */
  after: string;
}

export const PAGE = readFileSync(join(ROOT, "docs/porting.md"), "utf8").replaceAll("\r\n", "\n");

const FENCE = /^```(\w*)\n(.*?)^```$/gms;
/** These quote values, and hold no recipe. */
const SEEN = /^\*\*Seen:\*\*.*?\n\n/ms;

function snippetsOf(section: string, text: string): Snippet[] {
  const blocks = [...text.matchAll(FENCE)].map(([, owner = "", code = ""]) => ({ section, owner, code, after: "" }));
  const lines = text.replace(FENCE, "").replace(SEEN, "").split("\n");
  const spans = lines.flatMap((line) => {
    const owners = /^\| ([^|]+) \|/.exec(line)?.[1]?.split(", ") ?? ["prose"];
    return [...line.matchAll(/`([^`]+)`(?=(.*))/g)].flatMap(([, code = "", after = ""]) =>
      owners.map((owner) => ({ section, owner, code: code.replaceAll("\\|", "|"), after })),
    );
  });
  return [...blocks, ...spans];
}

const [, ...parts] = PAGE.split(/^## /m);
export const SECTIONS = parts.map((text) => text.slice(0, text.indexOf("\n")));
/** It lists names to look for, and holds nothing to compare with JavaScript. */
export const NAMES_ONLY = "Clocks and generators";
export const SNIPPETS = parts
  .flatMap((text, index) => snippetsOf(SECTIONS[index] as string, text))
  .filter(({ section }) => section !== NAMES_ONLY);

/** The snippet that is `fragment`, or else the only one that contains it. */
export function find(section: string, owners: string[], fragment: string): Snippet {
  const own = SNIPPETS.filter((snippet) => snippet.section === section && owners.includes(snippet.owner));
  const containing = own.filter(({ code }) => code.includes(fragment));
  const distinct = new Set(containing.map(({ code }) => code)).size;
  const found = own.find(({ code }) => code === fragment) ?? (distinct === 1 ? containing[0] : undefined);
  if (found) return found;
  throw new Error(
    `«${fragment}» fits ${distinct} snippets of ${owners[0]} in docs/porting.md#${section}, and not one.`,
  );
}
