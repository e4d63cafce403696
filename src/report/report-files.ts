import { mkdirSync } from "node:fs";
import { dirname, extname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import { reasonOf } from "../suite/read-bytes.js";
import { renderHtml } from "./html/page.js";
import { renderJson } from "./json.js";
import { renderJunit } from "./junit.js";
import { renderMarkdown } from "./markdown.js";

const RENDERERS = new Map([
  [".json", renderJson],
  [".md", renderMarkdown],
  [".xml", renderJunit],
  [".html", renderHtml],
]);

export function rendererFor(path: string): (report: Report) => string {
  const render = RENDERERS.get(extname(path).toLowerCase());
  if (render) return render;
  throw new HarnessError(`--report ${path}: the name must end in .json, .md, .xml (JUnit) or .html.`);
}

/** Writes a file that the user named, whole or not at all. */
export async function writeOutput(flag: string, path: string, content: string | Buffer): Promise<void> {
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeFileAtomic(path, content);
  } catch (error) {
    throw new HarnessError(`${flag} ${path} cannot be written: ${reasonOf(error)}.`);
  }
}
